# The loop's working memory. It only grows, and serves one tile after another.

ctypedef vector[double] Numbers  # room for doubles or for `Wide` numbers


cdef struct Match:
    int group
    int begin  # the group's slots that occur in the columns that count
    int end
    int written_begin  # those of them whose values may not be zero
    int written_end
    double similarity


cdef cppclass Vector:
    # A row node's D with the subtree in a slot is factor * values[slot] + constants[the slot's group].
    int node
    Wide factor
    bint is_common  # then D is factor * (1 + values[slot]); see `_common_productions.pxi`
    Numbers values
    Numbers constants  # only where nodes match by label
    vector[Match] matches
    vector[int] match_numbers  # by group, counted from 1; only where nodes match by label
    vector[int] word_slots  # in place of `matches` for a word that matches by similarity, and not by label


cdef cppclass Level:
    # What one call of `evaluate` needs.
    Vector first, second  # a node's and its largest child's, by turns

    # The partial-tree recurrence, for the node in hand.
    Numbers edge_sums  # by edge: S summed over the node's children so far, with their decay
    vector[int] bundle_folds  # by bundle: how many of those children its sums have seen
    vector[int] started_bundles
    Numbers broad_sums  # by child of a broad node: P, counting only its own segment
    vector[int] segment_folds
    vector[int] started_segments


cdef struct SharedBundle:
    int bundle
    int match  # the number of the row node's match with its parents
    int end_edge  # of those in the columns that count
    bint follows  # whether earlier siblings have matched too


cdef struct TouchedNode:
    int node
    int match


cdef cppclass PartialScratch:
    # What folding one child needs.
    vector[SharedBundle] shared
    Numbers earlier  # by edge: P of the children before it
    vector[TouchedNode] touched_nodes
    vector[char] is_node_touched
    vector[char] is_segment_touched


cdef cppclass Sums:
    # What a row's nodes have added so far.
    Numbers row  # by tree
    Numbers by_slot
    Numbers by_group  # constants
    vector[int] pending_ends  # by group: the end of its slots that count, or 0 if nothing waits
    vector[int] pending_groups
    Numbers by_dense_row
    vector[int] pending_dense_rows


cdef cppclass Reach:
    # Below the diagonal: how much of each list is known to lie in the columns that count, which only grow.
    vector[int] slots  # by group
    vector[int] links  # by list
    vector[int] edges  # by bundle
    vector[int] pairs  # by run


cdef enum Likeness:  # of a column word's place to the row word's
    SAME_TAG  # or both have none
    OTHER_TAG
    NO_TAG
    LIKENESSES


cdef struct SimilarWord:
    double similarity
    int group
    int slot
    int first_occurrence  # copies of the tile's, to keep the reading in one place
    int end_occurrence


cdef cppclass SimilarWords:
    # The groups that each word resembles in this tile, kept because words recur from row to row.
    vector[SimilarWord] entries
    vector[int] starts  # `LIKENESSES` lists for each word, one after another
    bint is_stale
    vector[double] by_group  # these three only while a word's lists are made
    vector[int] found
    vector[int] buckets


cdef inline int fit_numbers(Numbers* memory, number* kind, size_t count) except -1 nogil:
    count *= sizeof(number) // sizeof(double)
    if memory.size() < count:
        memory.resize(count)
    return 0


cdef inline int fit_integers(vector[int]* memory, size_t count) except -1 nogil:
    if memory.size() < count:
        memory.resize(count)
    return 0


cdef int fit_vector(Vector* own, number* kind, Tile tile) except -1 nogil:
    own.is_common = False
    fit_numbers(&own.values, kind, tile.n_slots + 1)
    if tile.forest.grouping == BY_LABEL:
        fit_numbers(&own.constants, kind, tile.groups.size())
        fit_integers(&own.match_numbers, tile.groups.size())
    return 0


cdef int fit_level(Level* level, number* kind, Tile tile) except -1 nogil:
    fit_vector(&level.first, kind, tile)
    fit_vector(&level.second, kind, tile)
    if tile.forest.grouping == BY_LABEL:
        fit_numbers(&level.edge_sums, kind, tile.edges.parent_slots.size())
        fit_integers(&level.bundle_folds, tile.edges.bundles.size())
        fit_numbers(&level.broad_sums, kind, tile.edges.broad_children.size())
        fit_integers(&level.segment_folds, tile.edges.segment_nodes.size())
    return 0


cdef int fit_scratch(PartialScratch* scratch, number* kind, Edges edges) except -1 nogil:
    fit_numbers(&scratch.earlier, kind, edges.parent_slots.size())
    scratch.is_node_touched.resize(edges.broad_nodes.size())
    scratch.is_segment_touched.resize(edges.segment_nodes.size())
    return 0


cdef int fit_sums(Sums* sums, number* kind, Tile tile) except -1 nogil:
    fit_numbers(&sums.row, kind, tile.n_trees)
    fit_numbers(&sums.by_slot, kind, tile.n_slots)
    fit_numbers(&sums.by_group, kind, tile.groups.size())
    fit_integers(&sums.pending_ends, tile.groups.size())
    fit_numbers(&sums.by_dense_row, kind, tile.n_dense_rows)
    return 0


cdef int rewind(Reach* reach, Tile tile) except -1 nogil:
    reach.slots.assign(tile.groups.size(), 0)
    if tile.forest.grouping == BY_LABEL:
        reach.edges.assign(tile.edges.bundles.size(), 0)
        reach.pairs.assign(tile.edges.runs.size(), 0)
    else:
        reach.links.assign(tile.links.numbers.size, 0)
    return 0
