"""Parsing models by name. Each is loaded once a process, and only when there is a text to parse."""

import gc
import hashlib
import threading
from functools import cache
from pathlib import Path
from typing import Protocol

from stk.io.choices import check_choice
from stk.parsing.analysis import Analysis
from stk.resources import FOLDER

BUNDLED = "bundled"
BUNDLED_FOLDER = FOLDER / "parser"


class Model(Protocol):
    def analyse(self, texts: list[str]) -> list[Analysis]: ...


_loaded: dict[str, Model] = {}
_lock = threading.Lock()  # neither spaCy nor stanza promises to be thread-safe


@cache
def fingerprint(name: str) -> str:
    """Changes whenever the model, or the code that turns its output into trees, does."""
    digest = hashlib.sha256()
    for path in sorted([*BUNDLED_FOLDER.rglob("*"), *Path(__file__).parent.glob("*.py")]):
        if path.is_file():
            digest.update(path.read_bytes())
    return f"{name} {digest.hexdigest()[:16]}"


def is_loaded(name: str) -> bool:
    return name in _loaded


def _load(name: str) -> Model:
    check_choice("parser", name, [BUNDLED])
    from stk.parsing.bundled import BundledModel

    return BundledModel()


def analyse_batch(name: str, texts: list[str]) -> dict[str, Analysis]:
    with _lock:
        # Collecting stanza's many short-lived states takes a third of its time, and frees nothing.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            if name not in _loaded:
                _loaded[name] = _load(name)
            return dict(zip(texts, _loaded[name].analyse(texts), strict=True))
        finally:
            if was_collecting:
                gc.enable()
