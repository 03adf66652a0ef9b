import gzip
import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose
from sklearn.base import clone

from stk.lexicon.forum_vectors import select_vectors
from stk.lexicon.vectors import WordVectors, english_unit_vectors, load_vectors, pack_vectors, unpack_vectors

VECTORS = {"cat": [3, 4], "café": [0, 2]}
TEXT = "cat 3 4\ncafé 0 2\n".encode()


def binary(*entries):
    rows = [word.encode() + b" " + np.float32(vector).tobytes() for word, vector in entries]
    return b"%d 2\n" % len(entries) + b"".join(rows)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", TEXT),
        ("word2vec.vec", b"2 2\n" + TEXT),
        ("windows.txt", b"\xef\xbb\xbf2 2\r\n" + TEXT.replace(b"\n", b" \r\n") + b"\r\n"),
        ("tabs.tsv", TEXT.replace(b" ", b"\t")),
        ("packed.vec.gz", gzip.compress(TEXT)),
        ("repeated.txt", b"3 2\n" + TEXT + b"cat 9 9\n"),
        ("repeated.bin", binary(("cat", [3, 4]), ("cat", [9, 9]), ("café", [0, 2]))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert load_vectors(tmp_path / name) == VECTORS


def test_a_word_may_have_spaces(tmp_path):
    (tmp_path / "v.txt").write_text("cat 3 4\n. . . 1 0\nà\u00a0la 0 1\n", "utf-8")
    assert list(load_vectors(tmp_path / "v.txt")) == ["cat", ". . .", "à\u00a0la"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", b"3 2\n" + TEXT, "cut short"),
        ("v.txt", TEXT[:-3], "line 2: expected a word and 2 numbers"),
        ("v.txt", TEXT + b"dog 1 2 3\n", "line 3"),
        ("v.txt", b"Just some prose\n", "does not hold word vectors"),
        ("v.txt", b"", "holds no word vectors"),
        ("v.txt.gz", gzip.compress(TEXT)[:-9], "cut short"),
        ("v.bin", binary(("cat", [3, 4]), ("dog", [1, 1]))[:-3], "cut short"),
        ("v.bin", TEXT, "binary format"),
        ("v.bin", (793712314).to_bytes(4, "little") + bytes(99), r"fastText model.*\.vec"),
        ("v.kv", pickle.dumps(VECTORS), "KeyedVectors.load"),
        ("v.txt", pickle.dumps(VECTORS), "is a pickle"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_refused_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        load_vectors(tmp_path / name)


def test_every_source_has_one_saved_form():
    keyed = KeyedVectors(2)
    keyed.add_vectors(list(VECTORS), list(VECTORS.values()))
    for source in (VECTORS, keyed, WordVectors.of(VECTORS)):
        assert unpack_vectors(pack_vectors(source)) == VECTORS
    assert unpack_vectors({"words": ["cat", "café"], "vectors": np.float16([[3, 4], [0, 2]])}) == VECTORS


def test_the_shipped_vectors_are_saved_as_a_fingerprint():
    shipped = english_unit_vectors()
    assert unpack_vectors(pack_vectors(shipped)) is unpack_vectors("english") is clone(shipped, safe=False) is shipped
    with pytest.raises(ValueError, match="other English word vectors"):
        unpack_vectors({"shipped": "0"})


def test_a_word_in_lower_case_is_preferred():
    selected = select_vectors({"Cat": [1, 0], "cat": [0, 3], "Dog": [2, 0]}, ["cat"])
    assert_allclose(selected.lookup(["cat", "dog"]), [[0, 1], [1, 0]])
    with pytest.raises(ValueError, match="none of the training text's words"):
        select_vectors(VECTORS, ["chien"])
