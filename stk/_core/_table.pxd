cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector


cdef struct Entry:
    uint64_t key
    int number  # counted from 1, so that zeroed memory is empty


cdef inline uint64_t mix(uint64_t seed, uint64_t value) noexcept nogil:
    """The key of an ordered pair. The scrambling is SplitMix64's finaliser."""
    cdef uint64_t x = (seed ^ (seed >> 29)) * 0x9E3779B97F4A7C15ULL + value + 0x632BE59BD9B4E019ULL
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL
    return x ^ (x >> 31)


cdef inline uint64_t pair_key(int first, int second) noexcept nogil:
    """The key of two small numbers. No two pairs share one."""
    return mix(0, <uint64_t>first << 32 | <uint64_t>second)


@cython.final
cdef class Table:
    cdef vector[Entry] entries
    cdef size_t mask
    cdef int size

    cdef int clear(self, size_t expected) except -1 nogil
    cdef int grow(self) except -1 nogil

    cdef inline const Entry* home(self, uint64_t key) noexcept nogil:
        """Where the search for a key begins."""
        return self.entries.data() + (key & self.mask)

    cdef inline Entry* entry(self, uint64_t key) noexcept nogil:
        """The key's entry, or the empty one where it belongs."""
        cdef Entry* entries = self.entries.data()
        cdef size_t at = key & self.mask
        while entries[at].number and entries[at].key != key:
            at = (at + 1) & self.mask
        return entries + at

    cdef inline int find(self, uint64_t key) noexcept nogil:
        """The key's number, or -1."""
        return self.entry(key).number - 1

    cdef inline int add(self, uint64_t key) except -1 nogil:
        """The key's number, which is the next unused one if the key is new."""
        cdef Entry* entry = self.entry(key)
        if entry.number:
            return entry.number - 1
        self.size += 1
        entry.key = key
        entry.number = self.size
        if 2 * <size_t>self.size > self.mask:
            self.grow()
        return self.size - 1


cdef struct Item:
    int owner
    int value


@cython.final
cdef class Lists:
    cdef vector[Item] added
    cdef vector[int] starts
    cdef vector[int] values

    cdef int finish(self, int owners) except -1 nogil
    cdef void free_scratch(self) noexcept nogil

    cdef inline int add(self, int owner, int value) except -1 nogil:
        cdef Item item
        item.owner = owner
        item.value = value
        self.added.push_back(item)
        return 0

    cdef inline int length(self, int owner) noexcept nogil:
        return self.starts[owner + 1] - self.starts[owner]
