# The partial-tree recurrence against broad nodes, which goes through their children in order:
#
#     R[i][j] = S[i][j] + lam * R[i][j-1]
#     P[i][j] = R[i][j] + lam * P[i-1][j]
#
# Each segment keeps the P of its own children only. A row child then skips the segments where it matches nothing,
# taking only their last P along. Two nodes with n distinct children each thus cost n ** 1.5, and not n ** 2.

cdef int fold_broad_nodes(
    Loop loop, number* kind, Vector* own, Vector* child, int position, Level* level
) except -1 nogil:
    cdef TouchedNode touched
    touch_segments(loop, own)
    for touched in loop.scratch.touched_nodes:
        loop.scratch.is_node_touched[touched.node] = False
        fold_broad_node(loop, kind, own, child, touched, position, level)
    loop.scratch.touched_nodes.clear()
    return 0


cdef inline int touch_segments(Loop loop, Vector* own) except -1 nogil:
    """Mark the segments that hold a match for the row child, and list their nodes."""
    cdef const int* starts = loop.tile.edges.segments_in.starts.data()
    cdef SharedBundle shared
    cdef int k, segment, node
    for shared in loop.scratch.shared:
        for k in range(starts[shared.bundle], starts[shared.bundle + 1]):
            segment = loop.tile.edges.segments_in.values[k]
            node = loop.tile.edges.segment_nodes[segment]
            if loop.tile.edges.broad_nodes[node].slot >= own.matches[shared.match].end:
                break
            loop.scratch.is_segment_touched[segment] = True
            if not loop.scratch.is_node_touched[node]:
                loop.scratch.is_node_touched[node] = True
                loop.scratch.touched_nodes.push_back(TouchedNode(node, shared.match))
    return 0


cdef inline int fold_broad_node(
    Loop loop, number* kind, Vector* own, Vector* child, TouchedNode touched, int position, Level* level
) except -1 nogil:
    cdef const BroadNode* node = &loop.tile.edges.broad_nodes[touched.node]
    cdef const Child* children = &loop.tile.edges.broad_children[node.first_child]
    cdef const number* powers = powers_of_lam(loop, kind)
    cdef number* sums = <number*>level.broad_sums.data() + node.first_child
    cdef number total = zero(kind)
    cdef number before = zero(kind)  # P of the children before the segment
    cdef number at_end, row_decay
    cdef int segment = node.first_segment
    cdef int begin = 0
    cdef int length, folds
    while begin < node.arity:
        length = min(node.segment_length, node.arity - begin)
        folds = level.segment_folds[segment]
        row_decay = powers[position - folds]  # for the row children that matched nothing here
        at_end = times(row_decay, sums[begin + length - 1]) if folds else zero(kind)
        if loop.scratch.is_segment_touched[segment]:
            loop.scratch.is_segment_touched[segment] = False
            if folds == 0:
                fill_values(sums + begin, zero(kind), length)
                level.started_segments.push_back(segment)
            total = plus(total, fold_segment(loop, child, children + begin, sums + begin, length, before, row_decay))
            level.segment_folds[segment] = position + 1
        before = plus(at_end, times(powers[length], before))
        begin += length
        segment += 1

    cdef Match* match = &own.matches[touched.match]
    cdef number* values = <number*>own.values.data()
    values[node.slot] = plus(values[node.slot], total)
    note_written(match, node.slot, node.slot + 1)
    return 0


cdef inline number fold_segment(
    Loop loop, Vector* child, const Child* children, number* sums, int length, number before, number row_decay
) noexcept nogil:
    """Bring a segment's P up to this row child, and return the sum of its S."""
    cdef const number* below = <number*>child.values.data()
    cdef const number* constants = <number*>child.constants.data()
    cdef number factor = from_wide(sums, child.factor)
    cdef number lam = from_double(sums, loop.lam)
    cdef number total = zero(sums)
    cdef number r = zero(sums)
    cdef number above = zero(sums)  # the segment's P[i-1][j-1]
    cdef number s
    cdef int j
    for j in range(length):
        s = plus(constants[children[j].group], times(factor, below[children[j].slot]))
        s = plus(s, times(s, plus(before, above)))
        total = plus(total, s)
        r = plus(s, times(lam, r))
        above = times(row_decay, sums[j])
        sums[j] = plus(r, times(lam, above))
        before = times(lam, before)
    loop.work += 4 * length
    return total
