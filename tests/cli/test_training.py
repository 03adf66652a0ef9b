"""`stk train` on each kind of task, and what its models then write."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from fuzzing import FIXTURES

from stk.cli.commands import COMMANDS
from stk.report.page import accuracy_by_share


def write_lines(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return name


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def peer_line(target, tag, number, size=0.0):
    return f"{target} |BT| (S ({tag} x) (N w{number})) |BT| (Q (W w{number % 3})) |ET| 1:{size} {number + 2}:1 |EV|"


def test_classes_of_several_trees_and_a_vector(run):
    lines = [peer_line(target, tag, number) for number in range(10) for target, tag in (("+1", "A"), ("-1", "B"))]
    trained = json.loads(run("train", write_lines("a.dat", lines), "--out", "m.stk", "--json", "--report", "r.html"))
    assert trained["accuracy"] == 1 and len(trained["weights"]) == 3
    new = write_lines("new.dat", [peer_line("1", "A", 50), peer_line("-1", "B", 51)])
    assert [row["predicted"] for row in json_lines(run("predict", "m.stk", new, "--json"))] == ["+1", "-1"]
    assert json.loads(run("evaluate", "m.stk", new, "--json"))["accuracy"] == 1


def test_queries_train_a_ranker(run):
    lines = [
        peer_line(f"{target} qid:{query}", tag, 3 * query + target)
        for query in range(6)
        for target, tag in enumerate("CBA")
    ]
    data = write_lines("a.dat", lines)
    trained = json.loads(run("train", data, "--out", "m.stk", "--json", "--report", "r.html"))
    assert (trained["MAP"], trained["cutoff"], trained["queries"], trained["pairs_in_order"]) == (1, None, 6, 1)
    assert "no cut-off" in run("evaluate", "m.stk", data)
    scores = [row["predicted"] for row in json_lines(run("predict", "m.stk", data, "--json"))]
    assert scores[0] < scores[1] < scores[2]
    assert list(json.loads(run("train", data, "--no-ranking", "--json"))["per_class"]) == ["0", "1", "2"]


def test_regression(run):
    lines = [peer_line(100 * number + 0.5, "A", 0, size=number / 10 - 1) for number in range(20)]
    data = write_lines("a.dat", lines)
    trained = json.loads(
        run("train", data, "--regression", "-C", "10", "--out", "m.stk", "--json", "--report", "r.html")
    )
    assert trained["pearson"] > 0.95
    assert json_lines(run("predict", "m.stk", data, "--json"))[10]["predicted"] == pytest.approx(1000, abs=100)
    assert "--abstain is for a model of classes" in run("predict", "m.stk", data, "--abstain", status=1)
    assert "belongs to --regression" in run("train", data, "--epsilon", "0", status=1)
    assert "--tune is for classes" in run("train", data, "--regression", "--tune", status=1)


def test_several_labels(run, questions):
    rows = [
        {"text": text, "labels": [label, "long"] if len(text) > 50 else [label]}
        for text, label in list(zip(*questions, strict=True))[:150]
    ]
    data = write_lines("a.jsonl", map(json.dumps, rows))
    trained = json.loads(run("train", data, "--out", "m.stk", "--json", "--report", "r.html"))
    assert trained["micro_f1"] > 0.5 and "long" in trained["per_class"]
    assert "Micro F1" in Path("r.html").read_text(encoding="utf-8")
    assert "HUM" in json.loads(run("predict", "m.stk", "Who wrote Emma?", "--json"))["predicted"]


def test_abstaining(run, classifier):
    classifier.save("m.stk")
    known, nonsense = json_lines(run("predict", "m.stk", "--abstain", "Who wrote Emma?", "asdf qwer", "--json"))
    assert (known["predicted"], known["in_scope"]) == ("HUM", True)
    assert (nonsense["predicted"], nonsense["confidence"], nonsense["in_scope"]) == (None, None, False)
    assert json.loads(run("predict", "m.stk", "asdf qwer", "--share", "1", "--json"))["in_scope"]
    assert "--share must be" in run("predict", "m.stk", "asdf qwer", "--share", "95", status=1)


def test_accuracy_against_the_share_answered():
    curve = accuracy_by_share(np.array([False, True, True, False]), scope=np.array([0.1, 0.9, 0.5, 0.7]))
    assert curve == [(0.25, 1), (0.5, 0.5), (0.75, 2 / 3), (1, 0.5)]


@pytest.mark.parametrize(
    "arguments",
    [
        "train a.csv --out m --report m",
        "train a.csv --vectors v.txt --out v.txt",
        "train a.csv --classes lists --report lists/r.html",
        "train-topics a.csv --test v.txt --report ./v.txt",
        "gram lists --out lists/k.npy",
    ],
)
def test_no_output_replaces_an_input_or_another_output(run, arguments):
    Path("lists").mkdir()
    for name in ("a.csv", "v.txt", "lists/a.txt"):
        Path(name).write_text("kept")
    assert "cannot write" in run(*arguments.split(), status=1)
    assert {path.read_text() for path in Path().rglob("*") if path.is_file()} == {"kept"}


def test_no_text_is_left_on_disk_by_predicting_or_with_no_cache(run, classifier, monkeypatch, tmp_path):
    monkeypatch.setenv("STK_CACHE_DIR", str(tmp_path / "cache"))
    classifier.save("m.stk")
    data = write_lines("a.csv", ["text,label", "Who is my secret friend?,HUM", "Where is my secret house?,LOC"])
    run("predict", "m.stk", data)
    run("evaluate", "m.stk", data, "--report", "r.html")
    run("explain", "m.stk", "Who is my secret friend?")
    run("train", data, "--no-cache")
    run("parse", data, "--no-cache")
    assert not (tmp_path / "cache").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_sigterm_leaves_no_temporary_file(tmp_path):
    command = [sys.executable, "-m", "stk", "parse", "--out", "trees.tsv"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE) as process:
        while process.poll() is None and not list(tmp_path.iterdir()):
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())


def test_help_does_not_wait_for_scikit_learn(tmp_path):
    quick = [name for name in COMMANDS if name != "classes"]
    code = f"""
import sys
from stk.cli.commands import command_parser
for name in {quick}:
    command_parser(name).format_help()
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path).split()
    assert not {"sklearn", "torch"} & set(modules)


def test_a_question_may_be_longer_than_any_file_name(run):
    question = "Who wrote the long book about whales and " * 12 + "ships?"
    assert json.loads(run("predict", FIXTURES / "questions-3.stk", question, "--json"))["text"] == question
    assert "whales" in run("parse", question)
