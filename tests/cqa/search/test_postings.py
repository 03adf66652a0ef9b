from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

from stk import Question
from stk.cqa.search.features import query_stems, query_vector, thread_features
from stk.cqa.search.keys import text_keys
from stk.cqa.search.postings import Postings, bm25
from stk.cqa.search.vectors import Vectors
from stk.lexicon.vectors import unit_rows
from stk.text.corpus import Corpus
from stk.text.terms import count_terms
from stk.text.words import split_words, stems


def postings(texts):
    return Postings.of(*count_terms(Corpus.read(texts), "stems"))


def test_bm25_equals_a_reference_implementation(forum):
    bm25s = pytest.importorskip("bm25s")
    texts = [*map(str, forum), ""]
    reference = bm25s.BM25()
    reference.index([stems(split_words(text)) for text in texts], show_progress=False)
    parts = [postings(texts[:30]).take(np.arange(10)), postings(texts[10:40]).join(postings(texts[40:]))]
    query = "Which bank, and which bank card, has no fees?"
    expected = reference.get_scores(stems(split_words(query)))
    scores = bm25(parts, Counter(stems(split_words(query)))).scores
    assert_allclose(scores / scores.max(), expected / expected.max(), atol=1e-5)


@pytest.mark.parametrize(
    "question",
    [
        Question(
            "Why won't getOrderTotal work in C#?", "<p>It prints <code>a&lt;/div&gt; &amp;amp; b</code>, in C#.</p>"
        ),
        Question("哪里可以买火车票", "Ｃafé 😀"),
        Question(""),
    ],
)
def test_a_query_is_read_as_a_thread_is(question):
    indexed, vectors = thread_features([question])
    counts = query_stems(question)
    assert dict(zip(indexed.terms, indexed.counts, strict=True)) == dict(
        zip(text_keys(counts), counts.values(), strict=True)
    )
    assert_allclose(query_vector(question), vectors[0], atol=1e-6)


@pytest.mark.parametrize(("name", "value"), [("rows", 2), ("bounds", -1), ("counts", -1), ("lengths", -1)])
def test_postings_out_of_range_are_refused(name, value):
    state = postings(["night bus", "bus fares"]).pack()
    state[name][0] = value
    with pytest.raises(ValueError, match="out of range"):
        Postings.unpack(state, 2)


@pytest.mark.parametrize("dimensions", [1, 17, 256, 4096])
def test_cosines_survive_the_rounding(dimensions):
    matrix = unit_rows(np.random.RandomState(0).normal(size=(50, dimensions)))
    matrix[1] = 0
    matrix[2] = dimensions**-0.5
    for query in matrix[:3]:
        assert_allclose(Vectors.of(matrix).cosines(query), matrix @ query, atol=0.005)
