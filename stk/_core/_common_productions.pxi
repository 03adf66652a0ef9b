# Productions that many trees have, where a pass over the whole group for each child would be most of the work.
#
#     D = lam * sigma^arity * the product over the children of (1 + the child's D / sigma)
#
# The first part, the *base*, is all there is for most subtrees, and goes to the row as the group's dense row. The
# vector holds the product less 1. Each child raises it only in the parents of the subtrees that it matched, which
# the tile's links give, and adds the increase straight to the row.

cdef inline bint takes_links(Loop loop, const Match* match) noexcept nogil:
    """Dividing by a very small or large sigma could leave a double's range. Shares need each node's part by itself."""
    return loop.tile.groups[match.group].has_links and 1e-3 <= loop.sigma <= 1e3 and loop.shares == NULL


cdef inline int start_common(Loop loop, number* kind, const Node* node, Vector* own) except -1 nogil:
    cdef number base = from_double(kind, loop.lam)
    cdef int _
    for _ in range(node.arity):
        base = times(base, from_double(kind, loop.sigma))
    own.factor = as_wide(base)
    own.is_common = True
    cdef number decay = from_wide(kind, loop.rows.decay[node.depth])
    return add_dense_row(loop, loop.tile.groups[own.matches[0].group].dense_row, times(decay, base))


cdef inline void fold_common(Loop loop, number* kind, Vector* own, Vector* child, int position) noexcept nogil:
    cdef int slot
    if not child.matches.empty():
        fold_links(loop, kind, own, child, position, child.matches[0].begin)
    for slot in child.word_slots:
        fold_links(loop, kind, own, child, position, slot)


cdef inline void fold_links(
    Loop loop, number* kind, Vector* own, Vector* child, int position, int first_child_slot
) noexcept nogil:
    """Raise the subtrees whose child at this position is in the group that starts at `first_child_slot`."""
    cdef Match* match = &own.matches[0]
    cdef int found = loop.tile.links.numbers.find(link_key(match.group, position, first_child_slot))
    if found < 0:
        return
    cdef const int* trees = loop.tile.links.trees.data()
    cdef int begin = loop.tile.links.lists.starts[found]
    cdef int end = loop.tile.links.lists.starts[found + 1]
    if loop.columns < loop.tile.n_trees:
        end = advance(&loop.reach.links[found], trees, begin, end, loop.columns)

    cdef number* values = <number*>own.values.data()
    cdef number factor = times(from_wide(kind, child.factor), from_double(kind, 1 / loop.sigma))
    cdef const Node* node = &loop.rows.nodes[own.node]
    cdef number decay = from_wide(kind, loop.rows.decay[node.depth])
    cdef bint is_kept = node.parent >= 0 or position + 1 < node.arity
    at_width(
        loop.width,
        raise_parents[number],
        <number*>loop.sums.row.data(),
        values,
        <number*>child.values.data(),
        loop.tile.links.items.data() + begin,
        trees + begin,
        factor,
        factor if child.is_common else zero(kind),
        times(decay, from_wide(kind, own.factor)),
        not is_written(match),
        is_kept,
        end - begin,
    )
    if is_kept:
        values[loop.tile.n_slots] = zero(kind)  # where the links that are not a subtree's first have written
        note_written(match, match.begin, match.end)
    loop.work += 2 * (end - begin)


cdef inline void spell_out(Loop loop, number* kind, Vector* child) noexcept nogil:
    """Make a common production's D its factor times its values, for a parent that reads them so."""
    cdef Match* match = &child.matches[0]
    cdef number* values = <number*>child.values.data() + match.begin
    at_width(loop.width, add_constant[number], values, from_double(kind, 1), match.end - match.begin)
    note_written(match, match.begin, match.end)


cdef inline void retire_common(number* kind, Vector* own) noexcept nogil:
    """The row has its values already, so they are only cleared."""
    cdef const Match* match = &own.matches[0]
    if is_written(match):
        memset(<number*>own.values.data() + match.begin, 0, (match.end - match.begin) * sizeof(number))
    own.matches.clear()
    own.is_common = False
