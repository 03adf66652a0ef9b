"""The hashes by which spaCy finds a string's rows in its embedding tables. Both are Austin Appleby's MurmurHash."""

import numpy as np

from libc.stdint cimport uint32_t, uint64_t


def hash_string(str text):
    """spaCy's key for a string: MurmurHash64A of its UTF-8, with the seed 1."""
    cdef bytes data = text.encode()
    cdef const unsigned char* characters = data
    cdef Py_ssize_t length = len(data)
    cdef uint64_t multiplier = 0xC6A4A7935BD1E995ULL
    cdef uint64_t state = 1 ^ (<uint64_t>length * multiplier)
    cdef uint64_t block
    cdef Py_ssize_t start, size, i
    for start in range(0, length, 8):
        size = min(length - start, 8)
        block = 0
        for i in range(size):
            block |= <uint64_t>characters[start + i] << (8 * i)
        if size == 8:
            block *= multiplier
            block ^= block >> 47
            block *= multiplier
        state = (state ^ block) * multiplier
    state = (state ^ (state >> 47)) * multiplier
    return state ^ (state >> 47)


cdef inline uint64_t mix(uint64_t value) noexcept nogil:
    value = (value ^ (value >> 33)) * 0xFF51AFD7ED558CCDULL
    value = (value ^ (value >> 33)) * 0xC4CEB9FE1A85EC53ULL
    return value ^ (value >> 33)


cdef void four_hashes(uint64_t key, uint32_t seed, uint32_t* hashes) noexcept nogil:
    """The 128 bits of MurmurHash3 for one key."""
    cdef uint64_t low = key * 0x87C37B91114253D5ULL
    low = ((low << 31) | (low >> 33)) * 0x4CF5AD432745937FULL
    cdef uint64_t high = seed ^ sizeof(key)
    low = (low ^ high) + high
    high = mix(high + low)
    low = mix(low) + high
    high += low
    hashes[0] = <uint32_t>low
    hashes[1] = <uint32_t>(low >> 32)
    hashes[2] = <uint32_t>high
    hashes[3] = <uint32_t>(high >> 32)


def embed_keys(const float[:, ::1] table, const uint64_t[:] keys, uint32_t seed):
    """For each key, the sum of the four rows of the table that it hashes to."""
    result = np.zeros((keys.shape[0], table.shape[1]), np.float32)
    cdef float[:, ::1] sums = result
    cdef uint32_t hashes[4]
    cdef Py_ssize_t i, j, row, column
    with nogil:
        for i in range(keys.shape[0]):
            four_hashes(keys[i], seed, hashes)
            for j in range(4):
                row = hashes[j] % table.shape[0]
                for column in range(table.shape[1]):
                    sums[i, column] += table[row, column]
    return result
