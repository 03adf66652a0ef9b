"""The groups of features of a pair. NaN stands for a value that cannot be known."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from stk.classify.questions import QuestionClassifier
from stk.cqa.questions import Pair
from stk.cqa.ranking.categories import Categories
from stk.cqa.ranking.profiles import Profile, Terms
from stk.cqa.ranking.syntax import overlap, tree_kernels
from stk.cqa.ranking.wording import Wording
from stk.io.archive import State
from stk.learning.previous_labels import FOLDS
from stk.lexicon.word_table import WordTable
from stk.parsing.analysis import Analysis
from stk.text.tokens import split_words
from stk.utils.threads import run_all, worker_count

PAPER = ("overlap", "question_words", "alignment", "category")  # its F1 to F4
GROUPS = (*PAPER, "wording", "trees", "answer_types", "rank")
NEED_PARSES = frozenset({"overlap", "trees", "answer_types"})
_PAIRS_AT_ONCE = 128
_QUESTION_WORDS = ("what", "who", "when", "why", "where", "which", "how")
_COMPARED = (("whole", "whole"), ("title", "title"), ("whole", "title"), ("whole", "answers"))


class Match(NamedTuple):
    """A pair, with the profiles of its questions."""

    pair: Pair
    new: Profile
    related: Profile


def query_folds(pairs: list[Pair], count: int = FOLDS, seed: int = 0) -> np.ndarray:
    """Each pair's fold. The pairs of one new question stay together."""
    queries = {question: number for number, question in enumerate(dict.fromkeys(pair.new for pair in pairs))}
    return np.random.RandomState(seed).permutation(len(queries))[[queries[pair.new] for pair in pairs]] % count


def _question_word(profile: Profile) -> list[bool]:
    first = next((word for word in profile.words if word in _QUESTION_WORDS), None)
    return [word == first for word in _QUESTION_WORDS]


def _asking(profile: Profile) -> Analysis:
    """The first sentence with a question mark, or else the title."""
    return next((s for s in profile.sentences if any("?" in word for word in s.words)), profile.sentences[0])


