"""Parsing models by name. Each is loaded once a process, and only when there is a text to parse."""

import gc
import hashlib
import importlib.metadata
import importlib.util
import json
import re
import threading
from functools import cache
from pathlib import Path
from typing import Protocol

from stk.parsing.analysis import Analysis
from stk.resources import FOLDER

BUNDLED = "bundled"
BUNDLED_FOLDER = FOLDER / "parser"
_LONG_RUN = re.compile(r"\S{500}(?=\S)")  # is cut, since spaCy's tokenizer takes quadratic time on punctuation


class Model(Protocol):
    def analyse(self, texts: list[str]) -> list[Analysis]: ...


_loaded: dict[str, Model] = {}
_lock = threading.Lock()  # neither spaCy nor stanza promises to be thread-safe


def _split(name: str) -> tuple[str, str]:
    library, _, model = str(name).partition(":")
    if name != BUNDLED and not (library in ("stanza", "spacy") and model):
        raise ValueError(f"unknown parser {name!r}; the choices are {BUNDLED}, stanza:LANGUAGE and spacy:NAME")
    return library, model


def _spacy_folder(model: str) -> Path:
    package = importlib.util.find_spec(model) if model.isidentifier() else None
    folder = Path(package.origin).parent if package and package.origin else Path(model)
    if not (folder / "meta.json").is_file():
        raise ValueError(
            f"{model!r} is not an installed spaCy pipeline or a folder of one; run: spacy download {model}"
        )
    return folder


def language(name: str) -> str:
    """The code of the language that a model parses, such as "en"."""
    library, model = _split(name)
    if library == "spacy":
        return json.loads((_spacy_folder(model) / "meta.json").read_bytes())["lang"]
    return "en" if model.lower() in ("", "english") else model.lower()


@cache
def fingerprint(name: str) -> str:
    """Changes whenever the model does, and not when its folder moves."""
    (library, model), digest = _split(name), hashlib.sha256()
    if library == "stanza":
        return name
    for path in sorted((_spacy_folder(model) if model else BUNDLED_FOLDER).rglob("*")):
        if path.is_file() and path.suffix not in (".pyc", ".md"):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def is_loaded(name: str) -> bool:
    return name in _loaded


def _load(name: str) -> Model:
    library, model = _split(name)
    if library == "stanza":
        from stk.parsing.stanza_model import StanzaModel

        return StanzaModel(model)
    if library == "spacy":
        from stk.parsing.spacy_model import SpacyModel

        _spacy_folder(model)
        return SpacyModel(model)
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
            spaced = [_LONG_RUN.sub(r"\g<0> ", text) for text in texts]
            return dict(zip(texts, _loaded[name].analyse(spaced), strict=True))
        finally:
            if was_collecting:
                gc.enable()
