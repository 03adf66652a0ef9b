import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline

import stk
from stk.parsing import workers
from stk.parsing.analysis import Analysis
from stk.parsing.texts import prepare, restore_offsets
from stk.trees.rewrites import Entity, drop_end_marks, lower_case

HAMLET = "(ROOT (SBARQ (WHNP (WP Who)) (SQ (VP (VBD wrote) (NP (NNP Hamlet)))) (. ?)))"


def analyse(text):
    return stk.Parser().analyse([text], predicting=True)[0]


def test_a_question():
    assert [str(tree) for tree in stk.Parser().parse(["Who wrote Hamlet?", " Who\xa0wrote\nHamlet? "])] == [HAMLET] * 2


def test_several_sentences_make_one_tree_and_entities_count_its_leaves():
    analysis = analyse("I like songs. Where was Johnny Cash born?")
    assert [child.label for child in analysis.tree.children] == ["S", "SBARQ"]
    assert analysis.entities == [Entity(6, 8, "PERSON")]
    assert analysis.tree.leaves()[6:8] == ["Johnny", "Cash"]


def test_careless_typing_mostly_gives_the_same_phrases(questions):
    def phrases(tree):
        return lower_case(drop_end_marks(tree)).fold(
            lambda label, below: (label, *below) if any(isinstance(b, tuple) for b in below) else (*below,) or label
        )

    texts = questions[0][:200]
    careful = stk.Parser().parse(texts)
    careless = stk.Parser().parse([text.lower()[:-1] for text in texts])
    assert sum(phrases(a) == phrases(b) for a, b in zip(careful, careless, strict=True)) > 170


@pytest.mark.parametrize(
    "text",
    [
        "Is f(x) the same as g(x)?",
        "Who owns (555) 010-0199 :-)",
        "",
        "...",
        "a -LRB- b \\",
        "no stop " * 500,
        "?!" * 600,
    ],
    ids=lambda text: text[:20],
)
def test_no_character_is_lost_and_the_tree_reads_back(text):
    (tree,) = stk.Parser().parse([text])
    assert stk.Tree.from_string(str(tree)) == tree
    assert "".join(tree.leaves()) == (text.replace(" ", "") or "ROOT")


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("Who wrote Hamlet？", "Who wrote Hamlet?"),
        ("Hello，who are you？I am Ann。Go！", "Hello, who are you? I am Ann. Go!"),
        ("Ｗｈｏ paid （in 1999） ＄1，000．50 at 9：30؟", "Who paid (in 1999) $1,000.50 at 9:30?"),
        ("Buy tea、milk；then rest：now﹖", "Buy tea, milk; then rest: now?"),
        ("What’s “Emma”?", 'What\'s "Emma"?'),
    ],
)
def test_other_forms_of_marks_are_the_marks_that_they_stand_for(typed, plain):
    assert analyse(typed)[:5] == analyse(plain)[:5]


def test_a_language_with_its_own_marks_keeps_them():
    assert prepare("你好，谁？", "zh-hans") == "你好，谁？"


def test_offsets_count_the_characters_of_the_text_as_it_was_given():
    text = "\ufeff  Is the cafe\u0301\u200bopen，Ann？\n"
    analysis = analyse(text)
    assert analysis.words == ["Is", "the", "café", "open", ",", "Ann", "?"]
    assert [text[start:end] for start, end in analysis.offsets] == [
        "Is",
        "the",
        "cafe\u0301",
        "open",
        "，",
        "Ann",
        "？",
    ]


@given(st.text(st.characters() | st.sampled_from(" ，？e\u0301\u1112\u1161\u200b\u2000﹐"), max_size=30))
def test_any_text_has_ordered_offsets(text):
    analysis = analyse(text)
    assert len(analysis.offsets) == len(analysis.lemmas) == len(analysis.tags) == len(analysis.words)
    assert all(0 <= start < end <= len(text) for start, end in analysis.offsets)
    assert analysis.offsets == sorted(analysis.offsets)


def test_each_folded_mark_keeps_its_place():
    marks = "".join(map(chr, [*range(0xFE50, 0xFE6C), *range(0xFF01, 0xFF66)]))
    prepared = prepare(marks, "en")
    offsets = [(at, at + 1) for at, character in enumerate(prepared) if character != " "]
    assert restore_offsets(offsets, prepared, marks) == [(at, at + 1) for at in range(len(marks))]


def test_lemmas():
    lemmas = analyse("The geese weren't running to bigger houses.").lemmas
    assert lemmas == ["the", "goose", "be", "not", "run", "to", "big", "house", "."]


