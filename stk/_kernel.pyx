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

from stk.trees._forest cimport BY_LABEL, INNER, LEAF, Forest, Node
from stk.trees._table cimport Span, Table, mix
from stk.trees._tile cimport FEW_BLOCKS, LANES, Group, Occurrence, Tile, parent_key
from stk.trees._wide cimport Wide, as_double, balanced, lifted, like, number, plus, power, times

from concurrent.futures import CancelledError

cdef enum:
    LEVELS = 32  # a child that is not the largest has under half of its parent's nodes
    BAND = 128  # rows that are mirrored together
    STRIP = 8
    SIMILAR_KEPT = 1 << 19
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
    double similarity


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
                self.forget_words()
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
        if rows is not self.rows or tile is not self.tile:
            self.forget_words()
        self.rows, self.tile, self.cancelled = rows, tile, cancelled
        self.rewind()
        while rows.grouping == BY_LABEL and self.lam_powers.size() <= <size_t>rows.widest:
            self.lam_powers.push_back(power(self.lam, self.lam_powers.size()))

    cdef int forget_words(self) except -1 nogil:
        self.similar.clear()
        self.similar_start.assign(1, 0)
        return self.words_seen.clear(0)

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
    cdef bint partial = loop.rows.grouping == BY_LABEL
    cdef int at = top, child_at, position
    reserve(&own.memory, loop.tile.slots + 1, kind)
    reserve(&largest.memory, loop.tile.slots + 1, kind)
    while nodes[at].arity:
        at = nodes[at].largest_child

    while True:
        node = nodes + at
        find_matches(loop, node, &own.matches)
        if node.parent < 0 and node.arity == 1 and node.role == INNER and not partial:
            add_unary_root(loop, kind, own, largest)
            release(loop, kind, largest)
            if loop.shares:
                take_share(loop, kind, at)
            return own
        if partial:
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
        add_to_row(loop, kind, node, own)
        if loop.shares:
            take_share(loop, kind, at)
        if loop.work > WORK_BETWEEN_POLLS:
            loop.poll()
        if at == top:
            return own
        own, largest = largest, own
        at = node.parent


cdef inline int find_matches(Loop loop, const Node* node, vector[Match]* matches) except -1 nogil:
    cdef int found, i
    loop.work += 16
    if node.term < 0:
        found = loop.tile.group_numbers.find(node.key)
        return 0 if found < 0 else add_match(loop, found, 1, matches)
    if loop.similar.size() > SIMILAR_KEPT:
        loop.forget_words()
    found = loop.words_seen.add(node.key)
    if <size_t>found + 1 == loop.similar_start.size():
        find_similar(loop, node)
    for i in range(loop.similar_start[found], loop.similar_start[found + 1]):
        if loop.similar[i].group < loop.groups:
            add_match(loop, loop.similar[i].group, loop.similar[i].similarity, matches)
    return 0


cdef int find_similar(Loop loop, const Node* node) except -1 nogil:
    cdef double* similarity = loop.similarity.data()
    cdef size_t i, first = loop.similar.size()
    cdef int64_t probe
    cdef int group
    cdef Span holders
    for probe in range(loop.rows.probe_start[node.term], loop.rows.probe_start[node.term + 1]):
        holders = loop.tile.holders.find(mix(node.scope, loop.rows.probes[probe]))
        while holders.begin != holders.end:
            group = holders.begin[0]
            if similarity[group] == 0:
                loop.similar.push_back(Similar(group, 0))
            similarity[group] = max(similarity[group], loop.rows.probe_weights[probe])
            holders.begin += 1
    for i in range(first, loop.similar.size()):
        group = loop.similar[i].group
        loop.similar[i].similarity, similarity[group] = similarity[group], 0
    loop.similar_start.push_back(loop.similar.size())
    return 0


