import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
from strategies import DEFAULT_KERNELS

import stk
from stk.classify.seeds import propose_seeds
from stk.classify.tuning import tune


@pytest.mark.parametrize("binary", [False, True])
def test_each_class_is_an_svc_against_the_rest(parsed, binary):
    trees, labels = parsed[0], np.array(parsed[1])
    labels = labels == "HUM" if binary else labels
    kernel = stk.SubsetTreeKernel()
    theirs = OneVsRestClassifier(SVC(kernel="precomputed", C=10)).fit(kernel(trees[:300]), labels[:300])
    ours = stk.TreeKernelSVC(kernel).fit(trees[:300], labels[:300])
    expected = theirs.decision_function(kernel(trees[300:], trees[:300]))
    assert_allclose(ours.decision_function(trees[300:]), expected, atol=5e-3)
    assert ours.predict(trees[:2]).dtype == labels.dtype


def test_a_weight_of_zero_leaves_an_example_out(parsed):
    trees, labels = parsed
    weighted = stk.TreeKernelSVC().fit(trees[:200], labels[:200], sample_weight=[0] * 50 + [1] * 150)
    plain = stk.TreeKernelSVC().fit(trees[50:200], labels[50:200])
    assert_allclose(weighted.decision_function(trees), plain.decision_function(trees), atol=5e-3)


def test_accuracy_and_calibration_on_unseen_questions(classifier, questions):
    texts, labels = questions[0][600:], np.array(questions[1][600:])
    predicted, probabilities = classifier.predict(texts), classifier.predict_proba(texts)
    accuracy = (predicted == labels).mean()
    assert accuracy > 0.85
    assert_allclose(probabilities.sum(axis=1), 1)
    assert (classifier.classes_[probabilities.argmax(axis=1)] == predicted).all()
    assert abs(probabilities.max(axis=1).mean() - accuracy) < 0.06
    assert classifier.score([text.lower().rstrip("?.") for text in texts], labels) > accuracy - 0.03


def test_odd_texts_get_one_prediction_each(classifier):
    texts = [
        "",
        " ",
        "?!",
        "https://example.org/a?b=c",
        "😀",
        "Who\xa0is it",
        "\x00\ud800",
        "word " * 2000,
        "how",
        "what",
    ]
    decisions = classifier.decision_function(texts)
    assert decisions.shape == (len(texts), 6) and np.isfinite(decisions).all()
    assert_allclose(classifier.decision_function(texts[5:6])[0], decisions[5], atol=1e-9)
    assert classifier.predict([]).shape == (0,)
    assert all(np.isfinite(classifier.explain(text).nodes).all() for text in texts[:3])


def test_labels_are_whatever_the_user_passes_and_may_be_rare(questions):
    texts, labels = questions[0][:60], [f"{label}:x" for label in questions[1][:57]] + ["one", "two", "two"]
    model = stk.QuestionClassifier()
    result = model.fit_cross_validated(texts, labels)
    assert set(model.classes_) == set(labels)
    assert result.predicted[57] != "one" and np.isfinite(result.confidence).all()
    assert model.predict(texts[57:]).tolist() == labels[57:]
    tiny = stk.QuestionClassifier().fit(texts[:2], [7, 3])
    assert tiny.predict(texts[:2]).tolist() == [7, 3] and tiny.predict_proba(texts[:2]).max() < 0.99


def test_scikit_learn_contracts(classifier, questions):
    texts, labels = questions
    assert cross_val_score(clone(classifier), texts[:200], labels[:200], cv=2).min() > 0.6
    assert_allclose(
        pickle.loads(pickle.dumps(classifier)).predict_proba(texts[:5]), classifier.predict_proba(texts[:5])
    )
    assert not hasattr(stk.TreeKernelSVC(), "predict_proba")
    with pytest.raises(NotFittedError):
        clone(classifier).predict(texts[:1])


def test_the_papers_features_are_one_tree_kernel(questions):
    texts, labels = questions[0][:100], questions[1][:100]
    paper = stk.QuestionClassifier(("classes", "wordnet", "ne"), heads=True).fit(texts, labels)
    why = paper.explain("What is the only color Johnny Cash wears on stage?")
    assert " ".join(why.tree.leaves()) == "what is color NE_PERSON wears on stage"
    assert why.kernels == {} and paper.kernel_.features == ("classes", "wordnet")
    plain = stk.QuestionClassifier(()).fit(texts, labels)
    assert "johnny" in plain.explain("Who is Johnny Cash?").tree.leaves() and plain.kernel_.features == ()


