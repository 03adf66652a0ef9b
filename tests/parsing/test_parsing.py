import functools
import hashlib
import http.server
import json
import os
import shutil
import subprocess
import sys
import threading

import pytest

import stk
from stk.parsing import parser as parser_module
from stk.parsing.bundled.weights import BUNDLED_FOLDER
from stk.trees.rewrites import Entity, drop_end_marks, lower_case

HAMLET = "(ROOT (SBARQ (WHNP (WP Who)) (SQ (VP (VBD wrote) (NP (NNP Hamlet)))) (. ?)))"


def test_a_question():
    assert [str(tree) for tree in stk.Parser().parse(["Who wrote Hamlet?", " Who\xa0wrote\nHamlet? "])] == [HAMLET] * 2


def test_several_sentences_make_one_tree_and_entities_count_its_leaves():
    (analysis,) = stk.Parser().analyse(["I like songs. Where was Johnny Cash born?"])
    assert [child.label for child in analysis.tree.children] == ["S", "SBARQ"]
    assert analysis.entities == [Entity(6, 8, "PERSON")] and analysis.tree.leaves()[6:8] == ["Johnny", "Cash"]


def test_careless_typing_mostly_gives_the_same_phrases(questions):
    def phrases(tree):
        return lower_case(drop_end_marks(tree)).fold(
            lambda label, below: (label, *below) if any(isinstance(b, tuple) for b in below) else (*below,) or label
        )

    texts = questions[0][:200]
    careful, careless = stk.Parser().parse(texts), stk.Parser().parse([text.lower()[:-1] for text in texts])
    assert sum(phrases(a) == phrases(b) for a, b in zip(careful, careless, strict=True)) > 170


@pytest.mark.parametrize(
    "text", ["Is f(x) the same as g(x)?", "Who owns (555) 010-0199 :-)", "", "...", "a -LRB- b \\", "no stop " * 500]
)
def test_no_character_is_lost_and_the_tree_reads_back(text):
    (tree,) = stk.Parser().parse([text])
    assert stk.Tree.from_string(str(tree)) == tree
    assert "".join(tree.leaves()) == (text.replace(" ", "") or "ROOT")


def test_the_cache_is_keyed_by_text_and_model(tmp_path, monkeypatch):
    asked, real = [], parser_module.analyse_batch
    monkeypatch.setattr(parser_module, "analyse_batch", lambda name, texts: asked.append(texts) or real(name, texts))
    parser, texts = stk.Parser(cache=tmp_path), ["Who is Johnny Cash?", "Why é😀?", "Who is Johnny Cash?"]
    assert parser.analyse(texts) == parser.analyse(texts)
    parser.parse([*texts, "How?"])
    monkeypatch.setattr(parser_module, "fingerprint", lambda name: "another model")
    parser.parse(["How?"])
    assert asked == [texts[:2], ["How?"], ["How?"]]


def test_a_broken_cache_only_warns(tmp_path):
    (tmp_path / "parses.sqlite").write_text("not a database" * 20)
    with pytest.warns(UserWarning, match="STK_CACHE_DIR"):
        assert str(stk.Parser(cache=tmp_path).parse(["Who wrote Hamlet?"])[0]) == HAMLET


def test_processes_give_the_same_trees(questions, parsed, monkeypatch):
    monkeypatch.setattr(parser_module, "_BATCH_CHARACTERS", 300)
    assert stk.Parser(cache=False, n_jobs=2).parse(questions[0][:60]) == parsed[0][:60]


@pytest.mark.parametrize(
    ("model", "texts", "message"),
    [
        ("bundled", "Who?", r"pass \[text\]"),
        ("bundled", ["x" * 100_001], "limit is 100,000"),
        ("corenlp", ["Who?"], "the choices are"),
        ("spacy:xx_missing", ["Who?"], "spacy download xx_missing"),
    ],
)
def test_bad_input_names_its_cause(model, texts, message):
    with pytest.raises((TypeError, ValueError), match=message):
        stk.Parser(model).parse(texts)


