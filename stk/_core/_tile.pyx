"""The index of a run of trees: each distinct subtree once, next to those that it can match.

The top of `stk/_kernel.pyx` has a picture of one.

    slot        a distinct subtree's place in a vector of values
    group       the neighbouring slots of one key, in the order of the trees that brought them
    occurrence  a subtree in one tree, with its weight there; they are listed slot by slot
    dense row   a weight for every tree, in place of the occurrences of a subtree that many trees have
    holders     the groups of the words that hold a concept, where words match by similarity

Where nodes match by production, all subtrees of a group have as many children, and child j of its subtree k is
`child_slots[group.first_child + j * group.size + k]`. The common productions have `Links` too. Where nodes match by
label, `Edges` lists the children.
"""

cimport cython

from stk._core._edges cimport Link, link_key
from stk._core._forest cimport BY_LABEL, INNER, LEAF, Node
from stk._core._table cimport mix
from stk._core._wide cimport as_double, plus

cdef enum:
    FEWEST_LINKED_TREES = 16
    MOST_LINKED_CHILDREN = 8


cdef inline bint is_common(int occurrences, int n_trees) noexcept nogil:
    """Whether adding a dense row, with vector instructions, is quicker than going through the occurrences."""
    return occurrences > 16 + n_trees // 5


