"""The default parser: a compact spaCy pipeline for tokens, tags and entities, then a compact stanza model."""

from itertools import islice
from pathlib import Path

import spacy
import stanza
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vectors import Vectors
from stanza.models.common.pretrain import Pretrain

from stk.parsing.analysis import Analysis, join_sentences, known_entities
from stk.parsing.models import BUNDLED_FOLDER
from stk.trees.conversions import as_tree
from stk.trees.rewrites import replace_leaves
from stk.trees.tree import Tree

LONGEST_SENTENCE = 100  # tokens; longer runs are parsed in pieces
_PLAIN_MARKS = str.maketrans("‘’´“”", "'''\"\"")


def attach_vectors(nlp: Language, path: Path) -> None:
    """Give a spaCy pipeline the word vectors of a stanza file, so that one copy serves both."""
    table = Pretrain(str(path))
    words = table.vocab.unmap(range(len(table.vocab)))
    nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=table.emb.float().numpy(), keys=words, attr="LOWER")


class BundledModel:
    def __init__(self, folder: Path = BUNDLED_FOLDER) -> None:
        self.tagger = spacy.load(folder / "tagger", exclude=["vocab"])
        attach_vectors(self.tagger, folder / "vectors.pt")
        for tag in self.tagger.get_pipe("tagger").labels:
            self.tagger.vocab.strings.add(tag)
        self._constituency = stanza.Pipeline(
            "en",
            dir=str(folder),
            package=None,
            processors="constituency",
            constituency_model_path=str(folder / "constituency.pt"),
            constituency_pretrain_path=str(folder / "vectors.pt"),
            constituency_pretagged=True,
            constituency_batch_size=256,
            download_method=None,
            use_gpu=False,  # the model is too small to gain, and its trees should not depend on the machine
            verbose=False,
        )

    def parse_tagged(self, sentences: list[list[tuple[str, str]]]) -> list[Tree]:
        """A tree for each list of (word, tag)."""
        if not sentences:
            return []
        document = stanza.Document(
            [[{"id": i, "text": w.lower(), "xpos": tag} for i, (w, tag) in enumerate(pairs, 1)] for pairs in sentences]
        )
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # its matrices are so small that more threads only spin
        try:
            with torch.inference_mode():
                self._constituency(document)
        finally:
            torch.set_num_threads(threads)
        return [
            replace_leaves(as_tree(parsed.constituency), [word for word, _ in pairs])
            for parsed, pairs in zip(document.sentences, sentences, strict=True)
        ]

    def analyse(self, texts: list[str]) -> list[Analysis]:
        docs = list(self.tagger.pipe((text.translate(_PLAIN_MARKS) for text in texts), batch_size=256))
        pieces = [_pieces(doc) for doc in docs]
        trees = iter(self.parse_tagged([piece for doc_pieces in pieces for piece in doc_pieces]))
        return [
            Analysis(
                join_sentences(islice(trees, len(doc_pieces))),
                [token.text for token in doc],
                [token.tag_ for token in doc],
                known_entities((entity.start, entity.end, entity.label_) for entity in doc.ents),
            )
            for doc, doc_pieces in zip(docs, pieces, strict=True)
        ]


def _pieces(doc: Doc) -> list[list[tuple[str, str]]]:
    sentences = [[(token.text, token.tag_) for token in sentence] for sentence in doc.sents]
    return [pairs[at : at + LONGEST_SENTENCE] for pairs in sentences for at in range(0, len(pairs), LONGEST_SENTENCE)]
