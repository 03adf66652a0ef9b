"""stk nearest with its report, and stk gram."""

import csv
import html
import json
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from stk.cli.commands import gram

ORIGINAL = """import os

@cached
def total(prices):
    # größer <b>
    taxed = [price * 1.2 for price in prices if price > 0]
    print("</pre><script>alert('é')</script>", len(prices))
    return sum(taxed)
"""
RENAMED = ORIGINAL.replace("price ", "cost ").replace("return sum(taxed)", "yield from taxed")


def marked(page, mark):
    return [html.unescape(text) for text in re.findall(f'<mark class="{mark}">(.*?)</mark>', page, re.DOTALL)]


def report(run, *arguments):
    run("nearest", *arguments, "--report", "pairs.html")
    return Path("pairs.html").read_text("utf-8").partition("<article>")[2]


def test_nearest_finds_copied_sentences_and_code(run):
    Path("a.txt").write_text("Who wrote Emma?\nWhere is Lima?\nWho wrote Emma?\n")
    rows = [json.loads(line) for line in run("nearest", "a.txt", "--min", 1, "--json").splitlines()]
    assert [(row["row"], row["neighbour"], row["similarity"]) for row in rows] == [(1, 3, 1), (3, 1, 1)]
    Path("code").mkdir()
    Path("code/a.py").write_text("def f(x):\n    return [i * i for i in x]\n\ndef g():\n    print('hello')\n")
    Path("code/b.py").write_text("def h(x):\n    return [i * i for i in x]\n")
    first = next(csv.DictReader(run("nearest", "code", "-k", 1).splitlines(), delimiter="\t"))
    assert first["text"].endswith("a.py:1 f") and first["neighbour_text"].endswith("b.py:1 h")


def test_the_report_colours_what_two_functions_share(run):
    Path("a.py").write_text(ORIGINAL + RENAMED, "utf-8")
    page = report(run, "a.py")
    assert page.count("Similarity") == 1
    assert "<script>" not in page
    assert marked(page, "equal") == [ORIGINAL.splitlines()[6].strip()] * 2
    assert marked(page, "alike")[1] == "taxed = [cost * 1.2 for cost in prices if cost > 0]"
    assert marked(page, "comment") == ["# größer <b>"] * 2
    shown = html.unescape(re.sub("<.*?>", "", re.search("<pre>(.*?)</pre>", page, re.DOTALL)[1]))
    assert shown == ORIGINAL[ORIGINAL.index("@") :].strip()


def test_masked_files_are_equal_whatever_their_names_and_comments(run):
    pytest.importorskip("tree_sitter_java")
    Path("A.java").write_text("class A { int f(int x) { /* twice */ return x * 2 + g(x); } }")
    Path("B.java").write_text("class B {\n  int h(int y) {\n    return y * 2 + k(y);\n  }\n}")
    options = ("A.java", "B.java", "--unit", "file")
    assert json.loads(run("nearest", *options, "--json"))["similarity"] < 0.9
    assert json.loads(run("nearest", *options, "--json", "--identifiers", "mask"))["similarity"] == 1
    page = report(run, *options, "--identifiers", "mask")
    assert marked(page, "comment") == ["/* twice */"]
    assert marked(page, "equal")[-1] == Path("B.java").read_text()


def test_the_report_shows_trees_and_sentences(run):
    Path("a.mrg").write_text("(S (NP (D a) (N dog)) (V runs))\n(Q (NP (D a) (N dog)))\n(leaf)\n")
    assert marked(report(run, "a.mrg"), "equal") == ["(NP (D a) (N dog))"] * 2
    assert report(run, "a.mrg", "--min", 1) == ""
    Path("a.txt").write_text("Who wrote the book?\nWhere is the book?\n")
    assert marked(report(run, "a.txt"), "equal").count("the book") == 2


def test_the_report_may_not_replace_the_data(run):
    Path("a.py").write_text(ORIGINAL, "utf-8")
    run("nearest", "a.py", "--report", "a.py", status=1)
    assert Path("a.py").read_text("utf-8") == ORIGINAL


def test_a_large_matrix_on_its_way_to_text_has_no_file_to_leave_behind(run, monkeypatch):
    folder = Path("temporary").resolve()
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr(gram, "_VALUES_IN_MEMORY", 1)
    write_text = gram._write_text

    def look_and_write(matrix, *arguments):
        assert hasattr(matrix, "filename")
        assert not list(folder.iterdir())
        write_text(matrix, *arguments)

    monkeypatch.setattr(gram, "_write_text", look_and_write)
    Path("a.mrg").write_text("(N a)\n(V b)\n")
    assert run("gram", "a.mrg") == "1.0\t0.0\n0.0\t1.0\n"


def matrix_of(run, *arguments):
    return np.array(json.loads(run("gram", *arguments, "--json", "--kernel", "subset")))


def test_gram_adds_the_trees_and_vectors_of_svm_light_tk(run):
    Path("a.dat").write_text("+1 |BT| (N a) |BT| (V b) |ET| 1:2 7:2\n-1 |BT| (N a) |BT| (V c) |ET| 7:1 9:1 12:1\n")
    Path("b.dat").write_text("+1 |BT| (N a) |ET|\n")
    assert_allclose(matrix_of(run, "a.dat"), [[3, 1 + 3 / (3 * 2)], [1.5, 3]])
    assert_allclose(matrix_of(run, "a.dat", "--no-normalize"), [[8.8, 2.4], [2.4, 3.8]])
    assert_allclose(matrix_of(run, "a.dat", "--column", 2), np.eye(2))
    assert_allclose(matrix_of(run, "a.dat", "b.dat"), [[1 + 1 / 3], [1 + 1 / 2]])
    run("gram", "a.dat", "--out", "K.npy")
    assert np.load("K.npy")[0, 0] == pytest.approx(3)
    assert json.loads(run("nearest", "a.dat", "--kernel", "subset", "--json").splitlines()[0])["similarity"] == 0.5
    assert "--column" in run("nearest", "a.dat", "--report", "pairs.html", status=1)


def test_gram_takes_the_pairs_of_kelp(run):
    line = "yes |<| |BT:t| (N a) |ET| |,| |BT:t| (V {}) |ET| |>|\n"
    Path("a.klp").write_text(line.format("b") + line.format("c"))
    assert_allclose(matrix_of(run, "a.klp"), [[2, 1], [1, 2]])
