"""Semantic classes: word lists whose members count as similar."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from stk.io.choices import check_choice
from stk.io.text import StrPath, read_text
from stk.lexicon._words import class_number
from stk.lexicon.tags import BASE_FORM, OTHER, PARTS_OF_SPEECH
from stk.resources import FOLDER

ClassSource = StrPath | Mapping[str, Iterable[str]] | None
EXACT_FORMS = "# inflect: no"  # turns off English inflection for a list
_PARTS_LINE = re.compile(r"#\s*pos\s*:(.*)")


class WordClasses:
    """`lists` maps a class's name to the lines of its file: words, comments, and perhaps "# pos: noun"."""

    def __init__(self, lists: Mapping[str, Iterable[str]], folder: str = "") -> None:
        self.lists: dict[str, list[str]] = {}
        self.numbers: list[dict[str, int]] = [{} for _ in range(OTHER + 1)]
        self.uninflected: set[int] = set()
        for name, lines in lists.items():
            if isinstance(lines, str):
                raise TypeError(f"class {name!r} must be a list of words, not one string")
            self.lists[name] = [line.strip().lower() for line in lines]
            self._add(name, f"{Path(folder, name)}.txt, line" if folder else f"class {name!r}, entry")

    def _add(self, name: str, place: str) -> None:
        number, parts = len(self.lists) - 1, list(range(OTHER + 1))
        for line, word in enumerate(self.lists[name], 1):
            if declared := _PARTS_LINE.match(word):
                names = re.findall(r"\w+", declared[1])
                for part_name in names:
                    check_choice(f"part of speech ({place} {line})", part_name, PARTS_OF_SPEECH)
                parts = [PARTS_OF_SPEECH.index(part_name) for part_name in names] or parts
            elif word == EXACT_FORMS:
                self.uninflected.add(number)
            elif word and not word.startswith("#"):
                for part in parts:
                    if (other := self.numbers[part].setdefault(word, number)) != number:
                        raise ValueError(
                            f"{place} {line}: {word!r} is also in the class {list(self.lists)[other]!r}; "
                            "keep it in one, because overlapping classes make the kernel indefinite"
                        )

    def number(self, forms: list[str], kind: int) -> int | None:
        """The class of the first of a word's forms that has one."""
        return class_number(forms, self.numbers[kind % BASE_FORM], self.uninflected)


def _read_folder(folder: Path) -> WordClasses:
    files = sorted(p for p in folder.glob("*") if p.suffix.lower() == ".txt" and not p.name.startswith("."))
    if not files:
        raise ValueError(f"there are no word lists in {folder}; give a folder with one NAME.txt a class, a word a line")
    return WordClasses({path.stem: read_text(path).split("\n") for path in files}, str(folder))


@cache
def _shipped() -> WordClasses:
    return _read_folder(FOLDER / "semantic_classes")


def load_classes(source: ClassSource) -> WordClasses:
    """The shipped lists for None, else those of a folder or a mapping."""
    if source is None or source is _shipped().lists:
        return _shipped()
    return _read_folder(Path(source)) if isinstance(source, str | os.PathLike) else WordClasses(source)
