# Partial trees: nodes match by label, through every common subsequence of their children.
#
#     D = mu * similarity * (lam^2 + the sum of S over child i of the row node and child j of the subtree)
#     S[i][j] = D(child i, child j) * (1 + P[i-1][j-1])
#     P[i][j] = the sum of lam^(i - i') * lam^(j - j') * S[i'][j'] over i' <= i and j' <= j
#
# The first term of D is the same for a whole group, and is kept as its constant. S is zero unless the two children
# match, so each row child goes through only the bundles of edges that lead to a group that it matched.

cdef int list_powers(Loop loop, int highest) except -1:
    cdef Wide* kind = NULL
    cdef Wide power
    while loop.wide_powers.size() <= <size_t>highest:
        power = from_double(kind, 1)
        if not loop.wide_powers.empty():
            power = times(loop.wide_powers.back(), from_double(kind, loop.lam))
        loop.wide_powers.push_back(power)
        loop.powers.push_back(min(as_double(power), DBL_MAX))  # finite, or a sum of zero would turn into NaN
    return 0


cdef inline const number* powers_of_lam(Loop loop, number* kind) noexcept nogil:
    if number is double:
        return loop.powers.data()
    else:
        return loop.wide_powers.data()


cdef inline int start_partial(Loop loop, number* kind, const Node* node, Vector* own) except -1 nogil:
    cdef number* values = <number*>own.values.data()
    cdef number* constants = <number*>own.constants.data()
    cdef number alone = times(from_double(kind, loop.lam), from_double(kind, loop.lam))
    cdef number terminal = from_double(kind, loop.word)
    cdef number constant
    cdef number mu = from_double(kind, loop.mu)
    cdef Match* match
    cdef int leaf_slot
    cdef size_t i
    own.factor = as_wide(mu)
    find_matches(loop, node, own)
    for i in range(own.matches.size()):
        match = &own.matches[i]
        own.match_numbers[match.group] = i + 1
        leaf_slot = loop.tile.groups[match.group].leaf_slot
        constant = times(alone, times(mu, from_double(kind, match.similarity)))
        if node.role != LEAF or not match.begin <= leaf_slot < match.end:
            constants[match.group] = constant
        elif match.end == match.begin + 1:  # two leaves have the terminal factor too
            constants[match.group] = times(constant, terminal)
        else:  # and here that tells the leaf from the other subtrees with its label
            fill_values(values + match.begin, alone, match.end - match.begin)
            values[leaf_slot] = times(alone, terminal)
            note_written(match, match.begin, match.end)
    return 0


cdef int fold_partial(
    Loop loop, number* kind, Vector* own, Vector* child, int position, bint is_last, Level* level
) except -1 nogil:
    """Take the recurrence one row further."""
    cdef size_t i
    if own.matches.empty() or child.matches.empty():
        return 0
    find_shared_bundles(loop, own, child)
    # P must be read in all bundles before this child changes it in any.
    if not level.started_bundles.empty():
        for i in range(loop.scratch.shared.size()):
            sum_earlier_siblings(loop, kind, &loop.scratch.shared[i], position, level)
    for i in range(loop.scratch.shared.size()):
        fold_bundle(loop, kind, own, child, &loop.scratch.shared[i], position, is_last, level)
    if not loop.tile.edges.broad_nodes.empty():
        fold_broad_nodes(loop, kind, own, child, position, level)
    return 0


cdef inline int find_shared_bundles(Loop loop, Vector* own, Vector* child) except -1 nogil:
    """List the bundles from a group that the node matched to a group that its child matched.

    A tag has a bundle for each of its words, and a word very few, so the search starts from the side that has fewer.
    """
    loop.scratch.shared.clear()
    if count_bundles(loop.tile.edges.bundles_below, own) <= count_bundles(loop.tile.edges.bundles_above, child):
        return keep_shared_bundles(loop, loop.tile.edges.bundles_below, own, own, child)
    return keep_shared_bundles(loop, loop.tile.edges.bundles_above, child, own, child)


cdef inline int count_bundles(Lists by_group, Vector* side) noexcept nogil:
    cdef int count = 0
    cdef size_t i
    for i in range(side.matches.size()):
        count += by_group.length(side.matches[i].group)
    return count


cdef inline int keep_shared_bundles(
    Loop loop, Lists by_group, Vector* side, Vector* own, Vector* child
) except -1 nogil:
    cdef const Bundle* bundle
    cdef int group, k, bundle_number, match, end_edge
    cdef size_t i
    for i in range(side.matches.size()):
        group = side.matches[i].group
        for k in range(by_group.starts[group], by_group.starts[group + 1]):
            bundle_number = by_group.values[k]
            bundle = &loop.tile.edges.bundles[bundle_number]
            match = own.match_numbers[bundle.parent_group] - 1
            if match >= 0 and child.match_numbers[bundle.child_group]:
                end_edge = end_of_bundle(loop, bundle_number, own.matches[match].end)
                loop.scratch.shared.push_back(SharedBundle(bundle_number, match, end_edge, follows=False))
    return 0


