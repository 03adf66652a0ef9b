cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector


cdef struct Entry:
    uint64_t key
    int number  # counted from 1, so that zeroed memory is empty


cdef struct Span:
    const int* begin
    const int* end


cdef inline uint64_t mix(uint64_t seed, uint64_t value) noexcept nogil:
    """The key of an ordered pair. The scrambling is SplitMix64's finaliser."""
    cdef uint64_t x = (seed ^ (seed >> 29)) * 0x9E3779B97F4A7C15ULL + value + 0x632BE59BD9B4E019ULL
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL
    return x ^ (x >> 31)


@cython.final
cdef class Table:
    cdef vector[Entry] entries
    cdef size_t mask
    cdef int size

    cdef int clear(self, size_t expected) except -1 nogil
    cdef int grow(self) except -1 nogil

    cdef inline Entry* entry(self, uint64_t key) noexcept nogil:
        cdef Entry* entries = self.entries.data()
        cdef size_t at = key & self.mask
        while entries[at].number and entries[at].key != key:
            at = (at + 1) & self.mask
        return entries + at

    cdef inline int find(self, uint64_t key) noexcept nogil:
        """The key's number, or -1."""
        return self.entry(key).number - 1

    cdef inline int add(self, uint64_t key) except -1 nogil:
        """The key's number: the next unused one if the key is new."""
        cdef Entry* entry = self.entry(key)
        if entry.number:
            return entry.number - 1
        self.size += 1
        entry.key, entry.number = key, self.size
        if 2 * <size_t>self.size > self.mask:
            self.grow()
        return self.size - 1


@cython.final
cdef class Postings:
    cdef Table lists
    cdef vector[int] added_to, added, latest, starts, values

    cdef int clear(self, size_t expected) except -1 nogil
    cdef int add(self, uint64_t key, int value) except -1 nogil
    cdef int finish(self) except -1 nogil

    cdef inline Span find(self, uint64_t key) noexcept nogil:
        cdef int found = self.lists.find(key)
        if found < 0:
            return Span(NULL, NULL)
        return Span(self.values.data() + self.starts[found], self.values.data() + self.starts[found + 1])
