"""Trees as one array of numbered nodes, in post-order.

Labels, productions and subtrees become 64-bit keys here, derived from Python's keyed string hash. Two
forests of one process can therefore be compared with no shared vocabulary.
"""

cimport cython
from cpython.object cimport PyObject_Hash
from libc.math cimport sqrt
from libc.stdint cimport int64_t

from stk._core._table cimport Lists, mix
from stk._core._wide cimport as_double, balanced, times

import numpy as np

cdef enum:
    MOST_NODES = 1 << 28

if sizeof(Py_hash_t) < 8:
    raise ImportError("stk needs a 64-bit Python")


cdef inline uint64_t label_key(str label) except? 0:
    # "ab" and one two-byte character can be the same bytes, and then have the same hash.
    return mix(len(label), <uint64_t>PyObject_Hash(label))


cdef Lists positions_by_term(const int64_t[::1] terms, int n_terms):
    cdef Lists lists = Lists()
    cdef int position
    for position in range(terms.shape[0]):
        if not 0 <= terms[position] < n_terms:
            raise IndexError(f"there is no term {terms[position]} among {n_terms}")
        lists.add(terms[position], position)
    lists.finish(n_terms)
    return lists


@cython.final
cdef class Forest:
    """The nodes of some trees, keyed for one kind of matching.

    Parameters
    ----------
    trees : list of Tree
    grouping : Grouping
        What two nodes must share to match.
    counts_leaves : bool
        Whether a pair of leaves adds to the kernel by itself.
    mu : float
        The decay with depth. A node at depth d weighs ``mu ** (d / 2)``.
    tag_kind : callable or None
        Turns the label above a word into a small number. If it is given, words match by similarity, and `relate`
        must say how.

    Attributes
    ----------
    starts : ndarray
        The number of each tree's first node, and last the number of all nodes.
    merges_leaves : bool
        Whether a pre-terminal stands for its leaf too, which then has no node.
    terms : list of Term
        The distinct labels that match by similarity, each with the kind of its tag.
    vocabulary : Vocabulary or None
        What the lexicon knows of them. It is set by whoever calls `relate`.
    """

    def __init__(self, list trees, Grouping grouping, bint counts_leaves, double mu, tag_kind):
        cdef Py_ssize_t total = 0
        cdef int number
        cdef bytes arities
        self.grouping = grouping
        self.counts_leaves = counts_leaves
        self.merges_leaves = grouping != BY_LABEL and (tag_kind is not None or not counts_leaves)
        self.tag_kind = tag_kind
        self.tag_kinds = {}
        self.terms = []
        self.term_numbers = Table()

        for tree in trees:
            total += len(tree._labels)
        if total >= MOST_NODES:
            raise ValueError(f"these trees have {total:,} nodes and one call takes {<int>MOST_NODES:,}; split them")
        self.nodes.reserve(total)
        self.children.reserve(total)

        self.n_trees = len(trees)
        self.starts = np.zeros(self.n_trees + 1, np.intc)
        cdef int[::1] starts = self.starts
        self.tree_start = &starts[0]
        for number in range(self.n_trees):
            arities = trees[number]._arities
            self.add_tree(trees[number]._labels, <const int*><const char*>arities)
            self.tree_start[number + 1] = self.nodes.size()
        self.n_nodes = self.nodes.size()
        self.weigh_by_depth(mu)

    def __len__(self):
        return self.n_trees

    def relate(
        self,
        const int64_t[::1] holders,
        const int64_t[::1] concepts,
        const int64_t[::1] probers,
        const int64_t[::1] probes,
        const double[::1] probe_weights,
    ):
        """Say how the terms resemble others. The arguments are the fields of `stk.lexicon.similarity.Relations`."""
        cdef int position
        if holders.shape[0] != concepts.shape[0] or not probers.shape[0] == probes.shape[0] == probe_weights.shape[0]:
            raise ValueError("the arrays of relations do not fit together")

        cdef Lists held = positions_by_term(holders, len(self.terms))
        self.concept_start = held.starts
        for position in held.values:
            self.concepts.push_back(concepts[position])

        cdef Lists probed = positions_by_term(probers, len(self.terms))
        self.probe_start = probed.starts
        for position in probed.values:
            self.probes.push_back(Probe(probes[position], probe_weights[position]))

    cdef int add_tree(self, tuple labels, const int* arities) except -1:
        cdef bint by_similarity = self.tag_kind is not None
        cdef Py_ssize_t root = len(labels) - 1
        cdef Py_ssize_t position
        cdef int at, size
        cdef uint64_t label
        cdef Node* node
        self.orphans.clear()
        for position in range(root + 1):
            if self.merges_leaves and arities[position] == 0 and position < root and arities[position + 1] == 1:
                continue
            label = label_key(labels[position])
            at = self.nodes.size()
            self.nodes.push_back(
                Node(
                    key=label,
                    subtree=label,
                    tag=0,
                    first_child=self.children.size(),
                    arity=arities[position],
                    parent=-1,
                    largest_child=-1,
                    term=-1,
                    depth=0,
                    role=INNER,
                )
            )
            node = &self.nodes[at]
            if node.arity == 0:
                node.role = LEAF
            elif node.arity == 1 and arities[position - 1] == 0 and self.grouping != BY_LABEL:
                node.role = PRETERMINAL
                if self.merges_leaves:
                    node.arity = 0
            size = 1 + self.adopt_children(at, labels, position)

            if node.role == PRETERMINAL:
                if by_similarity:
                    self.match_by_similarity(node, labels[position - 1], labels[position])
                node.tag = label
                node.key = mix(~label, label_key(labels[position - 1]))
                node.subtree = node.key
            elif by_similarity and node.role == INNER and self.grouping == BY_LABEL:
                self.match_by_similarity(node, labels[position], None)
            elif by_similarity and root == 0:  # a lone leaf, which no parent will adopt
                self.match_by_similarity(node, labels[position], "")
                node.subtree = node.key
            if self.grouping == BY_SUBTREE:
                node.key = node.subtree
            self.orphans.push_back(Orphan(label, at, position, size))
        return 0

    cdef int adopt_children(self, int at, tuple labels, Py_ssize_t position) except -1:
        """Make the latest orphans a node's children, mix them into its keys, and count the nodes below it."""
        cdef Node* node = &self.nodes[at]
        cdef size_t first = self.orphans.size() - node.arity
        cdef int nodes_below = 0
        cdef int largest_size = 0
        cdef size_t i
        cdef Orphan orphan
        cdef Node* child
        for i in range(first, self.orphans.size()):
            orphan = self.orphans[i]
            child = &self.nodes[orphan.node]
            child.parent = at
            self.children.push_back(orphan.node)
            nodes_below += orphan.size
            if orphan.size > largest_size:
                largest_size = orphan.size
                node.largest_child = orphan.node

            if child.role == LEAF and self.tag_kind is not None:
                self.match_by_similarity(child, labels[orphan.position], labels[position])
                child.subtree = child.key
                orphan.label = 0  # the production says only that a leaf stands here
            node.subtree = mix(node.subtree, child.subtree)
            if self.grouping == BY_PRODUCTION:
                node.key = mix(node.key, orphan.label + (1 if child.role == LEAF else 0))
        self.orphans.resize(first)
        self.largest_arity = max(self.largest_arity, node.arity)
        return nodes_below

    cdef int match_by_similarity(self, Node* node, str label, object tag) except -1:
        """Key a node by its label and the kind of the tag above it, and list that term. An inner node has no tag."""
        cdef uint64_t kind_code = 0
        kind = None
        if tag is not None:
            kind = self.tag_kinds.get(tag)
            if kind is None:
                kind = self.tag_kind(tag)
                self.tag_kinds[tag] = kind
            kind_code = <uint64_t>kind + 1
        node.key = mix(label_key(label), ~kind_code)
        node.term = self.term_numbers.add(node.key)
        if node.term == len(self.terms):
            self.terms.append((label, kind))
            self.term_counts.push_back(0)
        self.term_counts[node.term] += 1
        return 0

    cdef int weigh_by_depth(self, double mu) except -1:
        cdef Node* node
        cdef Wide deeper
        cdef int at
        self.level_decay = sqrt(mu)
        self.decay.push_back(balanced(1, 0))
        if mu == 1:
            return 0
        self.decay.push_back(balanced(self.level_decay, 0))
        for at in reversed(range(self.n_nodes)):
            node = &self.nodes[at]
            if node.parent >= 0:
                node.depth = self.nodes[node.parent].depth + 1
            if <size_t>node.depth == self.decay.size():
                # By mu itself, or the rounding of its square root would add up.
                deeper = times(self.decay[node.depth - 2], balanced(mu, 0))
                self.decay.push_back(deeper)
        self.has_wide_decay = not 1e-30 < as_double(self.decay.back()) < 1e30
        return 0