cdef inline int add_match(Loop loop, int number, double similarity, vector[Match]* matches) except -1 nogil:
    cdef const Group* group = &loop.tile.groups[number]
    cdef Reach* reach = &loop.reach[number]
    cdef int blocks = group.blocks, occurrences = group.occurrences
    if loop.columns < loop.tile.trees:
        if number >= loop.groups:
            return 0
        if group.last_tree >= loop.columns:  # the columns only grow from row to row, so go on from the last time
            while reach.blocks < blocks and loop.tile.block_first_tree[group.first_block + reach.blocks] < loop.columns:
                reach.blocks += 1
            while loop.tile.occurrences[group.first_occurrence + reach.occurrences].tree < loop.columns:
                reach.occurrences += 1
            blocks, occurrences = reach.blocks, reach.occurrences
    matches.push_back(
        Match(
            number, group.first_block, group.first_block + blocks, group.first_occurrence, occurrences,
            group.first_total, similarity,
        )
    )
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


cdef inline number weight_of(Loop loop, number* kind, const Occurrence* occurrences, int k) noexcept nogil:
    if number is double:
        return occurrences[k].weight
    else:  # that double may have underflowed
        return times(loop.tile.forest.decay[loop.tile.repeats[k].depth], balanced(loop.tile.repeats[k].count, 0))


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
        if number is double:
            if match.first_total >= 0:
                weight = scale * values[match.begin * loop.tile.lanes]
                loop.whole_rows.push_back(WholeRow(&loop.tile.totals[match.first_total], weight))
                continue
        for k in range(match.first_occurrence, match.first_occurrence + match.occurrences):
            tree = occurrences[k].tree
            weight = times(scale, weight_of(loop, kind, occurrences, k))
            row[tree] = plus(row[tree], times(weight, values[occurrences[k].slot]))
    return 0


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


# Subset trees and their relatives: nodes match by production, child by child.

cdef inline void start_production(Loop loop, number* kind, const Node* node, Vector* own) noexcept nogil:
    cdef number* values = <number*>own.memory.data()
    cdef number word = lifted(kind, 1 if node.role == INNER else loop.word), value
    cdef number equal = times(word, lifted(kind, 1 if node.role == LEAF else loop.lam))
    cdef size_t i
    cdef int k
    for i in range(own.matches.size()):
        value = times(equal, lifted(kind, own.matches[i].similarity))
        values[own.matches[i].begin] = value
        for k in range(own.matches[i].begin + 1, own.matches[i].end):
            values[k] = value


cdef inline void fold_production(
    Loop loop, number* kind, Vector* own, Vector* child, int position, Py_ssize_t arity, bint is_leaf
) noexcept nogil:
    cdef const Match* match = &own.matches[0]
    cdef number* values = <number*>own.memory.data() + match.begin
    cdef const number* below = <number*>child.memory.data()
    cdef const int* slots = &loop.tile.child_slots[loop.tile.child_start[match.begin] + position]
    cdef number sigma = lifted(kind, 0 if is_leaf else loop.sigma)
    cdef Py_ssize_t k, begin = match.begin, count = match.end - match.begin
    cdef Span parents
    cdef size_t i
    loop.work += count
    if is_leaf or loop.sigma < 1e-3 or not worth_looking_up(match, child):
        for k in range(count):
            values[k] = times(values[k], plus(sigma, below[slots[k * arity]]))
        return
    cdef number one = lifted(kind, 1), inverse = lifted(kind, 1 / loop.sigma)
    if loop.sigma != 1:  # the factor where this child matches nothing
        for k in range(count):
            values[k] = times(values[k], sigma)
    for i in range(child.matches.size()):
        parents = loop.tile.parents.find(parent_key(match.group, position, child.matches[i].group))
        while parents.begin != parents.end:
            k = parents.begin[0] - begin
            if k >= count:
                break
            values[k] = times(values[k], plus(one, times(inverse, below[slots[k * arity]])))
            parents.begin += 1


