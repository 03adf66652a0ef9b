import csv
import json
import pickle
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GroupKFold, cross_val_score

import stk
from stk.cqa.ranking.categories import Categories
from stk.cqa.ranking.pair_features import GROUPS
from stk.cqa.ranking.profiles import make_profiles
from stk.cqa.ranking.scaling import Scaling
from stk.cqa.ranking.syntax import mark_shared, overlap

XML = """<?xml version="1.0" encoding="utf-8"?>
<xml version="1.0"><OrgQuestion ORGQ_ID="Q1"><OrgQSubject>Café?</OrgQSubject><OrgQBody>Tea &amp; cake</OrgQBody>
<Thread><RelQuestion RELQ_ID="Q1_R4" RELQ_RANKING_ORDER="4" RELQ_CATEGORY="Food" RELQ_RELEVANCE2ORGQ="PerfectMatch">
<RelQSubject>Tea rooms</RelQSubject><RelQBody/></RelQuestion>
<RelComment><RelCText>By the pier.</RelCText></RelComment></Thread></OrgQuestion></xml>"""
PAIR = stk.Pair(
    stk.Question("Café?", "Tea & cake", id="Q1"), stk.Question("Tea rooms", "", ("By the pier.",), "Food", "Q1_R4"), 4
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", XML),
        (
            "a.csv",
            "Relevant;New;New body;Related;Answers;Category;Rank;New ID;Related ID\n"
            "yes;Café?;Tea & cake;Tea rooms;By the pier.;Food;4;Q1;Q1_R4\n",
        ),
        (
            "a.csv",
            "qid1,qid2,question1,body1,question2,answer_1,answer_2,category,rank,is_duplicate\n"
            "Q1,Q1_R4,Café?,Tea & cake,Tea rooms,By the pier.,,Food,4.0,1\n",
        ),
        (
            "a.jsonl",
            '{"orgq_id": "Q1", "orgq_subject": "Café?", "orgq_body": "Tea & cake", "relq_id": "Q1_R4", "relq_rank": 4, '
            '"relq_subject": "Tea rooms", "relq_body": null, "relq_category": "Food", "label": "Relevant", '
            '"comments": ["By the pier."]}',
        ),
    ],
)
def test_every_format_gives_the_same_pair(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    X, y = stk.read_pairs(tmp_path / name)
    assert (X, y.tolist()) == ([PAIR], [True])


def test_columns_can_be_named_and_labels_left_out(tmp_path):
    (tmp_path / "a.csv").write_text("Asked,Found\nWhy?,How?\n")
    assert stk.read_pairs(tmp_path / "a.csv", columns={"new": "asked", "related": "Found"}) == (
        [stk.Pair("Why?", "How?")],
        None,
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "new,related,label\na,b,1\nc,d,maybe\n", "line 3: the label 'maybe'"),
        ("a.csv", "new,related,label\na,b,1\nc,d,\n", "line 3: there is no label"),
        ("a.csv", "new,related,rank\na,b,first\n", "line 2: the rank 'first'"),
        ("a.csv", "new,other\na,b\n", "line 2: .*--columns related=NAME"),
        ("a.csv", "Why is it so?,How so?,1\n", "no header"),
        ("a.xml", XML[:-20], "not well-formed .*line 5"),
        ("a.xml", '<!DOCTYPE xml [<!ENTITY a "aaaa">]><xml>&a;</xml>', "declares XML entities"),
    ],
)
def test_bad_pairs_name_the_place_and_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(ValueError, match=message):
        stk.read_pairs(tmp_path / name)


def test_measures_by_hand():
    scores = stk.ranking_scores("aaabb", [0, 1, 1, 0, 0], [3, 2, -1, 1, -1])
    expected = {"MAP": (1 / 2 + 2 / 3) / 4, "AvgRec": (0 + 0.5 + 8) / 10, "MRR": 1 / 4, "Acc": 0.4, "P": 1 / 3}
    assert scores == pytest.approx(expected | {"R": 0.5, "F1": 0.4})


