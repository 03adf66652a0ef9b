import math

import pytest

from stk import Question
from stk.cqa.questions import merge_threads


@pytest.mark.parametrize(
    ("cell", "ids"),
    [
        (None, ()),
        (math.nan, ()),
        ("", ()),
        ("[]", ()),
        (3, ("3",)),
        (3.0, ("3",)),
        ("007", ("007",)),
        ("3, 17;3", ("3", "17")),
        ('["a b", "c"]', ("a b", "c")),
        ([3, "x,y"], ("3", "x,y")),
    ],
)
def test_links_are_read_as_tables_hold_them(cell, ids):
    assert Question("Why?", duplicate_of=cell).duplicate_of == ids


def test_a_row_for_each_answer_makes_one_thread():
    rows = [Question("Why?", answers=f"Reason {n % 10_000}", id=1, duplicate_of=n % 2 + 5) for n in range(10_005)]
    thread, other = merge_threads([*rows, Question("Why?", id=2)])
    assert thread.answers == tuple(f"Reason {n}" for n in range(10_000))
    assert thread.duplicate_of == ("5", "6")
    assert other == Question("Why?", id=2)
