"""`QuestionRanker`: a score for how well a forum's question matches a new one."""

import copy
from collections.abc import Iterable
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.linear_model import LogisticRegression

from stk.cqa.answer_types import KeepsAnswerTypes, answer_type_classifier
from stk.cqa.conversions import as_pairs, as_questions
from stk.cqa.questions import Pair, Question
from stk.cqa.ranking.pair_features import GROUPS, NEED_PARSES, PAPER, Match, PairFeatures, query_folds
from stk.cqa.ranking.profiles import Profile, make_profiles
from stk.cqa.ranking.scaling import Scaling
from stk.cqa.reading import relevance
from stk.io.archive import State
from stk.io.text import StrPath
from stk.learning.previous_decisions import Classifier, CrossValidation
from stk.learning.previous_labels import FOLDS, checked_labels
from stk.learning.previous_linear import Linear
from stk.lexicon.vectors import VectorSource
from stk.neural.inputs import Inputs, Texts
from stk.parsing.analysis import Analysis
from stk.parsing.models import BUNDLED
from stk.parsing.parser import Parser, as_parser, check_same_parser
from stk.text.encoders import checked_encoder
from stk.trees.tree import Tree
from stk.utils.checks import check_choice, check_count, check_number, feature_names
from stk.utils.lists import as_list
from stk.utils.timing import timed

DEFAULT_FEATURES = ("wording", "rank")
_ALIASES = {"all": GROUPS, "paper": PAPER} | {f"f{number}": (group,) for number, group in enumerate(PAPER, 1)}
_PAIRS_AT_ONCE = 4096
_DEV_PART = 8  # one new question in this many chooses the epoch, if there is no dev set


def _chosen_groups(features: Iterable[str] | str | None) -> tuple[str, ...]:
    names = feature_names(DEFAULT_FEATURES if features is None else features)
    for name in names:
        check_choice("feature", name, [*GROUPS, *_ALIASES])
    chosen = {group for name in names for group in _ALIASES.get(name, [name])}
    return tuple(group for group in GROUPS if group in chosen)


def _side_by_side(columns: Iterable[np.ndarray], rows: int) -> np.ndarray:
    return np.hstack([np.empty((rows, 0)), *columns])


