import gzip

import pytest

import stk
from stk.formats.reading import read_examples

TEXTS, LABELS = ["Who runs the café, and why?", 'What is a "quark"?', "Where is Lima?"], ["007", "NA", "007"]
CSV = 'text,label\n"Who runs the café, and why?",007\n"What is a ""quark""?",NA\nWhere is Lima?,007\n'
TSV = "".join(f"{label}\t{text}\n" for text, label in zip(TEXTS, LABELS, strict=True))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV.encode()),
        ("a.csv", CSV.encode("utf-8-sig")),
        ("a.csv", CSV.encode("utf-16")),
        ("a.csv", CSV.replace("\n", "\r\n").encode("cp1252")),
        ("a.CSV.gz", gzip.compress(CSV.encode())),
        ("a.csv", ("My questions,\n\n" + CSV.replace("text,label", " Question ,CLASS") + ",\n\n").encode()),
        ("a.csv", ("Label;Text\n" + TSV.replace("\t", " ; ")).encode()),
        ("a.tsv", TSV.encode()),
        ("a.txt", TSV.encode()),
        ("a.txt", ("label\ttext\n" + TSV).encode()),
        (
            "a.jsonl",
            b'{"text": "Who runs the caf\\u00e9, and why?", "label": "007"}\n\n'
            b'{"label": "NA", "text": "What is a \\"quark\\"?"}\n{"Text": "Where is Lima?", "label": "007", "n": 1}',
        ),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    dataset = read_examples(tmp_path / name)
    assert (dataset.inputs, dataset.labels) == (TEXTS, LABELS)


def test_quotation_marks_in_plain_tsv_are_text(tmp_path):
    texts = ['"Hamlet" is by whom?', '"Who left this open?', "Why not?", 'Is 6" long?']
    (tmp_path / "a.tsv").write_text("label\ttext\n" + "".join(f"x\t{text}\n" for text in texts))
    assert read_examples(tmp_path / "a.tsv").inputs == texts


def test_named_columns_and_encodings(tmp_path):
    (tmp_path / "a.csv").write_bytes("编号,问题,类别\n1,这是什么东西？,甲\n2,他是谁？,乙\n".encode("gb18030"))
    dataset = read_examples(tmp_path / "a.csv", column="问题", label_column="类别")
    assert (dataset.inputs, dataset.labels) == (["这是什么东西？", "他是谁？"], ["甲", "乙"])


def test_only_uiuc_labels_are_cut_by_default(tmp_path):
    (tmp_path / "a.label").write_text("HUM:ind Who is it ?\nLOC:city Where is it ?\n")
    (tmp_path / "b.tsv").write_text("bill:refund\tCan I have it back?\nbill:late\tWhy the fee?\n")
    assert read_examples(tmp_path / "a.label").at_level(None).labels == ["HUM", "LOC"]
    assert read_examples(tmp_path / "a.label").at_level("fine").labels == ["HUM:ind", "LOC:city"]
    assert read_examples(tmp_path / "b.tsv").at_level(None).labels == ["bill:refund", "bill:late"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "has no examples"),
        ("a.csv", "text,label\nWho?,A\nWhy, then?,B\n", "line 3: 3 fields where 2"),
        ("a.csv", 'text,label\nWho?,A\n"Why?,B\nHow?,C\n', "line 3: a quoted field"),
        ("a.csv", "text,label\nWho?,A\nWhy?,\n", "line 3: there is no label"),
        ("a.csv", "Frage,Klasse\nWer ist das?,A\nWo ist das?,B\n", "line 1: cannot tell .* column="),
        ("a.csv", "text,label,Label\nWho?,A,B\n", "two columns are named"),
        ("a.jsonl", '{"text": "Who?", "label": 1}\n{"text": ', "line 2: not JSON"),
        ("a.label", "HUM:ind Who ?\nWhere is it ?\n", "line 2: expected a label"),
        ("a.tsv", "A\t(S (N x))\nB\t(S (N y))\nB\t(S (N z)\n", "line 3, column 1: .* never closed"),
        ("a.csv", "text,label\n,A\n,B\n", "the column 'text' is empty"),
        ("a.csv", "If it is not too late to ask, why?\nWhy?\n", "line 2: one field"),
        ("a.txt", "A\tWho is it?\nB Why is it?\nA\tHow is it?\n", "line 2: one field"),
        ("a.csv.gz", "text,label", "not a whole gzip"),
    ],
)
def test_bad_files_name_the_place_and_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=message):
        read_examples(tmp_path / name)


def test_an_unbalanced_tree_is_found_by_line_and_column(tmp_path):
    (tmp_path / "a.mrg").write_text("(S (N x))\n" * 811 + "  (S (N x)\n" + "(S (N x))\n" * 5)
    with pytest.raises(ValueError, match=r"a\.mrg, line 812, column 3"):
        stk.read_trees(tmp_path / "a.mrg")


def test_svm_light_and_kelp_files(tmp_path):
    (tmp_path / "a.dat").write_text(
        "# made by a script\n+1 |BT| (S (N x)) |ET| 1:0.5 |EV|\n# note\n-1\t|BT| (S (N y))|ET|\n"
    )
    (tmp_path / "b.klp").write_text("A |BS:q| why |ES| |BT:one| (S(N(x))) |ET| |BT:two| (T(y)) |ET|\n")
    trees, labels = stk.read_labelled_trees(tmp_path / "a.dat")
    assert ([str(tree) for tree in trees], labels) == (["(S (N x))", "(S (N y))"], ["+1", "-1"])
    assert stk.read_trees(tmp_path / "b.klp", column="one") == trees[:1]
    with pytest.raises(ValueError, match=r"\[one, two\]"):
        stk.read_trees(tmp_path / "b.klp")


def test_trees_are_written_and_read_back(tmp_path):
    trees = [stk.Tree("a b", ["f(x)", "é"]), stk.Tree("leaf")]
    stk.write_trees(tmp_path / "a.txt", trees)
    assert stk.read_trees(tmp_path / "a.txt") == trees