def test_measures_agree_with_the_official_scorer_on_every_run(data):
    def table(path):
        return [line.split() for line in path.read_text().splitlines()]

    gold, runs = table(next(data.glob("semeval/xml/*test*relevancy"))), list(data.glob("semeval/runs/*/*.score"))
    assert len(runs) == 28
    for path in runs:
        queries, _, _, scores, said = zip(*table(path.with_suffix("")), strict=True)
        ours = stk.ranking_scores(queries, [row[4] == "true" for row in gold], scores, np.array(said) == "true")
        official = map(float, re.search(r"ALL SCORES:(.*)", path.read_text())[1].split())
        ours["MRR"] *= 100
        assert [ours[name] for name in ("MAP", "AvgRec", "MRR", "P", "R", "F1", "Acc")] == pytest.approx(
            list(official), abs=5.1e-5
        ), path


def test_the_official_xml_and_its_json_lines_agree(data):
    X, y = stk.read_pairs(data / "semeval/xml/SemEval2016-Task3-CQA-QL-dev.xml.gz")
    same, labels = stk.read_pairs(data / "semeval/pairs/dev.jsonl")
    assert len(X) == 500 and same == X and (y == labels).all()
    assert stk.ranking_scores([p.new for p in X], y, [-p.rank for p in X])["MAP"] == pytest.approx(0.7135, abs=5e-5)


def test_shared_words_mark_their_tag_and_phrase():
    tree = stk.Tree.from_string("(S (NP (DT the) (NNS dogs)) (VP (VBP bark) (NP (NN night))))")
    assert str(mark_shared(tree, {"dog"})) == "(S (REL-NP (DT the) (REL-NNS dogs)) (VP (VBP bark) (NP (NN night))))"


def test_overlap_by_hand():
    new, related = make_profiles(
        [stk.Question("Where are the banks?"), stk.Question("Is the bank near the river?", answers=["No idea"])],
        stk.Parser(),
    )
    assert overlap(new, related)[:8] == pytest.approx([4 / 6, 1, 1, 1 / 3, 1 / 3, 1, 1 / 2, 1 / 2])
    assert overlap(new, related)[-4:-1] == [0, 0, 0] and np.isnan(overlap(related, new)[-4:]).all()


def test_a_gap_gets_what_the_other_features_predict():
    values = np.random.default_rng(0).normal(size=500)
    features = np.c_[values, np.where(np.arange(500) % 3, 2 * values, np.nan), np.full(500, np.nan)]
    scaled = Scaling.fit(features).apply(np.array([[1, np.nan, np.nan], [1, 2, 99]]))
    assert_allclose(scaled[0], scaled[1], atol=0.15)


def test_a_training_pair_gets_its_category_from_an_svm_that_never_saw_its_query(pairs, monkeypatch):
    seen, fit, features = {}, Categories.fit, Categories.features

    def recording_fit(given, table):
        fitted = fit(given, table)
        seen[id(fitted)] = fitted, {pair.new for pair in given}
        return fitted

    def marked_features(self, given):
        return features(self, given) + 1000 * np.array([[pair.new in seen[id(self)][1]] for pair in given])

    monkeypatch.setattr(Categories, "fit", recording_fit)
    monkeypatch.setattr(Categories, "features", marked_features)
    means = stk.QuestionRanker("category").fit(*pairs).scaling_.means
    assert len(seen) == 6 and (abs(means) < 5).all()


@pytest.mark.parametrize("features", [None, *GROUPS[:-1]])
def test_each_group_learns_something(pairs, classifier, features):
    X, y = pairs
    types = classifier if features == "answer_types" else None
    scores = stk.QuestionRanker(features, answer_types=types).fit(X, y).decision_function(X)
    assert scores[y].mean() > scores[~y].mean() + (1 if features is None else 0)


def test_the_rank_is_learnt_where_there_is_one(pairs):
    X = [
        replace(pair, rank=(1 if relevant else 9) if i % 2 else None)
        for i, (pair, relevant) in enumerate(zip(*pairs, strict=True))
    ]
    first, unknown, late = (
        stk.QuestionRanker("rank").fit(X, pairs[1]).decision_function([("a", "b", r) for r in (1, None, 9)])
    )
    assert first > unknown > late


def test_a_score_depends_on_its_pair_alone(full_ranker, pairs):
    odd = [("", ""), ("???", "🙂"), ("word " * 2000, "a"), (("Bank", None), ("Bank", "Which one?"), 3)]
    X = [*pairs[0][130:140], *odd]
    together = full_ranker.decision_function(X)
    assert_allclose([full_ranker.decision_function([pair])[0] for pair in X], together, atol=1e-5)
    assert_allclose(full_ranker.predict_proba(X)[:, 1], 1 / (1 + np.exp(-together)))
    assert (full_ranker.predict(X) == (together > 0)).all() and full_ranker.predict([]).shape == (0,)


