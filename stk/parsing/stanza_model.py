"""Constituency trees from stanza's official models, which are downloaded once."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from stk.parsing.analysis import Analysis, entity_type, find_offsets, flat_tree, join_sentences, known_entities
from stk.parsing.back_end import BackEnd
from stk.parsing.lemmas import english_lemma
from stk.parsing.locking import import_late
from stk.parsing.texts import Text, spelling
from stk.trees.conversions import as_tree
from stk.trees.tree import Tree
from stk.utils.offline import is_offline

_PROCESSORS = ("tokenize", "mwt", "pos", "lemma", "constituency", "ner")


@contextmanager
def _explaining_downloads(language: str) -> Iterator[None]:
    from stanza.resources.common import DEFAULT_MODEL_DIR

    try:
        yield
    except OSError as error:
        cause = "STK_OFFLINE forbids downloading them" if is_offline() else "they could not be downloaded"
        raise OSError(
            f"stanza's models for {language!r} are not all in {DEFAULT_MODEL_DIR}, and {cause} ({error}); "
            f"run stanza.download({language!r}) where there is a connection, and copy that folder"
        ) from error


@cache
def _catalogue(language: str) -> tuple[str, dict[str, Any]]:
    """The code of a language, given its code or its name, and stanza's list of its models."""
    common = import_late("stanza.resources.common")
    with _explaining_downloads(language):
        try:
            resources = common.load_resources_json()
        except FileNotFoundError:
            if is_offline():
                raise
            common.download_resources_json()
            resources = common.load_resources_json()
    choices = [code for code, models in resources.items() if isinstance(models, dict) and "constituency" in models]
    code = resources.get(language, {}).get("alias", language) if language != "url" else language
    if code not in choices:
        raise ValueError(
            f"stanza has no constituency model for {language!r}; choose from {', '.join(choices)}, or use spacy:NAME"
        )
    return code, resources[code]


class StanzaModel(BackEnd):
    """stanza's default models for a language. They take gigabytes, and spread their own work over the cores."""

    usage = "stanza:LANGUAGE"

    def language(self) -> str:
        """stanza's code for the language."""
        code, _ = _catalogue(self.argument.lower())
        return code

    def _packages(self) -> dict[str, str]:
        """The name of the default model for each step."""
        _, models = _catalogue(self.argument.lower())
        defaults = models["packages"]["default"]
        packages = {step: defaults[step] for step in _PROCESSORS if step in defaults}
        if self.language() == "en":
            packages.pop("lemma", None)  # WordNet gives them, as for the bundled parser
        return packages

    def fingerprint(self) -> str:
        """A digest of the checksums that stanza publishes for these models."""
        _, models = _catalogue(self.argument.lower())
        checksums = [models.get(step, {}).get(name, {}).get("md5", name) for step, name in self._packages().items()]
        return hashlib.sha256(" ".join(checksums).encode()).hexdigest()[:16]

    def has_penn_labels(self) -> bool:
        """Only the English model has."""
        return self.language() == "en"

    def load(self) -> None:
        """Load the models, downloading those that are missing."""
        import stanza

        with _explaining_downloads(self.argument):
            self._pipeline = stanza.Pipeline(
                self.language(),
                processors=list(self._packages()),
                download_method=None if is_offline() else "reuse_resources",
                verbose=False,
            )

    def finds_entities(self) -> bool:
        """Whether the language has a recogniser with a label for one of the three types."""
        recogniser = self._pipeline.processors.get("ner")
        return recogniser is not None and any(map(entity_type, recogniser.get_known_tags()))

    def analyse(self, texts: list[Text]) -> list[Analysis]:
        """Tokenise each text, and run the later steps on all of their sentences together."""
        import stanza

        strings = [text for text in texts if text and isinstance(text, str)]
        splitters = [step for step in ("tokenize", "mwt") if step in self._pipeline.processors]
        documents = self._pipeline.bulk_process(strings, processors=splitters) if strings else []
        tokenised: dict[Text, Any] = {
            text: document.to_dict() for text, document in zip(strings, documents, strict=True)
        }
        sentences = [tokenised.get(text) or _given_tokens(text) for text in texts]

        document = stanza.Document([sentence for text_sentences in sentences for sentence in text_sentences])
        if document.sentences:
            steps = [step for step in self._packages() if step not in (*splitters, "constituency")]
            self._pipeline.process(document, processors=steps)
        parsed = zip(document.sentences, self._trees(document.sentences), strict=True)
        return [self._analysis([next(parsed) for _ in text_sentences]) for text_sentences in sentences]

    def _trees(self, sentences: list[Any]) -> list[Tree]:
        """stanza fails a whole batch for one sentence that it cannot finish, so halve the batch to find that one."""
        import stanza

        if not sentences:
            return []
        document = stanza.Document([sentence.to_dict() for sentence in sentences])
        try:
            self._pipeline.processors["constituency"].process(document)
        except (AssertionError, IndexError, TypeError, ValueError):
            if len(sentences) == 1:
                return [flat_tree([(word.text, _tag(word)) for word in sentences[0].words])]
            middle = len(sentences) // 2
            return self._trees(sentences[:middle]) + self._trees(sentences[middle:])
        return [as_tree(sentence.constituency) for sentence in document.sentences]

    def _lemma(self, word: Any) -> str:
        return english_lemma(word.text, _tag(word)) if self.has_penn_labels() else (word.lemma or word.text).lower()

    def _analysis(self, parsed: list[tuple[Any, Tree]]) -> Analysis:
        words: list[Any] = []
        entities = []
        for sentence, _ in parsed:
            for entity in sentence.ents:
                entities.append((len(words) + entity.words[0].id - 1, len(words) + entity.words[-1].id, entity.type))
            words += sentence.words
        return Analysis(
            tree=join_sentences(tree for _, tree in parsed),
            words=[word.text for word in words],
            tags=[_tag(word) for word in words],
            entities=known_entities(entities),
            lemmas=[self._lemma(word) for word in words],
            offsets=[_offsets(word) for word in words],
            leaf_words=list(range(len(words))),
        )


def _tag(word: Any) -> str:
    return word.xpos or word.upos or "X"


def _offsets(word: Any) -> tuple[int, int]:
    """The words of a contraction, such as the "de" and "el" of "del", may have no place but their token's."""
    part = word.parent if word.start_char is None else word
    return part.start_char, part.end_char


def _given_tokens(text: Text) -> list[list[dict[str, Any]]]:
    """A tuple of tokens as one of stanza's sentences."""
    if not text or isinstance(text, str):
        return []
    tokens = enumerate(zip(text, find_offsets(text, spelling(text)), strict=True), 1)
    return [
        [{"id": number, "text": word, "start_char": start, "end_char": end} for number, (word, (start, end)) in tokens]
    ]
