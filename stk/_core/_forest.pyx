"""Trees as one array of numbered nodes, in post-order.

Labels, productions and subtrees become 64-bit keys here, derived from Python's keyed string hash. Two
forests of one process can therefore be compared with no shared vocabulary.
"""

cimport cython
from cpython.object cimport PyObject_Hash

from stk._core._table cimport mix
from stk._core._wide cimport power

import numpy as np

if sizeof(Py_hash_t) < 8:
    raise ImportError("stk needs a 64-bit Python")


cdef inline uint64_t label_key(str label) except? 0:
    # "ab" and one two-byte character can be the same bytes, and then have the same hash.
    return mix(len(label), <uint64_t>PyObject_Hash(label))


@cython.final
cdef class Forest:
    """The nodes of `trees`, keyed for one kind of matching.

    With `word_class`, a function from a parent's label to a small number, words match by similarity:
    `terms` then lists the distinct (word, class) pairs, and `relate` must say how they resemble others.
    A pre-terminal usually stands for its leaf too, which is left out unless `every_node` is set.
    """

    def __init__(self, list trees, Grouping grouping, bint leaves, double mu, word_class, bint every_node):
        cdef Py_ssize_t total = 0, position
        cdef vector[int] stack
        cdef int count = 0
        cdef tuple labels
        cdef bytes arities
        self.grouping, self.counts_leaves, self.step = grouping, leaves, mu**0.5
        self.keep_leaves = every_node or (leaves and word_class is None)
        self.word_class, self.word_classes = word_class, {}
        self.terms, self.term_numbers = [], Table()

        for tree in trees:
            total += len(tree._labels)
        if total >= 1 << 28:
            raise ValueError(f"these trees have {total:,} nodes and one call takes {1 << 28:,}; split them")
        self.node_memory = np.empty((total + 1) * sizeof(Node), np.uint8)
        cdef unsigned char[::1] memory = self.node_memory
        self.nodes = <Node*>&memory[0]
        self.children.reserve(total)
        self.starts = np.zeros(len(trees) + 1, np.intc)
        self.tree_start = self.starts

        for position in range(len(trees)):
            labels, arities = trees[position]._labels, trees[position]._arities
            count = self.add_tree(labels, <const int*><const char*>arities, count, stack)
            self.tree_start[position + 1] = count
        self.weigh_by_depth(count, mu)

    def __len__(self):
        return self.tree_start.shape[0] - 1

    def relate(self, concept_start, concepts, probe_start, probes, probe_weights):
        """Term a resembles term b by the heaviest of a's probes that is among b's concepts."""
        self.concept_start, self.concepts = concept_start, concepts
        self.probe_start, self.probes, self.probe_weights = probe_start, probes, probe_weights

    cdef int add_tree(self, tuple labels, const int* arities, int at, vector[int]& stack) except -1:
        """Write a tree's nodes from `at` on, and return where they end."""
        cdef bint similar = self.word_class is not None, by_label = self.grouping == BY_LABEL
        cdef Py_ssize_t i, count = len(labels)
        cdef int j, child_at, largest
        cdef Node* node
        cdef Node* child
        cdef uint64_t label, word
        cdef bint over_one_leaf
        cdef size_t first
        stack.clear()  # for each unattached node: its place, and its position in `labels`
        for i in range(count):
            if arities[i] == 0 and i + 1 < count and arities[i + 1] == 1 and not (by_label or self.keep_leaves):
                continue  # its pre-terminal says all there is to say
            over_one_leaf = arities[i] == 1 and arities[i - 1] == 0 and not by_label
            label = label_key(labels[i])
            node = self.nodes + at
            node.key, node.subtree, node.tag = label, label, 0
            node.arity = 0 if over_one_leaf and not self.keep_leaves else arities[i]
            node.role = PRETERMINAL if over_one_leaf else INNER if node.arity else LEAF
            node.first_child, node.size = self.children.size(), 1
            node.parent = node.largest_child = node.term = -1
            self.widest = max(self.widest, node.arity)

            first, largest = stack.size() - 2 * node.arity, 0
            for j in range(node.arity):
                child_at = stack[first + 2 * j]
                child = self.nodes + child_at
                child.parent = at
                self.children.push_back(child_at)
                node.size += child.size
                if child.size > largest:
                    node.largest_child, largest = child_at, child.size
                if similar and child.role == LEAF and not over_one_leaf:
                    self.name_word(child, labels[stack[first + 2 * j + 1]], labels[i])
                    child.subtree = child.key
                node.subtree = mix(node.subtree, child.subtree)
                if not by_label:
                    word = 0 if similar and child.role == LEAF else label_key(labels[stack[first + 2 * j + 1]])
                    node.key = mix(node.key, word + (child.role == LEAF))
            stack.resize(first)

            if over_one_leaf:
                if similar:
                    self.name_word(node, labels[i - 1], labels[i])
                node.tag = label
                node.key = node.subtree = mix(~label, label_key(labels[i - 1]))
            elif similar and (by_label if node.arity else i + 1 == count):
                self.name_word(node, labels[i], None if node.arity else "")
            if self.grouping == BY_SUBTREE:
                node.key = node.subtree
            stack.push_back(at)
            stack.push_back(i)
            at += 1
        return at

    cdef int name_word(self, Node* node, str word, object tag) except -1:
        """Key a node by its word and the class of its tag. An inner node has neither tag nor class."""
        kind = None
        if tag is not None:
            kind = self.word_classes.get(tag)
            if kind is None:
                kind = self.word_classes[tag] = self.word_class(tag)
        node.key = mix(label_key(word), ~(0 if kind is None else <uint64_t>kind + 1))
        node.term = self.term_numbers.add(node.key)
        if node.term == len(self.terms):
            self.terms.append((word, kind))
        return 0

    cdef int weigh_by_depth(self, int count, double mu) except -1:
        cdef Node* node
        cdef int at
        for at in range(count - 1, -1, -1):
            node = self.nodes + at
            node.depth = 0 if node.parent < 0 or mu == 1 else self.nodes[node.parent].depth + 1
            if <size_t>node.depth == self.decay.size():
                self.decay.push_back(power(mu, node.depth / 2.0))
        return 0
