"""The containers of an index. They keep their memory when cleared, to be refilled tree by tree."""

cimport cython


@cython.final
cdef class Table:
    """Numbers well-mixed 64-bit keys in the order of their arrival."""

    def __cinit__(self):
        self.clear(0)

    cdef int clear(self, size_t expected) except -1 nogil:
        """Forget all keys, and make room for `expected` new ones."""
        cdef size_t capacity = 16
        while capacity < 2 * expected:
            capacity *= 2
        self.entries.clear()
        self.entries.resize(capacity)
        self.mask = capacity - 1
        self.size = 0
        return 0

    cdef int grow(self) except -1 nogil:
        cdef vector[Entry] old
        cdef size_t i
        old.swap(self.entries)
        self.entries.resize(2 * old.size())
        self.mask = self.entries.size() - 1
        for i in range(old.size()):
            if old[i].number:
                self.entry(old[i].key)[0] = old[i]
        return 0


@cython.final
cdef class Lists:
    """A list of integers for each of a number of owners, stored end to end.

    `add` the values with their owners, then `finish`. An owner's list is then, in the order of arrival,
    `values[starts[owner]:starts[owner + 1]]`. The next `add` begins a new set of lists.
    """

    cdef int finish(self, int owners) except -1 nogil:
        cdef Py_ssize_t count = self.added.size()
        cdef Py_ssize_t i
        cdef Item item
        self.starts.assign(owners + 1, 0)
        self.values.resize(count)
        for i in range(count):
            self.starts[self.added[i].owner] += 1
        for i in range(owners):
            self.starts[i + 1] += self.starts[i]
        for i in reversed(range(count)):  # each list fills from its end, which leaves `starts` at its start
            item = self.added[i]
            self.starts[item.owner] -= 1
            self.values[self.starts[item.owner]] = item.value
        self.added.clear()
        return 0

    cdef void free_scratch(self) noexcept nogil:
        """Give back the memory that only `add` needs."""
        self.added.shrink_to_fit()