def test_each_given_token_is_one_leaf():
    tokens = ["Who", "wrote", "Hamlet", "?"]
    assert {str(tree) for tree in stk.Parser().parse([tokens, tuple(tokens), np.array(tokens)])} == {HAMLET}
    analysis = analyse(["I", "can't", "-LRB-", "New York", "-RRB-"])
    assert analysis.tree.leaves() == ["I", "can't", "(", "New York", ")"]
    assert analysis.offsets == [(0, 1), (2, 7), (8, 13), (14, 22), (23, 28)]
    assert str(analyse([]).tree) == "(ROOT)"


def test_an_analysis_reads_back_from_json_with_or_without_its_details():
    analysis = analyse("Where was Johnny Cash born?")
    stored = json.loads(json.dumps(analysis.as_json()))
    assert Analysis.from_json(stored) == analysis
    assert Analysis.from_json(stored[:4]) == Analysis(*analysis[:4])


def test_it_is_a_step_of_a_pipeline(questions, parsed):
    texts, labels = questions
    model = make_pipeline(stk.Parser(), stk.TreeKernelSVC()).fit(texts[:80], labels[:80])
    expected = stk.TreeKernelSVC().fit(parsed[0][:80], labels[:80]).decision_function(parsed[0][80:100])
    np.testing.assert_allclose(model.decision_function(texts[80:100]), expected)


def test_threads_give_the_same_trees(questions, parsed, monkeypatch):
    monkeypatch.setattr(workers, "_BATCH_CHARACTERS", 50)
    assert stk.Parser(cache=False, n_jobs=2).parse(questions[0][:100]) == parsed[0][:100]


@pytest.mark.parametrize(
    ("model", "texts", "message"),
    [
        ("bundled", "Who?", r"pass \[text\]"),
        ("bundled", ["Who?", None], "text 1 is NoneType"),
        ("bundled", [["Who", " "]], "text 0 has the token ' '"),
        ("bundled", ["x" * 100_001], "limit is 100,000"),
        ("corenlp", ["Who?"], "the choices are bundled, stanza:LANGUAGE, spacy:NAME"),
        ("spacy", ["Who?"], "the choices are"),
        ("spacy:xx_missing", ["Who?"], "spacy download xx_missing"),
    ],
    ids=range(7),
)
def test_bad_input_names_its_cause(model, texts, message):
    with pytest.raises((TypeError, ValueError), match=message):
        stk.Parser(model).parse(texts)


FOREIGN = {
    "Chinese": ["谁写了红楼梦？", "北京有多少人口？", "怎样才能学好数学？"],
    "Russian": ["Кто написал эту книгу?", "Где находится вокзал?", "Сколько стоит билет?"],
    "Arabic": ["من كتب هذا الكتاب؟", "أين تقع محطة القطار؟", "كم سعر التذكرة؟"],
    "German": ["Wer hat das Buch geschrieben?", "Wo ist der Bahnhof?", "Was kostet eine Fahrkarte?"],
    "Spanish": ["¿Quién escribió este libro?", "¿Dónde está la estación?", "¿Cuánto cuesta un billete?"],
}


@pytest.mark.parametrize("language", FOREIGN)
def test_training_text_in_another_language_is_refused_and_a_query_is_not(language):
    for method in (stk.Parser().parse, stk.Parser().fit):
        with pytest.raises(ValueError, match=f"seem to be in {language}.*parser='spacy:NAME'"):
            method([*FOREIGN[language], "Who wrote Hamlet?"])
    assert len(stk.Parser().transform(FOREIGN[language])) == 3


def test_a_mixture_of_other_languages_is_refused():
    with pytest.raises(ValueError, match="not in the language"):
        stk.Parser().fit(FOREIGN["German"] + FOREIGN["Spanish"] + FOREIGN["Russian"])


def test_odd_english_is_not_refused(questions):
    stk.Parser().fit([*questions[0][:20], *FOREIGN["Chinese"], *FOREIGN["German"]])
    stk.Parser().fit(["asdf qwer", "12345", "🙂", "π", "getOrderTotal()", "refund", "", "\x00\ufffe"])
    stk.Parser().fit(["Who wrote 红楼梦？"])
    stk.Parser().fit([f"Who wrote Hamlet {number} ?" for number in range(50)])
    stk.Parser().fit(["Los Angeles", "San Juan de la Cruz"])


LIGHT_SCRIPT = """
import resource, sys, stk
stk.Parser().transform(["Who wrote Hamlet?"])
print(sorted({"torch", "spacy", "stanza"} & set(sys.modules)))
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
stk.Parser().transform(["?" * 20_000])
print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) // 1024)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the unit of ru_maxrss differs")
def test_parsing_needs_no_large_library_and_little_memory():
    libraries, megabytes = subprocess.check_output([sys.executable, "-c", LIGHT_SCRIPT], text=True).splitlines()
    assert libraries == "[]"
    assert int(megabytes) < 100
