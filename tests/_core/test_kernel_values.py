import random

import numpy as np
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import clone
from strategies import DEFAULT_KERNELS, KERNELS, VECTORS, random_trees, trees

import stk
from stk._core import engine
from stk._kernel import WIDTHS

DOG, CAT = "(NP (D a) (N dog))", "(NP (D a) (N cat))"
forests = st.lists(trees(), min_size=1, max_size=4)


@pytest.mark.parametrize("name", KERNELS)
@given(drawn=st.data(), rows=forests, columns=forests)
def test_every_call_agrees_with_the_twin(name, drawn, rows, columns):
    kernel, both = drawn.draw(KERNELS[name]), rows + columns
    expected = twins.gram(kernel, both, both)
    assert_allclose(kernel.gram(both), expected, rtol=1e-12)
    assert_allclose(kernel.gram(rows, columns), expected[: len(rows), len(rows) :], rtol=1e-12)
    assert_allclose(kernel.diag(both), expected.diagonal(), rtol=1e-12)
    assert_allclose(kernel.paired(both, both[::-1]), expected[:, ::-1].diagonal(), rtol=1e-12)


@pytest.mark.parametrize("name", KERNELS)
@given(drawn=st.data(), forest=forests)
def test_wide_numbers_agree_with_doubles(name, drawn, forest):
    kernel = drawn.draw(KERNELS[name])
    expected = kernel.gram(forest)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "_SAFE_VALUE", 3)
        assert_allclose(kernel.gram(forest), expected, rtol=1e-12)
        assert_allclose(kernel.gram(forest, forest[::-1]), expected[:, ::-1], rtol=1e-12)
        assert_allclose(kernel.paired(forest, forest[::-1]), expected[:, ::-1].diagonal(), rtol=1e-12)


@pytest.mark.parametrize("kind", [stk.SubsetTreeKernel, stk.SubtreeKernel])
@given(a=trees(6), b=trees(6), lam=st.floats(0.1, 1))
def test_kernels_count_fragments(kind, a, b, lam):
    b = stk.Tree("NP", [*a.children[:2], b])
    first, second = (twins.fragments(tree, kind is stk.SubtreeKernel) for tree in (a, b))
    expected = sum(count * second[fragment] * lam ** fragment[1] for fragment, count in first.items())
    assert kind(lam, normalize=False).gram([a], [b])[0, 0] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    "kernel",
    [
        *DEFAULT_KERNELS,
        stk.SubsetTreeKernel(leaves=True),
        stk.SemanticTreeKernel(sigma=1, leaves=False, vectors=VECTORS),
        stk.SemanticTreeKernel(sigma=0, kappa=0.01),
        stk.SmoothedPartialTreeKernel(lam=1.2, terminal_factor=0.3, vectors=VECTORS),
    ],
    ids=repr,
)
def test_values_do_not_depend_on_company_order_tiles_or_threads(kernel, monkeypatch):
    rng = random.Random(0)
    forest = random_trees(rng, 400)
    kernel = clone(kernel).set_params(n_jobs=1)
    whole = kernel.gram(forest)
    assert (whole == whole.T).all()
    assert_allclose(whole[-3:, ::40], twins.gram(kernel, forest[-3:], forest[::40]), rtol=1e-12)
    assert_allclose(kernel.paired(forest, forest[::-1]), whole[:, ::-1].diagonal(), rtol=1e-12)

    monkeypatch.setattr(engine, "TILE_NODES", 1500)
    monkeypatch.setattr(engine, "TASK_NODES", 700)
    monkeypatch.setattr(engine, "_PAIRS_WORTH_A_THREAD", 0)
    order = rng.sample(range(400), 400)
    shuffled = [forest[i] for i in order]
    kernel.set_params(n_jobs=3)
    assert_allclose(kernel.gram(shuffled), whole[np.ix_(order, order)], rtol=1e-12)
    assert_allclose(kernel.gram(shuffled[:90], forest), whole[order[:90]], rtol=1e-12)


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("kernel", DEFAULT_KERNELS, ids=repr)
def test_every_vector_width_agrees_with_the_twin(kernel, width, monkeypatch):
    monkeypatch.setattr(engine, "WIDTH", width)
    forest = random_trees(random.Random(1), 150, depth=2)
    expected = twins.gram(kernel, forest[-2:], forest[::6])
    gram = kernel.gram(forest)
    assert (gram == gram.T).all()
    assert_allclose(gram[-2:, ::6], expected, rtol=1e-12)
    assert_allclose(kernel.gram(forest[-2:], forest), gram[-2:], rtol=1e-12)
    assert_allclose(kernel.paired(forest, forest[::-1]), gram[:, ::-1].diagonal(), rtol=1e-12)


@pytest.mark.parametrize("kernel", DEFAULT_KERNELS, ids=repr)
def test_a_large_index_in_wide_numbers_agrees_with_doubles(kernel, monkeypatch):
    forest = random_trees(random.Random(2), 100)
    expected = kernel.gram(forest)
    monkeypatch.setattr(engine, "_SAFE_CONSTANT", 1)
    assert_allclose(kernel.gram(forest), expected, rtol=1e-12)


@pytest.mark.parametrize("lam", [0.4, 1, 1.1])
def test_broad_nodes_agree_with_the_recurrence(lam):
    rng = random.Random(0)
    shapes = [(3, 2), (7, 1), (12, 3), (16, 30), (17, 30), (40, 2), (70, 50), (100, 50)]  # children, and their labels
    forest = [
        stk.Tree("S", [stk.Tree(f"T{rng.randrange(labels)}", [rng.choice("ab")]) for _ in range(children)])
        for children, labels in shapes
    ]
    forest.append(stk.Tree("S", [forest[6], forest[2], forest[6]]))
    expected = np.array([[twins.partial_by_recurrence(a, b, lam, 0.7) for b in forest[:-1]] for a in forest[2::3]])
    kernel = stk.PartialTreeKernel(lam, 0.7, normalize=False)
    assert_allclose(kernel.gram(forest)[2::3, :-1], expected, rtol=1e-12)
    assert_allclose(kernel.gram(forest[:-1], forest[2::3]), expected.T, rtol=1e-12)


