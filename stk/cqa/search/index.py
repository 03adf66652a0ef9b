"""`QuestionIndex`: the questions of a forum's archive that are most like a new one."""

import copy
import hashlib
import json
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from stk.cqa.conversions import as_questions
from stk.cqa.questions import Pair, Question, as_question
from stk.cqa.ranking.pair_features import Match
from stk.cqa.ranking.profiles import Profile, make_profiles
from stk.cqa.ranking.ranker import QuestionRanker
from stk.cqa.ranking.wording import Wording
from stk.cqa.reading import merged
from stk.cqa.search.retrieval import KeywordIndex, highest
from stk.io.archive import State, checked_array, write_archive
from stk.io.text import StrPath
from stk.parsing.analysis import Analysis
from stk.text.encoders import checked_encoder
from stk.utils.checks import check_count

_QUESTIONS_AT_ONCE = 8192


class Similar(NamedTuple):
    """With a ranker, the score is the probability of being relevant; without one, a similarity of at most 1."""

    question: Question
    score: float


def _key(question: Question) -> int:
    identity = "\0".join((question.id, question.title, question.description)).encode("utf-8", "replace")
    return int.from_bytes(hashlib.blake2b(identity, digest_size=8).digest(), "little", signed=True)


def _record(question: Question, sentences: list[Analysis]) -> bytes:
    parts = [question.title, question.description, question.answers, question.category, question.id]
    return json.dumps([parts, [sentence.as_json() for sentence in sentences]]).encode()


