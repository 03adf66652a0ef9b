"""The shipped WordNet table: base forms, senses and direct hypernyms."""

from functools import cache

import numpy as np

from stk.lexicon.tags import BASE_FORM, OTHER, PARTS_OF_SPEECH
from stk.resources import FOLDER

# WordNet's rules of detachment, for each part of speech.
_RULES = ("s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y", "s: ies:y es:e es: ed:e ed: ing:e ing:",
          "er: est: er:e est:e", "")  # fmt: skip
_ENDINGS = [[tuple(rule.split(":")) for rule in rules.split()] for rules in _RULES]
_ANY_ENDING = [tuple(ending for ending, _ in rules) for rules in _ENDINGS]


class Lists:
    """Numbered lists of integers, stored end to end."""

    def __init__(self, counts: np.ndarray, values: np.ndarray) -> None:
        self.counts, self.values = counts.astype(np.intp), values
        self._ends = self.counts.cumsum()

    def __getitem__(self, number: int) -> list[int]:
        return self.values[self._ends[number] - self.counts[number] : self._ends[number]].tolist()

    def expand(self, owners: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The items of the lists `numbers`, each beside its list's owner."""
        counts = self.counts[numbers]
        ends = counts.cumsum()
        places = (self._ends[numbers] - ends).repeat(counts)
        return owners.repeat(counts), self.values[places + np.arange(len(places))]


class WordNet:
    """Lemmas and senses are numbers. `senses` lists each lemma's, and `hypernyms` those just above each sense."""

    def __init__(self) -> None:
        self._above = cache(lambda sense: self.hypernyms[sense])
        self._lemmas: list[dict[str, int]] = []
        self._exceptions: list[dict[str, str]] = []
        with np.load(FOLDER / "wordnet" / "wordnet.npz") as table:
            self.senses = Lists(table["senses_counts"], table["senses"])
            self.hypernyms = Lists(table["hypernyms_counts"], table["hypernyms"])
            for name in PARTS_OF_SPEECH:
                lemmas, exceptions = (
                    table[f"{name}_{x}"].tobytes().decode().split("\n") for x in ("lemmas", "exceptions")
                )
                first = sum(map(len, self._lemmas))
                self._lemmas.append(dict(zip(lemmas, range(first, first + len(lemmas)), strict=True)))
                self._exceptions.append(dict(line.split(" ", 1) for line in exceptions))

    def forms(self, word: str, kind: int) -> list[str]:
        """The lower-cased word, then what it could be an inflection of."""
        word, part = word.lower(), kind % BASE_FORM
        if part == OTHER or (kind >= BASE_FORM and word in self._lemmas[part]):  # or a "boss" would be many a "bos"
            return [word]
        if word in self._exceptions[part]:
            return [word, *self._exceptions[part][word].split()]
        if not word.endswith(_ANY_ENDING[part]):
            return [word]
        return [word, *[word[: -len(ending)] + base for ending, base in _ENDINGS[part] if word.endswith(ending)]]

    def lemmas(self, forms: list[str], kind: int) -> list[int]:
        """Those of the forms that WordNet has in this part of speech."""
        if kind == OTHER:
            return []
        known = self._lemmas[kind % BASE_FORM]
        return [known[form] for form in forms if form in known]

    def words(self, part: int) -> dict[str, int]:
        """Every lemma of a part of speech, with its number."""
        return self._lemmas[part]

    def ancestors(self, senses: list[int]) -> list[int]:
        """These senses and all above them, the nearest first."""
        found = list(senses)
        for sense in found:
            found += [above for above in self._above(sense) if above not in found]
        return found


@cache
def wordnet() -> WordNet:
    return WordNet()
