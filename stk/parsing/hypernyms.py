"""What kinds of thing an English noun can name, from WordNet."""

from functools import cache, lru_cache

from stk.lexicon.tags import NOUN
from stk.lexicon.wordnet import wordnet

_SENSES = 2  # of a noun, the commonest first
_LEVELS = slice(2, 8, 2)  # below "entity": the top ones say nothing, and the lower ones are too rare to learn from


@cache
def _sense_words() -> dict[int, str]:
    """For the senses that have one, the shortest noun of which that is the commonest sense."""
    table = wordnet()
    longest_first = sorted(table.words(NOUN).items(), key=lambda item: len(item[0]), reverse=True)
    return {table.senses[lemma][0]: word for word, lemma in longest_first}


def _path_from_top(sense: int) -> list[int]:
    path = [sense]
    while wordnet().hypernyms[path[-1]]:
        path.append(wordnet().hypernyms[path[-1]][0])
    return path[::-1]


@lru_cache(maxsize=50_000)
def noun_hypernyms(noun: str) -> tuple[str, ...]:
    """A few senses above the noun's commonest ones, each as a word and the sense's number."""
    table = wordnet()
    lemmas = table.lemmas(table.forms(noun, NOUN), NOUN)
    senses = table.senses[lemmas[0]][:_SENSES] if lemmas else []
    above = dict.fromkeys(hypernym for sense in senses for hypernym in _path_from_top(sense)[_LEVELS])
    return tuple(f"{_sense_words().get(sense, 'sense')}.{sense}" for sense in above)
