"""Every reader of tables gives one result, however the table was saved."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile

import openpyxl
import pandas as pd
import pytest

import stk
from stk.formats.reading import read_examples
from stk.lexicon.classes import load_classes

A, B, C = "Who runs the café; and why, then?", 'Is a "quark"\nsmall?', "Where is Lima?"
LABELS = ["007", "NA", "None"]
TREES = ["(S (N café) (, ,) (: ;))", '(S\n(N "))', "(S (N x))"]
TABLES = {
    "questions": (
        [("text", "label"), *zip((A, B, C), LABELS, strict=True)],
        lambda path: (read_examples(path).inputs, read_examples(path).labels),
        ([A, B, C], LABELS),
    ),
    "topics": (
        [("title", "description", "category"), (A, B, "007"), (B, "", "NA"), (C, A, "None")],
        stk.read_topics,
        ([stk.Question(A, B), stk.Question(B), stk.Question(C, A)], LABELS),
    ),
    "threads": (
        [("id", "title", "answer"), ("007", A, B), ("NA", C, "")],
        stk.read_threads,
        [stk.Question(A, answers=(B,), id="007"), stk.Question(C, id="NA")],
    ),
    "pairs": (
        [("new", "related", "rank", "label"), (A, B, 3, 1), (A, C, "", 0)],
        lambda path: tuple(map(list, stk.read_pairs(path))),
        ([stk.Pair(A, B, 3), stk.Pair(A, C)], [True, False]),
    ),
    "trees": (
        [("tree", "label"), *zip(TREES, LABELS, strict=True)],
        stk.read_labelled_trees,
        (list(map(stk.Tree.from_string, TREES)), LABELS),
    ),
    "words": (
        [("word", "class"), ("café", "007"), ("Inn", "007"), ("owl", "NA")],
        lambda path: load_classes(path).lists,
        {"007": ["café", "inn"], "NA": ["owl"]},
    ),
}


def text(rows, delimiter=",", end="\n"):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator=end).writerows(rows)
    return stream.getvalue()


def workbook(*sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{number}")
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def frame(rows):
    return pd.DataFrame(objects(rows))


def parquet(rows):
    pytest.importorskip("pyarrow")
    return frame(rows).replace("", None).to_parquet()


def zipped(content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("data/rows.csv", content)
        archive.writestr("__MACOSX/data/._rows.csv", "")
    return stream.getvalue()


FORMS = {
    "bom.csv": lambda rows: text(rows).encode("utf-8-sig"),
    "utf16.txt": lambda rows: text(rows, "\t", "\r\n").encode("utf-16"),
    "windows.csv": lambda rows: text(rows, ";", "\r\n").encode("cp1252"),
    "packed.tsv.gz": lambda rows: gzip.compress(text(rows, "\t").encode()),
    "blank.csv": lambda rows: text([line for row in rows for line in (row, [], [""] * len(row))]).encode(),
    "title.csv": lambda rows: text([["Export of 3 May"], [], *rows]).encode(),
    "order.csv": lambda rows: text(
        [[f" {name.upper()}" for name in rows[0][::-1]], *(r[::-1] for r in rows[1:])]
    ).encode(),
    "spaces.csv": lambda rows: text([[f" {cell} " for cell in row] for row in rows]).encode(),
    "book.xlsx": lambda rows: workbook([["Export of 3 May"], [], *rows]),
    "notes.xlsx": lambda rows: workbook([["Read me first"]], rows),
    "lines.jsonl": lambda rows: "\n".join(map(json.dumps, objects(rows))).encode(),
    "wrapped.json": lambda rows: json.dumps({"title": "Export", "result": {"items": objects(rows)}}).encode(),
    "columns.json": lambda rows: frame(rows).to_json().encode(),
    "split.json": lambda rows: frame(rows).to_json(orient="split").encode(),
    "index.json": lambda rows: frame(rows).to_json(orient="index").encode(),
    "schema.json": lambda rows: frame(rows).to_json(orient="table").encode(),
    "lists.json": lambda rows: json.dumps(frame(rows).to_dict("list")).encode(),
    "jq.jsonl": lambda rows: "\n".join(json.dumps(row, indent=1) for row in objects(rows)).encode(),
    "json.txt": lambda rows: json.dumps({"data": objects(rows)}, indent=1).encode(),
    "bars.csv": lambda rows: text(rows, "|").encode(),
    "packed.csv.bz2": lambda rows: bz2.compress(text(rows).encode()),
    "packed.csv.xz": lambda rows: lzma.compress(text(rows).encode()),
    "packed.zip": lambda rows: zipped(text(rows)),
    "frame.parquet": parquet,
    "list.json": lambda rows: json.dumps(objects(rows), indent=2).encode(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("table", TABLES)
def test_every_reader_takes_every_form(table, form, tmp_path):
    if (table, form) == ("words", "frame.parquet"):
        pytest.skip("word lists are text")
    rows, read, expected = TABLES[table]
    (tmp_path / form).write_bytes(FORMS[form](rows))
    assert read(tmp_path / form) == expected


def test_a_folder_of_word_lists_in_several_forms(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress("café\r\n".encode("utf-16")))
    (tmp_path / "b.CSV").write_bytes("Word;\nrésumé;\n".encode("cp1252"))
    (tmp_path / "c.xlsx").write_bytes(workbook([["owl"], [], ["hen"]]))
    lists = {name: list(filter(None, words)) for name, words in load_classes(tmp_path).lists.items()}
    assert lists == {"a": ["café"], "b": ["résumé"], "c": ["owl", "hen"]}


def test_one_of_several_sheets_must_be_named(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(workbook([["title"], ["One"]], [["title"], [2]]))
    with pytest.raises(ValueError, match=r"sheets S0, S1; .*a\.xlsx#S0"):
        stk.read_threads(tmp_path / "a.xlsx")
    assert stk.read_threads(tmp_path / "a.xlsx#s1") == [stk.Question("2")]


def test_rows_above_a_label_that_looks_like_a_header_are_not_lost(tmp_path):
    (tmp_path / "a.csv").write_text("question,Is it far?\nthanks,That was kind\nquestion,Is it near?\n")
    assert read_examples(tmp_path / "a.csv").labels == ["question", "thanks", "question"]
    (tmp_path / "a.csv").write_text("thanks,That was kind\nquestion,how far\nthanks,Cheers\n")
    with pytest.raises(ValueError, match="line 2 looks like a header"):
        read_examples(tmp_path / "a.csv")


def test_a_label_has_one_spelling_of_its_accents(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nA b,caf\u00e9\nC d,cafe\u0301\n", "utf-8")
    assert read_examples(tmp_path / "a.csv").labels == ["café", "café"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_long_file_is_read_in_parts(encoding, tmp_path, monkeypatch):
    monkeypatch.setattr("stk.io.text._SAMPLE_BYTES", 1000)
    monkeypatch.setattr("stk.formats.treebank._CHARACTERS_AT_ONCE", 100)
    content = "(S\n (N x))\n" * 405 + "(S (N café) (N naïve))\n"
    (tmp_path / "a.mrg").write_text(content, encoding)
    assert stk.read_trees(tmp_path / "a.mrg") == stk.read_trees(content)
    (tmp_path / "a.mrg").write_text(content + " (S (N x)\n" + content, encoding)
    with pytest.raises(ValueError, match="line 812, column 2"):
        stk.read_trees(tmp_path / "a.mrg")
