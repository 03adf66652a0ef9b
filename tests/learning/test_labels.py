import numpy as np
import pandas as pd
import pytest

from stk.learning.labels import checked_labels


@pytest.mark.parametrize(
    "y",
    [
        ["a", "b", None],
        ["a", "b", float("nan")],
        ["a", "b", pd.NA],
        [1, 2, np.nan],
        pd.Series(["a", "b", None], dtype="string"),
        pd.Series([1, 2, None], dtype="Int64"),
        pd.Series(["a", "b", None], dtype="category"),
        pd.DataFrame({"label": ["a", "b", None]}),
        np.ma.masked_equal([1, 2, 3], 3),
        [["a"], ["b"], ["a", np.nan]],
    ],
)
def test_a_missing_label_is_never_a_class(y):
    with pytest.raises(ValueError, match="example 2 has no label"):
        checked_labels(y, 3)


def test_a_class_may_be_called_none():
    assert checked_labels(["None", "nan", "NA"], 3).classes.tolist() == ["NA", "None", "nan"]


def test_real_values_are_not_classes():
    with pytest.raises(ValueError, match="continuous"):
        checked_labels([0.5, 1.25, 3.0], 3)


@pytest.mark.parametrize("weights", [[2.0], [1, 1], [[1], [1], [1]], [0, 0, 0], [1, -1, 1], [1, np.nan, 1]])
def test_there_is_one_usable_weight_for_each_example(weights):
    with pytest.raises(ValueError, match="weight"):
        checked_labels(["a", "b", "a"], 3, sample_weight=weights)


def test_weights_of_examples_and_classes_multiply():
    assert checked_labels(["a", "b", "a"], 3, {"b": 3}, [1, 2, 4]).weights.tolist() == [1, 6, 4]


def test_lists_of_labels_have_no_order_and_are_stratified_by_the_rarest():
    labels = checked_labels([["a", "b"], ("b", "a"), {"a", "c"}, "a", []], 5)
    assert labels.classes.tolist() == ["a", "b", "c"]
    assert labels.indicator.astype(int).tolist() == [[1, 1, 0], [1, 1, 0], [1, 0, 1], [1, 0, 0], [0, 0, 0]]
    assert labels.codes.tolist() == [1, 1, 2, 0, 0]
