# From the vectors of a row's nodes to its value with each tree.
#
# Going through occurrences is slow, so a group's values are first summed over the row's nodes, and wait until the
# row is finished. Dense rows wait likewise. A lone value goes to its trees at once.

cdef inline int retire(Loop loop, number* kind, Vector* own) except -1 nogil:
    """Add a vector that no parent needs any more to the sums, and clear it."""
    cdef const Node* node = &loop.rows.nodes[own.node]
    cdef number* values = <number*>own.values.data()
    cdef number* constants = <number*>own.constants.data()
    cdef number weight = from_wide(kind, loop.rows.decay[node.depth])
    cdef const Match* match
    cdef size_t i
    cdef int slot
    if own.is_common:
        retire_common(kind, own)
        return 0
    if node.role == LEAF:
        weight = times(weight, from_double(kind, loop.leaf))
    for i in range(own.matches.size()):
        match = &own.matches[i]
        if is_written(match):
            move_to_sums(loop, match, values, times(weight, from_wide(kind, own.factor)))
        if loop.by_label:
            add_group_constant(loop, match, times(weight, constants[match.group]))
            constants[match.group] = zero(kind)
            own.match_numbers[match.group] = 0
    own.matches.clear()

    for slot in own.word_slots:  # `add_similar_words` has added these
        values[slot] = zero(kind)
    own.word_slots.clear()
    if loop.shares:
        take_share(loop, kind, own.node)
    return 0


cdef inline int move_to_sums(Loop loop, const Match* match, number* values, number weight) except -1 nogil:
    cdef int begin = match.written_begin
    cdef int count = match.written_end - begin
    cdef number* sums = <number*>loop.sums.by_slot.data()
    if count == 1:
        add_slot(loop, begin, times(weight, values[begin]))
        values[begin] = zero(values)
    else:
        at_width(loop.width, move_values[number], sums + begin, values + begin, weight, count)
        note_pending(loop, match)
        loop.work += count
    return 0


cdef inline int add_group_constant(Loop loop, const Match* match, number constant) except -1 nogil:
    cdef number* by_group = <number*>loop.sums.by_group.data()
    cdef int dense_row = loop.tile.groups[match.group].dense_row
    if is_zero(constant):
        return 0
    if dense_row >= 0:
        return add_dense_row(loop, dense_row, constant)
    if match.end == match.begin + 1:
        return add_slot(loop, match.begin, constant)
    by_group[match.group] = plus(by_group[match.group], constant)
    return note_pending(loop, match)


cdef inline int note_pending(Loop loop, const Match* match) except -1 nogil:
    if loop.sums.pending_ends[match.group] == 0:
        loop.sums.pending_ends[match.group] = match.end
        loop.sums.pending_groups.push_back(match.group)
    return 0


cdef inline int add_dense_row(Loop loop, int dense_row, number weight) except -1 nogil:
    cdef number* weights = <number*>loop.sums.by_dense_row.data()
    if is_zero(weight):
        return 0
    if is_zero(weights[dense_row]):
        loop.sums.pending_dense_rows.push_back(dense_row)
    weights[dense_row] = plus(weights[dense_row], weight)
    return 0


cdef inline const Wide* wide_weights_from(Tile tile, int occurrence) noexcept nogil:
    if tile.wide_weights.empty():
        return NULL
    return tile.wide_weights.data() + occurrence


cdef inline int add_slot(Loop loop, int slot, number value) except -1 nogil:
    """Add one subtree's value to the trees that have it."""
    if is_zero(value):
        return 0
    return add_to_trees(loop, slot, loop.tile.occurrence_start[slot], loop.tile.occurrence_start[slot + 1], value)


cdef inline int add_to_trees(Loop loop, int slot, int begin, int end, number value) except -1 nogil:
    """The same, given where the slot's occurrences are. A slot with none has a dense row."""
    cdef const Occurrence* occurrences = loop.tile.occurrences.data()
    cdef const Wide* wide_weights = wide_weights_from(loop.tile, 0)
    cdef number* row = <number*>loop.sums.row.data()
    cdef int columns = loop.columns
    cdef bint is_long = end - begin > 8  # a short list is quicker to finish than to leave at a place hard to foresee
    cdef Py_ssize_t k, tree
    if begin == end:
        return add_dense_row(loop, loop.tile.dense_row_of[slot], value)
    for k in range(begin, end):
        tree = occurrences[k].tree
        if is_long and tree >= columns:
            break
        row[tree] = plus(row[tree], times(value, weight_of(row, occurrences, wide_weights, k)))
    loop.work += 8 + end - begin
    return 0


cdef inline int add_pending_group(Loop loop, number* kind, int group_number) except -1 nogil:
    cdef const Group* group = &loop.tile.groups[group_number]
    cdef number* row = <number*>loop.sums.row.data()
    cdef number* sums = <number*>loop.sums.by_slot.data()
    cdef number* constant = <number*>loop.sums.by_group.data() + group_number
    cdef int begin = group.first_slot
    cdef int end = loop.sums.pending_ends[group_number]
    cdef int k, slot
    if not is_zero(constant[0]):
        add_constant(sums + begin, constant[0], end - begin)
        constant[0] = zero(kind)

    for k in range(group.first_common, group.end_common):
        slot = loop.tile.common_slots[k]
        add_dense_row(loop, loop.tile.dense_row_of[slot], sums[slot])

    cdef int first = loop.tile.occurrence_start[begin]
    cdef int count = loop.tile.occurrence_start[end] - first
    cdef const Occurrence* occurrences = loop.tile.occurrences.data() + first
    at_width(loop.width, add_occurrences[number], row, sums, occurrences, wide_weights_from(loop.tile, first), count)

    memset(sums + begin, 0, (end - begin) * sizeof(number))
    loop.sums.pending_ends[group_number] = 0
    loop.work += count
    return 0


cdef void add_pending_dense_rows(Loop loop, number* kind) noexcept nogil:
    cdef number* row = <number*>loop.sums.row.data()
    cdef number* by_dense_row = <number*>loop.sums.by_dense_row.data()
    cdef size_t count = loop.sums.pending_dense_rows.size()
    cdef const double* rows[4]
    cdef number weights[4]
    cdef size_t first, i, dense_row
    for first in range(0, count, 4):
        for i in range(4):  # past the end, the last row is repeated, and its weight is zero by then
            dense_row = loop.sums.pending_dense_rows[min(first + i, count - 1)]
            rows[i] = &loop.tile.dense_rows[dense_row * loop.tile.n_trees]
            weights[i] = by_dense_row[dense_row]
            by_dense_row[dense_row] = zero(kind)
        at_width(loop.width, add_four_rows[number], row, &rows[0], &weights[0], loop.columns)
    loop.sums.pending_dense_rows.clear()


cdef number* finish_row(Loop loop, number* kind) except NULL nogil:
    """Add all that waits, and return the row. Past the columns that count, its values mean nothing."""
    cdef int group
    for group in loop.sums.pending_groups:
        add_pending_group(loop, kind, group)
    loop.sums.pending_groups.clear()
    add_pending_dense_rows(loop, kind)
    return <number*>loop.sums.row.data()


cdef int take_share(Loop loop, number* kind, int node) except -1 nogil:
    """Empty the row into one node's share."""
    cdef number* row = finish_row(loop, kind)
    cdef const number* weights = <number*>loop.tree_factors.data()
    cdef number share = zero(kind)
    cdef int tree
    for tree in range(loop.columns):
        share = plus(share, times(row[tree], weights[tree]))
        row[tree] = zero(kind)
    loop.shares[node] += as_double(share)
    loop.work += loop.columns
    return 0
