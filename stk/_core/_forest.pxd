cimport cython
from libc.stdint cimport int64_t, uint64_t
from libcpp.vector cimport vector

from stk._core._table cimport Table
from stk._core._wide cimport Wide


cpdef enum Grouping:
    BY_LABEL
    BY_PRODUCTION
    BY_SUBTREE


cdef enum Role:
    INNER
    LEAF
    PRETERMINAL  # a node over one leaf, matched together with that leaf


cdef struct Node:
    uint64_t key  # nodes with equal keys can match
    uint64_t subtree  # nodes with equal values here are interchangeable
    uint64_t tag  # a pre-terminal's label, or 0
    int first_child  # into `children`
    int arity
    int parent
    int largest_child
    int term  # the word of a node that matches by similarity, or -1
    int depth  # into `decay`
    int role
    int size


@cython.final
cdef class Forest:
    cdef readonly Grouping grouping
    cdef readonly list terms
    cdef readonly object starts
    cdef int[::1] tree_start
    cdef object node_memory
    cdef Node* nodes
    cdef vector[int] children
    cdef vector[Wide] decay
    cdef double step  # the decay of one level, for one of two nodes
    cdef int widest
    cdef bint counts_leaves

    cdef const int64_t[::1] concept_start, probe_start
    cdef const uint64_t[::1] concepts, probes
    cdef const double[::1] probe_weights

    cdef bint keep_leaves
    cdef object word_class
    cdef dict word_classes
    cdef Table term_numbers

    cdef inline uint64_t scope(self, uint64_t tag) noexcept nogil:
        """Similar words matter only within one scope: under one tag, unless leaves count by themselves."""
        return 0 if self.counts_leaves else tag

    cdef int add_tree(self, tuple labels, const int* arities, int at, vector[int]& stack) except -1
    cdef int name_word(self, Node* node, str word, object tag) except -1
    cdef int weigh_by_depth(self, int count, double mu) except -1
