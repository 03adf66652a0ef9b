# Partial trees: nodes match by label, through every common subsequence of their children.

cdef inline int start_partial(Loop loop, number* kind, const Node* node, Vector* own, Level* level) except -1 nogil:
    cdef number* values = <number*>own.memory.data()
    cdef number lam = lifted(kind, loop.lam), alone
    cdef Match* match
    cdef size_t i
    cdef int k, block
    reserve(&level.sequences, loop.tile.child_slots.size(), kind)
    if level.folded.size() < loop.tile.block_first_tree.size():
        level.folded.resize(loop.tile.block_first_tree.size())
    for i in range(own.matches.size()):
        match = &own.matches[i]
        alone = times(times(lam, lam), lifted(kind, loop.mu * match.similarity))
        for k in range(match.begin * LANES, match.end * LANES):
            values[k] = alone
        if node.arity:
            memset(&level.folded[match.begin], 0, (match.end - match.begin) * sizeof(int))
            continue
        for block in range(match.begin, match.end):
            if loop.tile.child_start[block] == loop.tile.child_start[block + 1]:
                for k in range(block * LANES, (block + 1) * LANES):
                    values[k] = times(alone, lifted(kind, loop.word))
    return 0


cdef inline void fold_partial(
    Loop loop, number* kind, Vector* own, Vector* child, int position, bint is_last, Level* level
) noexcept nogil:
    """Take the recurrence one row further in the blocks that have a match for this child."""
    cdef number* values = <number*>own.memory.data()
    cdef const number* below = <number*>child.memory.data()
    cdef number scale
    cdef const Match* match
    cdef Span blocks
    cdef size_t i, j
    cdef int block
    for i in range(own.matches.size() if child.matches.size() else 0):
        match = &own.matches[i]
        scale = lifted(kind, loop.mu * match.similarity)
        loop.work += loop.tile.child_start[match.end] - loop.tile.child_start[match.begin]
        if not worth_looking_up(match, child):
            for block in range(match.begin, match.end):
                advance(loop, values, below, scale, block, position, is_last, level)
            continue
        for j in range(child.matches.size()):
            blocks = loop.tile.parents.find(parent_key(match.group, 0, child.matches[j].group))
            while blocks.begin != blocks.end and blocks.begin[0] < match.end:
                if level.folded[blocks.begin[0]] <= position:
                    advance(loop, values, below, scale, blocks.begin[0], position, is_last, level)
                blocks.begin += 1


cdef inline void advance(
    Loop loop, number* values, const number* below, number scale, int block, int position, bint is_last, Level* level
) noexcept nogil:
    """S = D * (1 + P[i-1][j-1]),  R = S + lam * R[j-1],  P = R + lam * P[i-1], for each lane.

    Nothing reads the last row or the last column of P, and its row before the first is zero.
    """
    cdef int first = loop.tile.child_start[block], count = loop.tile.child_start[block + 1] - first, lane
    cdef int seen = level.folded[block]
    cdef const int* slots = loop.tile.child_slots.data() + first
    cdef const int* end = slots + count
    cdef number* p = <number*>level.sequences.data() + first
    cdef number lam = lifted(values, loop.lam), skipped, above
    cdef number s[LANES]
    cdef number r[LANES]
    cdef number total[LANES]
    if count == 0:
        return
    level.folded[block] = position + 1
    skipped = like(values, loop.lam_powers[position - seen])  # row children with no match only decay P
    for lane in range(LANES):
        total[lane] = r[lane] = s[lane] = below[slots[lane]]
    slots += LANES
    while slots != end:
        for lane in range(LANES):
            s[lane] = below[slots[lane]]
        if seen:
            for lane in range(LANES):
                above = times(skipped, p[lane])
                s[lane] = plus(s[lane], times(s[lane], above))
                if not is_last:
                    p[lane] = plus(r[lane], times(lam, above))
        elif not is_last:
            for lane in range(LANES):
                p[lane] = r[lane]
        for lane in range(LANES):
            total[lane] = plus(total[lane], s[lane])
            r[lane] = plus(s[lane], times(lam, r[lane]))
        slots += LANES
        p += LANES
    for lane in range(LANES):
        values[block * LANES + lane] = plus(values[block * LANES + lane], times(scale, total[lane]))
