# Which of a tile's groups a row node matches, and how much of each lies in the columns that count.

cdef enum:
    SIMILAR_WORDS_KEPT = 1 << 19
    MANY_ROWS = 256
    LENGTHS = 3  # one occurrence, two, and more


cdef int look_up_groups(Loop loop, int tree) except -1 nogil:
    """Find the group with each row node's key. Asking early for the memory of all makes their waits overlap."""
    cdef const Node* nodes = &loop.rows.nodes[loop.rows.tree_start[tree]]
    cdef int count = loop.rows.tree_start[tree + 1] - loop.rows.tree_start[tree]
    cdef int i, group
    loop.first_node = loop.rows.tree_start[tree]
    fit_integers(&loop.node_groups, count)
    for i in range(count):
        prefetch(loop.tile.group_numbers.home(nodes[i].key))
    for i in range(count):
        group = loop.tile.group_numbers.find(nodes[i].key)
        loop.node_groups[i] = group
        if group >= 0:
            prefetch(&loop.tile.groups[group])
    for i in range(count):
        group = loop.node_groups[i]
        if group >= 0:
            prefetch(&loop.tile.occurrence_start[loop.tile.groups[group].first_slot])
    return 0


cdef inline int find_matches(Loop loop, const Node* node, Vector* own) except -1 nogil:
    cdef int found, i
    if node.term < 0:
        found = loop.node_groups[own.node - loop.first_node]
        if found >= 0:
            add_match(loop, own, found, 1)
        return 0
    found = similar_list(loop, node)
    for i in range(loop.similar.starts[found], loop.similar.starts[found + LIKENESSES]):
        add_match(loop, own, loop.similar.entries[i].group, loop.similar.entries[i].similarity)
    return 0


cdef inline int add_match(Loop loop, Vector* own, int group, double similarity) except -1 nogil:
    cdef int begin = loop.tile.groups[group].first_slot
    cdef int end = end_of_group(loop, group)
    if begin < end:
        own.matches.push_back(Match(group, begin, end, written_begin=end, written_end=begin, similarity=similarity))
    return 0


cdef inline int end_of_group(Loop loop, int group) noexcept nogil:
    """The end of those of a group's slots that occur in the columns that count."""
    cdef int begin = loop.tile.groups[group].first_slot
    cdef int end = begin + loop.tile.groups[group].size
    if loop.tile.groups[group].first_tree >= loop.columns:
        return begin
    if loop.columns == loop.tile.n_trees or end == begin + 1:
        return end
    return advance(&loop.reach.slots[group], loop.tile.first_trees.data(), begin, end, loop.columns)


cdef inline int advance(int* known, const int* rising, int begin, int end, int limit) noexcept nogil:
    """The end of the values from `begin` that are below `limit`, of which `known` are already counted."""
    cdef int at = begin + known[0]
    while at < end and rising[at] < limit:
        at += 1
    known[0] = at - begin
    return at


cdef inline bint is_written(const Match* match) noexcept nogil:
    return match.written_begin < match.written_end


cdef inline void note_written(Match* match, int begin, int end) noexcept nogil:
    match.written_begin = min(match.written_begin, begin)
    match.written_end = max(match.written_end, end)


cdef int similar_list(Loop loop, const Node* node) except -1 nogil:
    """The number of the first of a word's lists of similar groups, which last until the next call.

    They are made when they are first needed, and kept if the word recurs among the rows.
    """
    cdef SimilarWords* similar = &loop.similar
    if similar.is_stale or similar.entries.size() > SIMILAR_WORDS_KEPT:
        loop.words_listed.clear(0)
        similar.entries.clear()
        similar.starts.assign(1, 0)
        similar.is_stale = False
        if loop.rows.n_trees > MANY_ROWS and loop.tile.n_trees > MANY_ROWS:  # or growing would copy them often
            similar.entries.reserve(SIMILAR_WORDS_KEPT + loop.tile.groups.size())
        fit_numbers(&similar.by_group, <double*>NULL, loop.tile.groups.size())
        fit_integers(&similar.found, loop.tile.groups.size() + 1)
        fit_integers(&similar.buckets, loop.tile.groups.size())
    cdef int unused = LIKENESSES * loop.words_listed.size
    cdef int first = unused
    if loop.rows.term_counts[node.term] > 1:
        first = LIKENESSES * loop.words_listed.add(node.key)
    if first == unused:
        similar.starts.resize(unused + 1)
        list_by_likeness(loop, node, find_similar_words(loop, node))
    return first


cdef int find_similar_words(Loop loop, const Node* node) noexcept nogil:
    """Note for each group the heaviest of a word's probes that it holds, and return how many hold any."""
    cdef double* by_group = loop.similar.by_group.data()
    cdef int* found = loop.similar.found.data()
    cdef const int* holders = loop.tile.holders.values.data()
    cdef uint64_t scope = loop.rows.scope(node.tag)
    cdef int count = 0
    cdef int i, k, concept, group
    cdef Probe probe
    for i in range(loop.rows.probe_start[node.term], loop.rows.probe_start[node.term + 1]):
        probe = loop.rows.probes[i]
        concept = loop.tile.concept_numbers.find(mix(scope, probe.concept))
        if concept < 0 or not probe.weight > 0:
            continue
        for k in range(loop.tile.holders.starts[concept], loop.tile.holders.starts[concept + 1]):
            group = holders[k]
            found[count] = group
            count += 1 if by_group[group] == 0 else 0
            by_group[group] = max(by_group[group], probe.weight)
    return count


cdef int list_by_likeness(Loop loop, const Node* node, int count) except -1 nogil:
    """Turn the groups that were found into a word's lists.

    Within a list, words with equally many occurrences stand together, which lets the CPU foresee their loops.
    """
    cdef SimilarWords* similar = &loop.similar
    cdef const int* occurrence_start = loop.tile.occurrence_start.data()
    cdef int places[<int>LIKENESSES * <int>LENGTHS]  # by bucket: first its size, then where its next entry goes
    cdef int i, group, slot, bucket, size
    memset(places, 0, sizeof(places))
    for i in range(count):
        bucket = bucket_of(loop, node, similar.found[i])
        similar.buckets[i] = bucket
        places[bucket] += 1
    cdef int end = similar.starts.back()
    for bucket in range(LIKENESSES * LENGTHS):
        size = places[bucket]
        places[bucket] = end
        end += size
        if bucket % LENGTHS == LENGTHS - 1:
            similar.starts.push_back(end)

    similar.entries.resize(end)
    for i in range(count):
        group = similar.found[i]
        slot = loop.tile.groups[group].first_slot
        bucket = similar.buckets[i]
        similar.entries[places[bucket]] = SimilarWord(
            similar.by_group[group], group, slot, occurrence_start[slot], occurrence_start[slot + 1]
        )
        places[bucket] += 1
        similar.by_group[group] = 0
    return 0


cdef inline int bucket_of(Loop loop, const Node* node, int group_number) noexcept nogil:
    cdef const Group* group = &loop.tile.groups[group_number]
    cdef const int* occurrence_start = &loop.tile.occurrence_start[group.first_slot]
    cdef int length = max(1, min(occurrence_start[1] - occurrence_start[0], <int>LENGTHS))
    return LENGTHS * likeness_of(node, group) + length - 1


cdef inline int likeness_of(const Node* node, const Group* group) noexcept nogil:
    if group.tag == node.tag:
        return SAME_TAG
    return OTHER_TAG if group.tag else NO_TAG
