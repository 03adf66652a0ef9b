"""How well an index finds the questions that its queries link to, beside simpler ways of searching."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from stk.cqa.questions import Question
from stk.cqa.ranking.profiles import Profile
from stk.cqa.search.collection import SEGMENT_SIZE
from stk.cqa.search.links import LinkedQuery, linked_queries
from stk.cqa.search.postings import Postings, bm25
from stk.cqa.search.scoring import best_rows
from stk.cqa.search.searcher import Searcher
from stk.learning.scores import Scores, wilson_interval
from stk.text.corpus import Corpus
from stk.text.terms import count_terms
from stk.text.words import is_unspaced, split_words, stems

DEPTH = 20  # results of a query that count
_RECALL_DEPTHS = (1, 5, DEPTH)
_SYSTEM_NAMES = {
    "index": "This index",
    "without_ranker": "Without its ranker",
    "encoder": "The encoder alone",
    "bm25": "BM25 alone",
}
_GAIN_NAMES = {
    "without_ranker": "Gain from the ranker",
    "encoder": "Gain over the encoder alone",
    "bm25": "Gain over BM25 alone",
}

System = Callable[[Profile, list[int]], list[int]]  # from a query and the rows to leave out, the best rows
Ranks = dict[str, np.ndarray]  # for each system, the place from 1 of each query's first right result, or infinity


class Estimate(NamedTuple):
    """A mean over queries, and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{100 * self.value:.1f} ({100 * self.low:.1f} to {100 * self.high:.1f})"


def _mean(values: np.ndarray, least: float = 0) -> Estimate:
    """With Student's interval, for values from `least` to 1.

    The spread counts those two extremes too, or a few equal values would look certain.
    """
    mean = float(values.mean())
    if len(values) < 2:
        return Estimate(mean, least, 1)
    deviation = np.append(values, [least, 1]).std(ddof=1)
    margin = float(stats.t.ppf(0.975, len(values) - 1) * deviation / np.sqrt(len(values)))
    return Estimate(mean, max(mean - margin, least), min(mean + margin, 1))


def _share(is_found: np.ndarray) -> Estimate:
    return Estimate(float(is_found.mean()), *wilson_interval(is_found))


def _measures(ranks: np.ndarray) -> dict[str, Estimate]:
    recalls = {f"recall_at_{depth}": _share(ranks <= depth) for depth in _RECALL_DEPTHS}
    return {"mrr": _mean(1 / ranks), **recalls}


class SearchScores(Scores):
    """The scores of an index on linked questions. `print` shows them as a table.

    Attributes
    ----------
    n_queries : int
    measures : dict
        For each system, an `Estimate` (value, low, high) of "mrr", "recall_at_1", "recall_at_5" and "recall_at_20".
        The systems are "index" and "bm25", and where they apply "without_ranker" and "encoder".
    gains : dict
        For each other system, an `Estimate` of how much higher the index's MRR is on the same queries.
    n_duplicates : int
        How many of the queries are marked as duplicates.
    duplicate_measures : dict
        The same measures on those queries and their marks alone, if there are other links too.
    ranks : dict of ndarray
        For each system, the place of each query's first right result; infinite beyond 20.
    """

    def __init__(self, ranks: Ranks, duplicate_ranks: Ranks) -> None:
        super().__init__()
        self.ranks = ranks
        self.n_queries = len(ranks["index"])
        self.n_duplicates = len(duplicate_ranks["index"])
        self.measures = {system: _measures(own) for system, own in ranks.items()}
        others = [system for system in ranks if system != "index"]
        self.gains = {system: _mean(1 / ranks["index"] - 1 / ranks[system], least=-1) for system in others}
        self.duplicate_measures = {}
        if 0 < self.n_duplicates < self.n_queries:
            self.duplicate_measures = {system: _measures(own) for system, own in duplicate_ranks.items()}

    def headline(self) -> dict[str, str]:
        """The index's MRR, and its gains."""
        lines = {
            f"MRR@{DEPTH}": f"{self.measures['index']['mrr']} on {self.n_queries:,} queries; the intervals are 95%"
        }
        for system, gain in self.gains.items():
            lines[_GAIN_NAMES[system]] = str(gain)
        return lines

    def totals(self) -> dict[str, Any]:
        """All the figures as numbers."""

        def as_json(estimates: dict[str, Estimate]) -> dict[str, Any]:
            return {name: estimate._asdict() for name, estimate in estimates.items()}

        return {
            "queries": self.n_queries,
            "measures": {system: as_json(own) for system, own in self.measures.items()},
            "gains": as_json(self.gains),
            "duplicates": self.n_duplicates,
            "duplicate_measures": {system: as_json(own) for system, own in self.duplicate_measures.items()},
        }

    def table(self) -> list[list[str]]:
        """A row for each system."""
        rows = [["search", f"MRR@{DEPTH}", *(f"recall at {depth}" for depth in _RECALL_DEPTHS)]]
        for system, measures in self.measures.items():
            rows.append([_SYSTEM_NAMES[system], *map(str, measures.values())])
        for system, measures in self.duplicate_measures.items():
            rows.append([f"{_SYSTEM_NAMES[system]}, {self.n_duplicates:,} duplicates", *map(str, measures.values())])
        return rows

    def __str__(self) -> str:
        table = self.table()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def _keywords(question: Question) -> list[str]:
    """The title's and description's words, less the stop words, lone letters and signs that BM25 is better without."""
    words = split_words(question.title) + split_words(question.description)
    keywords = [word for word in words if word not in ENGLISH_STOP_WORDS and (len(word) > 1 or is_unspaced(word))]
    return keywords or words


