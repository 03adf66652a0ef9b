import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import stk
from stk.cqa.topics.classifier import ARCHITECTURES, NETWORKS

ODD = [("", ""), ("Hi", None), ("???", "🙂\ud83d"), ("qwzx vbnk", ""), ("http://a.example/b", "no stop " * 1000)]
CHINESE = [
    ("高血压患者能吃党参吗？", "我有高血压，血压一直很高。"),
    ("血压高头晕怎么办？", ""),
    ("心脏不舒服", "最近心跳很快，血压也高。"),
    ("胃痛应该吃什么药？", "吃完饭以后胃痛，还有胃酸。"),
    ("慢性胃炎怎么治疗？", ""),
    ("消化不良", "肚子胀，胃里难受。"),
]


@pytest.fixture(scope="module")
def topics(forum):
    return [(q.title, q.description) for q in forum], np.array([q.category for q in forum])


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture_learns_and_is_saved(topics, architecture, tmp_path):
    X, y = topics
    features = "none" if architecture in NETWORKS else None
    model = stk.TopicClassifier(architecture, features=features, epochs=6, n_jobs=1).fit(X, y)
    assert model.score(X, y) > 0.4
    model.save(tmp_path / "m.stk")
    loaded, together = stk.load(tmp_path / "m.stk"), model.predict_proba(ODD + X[:3])
    assert_allclose([loaded.predict_proba([row])[0] for row in ODD + X[:3]], together, atol=1e-5)
    assert_allclose(together.sum(axis=1), 1)
    assert model.predict([]).shape == (0,)


def test_the_default_routes_new_questions(topics, pairs):
    restated = [pair for pair, relevant in zip(*pairs, strict=True) if relevant]
    model = stk.TopicClassifier().fit(*topics)
    assert model.score([p.new for p in restated], [p.related.category for p in restated]) > 0.9


def test_a_network_with_features_sums_its_logits_and_their_svms_scores(topics):
    X, y = topics
    hybrid = stk.TopicClassifier("hybrid", epochs=1).fit(X, y).decision_function(X)
    network = stk.TopicClassifier("hybrid", features="none", epochs=1).fit(X, y).decision_function(X)
    svm = stk.TopicClassifier().fit(X, y).decision_function(X)
    parts = np.column_stack([network.ravel(), (svm - svm.mean(axis=1, keepdims=True)).ravel()])
    weights = np.linalg.lstsq(parts, hybrid.ravel(), rcond=None)[0]
    assert (weights > 0).all()
    assert_allclose(parts @ weights, hybrid.ravel(), atol=1e-4)


def test_a_large_set_gets_the_same_features_and_nearly_the_same_model(topics, monkeypatch):
    X, y = topics[0] * 8, np.tile(topics[1], 8)
    expected = stk.TopicClassifier().fit(X, y).decision_function(X)
    monkeypatch.setattr("stk.cqa.topics.features._ROWS_AT_ONCE", 100)
    assert_allclose(stk.TopicClassifier().fit(X, y).decision_function(X), expected, atol=1e-5)
    monkeypatch.setattr("stk.cqa.topics.training._LARGE_MATRIX", 0)
    assert np.corrcoef(stk.TopicClassifier().fit(X, y).decision_function(X).ravel(), expected.ravel())[0, 1] > 0.97


def test_languages_that_differ_by_a_sign_are_told_apart():
    tasks = ["Sort a list", "Read a file", "Parse a date", "Start a thread"]
    X = [f"{task} in {language}" for language in ("C++", "C#") for task in tasks]
    for features in (None, "ngrams"):
        model = stk.TopicClassifier(features=features).fit(X, ["cpp"] * 4 + ["csharp"] * 4)
        assert model.predict(["Open a socket in C#", "Open a socket in C++"]).tolist() == ["csharp", "cpp"]


def test_misspelt_words_and_html_are_read(topics):
    model = stk.TopicClassifier().fit(*topics)
    assert model.predict(["Any good dentisst?"]).tolist() == ["Health"]
    marked_up = ("Bus fare", '<p class="x">To the <a href="https://example.org/doctor">airport</a></p>')
    assert_allclose(model.predict_proba([marked_up]), model.predict_proba([("Bus fare", "To the airport")]))


