"""The kernel loop: a row tree against every tree of a tile at once.

A tile stores each distinct subtree of its trees once, in a *slot*. Subtrees that can match the same nodes are
neighbours, and form a *group*. Here is the subset-tree kernel's tile of three trees:

    tree 0   (NP (D a) (N dog))
    tree 1   (NP (D a) (N cat))
    tree 2   (NP (D the) (N dog))

    slot            0        1         2      3      4       5         6
    subtree         (D a)    (N dog)   NP     NP     NP      (N cat)   (D the)
    group           D -> a   N -> dog  '-- NP -> D N --'     N -> cat  D -> the
    child slots                        0, 1   0, 5   6, 1
    in trees        0, 1     0, 2      0      1      2       1         2

Going up the row tree, each node gets a *vector*: its D with the subtree in each slot. Only the groups that it matches
are touched, and the rest stays zero. For the row (NP (D a) (N dog)) with lam = 0.4, an NP's D is
0.4 * (1 + the first child's vector at the first child slot) * (1 + the same for the second):

    (D a)           0.4      .         .      .      .       .         .
    (N dog)         .        0.4       .      .      .       .         .
    NP              .        .         0.784  0.56   0.56    .         .

The vectors are summed, and each slot's sum is added to the trees that have its subtree. That is the row:

    tree 0   0.4 + 0.4 + 0.784 = 1.584
    tree 1   0.4 + 0.56        = 0.96
    tree 2   0.4 + 0.56        = 0.96

This file has the walk up the row tree. The files that it includes have the rest:

    _memory.pxi              the working memory
    _inner_loops.pxi         the innermost loops, which get the CPU's widest vector instructions
    _matching.pxi            which groups a node matches, by its key or by the similarity of words
    _subset_trees.pxi        the vector of a node that matches by production
    _common_productions.pxi  the same where many trees have the production
    _partial_trees.pxi       the vector of a node that matches by label
    _broad_nodes.pxi         the same against subtrees with very many children
    _sums.pxi                from vectors to the row
    _output.pxi              from rows to the matrix

All of it is compiled twice, for doubles and for `Wide` numbers. Working memory is all zero when it is not in use.
The caller owns the output, and gives each thread its own `Loop`.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.float cimport DBL_MAX
from libc.math cimport NAN
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset
from libcpp.vector cimport vector

from stk._core._edges cimport BroadNode, Bundle, Child, Edges, Link, PairRun, link_key
from stk._core._forest cimport BY_LABEL, BY_PRODUCTION, INNER, LEAF, PRETERMINAL, Forest, Node, Probe
from stk._core._table cimport Lists, Table, mix
from stk._core._tile cimport Group, Occurrence, Tile
from stk._core._wide cimport Wide, as_double, as_wide, from_double, from_wide, is_zero, number, plus, times, zero

from concurrent.futures import CancelledError

include "_core/_memory.pxi"


cdef extern from "<cfenv>" nogil:
    int FE_UNDERFLOW
    int feclearexcept(int flags)
    int fetestexcept(int flags)


cdef extern from "stk/_core/widths.h" nogil:
    int widest_width()
    void at_width(...)
    void gather_four(double* target, const double* source, Py_ssize_t stride)
    void prefetch(const void* address)


cdef enum:
    LEVELS = 32  # a child that is not the largest has under half of its parent's nodes
    WORK_BETWEEN_POLLS = 1 << 23

#: The vector instructions that this CPU can run, from the narrowest to the widest.
WIDTHS = ("baseline", "avx2", "avx512")[: widest_width() + 1]


@cython.final
cdef class Loop:
    """A kernel's constants, and one thread's working memory.

    The arguments are the fields of `stk._core.engine.Constants`, and one of `WIDTHS`. Each method takes `wide`, which
    chooses `Wide` numbers, and `cancelled`, a function that is asked now and then whether to stop. After an exception
    the memory is dirty, and the object must not be used again.
    """

    cdef double lam, mu, sigma, word, leaf
    cdef int width
    cdef vector[Wide] wide_powers  # of lam
    cdef vector[double] powers

    cdef Forest rows
    cdef Tile tile
    cdef bint by_label
    cdef int columns  # only the tile's first trees count, which matters below the diagonal
    cdef object cancelled
    cdef int64_t work  # since the last poll, in about the time of a multiplication

    cdef Level levels[LEVELS]
    cdef int levels_ready  # how many have memory for this tile
    cdef Sums sums
    cdef Reach reach
    cdef int first_node  # of the row in hand
    cdef vector[int] node_groups  # from that node on: the group with its key, or -1
    cdef PartialScratch scratch
    cdef SimilarWords similar
    cdef Table words_listed  # numbers the lists in `similar`

    cdef double* shares  # by row node, when they are asked for
    cdef Numbers tree_factors  # by column: the scales, or the weights of the shares

    def __init__(self, double lam, double mu, double sigma, double word, double leaf, str width):
        self.lam = lam
        self.mu = mu
        self.sigma = sigma
        self.word = word
        self.leaf = leaf
        self.width = WIDTHS.index(width)
        self.words_listed = Table()

    def fill(
        self,
        Forest rows not None,
        int begin,
        int end,
        Tile tile not None,
        const Wide[::1] row_scales,
        const Wide[::1] column_scales,
        double[:, ::1] out,
        bint symmetric,
        bint wide,
        cancelled,
    ):
        """Write scaled values for rows `begin` to `end`. If `symmetric`, only below the diagonal, and mirrored."""
        cdef bint rows_fit = 0 <= begin <= end <= rows.n_trees == row_scales.shape[0] == out.shape[0]
        cdef bint columns_fit = tile.forest.n_trees == column_scales.shape[0] == out.shape[1]
        if not (rows_fit and columns_fit) or (symmetric and tile.forest is not rows):
            raise ValueError("the forests, scales and output do not fit together")
        cdef Matrix matrix = Matrix(&out[0, 0], out.shape[1], &row_scales[0], &column_scales[0], symmetric)
        self.take_up(rows, tile, cancelled)
        with nogil:
            if wide:
                fill_rows(self, <Wide*>NULL, begin, end, &matrix)
            else:
                fill_rows(self, <double*>NULL, begin, end, &matrix)

    def pairs(
        self, Forest rows not None, Forest columns not None, int begin, int end, Wide[::1] out, bint wide, cancelled
    ):
        """Write the raw value of each row tree with the column tree at the same position.

        In doubles, a tree's value with itself is NaN where it cannot be trusted.
        """
        cdef int tree
        if not 0 <= begin <= end <= rows.n_trees == columns.n_trees == out.shape[0]:
            raise ValueError("the forests and output do not fit together")
        self.take_up(rows, Tile(columns), cancelled)
        # A product over children may underflow on its way, although later factors would have brought it back.
        cdef bint watches_underflow = rows is columns and rows.grouping == BY_PRODUCTION and not wide
        with nogil:
            feclearexcept(FE_UNDERFLOW)
            for tree in range(begin, end):
                self.tile.index(tree, 1)
                self.similar.is_stale = True
                if wide:
                    compare_pair(self, <Wide*>NULL, tree, &out[tree])
                else:
                    compare_pair(self, <double*>NULL, tree, &out[tree])
                if watches_underflow and fetestexcept(FE_UNDERFLOW):
                    out[tree].fraction = NAN
                    feclearexcept(FE_UNDERFLOW)

    def attribute(
        self, Forest row not None, Tile tile not None, const Wide[::1] weights, double[::1] out, bint wide, cancelled
    ):
        """Add to `out` what each node of a one-tree forest gives to the sum over column trees of weight * K."""
        if not (row.n_trees == 1 and out.shape[0] == row.n_nodes and tile.forest.n_trees == weights.shape[0]):
            raise ValueError("the forests, weights and output do not fit together")
        self.take_up(row, tile, cancelled)
        self.shares = &out[0]
        with nogil:
            if wide:
                share_out(self, <Wide*>NULL, &weights[0])
            else:
                share_out(self, <double*>NULL, &weights[0])
        self.shares = NULL

    cdef take_up(self, Forest rows, Tile tile, cancelled):
        if rows is not self.rows or tile is not self.tile:
            self.similar.is_stale = True
        self.rows = rows
        self.tile = tile
        self.by_label = rows.grouping == BY_LABEL
        self.cancelled = cancelled
        if self.by_label:
            list_powers(self, max(rows.largest_arity, tile.forest.largest_arity))

    cdef int poll(self) except -1 with gil:
        self.work = 0
        PyErr_CheckSignals()
        if self.cancelled():
            raise CancelledError
        return 0


cdef int make_room(Loop loop, number* kind) except -1 nogil:
    """Fit the working memory to the tile. A level gets its own when it is first used."""
    loop.levels_ready = 0
    loop.columns = loop.tile.n_trees
    fit_sums(&loop.sums, kind, loop.tile)
    if loop.by_label:
        fit_scratch(&loop.scratch, kind, loop.tile.edges)
    return 0


cdef int compare_pair(Loop loop, number* kind, int tree, Wide* out) except -1 nogil:
    """Write the raw value of a row tree with the tile's only tree."""
    make_room(loop, kind)
    cdef number* row = compare(loop, kind, tree)
    out[0] = as_wide(row[0])
    row[0] = zero(kind)
    return 0


