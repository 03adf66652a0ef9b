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
from libcpp.algorithm cimport lower_bound
from libcpp.vector cimport vector

from stk.trees._forest cimport BY_LABEL, INNER, LEAF, Forest, Node
from stk.trees._table cimport Span, mix
from stk.trees._tile cimport LANES, Group, Occurrence, Tile
from stk.trees._wide cimport Wide, as_double, balanced, lifted, like, number, plus, power, times

from concurrent.futures import CancelledError

cdef enum:
    LEVELS = 32  # a child that is not the largest has under half of its parent's nodes
    BAND = 32  # rows that are mirrored together
    WORK_BETWEEN_POLLS = 1 << 23


cdef struct Match:
    int group
    int begin  # blocks
    int end
    double similarity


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
    cdef vector[Wide] lam_powers
    cdef int64_t work
    cdef Forest rows
    cdef Tile tile
    cdef int columns  # only the tile's first trees count
    cdef object cancelled

    def __init__(self, double lam, double mu, double sigma, double word, double leaf):
        self.lam, self.mu, self.sigma, self.word, self.leaf = lam, mu, sigma, word, leaf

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
                if wide:
                    out[tree] = compare(self, <Wide*>NULL, tree)[0]
                else:
                    out[tree] = Wide(compare(self, <double*>NULL, tree)[0], 0)

    cdef begin(self, Forest rows, Tile tile, cancelled):
        self.rows, self.tile, self.cancelled = rows, tile, cancelled
        while rows.grouping == BY_LABEL and self.lam_powers.size() <= <size_t>rows.widest:
            self.lam_powers.push_back(power(self.lam, self.lam_powers.size()))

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
            for j in range(first, first + loop.columns):
                target = &out[j, 0]
                for i in range(max(band, j + 1), band_end):
                    target[i] = out[i, j]
        band = band_end
    return 0


cdef number* compare(Loop loop, number* kind, int tree) except NULL nogil:
    """The raw values of one row tree."""
    reserve(&loop.row, loop.tile.trees, kind)
    memset(loop.row.data(), 0, loop.tile.trees * sizeof(number))
    if loop.similarity.size() < loop.tile.groups.size():
        loop.similarity.resize(loop.tile.groups.size())
    loop.work += loop.columns
    release(loop, kind, evaluate(loop, kind, loop.rows.tree_start[tree + 1] - 1, loop.levels))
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
    cdef bint partial = loop.rows.grouping == BY_LABEL
    cdef int at = top, child_at, position
    reserve(&own.memory, loop.tile.slots + 1, kind)
    reserve(&largest.memory, loop.tile.slots + 1, kind)
    while nodes[at].arity:
        at = nodes[at].largest_child

    while True:
        node = nodes + at
        find_matches(loop, node, &own.matches)
        if partial:
            start_partial(loop, kind, node, own, level)
        elif node.role != INNER:
            start_word(loop, kind, node, own)
        for position in range(node.arity):
            child_at = loop.rows.children[node.first_child + position]
            child = largest if child_at == node.largest_child else evaluate(loop, kind, child_at, level + 1)
            if partial:
                fold_partial(loop, kind, own, child, position, level)
            elif node.role == INNER and own.matches.size():
                fold_production(loop, kind, own, child, position, node.arity, nodes[child_at].role == LEAF)
            release(loop, kind, child)
        add_to_row(loop, kind, node, own)
        if loop.work > WORK_BETWEEN_POLLS:
            loop.poll()
        if at == top:
            return own
        own, largest = largest, own
        at = node.parent


