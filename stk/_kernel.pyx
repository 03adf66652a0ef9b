"""The kernel loop: a row tree against every tree of a tile at once.

Going up the row tree, each node gets a vector of D against the distinct subtrees that it can match,
built from its children's vectors and then added to the row through the tile's occurrences.

Conventions: vectors have one value a slot and are all zero when not in use. The loop is compiled for
doubles and for `Wide` numbers. The caller owns the output, and gives each thread its own `Loop`.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t
from libc.string cimport memset
from libcpp.vector cimport vector

from stk._core._forest cimport BY_LABEL, INNER, LEAF, PRETERMINAL, Forest, Node
from stk._core._table cimport Span, Table, mix
from stk._core._tile cimport FEW_BLOCKS, LANES, Group, Occurrence, Tile, parent_key
from stk._core._wide cimport Wide, as_double, balanced, lifted, like, number, plus, power, times

from concurrent.futures import CancelledError

cdef enum:
    LEVELS = 32  # a child that is not the largest has under half of its parent's nodes
    BAND = 128  # rows that are mirrored together
    STRIP = 8  # doubles in a cache line
    LONG_RUN = 8  # occurrences a tree, from which summing them apart pays
    SIMILAR_KEPT = 1 << 18  # entries of `Loop.similar`
    WORK_BETWEEN_POLLS = 1 << 23


cdef struct Match:
    int group
    int begin  # blocks
    int end
    int first_occurrence
    int occurrences
    int first_total
    double similarity


cdef struct Similar:
    int group
    int slot  # this and the occurrences are copies of the group's, to keep the reading in one place
    int first_occurrence
    int occurrences
    int first_total
    double similarity
    double value  # D, in the subset-tree family
    double share  # what the pair adds to the sum there: D, and the leaves under pre-terminals


cdef struct Reach:  # how much of a group lies in the columns that count
    int blocks
    int occurrences


cdef struct WholeRow:
    const double* totals
    double weight


cdef cppclass Vector:
    vector[double] memory
    vector[Match] matches


cdef cppclass Level:
    Vector first, second  # a node's and its largest child's, by turns
    vector[double] sequences  # the partial-tree recurrence's P, one value a child slot
    vector[int] folded  # for each block, how many of the row node's children its P has seen


cdef inline int reserve(vector[double]* memory, size_t count, number* kind) except -1 nogil:
    count *= sizeof(number) // sizeof(double)
    if memory.size() < count:
        memory.resize(count)
    return 0


@cython.final
cdef class Loop:
    """A kernel's constants, and one thread's working memory.

    `word` is the factor for two equal words and `leaf` what a pair of leaves counts for in the sum;
    in the partial-tree kernel, which alone uses `mu` here, `word` is the terminal factor.
    After an exception the memory is dirty, and the object must not be used again.
    """

    cdef double lam, mu, sigma, word, leaf
    cdef Level levels[LEVELS]
    cdef vector[double] row, scales, similarity
    cdef vector[WholeRow] whole_rows
    cdef vector[Wide] lam_powers
    cdef int64_t work
    cdef Forest rows
    cdef Tile tile
    cdef int columns, groups  # only the tile's first trees count, and the groups that they brought
    cdef vector[Reach] reach
    cdef object cancelled
    cdef double* shares  # by node, when they are asked for
    cdef const Wide* share_weights

    # The groups that each word resembles in this tile, kept because words recur from row to row.
    cdef Table words_seen
    cdef int listed_groups  # below the diagonal, later groups are not needed yet; -1 when the lists are stale
    cdef vector[int] similar_start
    cdef vector[Similar] similar

    def __init__(self, double lam, double mu, double sigma, double word, double leaf):
        self.lam, self.mu, self.sigma, self.word, self.leaf = lam, mu, sigma, word, leaf
        self.words_seen = Table()

    def fill(
        self, Forest rows not None, int begin, int end, Tile tile not None, const Wide[::1] row_scales,
        const Wide[::1] column_scales, double[:, ::1] out, bint symmetric, bint wide, cancelled,
    ):
        """Write scaled values for rows `begin` to `end`. If `symmetric`, only below the diagonal, and mirrored."""
        if not (
            0 <= begin <= end <= len(rows) == row_scales.shape[0] == out.shape[0]
            and len(tile.forest) == column_scales.shape[0] == out.shape[1]
            and (not symmetric or tile.forest is rows)
        ):
            raise ValueError("the forests, scales and output do not fit together")
        self.begin(rows, tile, cancelled)
        with nogil:
            if wide:
                fill_rows(self, <Wide*>NULL, begin, end, row_scales, column_scales, out, symmetric)
            else:
                fill_rows(self, <double*>NULL, begin, end, row_scales, column_scales, out, symmetric)

    def pairs(
        self, Forest rows not None, Forest columns not None, int begin, int end, Wide[::1] out, bint wide, cancelled
    ):
        """Write the raw value of each row tree with the column tree at the same position."""
        cdef int tree
        if not 0 <= begin <= end <= len(rows) == len(columns) == out.shape[0]:
            raise ValueError("the forests and output do not fit together")
        self.begin(rows, Tile(columns), cancelled)
        self.columns = 1
        with nogil:
            for tree in range(begin, end):
                self.tile.index(tree, 1)
                self.listed_groups = -1
                self.rewind()
                if wide:
                    out[tree] = compare(self, <Wide*>NULL, tree)[0]
                else:
                    out[tree] = Wide(compare(self, <double*>NULL, tree)[0], 0)

    def attribute(self, Forest rows not None, Tile tile not None, const Wide[::1] weights, double[::1] out, cancelled):
        """Add to `out` what each node of a one-tree forest gives to the sum over column trees of weight * K."""
        if not (len(rows) == 1 and out.shape[0] == rows.tree_start[1] and len(tile.forest) == weights.shape[0]):
            raise ValueError("the forests, weights and output do not fit together")
        self.begin(rows, tile, cancelled)
        self.columns, self.shares, self.share_weights = tile.trees, &out[0], &weights[tile.first_tree]
        with nogil:
            compare(self, <Wide*>NULL, 0)
        self.shares = NULL

    cdef begin(self, Forest rows, Tile tile, cancelled):
        if rows is not self.rows or tile is not self.tile or rows is tile.forest:
            self.listed_groups = -1
        self.rows, self.tile, self.cancelled = rows, tile, cancelled
        self.rewind()
        while rows.grouping == BY_LABEL and self.lam_powers.size() <= <size_t>rows.widest:
            self.lam_powers.push_back(power(self.lam, self.lam_powers.size()))

    cdef int rewind(self) except -1 nogil:
        self.reach.clear()
        self.reach.resize(self.tile.groups.size())
        if self.similarity.size() < self.tile.groups.size():
            self.similarity.resize(self.tile.groups.size())
        return 0

    cdef int poll(self) except -1 with gil:
        self.work = 0
        PyErr_CheckSignals()
        if self.cancelled():
            raise CancelledError
        return 0


cdef int fill_rows(
    Loop loop, number* kind, int begin, int end, const Wide[::1] row_scales, const Wide[::1] column_scales,
    double[:, ::1] out, bint symmetric,
) except -1 nogil:
    cdef int first = loop.tile.first_tree, trees = loop.tile.trees, band = begin, band_end, i, j
    cdef number* row
    cdef number scale
    cdef double* target
    reserve(&loop.scales, trees, kind)
    cdef number* scales = <number*>loop.scales.data()
    for j in range(trees):
        scales[j] = like(kind, column_scales[first + j])

    while band < end:
        band_end = min(band + BAND, end)
        for i in range(band, band_end):
            loop.columns = min(trees, i - first) if symmetric else trees
            if loop.columns > 0:
                row, scale, target = compare(loop, kind, i), like(kind, row_scales[i]), &out[i, first]
                for j in range(loop.columns):
                    target[j] = as_double(times(times(row[j], scale), scales[j]))
        if symmetric:
            mirror(&out[0, 0], out.shape[1], band, band_end, first, first + loop.columns)
        band = band_end
    return 0


cdef void mirror(double* out, Py_ssize_t width, int top, int bottom, int left, int right) noexcept nogil:
    """Copy what lies below the diagonal in a band to its place above, in strips that use whole cache lines."""
    cdef Py_ssize_t i, j, strip = left
    while strip + STRIP <= min(right, top):
        for i in range(top, bottom):
            for j in range(STRIP):
                out[(strip + j) * width + i] = out[i * width + strip + j]
        strip += STRIP
    for j in range(strip, right):
        for i in range(max(top, j + 1), bottom):
            out[j * width + i] = out[i * width + j]


cdef number* compare(Loop loop, number* kind, int tree) except NULL nogil:
    """The raw values of one row tree."""
    reserve(&loop.row, loop.tile.trees, kind)
    memset(loop.row.data(), 0, loop.columns * sizeof(number))
    loop.groups = loop.tile.groups_before[loop.columns]
    loop.work += loop.columns
    release(loop, kind, evaluate(loop, kind, loop.rows.tree_start[tree + 1] - 1, loop.levels))
    add_whole_rows(loop)
    return <number*>loop.row.data()


cdef Vector* evaluate(Loop loop, number* kind, int top, Level* level) except NULL nogil:
    """Add the nodes under `top` to the row, and return the vector of `top`.

    This climbs the path of largest children and calls itself for the others only, so that both
    its depth and the number of live vectors are logarithmic in the tree's size.
    """
    cdef const Node* nodes = loop.rows.nodes
    cdef const Node* node
    cdef Vector* own = &level.first
    cdef Vector* largest = &level.second
    cdef Vector* child
    cdef bint partial = loop.rows.grouping == BY_LABEL, is_similar_word
    cdef int at = top, child_at, position
    reserve(&own.memory, loop.tile.slots + 1, kind)
    reserve(&largest.memory, loop.tile.slots + 1, kind)
    while nodes[at].arity:
        at = nodes[at].largest_child

    while True:
        node = nodes + at
        is_similar_word = node.term >= 0 and not partial
        if is_similar_word:
            add_similar_words(loop, kind, node, own)
        else:
            find_matches(loop, node, &own.matches)
            if node.parent < 0 and node.arity == 1 and node.role == INNER and not partial:
                add_unary_root(loop, kind, own, largest)
            elif partial:
                start_partial(loop, kind, node, own, level)
            else:
                start_production(loop, kind, node, own)
        for position in range(node.arity):
            child_at = loop.rows.children[node.first_child + position]
            child = largest if child_at == node.largest_child else evaluate(loop, kind, child_at, level + 1)
            if partial:
                fold_partial(loop, kind, own, child, position, position + 1 == node.arity, level)
            elif node.role == INNER and own.matches.size():
                fold_production(loop, kind, own, child, position, node.arity, nodes[child_at].role == LEAF)
            release(loop, kind, child)
        if not is_similar_word:
            add_to_row(loop, kind, node, own)
        if loop.shares:
            take_share(loop, kind, at)
        if loop.work > WORK_BETWEEN_POLLS:
            loop.poll()
        if at == top:
            return own
        own, largest = largest, own
        at = node.parent


cdef inline void release(Loop loop, number* kind, Vector* vector) noexcept nogil:
    cdef number* values = <number*>vector.memory.data()
    cdef Match* match
    cdef size_t i
    cdef int count
    for i in range(vector.matches.size()):
        match = &vector.matches[i]
        count = (match.end - match.begin) * loop.tile.lanes
        if count == 1:
            values[match.begin] = lifted(kind, 0)
        else:
            memset(values + match.begin * loop.tile.lanes, 0, count * sizeof(number))
    vector.matches.clear()


cdef inline number weight_of(Loop loop, number* kind, const Occurrence* occurrences, int k) noexcept nogil:
    if number is double:
        return occurrences[k].weight
    else:  # that double may have underflowed
        return times(loop.tile.forest.decay[loop.tile.repeats[k].depth], balanced(loop.tile.repeats[k].count, 0))


cdef inline bint added_as_whole_row(Loop loop, int first_total, number weight) except -1 nogil:
    if number is double:
        if first_total >= 0:
            loop.whole_rows.push_back(WholeRow(&loop.tile.totals[first_total], weight))
            return True
    return False


cdef inline int add_to_row(Loop loop, number* kind, const Node* node, Vector* own) except -1 nogil:
    cdef double share = loop.leaf if node.role == LEAF else 1
    if share == 0:
        return 0
    cdef number scale = times(like(kind, loop.rows.decay[node.depth]), lifted(kind, share)), weight
    cdef const number* values = <number*>own.memory.data()
    cdef number* row = <number*>loop.row.data()
    cdef const Occurrence* occurrences = loop.tile.occurrences.data()
    cdef const Match* match
    cdef int k, tree
    cdef size_t i
    for i in range(own.matches.size()):
        match = &own.matches[i]
        loop.work += match.occurrences
        if added_as_whole_row(loop, match.first_total, times(scale, values[match.begin * loop.tile.lanes])):
            continue
        if match.occurrences > LONG_RUN * loop.columns:
            add_long_runs(loop, values, scale, match.first_occurrence, match.first_occurrence + match.occurrences)
            continue
        for k in range(match.first_occurrence, match.first_occurrence + match.occurrences):
            tree = occurrences[k].tree
            weight = times(scale, weight_of(loop, kind, occurrences, k))
            row[tree] = plus(row[tree], times(weight, values[occurrences[k].slot]))
    return 0


cdef void add_long_runs(Loop loop, const number* values, number scale, int k, int end) noexcept nogil:
    """In large trees, sum each tree's occurrences apart: adding to one cell again and again waits on memory."""
    cdef const Occurrence* occurrences = loop.tile.occurrences.data()
    cdef number* row = <number*>loop.row.data()
    cdef number even, odd
    cdef int tree
    while k < end:
        tree, even, odd = occurrences[k].tree, lifted(row, 0), lifted(row, 0)
        while k < end and occurrences[k].tree == tree:
            even, odd = odd, plus(even, times(weight_of(loop, row, occurrences, k), values[occurrences[k].slot]))
            k += 1
        row[tree] = plus(row[tree], times(scale, plus(even, odd)))


