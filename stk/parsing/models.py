"""Parsing models by name. Each is loaded once a process, and only when there is a text to parse."""

from stk.parsing.analysis import Analysis
from stk.parsing.back_end import BackEnd
from stk.parsing.bundled.model import BundledModel
from stk.parsing.locking import lock
from stk.parsing.spacy_model import SpacyModel
from stk.parsing.stanza_model import StanzaModel
from stk.parsing.texts import Text
from stk.utils.errors import parameter

BUNDLED = "bundled"
BACK_ENDS: dict[str, type[BackEnd]] = {
    BUNDLED: BundledModel,
    "stanza": StanzaModel,
    "spacy": SpacyModel,
}

_loaded: dict[tuple[str, str], BackEnd] = {}  # by name and fingerprint


def back_end(name: str) -> BackEnd:
    """The model that a name such as "spacy:en_core_web_sm" stands for, not yet loaded."""
    prefix, _, argument = str(name).partition(":")
    kind = BACK_ENDS.get(prefix)
    if kind is None or bool(argument) != (":" in kind.usage):
        choices = ", ".join(known.usage for known in BACK_ENDS.values())
        raise ValueError(f"unknown {parameter('parser')} {name!r}; the choices are {choices}")
    return kind(argument)


def loaded_model(name: str) -> BackEnd:
    """The model of this name, ready to analyse."""
    model = back_end(name)
    with lock:
        key = (name, model.fingerprint())
        if key not in _loaded:
            model.load()
            _loaded[key] = model
        return _loaded[key]


def analyse_batch(name: str, texts: list[Text]) -> dict[Text, Analysis]:
    """Analyse prepared texts with the model of this name, in this process."""
    model = loaded_model(name)
    if model.parallelism == "threads":
        analyses = model.analyse(texts)
    else:
        with lock:
            analyses = model.analyse(texts)
    return dict(zip(texts, analyses, strict=True))
