# From rows to the matrix.

cdef struct Matrix:
    double* values
    Py_ssize_t n_columns
    const Wide* row_scales
    const Wide* column_scales
    bint symmetric


cdef int load_tree_factors(Loop loop, number* kind, const Wide* by_tree) except -1 nogil:
    """Copy the tile's part of an array that has a number for each tree of its forest."""
    fit_numbers(&loop.tree_factors, kind, loop.tile.n_trees)
    cdef number* factors = <number*>loop.tree_factors.data()
    cdef int tree
    for tree in range(loop.tile.n_trees):
        factors[tree] = from_wide(kind, by_tree[loop.tile.first_tree + tree])
    return 0


cdef int fill_rows(Loop loop, number* kind, int begin, int end, const Matrix* matrix) except -1 nogil:
    cdef int left = loop.tile.first_tree
    cdef int top = max(begin, left + 1) if matrix.symmetric else begin
    cdef int bottom, row
    load_tree_factors(loop, kind, matrix.column_scales)
    make_room(loop, kind)
    if matrix.symmetric:
        rewind(&loop.reach, loop.tile)
    while top < end:
        bottom = min(top + BAND, end)
        for row in range(top, bottom):
            if matrix.symmetric:
                loop.columns = min(loop.tile.n_trees, row - left)
            write_row(loop, kind, row, matrix)
        if matrix.symmetric:
            mirror(loop, matrix, top, bottom)
        top = bottom
    return 0


cdef inline int write_row(Loop loop, number* kind, int tree, const Matrix* matrix) except -1 nogil:
    cdef number* row = compare(loop, kind, tree)
    cdef number scale = from_wide(kind, matrix.row_scales[tree])
    cdef const number* scales = <number*>loop.tree_factors.data()
    cdef double* target = matrix.values + tree * matrix.n_columns + loop.tile.first_tree
    at_width(loop.width, move_scaled[number], target, row, scale, scales, loop.columns)
    memset(row + loop.columns, 0, (loop.tile.n_trees - loop.columns) * sizeof(number))
    return 0


cdef void mirror(Loop loop, const Matrix* matrix, int top, int bottom) noexcept nogil:
    """Copy what some rows have below the diagonal, in the tile's columns, to its place above."""
    cdef double* values = matrix.values
    cdef Py_ssize_t stride = matrix.n_columns
    cdef int left = loop.tile.first_tree
    cdef int right = left + loop.columns
    cdef int count
    cdef Py_ssize_t i, j
    if bottom - top == BAND:
        count = min(right, top) - left
        at_width(loop.width, mirror_band, values + left * stride + top, values + top * stride + left, stride, count)
        left += count
    for j in range(left, right):
        for i in range(max(top, j + 1), bottom):
            values[j * stride + i] = values[i * stride + j]
