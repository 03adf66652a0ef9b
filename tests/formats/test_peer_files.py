"""The files of SVM-Light-TK and KeLP are read whole."""

from pathlib import Path

import pytest

import stk
from stk.formats.examples import EMPTY_TREE, Column
from stk.formats.options import ReadOptions
from stk.formats.readers import TREES, read_texts_or_trees
from stk.formats.reading import read_examples

INPUTS = Path(__file__).parent / "inputs"
DOG, CAT, BUS, WHO = stk.read_trees("(S (N dog)) (S (N cat)) (S (N bus)) (Q (W who))")


@pytest.fixture
def saved(tmp_path):
    def save(*lines, name="a.dat"):
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return save


def features(row):
    return dict(zip(row.indices.tolist(), row.data.tolist(), strict=True))


def test_targets_are_numbers_and_a_qid_is_a_group(saved):
    assert read_examples(INPUTS / "plus_one.dat").labels == ["+1", "+1", "-1"]
    data = read_examples(INPUTS / "qid.dat")
    assert (data.labels, data.groups, data.costs) == (["1", "-1", "1", "-1"], ["1", "1", "2", "2"], None)
    assert data.like(["+1", "-1"]).labels == ["+1", "-1", "+1", "-1"]
    data = read_examples(saved("# a note", "0.5 cost:2 |BT| (# #) |ET| # one |BT|", "-1e1|BT|(S (N dog))|ET| |EV|"))
    assert (data.targets(), data.costs, data.inputs) == ([0.5, -10], [2, 1], [stk.Tree("#", ["#"]), DOG])


def test_an_empty_tree_is_an_example():
    trees, labels = stk.read_labelled_trees(INPUTS / "empty_tree.dat")
    assert (trees, labels) == ([DOG, EMPTY_TREE, CAT, WHO], ["+1", "-1", "+1", "-1"])
    assert stk.SubsetTreeKernel().gram(trees)[1, [0, 2, 3]].tolist() == [0, 0, 0]
    assert [features(vector) for _, vector in read_examples(INPUTS / "empty_tree.dat").inputs][1] == {1: 0.2}


def test_several_trees_and_vectors(saved):
    path = saved(f"1 |BT| {DOG} |BT| {CAT} |ET| |BV| 7:2 3:1 |EV|", f"-1 |BT| {WHO} |ET| 1:0.5")
    data = read_examples(path)
    assert [column.name for column in data.columns] == ["1", "2", "v1", "v2"]
    assert [example[:2] for example in data.inputs] == [(DOG, CAT), (WHO, EMPTY_TREE)]
    assert [list(map(features, example[2:])) for example in data.inputs] == [[{}, {3: 1, 7: 2}], [{1: 0.5}, {}]]
    assert stk.read_trees(path, column="1") == [DOG, WHO]
    with pytest.raises(ValueError, match=r"\[1, 2\]; choose one with column="):
        stk.read_trees(path)


def test_pairs(saved):
    path = INPUTS / "kelp_pair.klp"
    assert stk.read_labelled_trees(path) == ([(DOG, CAT), (BUS, WHO)], ["yes", "no"])
    reader, data = read_texts_or_trees(path)
    assert data.columns == [Column("t", "tree", depth=1)]
    assert reader.labelled([path]).inputs == data.inputs == [(DOG, CAT), (BUS, WHO)]
    with pytest.raises(ValueError, match="holds pairs of trees"):
        TREES.labelled([path])


def test_nested_and_uneven_pairs(saved):
    pair = f"|<| x |BT:t| {DOG} |ET| |BT:q| {WHO} |ET| |,| |BT:t| {CAT} |ET| |>| |BDV:sim| 1,2 |EDV|"
    reader, data = read_texts_or_trees(saved(f"yes |<| {pair} |,| {pair} |>|"))
    assert data.columns == [Column("left.q", "tree", 1), Column("t", "tree", 2), Column("sim", "dense", 1)]
    for question, trees, similarities in (*data.inputs, *reader.labelled([data.name]).inputs):
        assert (question, trees) == ((WHO, WHO), ((DOG, CAT), (DOG, CAT)))
        assert [vector.tolist() for vector in similarities] == [[1, 2], [1, 2]]


