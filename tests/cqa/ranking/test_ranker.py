import pickle
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GroupKFold, cross_val_score

import stk

ODD_PAIRS = [("", ""), ("???", "🙂"), ("word " * 2000, "a"), (("Bank", None), ("Bank", "Which one?"), 3)]


def test_a_score_depends_on_its_pair_alone(full_ranker, pairs):
    X = [*pairs[0][130:140], *ODD_PAIRS]
    together = full_ranker.decision_function(X)
    assert_allclose([full_ranker.decision_function([pair])[0] for pair in X], together, atol=1e-5)
    assert_allclose(full_ranker.predict_proba(X)[:, 1], 1 / (1 + np.exp(-together)))
    assert (full_ranker.predict(X) == (together > 0)).all()
    assert full_ranker.predict([]).shape == (0,)


def test_a_saved_ranker_scores_the_same(full_ranker, pairs, tmp_path):
    full_ranker.save(tmp_path / "m.stk")
    X = pairs[0][130:]
    for copy in (stk.load(tmp_path / "m.stk"), pickle.loads(pickle.dumps(full_ranker))):
        assert_allclose(copy.decision_function(X), full_ranker.decision_function(X), atol=1e-6)
    assert sum(name.endswith(".safetensors") for name in zipfile.ZipFile(tmp_path / "m.stk").namelist()) == 1


@pytest.mark.parametrize(
    "settings", [{}, {"features": "paper,trees,wording", "cnn_weight": 0.5, "epochs": 1, "n_jobs": 1}]
)
@pytest.mark.parametrize("X", [ODD_PAIRS, [("", ""), ("", "?")], [("a", "b"), ("a", "c")]])
def test_any_pairs_can_be_learnt_from(X, settings, tmp_path):
    stk.QuestionRanker(**settings).fit(X, np.arange(len(X)) % 2).save(tmp_path / "m.stk")
    assert np.isfinite(stk.load(tmp_path / "m.stk").decision_function([*X, ("New words", "More words")])).all()


def test_the_cnn_alone_ranks_unseen_questions(pairs, forum):
    X, y = pairs
    ranker = stk.QuestionRanker("none", cnn_weight=1, epochs=2, n_jobs=1).fit(X[:90], y[:90], archive=forum)
    assert stk.ranking_scores([pair.new for pair in X[90:]], y[90:], ranker.decision_function(X[90:]))["MAP"] > 0.85


def test_the_cnn_is_seeded_and_takes_other_vectors(pairs, tmp_path):
    (tmp_path / "glove.txt").write_text("Bank 1 0 0\nflat 0 1 0\nmy 0 0 1\nthe 1 1 0\n")
    X, y = pairs

    def scores(**settings):
        ranker = stk.QuestionRanker("none", cnn_weight=1, epochs=1, n_jobs=1, **settings)
        return ranker.fit(X[:50], y[:50], dev=(X[50:70], y[50:70])).decision_function(X[:20])

    first = scores()
    assert (first == scores()).all()
    assert (first != scores(random_state=1)).any()
    assert scores(vectors=tmp_path / "glove.txt").std() > 0
    assert scores(vectors="learn").std() > 0


def test_in_scikit_learn_with_a_data_frame_and_text_labels(pairs):
    X, y = pairs
    frame = pd.DataFrame({"Related": [str(p.related) for p in X], "New": [str(p.new) for p in X], "rank": np.nan})
    labels = np.where(y, "yes", "no")
    groups = [pair.new.id for pair in X]
    assert cross_val_score(stk.QuestionRanker(), frame, labels, groups=groups, cv=GroupKFold(2)).mean() > 0.85


def test_weights_decide_between_contrary_labels():
    X = [("Night buses?", "Do buses run at night?"), ("Night buses?", "Cheap flats")] * 2
    y = [True, False, False, True]
    assert stk.QuestionRanker().fit(X, y, sample_weight=[1, 1, 0, 0]).predict(X[:2]).tolist() == [True, False]
    assert stk.QuestionRanker().fit(X, y, sample_weight=[0, 0, 1, 1]).predict(X[:2]).tolist() == [False, True]


def test_a_new_question_keeps_to_one_fold_under_any_id_or_case(pairs):
    X, y = pairs
    shouted = [replace(p, new=stk.Question(p.new.title.upper() + "!", p.new.description, id=p.new.id + "b")) for p in X]
    models = stk.QuestionRanker().fit_cross_validated(X + shouted, [*y, *y]).models
    assert len(set(map(id, models))) == 5
    assert all(first is second for first, second in zip(models[: len(X)], models[len(X) :], strict=True))


def test_reports_say_their_cutoff(default_ranker, pairs):
    X, y = pairs
    ranker = pickle.loads(pickle.dumps(default_ranker)).set_params(cutoff=1)
    scores = ranker.scores(X, np.where(y, "yes", "no"), ranker.predictions(X))
    assert scores.cutoff == 1
    assert scores.ranking == stk.ranking_scores([pair.new for pair in X], y, ranker.decision_function(X), cutoff=1)


def test_predicting_writes_no_text_to_disk(pairs, tmp_path):
    ranker = stk.QuestionRanker("overlap", parser=stk.Parser(cache=tmp_path)).fit(*pairs)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    ranker.predict([("A private question?", "Another private question?")])
    assert before
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def test_the_defaults_need_neither_torch_nor_gensim():
    program = (
        "import sys, stk; stk.QuestionRanker().fit([('a', 'a'), ('a', 'b')], [1, 0]).predict([('a', 'b')]);"
        "assert not {'torch', 'gensim'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_an_encoder_adds_features_and_may_move(pairs, tiny_encoder, tmp_path):
    X, y = pairs
    ranker = stk.QuestionRanker("none", encoder=shutil.copytree(tiny_encoder, tmp_path / "here")).fit(X, y)
    scores = ranker.decision_function(X)
    assert scores.std() > 0
    ranker.save(tmp_path / "m.stk")
    (tmp_path / "here").rename(tmp_path / "there")
    with pytest.raises(ValueError, match="encoder is not in"):
        stk.load(tmp_path / "m.stk").predict(X)
    assert_allclose(stk.load(tmp_path / "m.stk", encoder=tmp_path / "there").decision_function(X), scores)


def test_a_changed_parser_or_subword_table_is_refused(pairs):
    ranker = stk.QuestionRanker("overlap").fit(*pairs)
    trained_with = ranker.fingerprints_
    for part, message in (("parser", "has changed"), ("subwords", "other subword vectors")):
        ranker.fingerprints_ = replace(trained_with, **{part: "another"})
        with pytest.raises(ValueError, match=message):
            ranker.predict([("a", "b")])


@pytest.mark.parametrize(
    ("settings", "labels", "message"),
    [
        ({"features": "tres"}, [0, 1], "did you mean 'trees'"),
        ({"features": "none"}, [0, 1], "set cnn_weight to 1"),
        ({"cnn_weight": 2}, [0, 1], "at most 1"),
        ({"vectors": "learn"}, [0, 1], "raise cnn_weight"),
        ({"cutoff": 0}, [0, 1], "cutoff must be"),
        ({}, [1, 1], "at least two classes"),
        ({}, [1], "one label each"),
        ({}, [1, np.nan], "example 1 has no label"),
        ({}, ["yes", "maybe"], "neither yes nor no"),
        ({}, None, "the pairs have no labels"),
    ],
)
def test_bad_settings_name_their_cause(settings, labels, message):
    with pytest.raises(ValueError, match=message):
        stk.QuestionRanker(**settings).fit([("a", "b"), ("c", "d")], labels)
