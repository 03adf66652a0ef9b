import os
import sqlite3
import stat
from contextlib import closing

import pytest
from sklearn.pipeline import make_pipeline

import stk
from stk.parsing import cache, workers


@pytest.fixture
def asked(monkeypatch):
    """The texts that reach the model."""
    texts = []
    real = workers.analyse_batch

    def analyse_batch(name, batch):
        texts.extend(batch)
        return real(name, batch)

    monkeypatch.setattr(workers, "analyse_batch", analyse_batch)
    return texts


def test_the_cache_is_keyed_by_text_and_model(tmp_path, monkeypatch, asked):
    parser = stk.Parser(cache=tmp_path)
    texts = ["Who is Johnny Cash?", "Why é😀?", "Who is Johnny Cash?", ("Why", "é😀?")]
    assert parser.analyse(texts) == parser.analyse(texts)
    parser.parse([*texts, "How?"])
    monkeypatch.setattr(stk.Parser, "fingerprint", lambda self: "another model")
    parser.parse(["How?"])
    assert asked == [texts[0], texts[1], texts[3], "How?", "How?"]


def test_predicting_reads_the_cache_and_writes_nothing(tmp_path, questions, asked):
    texts, labels = questions
    stk.Parser(cache=tmp_path / "unused").transform(texts[:30])
    assert not (tmp_path / "unused").exists()

    model = make_pipeline(stk.Parser(cache=tmp_path), stk.TreeKernelSVC()).fit(texts[:30], labels[:30])
    before = (tmp_path / "parses.sqlite").read_bytes()
    asked.clear()
    model.predict([*texts[:30], "What is my secret?"])
    assert asked == ["What is my secret?"]
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_it_can_be_turned_off(tmp_path, monkeypatch):
    monkeypatch.setenv("STK_CACHE_DIR", str(tmp_path))
    stk.Parser(cache=False).parse(["Who wrote Hamlet?"])
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_the_file_is_private_even_if_it_was_not(tmp_path):
    path = tmp_path / "parses.sqlite"
    for text in ("Who?", "Why?"):
        stk.Parser(cache=tmp_path).parse([text])
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        path.chmod(0o644)


def test_its_size_is_bounded_and_the_newest_texts_stay(tmp_path, monkeypatch, questions, asked):
    monkeypatch.setattr(cache, "LARGEST_SIZE", 60_000)
    parser = stk.Parser(cache=tmp_path)
    for start in range(0, 300, 30):
        parser.parse(questions[0][start : start + 30])
        assert (tmp_path / "parses.sqlite").stat().st_size <= 60_000
    asked.clear()
    parser.parse([questions[0][0], questions[0][299]])
    assert asked == [questions[0][0]]


def test_a_lock_that_another_program_holds_is_waited_for_once(tmp_path, monkeypatch):
    parser = stk.Parser(cache=tmp_path)
    expected = parser.parse(["Who wrote Hamlet?"])
    timeouts = []
    connect = sqlite3.connect

    def recording_connect(path, timeout):
        timeouts.append(timeout)
        return connect(path, timeout=timeout)

    with closing(connect(tmp_path / "parses.sqlite")) as other:
        other.execute("BEGIN EXCLUSIVE")
        monkeypatch.setattr(sqlite3, "connect", recording_connect)
        for _ in range(3):
            assert parser.parse(["Who wrote Hamlet?"]) == expected
    assert len(timeouts) == 6
    assert sum(timeouts) <= 1


def test_a_broken_cache_only_warns(tmp_path):
    (tmp_path / "parses.sqlite").write_text("not a database" * 20)
    with pytest.warns(UserWarning, match="STK_CACHE_DIR"):
        (tree,) = stk.Parser(cache=tmp_path).parse(["Who wrote Hamlet?"])
    assert tree.leaves() == ["Who", "wrote", "Hamlet", "?"]