def test_files_agree_on_columns_and_named_features(saved):
    train = saved(f"A |BS:q| a |ES| |BV:bow| dog:1 a:b:2 |EV| |BT:x| {DOG} |ET| |BDV:v| 1 2 |EDV|", name="a.klp")
    test = saved(f"B |BDV:v| 3;4 |EDV| |BT:x| {CAT} |ET| |BV:bow| new:5 a:b:3 |EV|", name="b.klp")
    reader, data = read_texts_or_trees(train)
    ((tree, dense, words),) = reader.labelled([test]).inputs
    assert (tree, dense.tolist()) == (CAT, [3, 4])
    known = features(data.inputs[0][2])
    assert sum(value * known.get(column, 0) for column, value in features(words).items()) == 6
    assert [column.name for column in read_examples(train, column="bow, x").columns] == ["x", "bow"]
    assert TREES.labelled([test]).inputs == [CAT]


def test_a_line_must_fit_the_model(saved):
    reader, _ = read_texts_or_trees(saved(f"1 |BT| {DOG} |ET| 1:1 |EV|"))
    ((tree, vector),) = reader.labelled([saved(f"1 |BT| {CAT} |ET|")]).inputs
    assert (tree, vector.nnz) == (CAT, 0)
    with pytest.raises(ValueError, match="line 1: the model reads a tree, a sparse vector, and this line has"):
        reader.labelled([saved(f"1 |BT| {CAT} |BT| {DOG} |ET|")], ReadOptions())


def test_kelp_targets_and_unread_types(saved):
    with pytest.warns(UserWarning, match=r"\|BSQ\|"):
        data = read_examples(saved(f"score:0.25 |BT:t| {DOG} |ET| |BSQ:s| (a) (b) |ESQ|"))
    assert (data.targets(), data.inputs) == ([0.25], [DOG])


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("1 |BT| (A b) |ET|", "l |BT| (A b) |ET|", "the target 'l' is not a number"),
        ("1 |BT| (A b) |ET|", "1 |BT| (A b", "not closed"),
        ("1 |BT| (A b) |ET|", "1 |BT| (A b |ET|", "never closed"),
        ("1 |BT| (A b) |ET|", "1 |BT| (A b) (C d) |ET|", "2 trees where one"),
        ("1 |BT| (A b) |ET|", "1 |BT| (A b) |ET| 1:nan", "not a number"),
        ("1 |BT| (A b) |ET|", "1 |BT| (A b) |ET| 1:1 1:2", "comes twice"),
        ("1 |BT| (A b) |ET|", "1 |BT| (A b) |ET| 1 |BT| (A b) |ET|", "not a feature"),
        ("1 qid:1 |BT| (A b) |ET|", "1 |BT| (A b) |ET|", "no qid"),
        ("A |BT:t| (A b) |ET|", "A |BT:u| (A b) |ET|", "no tree 'u'|no tree 't'"),
        ("A |BT:t| (A b) |ET|", "A |BT:t| (A b) |ET| |BT:t| (A b) |ET|", "the same name"),
        ("A |BT:t| (A b) |ET|", "A |BT:t| (A b) |ET| (C d)", "outside any"),
        ("A |BT:t| (A b) |ET|", "A |<| |BT:t| (A b) |ET| |>|", r"lacks its \|,\|"),
        ("A |BDV:v| 1 2 |EDV|", "A |BDV:v| 1 |EDV|", "1 values where 2"),
    ],
)
def test_a_faulty_line_is_named(saved, first, second, message):
    with pytest.raises(ValueError, match=rf"line [12]: .*({message})"):
        read_examples(saved(first, second))