@pytest.mark.parametrize("name", KERNELS)
@given(drawn=st.data(), tree=trees(), others=forests)
def test_the_nodes_shares_sum_to_the_weighted_row(name, drawn, tree, others):
    kernel = drawn.draw(KERNELS[name])
    weights = np.array([1, -2, 0.5, 3])[: len(others)]
    driver = kernel.engine()
    shares = driver.shares(tree, driver.prepare(others), weights)
    row = kernel.gram([tree], others)[0]
    assert shares.shape == (tree.n_nodes,)
    assert shares.sum() == pytest.approx(row @ weights, abs=1e-12 * row.max())


def test_each_node_gets_the_share_of_the_fragments_that_start_there():
    driver = stk.SubsetTreeKernel(normalize=False).engine()
    columns = driver.prepare([stk.as_tree(CAT), *[stk.as_tree(f"(NP (D a) (N n{i}))") for i in range(39)]])
    shares = driver.shares(stk.as_tree(DOG), columns, np.full(40, -1 / 40))
    assert_allclose(shares, [0, -0.4, 0, 0, -0.56])


def test_a_lone_leaf_is_the_same_word_as_one_among_siblings():
    kernel = stk.SemanticTreeKernel(mu=1, normalize=False)
    assert kernel.gram(["(dog)"], ["(NP dog dog)", "(dog)"]).tolist() == [[2, 1]]


def test_a_tree_with_no_fragment_has_zero_with_any_other():
    kernel = stk.PartialTreeKernel(terminal_factor=0)
    assert kernel.gram(["(N)", "(N dog)"]).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        (stk.SubsetTreeKernel(), 0.96),
        (stk.SubsetTreeKernel(leaves=True), 1.36),
        (stk.SubtreeKernel(), 0.4),
        (stk.PartialTreeKernel(), 0.345334),
        (stk.SemanticTreeKernel(0.4, 1, sigma=1, leaves=False, features=()), 0.96),
        # (N dog) meets (N cat) at 0.4 * 0.5, and the NP is 0.4 * 1.4 * 1.2
        (stk.SemanticTreeKernel(0.4, 1, sigma=1, leaves=False, kappa=0.5), 0.4 + 0.2 + 0.672),
    ],
)
def test_values_worked_out_on_paper(kernel, expected):
    assert kernel.set_params(normalize=False).gram([DOG], [CAT])[0, 0] == pytest.approx(expected, rel=2e-6)


@pytest.mark.parametrize("kernel", DEFAULT_KERNELS, ids=repr)
def test_lone_leaves_and_empty_lists(kernel):
    assert_allclose(kernel.gram(["(x)", "(y)", "(x)"]), [[1, 0, 1], [0, 1, 0], [1, 0, 1]])
    assert kernel.gram([]).shape == (0, 0)
    assert kernel.gram([DOG], []).shape == (1, 0)
    assert kernel.gram([], [DOG]).shape == (0, 1)
    assert kernel.diag([]).shape == kernel.paired([], []).shape == (0,)


@pytest.mark.parametrize("kernel", DEFAULT_KERNELS, ids=repr)
def test_labels_with_the_same_bytes_differ(kernel):
    assert kernel.gram(["(ab ab)"], ["(\u6261 \u6261)"])[0, 0] == 0


@pytest.mark.parametrize("name", KERNELS)
@given(drawn=st.data(), a=trees(3), b=trees(4))
def test_fragments_sum_to_the_kernel(name, drawn, a, b):
    kernel, b = drawn.draw(KERNELS[name]), stk.Tree(a.label, [*a.children[:1], b, *a.children[1:]])
    weights = [weight for _, weight in kernel.fragments(a, b, top=5000)]
    assert weights == sorted(weights, reverse=True)
    assert sum(weights) == pytest.approx(kernel.gram([a], [b])[0, 0], rel=1e-10)


def test_fragments_are_named():
    found = dict(stk.SubsetTreeKernel(normalize=False).fragments(DOG, CAT))
    assert found == pytest.approx({"(D a)": 0.4, "(NP (D) (N))": 0.4, "(NP (D a) (N))": 0.16})


@pytest.mark.parametrize(
    ("kernel", "trees", "message"),
    [
        (stk.SubsetTreeKernel(lam=0), [DOG], "lam must be a number above 0"),
        (stk.SubsetTreeKernel(lam=float("nan")), [DOG], "lam must be"),
        (stk.SemanticTreeKernel(kappa=2), [DOG], "kappa must be .* at most 1"),
        (stk.SemanticTreeKernel(features=["wordnte"]), [DOG], "did you mean 'wordnet'"),
        (stk.SemanticTreeKernel(features=["ne"]), [DOG], "cannot apply to ready-made trees"),
        (stk.SubsetTreeKernel(n_jobs=0), [DOG], "n_jobs"),
        (stk.SubsetTreeKernel(), [DOG, "Who is it?"], r"tree 1: .*Parser\(\).parse"),
        (stk.SubsetTreeKernel(), DOG, r"pass \[tree\]"),
        (stk.SubsetTreeKernel(), [None], "tree 0: NoneType"),
    ],
)
def test_bad_input_names_its_cause(kernel, trees, message):
    with pytest.raises((TypeError, ValueError), match=message):
        kernel.gram(trees)
