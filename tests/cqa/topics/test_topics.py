import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import stk
from stk.cqa.topics.classifier import ARCHITECTURES, NETWORKS
from stk.neural.inputs import Inputs, Texts
from stk.neural.layers import Recurrent
from stk.neural.networks import PairCNN, TopicNetwork
from stk.neural.training import class_logits
from stk.text.tokens import split_words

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


@pytest.mark.parametrize("architecture", [*NETWORKS, "pair"])
def test_no_network_sees_its_padding_or_its_batch(architecture):
    rng = np.random.default_rng(0)
    texts = Texts.of(rng.normal(size=(9, 6)).astype("f"), [rng.integers(9, size=n) for n in (0, 1, 2, 7, 8, 9, 30)])
    torch.manual_seed(0)
    network = PairCNN(6) if architecture == "pair" else TopicNetwork(6, 3, architecture)
    sides = 2 if architecture in ("hybrid", "pair") else 1
    padded = class_logits(network, Inputs([texts] * sides, np.empty((7, 0)), (50,) * sides), 1)
    for row in range(7):
        alone = texts._replace(starts=texts.starts[[row]], lengths=texts.lengths[[row]])
        assert_allclose(class_logits(network, Inputs([alone] * sides, np.empty((1, 0))), 1)[0], padded[row], atol=1e-5)


def test_the_two_directions_are_torchs_bidirectional_lstm():
    ours, theirs = Recurrent(4, 2, convolved=False, units=3), torch.nn.LSTM(4, 3, bidirectional=True)
    theirs.load_state_dict(
        {
            name + end: v
            for end, lstm in zip(("", "_reverse"), ours.lstms, strict=True)
            for name, v in lstm.state_dict().items()
        }
    )
    text = torch.arange(20.0).reshape(5, 4).sin()
    padded = torch.cat([text, torch.zeros(3, 4)])[None]
    assert torch.allclose(ours(padded, torch.tensor([5]))[0], theirs(text)[0].max(dim=0).values, atol=1e-6)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture_learns_and_is_saved(topics, architecture, tmp_path):
    X, y = topics
    model = stk.TopicClassifier(architecture, features="none" if architecture in NETWORKS else None, epochs=6).fit(X, y)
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


def test_a_network_with_features_starts_as_their_svm(topics):
    X, y = topics
    hybrid = stk.TopicClassifier("hybrid", epochs=1).fit(X, y)
    hybrid.network_ = hybrid._new_network()
    assert_allclose(hybrid.predict_proba(X), stk.TopicClassifier().fit(X, y).predict_proba(X), atol=1e-4)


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
    assert split_words("高血压患者能吃VC吗？") == ["高血压", "患者", "能", "吃", "vc", "吗"]
    for X, y in ((CHINESE, [7] * 3 + [9] * 3), ([*CHINESE, ("咳嗽", "")], [7] * 3 + [9] * 3 + [0])):
        model = stk.TopicClassifier(architecture, epochs=2).fit(X, y)
        assert model.predict(["血压高吃什么", "胃痛胃胀"]).tolist() == [7, 9]
    assert model.predict(["咳嗽"]) == [0]


def test_texts_with_no_words_are_ordinary_input():
    assert_allclose(stk.TopicClassifier().fit(["", "?"], ["a", "b"]).predict_proba(["x"]), 0.5, atol=0.05)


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
