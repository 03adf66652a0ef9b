# Which of a tile's groups a row node can match, and how much of each lies in the columns that count.

cdef inline int find_matches(Loop loop, const Node* node, vector[Match]* matches) except -1 nogil:
    cdef int found, i
    loop.work += 16
    if node.term < 0:
        found = loop.tile.group_for(node, loop.rows is loop.tile.forest)
        return 0 if found < 0 else add_match(loop, found, 1, matches)
    found = similar_list(loop, node)
    for i in range(loop.similar_start[found], loop.similar_start[found + 1]):
        add_match(loop, loop.similar[i].group, loop.similar[i].similarity, matches)
    return 0


cdef int similar_list(Loop loop, const Node* node) except -1 nogil:
    """The number of the list of groups that a word resembles."""
    if loop.similar.size() > SIMILAR_KEPT or loop.groups > loop.listed_groups:
        loop.words_seen.clear(0)
        loop.similar.clear()
        loop.similar_start.assign(1, 0)
        loop.listed_groups = loop.groups + loop.tile.groups.size() // 8
    cdef int number, found = loop.words_seen.add(node.key)
    if <size_t>found + 1 < loop.similar_start.size():
        return found

    cdef double* similarity = loop.similarity.data()
    cdef size_t i, first = loop.similar.size()
    cdef int64_t probe
    cdef Span holders
    cdef Similar* entry
    cdef const Group* group
    for probe in range(loop.rows.probe_start[node.term], loop.rows.probe_start[node.term + 1]):
        holders = loop.tile.holders.find(mix(loop.rows.scope(node.tag), loop.rows.probes[probe]))
        while holders.begin != holders.end and holders.begin[0] < loop.listed_groups:
            number = holders.begin[0]
            if similarity[number] == 0:
                loop.similar.emplace_back()
                loop.similar.back().group = number
            similarity[number] = max(similarity[number], loop.rows.probe_weights[probe])
            holders.begin += 1

    cdef double leaves = loop.leaf * loop.word * (loop.rows.step if node.role == PRETERMINAL else 1)
    cdef double same_tag = loop.word * (loop.lam if node.role == PRETERMINAL else 1)
    for i in range(first, loop.similar.size()):
        entry = &loop.similar[i]
        group = &loop.tile.groups[entry.group]
        entry.slot, entry.first_total = group.first_block, group.first_total
        entry.first_occurrence, entry.occurrences = group.first_occurrence, group.occurrences
        entry.similarity, similarity[entry.group] = similarity[entry.group], 0
        entry.value = entry.similarity * same_tag * (group.tag == node.tag)
        entry.share = entry.similarity * leaves * (loop.rows.step if group.tag else 1) + entry.value * (node.tag != 0)
    loop.similar_start.push_back(loop.similar.size())
    return found


cdef inline int add_match(Loop loop, int number, double similarity, vector[Match]* matches) except -1 nogil:
    cdef const Group* group = &loop.tile.groups[number]
    cdef Reach* reach = &loop.reach[number]
    cdef int blocks = group.blocks, occurrences = group.occurrences
    if loop.columns < loop.tile.trees:
        if number >= loop.groups:
            return 0
        if group.last_tree >= loop.columns:  # the columns only grow from row to row, so go on from the last time
            while reach.blocks < blocks and loop.tile.block_first_tree[group.first_block + reach.blocks] < loop.columns:
                reach.blocks += 1
            while loop.tile.occurrences[group.first_occurrence + reach.occurrences].tree < loop.columns:
                reach.occurrences += 1
            blocks, occurrences = reach.blocks, reach.occurrences
    matches.push_back(
        Match(
            number, group.first_block, group.first_block + blocks, group.first_occurrence, occurrences,
            group.first_total, similarity,
        )
    )
    return 0


cdef inline bint worth_looking_up(const Match* match, Vector* child) noexcept nogil:
    """Whether to find the blocks that hold the child's matches, rather than go through all of them."""
    return <size_t>(match.end - match.begin) >= FEW_BLOCKS * child.matches.size()
