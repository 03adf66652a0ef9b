"""Reads Penn brackets into post-order labels and arities, and checks such arrays."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libcpp.vector cimport vector

import sys

from stk.trees.escapes import unescape


class BracketError(ValueError):
    """Its arguments are an offset into the text, and what is wrong there."""


cdef inline bint is_space(Py_UCS4 character) noexcept:
    # ASCII only: treebanks keep a token whole by writing a no-break space in it.
    return character == 32 or 9 <= <unsigned>character <= 13


def scan(str text):
    """A (labels, arities) pair for each tree in the text."""
    cdef Py_ssize_t at = 0, start, end = len(text), tree_start = 0
    cdef Py_UCS4 character
    cdef bint wants_label = False, hyphen
    cdef list trees = [], labels = [], open_labels = []
    cdef vector[int] arities, open_arities
    intern = sys.intern
    while at < end:
        character = text[at]
        if is_space(character):
            at += 1
        elif character == "(":
            if open_arities.empty():
                tree_start = at
            else:
                open_arities[open_arities.size() - 1] += 1
            open_labels.append("" if open_labels else "ROOT")
            open_arities.push_back(0)
            wants_label = True
            at += 1
        elif character == ")":
            if open_arities.empty():
                raise BracketError(at, "this ')' closes nothing; remove it, or add the '(' that is missing")
            if wants_label and open_arities.size() == 1:
                raise BracketError(tree_start, "this tree is empty; give it a label or remove it")
            labels.append(open_labels.pop())
            arities.push_back(open_arities.back())
            open_arities.pop_back()
            wants_label = False
            at += 1
            if open_arities.empty():
                trees.append((tuple(labels), PyBytes_FromStringAndSize(<char*>arities.data(), arities.size() * sizeof(int))))
                labels = []
                arities.clear()
        else:
            start, hyphen = at, False
            while at < end:
                character = text[at]
                if is_space(character) or character == "(" or character == ")":
                    break
                hyphen |= character == "-"
                at += 1
            label = text[start:at]
            if open_arities.empty():
                raise BracketError(
                    start,
                    f"{label[:40]!r} stands outside any brackets; a tree looks like (NP (D a) (N dog)), "
                    "and Parser().parse(texts) or `stk parse` makes trees of plain sentences",
                )
            label = intern(unescape(label) if hyphen else label)
            if wants_label:
                open_labels[len(open_labels) - 1] = label
                wants_label = False
            else:
                labels.append(label)
                arities.push_back(0)
                open_arities[open_arities.size() - 1] += 1
    if not open_arities.empty():
        raise BracketError(tree_start, f"the tree that opens here is never closed; it lacks {open_arities.size()} ')'")
    return trees


def is_one_tree(tuple labels, bytes arities):
    """Whether the labels are strings and the arities, in post-order, join them into exactly one tree."""
    cdef const int* counts = <const int*><const char*>arities
    cdef Py_ssize_t i, unattached = 0
    if <size_t>len(arities) != len(labels) * sizeof(int):
        return False
    for i in range(len(labels)):
        if type(labels[i]) is not str or not 0 <= counts[i] <= unattached:
            return False
        unattached += 1 - counts[i]
    return unattached == 1
