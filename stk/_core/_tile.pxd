cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from stk._core._forest cimport Forest, Node
from stk._core._table cimport Postings, Table, mix


cdef enum:
    LANES = 4  # subtrees in a block, where nodes are grouped by label
    FEW_BLOCKS = 8  # going through fewer than these is quicker than looking any up


cdef struct Group:
    uint64_t tag  # this and the term are those of its nodes
    int term
    int subtrees
    int first_block
    int blocks
    int first_occurrence
    int occurrences
    int last_tree
    int first_total  # into `totals`, or -1


cdef struct Occurrence:
    int slot
    int tree
    double weight  # repeats times depth decay


cdef struct Repeats:
    int count
    int depth


cdef struct Subtree:
    int node
    int block
    int slot
    int latest_occurrence


cdef struct Block:
    int group
    int place  # within its group, then within the tile
    int filled
    int arity
    int first_tree


cdef inline uint64_t parent_key(int group, int position, int child_group) noexcept nogil:
    return mix(position, <uint64_t>group << 32 | <uint64_t>child_group)


@cython.final
cdef class Tile:
    cdef Forest forest
    cdef readonly int first_tree, trees
    cdef int lanes, slots

    cdef Table group_numbers
    cdef vector[int] node_groups
    cdef vector[Group] groups
    cdef vector[int] groups_before, block_first_tree, child_start, child_slots
    cdef vector[Occurrence] occurrences
    cdef vector[Repeats] repeats
    cdef vector[double] totals
    cdef Postings parents, holders

    cdef Table subtree_numbers, shapes
    cdef vector[Subtree] subtrees
    cdef vector[Block] blocks
    cdef vector[int] subtree_of, open_block, group_of

    cdef inline int group_for(self, const Node* node, bint is_own_forest) noexcept nogil:
        """The group with this node's key, or -1. The tile's own nodes need no look-up."""
        cdef size_t at
        if is_own_forest:
            at = node - self.forest.nodes - self.forest.tree_start[self.first_tree]
            if at < self.node_groups.size():
                return self.node_groups[at]
        return self.group_numbers.find(node.key)

    cdef int index(self, int first_tree, int trees) except -1 nogil
    cdef int find_subtrees(self) except -1 nogil
    cdef int block_for(self, int at, int tree) except -1 nogil
    cdef int lay_out(self) except -1 nogil
    cdef int list_occurrences(self) except -1 nogil
    cdef int list_parents(self) except -1 nogil
    cdef int list_holders(self) except -1 nogil
