cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from stk._core._table cimport Lists, Table, mix, pair_key


cdef struct Bundle:
    int parent_group
    int child_group
    int first_edge
    int end_edge


cdef struct PairRun:
    int earlier_bundle
    int first_pair
    int end_pair


cdef struct Child:
    int slot
    int group
    int bundle
    int edge


cdef struct Parent:
    int slot
    int first_child
    int arity


cdef struct BroadNode:
    int slot
    int first_child  # into `broad_children`
    int arity
    int first_segment
    int segment_length  # the last may be shorter


@cython.final
cdef class Edges:
    cdef vector[Bundle] bundles
    cdef Lists bundles_below  # by group: the bundles whose parents are in it
    cdef Lists bundles_above  # by group: the bundles whose children are in it
    cdef vector[int] parent_slots  # by edge
    cdef vector[int] child_slots

    cdef vector[PairRun] runs
    cdef Lists runs_into  # by bundle: the runs whose later edges are in it
    cdef vector[int] earlier_edges  # by pair
    cdef vector[int] later_edges
    cdef vector[int] gaps  # how many children stand between the two

    cdef vector[BroadNode] broad_nodes
    cdef vector[Child] broad_children
    cdef vector[int] segment_nodes  # by segment: its broad node
    cdef Lists segments_in  # by bundle: the segments with a child that would belong to it

    # Only for building.
    cdef Table bundle_numbers
    cdef Table run_numbers
    cdef vector[Child] children
    cdef vector[Parent] parents
    cdef vector[int] run_of  # by pair, in the order of the parents

    cdef inline int add_child(self, int parent_group, int slot, int group) except -1 nogil:
        cdef int bundle = self.bundle_numbers.add(pair_key(parent_group, group))
        if <size_t>bundle == self.bundles.size():
            self.bundles.push_back(Bundle(parent_group, group, 0, 0))
        self.children.push_back(Child(slot, group, bundle, -1))
        return 0

    cdef int clear(self, int n_slots) except -1 nogil
    cdef int add_parent(self, int slot, int arity) except -1 nogil
    cdef bint is_broad(self, const Child* children, int arity) noexcept nogil
    cdef int add_broad_node(self, int slot, const Child* children, int arity) except -1 nogil
    cdef int count_pairs(self, const Child* children, int arity) except -1 nogil
    cdef int finish(self, int n_groups) except -1 nogil
    cdef int place_edges(self) except -1 nogil
    cdef int place_pairs(self) except -1 nogil
    cdef void free_scratch(self) noexcept


cdef struct Link:
    int parent  # slots
    int child
    int target  # the parent's slot for its first occurrence, and for the others the spare slot after the last
    double weight  # the parent's decay


cdef inline uint64_t link_key(int group, int position, int first_child_slot) noexcept nogil:
    return mix(position, <uint64_t>group << 32 | <uint64_t>first_child_slot)


@cython.final
cdef class Links:
    cdef Table numbers  # of the lists, by `link_key`
    cdef Lists lists  # only their starts matter once the items are sorted
    cdef vector[Link] items
    cdef vector[int] trees  # by item

    cdef inline int add(self, uint64_t key, int tree, Link link) except -1 nogil:
        self.lists.add(self.numbers.add(key), self.items.size())
        self.trees.push_back(tree)
        self.items.push_back(link)
        return 0

    cdef int clear(self, size_t expected) except -1 nogil
    cdef int finish(self) except -1 nogil
