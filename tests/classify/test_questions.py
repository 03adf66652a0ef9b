"""What `QuestionClassifier` learns of its task, refuses, and needs of its parser."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

import stk
from stk.classify.features import table
from stk.classify.features.base import SetFeature

SUBJECTS = {
    "food": "pizza pasta soup salad bread cheese curry noodles burgers pancakes",
    "animals": "dogs cats horses rabbits wolves parrots lions sheep tigers whales",
    "music": "guitars pianos violins drums songs concerts melodies flutes operas trumpets",
}


@pytest.fixture(scope="module")
def subjects():
    """Texts whose syntax says nothing of their label."""
    nouns = [(noun, label) for label, words in SUBJECTS.items() for noun in words.split()]
    texts = [noun for noun, _ in nouns]
    return texts, [label for _, label in nouns]


@pytest.fixture(scope="module")
def subject_model(forum):
    return stk.QuestionClassifier().fit([thread.title for thread in forum], [thread.category for thread in forum])


class OtherParser(stk.Parser):
    """The bundled parser, as if it were for another language or treebank."""

    code = "en"

    def language(self):
        return self.code

    def check_language(self, texts):
        pass

    def has_penn_labels(self):
        return False

    def finds_entities(self):
        return False

    def analyse(self, texts, **options):
        return [found._replace(tags=["X"] * len(found.tags)) for found in super().analyse(texts, **options)]


class GermanParser(OtherParser):
    code = "de"


def test_the_weights_follow_the_task(classifier, subject_model):
    assert classifier.weights_["tree"] + classifier.weights_["head"] > 0.4
    assert subject_model.weights_["tree"] == 0
    assert sum(subject_model.weights_.values()) == pytest.approx(1)
    assert subject_model.describe()["weights"] == pytest.approx(subject_model.weights_, abs=1e-3)
    assert subject_model.predict(["I need a dentist", "my landlord left"]).tolist() == ["Health", "Housing"]


def test_a_model_whose_kernels_need_no_parse_does_not_parse(subject_model, tmp_path):
    subject_model.save(tmp_path / "model.stk")
    model = stk.load(tmp_path / "model.stk", parser="spacy:not-installed")
    assert_allclose(model.predict_proba(["Who plays the cello?"]), subject_model.predict_proba(["who plays the cello"]))
    why = model.explain("Who plays the cello?")
    assert why.tree is None
    assert why.intercept + sum(why.kernels.values()) == pytest.approx(why.decision)


def test_named_weights_stay_and_the_papers_system_learns_nothing(subjects):
    model = stk.QuestionClassifier(weights={"tree": 0.01, "words": 0}, C=2).fit(*subjects)
    assert (model.weights_["tree"], model.weights_["words"], model.C_) == (0.01, 0, 2)
    paper = stk.QuestionClassifier("classes,wordnet,ne").fit(*subjects)
    assert (paper.weights_, paper.C_) == ({"tree": 1}, 10)
    plain = stk.QuestionClassifier("ngrams,head", learn_weights=False).fit(*subjects)
    assert (plain.weights_, plain.C_) == ({"tree": 1, "ngrams": 0.5, "head": 0.6}, 10)
    with pytest.raises(ValueError, match="every kernel has the weight 0"):
        stk.QuestionClassifier("none", weights={"tree": 0}).fit(*subjects)


def test_a_weight_of_zero_leaves_a_question_out_of_all_that_is_learnt(questions):
    texts, labels = questions
    weighted = stk.QuestionClassifier().fit(texts[:80], labels[:80], sample_weight=[0] * 20 + [1] * 60)
    plain = stk.QuestionClassifier().fit(texts[20:80], labels[20:80])
    assert_allclose(weighted.predict_proba(texts[80:90]), plain.predict_proba(texts[80:90]))
    assert (weighted.support_ == plain.support_ + 20).all()


def test_the_asked_share_of_real_questions_is_in_scope_and_gibberish_is_not(classifier, questions):
    unseen = questions[0][600:]
    assert classifier.in_scope(unseen).mean() == pytest.approx(0.95, abs=0.05)
    assert classifier.in_scope(unseen, share=0.7).mean() == pytest.approx(0.7, abs=0.12)
    assert not classifier.in_scope(["asdf qwer", "zzxq", ""]).any()


@pytest.mark.parametrize("features", [None, "classes,wordnet,ne"])
def test_other_spellings_of_a_question_share_its_fold(questions, features):
    texts = questions[0][:100]
    labels = np.random.default_rng(0).integers(4, size=100).tolist()
    spellings = texts + [text.upper() for text in texts] + [text.lower().rstrip("?.") + "!" for text in texts]
    result = stk.QuestionClassifier(features).fit_cross_validated(spellings, labels * 3)
    assert (result.models[:100] == result.models[100:200]).all()
    assert (result.models[:100] == result.models[200:]).all()
    assert (result.predicted == labels * 3).mean() < 0.4
    assert result.confidence.mean() < 0.45


def test_questions_that_differ_in_a_replaced_name_share_a_fold():
    frames = ["Where was {} born?", "When did {} die?", "What did {} write?", "Who married {}?"]
    texts = [frame.format(name) for frame, name in product(frames, ["John Smith", "Mary Jones", "Paul Brown"])]
    models = stk.QuestionClassifier("ne").fit_cross_validated(texts, list("aaabbbaaabbb"), folds=4).models.reshape(4, 3)
    assert (models == models[:, :1]).all()


@pytest.mark.parametrize("landmarks", ["auto", 40])
def test_several_labels(subjects, tmp_path, landmarks):
    nouns = [(noun, label) for label, words in SUBJECTS.items() for noun in words.split()]
    pairs = list(zip(nouns, nouns[7:] + nouns[:7], strict=True))
    texts = subjects[0] + [f"{first} and {second}" for (first, _), (second, _) in pairs]
    labels = [[label] for label in subjects[1]] + [sorted({first, second}) for (_, first), (_, second) in pairs]
    stk.QuestionClassifier(landmarks=landmarks).fit(texts, labels).save(tmp_path / "model.stk")
    model = stk.load(tmp_path / "model.stk")
    asked = ["soup and horses", "guitar"]
    assert model.predict(asked) == [["animals", "food"], ["music"]]
    assert isinstance(model.explain(asked[0], "food").neighbours[0].label, list)


def test_predicting_writes_nothing_to_disk(questions, tmp_path):
    texts, labels = questions
    model = stk.QuestionClassifier("ne", parser=stk.Parser(cache=tmp_path)).fit(texts[:20], labels[:20])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    model.predict(["What is my secret?"])
    model.explain("What is my other secret?")
    assert before
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_changed_parser_or_subword_table_is_refused(questions, monkeypatch):
    model = stk.QuestionClassifier("ne").fit(questions[0][:20], questions[1][:20])
    with_subwords = stk.QuestionClassifier("subwords", weights={"subwords": 1}).fit(
        questions[0][:20], questions[1][:20]
    )
    with monkeypatch.context() as patch:
        patch.setattr(stk.Parser, "fingerprint", lambda self: "another")
        with pytest.raises(ValueError, match="has changed"):
            model.predict(["Who?"])
    monkeypatch.setattr("stk.text.subwords.subword_fingerprint", lambda: "another")
    with pytest.raises(ValueError, match="other subword vectors"):
        model.in_scope(["Who?"])
    with pytest.raises(ValueError, match="other subword vectors"):
        with_subwords.predict(["Who?"])


def test_chinese_needs_another_parser_or_no_tree():
    texts = ["北京今天的天气怎么样", "明天上海会不会下雨呢", "我想买一张去南京的火车票", "请问火车票可以退吗"] * 2
    labels = ["weather", "weather", "tickets", "tickets"] * 2
    with pytest.raises(ValueError, match="Chinese"):
        stk.QuestionClassifier().fit(texts, labels)
    model = stk.QuestionClassifier("ngrams,characters,subwords", weights={"tree": 0}).fit(texts, labels)
    assert model.predict(["火车票多少钱"]).tolist() == ["tickets"]


@pytest.mark.parametrize(
    ("parser", "settings", "message"),
    [
        (GermanParser, {"features": "wordnet"}, "knows English"),
        (GermanParser, {"features": "vectors"}, "give your own with vectors="),
        (OtherParser, {"features": "head"}, "Penn Treebank's tags"),
        (OtherParser, {"features": "ne"}, "finds none"),
        (OtherParser, {"heads": True}, "Penn Treebank's noun phrases"),
    ],
)
def test_a_feature_that_the_parser_cannot_serve_is_refused(subjects, parser, settings, message):
    with pytest.raises(ValueError, match=message):
        stk.QuestionClassifier(parser=parser(), **settings).fit(*subjects)


def test_the_default_features_are_those_that_suit_the_parser(subjects):
    german = stk.QuestionClassifier(parser=GermanParser()).fit(*subjects)
    assert german.describe()["features"] == ("ngrams", "subwords", "characters")
    other = stk.QuestionClassifier(parser=OtherParser()).fit(*subjects)
    assert set(table.FEATURES) - set(other.describe()["features"]) == {"ne", "head"}


def test_own_vectors_are_saved_with_the_model(subjects, tmp_path):
    vectors = {noun: np.eye(3)[at] for at, words in enumerate(SUBJECTS.values()) for noun in words.split()}
    vectors["zither"] = np.eye(3)[2]
    lines = [f"{word} {' '.join(map(str, vector))}" for word, vector in vectors.items()]
    (tmp_path / "vectors.txt").write_text("\n".join(lines))
    for number, source in enumerate([vectors, tmp_path / "vectors.txt"]):
        stk.QuestionClassifier("vectors", vectors=source).fit(*subjects).save(tmp_path / f"{number}.stk")
    (tmp_path / "vectors.txt").unlink()
    for number in range(2):
        assert stk.load(tmp_path / f"{number}.stk").predict(["zither"]).tolist() == ["music"]


def test_a_feature_is_a_class_and_a_line_in_the_table(subjects, monkeypatch, tmp_path):
    class LastLetter(SetFeature):
        first_weight = 1.0

        def members(self, questions):
            return [[words[-1][-1]] for words in questions.words]

    monkeypatch.setitem(table.KERNELS, "last", LastLetter)
    monkeypatch.setattr(table, "FEATURES", (*table.FEATURES, "last"))
    plural = [text.rstrip("?.").endswith("s") for text in subjects[0]]
    stk.QuestionClassifier("last").fit(subjects[0], plural).save(tmp_path / "model.stk")
    assert stk.load(tmp_path / "model.stk").predict(["Buy pens", "Buy ink"]).tolist() == [True, False]
