import pytest

from stk.learning.scores import MultilabelScores, SingleLabelScores


def test_one_label_an_example():
    scores = SingleLabelScores(["a", "a", "b", "new"], ["a", "b", "b", "b"], known=["a", "b"])
    assert scores.is_right.tolist() == [True, False, True, False]
    assert scores.by_class["a"] == pytest.approx((1, 0.5, 2 / 3, 2))
    assert scores.macro_f1 == pytest.approx((2 / 3 + 0.5 + 0) / 3)
    assert scores.confusion.tolist() == [[1, 1, 0], [0, 1, 0], [0, 1, 0]]
    assert scores.unseen == {"new": 1}
    assert scores.table()[1] == ["a", "100.0", "50.0", "66.7", "2"]


def test_the_interval_is_wilsons():
    scores = SingleLabelScores(["a"] * 500, ["a"] * 468 + ["b"] * 32, known=["a", "b"])
    assert scores.interval == pytest.approx((0.9110, 0.9543), abs=1e-4)


def test_a_files_text_matches_a_models_numbers():
    assert SingleLabelScores(["1", "2"], [1, 2], known=[1, 2]).accuracy == 1


def test_several_labels_an_example():
    scores = MultilabelScores([["a", "b"], ["a"], "b"], [["b", "a"], ["a", "b"], []], known=["a", "b"])
    assert scores.is_right.tolist() == [True, False, False]
    assert scores.micro_f1 == pytest.approx(0.75)
    assert scores.macro_f1 == pytest.approx((1 + 0.5) / 2)


def test_several_labels_of_one_class():
    assert MultilabelScores([["a"], []], [["a"], ["a"]], known=["a"]).micro_f1 == pytest.approx(2 / 3)
