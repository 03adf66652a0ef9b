import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import stk


@pytest.fixture(scope="module")
def model(classifier, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "q.stk"
    classifier.save(path)
    return path


def write_csv(name, *rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return name


def test_the_main_job_from_its_installed_command(tmp_path):
    command = [Path(sys.executable).with_name("stk-train"), "--features", "classes,wordnet,ne"]
    homeless = os.environ | dict.fromkeys(("HOME", "APPDATA"), str(tmp_path))
    done = subprocess.run(command, cwd=tmp_path, env=homeless, capture_output=True, text=True, check=True)
    if "UIUC" not in done.stdout:  # NLTK also looks in system-wide folders
        assert "STK_OFFLINE" in done.stderr and "embedded example set" in done.stdout
    assert float(re.search(r"Accuracy: ([\d.]+)%.*interval", done.stdout)[1]) > 80
    assert re.search(r"Seconds: .*parse.*kernel.*svm", done.stdout)


def test_train_then_evaluate(run, questions):
    rows = list(zip(*questions, strict=True))
    train = write_csv("train.csv", ("text", "label"), *rows[:300])
    test = write_csv("test.csv", ("text", "label"), *rows[300:399], ("Who wrote <script>alert(1)</script>?", "<b>NEW"))
    trained = json.loads(run("train", train, "--test", test, "--out", "m.stk", "--json", "--kappa", "0.3"))
    scored = json.loads(run("evaluate", "m.stk", test, "--json", "--report", "r.html"))
    assert trained["accuracy"] == scored["accuracy"] > 0.75 and scored["parameters"]["kappa"] == 0.3
    assert (trained["trained_on"], scored["total"], scored["unseen_labels"]) == (train, 100, {"<b>NEW": 1})
    page = Path("r.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;alert" in page and not re.search(r"<script|<b>NEW|src=|href=", page)
    assert "Confusion matrix" in page and 'class="tree"' in page


def test_parse_train_tune_and_predict_on_trees(run, questions):
    data = write_csv("data.csv", ("text", "label"), *list(zip(*questions, strict=True))[:120])
    run("parse", data, "--out", "trees.tsv")
    report = run("train", "trees.tsv", "--kernel", "partial", "--tune", "--out", "m.stk", "--report", "r.html")
    assert "PartialTreeKernel" in report and "optimistic" in report
    Path("one.mrg").write_text(run("parse", "Who wrote Hamlet?").replace(" (", "\n ("))
    assert json.loads(run("predict", "m.stk", "one.mrg", "--json"))["predicted"] == "HUM"
    assert "cannot apply to ready-made trees" in run("train", "trees.tsv", "--features", "ne", status=1)
    assert "trees already" in run("parse", "trees.tsv", status=1)
    assert "`stk parse`" in run("evaluate", "m.stk", data, status=1)


def test_fine_and_coarse_labels(run, questions):
    lines = [f"{label}:{text.split()[0].lower()} {text}" for text, label in zip(*questions, strict=True)][:100]
    Path("a.label").write_text("\n".join(line for line in lines if re.match(r"\w+:\w+ ", line)), encoding="utf-8")
    assert "HUM:who" in json.loads(run("train", "a.label", "--labels", "fine", "--json"))["per_class"]
    assert "HUM" in json.loads(run("train", "a.label", "--out", "m.stk", "--json"))["per_class"]
    assert json.loads(run("evaluate", "m.stk", "a.label", "--json"))["accuracy"] > 0.95


def test_predict_keeps_other_columns_and_text_stays_text(run, model):
    rows = [("id", "Question", "predicted"), ("007", "Who wrote Emma?", "-3"), ("8", "=1+1", "@x"), ("9", "", "")]
    run("predict", model, write_csv("in.csv", *rows), "--top", "2", "--out", "out.csv")
    header, first, second, third = csv.reader(Path("out.csv").read_text().splitlines())
    assert header == [*rows[0], "stk_predicted", "confidence", "predicted_2", "confidence_2"]
    assert first[:4] == [*rows[1], "HUM"] and float(first[4]) > float(first[6])
    assert second[1:3] == ["'=1+1", "'@x"] and third[0] == "9"
    Path("in.jsonl").write_text('{"text": "Where is Lima?", "n": [1, null]}\n')
    answer = json.loads(run("predict", model, "in.jsonl"))
    assert (answer["n"], answer["predicted"]) == ([1, None], "LOC")


def test_a_new_process_answers_each_line_as_it_comes(model, classifier, questions, tmp_path):
    command = [sys.executable, "-m", "stk", "predict", model, "--json"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", cwd=tmp_path
    ) as process:
        for text in questions[0][600:603]:
            print(text, file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            assert answer["predicted"] == classifier.predict([text])[0]
            assert answer["confidence"] == pytest.approx(classifier.predict_proba([text]).max(), abs=1e-4)
    assert process.returncode == 0


def test_explain(run, model):
    why = json.loads(run("explain", model, "Who wrote Emma?", "--json"))
    parts = why["intercept"] + sum(node["contribution"] for node in why["nodes"]) + sum(why["kernels"].values())
    assert why["label"] == "HUM" and parts == pytest.approx(why["decision"])
    assert re.search(
        r"for LOC: -.*WP who.*fragments.*weighed most", run("explain", model, "Who wrote Emma?", "--label", "LOC"), re.S
    )


def test_gram(run, parsed, questions):
    stk.write_trees("a.txt", parsed[0][:5])
    Path("b.txt").write_text("\n".join(questions[0][:3]), encoding="utf-8")
    run("gram", "a.txt", "b.txt", "--out", "k.npy")
    assert_allclose(np.load("k.npy"), stk.SemanticTreeKernel().gram(parsed[0][:5], parsed[0][:3]))
    printed = np.loadtxt(run("gram", "a.txt", "--kernel", "subset", "--lam", "0.7", "--no-normalize").splitlines())
    assert (printed == stk.SubsetTreeKernel(0.7, normalize=False).gram(parsed[0][:5])).all()


@pytest.mark.parametrize("source", [["data.csv"], ["--seed", "HUM=poet,actor,king", "--source", "vectors"]])
def test_grown_classes_are_accepted_by_training(run, questions, source):
    write_csv("data.csv", ("text", "label"), *list(zip(*questions, strict=True))[:200])
    assert "actor" in json.loads(run("classes", *source, "--out", "lists", "--json"))["HUM"]
    run("train", "data.csv", "--features", "classes", "--classes", "lists", "--out", "m.stk")
    assert "actor" in stk.load("m.stk").kernel_.classes["hum"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train missing.csv", "missing.csv: No such file"),
        ("train a.csv --features wordnt", "did you mean 'wordnet'"),
        ("train a.csv --out nowhere/m.stk", "is missing or read-only"),
        ("train a.csv --out a.csv", "also an input"),
        ("train a.csv --kernel subset --mu 1", "has no --mu"),
        ("train a.csv --lam -1", "lam must be"),
        ("predict a.csv a.csv", "not an stk model"),
        ("predict MODEL missing.txt", "No such file"),
        ("predict MODEL a.csv --parser stanza:en", "cannot read those of 'stanza:en'"),
        ("explain MODEL Who? --label X", "no class 'X'"),
    ],
)
def test_errors_are_one_clear_line(run, model, arguments, message):
    write_csv("a.csv", ("text", "label"), ("Who is it?", "A"), ("Why is it?", "B"))
    error = run(*(model if word == "MODEL" else word for word in arguments.split()), status=1)
    assert message in error and error.count("\n") == 1


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("from stk.cli.commands import _main_parser; _main_parser().format_help()", {"sklearn", "numpy"}),
        ("import stk; stk.SemanticTreeKernel().gram(['(N dog)']); stk.load", {"torch", "stanza", "spacy", "nltk"}),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, absent, tmp_path):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    assert not absent & set(subprocess.check_output(command, text=True, cwd=tmp_path).split())