cdef void take_share(Loop loop, number* kind, int at) noexcept nogil:
    """Empty the row into one node's share. Only here may a fraction, that of a weight, be negative."""
    cdef number* row = <number*>loop.row.data()
    cdef Wide weight
    cdef int k
    for k in range(loop.columns):
        weight = loop.share_weights[k]
        loop.shares[at] += weight.fraction * as_double(times(row[k], like(kind, Wide(1, weight.exponent))))
        row[k] = lifted(kind, 0)


cdef void add_whole_rows(Loop loop) noexcept nogil:
    """Three at a time, because reading and writing the row is most of the cost."""
    cdef double* row = loop.row.data()
    cdef WholeRow a, b, c
    cdef size_t i, count = loop.whole_rows.size()
    cdef int k
    for i in range(0, count, 3):
        a = loop.whole_rows[i]
        b = loop.whole_rows[i + 1] if i + 1 < count else WholeRow(a.totals, 0)
        c = loop.whole_rows[i + 2] if i + 2 < count else WholeRow(a.totals, 0)
        for k in range(loop.columns):
            row[k] += a.weight * a.totals[k] + b.weight * b.totals[k] + c.weight * c.totals[k]
    loop.whole_rows.clear()


include "_core/_matching.pxi"
include "_core/_subset_trees.pxi"
include "_core/_partial_trees.pxi"