@dataclass
class PairFeatures:
    """The chosen groups, and the fitted parts that they need."""

    groups: tuple[str, ...]
    table: WordTable | None = None  # the paper's word vectors
    wording: Wording | None = None
    categories: Categories | None = None
    answer_types: QuestionClassifier | None = None

    def learn_words(self, profiles: list[Profile], vectors: Any, has_cnn: bool, seed: int, n_jobs: int | None) -> None:
        """Learn from the forum's text, without labels."""
        answers = [split_words(text) for text in dict.fromkeys(chain(*(p.question.answers for p in profiles)))]
        texts = [*map(list, dict.fromkeys(tuple(profile.words) for profile in profiles)), *answers]

        def paper_vectors(_: object) -> None:
            self.table = WordTable.learn(texts, seed) if vectors is None else WordTable.read(vectors, chain(*texts))

        def topical_vectors(_: object) -> None:
            # Wide windows over whole threads group words by subject, not by grammar.
            threads = dict.fromkeys(tuple(Terms(p.words).in_order + p.answers.in_order) for p in profiles)
            learnt = WordTable.learn(list(map(list, threads)), seed, window=15, min_count=3)
            self.wording = Wording.of(map(Terms, texts), learnt)

        needs_table = has_cnn or not {"alignment", "category"}.isdisjoint(self.groups)
        run_all([paper_vectors] * needs_table + [topical_vectors] * ("wording" in self.groups), worker_count(n_jobs))

    def fit_columns(self, matches: list[Match], n_jobs: int | None) -> dict[str, np.ndarray]:
        """Fit the category SVM. A pair's own features come from an SVM that saw no pair of its new question."""
        if "category" not in self.groups:
            return self.columns(matches, n_jobs)
        assert self.table
        pairs = [match.pair for match in matches]
        self.categories, folds = Categories.fit(pairs, self.table), query_folds(pairs)
        columns = self.columns(matches, n_jobs)
        for fold in np.unique(folds):
            learnt, tested = ([pairs[i] for i in rows.nonzero()[0]] for rows in (folds != fold, folds == fold))
            columns["category"][folds == fold] = Categories.fit(learnt, self.table).features(tested)
        return columns

    def columns(self, matches: list[Match], n_jobs: int | None) -> dict[str, np.ndarray]:
        """A few pairs at a time, since a profile's word vectors take a hundred times the memory of its text."""
        parts = []
        for start in range(0, len(matches), _PAIRS_AT_ONCE):
            parts.append(self._columns(some := matches[start : start + _PAIRS_AT_ONCE], n_jobs))
            for _, new, related in some:
                new.memo.clear()
                related.memo.clear()
        return {group: np.vstack([part[group] for part in parts]) for group in self.groups}

    def _columns(self, matches: list[Match], n_jobs: int | None) -> dict[str, np.ndarray]:
        def each(features: Callable[[Profile, Profile], Any]) -> list[Any]:
            return [features(new, related) for _, new, related in matches]

        categories: Any = self.categories
        compute: dict[str, Callable[[], Any]] = {
            "overlap": partial(each, overlap),
            "question_words": partial(each, lambda new, related: _question_word(new) + _question_word(related)),
            "alignment": partial(each, self._alignment),
            "category": lambda: categories.features([match.pair for match in matches]),
            "wording": partial(each, self._wording),
            "trees": lambda: tree_kernels([match[1:] for match in matches], n_jobs),
            "answer_types": lambda: self._answer_agreement(matches),
            "rank": lambda: [self._rank(match.pair.rank) for match in matches],
            "encoder": partial(each, lambda new, related: (new.encoded @ related.encoded.T).ravel()),
        }
        return {group: np.array(compute[group](), np.float64) for group in self.groups}

    @staticmethod
    def _rank(rank: float | None) -> list[float]:
        return [math.nan] * 2 if rank is None else [math.log(max(rank, 1)), 1 / max(rank, 1)]

    def _alignment(self, new: Profile, related: Profile) -> list[float]:
        """The paper's F3."""
        assert self.table
        ours, *others = (
            self.table.matrix[self.table.rows(terms.spellings.values())]
            for terms in (new.whole, related.whole, related.answers)
        )
        return [(ours @ theirs.T).max(axis=1).mean() if len(ours) and len(theirs) else math.nan for theirs in others]

    def _wording(self, new: Profile, related: Profile) -> list[float]:
        assert self.wording
        values = [v for ours, theirs in _COMPARED for v in self.wording.compare(new, ours, related, theirs)]
        return [*values, math.log1p(len(new.words)), math.log1p(len(related.words))]

    def _answer_agreement(self, matches: list[Match]) -> list[list[float]]:
        assert self.answer_types
        profiles = list(dict.fromkeys(profile for match in matches for profile in match[1:]))
        types = dict(zip(profiles, self.answer_types.analysed_proba(list(map(_asking, profiles))), strict=True))
        return [[types[a] @ types[b], types[a].argmax() == types[b].argmax()] for _, a, b in matches]

    def pack(self) -> State:
        return {name: part if part is None or name == "groups" else part.pack() for name, part in vars(self).items()}

    @classmethod
    def unpack(cls, state: State, n_jobs: int | None) -> "PairFeatures":
        readers: dict[str, Any] = {
            "table": WordTable.unpack,
            "wording": Wording.unpack,
            "categories": Categories.unpack,
            "answer_types": partial(QuestionClassifier.unpack, n_jobs=n_jobs),
        }
        self = cls(tuple(state["groups"]), **{k: read(state[k]) for k, read in readers.items() if state[k] is not None})
        needs = {"alignment": "table", "category": "categories", "wording": "wording", "answer_types": "answer_types"}
        if any(
            group not in (*GROUPS, "encoder") or not getattr(self, needs.get(group, "groups")) for group in self.groups
        ):
            raise ValueError("a group of features is unknown or incomplete")
        return self
