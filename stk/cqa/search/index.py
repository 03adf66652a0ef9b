"""`QuestionIndex`: the questions of a forum's archive that are most like a new one."""

import copy
import threading
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from stk.cqa.conversions import as_questions
from stk.cqa.questions import Pair, Question, as_question
from stk.cqa.reading import THREADS
from stk.cqa.search.collection import Collection, Segment
from stk.cqa.search.links import training_pairs
from stk.cqa.search.migration import migrate_index
from stk.cqa.search.searcher import Searcher
from stk.formats.options import ReadOptions
from stk.io.archive import State
from stk.io.text import StrPath
from stk.learning.model import Model
from stk.learning.parameters import Overrides
from stk.text.encoder import Encoder, pack_encoder, unpack_encoder
from stk.text.subwords import check_same_subwords, subword_fingerprint
from stk.utils.checks import Constraints, check_count, check_parameters, optional
from stk.utils.errors import argument, parameter

if TYPE_CHECKING:
    from stk.cqa.ranking.ranker import QuestionRanker
    from stk.cqa.search.evaluation import SearchScores
    from stk.learning.predictor import Evaluation


class Similar(NamedTuple):
    """A question that a search found, and the estimated probability that it asks the same as the query."""

    question: Question
    score: float


def _check_ranker(name: str, ranker: Any) -> None:
    if not hasattr(ranker, "rerank"):
        raise ValueError(f"{parameter(name)} must be a QuestionRanker, not {ranker!r:.60}; run `stk train-ranker`")
    check_is_fitted(ranker, "classes_")


