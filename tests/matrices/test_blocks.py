import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import zarr
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from strategies import DEFAULT_KERNELS, VECTORS

import stk
from stk.matrices import blocks, files
from stk.matrices.stores import NumpyFile
from stk.utils import memory

KERNELS = [
    *DEFAULT_KERNELS,
    stk.SemanticTreeKernel(vectors=VECTORS),
    (stk.SubsetTreeKernel(normalize=False) + 2 * stk.PartialTreeKernel()) ** 2,
]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 16)
    monkeypatch.setattr(blocks, "_STORED_AT_ONCE", 5)


@pytest.fixture
def trees(parsed):
    return [*parsed[0][:48], stk.Tree("leaf"), parsed[0][3], stk.Tree("leaf")]


@pytest.fixture
def small_memory(monkeypatch):
    monkeypatch.setattr(memory, "_ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "usable_bytes", lambda: 3e6)


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: type(kernel).__name__)
@pytest.mark.parametrize("columns", [None, slice(20, None)], ids=["square", "oblong"])
def test_blocks_make_the_same_matrix_in_any_store(kernel, trees, columns, tmp_path):
    Y = columns and trees[columns]
    whole = kernel.gram(trees, Y)
    mapped = np.lib.format.open_memmap(tmp_path / "m.npy", "w+", np.float64, whole.shape)
    assert kernel.gram(trees, Y, out=mapped) is mapped
    stored = kernel.gram(trees, Y, out=zarr.create_array({}, shape=whole.shape, chunks=(7, 9), dtype="f8"))
    written = [kernel.gram(trees, Y, out=tmp_path / name) for name in ("a.npy", "a.zarr")]
    for matrix in (np.load(tmp_path / "m.npy"), stored, *written, kernel.lazy_gram(trees, Y, block=20).compute()):
        assert_allclose(matrix[:], whole, rtol=1e-12)
    single = kernel.gram(trees, Y, dtype="float32")
    assert single.dtype == np.float32 and np.allclose(single, whole, rtol=1e-6)


def test_blocks_of_pairs_and_of_nothing(trees, tmp_path):
    pairs, kernel = list(zip(trees, reversed(trees), strict=True)), stk.PreferenceKernel(stk.SubsetTreeKernel())
    assert_allclose(kernel.lazy_gram(pairs, block=20).compute(), kernel.gram(pairs), atol=1e-12)
    assert stk.SubsetTreeKernel().gram([], trees, out=tmp_path / "a.npy").shape == (0, len(trees))


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: type(kernel).__name__)
@pytest.mark.parametrize("k", [1, 5, 100])
def test_nearest_is_the_top_of_each_row(kernel, trees, k):
    for Y in (None, trees[10:]):
        matrix = kernel.gram(trees, Y, out=np.empty((len(trees), len(Y or trees))))
        if Y is None:
            np.fill_diagonal(matrix, -np.inf)
        order = np.argsort(-matrix, axis=1, kind="stable")[:, : min(k, matrix.shape[1] - (Y is None))]
        similarities, positions = kernel.nearest(trees, Y, k)
        assert (positions == order).all() and (similarities == np.take_along_axis(matrix, order, axis=1)).all()


def test_bad_requests_name_their_cause(trees, tmp_path, small_memory):
    kernel = stk.SubsetTreeKernel()
    with pytest.raises(MemoryError, match=r"1,000,000 x 1,000,000 .* 8,000.0 GB.*float32.*out=.*TreeNystroem"):
        kernel.gram(trees[:1] * 1_000_000)
    with pytest.raises(ValueError, match=r"shape \(51, 51\)"):
        kernel.gram(trees, out=np.empty((3, 3)))
    with pytest.raises(ValueError, match="floating-point"):
        kernel.gram(trees, out=np.empty((51, 51), int))
    with pytest.raises(ValueError, match="tree 51: "):
        kernel.gram([*trees, "Why?"], dtype="float32")
    with pytest.raises(OverflowError, match="float32"):
        (1e300 * kernel).gram(trees, dtype="float32")


