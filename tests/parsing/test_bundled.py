"""The compiled parser against spaCy and stanza, which run the same weights."""

import json
import random

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import stk
from scripts.bundled_parser.index import make_fingerprint, make_index
from scripts.bundled_parser.reference import ReferenceParser
from stk.parsing.bundled import _layers
from stk.parsing.bundled.weights import BUNDLED_FOLDER, Weights
from stk.parsing.models import loaded_model
from stk.parsing.texts import prepare

ODD_TEXTS = [
    "I can't e-mail Dr. O'Neil at a@b.org, or via https://example.org/a-b?c=(1)... :-) y'all",
    "X = 5km/h + US$3.50 (approx.); NOUN det mark — “naïve” café 北京 🙂",
    "Mr. John Fitzgerald Kennedy of the United Nations Security Council. Paris",
    "( ( ( ) ] , , ; the the of of",
    "very " * 120,
    "x" * 150 + "." * 30,
    "",
    "Ann",
]


@pytest.fixture(scope="module")
def reference():
    return ReferenceParser()


@pytest.fixture(scope="module")
def texts(questions, forum):
    shuffled = [" ".join(random.Random(0).sample(text.split(), len(text.split()))) for text in questions[0][:40]]
    mixed = [*questions[0][:200], *(question.description for question in forum[:40]), *shuffled, *ODD_TEXTS]
    return [prepare(text, "en") for text in mixed]


@pytest.fixture(scope="module")
def expected(reference, texts):
    return [analysis[:4] for analysis in reference.analyse(texts)]


@pytest.fixture(params=_layers.VECTOR_WIDTHS)
def vector_width(request):
    _layers.use_vector_width(request.param)
    yield
    _layers.use_vector_width(_layers.VECTOR_WIDTHS[-1])


def test_words_tags_entities_and_trees_are_those_of_spacy_and_stanza(texts, expected, vector_width):
    assert [analysis[:4] for analysis in stk.Parser(cache=False).analyse(texts)] == expected


def test_no_analysis_depends_on_its_batch(texts):
    parser = stk.Parser(cache=False)
    some = texts[::4]
    assert [parser.analyse([text], predicting=True)[0] for text in some] == parser.analyse(some)


def test_a_layer_gives_a_row_the_same_bits_in_any_batch(vector_width):
    random_state = np.random.default_rng(0)
    weight = random_state.standard_normal((53, 70), np.float32)
    bias = random_state.standard_normal(53, np.float32)
    inputs = random_state.standard_normal((203, 70), np.float32)
    layer = _layers.Linear(weight, bias)
    outputs = layer(inputs)
    np.testing.assert_allclose(outputs, inputs @ weight.T + bias, atol=1e-4)
    for count in range(9):
        np.testing.assert_array_equal(layer(inputs[5 : 5 + count]), outputs[5 : 5 + count])


PIECES = [
    *"()[]'\".,:;?!-/$%&*<>+=_…—😀é",
    "n't",
    "'s",
    "can",
    "not",
    "e.g.",
    "U.S.",
    "a",
    "B",
    "10",
    "km",
    "www.a.com",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join))
@example("fine:-)!")
@example("wait" + "." * 20)
def test_the_tokenizer_is_spacys(reference, chunk):
    ours = loaded_model("bundled").tokenizer(chunk)
    assert ours == [(token.text, token.norm_) for token in reference.tagger.make_doc(chunk)]


def test_a_sentence_that_the_parser_gives_up_on_gets_a_flat_tree(monkeypatch):
    constituency = loaded_model("bundled").constituency
    real = constituency._transitions

    class GivingUp:
        def parse(self, *arguments):
            return [None, *real.parse(*arguments)[1:]]

    monkeypatch.setattr(constituency, "_transitions", GivingUp())
    (tree,) = stk.Parser().transform(["Dogs bark. Who slept?"])
    assert [child.label for child in tree.children] == ["X", "SBARQ"]
    assert tree.leaves() == ["Dogs", "bark", ".", "Who", "slept", "?"]


def test_the_index_and_the_fingerprint_are_those_of_the_shipped_files():
    assert stk.Parser().fingerprint() == make_fingerprint(BUNDLED_FOLDER)
    fresh = json.loads(json.dumps(make_index(BUNDLED_FOLDER)))
    shipped = Weights().index
    for part in fresh.keys() - {"symbols"}:  # which the installed spaCy may have added to
        assert fresh[part] == shipped[part], part
