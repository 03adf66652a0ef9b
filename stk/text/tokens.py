"""The words of a text, without a parser."""

import unicodedata
from functools import cache

import regex
import Stemmer

_WORD = regex.compile(r"\w+")
_HAN = regex.compile(r"\p{Han}")
_PREFIX = 4  # letters


def split_words(text: str) -> list[str]:
    """In lower case and without punctuation. Chinese is segmented by jieba."""
    text = unicodedata.normalize("NFKC", text).lower()
    if text.isascii() or not _HAN.search(text):
        return _WORD.findall(text)
    import rjieba

    return [word for run in _WORD.findall(text) for word in (rjieba.cut(run) if _HAN.search(run) else [run])]


def stems(words: list[str]) -> list[str]:
    return Stemmer.Stemmer("english", 0).stemWords(words)  # a stemmer is cheap, and cannot serve two threads


@cache
def _stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    # That list has words that are the very subject of some questions.
    return ENGLISH_STOP_WORDS - {"bill", "fire", "interest", "system", "name", "call", "move", "mill", "back", "top"}


def content_words(words: list[str]) -> list[str]:
    """Without English stop words, unless there is nothing else."""
    stop_words = _stop_words()
    return [word for word in words if word not in stop_words] or words


def pieces(word: str) -> list[str]:
    """The character n-grams that tie a word to its relatives and misspellings."""
    if word.isascii() or not _HAN.search(word):
        return [word[:_PREFIX]]
    return [*word, *(word[i : i + 2] for i in range(len(word) - 1))]