KILLED = """
import os, sys
from stk import cli
from stk.matrices import blocks
blocks.BLOCK_SIZE, compute, calls = 16, blocks.block_values, iter(range(9))
blocks.block_values = lambda *arguments: os._exit(9) if next(calls) == 4 else compute(*arguments)
cli.main(sys.argv[1:])
"""


@pytest.mark.parametrize("name", ["K.npy", "K.zarr"])
@pytest.mark.parametrize(("lam", "blocks_left"), [(0.4, 7), (0.3, 10)], ids=["resumed", "changed"])
def test_a_killed_run_resumes_only_the_same_matrix(run, trees, name, lam, blocks_left, monkeypatch):
    stk.write_trees("a.mrg", trees)
    command = ["gram", "a.mrg", "--kernel", "subset", "--out", name]
    assert subprocess.run([sys.executable, "-c", KILLED, *command]).returncode == 9
    assert not Path(name).exists()
    if name == "K.npy":
        with pytest.raises(ValueError):
            np.load("K.npy.partial")
    compute, computed = blocks.block_values, []
    monkeypatch.setattr(blocks, "block_values", lambda *arguments: computed.append(1) or compute(*arguments))
    run(*command, "--lam", lam)
    assert len(computed) == blocks_left and {path.name for path in Path().iterdir()} == {"a.mrg", name}
    assert_allclose((np.load if name == "K.npy" else zarr.load)(name), stk.SubsetTreeKernel(lam).gram(trees))


@pytest.mark.parametrize(("boot", "resumed_from"), [(1, 5), (2, 2)], ids=["killed", "power lost"])
def test_only_synced_blocks_outlast_a_restart(tmp_path, monkeypatch, boot, resumed_from):
    store = NumpyFile(tmp_path / "K.npy.partial", blocks.Blocks(stk.VectorKernel(), np.ones(60)))
    store.create()
    monkeypatch.setattr(files.psutil, "boot_time", lambda: 1)
    progress = files._Progress(store, "same")
    for number in range(1, 6):
        progress.advance()
        if number == 2:
            progress.sync()
    monkeypatch.setattr(files.psutil, "boot_time", lambda: boot)
    again = files._Progress(store, "same")
    again.resume()
    assert again.stored == resumed_from


def test_a_small_zarr_matrix_is_small(trees, tmp_path, monkeypatch):
    monkeypatch.undo()
    stk.SubsetTreeKernel().gram(trees[:3], out=tmp_path / "K.zarr")
    assert sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file()) < 2000


def test_blocks_are_of_one_size_so_that_zarr_wastes_little():
    assert blocks.Blocks(stk.VectorKernel(), np.ones((17, 1)), np.ones((3, 1))).block_shape == (9, 3)


@pytest.mark.skipif(sys.platform == "win32", reason="modes are POSIX's")
@pytest.mark.parametrize(("name", "mode"), [("K.npy", 0o640), ("K.zarr", 0o700)])
def test_replacing_a_matrix_keeps_its_mode(trees, tmp_path, name, mode):
    path = tmp_path / name
    stk.SubsetTreeKernel().gram(trees[:3], out=path)
    path.chmod(mode)
    assert stk.SubsetTreeKernel().gram(trees[:4], out=path).shape == (4, 4)
    assert path.stat().st_mode & 0o777 == mode


class Interrupted(stk.Kernel):
    """The products of numbers, times `factor`, which is no parameter. It stops after `calls_left` blocks."""

    input_type = "vectors"
    factor = 1
    calls_left = 0

    def compute(self, X, Y):
        Interrupted.calls_left -= 1
        if Interrupted.calls_left < 0:
            raise KeyboardInterrupt
        return self.factor * X @ Y.T