def test_a_saved_ranker_scores_the_same(full_ranker, pairs, tmp_path):
    full_ranker.save(tmp_path / "m.stk")
    for copy in (stk.load(tmp_path / "m.stk"), pickle.loads(pickle.dumps(full_ranker))):
        assert_allclose(
            copy.decision_function(pairs[0][130:]), full_ranker.decision_function(pairs[0][130:]), atol=1e-6
        )
    assert sum(name.endswith(".safetensors") for name in zipfile.ZipFile(tmp_path / "m.stk").namelist()) == 1


def test_the_papers_cnn_is_seeded_and_takes_a_file_of_vectors(pairs, tmp_path):
    (tmp_path / "glove.txt").write_text("Bank 1 0 0\nflat 0 1 0\nmy 0 0 1\nthe 1 1 0\n")
    X, y = pairs

    def scores(**settings):
        ranker = stk.QuestionRanker("none", cnn_weight=1, epochs=2, **settings)
        return ranker.fit(X[:100], y[:100], dev=(X[100:], y[100:])).decision_function(X[:20])

    assert (scores() == scores()).all() and (scores() != scores(random_state=1)).any()
    assert scores(vectors=tmp_path / "glove.txt").std() > 0


def test_in_scikit_learn_with_a_data_frame_and_text_labels(pairs):
    X, y = pairs
    frame = pd.DataFrame({"Related": [str(p.related) for p in X], "New": [str(p.new) for p in X], "rank": np.nan})
    labels, groups = np.where(y, "yes", "no"), [p.new.id for p in X]
    assert cross_val_score(stk.QuestionRanker(), frame, labels, groups=groups, cv=GroupKFold(2)).mean() > 0.82


def test_an_encoder_adds_features(pairs, tiny_encoder, tmp_path):
    ranker = stk.QuestionRanker("none", encoder=tiny_encoder).fit(*pairs)
    ranker.save(tmp_path / "m.stk")
    scores = stk.load(tmp_path / "m.stk").decision_function(pairs[0])
    assert scores.std() > 0 and scores == pytest.approx(ranker.decision_function(pairs[0]))


@pytest.mark.parametrize(
    ("settings", "labels", "message"),
    [
        ({"features": "tres"}, [0, 1], "did you mean 'trees'"),
        ({"features": "none"}, [0, 1], "set cnn_weight to 1"),
        ({"cnn_weight": 2}, [0, 1], "at most 1"),
        ({}, [1, 1], "at least two classes"),
        ({}, [1], "one label each"),
    ],
)
def test_bad_settings_name_their_cause(settings, labels, message):
    with pytest.raises(ValueError, match=message):
        stk.QuestionRanker(**settings).fit([("a", "b"), ("c", "d")], labels)


def test_the_commands(run):
    from stk.cqa.reading import EXAMPLE_PAIRS

    assert json.loads(run("train-ranker", "--out", "m.stk", "--json", "--folds", 2))["MAP"] > 0.85
    X, y = stk.read_pairs(EXAMPLE_PAIRS)
    scores = stk.load("m.stk").decision_function(X)
    scored = json.loads(run("evaluate", "m.stk", EXAMPLE_PAIRS, "--json", "--report", "r.html"))
    assert scored["MAP"] == pytest.approx(stk.ranking_scores([p.new for p in X], y, scores)["MAP"])
    assert "MAP" in Path("r.html").read_text("utf-8")
    Path("a.xml").write_text(XML, "utf-8")
    query, candidate, _, score, said = run("predict", "m.stk", "a.xml", "--semeval").split()
    assert (query, candidate, said) == ("Q1", "Q1_R4", str(float(score) > 0).lower())
    assert float(score) == pytest.approx(stk.load("m.stk").decision_function([PAIR])[0])
    rows = run("predict", "m.stk", "Where is a dentist?", "Any good dentist?", "Used cars").splitlines()
    near, far = (float(row["score"]) for row in csv.DictReader(rows, delimiter="\t"))
    assert near > 0.5 > far
    assert "only models of `stk train`" in run("explain", "m.stk", "Why?", status=1)
