"""Seeded fuzzing of the compiled code and the model loader. `.ci/fuzz` runs this under AddressSanitizer."""

import io
import json
import random
import sys
import tempfile
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

import stk
from stk.io.archive import checksum
from stk.trees.tree import trees_in

FIXTURES = Path(__file__).parent / "models"
NAMES = sorted(path.stem for path in FIXTURES.glob("*.stk"))
PIECES = [
    "(",
    "(",
    ")",
    ")",
    " ",
    "\n",
    "NP",
    "NN",
    "a",
    "dog",
    "-LRB-",
    "-U0020-",
    "-U-",
    "-UD800-",
    "-U",
    "\0",
    "\xa0",
    "é",
    "🙂",
]
WORDS = [*PIECES, "Who", "wrote", "U.S.", "can't", "1,000", "?", ".", "？", "<b>", "x" * 300, "\u200b", "\t"]
CAUSES = ("damaged", "upgrade", "parser", "encoder", "subword vectors")  # of refusing a model
KERNELS = [stk.SubsetTreeKernel(), stk.SemanticTreeKernel(), stk.PartialTreeKernel(), stk.SmoothedPartialTreeKernel()]


def fuzz_brackets(seeds):
    """Any text is refused with its place, or gives trees that read back equal and have a finite kernel."""
    trees = []
    for seed in seeds:
        rng = random.Random(seed)
        text = "(" + "".join(rng.choices(PIECES, k=rng.randrange(40)))
        text += ")" * (text.count("(") - text.count(")")) * rng.randrange(2)
        try:
            trees += trees_in(text)
        except ValueError as error:
            assert "column" in str(error), seed
    assert trees and all(stk.Tree.from_string(str(tree)) == tree for tree in trees)
    for start in range(0, len(trees), 200):
        for kernel in KERNELS:
            assert np.isfinite(kernel.gram(trees[start : start + 200])).all()
            assert np.isfinite(kernel.nearest(trees[start : start + 200], trees[:7], 3).similarities).all()


def fuzz_texts(seeds):
    """Any mostly English text gets a tree that reads back equal, and finds itself in an index."""
    texts = []
    for seed in seeds:
        rng = random.Random(seed)
        texts.append(f"What is number {seed} " + rng.choice(["", " "]).join(rng.choices(WORDS, k=rng.randrange(40))))
    assert all(stk.Tree.from_string(str(tree)) == tree for tree in stk.Parser().parse(texts))
    index = stk.QuestionIndex().fit(texts)
    for text in texts:
        assert index.search(text, 1)[0].question.title == text.strip(), text


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path, contents, forge=False):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in contents.items():
            if not (forge and name == "checksum"):
                archive.writestr(name, content)
        if forge:
            archive.writestr("checksum", checksum(archive))
    return path


def array_bytes(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def use(model, inputs):
    if model.kind == "QuestionIndex":
        return [[similar.score for similar in model.search(question, 2)] for question in inputs]
    return model.decision_function(inputs) if hasattr(model, "classes_") else model.predict(inputs)


def _edit_document(text, rng):
    document = json.loads(text)
    node, key = document, "state" if rng.random() < 0.95 else "kind"
    while isinstance(node[key], dict | list) and node[key] and rng.random() < 0.85:
        node = node[key]
        key = rng.choice(list(node)) if isinstance(node, dict) else rng.randrange(len(node))
    node[key] = rng.choice([None, -1, 0, 1e308, 10**30, "x", [], {}, [[1]]])
    return json.dumps(document)


def _edit_array(content, rng):
    array = np.load(io.BytesIO(content))
    with suppress(OverflowError, ValueError), np.errstate(over="ignore"):
        array.flat[rng.randrange(array.size)] = rng.choice([-1, 0, 1, 3, 255, 2**31 - 1])
    with np.errstate(invalid="ignore"):
        return array_bytes(rng.choice([array, array, array[:-1], array.astype("i1"), array.astype("u8"), array.T]))


def _edit_bytes(content, rng):
    at = rng.randrange(len(content) if rng.random() < 0.5 else min(len(content), 130))
    return content[:at] + rng.randbytes(1) + content[at + 1 :] * (rng.random() < 0.9)


def fuzz_model(name, seeds, folder):
    """Even with its checksum forged, an edited file is refused with a clear error, or works."""
    original, path = FIXTURES / f"{name}.stk", Path(folder, "edited.stk")
    contents, inputs = members(original), json.loads(original.with_suffix(".json").read_text())["inputs"]
    for seed in seeds:
        rng = random.Random(seed)
        member = rng.choice(["model.json", rng.choice(sorted(contents))])
        edit = {"json": _edit_document, "npy": _edit_array}.get(member.rpartition(".")[2], _edit_bytes)
        write(
            path, contents | {member: (edit if rng.random() < 0.9 else _edit_bytes)(contents[member], rng)}, forge=True
        )
        if rng.random() < 0.1:
            path.write_bytes(_edit_bytes(original.read_bytes(), rng))
        try:
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of overflow, from forged numbers
                assert len(use(stk.load(path), inputs)) == len(inputs), seed
        except ValueError as error:
            assert any(cause in str(error) for cause in CAUSES), (seed, error)


if __name__ == "__main__":
    rounds = int(sys.argv[1])
    fuzz_brackets(range(100 * rounds))
    fuzz_texts(range(10 * rounds))
    with tempfile.TemporaryDirectory() as scratch:
        for fixture in NAMES:
            fuzz_model(fixture, range(rounds), scratch)
    print(f"{110 * rounds:,} texts and {rounds * len(NAMES):,} model files passed, with {stk.__file__}")
