"""Grows word lists from seed nouns, through WordNet or word vectors."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stk.io.text import StrPath
from stk.io.writing import replacing
from stk.lexicon.tags import NOUN
from stk.lexicon.vectors import all_words, unit_vectors
from stk.lexicon.wordnet import wordnet

Seeds = Mapping[str, Sequence[str]]
_LEAST_COSINE = 0.3
_NEAREST_SEEDS = 3
_BROADEST_SENSE = 12_000  # nouns below it: "person" is a class, but "organism" and "object" are not
_AGREEMENT = 0.8


class _Candidate(NamedTuple):
    """The class that a word would join. Words with higher scores join first."""

    name: str
    score: float


def _meeting_points(seeds: Seeds) -> dict[int, Counter[str]]:
    """Each seed's commonest sense, and each sense where paths up from seeds join, with the classes of those below."""
    table = wordnet()
    seed_senses = set()
    seeds_below: defaultdict[int, set[tuple[str, str]]] = defaultdict(set)
    for name, words in seeds.items():
        for word in words:
            lemmas = table.lemmas(table.forms(word, NOUN), NOUN)
            if not lemmas:
                continue
            commonest_sense = table.senses[lemmas[0]][0]
            seed_senses.add(commonest_sense)
            for sense in table.ancestors([commonest_sense]):
                seeds_below[sense].add((name, word))
    adding_no_seed = {
        above for sense, below in seeds_below.items() for above in table.hypernyms[sense] if seeds_below[above] == below
    }
    points = seed_senses | (seeds_below.keys() - adding_no_seed)
    return {sense: Counter(name for name, _ in seeds_below[sense]) for sense in points}


def _by_wordnet(seeds: Seeds) -> dict[str, _Candidate]:
    """A noun joins the class of the nearest meeting point above it, if that is narrow and its seeds agree."""
    table = wordnet()
    points = _meeting_points(seeds)
    commonest_senses = {word: table.senses[lemma][:1] for word, lemma in table.words(NOUN).items() if word.isalpha()}
    paths = {word: table.ancestors(senses) for word, senses in commonest_senses.items()}
    nouns_below = Counter(sense for path in paths.values() for sense in path)
    candidates = {}
    for word, path in paths.items():
        nearest = next((sense for sense in path if sense in points), None)
        if nearest is None or nouns_below[nearest] > _BROADEST_SENSE:
            continue
        name, votes = points[nearest].most_common(1)[0]
        if votes >= _AGREEMENT * points[nearest].total():
            candidates[word] = _Candidate(name, -nouns_below[nearest])
    return candidates


def _by_vectors(seeds: Seeds, vectors: Any, is_english: bool) -> dict[str, _Candidate]:
    """A word joins the class whose nearest seeds are nearest to it."""
    words = [word for word in all_words(vectors) if word.isalpha() and word == word.lower()]
    if is_english:
        words = [word for word in words if word in wordnet().words(NOUN)]
    _, word_vectors = unit_vectors(vectors, words)
    closeness = np.zeros((len(seeds), len(words)))
    for row, members in enumerate(seeds.values()):
        known, seed_vectors = unit_vectors(vectors, members)
        if known and words:
            cosines = np.sort(seed_vectors @ word_vectors.T, axis=0)
            closeness[row] = cosines[-_NEAREST_SEEDS:].mean(axis=0)
    names = list(seeds)
    best = zip(words, closeness.argmax(axis=0), closeness.max(axis=0), strict=True)
    return {word: _Candidate(names[row], cosine) for word, row, cosine in best if cosine >= _LEAST_COSINE}


def grow_classes(
    seeds: Seeds, vectors: Any = None, size: int | None = None, is_english: bool = True
) -> dict[str, list[str]]:
    """Each class's seeds and the words like them. No word is in two classes.

    Parameters
    ----------
    seeds : mapping
        From a class's name to some of its nouns.
    vectors : word vectors, optional
        Where similar words come from. The default is WordNet.
    size : int, optional
        The most words in a class.
    is_english : bool, default=True
        Whether the vectors' words are limited to WordNet's nouns.

    Returns
    -------
    dict
        From each class's name to its words, the seeds first.
    """
    owners: dict[str, str] = {}
    for name, words in seeds.items():
        for word in words:
            owner = owners.setdefault(word.lower(), name)
            if owner != name:
                raise ValueError(f"{word!r} is a seed of both {owner!r} and {name!r}; keep it in one")
    lists = {name: [word for word in owners if owners[word] == name] for name in seeds}
    candidates = _by_wordnet(lists) if vectors is None else _by_vectors(lists, vectors, is_english)
    for word in sorted(candidates, key=lambda word: (-candidates[word].score, len(word))):
        members = lists[candidates[word].name]
        if word not in owners and (size is None or len(members) < size):
            members.append(word)
    return lists


def write_classes(folder: StrPath, lists: Mapping[str, Sequence[str]]) -> None:
    """Write noun lists as a folder that `classes=` and --classes accept."""
    files = {re.sub(r"[^\w-]+", "_", name).lower() + ".txt": words for name, words in lists.items()}
    if len(files) < len(lists):
        raise ValueError(f"two of the classes {', '.join(lists)} would have the same file name; rename one")
    if any(Path(folder).glob("*.txt")):
        raise ValueError(f"{folder} already holds word lists; choose another folder, or remove them")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for file_name, words in files.items():
        with replacing(Path(folder, file_name)) as file:
            file.write("\n".join(["# pos: noun", *sorted(words), ""]).encode())