cdef inline int end_of_bundle(Loop loop, int bundle_number, int end_slot) noexcept nogil:
    """The end of those of a bundle's edges whose parents occur in the columns that count."""
    cdef const Bundle* bundle = &loop.tile.edges.bundles[bundle_number]
    cdef const int* parent_slots = loop.tile.edges.parent_slots.data()
    if loop.columns == loop.tile.n_trees:
        return bundle.end_edge
    return advance(&loop.reach.edges[bundle_number], parent_slots, bundle.first_edge, bundle.end_edge, end_slot)


cdef inline int end_of_run(Loop loop, int run_number, int end_edge) noexcept nogil:
    """The same for a run's pairs."""
    cdef const PairRun* run = &loop.tile.edges.runs[run_number]
    cdef const int* later_edges = loop.tile.edges.later_edges.data()
    if loop.columns == loop.tile.n_trees:
        return run.end_pair
    return advance(&loop.reach.pairs[run_number], later_edges, run.first_pair, run.end_pair, end_edge)


cdef inline void sum_earlier_siblings(
    Loop loop, number* kind, SharedBundle* shared, int position, Level* level
) noexcept nogil:
    """Give each edge of a bundle its P, from the earlier edges of its parent that earlier row children matched."""
    cdef const int* run_start = &loop.tile.edges.runs_into.starts[shared.bundle]
    cdef const number* powers = powers_of_lam(loop, kind)
    cdef int i, run, folds, first, count
    for i in range(run_start[0], run_start[1]):
        run = loop.tile.edges.runs_into.values[i]
        folds = level.bundle_folds[loop.tile.edges.runs[run].earlier_bundle]
        if folds == 0:
            continue
        first = loop.tile.edges.runs[run].first_pair
        count = end_of_run(loop, run, shared.end_edge) - first
        at_width(
            loop.width,
            sum_pairs[number],
            <number*>loop.scratch.earlier.data(),
            <number*>level.edge_sums.data(),
            loop.tile.edges.earlier_edges.data() + first,
            loop.tile.edges.later_edges.data() + first,
            loop.tile.edges.gaps.data() + first,
            powers,
            powers[position - folds],
            count,
        )
        shared.follows = True
        loop.work += count


cdef inline int fold_bundle(
    Loop loop,
    number* kind,
    Vector* own,
    Vector* child,
    const SharedBundle* shared,
    int position,
    bint is_last,
    Level* level,
) except -1 nogil:
    """Add each edge's S to its parent's value, and keep it for the later children."""
    cdef const Bundle* bundle = &loop.tile.edges.bundles[shared.bundle]
    cdef int first = bundle.first_edge
    cdef int count = shared.end_edge - first
    if count == 0:
        return 0
    cdef const int* parent_slots = loop.tile.edges.parent_slots.data() + first
    cdef int folds = level.bundle_folds[shared.bundle]
    cdef Keeping keeping = ADD_TO_SUMS if folds else START_SUMS
    if is_last:
        keeping = KEEP_NOTHING
    at_width(
        loop.width,
        sum_edges[number],
        <number*>own.values.data(),
        parent_slots,
        <number*>child.values.data(),
        loop.tile.edges.child_slots.data() + first,
        from_wide(kind, child.factor),
        (<number*>child.constants.data())[bundle.child_group],
        shared.follows,
        <number*>loop.scratch.earlier.data() + first,
        keeping,
        <number*>level.edge_sums.data() + first,
        powers_of_lam(loop, kind)[position + 1 - folds],
        count,
    )

    note_written(&own.matches[shared.match], parent_slots[0], parent_slots[count - 1] + 1)
    loop.work += count
    if not is_last:
        level.bundle_folds[shared.bundle] = position + 1
        if folds == 0:
            level.started_bundles.push_back(shared.bundle)
    return 0


cdef inline void finish_partial(number* kind, Vector* own, Level* level) noexcept nogil:
    """Weigh the values by similarity, and end the recurrence. Sums that have seen no child are never read."""
    cdef number* values = <number*>own.values.data()
    cdef const Match* match
    cdef size_t i
    cdef int slot, started
    for i in range(own.matches.size()):
        match = &own.matches[i]
        if match.similarity != 1:
            for slot in range(match.written_begin, match.written_end):
                values[slot] = times(values[slot], from_double(kind, match.similarity))

    for started in level.started_bundles:
        level.bundle_folds[started] = 0
    for started in level.started_segments:
        level.segment_folds[started] = 0
    level.started_bundles.clear()
    level.started_segments.clear()
