"""Remembering the work done on each word, since most words of a text have been seen before."""

from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

_MOST_WORDS = 200_000
_LONGEST_WORD = 40  # characters


class WordMemo(dict[str, Result]):
    """``memo[word]`` is ``function(word)``. Unlike `functools.lru_cache`, it keeps no long keys."""

    def __init__(self, function: Callable[[str], Result]) -> None:
        super().__init__()
        self._function = function

    def __missing__(self, word: str) -> Result:
        result = self._function(word)
        if len(word) <= _LONGEST_WORD:
            if len(self) >= _MOST_WORDS:
                self.clear()
            self[word] = result
        return result
