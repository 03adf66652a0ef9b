import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from strategies import DEFAULT_KERNELS, VECTORS

import stk

FIXTURES = Path(__file__).parent / "models"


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
    assert all(name.endswith((".json", ".npy")) for name in zipfile.ZipFile(tmp_path / "m.stk").namelist())


@pytest.mark.parametrize("name", ["trees-1", "questions-1"])
def test_models_of_every_released_format_still_predict_the_same(name):
    """These files must never be made again: they stand for those that users have saved."""
    expected = json.loads((FIXTURES / f"{name}.json").read_text())
    assert_allclose(
        stk.load(FIXTURES / f"{name}.stk").decision_function(expected["inputs"]), expected["decisions"], atol=1e-5
    )


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path, contents):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return path


def array_bytes(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def test_files_that_are_not_whole_models_are_refused(tmp_path):
    contents, path = members(FIXTURES / "trees-1.stk"), tmp_path / "m.stk"
    with pytest.raises(ValueError, match=r"format 99 .* upgrade stk"):
        stk.load(write(path, {"model.json": '{"format": 99}'}))
    with pytest.raises(ValueError, match=r"damaged .*object"):
        stk.load(write(path, contents | {"0.npy": array_bytes(np.array([print], object))}))
    path.write_bytes((FIXTURES / "trees-1.stk").read_bytes()[:-200])
    with pytest.raises(ValueError, match="damaged"):
        stk.load(path)


def places(value, path=()):
    yield path
    for key in value if isinstance(value, dict) else range(min(len(value), 2)) if isinstance(value, list) else ():
        if key != "classes" or not isinstance(value[key], dict):
            yield from places(value[key], (*path, key))


@pytest.mark.parametrize("name", ["trees-1", "questions-1"])
@settings(max_examples=150)
@given(drawn=st.data())
def test_an_edited_file_is_refused_or_works(tmp_path_factory, name, drawn):
    contents = members(FIXTURES / f"{name}.stk")
    member = drawn.draw(st.just("model.json") | st.sampled_from(sorted(contents)))
    if member == "model.json":
        document = node = json.loads(contents[member])
        *parents, last = drawn.draw(st.sampled_from(list(places(document))[1:]))
        for key in parents:
            node = node[key]
        node[last] = drawn.draw(st.sampled_from([None, -1, 1e308, "x", [], {}, [[1]]]))
        contents[member] = json.dumps(document)
    else:
        array = np.load(io.BytesIO(contents[member]))
        array.flat[drawn.draw(st.integers(0, array.size - 1))] = drawn.draw(st.sampled_from([-1, 0, 1, 3, 2**31 - 1]))
        contents[member] = array_bytes(array[: drawn.draw(st.sampled_from([None, None, -1]))])
    inputs = json.loads((FIXTURES / f"{name}.json").read_text())["inputs"]
    try:
        predicted = stk.load(write(tmp_path_factory.getbasetemp() / "edited.stk", contents)).predict(inputs)
    except ValueError as error:
        assert any(cause in str(error) for cause in ("damaged", "upgrade", "parser", "encoder"))
    else:
        assert len(predicted) == len(inputs)
