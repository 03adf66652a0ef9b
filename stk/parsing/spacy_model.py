"""Dependency trees from any spaCy pipeline."""

import spacy
from spacy.tokens import Doc

from stk.parsing.analysis import Analysis, known_entities
from stk.trees.dependencies import from_spacy, leaf_order, spacy_tokens


class SpacyModel:
    def __init__(self, name: str) -> None:
        self._nlp = spacy.load(name)

    def analyse(self, texts: list[str]) -> list[Analysis]:
        return [_analysis(doc) for doc in self._nlp.pipe(texts, batch_size=256)]


def _analysis(doc: Doc) -> Analysis:
    tags = [token.tag_ or token.pos_ for token in doc]
    # Crossing dependencies put the leaves out of the text's order; an entity that they break up is dropped.
    order = leaf_order(spacy_tokens(doc)) if doc.ents else []
    leaf_of = {position: leaf for leaf, position in enumerate(order)}
    spans = [(sorted(leaf_of[token.i] for token in entity), entity.label_) for entity in doc.ents]
    entities = [(at[0], at[-1] + 1, kind) for at, kind in spans if at[-1] - at[0] + 1 == len(at)]
    return Analysis(from_spacy(doc), [token.text for token in doc], tags, known_entities(entities))
