"""What every parsing model provides. To add one, subclass `BackEnd` and add a line to `models.BACK_ENDS`."""

import hashlib
from abc import ABC, abstractmethod
from functools import lru_cache
from pathlib import Path
from typing import ClassVar, Literal

from stk.parsing.analysis import Analysis
from stk.parsing.texts import Text


class BackEnd(ABC):
    """A parsing model. Making one is cheap: its libraries and weights wait for `load`.

    Parameters
    ----------
    argument : str
        What follows the colon in the parser's name.

    Attributes
    ----------
    usage : str
        The form of its name, such as "spacy:NAME".
    parallelism : {"threads", "processes", "none"}
        How a large job uses several cores. Unless it is "threads", only one thread calls `analyse` at a time.
    """

    usage: ClassVar[str]
    parallelism: ClassVar[Literal["threads", "processes", "none"]] = "none"

    def __init__(self, argument: str = "") -> None:
        self.argument = argument

    @abstractmethod
    def language(self) -> str:
        """The code of the language that it parses, such as "en"."""

    @abstractmethod
    def fingerprint(self) -> str:
        """A string that changes whenever the model does, and not when its files move."""

    def has_penn_labels(self) -> bool:
        """Whether its trees have the phrases and tags of the English Penn Treebank."""
        return False

    @abstractmethod
    def load(self) -> None:
        """Read the model. This is called once, before the methods below."""

    @abstractmethod
    def finds_entities(self) -> bool:
        """Whether it finds people, organisations or places."""

    @abstractmethod
    def analyse(self, texts: list[Text]) -> list[Analysis]:
        """An analysis of each string, or of each tuple of tokens."""


def files_fingerprint(files: list[Path]) -> str:
    """A digest of the files' contents, which are read again only when a size or a time has changed."""
    stamps = [(path, path.stat()) for path in sorted(files)]
    return _digest(tuple((path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for path, stat in stamps))


@lru_cache(maxsize=16)
def _digest(stamps: tuple[tuple[Path, int, int, int], ...]) -> str:
    digest = hashlib.sha256()
    for path, *_ in stamps:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