cdef inline int find_matches(Loop loop, const Node* node, vector[Match]* matches) except -1 nogil:
    cdef int64_t probe
    cdef int group
    cdef size_t i
    cdef Span holders
    cdef double weight
    cdef double* similarity = loop.similarity.data()
    loop.work += 16
    if node.term < 0:
        group = loop.tile.group_numbers.find(node.key)
        return 0 if group < 0 else add_match(loop, group, matches)

    for probe in range(loop.rows.probe_start[node.term], loop.rows.probe_start[node.term + 1]):
        holders = loop.tile.holders.find(mix(node.scope, loop.rows.probes[probe]))
        weight = loop.rows.probe_weights[probe]
        while holders.begin != holders.end:
            group = holders.begin[0]
            if loop.tile.block_first_tree[loop.tile.groups[group].first_block] >= loop.columns:
                break
            if similarity[group] == 0:
                add_match(loop, group, matches)
            similarity[group] = max(similarity[group], weight)
            holders.begin += 1
    for i in range(matches.size()):
        group = matches[0][i].group
        matches[0][i].similarity, similarity[group] = similarity[group], 0
    return 0


cdef inline int add_match(Loop loop, int group, vector[Match]* matches) except -1 nogil:
    cdef int begin = loop.tile.groups[group].first_block, end = begin + loop.tile.groups[group].blocks
    cdef int* first_tree = loop.tile.block_first_tree.data()
    if loop.columns < loop.tile.trees:
        end = lower_bound(first_tree + begin, first_tree + end, loop.columns) - first_tree
    if begin < end:
        matches.push_back(Match(group, begin, end, 1))
    return 0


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


cdef inline void add_to_row(Loop loop, number* kind, const Node* node, Vector* own) noexcept nogil:
    cdef double share = loop.leaf if node.role == LEAF else 1
    if share == 0:
        return
    cdef number scale = times(like(kind, loop.rows.decay[node.depth]), lifted(kind, share)), weight
    cdef const number* values = <number*>own.memory.data()
    cdef number* row = <number*>loop.row.data()
    cdef const Occurrence* occurrences = loop.tile.occurrences.data()
    cdef const Group* group
    cdef const double* totals
    cdef int columns = loop.columns, k, tree
    cdef size_t i
    for i in range(own.matches.size()):
        group = &loop.tile.groups[own.matches[i].group]
        loop.work += group.occurrences
        if number is double:
            if group.first_total >= 0:
                totals, weight = &loop.tile.totals[group.first_total], scale * values[group.first_block]
                for k in range(columns):
                    row[k] += weight * totals[k]
                continue
        for k in range(group.first_occurrence, group.first_occurrence + group.occurrences):
            tree = occurrences[k].tree
            if tree >= columns:
                break
            if number is double:
                weight = occurrences[k].weight
            else:
                weight = times(
                    loop.tile.forest.decay[loop.tile.repeats[k].depth], balanced(loop.tile.repeats[k].count, 0)
                )
            row[tree] = plus(row[tree], times(times(scale, weight), values[occurrences[k].slot]))


# Subset trees and their relatives: nodes match by production, child by child.

cdef inline void start_word(Loop loop, number* kind, const Node* node, Vector* own) noexcept nogil:
    cdef number* values = <number*>own.memory.data()
    cdef number equal = times(lifted(kind, loop.word), lifted(kind, 1 if node.role == LEAF else loop.lam))
    cdef size_t i
    for i in range(own.matches.size()):
        values[own.matches[i].begin] = times(equal, lifted(kind, own.matches[i].similarity))


cdef inline void fold_production(
    Loop loop, number* kind, Vector* own, Vector* child, int position, int arity, bint is_leaf
) noexcept nogil:
    cdef Match* match = &own.matches[0]
    cdef number* values = <number*>own.memory.data() + match.begin
    cdef const number* below = <number*>child.memory.data()
    cdef const int* slots = &loop.tile.child_slots[loop.tile.child_start[match.begin] + position]
    cdef number sigma = lifted(kind, 0 if is_leaf else loop.sigma), lam = lifted(kind, loop.lam)
    cdef Py_ssize_t k, count = match.end - match.begin
    loop.work += count
    if position == 0:
        for k in range(count):
            values[k] = times(lam, plus(sigma, below[slots[k * arity]]))
    else:
        for k in range(count):
            values[k] = times(values[k], plus(sigma, below[slots[k * arity]]))


# Partial trees: nodes match by label, through every common subsequence of their children.