class QuestionIndex(Model):
    """A forum's archive, searched for the questions that are most like a new one.

    A thread is scored by BM25 on its title, description and answers, and by the cosine of subword vectors, so a match
    need share no word. Threads may search, add, remove and save at the same time.

    Parameters
    ----------
    ranker : QuestionRanker, optional
        A fitted ranker, which corrects the scores of the best candidates. The index keeps a copy.
    encoder : str or path, optional
        The name or folder of a sentence-transformers model, whose cosine becomes part of the score. By default it is
        the ranker's, if that has one.
    candidates : int, default=30
        How many questions the ranker scores, and how many `training_pairs` gives for a query.

    Attributes
    ----------
    n_questions : int
        How many questions the index holds.

    Examples
    --------
    >>> from stk import Question, QuestionIndex
    >>> archive = [Question("Which bank has low fees?", answers="The cooperative."), "Where is a dentist?"]
    >>> best = QuestionIndex().fit(archive).search("A bank without high fees?")[0]
    >>> best.question.answers
    ('The cooperative.',)
    """

    _constraints: ClassVar[Constraints] = {"ranker": optional(_check_ranker), "candidates": check_count}
    _fitted_parameters = ("ranker",)

    def __init__(
        self, ranker: "QuestionRanker | None" = None, *, encoder: StrPath | None = None, candidates: int = 30
    ) -> None:
        self.ranker = ranker
        self.encoder = encoder
        self.candidates = candidates

    @property
    def _change_lock(self) -> AbstractContextManager[bool]:
        """Changes take turns. A search takes no lock: it reads `searcher_` once, and that object never changes."""
        return self.__dict__.setdefault("_lock", threading.RLock())

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        state.pop("_lock", None)
        return state

    def _searcher(self) -> Searcher:
        """The present state, with the encoder where the parameters now say that it is."""
        check_is_fitted(self)
        check_same_subwords(self.subwords_)
        searcher = self.searcher_
        if searcher.encoder is None:
            return searcher
        place = self.encoder or getattr(self.ranker, "encoder", None)
        return replace(searcher, encoder=searcher.encoder.at(place))

    def _open_encoder(self) -> Encoder | None:
        """The ranker compares the vectors that the index stores, so the two must share an encoder."""
        own = Encoder.open(self.encoder)
        rankers = None if self.ranker is None else self.ranker.fingerprints_.encoder
        if self.ranker is None or rankers is None:
            return own
        if own is not None and not _is_same_encoder(own, rankers):
            raise ValueError(f"the ranker uses the encoder {rankers.name!r}; give the index that one, or none")
        return rankers.at(self.encoder or self.ranker.encoder)

    @property
    def n_questions(self) -> int:
        """How many questions the index holds."""
        check_is_fitted(self)
        return len(self.searcher_.collection)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Index these questions, in place of any that the index has.

        Parameters
        ----------
        X : list, array or data frame
            Each question is a text, a (title, description) pair, a mapping, a row or a `Question`. Those with the
            same id, title and description are one thread.
        y : ignored

        Returns
        -------
        self

        Examples
        --------
        >>> QuestionIndex().fit([("Night buses", "Do any run after midnight?"), "Where is a dentist?"]).n_questions
        2
        """
        check_parameters(self)
        questions = _checked_ids(as_questions(X))
        ranker = copy.copy(self.ranker)  # which fitting the user's ranker again does not reach
        with self._change_lock:
            searcher = Searcher(Collection(), ranker, self._open_encoder()).with_questions(questions)
            self.subwords_ = subword_fingerprint()
            self.searcher_ = searcher
        _warn_of_unused_ranker(searcher)
        return self

    def add(self, X: Any) -> Self:
        """Add questions, or bring known ones up to date. If this fails, the index is unchanged.

        Parameters
        ----------
        X : list, array or data frame
            As for `fit`. A question with a known id, title and description brings only its new answers and links.
            One with a known id and other text is an edit, and replaces the old question. It keeps the old answers,
            category and links only where it brings none.

        Returns
        -------
        self

        Examples
        --------
        >>> index = QuestionIndex().fit([Question("Nite busses", id=1)])
        >>> [question.title for question in index.add([Question("Night buses", id=1), "Taxis"]).questions()]
        ['Night buses', 'Taxis']
        """
        with self._change_lock:
            if not hasattr(self, "searcher_"):
                return self.fit(X)
            before = self._searcher()
            self.searcher_ = before.with_questions(_checked_ids(as_questions(X)))
            if before.ranker_knows_forum:
                _warn_of_unused_ranker(self.searcher_)
        return self

    def remove(self, ids: Any) -> Self:
        """Remove threads. Nothing of them stays in the index, or in a file that it then saves.

        Parameters
        ----------
        ids : id, Question, or a list of these
            A question that has no id is named by its title. If any is not in the index, none is removed.

        Returns
        -------
        self

        Examples
        --------
        >>> index = QuestionIndex().fit([Question("Night buses", id=1), Question("Taxis", id=2), "Trams"])
        >>> [question.title for question in index.remove([1, "Trams"]).questions()]
        ['Taxis']
        """
        is_one = isinstance(ids, str) or not isinstance(ids, Iterable)
        names = [ids] if is_one else list(ids)
        with self._change_lock:
            searcher = self._searcher()
            self.searcher_ = searcher.without(searcher.named_rows(names))
        return self

    def questions(self) -> Iterator[Question]:
        """The threads that the index holds.

        Returns
        -------
        iterator of Question

        Examples
        --------
        >>> [question.title for question in QuestionIndex().fit(["Taxis", "Trams"]).questions()]
        ['Taxis', 'Trams']
        """
        check_is_fitted(self)
        return self.searcher_.collection.questions()

    def search(self, question: Any, top: int = 5) -> list[Similar]:
        """The best matches for a new question, best first.

        Parameters
        ----------
        question : str, (title, description), mapping or Question
        top : int, default=5
            The most matches to return.

        Returns
        -------
        list of Similar
            Each has the `question` and its `score`, from 0 to 1. A score means the same for every query: above 0.5,
            the question has probably been asked before. The very same question scores 1.

        Examples
        --------
        >>> index = QuestionIndex().fit(["Where can I find a doctor?", "Why does dough not rise?"])
        >>> index.search("physician", top=1)[0].question.title
        'Where can I find a doctor?'
        """
        top = check_count("top", top)
        searcher = self._searcher()
        (new,) = searcher.profiles([as_question(question)], "query")
        count = top if searcher.ranker is None else max(top, self.candidates)
        return [Similar(hit.question, hit.probability) for hit in searcher.search(new, count)[:top]]

    def evaluate(self, X: Any = None) -> "SearchScores":
        """Measure how well the index finds the questions that others link to, beside BM25 alone.

        Each question with `duplicate_of` or `linked_to` is a query, up to a sample of 2,000. What gives the answer
        away, such as a link that quotes its target's title, is first removed from a copy of the archive.

        Parameters
        ----------
        X : list, array or data frame, optional
            Questions whose links name ids of the index. By default they are the index's own.

        Returns
        -------
        SearchScores
            MRR and recall at 1, 5 and 20, with 95% intervals.

        Examples
        --------
        >>> archive = [Question("Night buses", id=1), Question("Dentists", id=2), Question("Late bus", duplicate_of=1)]
        >>> QuestionIndex().fit(archive).evaluate().measures["index"]["recall_at_1"].value
        1.0
        """
        from stk.cqa.search.evaluation import evaluate  # a search need not import sklearn.metrics

        return evaluate(self._searcher(), None if X is None else as_questions(X), self.candidates)

    def score(self, X: Any = None, y: Any = None) -> float:
        """The mean reciprocal rank of `evaluate`, for a grid search.

        Parameters
        ----------
        X : list, array or data frame, optional
            As for `evaluate`.
        y : ignored

        Returns
        -------
        float

        Examples
        --------
        >>> index = QuestionIndex().fit([Question("Night buses", id=1), Question("Dentists", id=2)])
        >>> index.score([Question("Late bus", duplicate_of=1)])
        1.0
        """
        return self.evaluate(X).measures["index"]["mrr"].value

    def training_pairs(self, X: Any = None) -> tuple[list[Pair], np.ndarray]:
        """Examples for a `QuestionRanker`: each linked question with the candidates that this index finds for it.

        Parameters
        ----------
        X : list, array or data frame, optional
            As for `evaluate`, which removes the same give-aways.

        Returns
        -------
        pairs : list of Pair
            Each has the index's own score as its `prior`.
        labels : ndarray of bool
            Whether each candidate is one that the question links to.

        Examples
        --------
        >>> archive = [Question("Night bus", id=1), Question("Bus fares", id=2)]
        >>> pairs, labels = QuestionIndex().fit(archive).training_pairs([Question("Bus at night", duplicate_of=1)])
        >>> [pair.related.title for pair in pairs], labels.tolist()
        (['Night bus', 'Bus fares'], [True, False])
        """
        return training_pairs(self._searcher(), None if X is None else as_questions(X), self.candidates)

    def evaluation(self, paths: Sequence[StrPath], options: ReadOptions, level: str | None = None) -> "Evaluation":
        """What `stk evaluate` reports: the scores on the links of these files' questions, or of the index's own."""
        from stk.learning.predictor import Evaluation

        if level:
            raise ValueError(f"an index has no labels to cut; leave out {argument('labels')}")
        if not paths:
            return Evaluation("linked questions", "the index's own links", self.evaluate())
        questions = []
        for path in paths:
            questions += THREADS.inputs(list(THREADS.records(path, options)), str(path))
        return Evaluation("linked questions", ", ".join(map(str, paths)), self.evaluate(questions))

    def describe(self) -> dict[str, Any]:
        """The fitted index's settings, for reports."""
        searcher = self._searcher()
        return {
            "questions": len(searcher.collection),
            "encoder": None if searcher.encoder is None else searcher.encoder.name,
            "ranker": None if searcher.ranker is None else searcher.ranker.describe()["features"],
        }

    def _parameters_to_save(self) -> dict[str, Any]:
        return super()._parameters_to_save() | {"ranker": self.searcher_.ranker}

    def _pack_fitted(self) -> State:
        searcher = self.searcher_
        segments = [segment.pack() for segment in searcher.collection.segments]
        return {
            "segments": segments,
            "encoder": pack_encoder(searcher.encoder),
            "subwords": self.subwords_,
            "ranker_knows_forum": searcher.ranker_knows_forum,
        }

    def _unpack_fitted(self, state: State) -> None:
        check_parameters(self)
        encoder = unpack_encoder(state["encoder"])
        segments = tuple(Segment.unpack(packed, encoder is not None) for packed in state["segments"])
        self.subwords_ = str(state["subwords"])
        self.searcher_ = Searcher(
            Collection(segments), copy.copy(self.ranker), encoder, bool(state["ranker_knows_forum"])
        )

    @classmethod
    def _migrate(cls, state: State, overrides: Overrides) -> tuple[dict[str, Any], State]:
        return migrate_index(state, overrides)


def _is_same_encoder(first: Encoder, second: Encoder) -> bool:
    if first.fingerprint is None or second.fingerprint is None:
        return first.name == second.name
    return first.fingerprint.matches(second.fingerprint)


def _warn_of_unused_ranker(searcher: Searcher) -> None:
    if not searcher.ranker_knows_forum:
        warnings.warn(
            "the ranker was trained on a forum about other things, so the index keeps its own scores; "
            "train one on this archive with `stk train-ranker`",
            stacklevel=3,
        )


def _checked_ids(questions: list[Question]) -> list[Question]:
    """Of questions that come together and share an id, none is known to be an edit of another. All are kept."""
    threads = {(question.id, question.title, question.description) for question in questions if question.id}
    shared = sorted(name for name, count in Counter(thread[0] for thread in threads).items() if count > 1)
    if shared:
        warnings.warn(
            f"different questions have the same id, such as {shared[0]!r}, and all are kept; give each its own id, "
            "or add an edited question afterwards so that it replaces the old one",
            stacklevel=3,
        )
    return questions
