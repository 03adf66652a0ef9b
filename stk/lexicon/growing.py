"""Grows word lists from seed nouns, through WordNet or word vectors."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stk.io.text import StrPath, replacing
from stk.lexicon.tags import NOUN
from stk.lexicon.vectors import all_words, unit_vectors
from stk.lexicon.wordnet import wordnet

Seeds = Mapping[str, Sequence[str]]
_LEAST_COSINE = 0.3
_NEAREST_SEEDS = 3
_BROADEST_SENSE = 12_000  # nouns below it: "person" is a class, but "organism" and "object" are not
_AGREEMENT = 0.8


def _meeting_points(seeds: Seeds) -> dict[int, Counter[str]]:
    """Each seed's commonest sense, and each sense where paths up from seeds join, with the classes of those below."""
    table, below = wordnet(), defaultdict[int, set[tuple[str, str]]](set)
    own = set()
    for name, words in seeds.items():
        for word in words:
            for lemma in table.lemmas(table.forms(word, NOUN), NOUN)[:1]:
                own.add(table.senses[lemma][0])
                for sense in table.ancestors(table.senses[lemma][:1]):
                    below[sense].add((name, word))
    on_the_way = {above for sense in below for above in table.hypernyms[sense] if below[above] == below[sense]}
    return {sense: Counter(name for name, _ in below[sense]) for sense in below.keys() - (on_the_way - own)}


def _by_wordnet(seeds: Seeds) -> dict[str, tuple[str, float]]:
    """A noun joins the class of the nearest meeting point above it, if that is narrow and its seeds agree."""
    table, points = wordnet(), _meeting_points(seeds)
    nouns = {word: table.senses[lemma][:1] for word, lemma in table.words(NOUN).items() if word.isalpha()}
    paths = {word: table.ancestors(senses) for word, senses in nouns.items()}
    breadth = Counter(sense for path in paths.values() for sense in path)
    found: dict[str, tuple[str, float]] = {}
    for word, path in paths.items():
        nearest = next((sense for sense in path if sense in points), None)
        if nearest is not None and breadth[nearest] <= _BROADEST_SENSE:
            name, votes = points[nearest].most_common(1)[0]
            if votes >= _AGREEMENT * points[nearest].total():
                found[word] = name, -breadth[nearest]
    return found


def _by_vectors(seeds: Seeds, vectors: Any, is_english: bool) -> dict[str, tuple[str, float]]:
    """A word joins the class whose nearest seeds are nearest to it."""
    words = [word for word in all_words(vectors) if word.isalpha() and word == word.lower()]
    if is_english:
        words = [word for word in words if word in wordnet().words(NOUN)]
    matrix, closeness = unit_vectors(vectors, words)[1], np.zeros((len(seeds), len(words)))
    for row, members in zip(closeness, seeds.values(), strict=True):
        found, seed_matrix = unit_vectors(vectors, members)
        if found and words:
            row[:] = np.sort(seed_matrix @ matrix.T, axis=0)[-_NEAREST_SEEDS:].mean(axis=0)
    names, best = list(seeds), zip(words, closeness.argmax(axis=0), closeness.max(axis=0), strict=True)
    return {word: (names[row], cosine) for word, row, cosine in best if cosine >= _LEAST_COSINE}


def grow_classes(
    seeds: Seeds, vectors: Any = None, size: int | None = None, is_english: bool = True
) -> dict[str, list[str]]:
    """Each class's seeds and the words like them, at most `size` in all. No word is in two classes.

    Words come from `vectors` if they are given, and else from WordNet.
    """
    owners: dict[str, str] = {}
    for name, words in seeds.items():
        for word in words:
            if owners.setdefault(word.lower(), name) != name:
                raise ValueError(f"{word!r} is a seed of both {owners[word.lower()]!r} and {name!r}; keep it in one")
    lists = {name: [word for word in owners if owners[word] == name] for name in seeds}
    found = _by_wordnet(lists) if vectors is None else _by_vectors(lists, vectors, is_english)
    for word, (name, _) in sorted(found.items(), key=lambda item: (-item[1][1], len(item[0]))):
        if word not in owners and (size is None or len(lists[name]) < size):
            lists[name].append(word)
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
