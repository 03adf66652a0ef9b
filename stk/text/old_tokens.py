"""Words as the models of formats 1 and 2 read them. Their vocabularies and weights hold for this reading alone."""

import unicodedata

import regex

_WORD = regex.compile(r"\w+")
_HAN = regex.compile(r"\p{Han}")
_PREFIX_LETTERS = 4


def split_old_words(text: str) -> list[str]:
    """Runs of letters and digits in lower case, with Chinese segmented by jieba."""
    text = unicodedata.normalize("NFKC", text).lower()
    if text.isascii() or not _HAN.search(text):
        return _WORD.findall(text)
    import rjieba

    words: list[str] = []
    for run in _WORD.findall(text):
        words.extend(rjieba.cut(run) if _HAN.search(run) else [run])
    return words


def old_pieces(word: str) -> list[str]:
    """A word's first four letters, or a Chinese word's characters and their pairs."""
    if word.isascii() or not _HAN.search(word):
        return [word[:_PREFIX_LETTERS]]
    return [*word, *(word[start : start + 2] for start in range(len(word) - 1))]
