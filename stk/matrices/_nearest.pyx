"""Keeps each example's largest kernel values as tiles go by."""

from libc.stdint cimport int64_t


cdef inline void insert(double* best, int64_t* positions, Py_ssize_t k, double value, int64_t position) noexcept nogil:
    k -= 1
    while k and best[k - 1] < value:
        best[k], positions[k] = best[k - 1], positions[k - 1]
        k -= 1
    best[k], positions[k] = value, position


def offer(const double[:, ::1] tile, bint by_column, int64_t first, double[:, ::1] best, int64_t[:, ::1] positions):
    """Merge each row of `tile`, or each column, into that row of `best`, which falls. Ties go to what came first."""
    cdef Py_ssize_t i, j, k = best.shape[1]
    if not (k and tile.shape[1 if by_column else 0] == best.shape[0] == positions.shape[0] and k == positions.shape[1]):
        raise ValueError("the tile and the lists do not fit together")
    with nogil:
        for i in range(tile.shape[0]):
            for j in range(tile.shape[1]):
                if by_column:
                    if tile[i, j] > best[j, k - 1]:
                        insert(&best[j, 0], &positions[j, 0], k, tile[i, j], first + i)
                elif tile[i, j] > best[i, k - 1]:
                    insert(&best[i, 0], &positions[i, 0], k, tile[i, j], first + j)