cdef inline int start_partial(Loop loop, number* kind, const Node* node, Vector* own, Level* level) except -1 nogil:
    cdef number* values = <number*>own.memory.data()
    cdef number lam = lifted(kind, loop.lam), alone
    cdef Match* match
    cdef size_t i
    cdef int k, block
    reserve(&level.sequences, loop.tile.child_slots.size(), kind)
    if level.folded.size() < loop.tile.block_first_tree.size():
        level.folded.resize(loop.tile.block_first_tree.size())
    for i in range(own.matches.size()):
        match = &own.matches[i]
        alone = times(times(lam, lam), lifted(kind, loop.mu * match.similarity))
        for k in range(match.begin * LANES, match.end * LANES):
            values[k] = alone
        if node.arity:
            memset(&level.folded[match.begin], 0, (match.end - match.begin) * sizeof(int))
            continue
        for block in range(match.begin, match.end):
            if loop.tile.child_start[block] == loop.tile.child_start[block + 1]:
                for k in range(block * LANES, (block + 1) * LANES):
                    values[k] = times(alone, lifted(kind, loop.word))
    return 0


cdef inline void fold_partial(
    Loop loop, number* kind, Vector* own, Vector* child, int position, Level* level
) noexcept nogil:
    """Take the recurrence one row further in the blocks that have a match for this child."""
    cdef number* values = <number*>own.memory.data()
    cdef const number* below = <number*>child.memory.data()
    cdef number scale
    cdef Match* match
    cdef Span blocks
    cdef size_t i, j
    cdef int block
    for i in range(own.matches.size() if child.matches.size() else 0):
        match = &own.matches[i]
        scale = lifted(kind, loop.mu * match.similarity)
        if <size_t>(match.end - match.begin) <= child.matches.size():
            for block in range(match.begin, match.end):
                advance(loop, values, below, scale, block, position, level)
            continue
        for j in range(child.matches.size()):
            blocks = loop.tile.parents.find(mix(match.group, child.matches[j].group))
            while blocks.begin != blocks.end and blocks.begin[0] < match.end:
                if level.folded[blocks.begin[0]] <= position:
                    advance(loop, values, below, scale, blocks.begin[0], position, level)
                blocks.begin += 1


cdef inline void advance(
    Loop loop, number* values, const number* below, number scale, int block, int position, Level* level
) noexcept nogil:
    """S = D * (1 + P[i-1][j-1]),  R = S + lam * R[j-1],  P = R + lam * P[i-1], for each lane."""
    cdef int first = loop.tile.child_start[block], count = loop.tile.child_start[block + 1] - first, j, lane
    cdef int seen = level.folded[block]
    cdef const int* slots = loop.tile.child_slots.data() + first
    cdef number* p = <number*>level.sequences.data() + first
    cdef number one = lifted(values, 1), lam = lifted(values, loop.lam), skipped, s
    cdef number total[LANES]
    cdef number r[LANES]
    cdef number above[LANES]
    level.folded[block] = position + 1
    loop.work += count
    for lane in range(LANES):
        total[lane] = r[lane] = above[lane] = lifted(values, 0)
    if seen == 0:
        for j in range(count // LANES):
            for lane in range(LANES):
                s = below[slots[lane]]
                total[lane] = plus(total[lane], s)
                r[lane] = plus(s, times(lam, r[lane]))
            for lane in range(LANES):
                p[lane] = r[lane]
            slots += LANES
            p += LANES
    else:
        skipped = like(values, loop.lam_powers[position - seen])  # children with no match only decay P
        for j in range(count // LANES):
            for lane in range(LANES):
                s = times(below[slots[lane]], plus(one, above[lane]))
                total[lane] = plus(total[lane], s)
                r[lane] = plus(s, times(lam, r[lane]))
                above[lane] = times(skipped, p[lane])
            for lane in range(LANES):
                p[lane] = plus(r[lane], times(lam, above[lane]))
            slots += LANES
            p += LANES
    for lane in range(LANES):
        values[block * LANES + lane] = plus(values[block * LANES + lane], times(scale, total[lane]))
