"""An index's own score: the log-odds that an archived question asks the same as a new one.

Each measure of likeness is put on a scale from 0, the query's mean over the archive, to 1, the most that it can be.
That takes out what differs between queries and forums, such as length, language and a common subject. So one
logistic curve serves for all of them.
"""

import numpy as np

from stk.cqa.questions import Question
from stk.cqa.ranking.profiles import Profile
from stk.cqa.search.collection import Collection
from stk.cqa.search.features import characters_per_subword, query_stems, query_vector
from stk.cqa.search.postings import Postings, bm25, mean_length
from stk.lexicon.vectors import unit_rows

# A tiny archive says little about what is common. Its statistics count this many more, unrelated, questions.
_UNSEEN_QUESTIONS = 10
# Matching all of a short query proves less than matching all of a long one. Each counts this many more rare words.
_UNSEEN_WORDS = 4
_SUBWORD_SHARE = 0.3  # of the likeness; the rest is BM25's
_MEANINGFUL_SUBWORD = 3  # characters
_ENCODER_SHARES = (0.7, 0.3)  # of the likeness, in archives of these mean lengths
_SHORT_AND_LONG_THREADS = (35, 100)  # weighted words
_WHOLE_AND_TITLE = (2 / 3, 1 / 3)  # the weights of an encoder's two vectors
_LEAST_MATCH = 0.03  # a cosine times its share, for a question that has no word of the query

# The logistic curve, fitted to the best 20 candidates of the queries of four archives.
_INTERCEPT = -6.0
_SLOPE = 18.0
_ENCODER_SLOPE = 9.0  # for an encoder alone, whose cosines spread wider


def _above_mean(scores: np.ndarray, limit: float) -> np.ndarray:
    mean = float(scores.sum(dtype=np.float64)) / (len(scores) + _UNSEEN_QUESTIONS)
    return (scores - mean) / (limit - mean)


def _subword_share(query: Question) -> float:
    """The table has long subwords for the languages that it knows. The vectors of short ones are mostly noise."""
    return _SUBWORD_SHARE * min(characters_per_subword(query) / _MEANINGFUL_SUBWORD, 1) ** 2


def _encoder_share(postings: list[Postings]) -> float:
    """An encoder is at its best on a sentence. Longer threads have more for BM25, and more than the encoder reads."""
    return float(np.interp(mean_length(postings), _SHORT_AND_LONG_THREADS, _ENCODER_SHARES))


def _encoder_cosines(collection: Collection, encoded: np.ndarray) -> np.ndarray:
    whole_weight, title_weight = _WHOLE_AND_TITLE
    (query,) = unit_rows(np.array([_WHOLE_AND_TITLE]) @ encoded)
    return whole_weight * collection.cosines("whole", query) + title_weight * collection.cosines("title", query)


def log_odds(collection: Collection, new: Profile) -> np.ndarray:
    """The score of each row for a new question; minus infinity for a row that has nothing in common with it."""
    if not len(collection):
        return np.empty(0, np.float32)
    postings = [segment.postings for segment in collection.segments]
    keywords = bm25(postings, query_stems(new.question), _UNSEEN_QUESTIONS)
    cosines = collection.cosines("subwords", query_vector(new.question))
    share = _subword_share(new.question)
    likeness = (1 - share) * _above_mean(keywords.scores, keywords.limit + _UNSEEN_WORDS)
    likeness += share * _above_mean(cosines, 1)
    is_match = (keywords.scores > 0) | (share * cosines > _LEAST_MATCH)
    slope = _SLOPE
    if new.encoded is not None:
        cosines = _encoder_cosines(collection, new.encoded)
        share = _encoder_share(postings)
        likeness = (1 - share) * likeness + share * _above_mean(cosines, 1)
        is_match |= share * cosines > _LEAST_MATCH
        slope = (1 - share) * _SLOPE + share * _ENCODER_SLOPE
    return np.where(is_match, slope * likeness + _INTERCEPT, -np.inf)


def best_rows(scores: np.ndarray, count: int) -> np.ndarray:
    """The rows of the highest scores but minus infinity, best first. Of equal scores the earlier comes first."""
    least = np.partition(scores, -count)[-count] if len(scores) > count else -np.inf
    rows = ((scores >= least) & (scores > -np.inf)).nonzero()[0]
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]
