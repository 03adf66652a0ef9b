cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from stk._core._table cimport Table
from stk._core._wide cimport Wide


cpdef enum Grouping:  # what two nodes must share to match
    BY_LABEL
    BY_PRODUCTION
    BY_SUBTREE


cdef enum Role:
    INNER
    LEAF
    PRETERMINAL  # a node over one leaf, matched together with that leaf; never so when grouping by label


cdef struct Node:
    uint64_t key  # nodes with equal keys match
    uint64_t subtree  # nodes with equal values here are interchangeable
    uint64_t tag  # a pre-terminal's label, or 0
    int first_child  # into `Forest.children`
    int arity
    int parent  # or -1
    int largest_child  # or -1
    int term  # into `Forest.terms` for a node that matches by similarity, or -1
    int depth  # into `Forest.decay`
    Role role


cdef struct Orphan:  # a node whose parent has not been read yet
    uint64_t label
    int node
    int position  # in its tree's labels
    int size  # of its subtree


cdef struct Probe:
    uint64_t concept
    double weight


@cython.final
cdef class Forest:
    cdef readonly Grouping grouping
    cdef readonly list terms
    cdef public object vocabulary
    cdef readonly object starts
    cdef readonly int n_nodes
    cdef readonly bint merges_leaves
    cdef int* tree_start  # the memory of `starts`
    cdef int n_trees
    cdef vector[Node] nodes
    cdef vector[int] children
    cdef int largest_arity
    cdef bint counts_leaves

    cdef double level_decay  # what one level of depth costs one of two nodes
    cdef vector[Wide] decay  # its powers
    cdef bint has_wide_decay  # whether any of them is so far from 1 that it is safer kept in a wide number

    cdef object tag_kind
    cdef dict tag_kinds
    cdef Table term_numbers
    cdef vector[int] term_counts  # how many nodes have each
    cdef vector[int] concept_start  # by term
    cdef vector[uint64_t] concepts
    cdef vector[int] probe_start  # by term
    cdef vector[Probe] probes

    cdef vector[Orphan] orphans

    cdef inline uint64_t scope(self, uint64_t tag) noexcept nogil:
        """Similar words matter only within one scope: under one tag, unless leaves count by themselves."""
        return 0 if self.counts_leaves else tag

    cdef int add_tree(self, tuple labels, const int* arities) except -1
    cdef int adopt_children(self, int at, tuple labels, Py_ssize_t position) except -1
    cdef int match_by_similarity(self, Node* node, str label, object tag) except -1
    cdef int weigh_by_depth(self, double mu) except -1
