import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tokenizers import Tokenizer

from stk.text import subwords
from stk.text.subwords import check_same_subwords, subword_fingerprint, subword_ids, subword_table, subword_vectors

TEXTS = ["how do i top up my crad?", "c++ 17, naïve 🙂", "哪里可以买火车票"]


@pytest.mark.parametrize("text", TEXTS)
def test_a_vector_is_the_mean_of_the_tokenizers_own_tokens(text):
    tokenizer = Tokenizer.from_file(str(subwords._installed(subwords._TOKENIZER_FILE)))
    ids = tokenizer.encode(text, add_special_tokens=False).ids
    assert subword_ids(text).tolist() == ids
    mean = subword_table()[ids].astype(float).mean(axis=0)
    assert_allclose(subword_vectors([text])[0], mean / np.linalg.norm(mean), atol=1e-6)
    assert "wordllama" not in sys.modules


def test_a_vector_depends_on_no_batch_case_spacing_or_markup():
    together = subword_vectors([*TEXTS, "", "\ud83d"])
    assert_array_equal(subword_vectors(["<p>How do I  top up\nMY crad？</p>"])[0], together[0])
    assert not together[3].any()
    assert subword_vectors([]).shape == (0, 256)


def test_another_table_is_refused():
    check_same_subwords(subword_fingerprint())
    with pytest.raises(ValueError, match="other subword vectors"):
        check_same_subwords("0" * 16)


def test_the_lengths_of_the_tokens_can_count_for_less():
    ids = subword_ids(TEXTS[0])
    rows = subword_table()[ids].astype(float)
    expected = (rows / np.linalg.norm(rows, axis=1, keepdims=True) ** 0.5).sum(axis=0)
    assert_allclose(subwords.sum_subwords([ids], length_exponent=0.5)[0], expected, atol=1e-5)
