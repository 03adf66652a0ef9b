"""`QuestionRanker`: a score for how well a forum's question matches a new one."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy import special
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from stk.cqa.answer_types import answer_type_classifier
from stk.cqa.conversions import as_pairs, as_questions
from stk.cqa.questions import Question
from stk.cqa.ranking.features.base import Forum
from stk.cqa.ranking.features.table import GROUPS, chosen_groups
from stk.cqa.ranking.labels import relevances, scorer_line, spelt_classes
from stk.cqa.ranking.migration import migrate_ranker
from stk.cqa.ranking.profiles import Profile, distinct_profiles
from stk.cqa.ranking.profiling import Fingerprints, Profiler
from stk.cqa.ranking.queries import query_folds
from stk.cqa.ranking.scorer import Labelled, Scorer, Settings, Unsupervised
from stk.cqa.ranking.subject import Subject
from stk.cqa.reading import PAIRS
from stk.io.archive import State
from stk.io.text import StrPath
from stk.learning.calibration import Calibration
from stk.learning.classifier import Classifier
from stk.learning.folds import FOLDS, Decisions, Fold, run_folds
from stk.learning.labels import Labels, checked_labels, label_list
from stk.learning.parameters import Overrides
from stk.learning.predictor import Predictions
from stk.learning.ranking_scores import CUTOFF, ranking_scores
from stk.learning.scores import Scores
from stk.lexicon.vectors import VectorSource
from stk.parsing.analysis import Analysis
from stk.parsing.models import BUNDLED
from stk.parsing.parser import Parser, as_parser
from stk.utils.checks import (
    Constraints,
    check_count,
    check_parameters,
    check_positive,
    check_seed,
    check_share,
    optional,
)
from stk.utils.errors import parameter
from stk.utils.examples import take
from stk.utils.lists import in_batches
from stk.utils.timing import timed

_PAIRS_AT_ONCE = 4096
_TEMPERATURE = 2.0  # the decision values of the two classes are minus and plus the logit


def _decisions_of(logits: np.ndarray) -> Decisions:
    return Decisions.of(np.outer(logits, [-1, 1]))


def _dev_set(profiler: Profiler, X: Any, y: Any) -> Labelled:
    """It may have pairs of one class only."""
    pairs = as_pairs(X)
    codes = np.array(relevances(y, len(pairs)), np.intp)
    return Labelled(profiler.matches(pairs), Labels(np.array([False, True]), codes, np.ones(len(codes))))


class QuestionRanker(Classifier):
    """Scores pairs of questions by logistic regression on their features, by a CNN, or by a blend of the two.

    An example is ``(new, related)``, ``(new, related, rank)``, a `Pair`, or a row with the usual columns. Its
    `decision_function` is the log-odds that the related question is relevant to the new one.

    Parameters
    ----------
    features : str or iterable of str, default="meaning,rank"
        Any of "meaning", "wording", "trees", "answer_types", "rank" and the paper's F1 to F4: "overlap",
        "question_words", "alignment" and "category". "paper" is those four; there are also "all" and "none".
    cnn_weight : float, default=0
        The CNN's share of the score. At 1 it is the paper's model, and at 0 it is not trained.
    encoder : str or path, optional
        The name or folder of a sentence-transformers model, whose cosines are more features.
    vectors : path, mapping or "learn", optional
        Word vectors for the CNN, "alignment" and "category". By default they are sums of subword vectors, and "learn"
        trains skip-gram vectors on the forum's text.
    answer_types : QuestionClassifier or path, optional
        A fitted classifier for that group. By default one is trained on the embedded questions.
    parser : Parser or str, default="bundled"
        For the groups that parse.
    C : float, default=0.01
        The inverse strength of the regression's penalty.
    epochs : int, default=20
        The most that the CNN is trained for with labels.
    cutoff : int or None, default=10
        How many of each query's best candidates count for the MAP in reports; None for all.
    random_state : int, RandomState or None, default=0
    n_jobs : int or None, default=-1
        The number of cores to use; -1 is all.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The training labels for "irrelevant" and "relevant", in that order.
    seconds_ : dict
        The wall time of each stage of the last fit.

    References
    ----------
    Nguyen, Le and Nguyen 2021. A Model of Convolutional Neural Network Combined with External Knowledge to Measure the
    Question Similarity for Community Question Answering Systems.

    Examples
    --------
    >>> from stk import QuestionRanker, read_pairs
    >>> from stk.cqa.reading import EXAMPLE_PAIRS
    >>> ranker = QuestionRanker().fit(*read_pairs(EXAMPLE_PAIRS))
    >>> ranker.predict([("Where is a dentist?", "Any good dentist?"), ("Where is a dentist?", "Used cars")]).tolist()
    [True, False]
    """

    reader = PAIRS
    _fitted_parameters = ("answer_types",)
    _constraints: ClassVar[Constraints] = {
        "features": lambda name, value: chosen_groups(value),
        "cnn_weight": check_share,
        "C": check_positive,
        "epochs": check_count,
        "cutoff": optional(check_count),
    }

    def __init__(
        self,
        features: Iterable[str] | str | None = None,
        *,
        cnn_weight: float = 0.0,
        encoder: StrPath | None = None,
        vectors: VectorSource = None,
        answer_types: Any = None,
        parser: Parser | str = BUNDLED,
        C: float = 0.01,
        epochs: int = 20,
        cutoff: int | None = CUTOFF,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.features = features
        self.cnn_weight = cnn_weight
        self.encoder = encoder
        self.vectors = vectors
        self.answer_types = answer_types
        self.parser = parser
        self.C = C
        self.epochs = epochs
        self.cutoff = cutoff
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.multi_label = False
        return tags

    def _settings(self) -> Settings:
        check_parameters(self)
        groups = chosen_groups(self.features)
        if self.encoder:
            groups += ("encoder",)
        if not groups and self.cnn_weight < 1:
            raise ValueError(f"with no features there is only the CNN; set {parameter('cnn_weight')} to 1")
        needs_vectors = self.cnn_weight or any(GROUPS[name].needs_word_vectors for name in groups)
        if self.vectors is not None and not needs_vectors:
            raise ValueError(
                f"{parameter('vectors')} serve the CNN, 'alignment' and 'category'; "
                f"raise {parameter('cnn_weight')}, or add those features"
            )
        if self.answer_types is not None and "answer_types" not in groups:
            raise ValueError(
                f"{parameter('answer_types')} is given but is not among the features; add 'answer_types' to them"
            )
        seed = check_seed("random_state", self.random_state)
        return Settings(groups, float(self.cnn_weight), self.vectors, self.C, self.epochs, seed, self.n_jobs)

    def _profiler(self) -> Profiler:
        return self.fingerprints_.profiler(as_parser(self.parser, self.n_jobs), self.encoder)

    def fit(self, X: Any, y: Any, dev: Any = None, archive: Any = (), sample_weight: Any = None) -> Self:
        """Learn from the forum's text, and then from the labelled pairs.

        Parameters
        ----------
        X : sequence of pairs
        y : sequence of labels
            Such as booleans, 0 and 1, "yes" and "no", or SemEval's.
        dev : (pairs, labels), optional
            They choose the CNN's epoch. By default an eighth of the new questions do.
        archive : sequence of questions, optional
            More of the forum's threads, to learn its words from.
        sample_weight : array-like of shape (n_pairs,), optional

        Returns
        -------
        self

        Examples
        --------
        >>> pairs = [("Night buses?", "Do buses run at night?"), ("Night buses?", "Cheap flats")]
        >>> QuestionRanker().fit(pairs, ["yes", "no"]).predict(pairs).tolist()
        ['yes', 'no']
        """
        self._fit(X, y, dev, archive, sample_weight)
        return self

    def _fit(self, X: Any, y: Any, dev: Any, archive: Any, sample_weight: Any) -> tuple[Labelled, Forum, Settings]:
        """The ranker changes only once all has gone well."""
        pairs = as_pairs(X)
        y = y if y is None else label_list(y, len(pairs))
        labels = checked_labels(relevances(y, len(pairs)), len(pairs), sample_weight=sample_weight)
        settings = self._settings()
        parser = as_parser(self.parser, self.n_jobs)
        needs_parses = any(GROUPS[name].needs_parses for name in settings.groups)
        fingerprints = Fingerprints.of(parser if needs_parses else None, self.encoder)
        seconds: dict[str, float] = {}
        with timed(seconds, "parse and encode"):
            profiler = fingerprints.profiler(parser, self.encoder, predicting=False)
            training = Labelled(profiler.matches(pairs), labels)
            development = None if dev is None else _dev_set(profiler, *dev)
        with timed(seconds, "learn from text"):
            forum = Forum(list(map(Profile, as_questions(archive))), settings.seed)
            if "answer_types" in settings.groups:
                forum = forum._replace(answer_types=answer_type_classifier(self.answer_types, parser, self.n_jobs))
            whole_forum = forum.with_threads(distinct_profiles(training.matches))
            learnt = Unsupervised.learn(whole_forum, settings)
        with timed(seconds, "learn from labels"):
            self.scorer_ = Scorer.fit(learnt, training, development, settings)
        self.fingerprints_ = fingerprints
        self.subject_: Subject | None = Subject.of([thread.question for thread in whole_forum.threads])
        self.seconds_ = seconds
        self._keep_classes(replace(labels, classes=spelt_classes(y)))
        self.calibration_ = Calibration(_TEMPERATURE)
        return training, forum, settings

    def fit_cross_validated(
        self, X: Any, y: Any, folds: int = FOLDS, archive: Any = (), sample_weight: Any = None
    ) -> Predictions:
        """Fit on everything, and also score each new question's pairs by a model that has not seen their labels.

        The folds share what is learnt without labels, from what a forum has beforehand: the related threads and the
        `archive`.

        Parameters
        ----------
        X, y, archive, sample_weight
            As for `fit`.
        folds : int, default=5

        Returns
        -------
        Predictions
            With the `predicted` label and the `confidence` of each pair.

        Examples
        --------
        >>> from stk import read_pairs
        >>> from stk.cqa.reading import EXAMPLE_PAIRS
        >>> X, y = read_pairs(EXAMPLE_PAIRS)
        >>> bool((QuestionRanker().fit_cross_validated(X, y).predicted == y).mean() > 0.85)
        True
        """
        (matches, labels), forum, settings = self._fit(X, y, None, archive, sample_weight)
        by_query = query_folds(matches, folds)
        if not by_query:
            raise ValueError("cross-validation needs at least 2 different new questions; give more, or a test set")

        def fit_and_decide(fold: Fold) -> tuple[Self, Decisions]:
            model = copy.copy(self)
            training = Labelled(take(matches, fold.train), labels.take(fold.train))
            model.scorer_ = Scorer.fit(learnt, training, None, settings)
            return model, _decisions_of(model.scorer_.logits(take(matches, fold.test), self.n_jobs))

        with timed(self.seconds_, "cross-validation"):
            learnt = Unsupervised.learn(forum.with_threads([match.related for match in matches]), settings)
            return Predictions.of_folds(run_folds(by_query, fit_and_decide))

    def _decide(self, X: Any) -> Decisions:
        profiler = self._profiler()
        batches = map(profiler.matches, in_batches(as_pairs(X), _PAIRS_AT_ONCE))
        return Decisions.stack((_decisions_of(self.scorer_.logits(matches, self.n_jobs)) for matches in batches), 2)

    def _are_in_scope(self, decisions: Decisions, share: float) -> np.ndarray:
        raise ValueError("a ranker judges any pair, and refuses none; set a threshold on its score instead")

    def knows_forum(self, questions: Sequence[Question]) -> bool:
        """Whether these questions are about what the training threads were about. An index asks before using it."""
        return self.subject_ is None or not questions or self.subject_.is_like(Subject.of(questions))

    def parse(self, questions: list[Question]) -> list[list[Analysis]]:
        """The parses that an index keeps for each of its questions. There are none unless a group needs them."""
        return self._profiler().parse(questions)

    def rerank(self, new: Profile, candidates: list[Profile], priors: np.ndarray) -> np.ndarray:
        """The log-odds of an index's candidates, which start from its own. The profiles are parsed and encoded."""
        if not (candidates and self.scorer_.correction.changes_scores):
            return priors
        return self.scorer_.logits(self._profiler().candidate_matches(new, candidates, priors), self.n_jobs)

    def own_labels(self, labels: list[Any]) -> list[Any]:
        """A test file's labels, spelt as this model predicts them."""
        no, yes = self.classes_.tolist()
        return [yes if is_relevant else no for is_relevant in relevances(labels, len(labels))]

    def scores(self, X: Any, y: Any, predictions: Predictions) -> Scores:
        """Accuracy and F1, with SemEval's measures of the ranking of each new question's candidates."""
        pairs = as_pairs(X)
        queries = [pair.new for pair in pairs]
        relevant = relevances(y, len(queries))
        scores = super().scores(X, self.own_labels(relevant), predictions)
        scores.ranking = ranking_scores(queries, relevant, predictions.decisions[:, 1], cutoff=self.cutoff)
        priors = [pair.prior for pair in pairs]
        if None not in priors:
            of_index = ranking_scores(queries, relevant, priors, cutoff=self.cutoff)
            scores.ranking |= {"index_MAP": of_index["MAP"], "index_MRR": of_index["MRR"]}
        scores.cutoff = self.cutoff
        return scores

    def _answers(self, decisions: Decisions, top: int, share: float | None) -> list[dict[str, Any]]:
        answers = super()._answers(decisions, top, share)
        for answer, probability in zip(answers, special.expit(decisions.values[:, 1]).tolist(), strict=True):
            answer["score"] = round(probability, 6)
        return answers

    def scorer_lines(self, X: Any) -> list[str]:
        """Predictions in the format of SemEval's official scorer."""
        pairs = as_pairs(X)
        return list(map(scorer_line, pairs, self.decision_function(pairs).tolist()))

    def describe(self) -> dict[str, Any]:
        """The fitted model's settings, for reports."""
        check_is_fitted(self)
        network = self.scorer_.network
        encoder = self.fingerprints_.encoder
        return {
            "features": tuple(self.scorer_.features.groups),
            "cnn_weight": self.scorer_.cnn_weight,
            "cnn_epoch": None if network is None else network.epoch,
            "encoder": None if encoder is None else encoder.name,
            "parser": self.fingerprints_.parser_name,
            "in_an_index": self.scorer_.correction.description,
        }

    def _pack_fitted(self) -> State:
        return {
            **self._pack_classes(),
            "scorer": self.scorer_.pack(),
            "fingerprints": self.fingerprints_.pack(),
            "subject": None if self.subject_ is None else self.subject_.pack(),
        }

    def _unpack_fitted(self, state: State) -> None:
        self._unpack_classes(state)
        if self.multilabel_ or relevances(self.classes_, 2) != [False, True]:
            raise ValueError("its labels are not no and yes")
        self.scorer_ = Scorer.unpack(state["scorer"], {"n_jobs": self.n_jobs, "parser": self.parser})
        self.fingerprints_ = Fingerprints.unpack(state["fingerprints"])
        self.subject_ = None if state["subject"] is None else Subject.unpack(state["subject"])

    @classmethod
    def _migrate(cls, state: State, overrides: Overrides) -> tuple[dict[str, Any], State]:
        return migrate_ranker(state)
