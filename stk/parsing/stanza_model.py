"""Constituency trees from stanza's official models, which are downloaded once."""

from itertools import accumulate

import stanza
from stanza.resources import common

from stk.parsing.analysis import Analysis, join_sentences, known_entities
from stk.trees.conversions import as_tree
from stk.utils.offline import is_offline


def _pipeline(language: str) -> stanza.Pipeline:
    try:
        resources = common.load_resources_json()
    except FileNotFoundError:
        if is_offline():
            raise
        common.download_resources_json()
        resources = common.load_resources_json()
    offered = common.get_language_resources(resources, language) or {}
    if "constituency" not in offered:
        choices = ", ".join(code for code, models in resources.items() if "constituency" in models and code != "url")
        raise ValueError(f"stanza has no constituency model for {language!r}; choose from {choices}, or use spacy:NAME")
    return stanza.Pipeline(
        language,
        processors=[name for name in ("tokenize", "mwt", "pos", "constituency", "ner") if name in offered],
        download_method=None if is_offline() else "reuse_resources",
        verbose=False,
    )


class StanzaModel:
    def __init__(self, language: str) -> None:
        try:
            self._pipeline = _pipeline(language)
        except OSError as error:
            cause = "STK_OFFLINE forbids downloading them" if is_offline() else "they could not be downloaded"
            raise OSError(
                f"stanza's models for {language!r} are not all in {common.DEFAULT_MODEL_DIR}, and {cause} ({error}); "
                f"run stanza.download({language!r}) where there is a connection, and copy that folder"
            ) from error

    def analyse(self, texts: list[str]) -> list[Analysis]:
        parsed = iter(self._pipeline.bulk_process([text for text in texts if text]))
        return [_analysis(next(parsed).sentences if text else []) for text in texts]


def _analysis(sentences: list) -> Analysis:
    words = [word for sentence in sentences for word in sentence.words]
    starts = accumulate((len(sentence.words) for sentence in sentences), initial=0)
    entities = [
        (start + entity.words[0].id - 1, start + entity.words[-1].id, entity.type)
        for sentence, start in zip(sentences, starts, strict=False)
        for entity in sentence.ents
    ]
    tree = join_sentences(as_tree(sentence.constituency) for sentence in sentences)
    return Analysis(tree, [w.text for w in words], [w.xpos or w.upos for w in words], known_entities(entities))
