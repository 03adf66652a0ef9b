"""The two loops that a search runs over a whole archive. Their callers have checked that the indices are in range."""

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint16_t


def add_bm25(
    const int64_t[::1] starts,
    const int64_t[::1] ends,
    const float[::1] term_weights,
    const uint16_t[::1] rows,
    const float[::1] counts,
    const float[::1] saturations,
    float[::1] scores,
):
    """Add each query term's part to the scores of the rows that have it.

    Term t's postings are ``rows[starts[t]:ends[t]]``. A row gets half the term's weight when its count equals that
    row's saturation, and never all of it.
    """
    cdef Py_ssize_t term, posting, row
    cdef float weight, count
    with nogil:
        for term in range(starts.shape[0]):
            weight = term_weights[term]
            for posting in range(starts[term], ends[term]):
                row = rows[posting]
                count = counts[posting]
                scores[row] += weight * count / (count + saturations[row])


def integer_dots(const int8_t[:, ::1] matrix, const int16_t[::1] vector, int32_t[::1] products):
    """Set `products` to ``matrix @ vector``. NumPy has no fast product of integers."""
    cdef Py_ssize_t row, column
    cdef int32_t total
    if matrix.shape[0] != products.shape[0] or matrix.shape[1] != vector.shape[0]:
        raise ValueError(f"vectors of {matrix.shape[1]} and of {vector.shape[0]} dimensions cannot be compared")
    with nogil:
        for row in range(matrix.shape[0]):
            total = 0
            for column in range(matrix.shape[1]):
                total += <int16_t>matrix[row, column] * vector[column]
            products[row] = total