def _keyword_postings(questions: list[Question]) -> Postings:
    return Postings.of(*count_terms(Corpus.of(map(_keywords, questions)), "stems"))


def _best_of(scores: np.ndarray, excluded: list[int]) -> list[int]:
    scores[excluded] = -np.inf
    return best_rows(scores, DEPTH).tolist()


def _bm25_alone(searcher: Searcher) -> System:
    archive = list(searcher.collection.questions())
    parts = [_keyword_postings(archive[start : start + SEGMENT_SIZE]) for start in range(0, len(archive), SEGMENT_SIZE)]

    def search(new: Profile, excluded: list[int]) -> list[int]:
        scores = bm25(parts, Counter(stems(_keywords(new.question)))).scores
        return _best_of(np.where(scores > 0, scores, -np.inf), excluded)

    return search


def _encoder_alone(searcher: Searcher) -> System:
    return lambda new, excluded: _best_of(searcher.collection.cosines("whole", new.encoded[0]), excluded)


def _index(searcher: Searcher, candidates: int) -> System:
    return lambda new, excluded: [hit.row for hit in searcher.search(new, max(candidates, DEPTH), excluded)[:DEPTH]]


def _first_rank(found: list[int], right: list[int]) -> float:
    return next((rank for rank, row in enumerate(found, 1) if row in right), np.inf)


def _scores(systems: dict[str, System], queries: list[LinkedQuery], profiles: list[Profile]) -> SearchScores:
    ranks: Ranks = {}
    duplicate_ranks: Ranks = {}
    for name, search in systems.items():
        results = [(query, search(new, query.own)) for query, new in zip(queries, profiles, strict=True)]
        ranks[name] = np.array([_first_rank(found, query.right) for query, found in results])
        of_duplicates = [_first_rank(found, query.duplicates) for query, found in results if query.duplicates]
        duplicate_ranks[name] = np.array(of_duplicates)
    return SearchScores(ranks, duplicate_ranks)


def evaluate(searcher: Searcher, questions: list[Question] | None, candidates: int) -> SearchScores:
    """Score a searcher on the links of these questions, or else on those of its own."""
    searcher, queries = linked_queries(searcher, questions)
    systems = {"index": _index(searcher, candidates)}
    if searcher.ranker is not None:
        systems["without_ranker"] = _index(replace(searcher, ranker=None), DEPTH)
    if searcher.encoder is not None:
        systems["encoder"] = _encoder_alone(searcher)
    systems["bm25"] = _bm25_alone(searcher)
    asked = [Question(query.question.title, query.question.description) for query in queries]
    return _scores(systems, queries, searcher.profiles(asked, "query"))
