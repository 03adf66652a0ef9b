"""The links between a forum's questions, as queries whose right answers are known."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stk.cqa.questions import Pair, Question, merge_threads
from stk.cqa.search.giveaways import without_giveaways
from stk.cqa.search.searcher import Searcher

MOST_QUERIES = 2000  # enough for an interval of 2 points of MRR


class LinkedQuery(NamedTuple):
    """A question that links to others, and the rows of the archive that matter to it.

    Attributes
    ----------
    question : Question
    own : list of int
        The question itself, if the archive has it.
    duplicates : list of int
        The questions that it repeats, and their other duplicates.
    right : list of int
        Those, and the other questions that it links to.
    linking_back : list of int
        The questions that link to it.
    """

    question: Question
    own: list[int]
    duplicates: list[int]
    right: list[int]
    linking_back: list[int]


def has_links(questions: Iterable[Question]) -> bool:
    """Whether any of these questions is marked as a duplicate, or links to another."""
    return any(question.duplicate_of or question.linked_to for question in questions)


class _Links:
    """The links among an archive's questions, by row."""

    def __init__(self, archive: list[Question]) -> None:
        self._rows_of_id: dict[str, list[int]] = defaultdict(list)
        self._rows_of_thread: dict[tuple[str, str, str], list[int]] = defaultdict(list)
        for row, question in enumerate(archive):
            self._rows_of_id[question.id].append(row)
            self._rows_of_thread[question.id, question.title, question.description].append(row)
        self._duplicates: dict[int, list[int]] = defaultdict(list)
        self._sources: dict[int, list[int]] = defaultdict(list)
        for row, question in enumerate(archive):
            for original in self._rows(question.duplicate_of):
                self._duplicates[original].append(row)
            for target in self.targets(question):
                self._sources[target].append(row)

    def _rows(self, ids: tuple[str, ...]) -> list[int]:
        rows = []
        for question_id in ids:
            # pandas writes 7 as 7.0 in a column that has gaps.
            rows += self._rows_of_id.get(question_id) or self._rows_of_id.get(question_id.removesuffix(".0"), [])
        return rows

    def _own(self, question: Question) -> list[int]:
        return self._rows_of_thread.get((question.id, question.title, question.description), [])

    def targets(self, question: Question) -> list[int]:
        """The other questions that this one links to."""
        own = self._own(question)
        return [row for row in self._rows(question.duplicate_of + question.linked_to) if row not in own]

    def sources(self, question: Question) -> list[int]:
        """The questions that link to this one."""
        return [source for row in self._own(question) for source in self._sources[row]]

    def query(self, question: Question) -> LinkedQuery:
        """What is known of the rows for this question."""
        own = self._own(question)
        originals = self._rows(question.duplicate_of)
        duplicates = set(originals).union(*(self._duplicates[row] for row in originals)).difference(own)
        right = duplicates.union(self.targets(question))
        return LinkedQuery(question, own, sorted(duplicates), sorted(right), self.sources(question))


def linked_queries(searcher: Searcher, questions: list[Question] | None) -> tuple[Searcher, list[LinkedQuery]]:
    """The queries among these questions, or else among the archive's; and a searcher that does not give them away."""
    archive = list(searcher.collection.questions())
    links = _Links(archive)
    asking = archive if questions is None else merge_threads(questions)
    linked = [question for question in asking if links.targets(question)]
    if not linked:
        raise ValueError(
            "no question links to one that is in the index; index a Stack Exchange dump with its PostLinks.xml, "
            "or an archive with the columns id and duplicate_of"
        )
    sample = np.sort(np.random.RandomState(0).permutation(len(linked))[:MOST_QUERIES])
    queries = [links.query(linked[position]) for position in sample]

    askers: dict[int, list[Question]] = defaultdict(list)  # the queries that are looking for each row
    for query in queries:
        for row in query.right:
            askers[row].append(query.question)

    def cleaned(question: Question, more_partners: list[Question]) -> Question:
        partners = [archive[row] for row in links.targets(question) + links.sources(question)]
        return without_giveaways(question, partners + more_partners)

    involved = sorted({row for query in queries for row in query.own + query.right})
    threads = {row: cleaned(archive[row], askers[row]) for row in involved}
    changed = {row: thread for row, thread in threads.items() if thread != archive[row]}
    searcher, new_rows = _with_replacements(searcher, changed)
    return searcher, [
        LinkedQuery(cleaned(question, []), *(new_rows[rows].tolist() for rows in row_lists))
        for question, *row_lists in queries
    ]


def _with_replacements(searcher: Searcher, changed: dict[int, Question]) -> tuple[Searcher, np.ndarray]:
    """A searcher in which these rows have these questions and come last; and each old row's new number."""
    unchanged = [row for row in range(len(searcher.collection)) if row not in changed]
    new_rows = np.argsort(unchanged + list(changed))
    return searcher.without(list(changed)).extended(list(changed.values())), new_rows


def training_pairs(searcher: Searcher, questions: list[Question] | None, count: int) -> tuple[list[Pair], np.ndarray]:
    """Each linked question with its best `count` candidates by the index's own score, and whether each is right."""
    searcher, queries = linked_queries(replace(searcher, ranker=None), questions)
    pairs = []
    labels = []
    for query, new in zip(queries, searcher.profiles([query.question for query in queries], "query"), strict=True):
        asked = replace(query.question, answers=())  # a new question has none
        unsure = set(query.linking_back).difference(query.right)  # related, and so no example of a wrong match
        for hit in searcher.search(new, count, [*query.own, *unsure]):
            if np.isfinite(hit.log_odds):
                pairs.append(Pair(asked, hit.question, prior=hit.log_odds))
                labels.append(hit.row in query.right)
    return pairs, np.array(labels, bool)
