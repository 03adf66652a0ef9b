import json
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from fuzzing import FIXTURES, NAMES, array_bytes, fuzz_model, members, use, write
from numpy.testing import assert_allclose
from strategies import DEFAULT_KERNELS, VECTORS

import stk


@pytest.mark.parametrize(
    "kernel",
    [*DEFAULT_KERNELS, (stk.SubsetTreeKernel() + 2 * stk.SemanticTreeKernel(vectors=VECTORS)) ** 2],
    ids=lambda kernel: type(kernel).__name__,
)
def test_a_model_of_trees_predicts_the_same_once_loaded(parsed, tmp_path, kernel):
    trees, labels = parsed[0], [len(label) + ord(label[0]) for label in parsed[1]]
    model = stk.TreeKernelSVC(kernel, class_weight={75: 2}, calibrate=True).fit(trees[:80], labels[:80])
    model.save(tmp_path / "m.stk")
    loaded = stk.load(tmp_path / "m.stk")
    assert_allclose(loaded.predict_proba(trees[80:]), model.predict_proba(trees[80:]), rtol=1e-12)
    assert loaded.classes_.tolist() == model.classes_.tolist() and loaded.class_weight == {75: 2}


def test_a_model_carries_its_word_lists_and_vectors(questions, tmp_path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/places.txt").write_text("city\ncountry\nriver\n")
    texts, labels = questions
    model = stk.QuestionClassifier(classes=tmp_path / "lists", vectors=VECTORS).fit(texts[:200], labels[:200])
    expected = model.decision_function(texts[200:])
    shutil.rmtree(tmp_path / "lists")
    model.save(tmp_path / "m.stk")
    stk.load(tmp_path / "m.stk").save(tmp_path / "again.stk")
    assert_allclose(stk.load(tmp_path / "again.stk").decision_function(texts[200:]), expected, atol=1e-12)
    assert all(name.endswith((".json", ".npy", "checksum")) for name in zipfile.ZipFile(tmp_path / "m.stk").namelist())


@pytest.mark.parametrize("name", [name for name in NAMES if name != "index-2"])
def test_models_of_every_released_format_still_predict_the_same(name):
    """These files must never be made again: they stand for those that users have saved.

    An index of format 2 is rebuilt on loading and scores anew, so the index's own tests check that one.
    """
    expected = json.loads((FIXTURES / f"{name}.json").read_text())
    assert_allclose(use(stk.load(FIXTURES / f"{name}.stk"), expected["inputs"]), expected["decisions"], atol=1e-4)


def test_files_that_are_not_whole_models_are_refused(tmp_path):
    contents, path = members(FIXTURES / "trees-1.stk"), tmp_path / "m.stk"
    with pytest.raises(ValueError, match=r"format 99 .* upgrade stk"):
        stk.load(write(path, {"model.json": '{"format": 99}'}))
    with pytest.raises(ValueError, match=r"damaged .*object"):
        stk.load(write(path, contents | {"0.npy": array_bytes(np.array([print], object))}))
    path.write_bytes((FIXTURES / "trees-1.stk").read_bytes()[:-200])
    with pytest.raises(ValueError, match="damaged"):
        stk.load(path)


@pytest.mark.parametrize("name", [name for name in NAMES if not name.endswith("-1")])
def test_any_edit_is_noticed(name, tmp_path):
    contents = members(FIXTURES / f"{name}.stk")
    with pytest.raises(ValueError, match="changed after it was saved"):
        stk.load(write(tmp_path / "m.stk", contents | {"model.json": contents["model.json"] + b" "}))


@pytest.mark.parametrize("name", NAMES)
def test_a_forged_file_is_refused_or_works(name, tmp_path):
    fuzz_model(name, range(80), tmp_path)


def test_an_archive_past_the_limit_is_refused_unread(monkeypatch, classifier, tmp_path):
    monkeypatch.setattr("stk.io.archive.LARGEST_BYTES", 1000)
    for refused in (lambda: stk.load(FIXTURES / "trees-1.stk"), lambda: classifier.save(tmp_path / "m.stk")):
        with pytest.raises(ValueError, match="GiB at most"):
            refused()
    assert not list(tmp_path.iterdir())


SAVING = """
import os, resource, signal, sys, stk
model = stk.load(sys.argv[1])
if sys.argv[2] == "full":
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
else:
    os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
model.save("m.stk")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and signals")
@pytest.mark.parametrize("fault", ["full", "kill"])
def test_a_full_disk_or_a_kill_while_saving_leaves_the_old_file(fault, tmp_path):
    (tmp_path / "m.stk").write_text("old")
    done = subprocess.run(
        [sys.executable, "-c", SAVING, FIXTURES / "trees-1.stk", fault], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == (1 if fault == "full" else -9) and (tmp_path / "m.stk").read_text() == "old"
    assert fault == "kill" or (b"File too large" in done.stderr and len(list(tmp_path.iterdir())) == 1)
