"""The bundled parser as a back end: tokens, then tags and entities, then a tree for each sentence."""

from bisect import bisect_left
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path

from stk.lexicon.wordnet import wordnet
from stk.parsing.analysis import Analysis, Span, find_offsets
from stk.parsing.back_end import BackEnd
from stk.parsing.bundled.constituency import ConstituencyParser
from stk.parsing.bundled.tagger import Tagger
from stk.parsing.bundled.tokenizer import Token, Tokenizer
from stk.parsing.bundled.weights import BUNDLED_FOLDER, Embedding, Weights
from stk.parsing.lemmas import english_lemma
from stk.parsing.texts import Text, spelling
from stk.trees.rewrites import Entity
from stk.trees.tree import Tree

LONGEST_SENTENCE = 100  # tokens; a longer one is parsed in pieces
PLAIN_QUOTES = str.maketrans("‘’´“”", "'''\"\"")


@cache
def _stored_fingerprint(folder: Path) -> str:
    return (folder / "fingerprint.txt").read_text().strip()


def _with_plain_quotes(text: Text) -> Text:
    if isinstance(text, str):
        return text if text.isascii() else text.translate(PLAIN_QUOTES)
    return tuple(token.translate(PLAIN_QUOTES) for token in text)


def _pieces(sentences: list[Span]) -> list[Span]:
    """The sentences, with the long ones cut up."""
    return [
        (first, min(first + LONGEST_SENTENCE, end))
        for start, end in sentences
        for first in range(start, end, LONGEST_SENTENCE)
    ]


def _entities_within(entities: list[Entity], start: int, end: int) -> list[Entity]:
    """Those of a batch's entities that lie in one text, counted from its start."""
    first, last = (bisect_left(entities, bound, key=lambda entity: entity.start) for bound in (start, end))
    return [Entity(entity.start - start, entity.end - start, entity.type) for entity in entities[first:last]]


class BundledModel(BackEnd):
    """The compact English constituency parser that ships with stk."""

    usage = "bundled"
    parallelism = "threads"
    folder = BUNDLED_FOLDER

    def language(self) -> str:
        """English."""
        return "en"

    def fingerprint(self) -> str:
        """The digest of the weights that was recorded when they were built."""
        return _stored_fingerprint(self.folder)

    def has_penn_labels(self) -> bool:
        """It has."""
        return True

    def finds_entities(self) -> bool:
        """It finds all three types."""
        return True

    def load(self) -> None:
        """Read the rules and the weights."""
        weights = Weights(self.folder)
        word_vectors = Embedding(weights.index["words"], weights.stored("word_vectors"))
        self.tokenizer = Tokenizer(weights.index["tokenizer"])
        self.tagger = Tagger(weights, word_vectors)
        self.constituency = ConstituencyParser(weights, word_vectors)
        wordnet()  # for the lemmas; reading it imports modules, which a fork must not interrupt

    def _tokens(self, text: Text) -> list[Token]:
        return self.tokenizer(text) if isinstance(text, str) else [self.tokenizer.token(word) for word in text]

    def _sentences(self, words: list[str], start: int, end: int) -> list[Span]:
        starts = [start + position for position in self.tokenizer.sentence_starts(words[start:end])]
        return list(pairwise([*starts, end]))

    def analyse(self, texts: list[Text]) -> list[Analysis]:
        """Analyse the texts together, with all of their tokens numbered in one row."""
        texts = [_with_plain_quotes(text) for text in texts]
        tokens = [self._tokens(text) for text in texts]
        words = [token.word for text_tokens in tokens for token in text_tokens]
        spans = list(pairwise(accumulate(map(len, tokens), initial=0)))
        sentences = [self._sentences(words, start, end) for start, end in spans]
        tags, entities = self.tagger(tokens, [end for text_sentences in sentences for _, end in text_sentences])

        tagged = list(zip(words, tags, strict=True))
        pieces = [_pieces(text_sentences) for text_sentences in sentences]
        trees = iter(self.constituency([tagged[start:end] for text_pieces in pieces for start, end in text_pieces]))

        analyses = []
        for text, (start, end), text_pieces in zip(texts, spans, pieces, strict=True):
            analysis = Analysis(
                tree=Tree("ROOT", [next(trees) for _ in text_pieces]),
                words=words[start:end],
                tags=tags[start:end],
                entities=_entities_within(entities, start, end),
                lemmas=[english_lemma(word, tag) for word, tag in tagged[start:end]],
                offsets=find_offsets(words[start:end], spelling(text)),
                leaf_words=list(range(end - start)),
            )
            analyses.append(analysis)
        return analyses
