"""Reads Penn brackets into post-order labels and arities, and checks such arrays."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libcpp.vector cimport vector

from sys import intern

from stk.trees.escapes import unescape


class BracketError(ValueError):
    """Its arguments are an offset into the text, and what is wrong there."""


cdef inline bint is_space(Py_UCS4 character) noexcept:
    # ASCII only: treebanks keep a token whole by writing a no-break space in it.
    return character == 32 or 9 <= <unsigned>character <= 13


cdef inline bint ends_token(Py_UCS4 character) noexcept:
    return is_space(character) or character == "(" or character == ")"


@cython.final
cdef class Scanner:
    """Each `read_` method takes the offset of what it reads, and returns the offset after it."""

    cdef str text
    cdef list trees
    cdef Py_ssize_t tree_start  # the offset of the tree being read
    cdef list labels  # of its finished nodes, in post-order
    cdef vector[int] arities
    cdef list open_labels  # of its unfinished nodes, from the root down
    cdef vector[int] open_arities
    cdef bint wants_label  # whether the last thing read was "("

    def __init__(self, str text not None):
        self.text = text
        self.trees = []
        self.labels = []
        self.open_labels = []

    cdef list read_all(self):
        cdef Py_ssize_t at = 0
        cdef Py_UCS4 character
        while at < len(self.text):
            character = self.text[at]
            if is_space(character):
                at += 1
            elif character == "(":
                at = self.read_opening(at)
            elif character == ")":
                at = self.read_closing(at)
            else:
                at = self.read_token(at)
        if self.open_labels:
            raise BracketError(
                self.tree_start, f"the tree that opens here is never closed; it lacks {len(self.open_labels)} ')'"
            )
        return self.trees

    cdef Py_ssize_t read_opening(self, Py_ssize_t at) except -1:
        if self.open_arities.empty():
            self.tree_start = at
            self.open_labels.append("ROOT")  # which the Penn Treebank leaves without a label
        else:
            self.count_child()
            self.open_labels.append("")
        self.open_arities.push_back(0)
        self.wants_label = True
        return at + 1

    cdef Py_ssize_t read_closing(self, Py_ssize_t at) except -1:
        if self.open_arities.empty():
            raise BracketError(at, "this ')' closes nothing; remove it, or add the '(' that is missing")
        if self.wants_label and self.open_arities.size() == 1:
            raise BracketError(self.tree_start, "this tree is empty; give it a label or remove it")
        self.labels.append(self.open_labels.pop())
        self.arities.push_back(self.open_arities.back())
        self.open_arities.pop_back()
        self.wants_label = False
        if self.open_arities.empty():
            arities = PyBytes_FromStringAndSize(<char*>self.arities.data(), self.arities.size() * sizeof(int))
            self.trees.append((tuple(self.labels), arities))
            self.labels = []
            self.arities.clear()
        return at + 1

    cdef Py_ssize_t read_token(self, Py_ssize_t start) except -1:
        cdef str text = self.text
        cdef Py_ssize_t end = start
        cdef bint may_have_escape = False
        while end < len(text) and not ends_token(text[end]):
            if text[end] == "-":
                may_have_escape = True
            end += 1
        token = text[start:end]
        if self.open_arities.empty():
            raise BracketError(
                start,
                f"{token[:40]!r} stands outside any brackets; a tree looks like (NP (D a) (N dog)), "
                "and Parser().parse(texts) or `stk parse` makes trees of plain sentences",
            )
        label = intern(unescape(token) if may_have_escape else token)
        if self.wants_label:
            self.open_labels[len(self.open_labels) - 1] = label
            self.wants_label = False
        else:
            self.labels.append(label)
            self.arities.push_back(0)
            self.count_child()
        return end

    cdef inline void count_child(self) noexcept:
        self.open_arities[self.open_arities.size() - 1] += 1


def scan(str text):
    """Return a (labels, arities) pair for each tree in the text."""
    return Scanner(text).read_all()


def is_one_tree(tuple labels, bytes arities):
    """Return whether the labels are strings and the arities, in post-order, join them into exactly one tree."""
    cdef const int* counts = <const int*><const char*>arities
    cdef Py_ssize_t unattached = 0
    cdef Py_ssize_t i
    if <size_t>len(arities) != len(labels) * sizeof(int):
        return False
    for i in range(len(labels)):
        if type(labels[i]) is not str or not 0 <= counts[i] <= unattached:
            return False
        unattached += 1 - counts[i]
    return unattached == 1
