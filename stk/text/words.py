"""The one tokeniser of search, ranking and topics. It keeps whatever changes a text's meaning, and needs no parser."""

import unicodedata
from itertools import chain

import regex
import Stemmer

from stk.text.markup import plain_text
from stk.text.memo import WordMemo

# Scripts that put no spaces between words, or like Korean, none between a word and its particles.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[\w--[{_UNSPACED}]]"
_TOKEN = regex.compile(
    rf"""
      (?P<han> [\p{{Han}}&&\w]+ )
    | (?P<unspaced> \p{{Hiragana}}[\p{{Hiragana}}ー]* | [\p{{Katakana}}ー]+
                  | [[\p{{Hangul}}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}]&&\w]+ )
    | (?P<negated> \p{{Latin}}+[nN]'[tT]\b )
    | (?P<symbol> \p{{Regional_Indicator}}{{2}} | [\p{{Extended_Pictographic}}\p{{Sc}}\p{{So}}]
                | [\p{{Sm}}--\p{{ASCII}}] | [=!<>]==? | && | \|\| | ^[<>=+*%^&|~]+(?=[?.,]?$) )
    | (?P<word> {_LETTER}+
                (?: (?<=\d)(?:\.\d+)+                           # 3.11
                  | (?<=\p{{L}})(?:\+\+|\#)(?![+\#a-zA-Z])      # C++ and C#
                  | (?<=\p{{L}})\+(?![+=({{]|{_LETTER})         # A+
                )? )
    """,
    regex.VERBOSE | regex.VERSION1,
)
_PART_BOUNDARY = regex.compile(r"[_.]+|(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})", regex.VERSION1)
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}]")
# In other scripts, such as Cyrillic, Devanagari and kana, a mark makes another letter.
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}])\p{Mn}+")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}\p{Emoji_Modifier}]")
_PLAIN_FORMS = str.maketrans(
    {"’": "'", "‘": "'", "ʼ": "'", "´": "'", "\u200b": " ", "™": " ", "♯": "#", "ё": "е", "Ё": "Е", "ı": "i"}
    | {"ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE"}
)
_IRREGULAR_VERBS = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}  # before "n't"
_REGULAR_VERBS = ("do", "does", "did", "is", "are", "was", "were", "has", "have", "had", "could", "would", "should")
_WITHOUT_APOSTROPHE = {verb + "nt": verb for verb in _REGULAR_VERBS} | {"cannot": "can", "cant": "can", "wont": "will"}


def fold(text: str) -> str:
    """A text without accents, full-width forms and invisible characters. Its case is kept.

    Examples
    --------
    >>> fold("Café")
    'Cafe'
    """
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFKD", text.translate(_PLAIN_FORMS))
    return unicodedata.normalize("NFC", _ACCENTS.sub("", _INVISIBLE.sub("", decomposed)))


def is_unspaced(word: str) -> bool:
    """Whether a word is in a script, such as Chinese, whose words are not set apart by spaces."""
    return not word.isascii() and _IS_UNSPACED.match(word) is not None


def _with_character_pairs(words: list[str]) -> list[str]:
    """Each word of an unspaced run, then the pairs of characters that start in it, which no segmentation can hide."""
    run = "".join(words)
    found = []
    start = 0
    for word in words:
        found.append(word)
        pairs = [run[at : at + 2] for at in range(start, min(start + len(word), len(run) - 1))]
        found.extend(pair for pair in pairs if pair != word)
        start += len(word)
    return found


def _segmented(run: str) -> list[str]:
    import rjieba

    return rjieba.cut(run)


def _spaced_word(word: str, parts: bool) -> list[str]:
    whole = word.casefold()
    if whole in _WITHOUT_APOSTROPHE:
        return [_WITHOUT_APOSTROPHE[whole], "not"]
    pieces = _PART_BOUNDARY.split(word) if parts else []
    if len(pieces) < 2:
        return [whole]
    return [whole, *(piece.casefold() for piece in pieces if len(piece) > 1 or piece.isdigit())]


def _split_chunk(chunk: str, parts: bool) -> tuple[str, ...]:
    """The words of what stands between two spaces."""
    if chunk.isascii() and chunk.isalpha() and chunk[1:].islower():
        return tuple(_spaced_word(chunk, parts=False))
    words: list[str] = []
    for match in _TOKEN.finditer(fold(chunk)):
        token = match[0]
        if match.lastgroup == "word":
            words.extend(_spaced_word(token, parts))
        elif match.lastgroup == "negated":
            verb = token[:-3].casefold()
            words.extend([_IRREGULAR_VERBS.get(verb, verb), "not"])
        elif match.lastgroup == "symbol":
            words.append(token)
        else:
            segments = _segmented(token) if match.lastgroup == "han" else [token]
            words.extend(_with_character_pairs(segments) if parts else segments)
    return tuple(words)


_with_parts = WordMemo(lambda chunk: _split_chunk(chunk, parts=True))
_without_parts = WordMemo(lambda chunk: _split_chunk(chunk, parts=False))


def split_words(text: str, parts: bool = True) -> list[str]:
    """The words of a text, in order, in lower case and without accents.

    No word is dropped, however small. Emoji, currency signs and operators are words, and other punctuation is not.
    HTML is read as its text, and Chinese is segmented by jieba.

    Parameters
    ----------
    text : str
    parts : bool, default=True
        Whether a compound is followed by its parts: the words of an identifier, and the pairs of characters of
        Chinese, Japanese, Korean or Thai.

    Returns
    -------
    list of str

    Examples
    --------
    >>> split_words("Why doesn't getOrderTotal work in C#?")
    ['why', 'does', 'not', 'getordertotal', 'get', 'order', 'total', 'work', 'in', 'c#']
    >>> split_words("火车票")
    ['火车票', '火车', '车票']
    """
    memo = _with_parts if parts else _without_parts
    return list(chain.from_iterable(map(memo.__getitem__, plain_text(text).split())))


def split_characters(text: str) -> list[str]:
    """As `split_words` without parts, but with each character of Chinese and the like as a word of its own."""
    tokens: list[str] = []
    for word in split_words(text, parts=False):
        tokens.extend(word if is_unspaced(word) else [word])
    return tokens


def stems(words: list[str]) -> list[str]:
    """The Snowball stem of each English word. Other words mostly stay as they are."""
    return Stemmer.Stemmer("english", 0).stemWords(words)  # a stemmer is cheap, and cannot serve two threads