@pytest.fixture(scope="module")
def german_pipeline(tmp_path_factory):
    """A real spaCy pipeline that knows two sentences."""
    import spacy
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("de")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    parse = {"heads": [1, 1, 1], "deps": ["wh", "ROOT", "sb"]}
    examples = [Example.from_dict(nlp.make_doc(text), parse) for text in ("Wer ist Anna", "Wo liegt Bonn")]
    nlp.initialize(lambda: examples)
    for _ in range(25):
        nlp.update(examples)
    folder = tmp_path_factory.mktemp("german")
    nlp.to_disk(folder)
    return f"spacy:{folder}"


def test_another_language_gets_no_english_knowledge_and_no_other_parser(german_pipeline, tmp_path):
    (tree, empty) = stk.Parser(german_pipeline).parse(["Wo liegt Bonn", ""])
    assert [child.label for child in tree.children] == ["SYNT##wh", "POS##", "SYNT##sb"] and empty.n_nodes == 1
    texts, labels = ["Wer ist Anna", "Wer war Bach", "Wo liegt Bonn", "Wo ist Rom"], ["H", "H", "L", "L"]
    stk.QuestionClassifier(parser=german_pipeline).fit(texts, labels).save(tmp_path / "m.stk")
    model = stk.load(tmp_path / "m.stk")
    assert model.features == ("ne", "ngrams") and not model.kernel_.features
    assert model.predict(["Wo liegt Ulm"]).tolist() == ["L"]
    with pytest.raises(ValueError, match="cannot read those of 'bundled'"):
        model.set_params(parser="bundled").predict(texts)
    with pytest.raises(ValueError, match="'classes' knows English"):
        stk.QuestionClassifier("classes", parser=german_pipeline).fit(texts, labels)


# stanza's own tokenizer and tagger cannot be downloaded in a test, so these stand in for them.
STANZA_SCRIPT = """
import os, stk
from stanza.pipeline.processor import ProcessorVariant, register_processor_variant

@register_processor_variant("pos", "standin")
class Tagger(ProcessorVariant):
    OVERRIDE = True
    def __init__(self, config): pass
    def process(self, document):
        for word in document.iter_words():
            word.xpos = {"who": "WP", "wrote": "VBD", "?": "."}.get(word.text, "NNP")
        return document

def attempt(name):
    try:
        print(*stk.Parser(name, cache=False).parse(["who wrote hamlet?", ""]))
    except (OSError, ValueError) as error:
        print(error)

attempt("stanza:en")
os.environ["STK_OFFLINE"] = "0"
attempt("stanza:xx")
attempt("stanza:en")
attempt("stanza:english")
"""


def test_stanza_models_are_downloaded_once_and_never_offline(tmp_path):
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    server = http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path))
    url = f"http://127.0.0.1:{server.server_port}"
    english = {"lang_name": "English", "tokenize": {}, "pos": {}}
    english["packages"] = {"default": {"tokenize": "spacy", "pos": "standin", "constituency": "small"}}
    for kind, name in (("constituency", "constituency.pt"), ("pretrain", "vectors.pt")):
        (tmp_path / kind).mkdir()
        shutil.copy(BUNDLED_FOLDER / name, tmp_path / kind / "small.pt")
        english[kind] = {"small": {"md5": hashlib.md5((BUNDLED_FOLDER / name).read_bytes()).hexdigest()}}
    english["constituency"]["small"]["dependencies"] = [{"model": "pretrain", "package": "small"}]
    resources = {"url": url + "/{filename}", "en": english, "english": {"alias": "en"}}
    (tmp_path / "resources_0.json").write_text(json.dumps(resources))

    threading.Thread(target=server.serve_forever, daemon=True).start()
    settings = {"URL": url, "VERSION": "0", "DIR": str(tmp_path / "home")}
    environment = os.environ | {f"STANZA_RESOURCES_{name}": value for name, value in settings.items()}
    try:
        done = subprocess.run(
            [sys.executable, "-c", STANZA_SCRIPT], env=environment, capture_output=True, text=True, cwd=tmp_path
        )
    finally:
        server.shutdown()
        server.server_close()
    assert done.returncode == 0, done.stderr
    offline, unknown, first, second = done.stdout.splitlines()
    assert "STK_OFFLINE" in offline and "choose from en" in unknown
    assert first == second == f"{lower_case(stk.Tree.from_string(HAMLET))} (ROOT)"
    assert sorted(requests) == ["/constituency/small.pt", "/pretrain/small.pt", "/resources_0.json"]
