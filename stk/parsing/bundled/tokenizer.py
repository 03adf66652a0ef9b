"""Tokens and sentences, by the rules of the spaCy pipeline with which the bundled parser was trained."""

import re
import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple

_REMEMBERED_CHUNKS = 50_000
_USUAL_SUFFIX = 12  # characters; only a row of dots is longer


class Token(NamedTuple):
    """A word, and the normal form that the tagger reads: "n't" has the form "not"."""

    word: str
    norm: str


class Tokenizer:
    """Splits each run of characters between spaces into prefixes, suffixes and the pieces around infixes.

    Parameters
    ----------
    rules : dict
        The "tokenizer" part of the parser's index.
    """

    def __init__(self, rules: dict[str, Any]) -> None:
        self._prefix = re.compile(rules["prefix"])
        self._suffix = re.compile(rules["suffix"])
        self._infix = re.compile(rules["infix"])
        self._url: str = rules["url"]  # compiled when first needed
        self._norms: dict[str, str] = rules["norms"]
        self._special_cases: dict[str, list[list[str]]] = rules["special_cases"]
        self._split_special_cases = {tuple(words) for words in rules["split_special_cases"]}
        self._longest_split = max(map(len, self._split_special_cases))
        self._end_marks = frozenset(rules["end_marks"])
        self._chunk_tokens = lru_cache(_REMEMBERED_CHUNKS)(self._split_chunk)

    def __call__(self, text: str) -> list[Token]:
        """The tokens of a text."""
        return [token for chunk in text.split() for token in self._chunk_tokens(chunk)]

    def token(self, word: str) -> Token:
        """A whole word as one token."""
        return Token(word, self._norms.get(word) or word.lower())

    def sentence_starts(self, words: list[str]) -> list[int]:
        """The positions of the first word, and of each word that follows an end mark and any other punctuation."""
        starts = [0] if words else []
        has_ended = False
        for position, word in enumerate(words):
            if word in self._end_marks:
                has_ended = True
            elif has_ended and not all(unicodedata.category(character).startswith("P") for character in word):
                starts.append(position)
                has_ended = False
        return starts

    def _special_tokens(self, chunk: str) -> list[Token]:
        return [Token(word, norm) for word, norm in self._special_cases[chunk]]

    def _split_chunk(self, chunk: str) -> list[Token]:
        if chunk in self._special_cases:
            return self._special_tokens(chunk)
        if chunk.isascii() and chunk.isalpha():
            return [self.token(chunk)]
        prefixes, stem, suffixes = self._split_affixes(chunk)
        tokens = [*map(self.token, prefixes), *self._split_stem(stem), *map(self.token, reversed(suffixes))]
        return self._restore_special_cases(tokens)

    def _find_suffix(self, text: str) -> str:
        # Searching from the start would take quadratic time on a long row of marks.
        start = max(len(text) - _USUAL_SUFFIX, 0)
        found = self._suffix.search(text, start)
        if found and start > 0 and found.start() == start:
            found = self._suffix.search(text)
        return found[0] if found else ""

    def _split_affixes(self, stem: str) -> tuple[list[str], str, list[str]]:
        """Strip a prefix and a suffix at a time, until none is left or the rest is a special case."""
        prefixes: list[str] = []
        suffixes: list[str] = []
        while stem and stem not in self._special_cases:
            found = self._prefix.match(stem)
            prefix = found[0] if found else ""
            if stem.removeprefix(prefix) in self._special_cases:
                return [*prefixes, prefix], stem.removeprefix(prefix), suffixes
            suffix = self._find_suffix(stem.removeprefix(prefix))
            if stem.removesuffix(suffix) in self._special_cases:
                return prefixes, stem.removesuffix(suffix), [*suffixes, suffix]
            if not prefix and not suffix:
                break
            if prefix:
                prefixes.append(prefix)
            if suffix:
                suffixes.append(suffix)
            stem = stem.removeprefix(prefix).removesuffix(suffix)
        return prefixes, stem, suffixes

    def _split_stem(self, stem: str) -> list[Token]:
        if stem in self._special_cases:
            return self._special_tokens(stem)
        infixes = [infix for infix in self._infix.finditer(stem) if infix.start() > 0]
        if infixes and "." in stem and re.match(self._url, stem):
            return [self.token(stem)]
        words = []
        start = 0
        for infix in infixes:
            words += [stem[start : infix.start()], infix[0]]
            start = infix.end()
        words.append(stem[start:])
        return [self.token(word) for word in words if word]

    def _restore_special_cases(self, tokens: list[Token]) -> list[Token]:
        """Put together the special cases that affixes took apart, such as the ":-)" in "fine:-)!", longest first."""
        words = tuple(token.word for token in tokens)
        seen: set[int] = set()
        spans = []
        for length in range(min(len(words), self._longest_split), 0, -1):
            for start in range(len(words) - length + 1):
                end = start + length
                if words[start:end] in self._split_special_cases:
                    if start not in seen and end - 1 not in seen:
                        spans.append((start, end))
                    seen.update(range(start, end))
        for start, end in sorted(spans, reverse=True):
            tokens[start:end] = self._special_tokens("".join(words[start:end]))
        return tokens
