"""Maps from well-mixed 64-bit keys. They keep their memory when cleared, to be refilled tree by tree."""

cimport cython


@cython.final
cdef class Table:
    """Numbers keys in the order of their arrival."""

    def __cinit__(self):
        self.clear(0)

    cdef int clear(self, size_t expected) except -1 nogil:
        cdef size_t capacity = 16
        while capacity < 2 * expected:
            capacity *= 2
        self.entries.clear()
        self.entries.resize(capacity)
        self.mask, self.size = capacity - 1, 0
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
cdef class Postings:
    """A list of integers for each key. Add them in rising order, then `finish`; repeats are dropped."""

    def __cinit__(self):
        self.lists = Table()

    cdef int clear(self, size_t expected) except -1 nogil:
        self.added_to.clear()
        self.added.clear()
        self.latest.clear()
        return self.lists.clear(expected)

    cdef int add(self, uint64_t key, int value) except -1 nogil:
        cdef int found = self.lists.add(key)
        if <size_t>found == self.latest.size():
            self.latest.push_back(-1)
        if self.latest[found] != value:
            self.latest[found] = value
            self.added_to.push_back(found)
            self.added.push_back(value)
        return 0

    cdef int finish(self) except -1 nogil:
        cdef Py_ssize_t i, count = self.added.size()
        self.starts.assign(self.lists.size + 1, 0)
        self.values.resize(count)
        for i in range(count):
            self.starts[self.added_to[i]] += 1
        for i in range(self.lists.size):
            self.starts[i + 1] += self.starts[i]
        for i in range(count - 1, -1, -1):
            self.starts[self.added_to[i]] -= 1
            self.values[self.starts[self.added_to[i]]] = self.added[i]
        return 0
