"""The fitted state of an index: its questions, with the ranker and the encoder that go with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from scipy import special

from stk.cqa.questions import Question, as_id, merge_threads
from stk.cqa.ranking.profiles import Profile
from stk.cqa.ranking.profiling import encode_profiles
from stk.cqa.search.collection import SEGMENT_SIZE, Collection
from stk.cqa.search.keys import text_keys, thread_keys
from stk.cqa.search.scoring import best_rows, log_odds
from stk.text.encoder import Encoder, Role

if TYPE_CHECKING:
    from stk.cqa.ranking.ranker import QuestionRanker

_REST_OF_THREAD = ("answers", "category", "duplicate_of", "linked_to")
_FORUM_SAMPLE = 500  # questions, which are enough to tell what a forum is about


class Hit(NamedTuple):
    """A question that a search found."""

    row: int
    question: Question
    log_odds: float  # infinite if the query is this very question

    @property
    def probability(self) -> float:
        """That the question asks the same as the query."""
        return float(special.expit(self.log_odds))


@dataclass(frozen=True)
class Searcher:
    """It never changes, so any number of threads may search and save it while another makes its successor."""

    collection: Collection
    ranker: "QuestionRanker | None"
    encoder: Encoder | None
    ranker_knows_forum: bool = True  # if not, it would make the results worse, and is not asked

    def profiles(self, questions: list[Question], role: Role) -> list[Profile]:
        """The questions, parsed if the ranker needs that, and encoded if there is an encoder."""
        profiles = [Profile(question) for question in questions]
        if self.ranker is not None and questions:
            for profile, sentences in zip(profiles, self.ranker.parse(questions), strict=True):
                profile.sentences = sentences
        if self.encoder is not None and questions:
            encode_profiles(profiles, self.encoder, role)
        return profiles

    def with_questions(self, questions: list[Question]) -> Self:
        """A searcher that also has these threads. Each takes the place of any other text that had its id."""
        given = merge_threads(questions)
        rows_of_threads = self.collection.find("thread", thread_keys(given))
        ids = [question.id for question in given if question.id]
        rows_of_id = dict(zip(ids, self.collection.find("id", text_keys(ids)), strict=True))
        outdated = set(chain.from_iterable(rows_of_id.values()))
        new = []
        updated = []
        for question, rows in zip(given, rows_of_threads, strict=True):
            if not rows:
                new.append(self._edited(rows_of_id.get(question.id, []), question))
                continue
            known = self.collection.profile(rows[0])
            (thread,) = merge_threads([known.question, question])
            if vars(thread) == vars(known.question):  # unlike ==, this sees the links
                outdated.discard(rows[0])
            else:
                outdated.add(rows[0])
                updated.append(replace(known, question=thread))  # its parses and encodings still hold
        collection = self.collection.without(outdated).extended(updated)
        grown = replace(self, collection=collection).extended(new)
        return grown._with_ranker_judged() if len(self.collection) < _FORUM_SAMPLE else grown

    def _edited(self, old_rows: list[int], question: Question) -> Question:
        """An edit of a question seldom comes with the rest of its thread, which it then keeps."""
        if len(old_rows) != 1:
            return question
        old = self.collection.profile(old_rows[0]).question
        return replace(question, **{part: getattr(question, part) or getattr(old, part) for part in _REST_OF_THREAD})

    def _with_ranker_judged(self) -> Self:
        if self.ranker is None:
            return self
        rows = range(0, len(self.collection), max(len(self.collection) // _FORUM_SAMPLE, 1))
        sample = [self.collection.profile(row).question for row in rows]
        return replace(self, ranker_knows_forum=self.ranker.knows_forum(sample))

    def extended(self, questions: list[Question]) -> Self:
        """A searcher with these questions after its own, whatever their ids."""
        collection = self.collection
        for start in range(0, len(questions), SEGMENT_SIZE):
            collection = collection.extended(self.profiles(questions[start : start + SEGMENT_SIZE], "document"))
        return replace(self, collection=collection)

    def without(self, rows: Sequence[int]) -> Self:
        """A searcher of the other rows."""
        return replace(self, collection=self.collection.without(rows))

    def named_rows(self, names: list[Any]) -> list[int]:
        """The rows of these questions, ids, and titles of questions that have no id."""
        questions = [name for name in names if isinstance(name, Question)]
        ids = [as_id(name) for name in names if not isinstance(name, Question)]
        rows_of_thread = self.collection.find("thread", thread_keys(questions))
        rows_of_id = self.collection.find("id", text_keys(ids))
        rows_of_title = self.collection.find("title", text_keys(ids))
        rows = []
        for question, found in zip(questions, rows_of_thread, strict=True):
            if not found:
                raise ValueError(
                    f"the index has no question {question.title!r:.80}, so nothing was removed; give its id"
                )
            rows += found
        for name, with_id, with_title in zip(ids, rows_of_id, rows_of_title, strict=True):
            found = with_id or [row for row in with_title if not self.collection.profile(row).question.id]
            if not (name and found):
                raise ValueError(
                    f"no question of the index has the id {name!r:.80}, so nothing was removed; correct it"
                )
            rows += found
        return rows

    def search(self, new: Profile, count: int, excluded: Sequence[int] = ()) -> list[Hit]:
        """The best `count` questions by the index's own score, in the ranker's order if there is one."""
        if not str(new.question):
            return []
        scores = log_odds(self.collection, new)
        same = [row for row in self._same_questions(new.question, scores, count) if row not in excluded]
        scores[[*excluded, *same]] = -np.inf
        rows = best_rows(scores, count)
        candidates = [self.collection.profile(row) for row in rows.tolist()]
        final_scores = scores[rows].astype(np.float64)
        if self.ranker is not None and self.ranker_knows_forum:
            final_scores = self.ranker.rerank(new, candidates, final_scores)

        hits = [Hit(row, self.collection.profile(row).question, np.inf) for row in same]
        for position in np.argsort(-final_scores, kind="stable"):
            hits.append(Hit(int(rows[position]), candidates[position].question, float(final_scores[position])))
        return hits[:count]

    def _same_questions(self, query: Question, scores: np.ndarray, count: int) -> list[int]:
        """The rows that have the query's very title, and its description too if it has one."""
        (rows,) = self.collection.find("title", text_keys([query.title]))
        best = sorted(rows, key=lambda row: -scores[row])[:count]
        if not query.description:
            return best
        return [row for row in best if self.collection.profile(row).question.description == query.description]
