cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from stk._core._edges cimport Edges, Links
from stk._core._forest cimport Forest
from stk._core._table cimport Lists, Table
from stk._core._wide cimport Wide


cdef struct Group:
    uint64_t tag  # this and the term are those of its nodes
    int term
    int first_slot
    int size  # in slots
    int first_tree
    int first_child  # into `child_slots`
    int leaf_slot  # the one of its subtrees that is a leaf, or -1
    int first_common  # into `common_slots`
    int end_common
    int dense_row  # or -1
    bint has_links


cdef struct Occurrence:
    int slot
    int tree
    double weight  # the subtree's nodes in that tree, each counted with its decay


cdef struct Subtree:  # what is known of a distinct subtree while the tile is built
    int node  # the first that has it
    int group
    int slot
    int first_tree
    int latest_tree
    int trees  # how many have it
    int latest_occurrence


@cython.final
cdef class Tile:
    cdef Forest forest
    cdef readonly int first_tree
    cdef readonly int n_trees
    cdef int n_slots

    cdef Table group_numbers
    cdef vector[Group] groups
    cdef vector[int] first_trees  # by slot: the tree that brought it

    cdef vector[int] child_slots  # where nodes match by production
    cdef Links links  # likewise
    cdef Edges edges  # where they match by label

    cdef vector[int] occurrence_start  # by slot
    cdef vector[Occurrence] occurrences
    cdef vector[Wide] wide_weights  # by occurrence, where a double cannot hold them
    cdef vector[int] dense_row_of  # by slot, or -1
    cdef vector[int] common_slots  # those that have a dense row
    cdef vector[double] dense_rows  # each has a weight for every tree
    cdef int n_dense_rows

    cdef Table concept_numbers
    cdef Lists holders  # by concept: the groups of the words that hold it

    # Only for building.
    cdef Table subtree_numbers
    cdef vector[Subtree] subtrees
    cdef vector[int] subtree_of  # by node, from the tile's first
    cdef vector[int] subtree_in  # by slot

    cdef inline Subtree* subtree_at(self, int node) noexcept nogil:
        return &self.subtrees[self.subtree_of[node - self.forest.tree_start[self.first_tree]]]

    cdef int index(self, int first_tree, int n_trees) except -1 nogil
    cdef int find_subtrees(self) except -1 nogil
    cdef int add_subtree(self, int at, int tree) except -1 nogil
    cdef int assign_slots(self) except -1 nogil
    cdef int list_children(self) except -1 nogil
    cdef int list_edges(self) except -1 nogil
    cdef int choose_dense_rows(self) except -1 nogil
    cdef bint can_be_linked(self, const Group* group) noexcept nogil
    cdef int list_links(self) except -1 nogil
    cdef int list_occurrences(self) except -1 nogil
    cdef int list_holders(self) except -1 nogil
    cdef void free_scratch(self) noexcept
