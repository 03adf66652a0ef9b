# Subset trees and their relatives: nodes match by production, and D is a product over their children.
#
# A factor that is the same for the whole group goes into the vector's `factor`, and costs no pass over the values.

cdef enum:
    WORDS_AHEAD = 8  # how early a similar word's occurrences are asked for


cdef inline int start_production(Loop loop, number* kind, const Node* node, Vector* own) except -1 nogil:
    cdef number factor = from_double(kind, 1 if node.role == INNER else loop.word)
    if node.role != LEAF:
        factor = times(factor, from_double(kind, loop.lam))
    own.factor = as_wide(factor)
    if node.term >= 0:
        return add_similar_words(loop, kind, node, own)
    find_matches(loop, node, own)
    if not own.matches.empty() and takes_links(loop, &own.matches[0]):
        start_common(loop, kind, node, own)
    return 0


cdef inline void fold_production(
    Loop loop, number* kind, Vector* own, Vector* child, int position, bint is_leaf
) noexcept nogil:
    """Multiply by sigma + the child's D. A fragment cannot stop above a leaf, so there sigma is zero."""
    if own.matches.empty():
        return
    if own.is_common:
        fold_common(loop, kind, own, child, position)
        return
    if child.is_common:
        spell_out(loop, kind, child)
    cdef number sigma = from_double(kind, 0 if is_leaf else loop.sigma)
    if child.matches.empty() and child.word_slots.empty():
        own.factor = as_wide(times(from_wide(kind, own.factor), sigma))
        return

    cdef Match* match = &own.matches[0]
    cdef const Group* group = &loop.tile.groups[match.group]
    cdef const int* slots = &loop.tile.child_slots[group.first_child + position * group.size]
    cdef number* values = <number*>own.values.data() + match.begin
    cdef const number* below = <number*>child.values.data()
    cdef number factor = from_wide(kind, child.factor)
    cdef bint is_first = not is_written(match)
    cdef int count = match.end - match.begin
    cdef int slot = only_slot(child)
    cdef number matched
    if slot >= 0:
        matched = plus(sigma, times(factor, below[slot]))
        at_width(loop.width, multiply_by_one_child[number], values, is_first, slots, slot, matched, sigma, count)
    else:
        at_width(loop.width, multiply_by_children[number], values, is_first, slots, below, factor, sigma, count)
    note_written(match, match.begin, match.end)
    loop.work += count


cdef inline int only_slot(Vector* child) noexcept nogil:
    """The slot of a vector that has exactly one value, or -1."""
    if child.word_slots.size() == 1:
        return child.word_slots[0]
    if child.matches.size() == 1 and child.matches[0].end == child.matches[0].begin + 1:
        return child.matches[0].begin
    return -1


cdef inline void finish_production(Loop loop, number* kind, Vector* own) noexcept nogil:
    """Where no child has matched, D is the factor alone."""
    if own.matches.empty() or own.is_common or is_written(&own.matches[0]):
        return
    cdef Match* match = &own.matches[0]
    cdef number* values = <number*>own.values.data() + match.begin
    fill_values(values, from_double(kind, 1), match.end - match.begin)
    note_written(match, match.begin, match.end)


cdef int add_similar_words(Loop loop, number* kind, const Node* node, Vector* own) except -1 nogil:
    """All the work on a leaf or a pre-terminal in one pass, since a word may resemble hundreds.

    Only words under one tag have a D for their parents to use. Any two add to the row as a pair of leaves.
    """
    cdef number shares[<int>LIKENESSES]  # by likeness: what two equal words add to the row
    cdef number step = from_double(kind, loop.rows.level_decay)  # a pre-terminal's leaf is one level further down
    cdef number decay = from_wide(kind, loop.rows.decay[node.depth])
    shares[<int>NO_TAG] = times(decay, times(from_double(kind, loop.leaf), from_double(kind, loop.word)))
    shares[<int>SAME_TAG] = shares[<int>NO_TAG]
    if node.role == PRETERMINAL:
        shares[<int>NO_TAG] = times(shares[<int>NO_TAG], step)
        shares[<int>SAME_TAG] = plus(times(shares[<int>NO_TAG], step), times(decay, from_wide(kind, own.factor)))
    shares[<int>OTHER_TAG] = times(shares[<int>NO_TAG], step)

    cdef int first = similar_list(loop, node)
    cdef const int* starts = &loop.similar.starts[first]
    cdef const SimilarWord* entries = loop.similar.entries.data()
    cdef const Occurrence* occurrences = loop.tile.occurrences.data()
    cdef int last = starts[<int>LIKENESSES] - 1
    cdef number share
    cdef int likeness, i
    for likeness in range(<int>LIKENESSES):
        for i in range(starts[likeness], starts[likeness + 1]):
            prefetch(occurrences + entries[min(i + WORDS_AHEAD, last)].first_occurrence)
            share = times(from_double(kind, entries[i].similarity), shares[likeness])
            add_to_trees(loop, entries[i].slot, entries[i].first_occurrence, entries[i].end_occurrence, share)

    cdef number* values = <number*>own.values.data()
    entries += starts[<int>SAME_TAG]
    own.word_slots.resize(starts[SAME_TAG + 1] - starts[<int>SAME_TAG])
    for i in range(<int>own.word_slots.size()):
        values[entries[i].slot] = from_double(kind, entries[i].similarity)
        own.word_slots[i] = entries[i].slot
    if loop.shares:
        take_share(loop, kind, own.node)
    return 0
