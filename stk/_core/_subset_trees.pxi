# Subset trees and their relatives: nodes match by production, child by child.

cdef inline int add_similar_words(Loop loop, number* kind, const Node* node, Vector* own) except -1 nogil:
    """All the work on a leaf or a pre-terminal in one pass, since a word may resemble hundreds."""
    cdef int found = similar_list(loop, node), columns = loop.columns, groups = loop.groups, k, tree
    cdef const Similar* entry = loop.similar.data() + loop.similar_start[found]
    cdef const Similar* end = loop.similar.data() + loop.similar_start[found + 1]
    cdef const Occurrence* occurrences = loop.tile.occurrences.data()
    cdef number* values = <number*>own.memory.data()
    cdef number* row = <number*>loop.row.data()
    cdef number decay = like(kind, loop.rows.decay[node.depth]), share
    cdef Match* match
    while entry != end:
        if entry.group < groups:
            loop.work += 16 + entry.occurrences
            if entry.value:
                values[entry.slot] = lifted(kind, entry.value)
                own.matches.emplace_back()
                match = &own.matches.back()
                match.group, match.begin, match.end = entry.group, entry.slot, entry.slot + 1
            share = times(decay, lifted(kind, entry.share))
            if not added_as_whole_row(loop, entry.first_total, share):
                for k in range(entry.first_occurrence, entry.first_occurrence + entry.occurrences):
                    tree = occurrences[k].tree
                    if tree >= columns:
                        break
                    row[tree] = plus(row[tree], times(share, weight_of(loop, kind, occurrences, k)))
        entry += 1
    return 0


cdef inline void start_production(Loop loop, number* kind, const Node* node, Vector* own) noexcept nogil:
    cdef number* values = <number*>own.memory.data()
    cdef number word = lifted(kind, 1 if node.role == INNER else loop.word)
    cdef number value = times(word, lifted(kind, 1 if node.role == LEAF else loop.lam))
    cdef int k
    if own.matches.size():
        for k in range(own.matches[0].begin, own.matches[0].end):
            values[k] = value


cdef inline void fold_production(
    Loop loop, number* kind, Vector* own, Vector* child, int position, Py_ssize_t arity, bint is_leaf
) noexcept nogil:
    cdef const Match* match = &own.matches[0]
    cdef number* values = <number*>own.memory.data() + match.begin
    cdef const number* below = <number*>child.memory.data()
    cdef const int* slots = &loop.tile.child_slots[loop.tile.child_start[match.begin] + position]
    cdef number sigma = lifted(kind, 0 if is_leaf else loop.sigma)
    cdef Py_ssize_t k, begin = match.begin, count = match.end - match.begin
    cdef Span parents
    cdef size_t i
    loop.work += count
    if is_leaf or loop.sigma < 1e-3 or not worth_looking_up(match, child):
        for k in range(count):
            values[k] = times(values[k], plus(sigma, below[slots[k * arity]]))
        return
    cdef number one = lifted(kind, 1), inverse = lifted(kind, 1 / loop.sigma)
    if loop.sigma != 1:  # the factor where this child matches nothing
        for k in range(count):
            values[k] = times(values[k], sigma)
    for i in range(child.matches.size()):
        parents = loop.tile.parents.find(parent_key(match.group, position, child.matches[i].group))
        while parents.begin != parents.end:
            k = parents.begin[0] - begin
            if k >= count:
                break
            values[k] = times(values[k], plus(one, times(inverse, below[slots[k * arity]])))
            parents.begin += 1


cdef inline void add_unary_root(Loop loop, number* kind, Vector* own, Vector* child) noexcept nogil:
    """No parent needs this vector, so its values go straight to the row. Nearly all Penn trees match here."""
    if own.matches.empty():
        return
    cdef Match match = own.matches[0]
    cdef const Occurrence* occurrences = loop.tile.occurrences.data()
    cdef const int* slots = &loop.tile.child_slots[loop.tile.child_start[match.begin]]
    cdef const number* below = <number*>child.memory.data()
    cdef number* row = <number*>loop.row.data()
    cdef number lam = lifted(kind, loop.lam), sigma = lifted(kind, loop.sigma), value
    cdef int k
    for k in range(match.first_occurrence, match.first_occurrence + match.occurrences):
        value = times(lam, plus(sigma, below[slots[occurrences[k].slot - match.begin]]))
        row[occurrences[k].tree] = plus(row[occurrences[k].tree], times(weight_of(loop, kind, occurrences, k), value))
    own.matches.clear()