@pytest.mark.parametrize("architecture", ["svm", "cnn"])
def test_repeats_inflate_neither_scores_nor_confidence(topics, architecture):
    titles = [title for title, _ in topics[0]]
    X = titles + [title.upper() for title in titles] + [f"<p>{title}!</p>" for title in titles]
    y = np.tile(np.random.default_rng(0).integers(4, size=len(titles)), 3)
    held_out = stk.TopicClassifier(architecture, epochs=1).fit_cross_validated(X, y, 2)
    assert (held_out.predicted == y).mean() < 0.45
    assert held_out.confidence.mean() < 0.5


@pytest.mark.parametrize(
    ("architecture", "features"), [("svm", None), ("maxent", None), ("cnn", "none"), ("cnn", None)]
)
def test_several_labels(architecture, features, tmp_path):
    words = {"bus": ["bus", "tram", "ticket", "fare"], "food": ["lunch", "pizza", "bread"], "pets": ["dog", "cat"]}
    rng = np.random.default_rng(0)
    y = [sorted(rng.choice(list(words), rng.integers(1, 3), replace=False).tolist()) for _ in range(90)]
    X = [" ".join(rng.choice(words[label]) for label in labels) for labels in y]
    stk.TopicClassifier(architecture, features=features).fit(X, y).save(tmp_path / "m.stk")
    assert stk.load(tmp_path / "m.stk").predict(["pizza", "dog tram"]) == [["food"], ["bus", "pets"]]


@pytest.mark.parametrize("architecture", ["svm", "cnn"])
def test_an_example_of_no_weight_teaches_nothing(architecture):
    model = stk.TopicClassifier(architecture, class_weight=None)
    model.fit(["bus", "bus", "bus", "lunch"], ["wrong", "wrong", "bus", "food"], sample_weight=[0, 0, 1, 1])
    assert model.predict(["bus"]).tolist() == ["bus"]


def test_questions_of_no_topic_are_refused(topics, pairs):
    model = stk.TopicClassifier().fit(*topics)
    assert not model.in_scope(["asdf qwer", ""], share=0.9).any()
    restated = [pair.new for pair, relevant in zip(*pairs, strict=True) if relevant]
    assert model.in_scope(restated, share=0.9).mean() > 0.8


@pytest.mark.parametrize("architecture", ["svm", "cnn"])
def test_vectors_of_ones_own_are_held_by_the_model(topics, architecture, tmp_path):
    X, y = topics
    (tmp_path / "v.txt").write_text("Bus 1 0\nCafé 1 0\ndoctor 0 1\n", "utf-8")
    models = [
        stk.TopicClassifier(architecture, vectors=vectors, epochs=1).fit(X, y)
        for vectors in ("learn", tmp_path / "v.txt")
    ]
    (tmp_path / "v.txt").unlink()
    for model in models:
        model.save(tmp_path / "m.stk")
        loaded = stk.load(tmp_path / "m.stk")
        assert loaded.get_params() == model.get_params()
        assert_allclose(loaded.predict_proba(["A cafe", *X]), model.predict_proba(["A cafe", *X]))


def test_other_subword_vectors_are_refused(topics, monkeypatch):
    model = stk.TopicClassifier().fit(*topics)
    monkeypatch.setattr("stk.text.subwords.subword_fingerprint", lambda: "another")
    with pytest.raises(ValueError, match="other subword vectors"):
        model.predict(["Bus fare"])


def test_no_term_weights_are_kept_where_nothing_reads_them(topics):
    assert stk.TopicClassifier(features="subwords").fit(*topics).pack()["fitted"]["features"]["tfidfs"] == []


def test_an_encoder_may_move(topics, tiny_encoder, tmp_path):
    X, y = topics
    model = stk.TopicClassifier(encoder=shutil.copytree(tiny_encoder, tmp_path / "here")).fit(X, y)
    expected = model.predict_proba(X[:3])
    model.save(tmp_path / "m.stk")
    moved = (tmp_path / "here").rename(tmp_path / "there")
    with pytest.raises(ValueError, match="encoder is not in"):
        stk.load(tmp_path / "m.stk").predict(X[:3])
    assert_allclose(stk.load(tmp_path / "m.stk", encoder=moved).predict_proba(X[:3]), expected)


