"""The index of a run of trees: each distinct subtree once, next to those that it can match.

    slot        a distinct subtree's place in a vector of values; one more slot, the last, stays zero
    block       `lanes` neighbouring slots, whose subtrees have the same shape at the top
    group       the neighbouring blocks of one key, in the order of the trees that brought them
    occurrence  a subtree standing in a tree
    parents     `parent_key` of a group and a child's group -> blocks; kept for groups of many blocks
    holders     (scope, concept) -> groups; kept where words match by similarity

Child j of a block's lane is child_slots[child_start[block] + j * lanes + lane].
"""

cimport cython
from libc.stdint cimport int64_t, uint64_t

from stk._core._forest cimport BY_LABEL, LEAF, PRETERMINAL, Node
from stk._core._table cimport mix
from stk._core._wide cimport as_double


@cython.final
cdef class Tile:
    def __init__(self, Forest forest not None):
        self.forest = forest
        self.lanes = LANES if forest.grouping == BY_LABEL else 1
        self.group_numbers, self.subtree_numbers, self.shapes = Table(), Table(), Table()
        self.parents, self.holders = Postings(), Postings()

    @staticmethod
    def of(Forest forest not None, int first_tree, int end):
        """The index of trees `first_tree` to `end`, without the memory that building it took."""
        if not 0 <= first_tree <= end <= len(forest):
            raise IndexError(f"trees {first_tree} to {end} are not in a forest of {len(forest)}")
        cdef Tile tile = Tile(forest)
        with nogil:
            tile.index(first_tree, end - first_tree)
        tile.subtree_numbers = tile.shapes = None
        vector[Subtree]().swap(tile.subtrees)
        vector[Block]().swap(tile.blocks)
        vector[int]().swap(tile.subtree_of)
        vector[int]().swap(tile.group_of)
        return tile

    cdef int index(self, int first_tree, int trees) except -1 nogil:
        self.first_tree, self.trees = first_tree, trees
        self.find_subtrees()
        self.lay_out()
        self.list_occurrences()
        self.list_parents()
        if self.forest.term_numbers.size:
            self.list_holders()
        return 0

    cdef int find_subtrees(self) except -1 nogil:
        cdef const int* start = &self.forest.tree_start[self.first_tree]
        cdef int tree, at, found, block, group, count = start[self.trees] - start[0]
        self.subtree_numbers.clear(count)
        self.group_numbers.clear(min(count, 1024))
        self.shapes.clear(min(count, 1024) if self.lanes > 1 else 0)
        self.subtrees.clear()
        self.groups.clear()
        self.blocks.clear()
        self.open_block.clear()
        self.subtree_of.resize(count)
        self.node_groups.resize(count)
        self.groups_before.assign(1, 0)
        for tree in range(self.trees):
            for at in range(start[tree], start[tree + 1]):
                found = self.subtree_numbers.add(self.forest.nodes[at].subtree)
                if <size_t>found == self.subtrees.size():
                    block = self.block_for(at, tree)
                    self.subtrees.push_back(Subtree(at, block, self.blocks[block].filled, -1))
                    self.blocks[block].filled += 1
                self.subtree_of[at - start[0]] = found
                group = self.node_groups[at - start[0]] = self.blocks[self.subtrees[found].block].group
                self.groups[group].occurrences += 1
            self.groups_before.push_back(self.groups.size())
        return 0

    cdef int block_for(self, int at, int tree) except -1 nogil:
        """A block with room for a new subtree."""
        cdef const Node* node = self.forest.nodes + at
        cdef const Node* child
        cdef int group = self.group_numbers.add(node.key), block = self.blocks.size(), j, found
        cdef uint64_t shape = node.key
        if <size_t>group == self.groups.size():
            self.groups.push_back(Group(node.tag, node.term, 0, 0, 0, 0, 0, 0, -1))
        self.groups[group].subtrees += 1
        if self.lanes > 1:
            # Lanes whose children have the same labels are needed, or skipped, together.
            for j in range(node.arity):
                child = self.forest.nodes + self.forest.children[node.first_child + j]
                shape = mix(shape, 0 if child.role == LEAF else child.key)
            found = self.shapes.add(shape)
            if <size_t>found == self.open_block.size():
                self.open_block.push_back(block)
            elif self.blocks[self.open_block[found]].filled < self.lanes:
                return self.open_block[found]
            self.open_block[found] = block
        self.blocks.push_back(
            Block(group, self.groups[group].blocks, 0, 0 if node.role == PRETERMINAL else node.arity, tree)
        )
        self.groups[group].blocks += 1
        return block

    cdef int lay_out(self) except -1 nogil:
        cdef int i, j, first, blocks = 0, occurrences = 0, offset = self.forest.tree_start[self.first_tree]
        cdef Group* group
        cdef Block* block
        cdef Subtree* subtree
        cdef const int* children
        for i in range(<int>self.groups.size()):
            group = &self.groups[i]
            group.first_block, group.first_occurrence = blocks, occurrences
            blocks += group.blocks
            occurrences += group.occurrences
            group.occurrences = 0
        self.slots = blocks * self.lanes

        self.block_first_tree.resize(blocks)
        self.child_start.assign(blocks + 1, 0)
        for i in range(blocks):
            block = &self.blocks[i]
            block.place += self.groups[block.group].first_block
            self.block_first_tree[block.place] = block.first_tree
            self.child_start[block.place + 1] = block.arity * self.lanes
        for i in range(blocks):
            self.child_start[i + 1] += self.child_start[i]

        self.child_slots.assign(self.child_start[blocks], self.slots)
        for i in range(<int>self.subtrees.size()):  # children come before their parents
            subtree = &self.subtrees[i]
            block = &self.blocks[subtree.block]
            first = self.child_start[block.place] + subtree.slot
            subtree.slot += block.place * self.lanes
            children = self.forest.children.data() + self.forest.nodes[subtree.node].first_child
            for j in range(block.arity):
                self.child_slots[first + j * self.lanes] = self.subtrees[self.subtree_of[children[j] - offset]].slot
        return 0

    cdef int list_occurrences(self) except -1 nogil:
        cdef const int* start = &self.forest.tree_start[self.first_tree]
        cdef int tree, at, depth, place
        cdef Subtree* subtree
        cdef Group* group
        self.occurrences.resize(self.subtree_of.size())
        self.repeats.resize(self.subtree_of.size())
        for tree in range(self.trees):
            for at in range(start[tree], start[tree + 1]):
                subtree = &self.subtrees[self.subtree_of[at - start[0]]]
                depth, place = self.forest.nodes[at].depth, subtree.latest_occurrence
                if place < 0 or self.occurrences[place].tree != tree or self.repeats[place].depth != depth:
                    group = &self.groups[self.node_groups[at - start[0]]]
                    place = subtree.latest_occurrence = group.first_occurrence + group.occurrences
                    group.occurrences += 1
                    group.last_tree = tree
                    self.occurrences[place] = Occurrence(subtree.slot, tree, 0)
                    self.repeats[place] = Repeats(0, depth)
                self.occurrences[place].weight += as_double(self.forest.decay[depth])
                self.repeats[place].count += 1

        # A lone subtree that most trees have, such as a question mark, is cheaper to add as a whole row.
        self.totals.clear()
        for at in range(<int>self.groups.size()):
            group = &self.groups[at]
            if group.subtrees == 1 and group.occurrences > 16 + self.trees // 4:
                group.first_total = self.totals.size()
                self.totals.resize(group.first_total + self.trees)
                for place in range(group.first_occurrence, group.first_occurrence + group.occurrences):
                    self.totals[group.first_total + self.occurrences[place].tree] += self.occurrences[place].weight
        return 0

    cdef int list_parents(self) except -1 nogil:
        cdef int number, block, i, child, first
        cdef const Group* group
        self.group_of.clear()
        self.parents.clear(0)
        for number in range(<int>self.groups.size()):
            group = &self.groups[number]
            if group.blocks < FEW_BLOCKS:
                continue
            for i in range(<int>self.groups.size() if self.group_of.empty() else 0):
                self.group_of.insert(self.group_of.end(), self.groups[i].blocks * self.lanes, i)
            for block in range(group.first_block, group.first_block + group.blocks):
                first = self.child_start[block]
                for i in range(self.child_start[block + 1] - first):
                    child = self.child_slots[first + i]
                    if child < self.slots:
                        self.parents.add(parent_key(number, i if self.lanes == 1 else 0, self.group_of[child]), block)
        return self.parents.finish()

    cdef int list_holders(self) except -1 nogil:
        cdef int group, term
        cdef int64_t i
        self.holders.clear(4 * self.groups.size())
        for group in range(<int>self.groups.size()):
            term = self.groups[group].term
            if term >= 0:
                for i in range(self.forest.concept_start[term], self.forest.concept_start[term + 1]):
                    self.holders.add(mix(self.forest.scope(self.groups[group].tag), self.forest.concepts[i]), group)
        return self.holders.finish()
