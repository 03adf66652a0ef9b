"""Keeps each example's largest kernel values as the blocks of a matrix go by."""

from libc.stdint cimport int64_t


cdef inline void insert(double* best, int64_t* positions, Py_ssize_t k, double value, int64_t position) noexcept nogil:
    """Put a value among the `k` best, which fall, and drop the last. The value must be above that one."""
    cdef Py_ssize_t place = k - 1
    while place and best[place - 1] < value:
        best[place] = best[place - 1]
        positions[place] = positions[place - 1]
        place -= 1
    best[place] = value
    positions[place] = position


def offer(const double[:, ::1] block, bint by_column, int64_t first, double[:, ::1] best, int64_t[:, ::1] positions):
    """Merge each row of `block`, or each column, into that row of `best`. Ties go to what came first.

    `positions` says whose each of the best values is, counting the block's other side from `first`.
    """
    cdef Py_ssize_t n_lists = block.shape[1] if by_column else block.shape[0]
    cdef Py_ssize_t k = best.shape[1]
    cdef Py_ssize_t i, j
    if not (n_lists == best.shape[0] == positions.shape[0] and 0 < k == positions.shape[1]):
        raise ValueError("the block and the lists do not fit together")
    with nogil:
        for i in range(block.shape[0]):
            for j in range(block.shape[1]):
                if by_column:
                    if block[i, j] > best[j, k - 1]:
                        insert(&best[j, 0], &positions[j, 0], k, block[i, j], first + i)
                elif block[i, j] > best[i, k - 1]:
                    insert(&best[i, 0], &positions[i, 0], k, block[i, j], first + j)