@pytest.mark.parametrize(("factor", "calls"), [(1, 9), (2, 11)], ids=["resumed", "edited"])
def test_an_interruption_leaves_only_what_resumes(tmp_path, monkeypatch, factor, calls):
    numbers = np.arange(60.0)
    monkeypatch.setattr(Interrupted, "calls_left", 4)
    with pytest.raises(KeyboardInterrupt):
        Interrupted().gram(numbers, out=tmp_path / "K.npy")
    assert [path.name for path in tmp_path.iterdir()] == ["K.npy.partial"]
    monkeypatch.setattr(Interrupted, "calls_left", calls)
    monkeypatch.setattr(Interrupted, "factor", factor)
    assert_allclose(Interrupted().gram(numbers, out=tmp_path / "K.npy"), factor * np.outer(numbers, numbers))
    assert Interrupted.calls_left == 0


@pytest.mark.parametrize("kernel", KERNELS[:-1], ids=lambda kernel: type(kernel).__name__)
def test_nystroem_is_exact_on_its_landmarks(kernel, trees):
    features = stk.TreeNystroem(kernel + stk.SubtreeKernel(), dtype=np.float64).fit_transform(trees)
    assert features.shape == (51, 49)
    assert_allclose(features @ features.T, (kernel + stk.SubtreeKernel()).gram(trees), atol=1e-9)


def test_nystroem_stays_bounded_when_the_kernel_is_indefinite():
    rng = np.random.default_rng(0)
    points, noise = rng.normal(size=(200, 5)), rng.normal(size=(200, 200))
    matrix = points @ points.T + 1e-3 * (noise + noise.T)
    kernel = stk.VectorKernel(
        lambda a, b: matrix[np.ix_(a[:, 0].astype(int), (a if b is None else b)[:, 0].astype(int))]
    )
    features = stk.TreeNystroem(kernel, 100).fit_transform(np.arange(200.0)[:, None])
    assert abs(features @ features.T - matrix).max() < 0.02


def test_nystroem_in_a_pipeline(parsed):
    trees, labels = parsed
    pipeline = make_pipeline(stk.TreeNystroem(n_components=300), LinearSVC()).fit(trees[:600], labels[:600])
    assert pipeline.score(trees[600:], labels[600:]) > 0.7


@pytest.mark.parametrize("reads_text", [False, True])
def test_a_classifier_approximates_when_it_must_and_says_so(
    reads_text, parsed, questions, small_memory, monkeypatch, tmp_path
):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 256)
    monkeypatch.setattr("stk.classify.problem.LANDMARKS", 300)
    X, y = questions if reads_text else parsed
    model = stk.QuestionClassifier() if reads_text else stk.TreeKernelSVC(calibrate=True)
    with pytest.warns(UserWarning, match="600 examples .* Nystroem .* 300 landmarks"):
        model.fit(X[:600], y[:600])
    assert model.describe()["nystroem_landmarks"] == 300 and model.score(X[600:], y[600:]) > 0.75
    model.save(tmp_path / "m.stk")
    loaded = stk.load(tmp_path / "m.stk")
    assert_allclose(loaded.predict_proba(X[600:]), model.predict_proba(X[600:]), atol=1e-9)
    why = loaded.explain(X[600])
    assert sum(why.parts.values()) == pytest.approx(model.decision_function(X[600:601]).max())
    with pytest.raises(MemoryError, match="number of landmarks"):
        model.set_params(landmarks=None).fit(X[:600], y[:600])


def test_the_landmark_solver_finds_liblinears_optimum(parsed):
    trees, is_place = parsed[0][:150], np.array(parsed[1][:150]) == "LOC"
    features = stk.TreeNystroem(dtype=np.float64).fit_transform(trees)
    theirs = (
        LinearSVC(C=2, intercept_scaling=30, tol=1e-8, dual=False).fit(features, is_place).decision_function(features)
    )
    assert_allclose(
        stk.TreeKernelSVC(C=10, landmarks=150).fit(trees, is_place).decision_function(trees), theirs, atol=0.02
    )
