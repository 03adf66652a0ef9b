import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stk.learning.folds import Decisions, in_training_order, make_folds, run_folds
from stk.utils.lists import group_numbers


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 3)), min_size=1, max_size=40), st.integers(2, 6))
def test_each_example_is_held_out_once_and_with_its_whole_group(examples, n_folds):
    groups, codes = np.array(examples).T
    folds = make_folds(groups, codes, n_folds)
    n_groups = len(set(groups))
    assert len(folds) == (min(n_folds, n_groups) if n_groups > 1 else 0)
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(len(examples)))
        assert set(groups[train]).isdisjoint(groups[test])
    if folds:
        held_out = list(run_folds(folds, lambda fold: (None, Decisions.of(fold.test[:, None]))))
        assert in_training_order(held_out, [fold.decisions.scope for fold in held_out]).tolist() == [*range(len(codes))]


def test_each_class_is_dealt_evenly():
    codes = np.repeat([0, 1, 2], [50, 10, 5])
    for fold in make_folds(np.arange(65), codes):
        assert np.bincount(codes[fold.test]).tolist() == [10, 2, 1]


def test_equal_keys_get_one_number():
    assert group_numbers(["b", "a", "b"]).tolist() == [0, 1, 0]


def test_too_few_folds_or_examples_are_refused():
    with pytest.raises(ValueError, match="at least 2 folds"):
        make_folds(np.arange(5), n_folds=1)
    with pytest.raises(ValueError, match="2 examples that differ"):
        in_training_order([], [])