cdef int share_out(Loop loop, number* kind, const Wide* weights) except -1 nogil:
    make_room(loop, kind)
    load_tree_factors(loop, kind, weights)
    compare(loop, kind, 0)
    return 0


cdef number* compare(Loop loop, number* kind, int tree) except NULL nogil:
    """The raw values of one row tree. The caller must set them to zero again."""
    cdef int root = loop.rows.tree_start[tree + 1] - 1
    loop.work += loop.columns
    look_up_groups(loop, tree)
    retire(loop, kind, evaluate(loop, kind, root, 0))
    return finish_row(loop, kind)


cdef Vector* evaluate(Loop loop, number* kind, int top, int depth) except NULL nogil:
    """Add the nodes below `top` to the sums, and return the vector of `top`.

    This climbs the path of largest children and calls itself for the others only, so that both
    its depth and the number of live vectors are logarithmic in the tree's size.
    """
    cdef const Node* nodes = loop.rows.nodes.data()
    cdef const Node* node
    cdef Level* level = &loop.levels[depth]
    cdef Vector* own = &level.first
    cdef Vector* largest = &level.second
    cdef Vector* child
    cdef int child_at, position
    cdef int at = top
    if depth == loop.levels_ready:
        fit_level(level, kind, loop.tile)
        loop.levels_ready += 1
    while nodes[at].arity:
        at = nodes[at].largest_child

    while True:
        node = nodes + at
        own.node = at
        if loop.by_label:
            start_partial(loop, kind, node, own)
        else:
            start_production(loop, kind, node, own)

        for position in range(node.arity):
            child_at = loop.rows.children[node.first_child + position]
            child = largest if child_at == node.largest_child else evaluate(loop, kind, child_at, depth + 1)
            if loop.by_label:
                fold_partial(loop, kind, own, child, position, position + 1 == node.arity, level)
            elif node.role == INNER:
                fold_production(loop, kind, own, child, position, nodes[child_at].role == LEAF)
            retire(loop, kind, child)

        if loop.by_label:
            finish_partial(kind, own, level)
        else:
            finish_production(loop, kind, own)
        loop.work += 32
        if loop.work > WORK_BETWEEN_POLLS:
            loop.poll()
        if at == top:
            return own
        own, largest = largest, own
        at = node.parent


include "_core/_inner_loops.pxi"
include "_core/_matching.pxi"
include "_core/_subset_trees.pxi"
include "_core/_common_productions.pxi"
include "_core/_partial_trees.pxi"
include "_core/_broad_nodes.pxi"
include "_core/_sums.pxi"
include "_core/_output.pxi"