cdef inline void add_unary_root(Loop loop, number* kind, Vector* own, Vector* child) noexcept nogil:
    """No parent needs this vector, so its values go straight to the row. Nearly all Penn trees match here."""
    if own.matches.empty():
        return
    cdef Match match = own.matches[0]
    cdef const Occurrence* occurrences = loop.tile.occurrences.data()
    cdef const int* slots = &loop.tile.child_slots[loop.tile.child_start[match.begin]]
    cdef const number* below = <number*>child.memory.data()
    cdef number* row = <number*>loop.row.data()
    cdef number lam = lifted(kind, loop.lam), sigma = lifted(kind, loop.sigma), value
    cdef int k
    for k in range(match.first_occurrence, match.first_occurrence + match.occurrences):
        value = times(lam, plus(sigma, below[slots[occurrences[k].slot - match.begin]]))
        row[occurrences[k].tree] = plus(row[occurrences[k].tree], times(weight_of(loop, kind, occurrences, k), value))
    own.matches.clear()


cdef inline bint worth_looking_up(const Match* match, Vector* child) noexcept nogil:
    """Whether to find the blocks that hold the child's matches, rather than go through all of them."""
    return <size_t>(match.end - match.begin) >= FEW_BLOCKS * child.matches.size()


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
    Loop loop, number* kind, Vector* own, Vector* child, int position, bint is_last, Level* level
) noexcept nogil:
    """Take the recurrence one row further in the blocks that have a match for this child."""
    cdef number* values = <number*>own.memory.data()
    cdef const number* below = <number*>child.memory.data()
    cdef number scale
    cdef const Match* match
    cdef Span blocks
    cdef size_t i, j
    cdef int block
    for i in range(own.matches.size() if child.matches.size() else 0):
        match = &own.matches[i]
        scale = lifted(kind, loop.mu * match.similarity)
        loop.work += loop.tile.child_start[match.end] - loop.tile.child_start[match.begin]
        if not worth_looking_up(match, child):
            for block in range(match.begin, match.end):
                advance(loop, values, below, scale, block, position, is_last, level)
            continue
        for j in range(child.matches.size()):
            blocks = loop.tile.parents.find(parent_key(match.group, 0, child.matches[j].group))
            while blocks.begin != blocks.end and blocks.begin[0] < match.end:
                if level.folded[blocks.begin[0]] <= position:
                    advance(loop, values, below, scale, blocks.begin[0], position, is_last, level)
                blocks.begin += 1


cdef inline void advance(
    Loop loop, number* values, const number* below, number scale, int block, int position, bint is_last, Level* level
) noexcept nogil:
    """S = D * (1 + P[i-1][j-1]),  R = S + lam * R[j-1],  P = R + lam * P[i-1], for each lane.

    Nothing reads the last row or the last column of P, and its row before the first is zero.
    """
    cdef int first = loop.tile.child_start[block], count = loop.tile.child_start[block + 1] - first, lane
    cdef int seen = level.folded[block]
    cdef const int* slots = loop.tile.child_slots.data() + first
    cdef const int* end = slots + count
    cdef number* p = <number*>level.sequences.data() + first
    cdef number lam = lifted(values, loop.lam), skipped, above
    cdef number s[LANES]
    cdef number r[LANES]
    cdef number total[LANES]
    if count == 0:
        return
    level.folded[block] = position + 1
    skipped = like(values, loop.lam_powers[position - seen])  # row children with no match only decay P
    for lane in range(LANES):
        total[lane] = r[lane] = s[lane] = below[slots[lane]]
    slots += LANES
    while slots != end:
        for lane in range(LANES):
            s[lane] = below[slots[lane]]
        if seen:
            for lane in range(LANES):
                above = times(skipped, p[lane])
                s[lane] = plus(s[lane], times(s[lane], above))
                if not is_last:
                    p[lane] = plus(r[lane], times(lam, above))
        elif not is_last:
            for lane in range(LANES):
                p[lane] = r[lane]
        for lane in range(LANES):
            total[lane] = plus(total[lane], s[lane])
            r[lane] = plus(s[lane], times(lam, r[lane]))
        slots += LANES
        p += LANES
    for lane in range(LANES):
        values[block * LANES + lane] = plus(values[block * LANES + lane], times(scale, total[lane]))
