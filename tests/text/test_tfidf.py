from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfVectorizer

from stk.text.corpus import Corpus
from stk.text.terms import TERMS, character_ngrams
from stk.text.tfidf import TfIdf
from stk.text.words import split_words, stems

TRAINING = ["Sort a list in C++", "", "Sorting lists of lists in C#", "Hi", "火车票 to Paris, to Paris"]
NEW = ["", "Sort a sorted list of lists", "unknown", "火车 to Paris"]
ANALYZERS = {
    "words": split_words,
    "stems": lambda text: stems(split_words(text)),
    "stem_pairs": lambda text: list(map(" ".join, pairwise(stems(split_words(text))))),
    "characters": lambda text: [ngram for word in split_words(text) for ngram in character_ngrams(word)],
}


@pytest.mark.parametrize("kind", ANALYZERS)
def test_the_values_are_scikit_learns(kind):
    theirs = TfidfVectorizer(analyzer=ANALYZERS[kind], sublinear_tf=True).fit(TRAINING)
    training = Corpus.read(["not learnt", *TRAINING]).take(np.arange(1, 6))
    ours = TfIdf.unpack(TfIdf.fit(training, kind).pack())
    assert ours.columns == theirs.vocabulary_
    assert_allclose(ours.transform(Corpus.read(NEW)).toarray(), theirs.transform(NEW).toarray(), atol=1e-6)


def test_unseen_terms_can_shorten_a_row():
    tfidf = TfIdf.fit(Corpus.read(["a b", "a c"]), "words")
    unseen = 1 + np.log(3)
    assert_allclose(tfidf.idf_of(["a", "z"]), [1, unseen], rtol=1e-6)
    assert tfidf.transform(Corpus.read(["a z"]), count_unseen=True).sum() == pytest.approx(1 / np.hypot(1, unseen))


def test_rare_terms_can_be_left_out():
    assert list(TfIdf.fit(Corpus.read(["a b b", "a c"]), "words", min_texts=2).columns) == ["a"]


@pytest.mark.parametrize("kind", TERMS)
@pytest.mark.parametrize("texts", [[], ["", "?"]])
def test_texts_without_words(kind, texts):
    tfidf = TfIdf.fit(Corpus.read(texts), kind)
    assert tfidf.transform(Corpus.read(["some words"])).shape == (1, 0)
    assert tfidf.transform(Corpus.read(texts)).shape == (len(texts), 0)