@pytest.mark.parametrize("architecture", ["svm", "hybrid"])
def test_an_encoder_and_answer_types(topics, tiny_encoder, classifier, architecture, tmp_path):
    X, y = topics
    model = stk.TopicClassifier(
        architecture, features="ngrams,answer_types", encoder=tiny_encoder, answer_types=classifier, epochs=2
    )
    model = clone(model)
    assert len(model.fit_cross_validated(X, y, 2).predicted) == len(X) and model.score(X, y) > 0.9
    model.save(tmp_path / "m.stk")
    alone = [stk.load(tmp_path / "m.stk").predict_proba([row])[0] for row in ODD[:3] + X[:1]]
    assert_allclose(alone, model.predict_proba(ODD + X)[[0, 1, 2, len(ODD)]], atol=1e-3)


def test_data_frames_are_read_by_their_columns(topics):
    X, y = topics
    frame = pd.DataFrame({"id": range(72), "Body": [np.nan] + [d for _, d in X[1:]], "Title": [t for t, _ in X]})
    expected = stk.TopicClassifier().fit([(X[0][0], ""), *X[1:]], y).predict_proba(X)
    assert_allclose(stk.TopicClassifier().fit(frame, pd.Series(y)).predict_proba(np.array(X)), expected)
    assert cross_val_score(stk.TopicClassifier(), frame, y, cv=3).mean() > 0.5


@pytest.mark.parametrize("architecture", ["svm", "hybrid"])
def test_chinese_with_two_classes_and_with_a_class_of_one(architecture):
    for X, y in ((CHINESE, [7] * 3 + [9] * 3), ([*CHINESE, ("咳嗽", "")], [7] * 3 + [9] * 3 + [0])):
        model = stk.TopicClassifier(architecture, epochs=2).fit(X, y)
        assert model.predict(["血压高吃什么", "胃痛胃胀"]).tolist() == [7, 9]
    assert model.predict(["咳嗽"]) == [0]


def test_texts_with_no_words_are_ordinary_input():
    assert_allclose(stk.TopicClassifier().fit(["", "?"], ["a", "b"]).predict_proba(["x"]), 0.5, atol=0.1)


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        ({"architecture": "bilstn"}, ["a", "b"], "did you mean 'bilstm'"),
        ({"features": "ngram"}, ["a", "b"], "did you mean 'ngrams'"),
        ({"features": "none"}, ["a", "b"], "needs features"),
        ({}, "a", r"pass \[question\]"),
        ({}, [("a", "b", "c"), "d"], "question 0: expected a title and a description"),
    ],
)
def test_bad_input_names_its_cause(settings, X, message):
    with pytest.raises((TypeError, ValueError), match=message):
        stk.TopicClassifier(**settings).fit(X, ["x", "y"])


def test_the_commands(run):
    assert json.loads(run("train-topics", "--out", "m.stk", "--json"))["macro_f1"] > 0.6
    Path("a.csv").write_text(
        "Betreff;Text;Topic\n=1+1 <script>;My tooth aches, which dentist?;Money\nBus fare;;Transport\n"
    )
    named = ("a.csv", "--columns", "title=Betreff")
    rows = list(csv.DictReader(run("predict", "m.stk", *named).splitlines()))
    assert [(row["Betreff"], row["predicted"]) for row in rows] == [
        ("'=1+1 <script>", "Health"),
        ("Bus fare", "Transport"),
    ]
    assert json.loads(run("evaluate", "m.stk", *named, "--json", "--report", "r.html"))["accuracy"] == 0.5
    assert "&lt;script&gt;" in Path("r.html").read_text("utf-8")
    assert len(run("predict", "m.stk", "胃痛怎么办").splitlines()) == 2


@pytest.mark.parametrize(("name", "unit"), [("liveqa", "word"), ("zh-medical", "char")])
def test_the_default_beats_tf_idf_on_public_data(data, name, unit):
    labelled = dict(zip(*stk.read_topics(data / f"topics/{name}.jsonl.gz"), strict=True))
    X, y = list(labelled), list(labelled.values())
    baseline = make_pipeline(TfidfVectorizer(analyzer=unit, sublinear_tf=True), LinearSVC())
    theirs = cross_val_score(baseline, list(map(str, X)), y, scoring="f1_macro").mean()
    assert cross_val_score(stk.TopicClassifier(), X, y, scoring="f1_macro").mean() > theirs + 0.04
