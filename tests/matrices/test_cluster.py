import logging
from collections import Counter

import numpy as np
import pytest
import zarr
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose
from watched import WatchedKernel

import stk
from stk.matrices import blocks

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster, Client(cluster) as client:
        client.amm.stop()  # every two seconds it would drop a worker's copies of blocks, with their indexes
        yield client


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 50)


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_results_equal_those_of_one_process(client, parsed, questions, classifier):
    trees, texts, kernel = parsed[0][:200], questions[0][600:], stk.SemanticTreeKernel() + stk.PartialTreeKernel()
    nystroem = stk.TreeNystroem(kernel, 40, dtype=np.float64).fit(trees)
    jobs = [
        lambda: kernel.gram(trees),
        lambda: kernel.gram(trees[:70], trees),
        lambda: kernel.nearest(trees, k=3).similarities,
        lambda: nystroem.transform(trees),
        lambda: classifier.decision_function(texts),
    ]
    for job in jobs:
        expected, before = job(), tasks_run(client)
        with stk.on_cluster(client):
            assert_allclose(job(), expected, atol=1e-11)
        assert tasks_run(client) > before
    before = tasks_run(client)
    with stk.on_cluster(client):
        assert stk.Parser(cache=False).parse(texts) == parsed[0][600:]
    assert tasks_run(client) > before


def compute(how, kernel, trees, client, path):
    if how == "lazy":
        kernel.lazy_gram(trees, block=50).to_zarr(path)
        return zarr.load(path)
    with stk.on_cluster(client):
        return kernel.gram(trees, out=np.empty((len(trees), len(trees))))


@pytest.mark.parametrize("how", ["lazy", "blocks"])
def test_a_worker_indexes_each_block_once(client, parsed, how, tmp_path):
    trees = parsed[0][:400]
    matrix = compute(how, WatchedKernel(str(tmp_path)), trees, client, tmp_path / "K.zarr")
    assert_allclose(matrix, stk.SubsetTreeKernel().gram(trees), atol=1e-12)
    indexed = Counter((tmp_path / "indexed").read_text().splitlines())
    assert set(indexed.values()) == {1} and 8 <= len(indexed) <= 16


@pytest.mark.parametrize("how", ["lazy", "blocks"])
def test_a_worker_may_be_killed_midway(client, parsed, how, tmp_path):
    trees = parsed[0][:400]
    matrix = compute(how, WatchedKernel(str(tmp_path), dies=True), trees, client, tmp_path / "K.zarr")
    assert (tmp_path / "died").exists()
    assert_allclose(matrix, stk.SubsetTreeKernel().gram(trees), atol=1e-12)
    client.wait_for_workers(2)


def test_commands_take_a_scheduler(client, parsed, run):
    stk.write_trees("a.mrg", parsed[0][:120])
    before = tasks_run(client)
    run("gram", "a.mrg", "--out", "K.zarr", "--scheduler", client.scheduler.address)
    assert_allclose(zarr.load("K.zarr"), stk.SemanticTreeKernel().gram(parsed[0][:120]), atol=1e-12)
    assert tasks_run(client) >= before + 6


def empty_cluster():
    return LocalCluster(n_workers=0, threads_per_worker=1, processes=False, protocol="tcp://", **LOOPBACK)


def test_an_adaptive_cluster_starts_a_worker():
    trees = ["(N dog)", "(N cat)"]
    with empty_cluster() as cluster:
        cluster.adapt(minimum=0, maximum=1, interval="50ms")
        with stk.on_cluster(cluster):
            assert_allclose(stk.SubsetTreeKernel().gram(trees), np.eye(2))


def test_a_cluster_that_gets_no_worker_is_an_error():
    with (
        empty_cluster() as cluster,
        stk.on_cluster(cluster, timeout=0.1),
        pytest.raises(TimeoutError, match="no worker"),
    ):
        stk.SubsetTreeKernel().gram(["(N dog)"])
