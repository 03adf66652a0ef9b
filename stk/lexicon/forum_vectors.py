"""The word vectors that a forum's model keeps: learnt from its text, or chosen from the user's own."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from stk.lexicon.vectors import WordVectors, all_words, load_vectors, unit_vectors

LEARN = "learn"  # as a model's `vectors`, it asks for `learn_vectors`
_COMMON_WORDS = 50_000  # of a file's, kept beside those of the training text
_ENOUGH_WORDS = 100_000  # of text, to do without the rare ones
_WORDS_OF_WORK = 5_000_000  # larger texts get fewer epochs


def learn_vectors(texts: Any, seed: int, window: int = 5, min_count: int = 5, dimensions: int = 200) -> WordVectors:
    """Centred skip-gram vectors of length 1. `texts` are lists of words, and are read several times."""
    from gensim.models import Word2Vec

    size = sum(map(len, texts))
    model = Word2Vec(
        vector_size=dimensions,
        window=window,
        min_count=min_count if size >= _ENOUGH_WORDS else 1,
        sg=1,
        seed=seed,
        workers=1,  # more would make each run differ
    )
    model.build_vocab(texts)
    if not len(model.wv):
        return WordVectors([], np.zeros((0, dimensions), np.float16))
    epochs = min(max(_WORDS_OF_WORK // size, 2), 10)
    model.train(texts, total_examples=model.corpus_count, epochs=epochs)
    return WordVectors(model.wv.index_to_key, model.wv.vectors - model.wv.vectors.mean(axis=0)).normalized()


def select_vectors(source: Any, wanted: Iterable[str], spell: Callable[[str], str] = str.lower) -> WordVectors:
    """The `wanted` words of a file or mapping, and its commonest, at length 1.

    `spell` turns the source's words into the tokeniser's spelling. Of several that become one, the first counts,
    unless a later one is spelt so already.
    """
    vectors = load_vectors(source)
    wanted = set(wanted)
    originals: dict[str, str] = {}
    for position, word in enumerate(all_words(vectors)):
        spelling = spell(word)
        is_kept = position < _COMMON_WORDS or spelling in wanted
        if is_kept and (spelling == word or spelling not in originals):
            originals[spelling] = word
    if wanted.isdisjoint(originals):
        raise ValueError("the word vectors have none of the training text's words; give vectors of its language")
    _, matrix = unit_vectors(vectors, originals.values())
    return WordVectors(originals, matrix.astype(np.float16))
