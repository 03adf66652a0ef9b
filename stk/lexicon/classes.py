"""Semantic classes: word lists whose members count as similar."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from stk.io.columns import LABELS, Columns
from stk.io.records import read_records, require_labels
from stk.io.tables import find_header, likeliest_delimiter, split_rows
from stk.io.text import StrPath, format_suffix, is_table, read_lines
from stk.lexicon._words import class_number
from stk.lexicon.tags import BASE_FORM, OTHER, PARTS_OF_SPEECH
from stk.resources import FOLDER
from stk.utils.checks import check_choice

ClassSource = StrPath | Mapping[str, Iterable[str]] | None
EXACT_FORMS = "# inflect: no"  # turns off English inflection for a list
_WORD_TABLE = {"word": ("word", "words", "term"), "label": LABELS}
_PARTS_LINE = re.compile(r"#\s*pos\s*:(.*)")


def _declared_parts(text: str, place: str) -> list[int]:
    """The parts of speech that follow "# pos:"."""
    names = re.findall(r"\w+", text)
    for name in names:
        check_choice(f"part of speech ({place})", name, PARTS_OF_SPEECH)
    return [PARTS_OF_SPEECH.index(name) for name in names]


class WordClasses:
    """Word lists, numbered in their order, and ready for looking words up.

    Parameters
    ----------
    lists : mapping
        From a class's name to the lines of its file: words, comments, and perhaps "# pos: noun".
    folder : str, optional
        Where the lists were read, for error messages.

    Attributes
    ----------
    lists : dict
        The same lines, in lower case.
    numbers : list of dict
        For each part of speech, the class of each word.
    uninflected : set of int
        The classes whose words match only as they are written.
    """

    def __init__(self, lists: Mapping[str, Iterable[str]], folder: str = "") -> None:
        self.lists: dict[str, list[str]] = {}
        self.numbers: list[dict[str, int]] = [{} for _ in range(OTHER + 1)]
        self.uninflected: set[int] = set()
        for name, lines in lists.items():
            if isinstance(lines, str):
                raise TypeError(f"class {name!r} must be a list of words, not one string")
            self.lists[name] = [unicodedata.normalize("NFC", line).strip().lower() for line in lines]
            self._add(name, f"{Path(folder, name)}.txt, line" if folder else f"class {name!r}, entry")

    def _add(self, name: str, place: str) -> None:
        number = len(self.lists) - 1
        parts = list(range(OTHER + 1))
        for line, word in enumerate(self.lists[name], 1):
            declaration = _PARTS_LINE.match(word)
            if declaration:
                parts = _declared_parts(declaration[1], f"{place} {line}") or parts
            elif word == EXACT_FORMS:
                self.uninflected.add(number)
            elif word and not word.startswith("#"):
                self._add_word(word, number, parts, f"{place} {line}")

    def _add_word(self, word: str, number: int, parts: list[int], place: str) -> None:
        for part in parts:
            owner = self.numbers[part].setdefault(word, number)
            if owner != number:
                raise ValueError(
                    f"{place}: {word!r} is also in the class {list(self.lists)[owner]!r}; "
                    "keep it in one, because overlapping classes make the kernel indefinite"
                )

    def number(self, forms: list[str], kind: int) -> int | None:
        """The class of the first of a word's forms that has one."""
        return class_number(forms, self.numbers[kind % BASE_FORM], self.uninflected)


def _table_lists(path: StrPath) -> dict[str, list[str]]:
    """One table, with a column of words and a column of classes."""
    records = list(read_records(read_lines(path, headers=_WORD_TABLE["word"]), str(path), Columns(layout=_WORD_TABLE)))
    lists: dict[str, list[str]] = {}
    for record, name in zip(records, require_labels(records, str(path)), strict=True):
        lists.setdefault(name, []).append(record.input)
    return lists


def _list_lines(path: Path) -> list[str]:
    """One class's list, from a text file or from a table with one column."""
    lines = list(read_lines(path, headers=_WORD_TABLE["word"]))
    if not is_table(path):
        return lines
    header = find_header(lines, _WORD_TABLE["word"])
    if header:
        header_line, delimiter = header
        start = header_line + 1
    else:
        delimiter = likeliest_delimiter(lines)
        start = 0
    # Blank lines stand for the header, so that errors give the right line.
    rows = list(split_rows(["\n"] * start + lines[start:], delimiter, str(path)))
    for row in rows:
        if any(row.cells[1:]):
            raise ValueError(f"{path}, line {row.line}: a class's list has one column; put each word on its own line")
    words = {row.line: row.cells[0] for row in rows}
    return [words.get(line, "") for line in range(1, len(lines) + 1)]


def _read_folder(folder: Path) -> WordClasses:
    lists: dict[str, list[str]] = {}
    for path in sorted(folder.glob("[!.~]*")):
        suffix = format_suffix(path)
        if suffix == ".txt" or is_table(path):
            name = path.name[: path.name.lower().rindex(suffix)]
            lists.setdefault(name, []).extend(_list_lines(path))
    if not lists:
        raise ValueError(f"there are no word lists in {folder}; give a folder with one NAME.txt a class, a word a line")
    return WordClasses(lists, str(folder))


@cache
def _shipped() -> WordClasses:
    return _read_folder(FOLDER / "semantic_classes")


def load_classes(source: ClassSource) -> WordClasses:
    """The shipped lists for None, else those of a folder, a table or a mapping."""
    if source is None or source is _shipped().lists:
        return _shipped()
    if not isinstance(source, str | os.PathLike):
        return WordClasses(source)
    if is_table(source) or Path(source).is_file():
        return WordClasses(_table_lists(source))
    return _read_folder(Path(source))
