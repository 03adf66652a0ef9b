import _thread
import argparse
import ast
import inspect
import signal
import threading
from decimal import Decimal
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from strategies import DEFAULT_KERNELS

import stk
from stk import Tree


def chain(labels):
    return Tree.from_postorder(["x", *labels], [0] + [1] * len(labels))


def fan(words):
    return Tree("S", [Tree("W", [str(word)]) for word in words])


@pytest.mark.parametrize("kernel", DEFAULT_KERNELS, ids=repr)
def test_a_chain_100_000_deep(kernel):
    labels = [f"A{i}" for i in range(100_000)]
    gram = kernel.gram([chain(labels), chain(labels), chain(labels[50:])])
    assert gram[0, 1] == pytest.approx(1, rel=1e-10)
    assert 0 <= gram[0, 2] < 1 + 1e-10


def test_a_deep_chain_of_one_label_against_a_short_one():
    # (A x) gives 1; at lam = 1 a pair of inner nodes gives the smaller height, less 1 unless the heights are equal.
    value = stk.SubsetTreeKernel(lam=1, normalize=False).paired([chain("A" * 3)], [chain("A" * 20_000)])
    assert value[0] == 1 + (2 + 19_998 * 1) + (1 + 3 + 19_997 * 2)


def test_normalised_values_are_right_past_the_range_of_a_double():
    first, second, small = fan(range(2000)), fan([*range(1997), "a", "b", "c"]), fan([1])
    own = 2**2000 + 2000
    gram = stk.SubsetTreeKernel(lam=1).gram([first, small, second])
    assert gram[0, 2] == gram[2, 0] == pytest.approx((2**1997 + 1997) / own, rel=1e-12)
    assert gram[1, 0] == pytest.approx(float(1 / (Decimal(own) * 3).sqrt()), rel=1e-12, abs=0)


def test_normalised_values_are_right_below_the_range_of_a_double():
    kernel = stk.SemanticTreeKernel(0.1, 0.1, sigma=0, leaves=False, features=())
    labels = [f"A{i}" for i in range(600)]
    # Every node weighs 0.1 ** 600, and a second root pushes the other tree one level down.
    value = kernel.gram([chain(labels)], [chain([*labels, "top"])])[0, 0]
    assert value == pytest.approx((600 / 601) ** 0.5, rel=1e-10)


def test_a_product_that_underflows_on_its_way_is_right():
    # The first 200 children bring the root's product down to 1e-600, and the other 200 bring it back up.
    small = [Tree(f"A{i}", ["x"]) for i in range(200)]
    large = [Tree(f"B{i}", [Tree(f"C{i}", [Tree(f"D{i}", [Tree(f"E{i}", ["x"])])])]) for i in range(200)]
    kernel = stk.SemanticTreeKernel(100, 1, sigma=0, gamma=1e-5, leaves=False, features=(), normalize=False)
    below = 200 * (1e-3 + 1e-3 + 1e-1 + 1e1 + 1e3)
    assert kernel.diag([Tree("S", small + large)])[0] == pytest.approx(100 + below, rel=1e-12)


def test_one_node_with_200_000_distinct_children():
    count = 200_000
    words = Tree.from_postorder([*map(str, range(count)), "S"], [0] * count + [count])
    leaf = 0.4**3
    total = sequences = 0
    for _ in range(count):  # only the diagonal of S is not zero
        ending_here = leaf * (1 + sequences)
        sequences = ending_here + 0.4**2 * sequences
        total += ending_here
    expected = count * leaf + 0.4 * (0.4**2 + total)
    assert stk.PartialTreeKernel(normalize=False).diag([words])[0] == pytest.approx(expected, rel=1e-10)


def test_only_raw_values_that_overflow_are_refused():
    kernel, huge = stk.SubsetTreeKernel(lam=1, normalize=False), fan(range(2000))
    assert kernel.gram([huge], [fan([1])])[0, 0] == 1
    for call in (kernel.gram, kernel.diag, lambda trees: kernel.gram(trees, list(trees))):
        with pytest.raises(OverflowError, match=r"tree 1 .* lower lam"):
            call([fan([1]), huge])
    with pytest.raises(ValueError, match=r"example 1 .* single precision"):
        stk.TreeKernelSVC(kernel).fit([fan([1]), fan(range(200))], ["a", "b"])


@pytest.mark.parametrize("kernel", DEFAULT_KERNELS, ids=repr)
def test_wide_nodes_and_whole_modules(kernel):
    module = ast.parse(inspect.getsource(argparse))
    shorter = ast.Module(module.body[:-1], [])
    trees = [stk.as_tree(module), stk.as_tree(shorter), fan(range(2000)), fan(range(1, 2001))]
    gram = clone(kernel).set_params(lam=1).gram(trees)
    assert np.isfinite(gram).all()
    assert gram.min() >= 0 and gram.max() <= 1 + 1e-9
    assert_allclose(clone(kernel).set_params(lam=1).gram(trees[2:], trees), gram[2:], rtol=1e-10)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_the_loop(n_jobs, request):
    # A shell's background jobs start with Ctrl-C ignored.
    request.addfinalizer(
        partial(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
    )
    hours_of_work = [chain("A" * 2_000_000)] * 2
    threads = threading.active_count()
    timer = threading.Timer(0.7, _thread.interrupt_main)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        stk.SubsetTreeKernel(n_jobs=n_jobs).gram(hours_of_work)
    timer.join()
    assert threading.active_count() <= threads
