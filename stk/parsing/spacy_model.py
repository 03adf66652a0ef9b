"""Dependency trees from any spaCy pipeline."""

import importlib.util
import json
from pathlib import Path
from typing import Any

from stk.parsing.analysis import Analysis, entity_type, known_entities
from stk.parsing.back_end import BackEnd, files_fingerprint
from stk.parsing.texts import Text
from stk.trees.dependencies import dependency_tree, leaf_order, spacy_tokens

_PICKLES = (".pkl", ".pickle")  # of the Chinese segmenter's old models, which spaCy would load
_NOT_MODEL_SUFFIXES = (".pyc", ".md")


class SpacyModel(BackEnd):
    """An installed spaCy pipeline, or the folder of one. Its trees are relation-centred."""

    usage = "spacy:NAME"
    parallelism = "processes"

    def _folder(self) -> Path:
        name = self.argument
        package = importlib.util.find_spec(name) if name.isidentifier() else None
        folder = Path(package.origin).parent if package and package.origin else Path(name)
        if not (folder / "meta.json").is_file():
            raise ValueError(
                f"{name!r} is not an installed spaCy pipeline or a folder of one; run: spacy download {name}, or, if "
                "the folder has moved, give its new place as the parser"
            )
        return folder

    def _files(self) -> list[Path]:
        paths = self._folder().rglob("[!.]*")
        return [path for path in paths if path.is_file() and path.suffix not in _NOT_MODEL_SUFFIXES]

    def language(self) -> str:
        """The language that the pipeline declares."""
        return json.loads((self._folder() / "meta.json").read_bytes())["lang"]

    def fingerprint(self) -> str:
        """A digest of the pipeline's files."""
        return files_fingerprint(self._files())

    def load(self) -> None:
        """Load the pipeline, unless that could run code from a pickle."""
        for path in self._files():
            if path.suffix in _PICKLES:
                raise ValueError(f"{path} is a pickle, which can run any code; save the pipeline again without it")
        import spacy

        self._nlp = spacy.load(self.argument)

    def finds_entities(self) -> bool:
        """Whether one of its components has a label for one of the three types."""
        components = [name for name in self._nlp.pipe_names if "doc.ents" in self._nlp.get_pipe_meta(name).assigns]
        return any(entity_type(label) for name in components for label in self._nlp.pipe_labels.get(name, ()))

    def analyse(self, texts: list[Text]) -> list[Analysis]:
        """Run the pipeline. Tokens bypass its tokenizer."""
        from spacy.tokens import Doc

        inputs = [text if isinstance(text, str) else Doc(self._nlp.vocab, list(text)) for text in texts]
        return [_analysis(doc) for doc in self._nlp.pipe(inputs, batch_size=256)]


def _analysis(doc: Any) -> Analysis:
    tokens = spacy_tokens(doc)
    leaf_words = leaf_order(tokens)
    leaf_of = {position: leaf for leaf, position in enumerate(leaf_words)}
    spans = []
    for entity in doc.ents:
        leaves = sorted(leaf_of[token.i] for token in entity)
        is_unbroken = leaves[-1] - leaves[0] + 1 == len(leaves)  # by a crossing dependency
        if is_unbroken:
            spans.append((leaves[0], leaves[-1] + 1, entity.label_))
    return Analysis(
        tree=dependency_tree(tokens),
        words=[token.text for token in doc],
        tags=[token.tag_ or token.pos_ for token in doc],
        entities=known_entities(spans),
        lemmas=[token.lemma.lower() for token in tokens],
        offsets=[(token.idx, token.idx + len(token)) for token in doc],
        leaf_words=leaf_words,
    )
