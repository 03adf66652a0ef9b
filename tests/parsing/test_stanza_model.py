import functools
import hashlib
import http.server
import json
import os
import shutil
import subprocess
import sys
import threading

from stk.parsing.bundled.weights import BUNDLED_FOLDER

HAMLET = "(ROOT (SBARQ (WHNP (WP who)) (SQ (VP (VBD wrote) (NP (NNP hamlet)))) (. ?)))"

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

parser = stk.Parser("stanza:en", cache=False)
typed, tokenised = parser.analyse(["who  wrote hamlet?", ["who", "wrote", "hamlet", "?"]])
print(typed.tree == tokenised.tree, typed.lemmas, typed.offsets, tokenised.offsets)
print(parser.fingerprint() == stk.Parser("stanza:english").fingerprint(), parser.finds_entities())

# stanza drops a sentence for which it finds no legal transition.
from stanza.models.constituency.lstm_model import LSTMModel
predict = LSTMModel.predict

def stuck_on_two_words(self, states, is_legal=True):
    predictions, transitions, scores = predict(self, states, is_legal)
    return predictions, [None if s.sentence_length == 2 else t for s, t in zip(states, transitions)], scores

LSTMModel.predict = stuck_on_two_words
print(*parser.parse(["who wrote hamlet?", "hamlet?", "who wrote emma?"]), sep=" | ")
"""


def test_stanzas_models_are_downloaded_once_and_parse_like_the_others(tmp_path):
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
    offline, unknown, first, second, details, identity, dropped = done.stdout.splitlines()
    assert "STK_OFFLINE" in offline and "choose from en" in unknown
    assert first == second == f"{HAMLET} (ROOT)"
    assert details.startswith("True ['who', 'write', 'hamlet', '?'] ")
    assert details.endswith("[(0, 3), (5, 10), (11, 17), (17, 18)] [(0, 3), (4, 9), (10, 16), (17, 18)]")
    assert identity == "True False"
    assert dropped.split(" | ") == [HAMLET, "(ROOT (X (NNP hamlet) (. ?)))", HAMLET.replace("hamlet", "emma")]
    assert sorted(requests) == ["/constituency/small.pt", "/pretrain/small.pt", "/resources_0.json"]