class QuestionRanker(KeepsAnswerTypes, Classifier):
    """Scores pairs of questions by logistic regression on their features, by the paper's CNN, or by a blend.

    features      any of "overlap", "question_words", "alignment" and "category" (the paper's F1 to F4, or "paper"),
                  "wording", "trees", "answer_types" and "rank"; or "all" or "none"
    cnn_weight    the CNN's share of the score: at 1 it is the paper's model, and at 0 it is not trained
    encoder       the name or folder of a sentence-transformers model, whose cosines are more features
    vectors       a file or mapping of word vectors for the CNN, F3 and F4; by default they are learnt from the text
    answer_types  a fitted `QuestionClassifier` or its file; by default one is trained on the embedded questions
    C             the inverse strength of the regression's penalty
    epochs        the most that the CNN is trained for
    """

    kind = "QuestionRanker"
    cnn_: Any
    epoch_: int | None
    sharpness_ = 0.5  # the decision values of the two classes are minus and plus the logit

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
        random_state: int = 0,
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
        self.random_state = random_state
        self.n_jobs = n_jobs

    def needed_parser(self) -> Parser | None:
        if NEED_PARSES.isdisjoint(self.features_.groups):
            return None
        return check_same_parser(as_parser(self.parser, self.n_jobs), self.parser_)

    def _matches(self, pairs: list[Pair]) -> list[Match]:
        questions = [question for pair in pairs for question in (pair.new, pair.related)]
        profiles = make_profiles(questions, self.needed_parser(), self.encoder_)
        return list(map(Match, pairs, profiles[::2], profiles[1::2]))

    def _cnn_inputs(self, matches: list[Match], features: np.ndarray) -> Inputs:
        table: Any = self.features_.table
        sides = ([match.new for match in matches], [match.related for match in matches])
        return Inputs([Texts.of(table.matrix, [table.rows(p.words) for p in side]) for side in sides], features)

    def _new_cnn(self) -> Any:
        from stk.neural.networks import PairCNN

        assert self.features_.table
        return PairCNN(self.features_.table.matrix.shape[1], len(self.scaling_.means))

    def _start_fit(self) -> None:
        self.cnn_weight_ = check_number("cnn_weight", self.cnn_weight, at_most=1)
        check_number("C", self.C, positive=True)
        check_count("epochs", self.epochs)
        groups = _chosen_groups(self.features) + ("encoder",) * bool(self.encoder)
        if not (groups or self.cnn_weight_ == 1):
            raise ValueError("with no features there is only the CNN; set cnn_weight to 1")
        if self.vectors is not None and not self.cnn_weight_ and {"alignment", "category"}.isdisjoint(groups):
            raise ValueError(
                "vectors serve the CNN, 'alignment' and 'category'; raise cnn_weight, or add those features"
            )
        if self.answer_types is not None and "answer_types" not in groups:
            raise ValueError("answer_types is given but is not among the features; add 'answer_types' to them")
        parser = as_parser(self.parser, self.n_jobs)
        self.encoder_, self.parser_, self.features_ = checked_encoder(self.encoder), parser.model, PairFeatures(groups)
        if "answer_types" in groups:
            self.features_.answer_types = answer_type_classifier(self.answer_types, parser, self.n_jobs)

    def fit(self, X: Any, y: Any, dev: tuple[Any, Any] | None = None, archive: Any = ()) -> Self:
        """`dev` is (pairs, labels) that choose the CNN's epoch. `archive` is more questions to learn words from."""
        self._fit(as_pairs(X), y, dev, as_questions(archive))
        return self

    def _fit(self, pairs: list[Pair], y: Any, dev: Any, archive: list[Question]) -> tuple[list[Match], np.ndarray]:
        if y is None:
            raise ValueError("the pairs have no labels; add a column named relevant, or name it with --label-column")
        labels = as_list(y, "label")
        codes = checked_labels(list(map(relevance, labels)), len(pairs)).codes
        self._start_fit()
        self.seconds_: dict[str, float] = {}
        with timed(self.seconds_, "parse and encode"):
            matches = self._matches(pairs)
        with timed(self.seconds_, "word vectors"):
            self._learn_words((profile for match in matches for profile in match[1:]), archive)
        self._learn_labels(matches, codes, dev, self.seconds_)
        given = np.unique(labels).tolist()  # so that predictions compare equal to the user's labels
        self.classes_ = np.array(sorted(given, key=relevance) if len(given) == 2 else [False, True])
        return matches, codes

    def _learn_words(self, profiles: Iterable[Profile], archive: list[Question]) -> None:
        texts = [*dict.fromkeys(profiles), *map(Profile, archive)]
        self.features_.learn_words(texts, self.vectors, self.cnn_weight_ > 0, self.random_state, self.n_jobs)

    def _learn_labels(self, matches: list[Match], codes: np.ndarray, dev: Any, seconds: dict[str, float]) -> None:
        with timed(seconds, "features"):
            raw = _side_by_side(self.features_.fit_columns(matches, self.n_jobs).values(), len(matches))
        self.scaling_ = Scaling.fit(raw)
        features = self.scaling_.apply(raw)
        self.linear_ = Linear.fit(LogisticRegression(C=self.C, max_iter=1000), features, codes, 2)
        self.cnn_, self.epoch_ = None, None
        if self.cnn_weight_:
            with timed(seconds, "cnn"):
                self._fit_cnn(matches, features, codes, dev)

    def _copy(self) -> Self:
        """One that can learn again without changing this one."""
        other = copy.copy(self)
        other.features_ = copy.copy(self.features_)
        return other

    def _fit_cnn(self, matches: list[Match], features: np.ndarray, codes: np.ndarray, dev: Any) -> None:
        from stk.neural.training import Targets, train

        if dev is None:
            is_dev = query_folds([match.pair for match in matches], _DEV_PART, self.random_state) == _DEV_PART - 1
        else:
            more, labels = self._matches(as_pairs(dev[0])), list(map(relevance, dev[1]))
            if len(more) != len(labels):
                raise ValueError(f"dev has {len(more)} pairs and {len(labels)} labels; give one label each")
            is_dev = np.arange(len(matches) + len(more)) >= len(matches)
            matches, features, codes = matches + more, np.vstack([features, self._scaled(more)]), np.r_[codes, labels]
        self.cnn_, self.epoch_ = train(
            self._new_cnn, self._cnn_inputs(matches, features), Targets(codes, np.ones(len(codes)), is_dev),
            epochs=self.epochs, seed=self.random_state, n_jobs=self.n_jobs,
        )  # fmt: skip

    def fit_cross_validated(self, X: Any, y: Any, folds: int = FOLDS, archive: Any = ()) -> CrossValidation:
        """Fit on everything, and also score each new question's pairs by a model that has not seen their labels."""
        pairs = as_pairs(X)
        if not (dealt := query_folds(pairs, check_count("folds", folds))).any():
            raise ValueError("cross-validation needs at least 2 folds and 2 different new questions")
        threads = as_questions(archive)
        matches, codes = self._fit(pairs, y, None, threads)
        logits, models, shared = np.zeros(len(pairs)), np.empty(len(pairs), object), self._copy()
        with timed(self.seconds_, "cross-validation"):
            # The folds share word vectors that have seen what a forum has beforehand: its threads, and no new question.
            shared._learn_words((match.related for match in matches), threads)
            for fold in np.unique(dealt):
                learnt, tested = ([matches[i] for i in rows.nonzero()[0]] for rows in (dealt != fold, dealt == fold))
                models[dealt == fold] = model = shared._copy()
                model._learn_labels(learnt, codes[dealt != fold], None, {})
                logits[dealt == fold] = model.logits(tested)
        return CrossValidation(self.classes_[(logits > 0) * 1], 1 / (1 + np.exp(-abs(logits))), list(models))

    def _scaled(self, matches: list[Match]) -> np.ndarray:
        return self.scaling_.apply(_side_by_side(self.features_.columns(matches, self.n_jobs).values(), len(matches)))

    def logits(self, matches: list[Match]) -> np.ndarray:
        features = self._scaled(matches)
        logits = (1 - self.cnn_weight_) * self.linear_.decide(features)[:, 1]
        if self.cnn_ is None:
            return logits
        from stk.neural.training import class_logits

        return (
            logits + self.cnn_weight_ * class_logits(self.cnn_, self._cnn_inputs(matches, features), self.n_jobs)[:, 1]
        )

    def _decide(self, X: Any) -> np.ndarray:
        pairs = as_pairs(X)
        parts = (self._matches(pairs[at : at + _PAIRS_AT_ONCE]) for at in range(0, len(pairs), _PAIRS_AT_ONCE))
        return np.outer(np.concatenate([[], *map(self.logits, parts)]), [-1, 1])

    def describe(self) -> dict[str, Any]:
        parser = None if NEED_PARSES.isdisjoint(self.features_.groups) else self.parser_
        fitted = {"features": self.features_.groups, "cnn_weight": self.cnn_weight_, "cnn_epoch": self.epoch_}
        return fitted | {"encoder": self.encoder_, "parser": parser}

    def pack(self) -> State:
        state = {
            "settings": {"C": self.C, "epochs": self.epochs, "random_state": self.random_state},
            "classes": self.classes_.tolist(),
            "encoder": self.encoder_,
            "parser": self.parser_,
            "features": self.features_.pack(),
            "scaling": self.scaling_._asdict(),
            "linear": self.linear_._asdict(),
            "cnn_weight": self.cnn_weight_,
            "epoch": self.epoch_,
        }
        if self.cnn_ is not None:
            from stk.neural.training import pack_network

            state["cnn"] = pack_network(self.cnn_)
        return state

    @classmethod
    def unpack(cls, state: State, n_jobs: int | None) -> Self:
        features, weight = PairFeatures.unpack(state["features"], n_jobs), state["cnn_weight"]
        encoder, parser = str(state["encoder"]) if "encoder" in features.groups else None, str(state["parser"])
        groups = tuple(group for group in features.groups if group != "encoder")
        self = cls(groups, cnn_weight=weight, encoder=encoder, parser=parser, n_jobs=n_jobs, **state["settings"])
        self.features_, self.encoder_, self.parser_, self.epoch_ = features, encoder, parser, state["epoch"]
        self.cnn_weight_, self.cnn_ = check_number("cnn_weight", weight, at_most=1), None
        self.scaling_, self.classes_ = Scaling.unpack(state["scaling"]), np.array(state["classes"])
        self.linear_ = Linear.unpack(state["linear"], len(self.scaling_.means), 2)
        if list(map(relevance, self.classes_)) != [False, True] or (weight and not features.table):
            raise ValueError("the labels or the word vectors are missing")
        if weight:
            from stk.neural.training import unpack_network

            self.cnn_ = unpack_network(self._new_cnn, state["cnn"])
        blank = partial(Profile, Question(""), [Analysis(Tree("ROOT"), [], [], [])], np.zeros((2, 1)))
        self.logits([Match(Pair(Question(""), Question("")), blank(), blank())])  # all the parts must fit together
        return self
