"""The bundled parser as spaCy and stanza run it. stk's own code for it must give the same analyses."""

from collections.abc import Sequence
from pathlib import Path

import spacy
import stanza
import torch
from spacy.language import Language
from spacy.vectors import Vectors
from stanza.models.common.pretrain import Pretrain

from stk.parsing.analysis import Analysis, TaggedSentence, join_sentences, known_entities
from stk.parsing.bundled.model import LONGEST_SENTENCE, PLAIN_QUOTES
from stk.parsing.bundled.weights import BUNDLED_FOLDER
from stk.trees.conversions import as_tree
from stk.trees.rewrites import replace_leaves
from stk.trees.tree import Tree


def attach_vectors(nlp: Language, path: Path) -> None:
    """Give a spaCy pipeline the word vectors of a stanza file, so that one copy serves both."""
    table = Pretrain(str(path))
    words = table.vocab.unmap(range(len(table.vocab)))
    nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=table.emb.float().numpy(), keys=words, attr="LOWER")


def load_tagger(folder: Path) -> Language:
    """The spaCy pipeline of a parser's folder."""
    nlp = spacy.load(folder / "tagger", exclude=["vocab"])
    attach_vectors(nlp, folder / "vectors.pt")
    for tag in nlp.get_pipe("tagger").labels:
        nlp.vocab.strings.add(tag)
    return nlp


class ReferenceParser:
    """A spaCy pipeline for tokens, tags and entities, and then `stanza.Pipeline`."""

    def __init__(self, folder: Path = BUNDLED_FOLDER) -> None:
        self.tagger = load_tagger(folder)
        self.pipeline = stanza.Pipeline(
            "en",
            dir=str(folder),
            package=None,
            processors="constituency",
            constituency_model_path=str(folder / "constituency.pt"),
            constituency_pretrain_path=str(folder / "vectors.pt"),
            constituency_pretagged=True,
            constituency_batch_size=256,
            download_method=None,
            use_gpu=False,
            verbose=False,
        )

    def parse_tagged(self, sentences: Sequence[TaggedSentence]) -> list[Tree]:
        """A tree for each sentence."""
        rows = [
            [{"id": number, "text": word.lower(), "xpos": tag} for number, (word, tag) in enumerate(sentence, 1)]
            for sentence in sentences
        ]
        with torch.inference_mode():
            document = self.pipeline(stanza.Document(rows))
        return [
            replace_leaves(as_tree(parsed.constituency), [word for word, _ in sentence])
            for parsed, sentence in zip(document.sentences, sentences, strict=True)
        ]

    def analyse(self, texts: list[str]) -> list[Analysis]:
        """The tree, words, tags and entities of each text, which must have single spaces."""
        docs = list(self.tagger.pipe([text.translate(PLAIN_QUOTES) for text in texts], batch_size=256))
        pieces = [_pieces(doc) for doc in docs]
        trees = iter(self.parse_tagged([piece for doc_pieces in pieces for piece in doc_pieces]))
        return [
            Analysis(
                tree=join_sentences([next(trees) for _ in doc_pieces]),
                words=[token.text for token in doc],
                tags=[token.tag_ for token in doc],
                entities=known_entities((entity.start, entity.end, entity.label_) for entity in doc.ents),
            )
            for doc, doc_pieces in zip(docs, pieces, strict=True)
        ]


def _pieces(doc: spacy.tokens.Doc) -> list[TaggedSentence]:
    pieces: list[TaggedSentence] = []
    for sentence in doc.sents:
        tagged = [(token.text, token.tag_) for token in sentence]
        pieces += [tagged[start : start + LONGEST_SENTENCE] for start in range(0, len(tagged), LONGEST_SENTENCE)]
    return pieces