class QuestionIndex(BaseEstimator):
    """Retrieves candidates by BM25, and by an encoder if it has one, and then re-ranks them.

    ranker      a fitted `QuestionRanker`; without one, candidates are ranked by the similarity of their words
    encoder     the name or folder of a sentence-transformers model; by default the ranker's, if it has one
    candidates  how many questions each kind of retrieval passes on
    """

    kind = "QuestionIndex"

    def __init__(
        self, ranker: QuestionRanker | None = None, *, encoder: StrPath | None = None, candidates: int = 30
    ) -> None:
        self.ranker = ranker
        self.encoder = encoder
        self.candidates = candidates

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "keywords_")

    @property
    def n_questions(self) -> int:
        return len(self._records)

    def _start(self, encoder: str | None) -> None:
        check_count("candidates", self.candidates)
        if self.ranker is not None:
            if not isinstance(self.ranker, QuestionRanker):
                raise ValueError(f"ranker must be a QuestionRanker, not {self.ranker!r:.60}; run `stk train-ranker`")
            check_is_fitted(self.ranker, "classes_")
            if encoder and self.ranker.encoder_ not in (None, encoder):
                raise ValueError(
                    f"the ranker uses the encoder {self.ranker.encoder_!r}; give the index that one, or none"
                )
        self.ranker_ = copy.copy(self.ranker)  # which fitting the user's ranker again does not reach
        self.encoder_ = encoder or (self.ranker and self.ranker.encoder_)
        self.keywords_ = KeywordIndex()
        self._records: list[bytes] = []  # JSON, so that a large index loads without being decoded
        self._rows: dict[int, int] = {}
        self._encoded: Any = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Index these questions, in place of any that the index has."""
        questions = as_questions(X)
        self._start(checked_encoder(self.encoder))
        return self.add(questions)

    def _profiles(self, questions: list[Question]) -> list[Profile]:
        return make_profiles(questions, self.ranker_ and self.ranker_.needed_parser(), self.encoder_)

    def _stored(self, row: int) -> Profile:
        try:
            parts, sentences = json.loads(self._records[row])
            encoded = None if self._encoded is None else self._encoded[:, row]
            return Profile(Question(*parts), list(map(Analysis.from_json, sentences)), encoded)
        except (TypeError, ValueError) as error:
            raise ValueError(f"question {row} of the index is damaged ({error}); build the index again") from None

    def add(self, X: Any) -> Self:
        """Only new questions are parsed and encoded. One with a known id, title and description brings new answers."""
        if not self.__sklearn_is_fitted__():
            return self.fit(X)
        fresh: dict[int, Question] = {}
        for question in as_questions(X):
            if (key := _key(question)) in self._rows:
                known = self._stored(self._rows[key])
                self._records[self._rows[key]] = _record(merged(known.question, question), known.sentences)
            else:
                fresh[key] = merged(fresh[key], question) if key in fresh else question
        questions, records, terms, vectors = list(fresh.values()), [], [], []
        for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
            for profile in self._profiles(questions[start : start + _QUESTIONS_AT_ONCE]):
                records.append(_record(profile.question, profile.sentences))
                terms.append(self.keywords_.numbered(profile.whole.in_order))
                vectors.append(profile.encoded)
        if self.encoder_ and vectors:
            earlier = [] if self._encoded is None else [self._encoded]
            self._encoded = np.concatenate([*earlier, np.stack(vectors, axis=1)], axis=1)
        self._rows |= {key: row for row, key in enumerate(fresh, len(self._records))}
        self._records += records
        self.keywords_.add(terms)
        self.__dict__.pop("_wording", None)
        return self

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self.keywords_.frequencies(), self.n_questions)

    def _similarity(self, new: Profile, related: Profile) -> float:
        """The mean of the TF-IDF cosine and the soft cosine, and then of that and the encoder's."""
        cosine, _, soft, *_ = np.nan_to_num(self._wording.compare(new, "whole", related, "whole"))
        words = (cosine + soft) / 2
        return min(float((words + new.encoded[0] @ related.encoded[0]) / 2 if self.encoder_ else words), 1)

    def search(self, question: Any, top: int = 5) -> list[Similar]:
        """The best matches first. `question` is a text, a (title, description) pair or a `Question`."""
        check_is_fitted(self)
        (new,), count = self._profiles([as_question(question)]), max(check_count("top", top), self.candidates)
        rows = self.keywords_.best(new.whole.in_order, count)
        if self._encoded is not None and new.words:
            rows = list(dict.fromkeys(rows + highest(self._encoded[0] @ new.encoded[0], count)))
        found = list(map(self._stored, rows))
        if self.ranker_ and found:
            # BM25's order is not given as the rank: the ranker learnt another search engine's.
            matches = [Match(Pair(new.question, profile.question), new, profile) for profile in found]
            scores = special.expit(self.ranker_.logits(matches)).tolist()
        else:
            scores = [self._similarity(new, profile) for profile in found]
        return sorted(map(Similar, (p.question for p in found), scores), key=lambda similar: -similar.score)[:top]

    def save(self, path: StrPath) -> None:
        """Write the index, with its ranker, as one file that `stk.load` reads."""
        check_is_fitted(self)
        state = {
            "ranker": self.ranker_ and self.ranker_.pack(),
            "encoder": self.encoder_,
            "candidates": self.candidates,
            "keywords": self.keywords_.pack(),
            "records": np.frombuffer(b"\n".join(self._records), np.uint8),
            "keys": np.array(list(self._rows), np.int64),
            "encoded": self._encoded,
        }
        write_archive(path, self.kind, state)

    @classmethod
    def unpack(cls, state: State, n_jobs: int | None) -> Self:
        ranker = None if state["ranker"] is None else QuestionRanker.unpack(state["ranker"], n_jobs)
        encoder = None if state["encoder"] is None else str(state["encoder"])
        self = cls(ranker, encoder=encoder, candidates=state["candidates"])
        self._start(encoder)
        self._records = checked_array(state["records"], "u", (None,), "questions").tobytes().splitlines()
        keys = checked_array(state["keys"], "i", (self.n_questions,), "questions' keys")
        self._rows = {key: row for row, key in enumerate(keys.tolist())}
        self.keywords_ = KeywordIndex.unpack(state["keywords"], self.n_questions)
        if self.encoder_ and self._records:
            self._encoded = checked_array(state["encoded"], "f", (2, self.n_questions, None), "questions' vectors")
        return self
