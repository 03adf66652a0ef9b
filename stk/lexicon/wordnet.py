"""The shipped WordNet table: base forms, senses and direct hypernyms."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from stk.lexicon._words import look_up, word_forms
from stk.lexicon.classes import WordClasses
from stk.lexicon.tags import BASE_FORM, PARTS_OF_SPEECH, Term
from stk.resources import FOLDER


class Lists:
    """Numbered lists of integers, stored end to end."""

    def __init__(self, counts: np.ndarray, values: np.ndarray) -> None:
        self.counts = counts.astype(np.intp)
        self.values = values
        self._ends = self.counts.cumsum()

    def __getitem__(self, number: int) -> list[int]:
        end = self._ends[number]
        return self.values[end - self.counts[number] : end].tolist()

    def expand(self, owners: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The items of the lists `numbers`, each beside its list's owner."""
        counts = self.counts[numbers]
        shifts = (self._ends[numbers] - counts.cumsum()).repeat(counts)  # from a place in the result to that in values
        return owners.repeat(counts), self.values[shifts + np.arange(len(shifts))]


def _lines(text: np.ndarray) -> list[str]:
    return text.tobytes().decode().split("\n")


class WordNet:
    """Lemmas and senses are numbers. `senses` lists each lemma's, and `hypernyms` those just above each sense."""

    def __init__(self) -> None:
        self._cached_hypernyms = cache(lambda sense: self.hypernyms[sense])
        self._lemmas: list[dict[str, int]] = []
        self._exceptions: list[dict[str, str]] = []
        with np.load(FOLDER / "wordnet" / "wordnet.npz") as table:
            self.senses = Lists(table["senses_counts"], table["senses"])
            self.hypernyms = Lists(table["hypernyms_counts"], table["hypernyms"])
            for name in PARTS_OF_SPEECH:
                lemmas = _lines(table[f"{name}_lemmas"])
                exceptions = _lines(table[f"{name}_exceptions"])
                first = sum(map(len, self._lemmas))
                self._lemmas.append(dict(zip(lemmas, range(first, first + len(lemmas)), strict=True)))
                self._exceptions.append(dict(line.split(" ", 1) for line in exceptions))
        self._lemmas.append({})  # for all other parts of speech

    def forms(self, word: str, kind: int) -> list[str]:
        """The lower-cased word, then what it could be an inflection of."""
        return word_forms(word, kind, self._lemmas, self._exceptions)

    def lemmas(self, forms: list[str], kind: int) -> list[int]:
        """Those of the forms that WordNet has in this part of speech."""
        known = self._lemmas[kind % BASE_FORM]
        return [known[form] for form in forms if form in known]

    def look_up(self, terms: Sequence[Term], classes: WordClasses) -> tuple[np.ndarray, np.ndarray]:
        """Two tables of two rows: terms' positions over their classes, and terms' positions over their lemmas."""
        found = look_up(terms, self._lemmas, self._exceptions, classes.numbers, classes.uninflected)
        in_class, in_wordnet = (np.array(pairs, np.intp).reshape(-1, 2).T for pairs in found)
        return in_class, in_wordnet

    def words(self, part: int) -> dict[str, int]:
        """Every lemma of a part of speech, with its number."""
        return self._lemmas[part]

    def ancestors(self, senses: list[int]) -> list[int]:
        """These senses and all above them, the nearest first."""
        found = list(senses)
        for sense in found:
            found += [above for above in self._cached_hypernyms(sense) if above not in found]
        return found


@cache
def wordnet() -> WordNet:
    """The table, which is loaded once."""
    return WordNet()