@cython.final
cdef class Tile:
    """An empty index, which the loop can fill with any run of the forest's trees."""

    def __init__(self, Forest forest not None):
        self.forest = forest
        self.group_numbers = Table()
        self.subtree_numbers = Table()
        self.concept_numbers = Table()
        self.holders = Lists()
        if forest.grouping == BY_LABEL:
            self.edges = Edges()
        else:
            self.links = Links()

    @staticmethod
    def of(Forest forest not None, int first_tree, int end):
        """Return the index of the trees from `first_tree` to `end`, without the memory that building it took."""
        if not 0 <= first_tree <= end <= len(forest):
            raise IndexError(f"trees {first_tree} to {end} are not in a forest of {len(forest)}")
        cdef Tile tile = Tile(forest)
        with nogil:
            tile.index(first_tree, end - first_tree)
        tile.free_scratch()
        return tile

    cdef int index(self, int first_tree, int n_trees) except -1 nogil:
        self.first_tree = first_tree
        self.n_trees = n_trees
        self.find_subtrees()
        self.assign_slots()
        if self.forest.grouping == BY_LABEL:
            self.list_edges()
        else:
            self.list_children()
        self.choose_dense_rows()
        self.list_occurrences()
        if self.forest.grouping != BY_LABEL:
            self.list_links()
        if self.forest.term_numbers.size:
            self.list_holders()
        return 0

    cdef int find_subtrees(self) except -1 nogil:
        cdef const int* tree_start = self.forest.tree_start + self.first_tree
        cdef int n_nodes = tree_start[self.n_trees] - tree_start[0]
        cdef int tree, at, number
        cdef Subtree* subtree
        self.subtree_numbers.clear(n_nodes)
        self.group_numbers.clear(min(n_nodes, 4096))
        self.subtrees.clear()
        self.groups.clear()
        self.subtree_of.resize(n_nodes)
        for tree in range(self.n_trees):
            for at in range(tree_start[tree], tree_start[tree + 1]):
                number = self.subtree_numbers.add(self.forest.nodes[at].subtree)
                if <size_t>number == self.subtrees.size():
                    self.add_subtree(at, tree)
                self.subtree_of[at - tree_start[0]] = number
                subtree = &self.subtrees[number]
                if subtree.latest_tree != tree:
                    subtree.latest_tree = tree
                    subtree.trees += 1
        return 0

    cdef int add_subtree(self, int at, int tree) except -1 nogil:
        """Note a new subtree. Its slot counts from the start of its group for now."""
        cdef const Node* node = &self.forest.nodes[at]
        cdef int number = self.group_numbers.add(node.key)
        if <size_t>number == self.groups.size():
            self.groups.push_back(
                Group(
                    tag=node.tag,
                    term=node.term,
                    first_slot=0,
                    size=0,
                    first_tree=tree,
                    first_child=0,
                    leaf_slot=-1,
                    first_common=0,
                    end_common=0,
                    dense_row=-1,
                    has_links=False,
                )
            )
        self.subtrees.push_back(
            Subtree(
                node=at,
                group=number,
                slot=self.groups[number].size,
                first_tree=tree,
                latest_tree=tree,
                trees=1,
                latest_occurrence=-1,
            )
        )
        self.groups[number].size += 1
        return 0

    cdef int assign_slots(self) except -1 nogil:
        cdef size_t number
        cdef Group* group
        cdef Subtree* subtree
        self.n_slots = 0
        for number in range(self.groups.size()):
            self.groups[number].first_slot = self.n_slots
            self.n_slots += self.groups[number].size

        self.first_trees.resize(self.n_slots)
        self.subtree_in.resize(self.n_slots)
        for number in range(self.subtrees.size()):
            subtree = &self.subtrees[number]
            group = &self.groups[subtree.group]
            subtree.slot += group.first_slot
            self.first_trees[subtree.slot] = subtree.first_tree
            self.subtree_in[subtree.slot] = number
            if self.forest.nodes[subtree.node].role == LEAF:
                group.leaf_slot = subtree.slot
        return 0

    cdef int list_children(self) except -1 nogil:
        cdef int n_children = 0
        cdef int position, place
        cdef size_t number
        cdef Group* group
        cdef const Subtree* subtree
        cdef const Node* node
        self.child_slots.resize(self.subtree_of.size())
        for number in range(self.subtrees.size()):
            subtree = &self.subtrees[number]
            node = &self.forest.nodes[subtree.node]
            if node.role != INNER:
                continue
            group = &self.groups[subtree.group]
            if subtree.slot == group.first_slot:
                group.first_child = n_children
                n_children += group.size * node.arity
            place = group.first_child + subtree.slot - group.first_slot
            for position in range(node.arity):
                self.child_slots[place] = self.subtree_at(self.forest.children[node.first_child + position]).slot
                place += group.size
        return 0

    cdef int list_edges(self) except -1 nogil:
        cdef int slot, position
        cdef const Subtree* parent
        cdef const Subtree* child
        cdef const Node* node
        self.edges.clear(self.n_slots)
        for slot in range(self.n_slots):
            parent = &self.subtrees[self.subtree_in[slot]]
            node = &self.forest.nodes[parent.node]
            if node.arity == 0:
                continue
            for position in range(node.arity):
                child = self.subtree_at(self.forest.children[node.first_child + position])
                self.edges.add_child(parent.group, child.slot, child.group)
            self.edges.add_parent(slot, node.arity)
        return self.edges.finish(self.groups.size())

    cdef int choose_dense_rows(self) except -1 nogil:
        """Give a dense row to each common subtree, and places for their occurrences to the others.

        A common group gets one too, for the constant that all its subtrees share.
        """
        cdef int n_occurrences = 0
        cdef int slot, trees, in_group
        cdef size_t number
        cdef Group* group
        cdef bint fits_doubles = not self.forest.has_wide_decay
        self.n_dense_rows = 0
        self.common_slots.clear()
        self.dense_row_of.assign(self.n_slots, -1)
        self.occurrence_start.resize(self.n_slots + 1)
        for number in range(self.groups.size()):
            group = &self.groups[number]
            group.first_common = self.common_slots.size()
            in_group = 0
            for slot in range(group.first_slot, group.first_slot + group.size):
                trees = self.subtrees[self.subtree_in[slot]].trees
                in_group += trees
                self.occurrence_start[slot] = n_occurrences
                if fits_doubles and is_common(trees, self.n_trees):
                    self.common_slots.push_back(slot)
                    self.dense_row_of[slot] = self.n_dense_rows
                    self.n_dense_rows += 1
                else:
                    n_occurrences += trees
            group.end_common = self.common_slots.size()
            if not (fits_doubles and is_common(2 * in_group, self.n_trees)):  # half as common is enough for a group
                continue
            group.has_links = self.can_be_linked(group)
            if group.has_links or (self.forest.grouping == BY_LABEL and group.size > 1):
                group.dense_row = self.n_dense_rows
                self.n_dense_rows += 1
        self.occurrence_start[self.n_slots] = n_occurrences
        return 0

    cdef bint can_be_linked(self, const Group* group) noexcept nogil:
        """Links serve productions of a few children, none of which is a leaf."""
        cdef const Node* node = &self.forest.nodes[self.subtrees[self.subtree_in[group.first_slot]].node]
        cdef int position
        if self.forest.grouping == BY_LABEL or self.n_trees < FEWEST_LINKED_TREES:
            return False
        if group.size == 1 or node.arity > MOST_LINKED_CHILDREN:
            return False
        for position in range(node.arity):
            if self.forest.nodes[self.forest.children[node.first_child + position]].role == LEAF:
                return False
        return True

    cdef int list_links(self) except -1 nogil:
        cdef const int* tree_start = self.forest.tree_start + self.first_tree
        cdef int tree, at, position
        cdef const Node* node
        cdef const Subtree* parent
        cdef const Subtree* child
        cdef Link link
        if self.n_trees < FEWEST_LINKED_TREES:
            return 0
        self.links.clear(self.subtree_of.size())
        for tree in range(self.n_trees):
            for at in range(tree_start[tree], tree_start[tree + 1]):
                parent = self.subtree_at(at)
                if not self.groups[parent.group].has_links:
                    continue
                node = &self.forest.nodes[at]
                link.parent = parent.slot
                link.target = parent.slot if parent.node == at else self.n_slots
                link.weight = as_double(self.forest.decay[node.depth])
                for position in range(node.arity):
                    child = self.subtree_at(self.forest.children[node.first_child + position])
                    link.child = child.slot
                    self.links.add(link_key(parent.group, position, self.groups[child.group].first_slot), tree, link)
        return self.links.finish()

    cdef int list_occurrences(self) except -1 nogil:
        cdef const int* tree_start = self.forest.tree_start + self.first_tree
        cdef int tree, at, place
        cdef Py_ssize_t dense_row
        cdef Subtree* subtree
        cdef Wide decay
        self.occurrences.resize(self.occurrence_start[self.n_slots])
        self.dense_rows.assign(<size_t>self.n_dense_rows * self.n_trees, 0)
        self.wide_weights.clear()
        if self.forest.has_wide_decay:
            self.wide_weights.resize(self.occurrences.size())

        for tree in range(self.n_trees):
            for at in range(tree_start[tree], tree_start[tree + 1]):
                subtree = self.subtree_at(at)
                decay = self.forest.decay[self.forest.nodes[at].depth]
                dense_row = self.groups[subtree.group].dense_row
                if dense_row >= 0:
                    self.dense_rows[dense_row * self.n_trees + tree] += as_double(decay)
                dense_row = self.dense_row_of[subtree.slot]
                if dense_row >= 0:
                    self.dense_rows[dense_row * self.n_trees + tree] += as_double(decay)
                    continue

                place = subtree.latest_occurrence
                if place < 0 or self.occurrences[place].tree != tree:
                    place = self.occurrence_start[subtree.slot] if place < 0 else place + 1
                    subtree.latest_occurrence = place
                    self.occurrences[place] = Occurrence(subtree.slot, tree, 0)
                self.occurrences[place].weight += as_double(decay)
                if self.forest.has_wide_decay:
                    self.wide_weights[place] = plus(self.wide_weights[place], decay)
        return 0

    cdef int list_holders(self) except -1 nogil:
        cdef int number, i
        cdef const Group* group
        cdef uint64_t scope
        self.concept_numbers.clear(8 * self.groups.size())
        for number in range(<int>self.groups.size()):
            group = &self.groups[number]
            if group.term < 0:
                continue
            scope = self.forest.scope(group.tag)
            for i in range(self.forest.concept_start[group.term], self.forest.concept_start[group.term + 1]):
                self.holders.add(self.concept_numbers.add(mix(scope, self.forest.concepts[i])), number)
        return self.holders.finish(self.concept_numbers.size)

    cdef void free_scratch(self) noexcept:
        self.subtree_numbers = None
        vector[Subtree]().swap(self.subtrees)
        vector[int]().swap(self.subtree_of)
        vector[int]().swap(self.subtree_in)
        self.holders.free_scratch()
        if self.edges is not None:
            self.edges.free_scratch()
