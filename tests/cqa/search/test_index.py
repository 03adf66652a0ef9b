import json
from dataclasses import replace
from pathlib import Path

import pytest

import stk
from stk.parsing.parser import Parser

QUERY = ("Landlord is keeping my security deposit", "What can I do?")


def found(index, query=QUERY):
    return [(similar.question, pytest.approx(similar.score, abs=1e-5)) for similar in index.search(query)]


def test_restated_questions_are_found_with_no_ranker(forum, pairs):
    index = stk.QuestionIndex().fit(forum)
    wanted = [pair for pair, relevant in zip(*pairs, strict=True) if relevant]
    assert sum(index.search(pair.new)[0].question == pair.related for pair in wanted) >= 0.8 * len(wanted)
    assert index.search(forum[5], top=1) == [(forum[5], pytest.approx(1))]
    assert index.search("zzzz") == index.search("") == stk.QuestionIndex().fit([]).search("bank") == []


def test_a_ranker_gives_its_own_probabilities(forum, full_ranker):
    best = stk.QuestionIndex(full_ranker).fit(forum).search(QUERY)
    expected = full_ranker.predict_proba([(QUERY, similar.question) for similar in best])[:, 1]
    assert best[0].question == forum[0] and [similar.score for similar in best] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("kind", ["plain", "ranker", "encoder"])
def test_adding_to_a_saved_index_equals_building_at_once(forum, kind, request, tmp_path, monkeypatch):
    settings = (
        {}
        if kind == "plain"
        else {kind: request.getfixturevalue("full_ranker" if kind == "ranker" else "tiny_encoder")}
    )
    expected = found(stk.QuestionIndex(**settings).fit(forum))
    stk.QuestionIndex(**settings).fit(forum[:60]).save(tmp_path / "i.stk")
    index, analyse, parsed = stk.load(tmp_path / "i.stk"), Parser.analyse, []
    index.search(QUERY)
    monkeypatch.setattr(Parser, "analyse", lambda self, texts: parsed.extend(texts) or analyse(self, texts))
    index.add(forum[50:]).save(tmp_path / "i.stk")
    assert found(index) == found(stk.load(tmp_path / "i.stk")) == expected and index.n_questions == 72
    assert forum[0].title not in parsed and forum[55].title not in parsed
    assert (forum[65].title in parsed) == (kind == "ranker")


def test_a_known_question_brings_its_new_answers(forum):
    index = stk.QuestionIndex().fit(forum).add([replace(forum[0], answers=["Go to court."])])
    assert index.search(QUERY)[0].question.answers == (*forum[0].answers, "Go to court.") and index.n_questions == 72


def test_an_interrupted_addition_leaves_a_whole_index(forum, monkeypatch, tmp_path):
    index = stk.QuestionIndex().fit(forum[:20])
    expected, encode, calls = found(index), json.dumps, iter(range(5))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(json, "dumps", lambda value: encode(value) if next(calls) >= 0 else None)
        index.add(forum[20:])
    index.save(tmp_path / "i.stk")
    assert found(stk.load(tmp_path / "i.stk")) == expected


def test_chinese_is_searched_by_words():
    index = stk.QuestionIndex().fit(["高血压患者能吃党参吗？", "孩子咳嗽怎么办？", "胃痛应该吃什么药？"])
    assert index.search("小孩一直咳嗽")[0].question.title == "孩子咳嗽怎么办？"


def test_the_commands(run):
    assert "72 questions" in run("index")
    Path("new.csv").write_text(
        "id,Subject,Answer\n007,Where to fly a kite?,On the hill.\n007,Where to fly a kite?,\x1b[2JThe beach.\n"
    )
    assert "now holds 73" in run("index", "new.csv", "--add", "forum.index.stk")
    best = json.loads(run("similar", "forum.index.stk", "kite flying", "--json"))[0]
    assert (best["id"], best["answers"]) == ("007", ["On the hill.", "\x1b[2JThe beach."])
    shown = run("similar", "forum.index.stk", "kite flying")
    assert "> On the hill." in shown and "\x1b" not in shown
    assert "stk similar" in run("predict", "forum.index.stk", "Why?", status=1)
