"""Trains the spaCy pipeline that gives sentences, tokens, tags and entities."""

import random
import time
from dataclasses import dataclass
from pathlib import Path

import spacy
from spacy.lang.char_classes import HYPHENS
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from spacy.util import compile_infix_regex
from spacy.vectors import Vectors

from .reference import attach_vectors
from .treebanks import TaggedSentence, Treebanks, tagged

WIDTH = 96
LEARNING_RATE = 0.002
_ENCODER = {
    "@architectures": "spacy.Tok2Vec.v2",
    "embed": {
        "@architectures": "spacy.MultiHashEmbed.v2",
        "width": WIDTH,
        "attrs": ["NORM", "PREFIX", "SUFFIX", "SHAPE"],
        "rows": [4000, 200, 1500, 500],
        "include_static_vectors": True,
    },
    "encode": {
        "@architectures": "spacy.MaxoutWindowEncoder.v2",
        "width": WIDTH,
        "depth": 4,
        "window_size": 1,
        "maxout_pieces": 2,
    },
}
_LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": WIDTH}
_ENTITY_MODEL = {
    "@architectures": "spacy.TransitionBasedParser.v2",
    "state_type": "ner",
    "extra_state_tokens": False,
    "hidden_width": 48,
    "maxout_pieces": 2,
    "use_upper": True,
    "tok2vec": _LISTENER,
}


@dataclass
class _Sentence:
    words: list[str]
    tags: list[str] | None
    entities: list[str] | None

    def example(self, nlp: Language, lower: bool = False, drop_mark: bool = False) -> Example:
        end = -1 if drop_mark and len(self.words) > 1 and self.words[-1] in ".?!" else None
        words = [word.lower() if lower else word for word in self.words[:end]]
        tags = self.tags[:end] if self.tags else None
        entities = self.entities[:end] if self.entities else None
        return Example(Doc(nlp.vocab, words), Doc(nlp.vocab, words, tags=tags, ents=entities))


def configure_tokenizer(nlp: Language) -> None:
    """Keep hyphenated words, Penn quotation marks and abbreviations whole, as QuestionBank does."""
    infixes = [pattern for pattern in nlp.Defaults.infixes or [] if HYPHENS not in pattern]
    nlp.tokenizer.infix_finditer = compile_infix_regex([*infixes, r"--+|[–—]|[()\[\]{}]"]).finditer
    for token in ["``", "'t", "No.", "etc.", "approx.", "Dept.", "Capt.", "Sgt.", "Lt.", "Col.", "Sr."]:
        for spelling in (token, token.lower()):
            nlp.tokenizer.add_special_case(spelling, [{"ORTH": spelling}])


def _new_pipeline(vectors: Path) -> Language:
    nlp = spacy.blank("en")
    configure_tokenizer(nlp)
    attach_vectors(nlp, vectors)
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("tok2vec", config={"model": _ENCODER})
    nlp.add_pipe("tagger", config={"model": {"@architectures": "spacy.Tagger.v2", "tok2vec": _LISTENER}})
    nlp.add_pipe("ner", config={"model": _ENTITY_MODEL})
    return nlp


def retag(nlp: Language, sentences: list[list[str]]) -> list[TaggedSentence]:
    docs = nlp.pipe(Doc(nlp.vocab, words) for words in sentences)
    return [[(token.text, token.tag_) for token in doc] for doc in docs]


def accuracy(gold: list[TaggedSentence], predicted: list[TaggedSentence]) -> float:
    hits = [a[1] == b[1] for x, y in zip(gold, predicted, strict=True) for a, b in zip(x, y, strict=True)]
    return 100 * sum(hits) / len(hits)


def sentences_for_entities(treebanks: Treebanks) -> list[list[str]]:
    questions = [tree.leaf_labels() for tree in treebanks.questions["train"]] + treebanks.untagged_questions()
    return questions + [tree.leaf_labels() for tree in treebanks.gum]


def train(
    treebanks: Treebanks, entities: dict[tuple[str, ...], list[str]], vectors: Path, path: Path, epochs: int
) -> None:
    def sentence(pairs: TaggedSentence) -> _Sentence:
        words, tags = zip(*pairs, strict=True)
        return _Sentence(list(words), list(tags), entities.get(words))

    questions = [sentence(tagged(tree)) for tree in treebanks.questions["train"]] * 2
    questions += [_Sentence(words, None, entities[tuple(words)]) for words in treebanks.untagged_questions()]
    prose = [sentence(tagged(tree)) for tree in treebanks.masc["train"] + treebanks.gum]
    prose += map(sentence, treebanks.web_sentences())

    nlp = _new_pipeline(vectors)
    optimizer = nlp.initialize(lambda: [s.example(nlp) for s in questions + prose])
    for epoch in range(epochs):
        started = time.process_time()
        chosen = questions + random.sample(prose, len(prose) // 2)
        random.shuffle(chosen)
        examples = [s.example(nlp, lower=random.random() < 0.3, drop_mark=random.random() < 0.3) for s in chosen]
        batches = list(minibatch_by_words(examples, 600))
        for step, batch in enumerate(batches):
            optimizer.learn_rate = LEARNING_RATE * min(1, (1 - (epoch + step / len(batches)) / epochs) * 1.4)
            nlp.update(batch, drop=0.15, sgd=optimizer)
        scores = [
            f"{name} {accuracy(list(map(tagged, trees)), retag(nlp, [t.leaf_labels() for t in trees])):.1f}"
            for name, trees in (("questions", treebanks.questions["dev"]), ("MASC", treebanks.masc["dev"]))
        ]
        print(f"epoch {epoch + 1}, {time.process_time() - started:.0f} s, dev tag accuracy:", *scores, flush=True)

    nlp.vocab.vectors = Vectors()  # shipped once, in the file that stanza reads
    nlp.meta["spacy_version"] = ">=3.8.0,<3.9.0"
    nlp.to_disk(path, exclude=["vocab"])
