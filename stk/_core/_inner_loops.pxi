# The innermost loops, for `at_width`. No test in one depends on the data, so the compiler can vectorise them.

cdef enum:
    BAND = 64  # rows that are mirrored together
    ROWS_AHEAD = 4  # how early the mirror asks for the memory that it will write


cdef inline void fill_values(number* values, number value, int count) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count):
        values[k] = value


cdef inline void add_constant(number* values, number constant, int count) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count):
        values[k] = plus(values[k], constant)


cdef inline void move_values(number* sums, number* values, number weight, int count) noexcept nogil:
    """Add the values to the sums, and leave zeros."""
    cdef Py_ssize_t k
    for k in range(count):
        sums[k] = plus(sums[k], times(weight, values[k]))
        values[k] = zero(values)


cdef inline void multiply_by_children(
    number* values, bint is_first, const int* slots, const number* below, number factor, number sigma, int count
) noexcept nogil:
    """Multiply each value by sigma + its child's D. The first factor replaces the value."""
    cdef number term
    cdef Py_ssize_t k
    for k in range(count):
        term = plus(sigma, times(factor, below[slots[k]]))
        values[k] = term if is_first else times(values[k], term)


cdef inline void multiply_by_one_child(
    number* values, bint is_first, const int* slots, int slot, number matched, number sigma, int count
) noexcept nogil:
    """The same where the children's D is zero in all slots but one, so that none need be read."""
    cdef number term
    cdef Py_ssize_t k
    for k in range(count):
        term = matched if slots[k] == slot else sigma
        values[k] = term if is_first else times(values[k], term)


cdef inline void raise_parents(
    number* row,
    number* values,
    const number* below,
    const Link* links,
    const int* trees,
    number factor,
    number constant,
    number weight,
    bint is_first,
    bint is_kept,
    int count,
) noexcept nogil:
    """Multiply 1 + each parent's value by 1 + constant + factor * its child's, and add the increase to its tree.

    A subtree has a link for each of its occurrences. Going backwards, all of them read its value before the first
    one writes it. The values are known to be zero if this `is_first`, and are written only if they are to be kept.
    """
    cdef number before = zero(row)
    cdef number increase
    cdef Py_ssize_t k
    for k in reversed(range(count)):
        increase = plus(constant, times(factor, below[links[k].child]))
        if not is_first:
            before = values[links[k].parent]
            increase = plus(increase, times(increase, before))
        if is_kept:
            values[links[k].target] = increase if is_first else plus(before, increase)
        row[trees[k]] = plus(row[trees[k]], times(times(weight, from_double(row, links[k].weight)), increase))


cdef inline void sum_pairs(
    number* earlier,
    const number* edge_sums,
    const int* earlier_edges,
    const int* later_edges,
    const int* gaps,
    const number* powers,
    number row_decay,
    int count,
) noexcept nogil:
    """Add to the P of each pair's later edge the sum of its earlier one, decayed by the gaps in both trees."""
    cdef number decay
    cdef Py_ssize_t k
    for k in range(count):
        decay = times(row_decay, powers[gaps[k]])
        earlier[later_edges[k]] = plus(earlier[later_edges[k]], times(decay, edge_sums[earlier_edges[k]]))


cdef enum Keeping:  # what becomes of an edge's S
    KEEP_NOTHING
    START_SUMS
    ADD_TO_SUMS


cdef inline void sum_edges(
    number* values,
    const int* parent_slots,
    const number* below,
    const int* child_slots,
    number factor,
    number constant,
    bint follows,
    number* earlier,
    Keeping keeping,
    number* edge_sums,
    number row_decay,
    int count,
) noexcept nogil:
    """Add S = D * (1 + P) to each edge's parent. P is in `earlier` if the edge `follows` others, and is cleared."""
    cdef number s
    cdef Py_ssize_t k
    for k in range(count):
        s = plus(constant, times(factor, below[child_slots[k]]))
        if follows:
            s = plus(s, times(s, earlier[k]))
            earlier[k] = zero(values)
        values[parent_slots[k]] = plus(values[parent_slots[k]], s)
        if keeping == START_SUMS:
            edge_sums[k] = s
        elif keeping == ADD_TO_SUMS:
            edge_sums[k] = plus(s, times(row_decay, edge_sums[k]))


cdef inline void add_occurrences(
    number* row, const number* sums, const Occurrence* occurrences, const Wide* wide_weights, int count
) noexcept nogil:
    """Add each occurrence's sum to its tree.

    Neighbours are often in one tree, and adding to one cell again and again is slow, so four distant parts take turns.
    """
    cdef Py_ssize_t quarter = count // 4
    cdef Py_ssize_t k, part
    for k in range(quarter):
        for part in range(4):
            add_occurrence(row, sums, occurrences, wide_weights, part * quarter + k)
    for k in range(4 * quarter, count):
        add_occurrence(row, sums, occurrences, wide_weights, k)


cdef inline void add_occurrence(
    number* row, const number* sums, const Occurrence* occurrences, const Wide* wide_weights, Py_ssize_t k
) noexcept nogil:
    cdef number weight = weight_of(row, occurrences, wide_weights, k)
    row[occurrences[k].tree] = plus(row[occurrences[k].tree], times(weight, sums[occurrences[k].slot]))


cdef inline number weight_of(
    number* kind, const Occurrence* occurrences, const Wide* wide_weights, Py_ssize_t k
) noexcept nogil:
    if number is Wide:
        if wide_weights != NULL:
            return wide_weights[k]
    return from_double(kind, occurrences[k].weight)


cdef inline void add_four_rows(number* row, const double** rows, const number* weights, int count) noexcept nogil:
    """Four at a time, because reading and writing the row is most of the cost."""
    cdef number total
    cdef Py_ssize_t k, i
    for k in range(count):
        total = row[k]
        for i in range(4):
            total = plus(total, times(weights[i], from_double(row, rows[i][k])))
        row[k] = total


cdef inline void mirror_band(double* target, const double* source, Py_ssize_t stride, int count) noexcept nogil:
    """Copy `count` columns of `BAND` rows into as many rows. Both have the same stride."""
    cdef Py_ssize_t column, i
    for column in range(count):
        if column + ROWS_AHEAD < count:
            for i in range(0, <int>BAND + 1, 8):
                prefetch(target + (column + ROWS_AHEAD) * stride + i)
        for i in range(0, <int>BAND, 4):
            gather_four(target + column * stride + i, source + i * stride + column, stride)


cdef inline void move_scaled(double* out, number* row, number scale, const number* scales, int count) noexcept nogil:
    """Write the row's scaled values, and leave zeros."""
    cdef Py_ssize_t k
    for k in range(count):
        out[k] = as_double(times(times(row[k], scale), scales[k]))
        row[k] = zero(row)
