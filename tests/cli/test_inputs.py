"""How arguments and standard input become rows."""

import os
import sys
from pathlib import Path

import pytest

import stk
from stk.cli.inputs import input_batches
from stk.cqa.reading import PAIRS
from stk.formats.options import ReadOptions
from stk.formats.readers import TEXTS, TREES, reader_like


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def piped(monkeypatch):
    """The reply to each line of standard input: its input, or its error object."""

    def replies(content, reader=TEXTS, *, reply_to_errors=False, **options):
        Path("piped").write_bytes(content if isinstance(content, bytes) else content.encode())
        with Path("piped").open() as file:
            monkeypatch.setattr(sys, "stdin", file)
            batches = input_batches([], reader, ReadOptions(**options), reply_to_errors=reply_to_errors)
            return [reply for batch in batches for reply in batch.replies(batch.inputs)]

    return replies


def inputs(*arguments, reader=TEXTS):
    return [example for batch in input_batches(arguments, reader, ReadOptions()) for example in batch.inputs]


@pytest.mark.parametrize(
    "arguments",
    [
        ["Where is it?", "refund"],
        ["refund"],
        ["Where is it?", "docs"],
        ["amazon.com"],
        ["and/or"],
        ["What is node.js"],
        ["How do I open data.csv"],
        ["Where is it?", "missing.csv"],
        ["火车票"],
        ["Why? " * 1000],
    ],
)
def test_arguments_that_are_questions(arguments):
    Path("docs").mkdir()
    assert inputs(*arguments) == arguments


def test_arguments_that_are_trees_or_whole_lines():
    dog, cat = stk.read_trees("(N dog) (N cat)")
    assert inputs("(N dog)", "(N cat)", reader=TREES) == inputs(
        "1 |BT| (N dog) |ET|", "|BT| (N cat) |ET|", reader=TREES
    )
    pair = "|<| |BT:t| (N dog) |ET| |,| |BT:t| (N cat) |ET| |>|"
    assert inputs(pair, reader=reader_like((cat, cat))) == [(dog, cat)]
    with pytest.raises(ValueError, match="argument 2: the trees are not closed"):
        inputs("|BT| (N dog) |ET|", "|BT| (N cat)", reader=TREES)


def test_arguments_that_are_files():
    Path("my questions").write_text("Who?\n")
    Path("b.txt").write_text("Why?\n")
    assert inputs("my questions", "b.txt") == ["Who?", "Why?"]
    for missing in (["missing.csv"], ["my data.csv"], ["./missing"], ["b.txt", "missing.txt"]):
        with pytest.raises(FileNotFoundError):
            inputs(*missing)
    with pytest.raises(FileNotFoundError):
        inputs("missing", reader=TREES)
    with pytest.raises(ValueError, match="either files or questions"):
        inputs("b.txt", "Who?")


@pytest.mark.parametrize(
    "first",
    [
        "Question, why was I charged twice?",
        "question\twhere is it",
        "Hello\tthere",
        "NUM lock is stuck",
        "(see above)",
        "(Optional) Why?",
        '{"a": 1} is this valid?',
        "<html> or <body>?",
        "<b>",
        "import os",
        "# of seats?",
        "1 2:30",
    ],
)
@pytest.mark.parametrize("reply_to_errors", [False, True])
def test_a_line_is_a_text(piped, first, reply_to_errors):
    lines = [first, "Hello, when will it come?", "text", "a\tb"]
    assert piped("\n".join(lines), reply_to_errors=reply_to_errors) == lines


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"Who, me?"\n2,Why?\n',
        '\ufeffText, Label\r\n"Who, me?",A\r\nWhy?,B\r\n',
        "question\tcustomer id\nWho, me?\t1\nWhy?\t2\n",
        'text\n"Who, me?"\nWhy?\n',
        '{"text": "Who, me?"}\n{"text": "Why?"}\n',
        '[\n{"text": "Who, me?"},\n{"text": "Why?"}]\n',
        '{\n"data": [{"text": "Who, me?"},\n{"text": "Why?"}]}\n',
        "HUM:ind Who, me?\nDESC:reason Why?\n",
        "__label__a Who, me?\n__label__b Why?\n",
    ],
)
@pytest.mark.parametrize("reply_to_errors", [False, True])
def test_a_table_with_a_real_header_is_a_table(piped, content, reply_to_errors):
    assert piped(content, reply_to_errors=reply_to_errors) == ["Who, me?", "Why?"]


def test_trees_and_pairs_are_piped_too(piped):
    trees = stk.read_trees("(ROOT (N dog)) (ROOT (N cat))")
    assert piped("(ROOT (N dog))\n(ROOT (N cat))\n", TREES) == trees
    assert piped("(ROOT\n  (N dog))\n(ROOT\n  (N cat))\n", TREES) == trees
    assert piped("+1 |BT| (ROOT (N dog)) |ET|\n-1 |BT| (ROOT (N cat)) |ET|\n", TREES) == trees
    assert piped("new,related\nWho?,Why?\n", PAIRS) == [stk.Pair("Who?", "Why?")]
    with pytest.raises(ValueError, match="holds trees"):
        piped("(ROOT (N dog))\n")


def test_each_bad_line_gets_an_error_object(piped, monkeypatch):
    monkeypatch.setattr("stk.io.streams.LONGEST_LINE", 200_000)
    lines = [b"", b"\xff", b"Who?", b" ", b"x" * 100_001, b"caf\xe9", b"x" * 500_000, b"Why\r?\r"]
    replies = piped(b"\n".join(lines) + b"\n", reply_to_errors=True)
    assert (replies[2], replies[7], len(replies)) == ("Who?", "Why\r?", 8)
    causes = {1: "blank", 2: "UTF-8", 4: "blank", 5: "100,001 characters", 6: "UTF-8", 7: "limit of 200,000"}
    for line, cause in causes.items():
        assert replies[line - 1]["line"] == line and cause in replies[line - 1]["error"]


@pytest.mark.parametrize(
    ("content", "reader"),
    [
        ('{"text": \n{"text": "a"}\n[1]\n{"other": 1}\n{"text": "b"}\n', TEXTS),
        ('text,label\na,b,c\na,A\n\n"a"b,A\nb,B\n', TEXTS),
        ("(S (N x)\n(N a)\nWho?\n(N a) (N b)\n(N b)\n", TREES),
    ],
)
def test_errors_end_no_format(piped, content, reader):
    replies = piped(content, reader, reply_to_errors=True)
    assert [isinstance(reply, dict) for reply in replies] == [True, False, True, True, False]


def test_without_error_objects_a_bad_line_is_named(piped):
    assert piped("\nWho?\n\nWhy?\n") == ["Who?", "Why?"]
    assert piped("café\n".encode("utf-16"), encoding="utf-16") == ["café"]
    with pytest.raises(ValueError, match="standard input, line 2: it is not UTF-8"):
        piped(b"Who?\ncaf\xe9\n")


def test_no_reply_waits_for_the_next_line(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        batches = input_batches([], TEXTS, ReadOptions(), reply_to_errors=True)
        for line in (b"\n", b"Question, why?\n", b"\xff\n", b"Who?\n"):
            pipe.write(line)
            batch = next(batches)
            assert len(batch.replies(batch.inputs)) == 1
        pipe.close()
        assert not list(batches)