@pytest.mark.parametrize(
    ("settings", "texts", "labels", "message"),
    [
        ({}, ["Who?", "Why?"], ["A", "A"], "at least two classes"),
        ({}, ["Who?", "Why?"], ["A"], "2 examples and 1 labels"),
        ({}, ["Who?", "Why?"], ["A", None], "example 1 has no label"),
        ({}, ["Who?", float("nan")], "AB", "text 1 is float"),
        ({}, "Who?", "AB", r"pass \[text\]"),
        ({"features": "clases"}, ["Who?", "Why?"], "AB", "did you mean 'classes'"),
        ({"weights": {"ngram": 1}}, ["Who?", "Why?"], "AB", "did you mean 'ngrams'"),
        ({"C": -1}, ["Who?", "Why?"], "AB", "C must be"),
        ({"features": "ne", "classes": {"a": ["b"]}}, ["Who?", "Why?"], "AB", "add 'classes'"),
    ],
)
def test_bad_input_names_its_cause(settings, texts, labels, message):
    with pytest.raises((TypeError, ValueError), match=message):
        stk.QuestionClassifier(**settings).fit(texts, list(labels))


def test_contributions_sum_to_the_decision_value(classifier, questions):
    for text in questions[0][600:604]:
        for label, decision in zip(classifier.classes_, classifier.decision_function([text])[0], strict=True):
            why = classifier.explain(text, label, top=0)
            assert why.intercept + why.nodes.sum() + sum(why.kernels.values()) == pytest.approx(decision, abs=1e-9)
            assert why.decision == pytest.approx(decision, abs=1e-9)
    why = classifier.explain("Which cartographer mapped the Nile?")
    assert why.label == "HUM" and "cartographer" in why.fragments[0].text
    assert why.neighbours[0].text in questions[0]
    assert {"tree", *why.kernels} == {name for name, weight in classifier.weights_.items() if weight}


@pytest.mark.parametrize("kernel", DEFAULT_KERNELS, ids=repr)
def test_nodes_fragments_and_neighbours_are_three_cuts_of_one_sum(parsed, kernel):
    model = stk.TreeKernelSVC(kernel).fit(parsed[0][:60], parsed[1][:60])
    why = model.explain("(ROOT (SBARQ (WHNP (WDT Which) (NN city)) (. ?)))", top=1000)
    total = pytest.approx(why.decision - why.intercept, abs=1e-9)
    assert why.nodes.sum() == total
    assert sum(fragment.weight for fragment in why.fragments) == total
    assert sum(neighbour.contribution for neighbour in why.neighbours) == total


def test_tuning_reports_what_its_choice_scores(questions):
    texts, labels = questions[0][:150], questions[1][:150]
    poor = stk.QuestionClassifier("classes,ngrams", kernel=stk.SemanticTreeKernel(lam=1.0), C=0.01)
    tuned = tune(poor, texts, labels, folds=3)
    assert tuned.accuracy > tuned.untuned_accuracy and poor.kernel.lam == 1
    assert (tuned.classifier.fit_cross_validated(texts, labels, 3).predicted == labels).mean() == tuned.accuracy


def test_seeds_come_from_head_nouns():
    texts = ["Which river is longest?", "What is a quasar?", "Which poet wrote it?"]
    assert propose_seeds(stk.Parser().analyse(texts), ["LOC", "DESC", "HUM"]) == {"HUM": ["poet"], "LOC": ["river"]}


def test_an_encoder_is_one_more_kernel(tiny_encoder, questions, tmp_path):
    texts, labels = questions
    model = stk.QuestionClassifier("none", encoder=tiny_encoder).fit(texts[:100], labels[:100])
    why = model.explain(texts[100])
    assert why.kernels["encoder"] != 0 and sum(why.parts.values()) == pytest.approx(why.decision)
    model.save(tmp_path / "m.stk")
    assert_allclose(stk.load(tmp_path / "m.stk").predict_proba(texts[100:110]), model.predict_proba(texts[100:110]))
    with pytest.raises(ValueError, match=r"cannot load the encoder .*STK_OFFLINE"):
        stk.QuestionClassifier(encoder="nobody/nothing").fit(texts[:100], labels[:100])
