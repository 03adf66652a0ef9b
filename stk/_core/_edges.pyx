"""The children of a tile's subtrees, sorted so that the loop reads only those that match.

Where nodes match by production, `Links` lists for a common production, a position and a group every node of that
production whose child at that position is in that group, tree by tree.

Where nodes match by label, `Edges` has:

    edge        a subtree and one of its children
    bundle      the edges from one group to one group, such as every NP over a DT, in the order of their parents
    pair        two edges of one parent, an earlier and a later
    run         the pairs from one bundle to one bundle, such as every DT before an NN in an NP

Pairs grow with the square of a node's children. So a *broad* node, which has many children or many with one label,
has no edges and no pairs. Its children are kept in order, in *segments* of about the square root of their number.
"""

cimport cython
from libc.math cimport sqrt

cdef enum:
    MOST_PAIRED_CHILDREN = 16
    MOST_PAIRS = 1 << 21  # bounds the memory of a huge tree
    SHORTEST_SEGMENT = 32


@cython.final
cdef class Edges:
    """To fill it, `clear`; then for each subtree in the order of the slots, `add_child` for each child and
    `add_parent`; then `finish`.
    """

    def __cinit__(self):
        self.bundle_numbers = Table()
        self.run_numbers = Table()
        self.bundles_below = Lists()
        self.bundles_above = Lists()
        self.runs_into = Lists()
        self.segments_in = Lists()

    cdef int clear(self, int n_slots) except -1 nogil:
        self.bundle_numbers.clear(min(n_slots, 4096))
        self.run_numbers.clear(min(n_slots, 4096))
        self.bundles.clear()
        self.runs.clear()
        self.broad_nodes.clear()
        self.broad_children.clear()
        self.segment_nodes.clear()
        self.children.clear()
        self.parents.clear()
        self.run_of.clear()
        return 0

    cdef int add_parent(self, int slot, int arity) except -1 nogil:
        """Take the latest children as those of the subtree in `slot`. Until `finish`, the ends are only counts."""
        cdef int first_child = self.children.size() - arity
        cdef const Child* children = &self.children[first_child]
        cdef int position
        if self.is_broad(children, arity):
            self.add_broad_node(slot, children, arity)
            self.children.resize(first_child)
            return 0
        self.parents.push_back(Parent(slot, first_child, arity))
        for position in range(arity):
            self.bundles[children[position].bundle].end_edge += 1
        return self.count_pairs(children, arity)

    cdef bint is_broad(self, const Child* children, int arity) noexcept nogil:
        cdef int alike_pairs = 0
        cdef int earlier, later
        if arity <= 2:
            return False
        if arity > MOST_PAIRED_CHILDREN or self.run_of.size() > MOST_PAIRS:
            return True
        for later in range(arity):
            for earlier in range(later):
                if children[earlier].group == children[later].group:
                    alike_pairs += 1
        return alike_pairs > 2 * arity

    cdef int add_broad_node(self, int slot, const Child* children, int arity) except -1 nogil:
        cdef int length = max(<int>SHORTEST_SEGMENT, <int>sqrt(arity))
        cdef int number = self.broad_nodes.size()
        cdef int position
        self.broad_nodes.push_back(
            BroadNode(
                slot=slot,
                first_child=self.broad_children.size(),
                arity=arity,
                first_segment=self.segment_nodes.size(),
                segment_length=length,
            )
        )
        for position in range(arity):
            if position % length == 0:
                self.segment_nodes.push_back(number)
            self.broad_children.push_back(children[position])
            if position % length == 0 or children[position].bundle != children[position - 1].bundle:
                self.segments_in.add(children[position].bundle, self.segment_nodes.size() - 1)
        return 0

    cdef int count_pairs(self, const Child* children, int arity) except -1 nogil:
        cdef int earlier, later, run
        for later in range(arity):
            for earlier in range(later):
                run = self.run_numbers.add(pair_key(children[earlier].bundle, children[later].bundle))
                if <size_t>run == self.runs.size():
                    self.runs.push_back(PairRun(children[earlier].bundle, 0, 0))
                    self.runs_into.add(children[later].bundle, run)
                self.runs[run].end_pair += 1
                self.run_of.push_back(run)
        return 0

    cdef int finish(self, int n_groups) except -1 nogil:
        cdef int n_bundles = self.bundles.size()
        cdef int number
        self.place_edges()
        self.place_pairs()
        for number in range(n_bundles):
            self.bundles_below.add(self.bundles[number].parent_group, number)
            self.bundles_above.add(self.bundles[number].child_group, number)
        self.bundles_below.finish(n_groups)
        self.bundles_above.finish(n_groups)
        self.runs_into.finish(n_bundles)
        return self.segments_in.finish(n_bundles)

    cdef int place_edges(self) except -1 nogil:
        cdef int n_edges = 0
        cdef int position
        cdef size_t number
        cdef Bundle* bundle
        cdef Parent parent
        cdef Child* child
        for number in range(self.bundles.size()):
            bundle = &self.bundles[number]
            bundle.first_edge = n_edges
            n_edges += bundle.end_edge
            bundle.end_edge = bundle.first_edge

        self.parent_slots.resize(n_edges)
        self.child_slots.resize(n_edges)
        for parent in self.parents:
            for position in range(parent.arity):
                child = &self.children[parent.first_child + position]
                child.edge = self.bundles[child.bundle].end_edge
                self.bundles[child.bundle].end_edge += 1
                self.parent_slots[child.edge] = parent.slot
                self.child_slots[child.edge] = child.slot
        return 0

    cdef int place_pairs(self) except -1 nogil:
        cdef int n_pairs = 0
        cdef int n_placed = 0
        cdef int earlier, later
        cdef size_t number
        cdef PairRun* run
        cdef Parent parent
        cdef const Child* children
        for number in range(self.runs.size()):
            run = &self.runs[number]
            run.first_pair = n_pairs
            n_pairs += run.end_pair
            run.end_pair = run.first_pair

        self.earlier_edges.resize(n_pairs)
        self.later_edges.resize(n_pairs)
        self.gaps.resize(n_pairs)
        for parent in self.parents:
            children = &self.children[parent.first_child]
            for later in range(parent.arity):
                for earlier in range(later):
                    run = &self.runs[self.run_of[n_placed]]
                    self.earlier_edges[run.end_pair] = children[earlier].edge
                    self.later_edges[run.end_pair] = children[later].edge
                    self.gaps[run.end_pair] = later - earlier - 1
                    run.end_pair += 1
                    n_placed += 1
        return 0

    cdef void free_scratch(self) noexcept:
        self.bundle_numbers = None
        self.run_numbers = None
        vector[Child]().swap(self.children)
        vector[Parent]().swap(self.parents)
        vector[int]().swap(self.run_of)
        self.bundles_below.free_scratch()
        self.bundles_above.free_scratch()
        self.runs_into.free_scratch()
        self.segments_in.free_scratch()


@cython.final
cdef class Links:
    """To fill it, `clear`, `add` the links in the order of their trees, and `finish`."""

    def __cinit__(self):
        self.numbers = Table()
        self.lists = Lists()

    cdef int clear(self, size_t expected) except -1 nogil:
        self.items.clear()
        self.items.reserve(expected)
        self.trees.clear()
        return self.numbers.clear(expected // 16)

    cdef int finish(self) except -1 nogil:
        """Sort the links into their lists."""
        cdef vector[Link] items
        cdef vector[int] trees
        cdef int added
        self.lists.finish(self.numbers.size)
        items.reserve(self.items.size())
        trees.reserve(self.items.size())
        for added in self.lists.values:
            items.push_back(self.items[added])
            trees.push_back(self.trees[added])
        self.items.swap(items)
        self.trees.swap(trees)
        self.lists.free_scratch()
        return 0
