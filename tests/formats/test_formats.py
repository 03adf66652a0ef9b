"""Each file is read as what it is, or refused by name. None is taken for lines of English."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from fuzzing_readers import fuzz_readers

import stk
from stk.formats.options import ReadOptions
from stk.formats.readers import TEXTS, format_name
from stk.formats.reading import read_examples

INPUTS = Path(__file__).parent / "inputs"
RAIN = "(ROOT (S (NP (NN Rain)) (VP (VBD fell))))"


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def texts(path, **options):
    records = list(TEXTS.records(path, ReadOptions(**options)))
    return TEXTS.inputs(records, str(path))


def brackets(path, **options):
    return [str(tree) for tree in stk.read_trees(path, **options)]


def test_quotation_marks_join_no_cells_or_rows_of_a_tsv_file():
    pairs, relevant = stk.read_pairs(INPUTS / "quote_merges_cells.tsv")
    assert [str(pair) for pair in pairs] == [
        '"The shop opens at nine. | The shop opens at nine sharp."',
        "Where is the bus? | Who baked this?",
    ]
    assert relevant.tolist() == [True, False]
    data = read_examples(INPUTS / "quote_swallows_rows.tsv")
    assert data.labels == ["music", "place", "time", "size", "person"]
    assert data.inputs[0] == '"Blue Road is by which singer?'


def test_stray_marks_far_down_a_tsv_file_are_text_too(saved):
    rows = (INPUTS / "quote_swallows_rows.tsv").read_text().splitlines(keepends=True)
    path = saved("a.tsv", rows[0] + "x\tWhy?\n" * 2000 + "".join(rows[1:]))
    assert read_examples(path).labels[2000:] == ["music", "place", "time", "size", "person"]


def test_a_wholly_quoted_sentence_keeps_its_marks_in_a_file_with_no_quoting(saved):
    path = saved("a.tsv", 'label\ttext\na\t"Go home."\nb\t"Go," he said.\n')
    assert read_examples(path).inputs == ['"Go home."', '"Go," he said.']


def test_glue_files(saved):
    mrpc = saved("mrpc.txt", '\ufeffQuality\t#1 ID\t#2 ID\t#1 String\t#2 String\n1\t7\t8\t"It rose.\tIt went up."\n')
    pairs, relevant = stk.read_pairs(mrpc)
    assert pairs == [stk.Pair(stk.Question('"It rose.', id="7"), stk.Question('It went up."', id="8"))]
    assert relevant.tolist() == [True]
    cola = saved("cola.tsv", "gj04\t1\t\tThe dog barked.\ngj04\t0\t*\tBarked dog the.\n")
    with pytest.raises(ValueError, match=r"cannot tell which .* by number"):
        read_examples(cola)
    data = read_examples(cola, column="4", label_column="2")
    assert (data.inputs, data.labels) == (["The dog barked.", "Barked dog the."], ["1", "0"])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Is √2 ≈ 1.41?", "utf-8"),
        ("Why does charset=windows-1252 break Zoë’s page?", "utf-8"),
        ('Is <meta charset="gb2312"> right for 你好?', "utf-8"),
        ("Who is Zoë’s father?", "cp1252"),
        ("哪里可以买火车票", "gb18030"),
        ("Who is Zoë?", "utf-16-le"),
    ],
)
@pytest.mark.parametrize("lines_before", [0, 20_000])
def test_encodings(saved, text, encoding, lines_before):
    path = saved("a.txt", ("Where is the bus?\n" * lines_before + text + "\n").encode(encoding))
    assert texts(path)[-1] == text


@pytest.mark.parametrize(
    "lines",
    [
        (INPUTS / "first_line.txt").read_text().splitlines(),
        ["Question, please help", "Hello, there"],
        ["Text; why is it cut?", "Hi; where is it?"],
        ["Question\twhy was I charged twice?", "Hello\twhen will it come?"],
        ["Question?", "Why?"],
        ["Question:", "Why?"],
        ["Why?", "question", "How?"],
        ["NUM lock is stuck", "NUM pad does nothing"],
        ["(Optional) What is it?", "(Urgent) Where is it?"],
        ["(see above)", "Where is it?", "Why?"],
        ["((urgent)) help me"],
        ["[Solved] No sound", "[1] what is this?"],
        ['{"a": 1} is this valid JSON?', "Why?"],
        ["{name} is not replaced", "Why?"],
        ["<p>Why is it late?</p>", "<p>Where is it?</p>"],
        ["import contacts", "import playlist", "play it", "stop", "next song", "louder", "call home"],
        ["<div> or <span>?", "Why?"],
        ["<e1>Fire</e1> came from a <e2>spark</e2>"],
        ['<?xml version="1.0"?> is needed or not?'],
        ["What does |BT| mean?", "Why?"],
        ["What is __label__x for?", "Why?"],
        ["q: why is it late?", "q: where is it?"],
        ["- why is it late", "- where is it"],
        ["# of seats?", "; is what?"],
        ["import fails with an error", "class is full", "return my parcel", "x = y means what?"],
        ['"Blue Road is by whom?', 'Is it 15"'],
    ],
)
def test_a_line_of_plain_text_is_a_text(saved, lines):
    assert texts(saved("a.txt", "\n".join(lines))) == lines


def test_a_line_of_plain_text_may_have_a_tab_in_it(saved):
    lines = ["Name\twhy is it asked?", "Age\twhy is it asked?", "Why?"]
    assert texts(saved("a.txt", "\n".join(lines))) == lines


def test_a_txt_file_that_was_trained_on_is_predicted_without_its_labels(saved):
    path = saved("a.txt", "HUM\tWho is it?\nLOC\tWhere is it?\n" * 3)
    assert texts(path) == read_examples(path).inputs == ["Who is it?", "Where is it?"] * 3


def test_the_format_comes_before_the_suffix_and_the_content(saved):
    assert texts(saved("a.json", "text,label\n{}"), format="text") == ["text,label", "{}"]
    assert texts(saved("a.md", "Who?,A\nWhy?,A"), format="csv") == ["Who?", "Why?"]
    with pytest.raises(ValueError, match="did you mean 'fasttext'"):
        texts(saved("a.txt", ""), format="fastext")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "<!DOCTYPE html>\n<html><body>Who?</body></html>", "is HTML"),
        ("a.html", "Who?", "is HTML"),
        ("a.txt", "<questions>\n<q>Who?</q>\n</questions>", "is XML"),
        ("a.csv", '<?xml version="1.0"?>\n<a>Who?</a>', "is XML"),
        ("a", "<a><q>Who?</q></a>", "is XML"),
        ("a.xml", "Who?", "is XML"),
        ("a.txt", "- text: Who?\n  label: A\n- text: Why?\n  label: B\n", "is YAML"),
        ("a.txt", "nlu:\n- intent: greet\n  examples: |\n    - hello\n", "is YAML"),
        ("a.yml", "Who?", "is YAML"),
        ("a.txt", "import os\n\ndef f(x):\n    return x\n", "is source code"),
        ("a.txt", "public class A {\n  int f() {\n    return 1;\n  }\n}\n", "is source code"),
        ("a", "#!/bin/sh\necho hello\n", "is source code"),
        ("a.kt", "fun main() = 1", "is source code"),
        ("a.py", "def f(): pass", "holds source code"),
        ("a.txt", "-DOCSTART- -X- -X- O\n\nEU NNP B-NP B-ORG\n", "tagged words"),
        ("a.tsv", "Lima\tB-LOC\nis\tO\nbig\tO\n", "tagged words"),
        ("a.txt", "Dogs\tNNS\nbark\tVBP\n\nCats\tNNS\n", "tagged words"),
        ("a.conll", "EU NNP B-NP B-ORG\n", "line 1: .* tags alone"),
        ("a.txt", "[S [NP Rain] [VP fell]]\n", "square brackets"),
        ("a.txt", "%PDF-1.4\n1 0 obj\n", "PDF"),
        ("a.csv", "version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "binary data .image/png"),
        ("a.tsv", "```\nlabel\ttext\nA\tWho?\n```\n", "Markdown"),
        ("a.txt", "My data\n" + "1 |BT| (N a) |ET|\n" * 2, "line 1: there is no tree"),
        ("a.csv", (INPUTS / "first_line.txt").read_text(), "whether the comma divides"),
        ("a.parquet", "Who?", "Parquet"),
        ("a.zip", "Who?", "not a whole zip"),
        ("a.txt.bz2", "Who?", "not a whole bzip2"),
        ("a.txt", "{'text': 'Who?'}\n", "not JSON"),
        ("a.txt", '{"data": [\n{"text": "Who?"},\n', "not JSON"),
        ("a.json", "Who?", "not JSON"),
        ("a.txt", '[["Who?", "A"]]', "item 1: .* not a JSON object"),
        ("a.json", '{"train": [{"text": "a"}], "test": [{"text": "b"}]}', r"several lists of rows \(train, test\)"),
        ("a.json", '{"data": [{"msg": "a"}]}', "none of msg is named text"),
        ("a.jsonl", '{"text": ["Who", "?"]}', "line 1: 'text' holds a list"),
        ("a.txt", f"Sample treebank\n{RAIN}\n{RAIN}\n", "line 1, column 1: 'Sample' stands outside"),
        ("a.txt", f"{RAIN}\n", "holds trees"),
        ("a.txt", "+1 1:0.5 3:1\n-1 2:1\n", "holds trees|vectors"),
        ("a.csv", "text\n" + "Who?\n" * 9000 + "x" * 100_001, "line 9002: the text has 100,001 characters"),
        ("a.csv", "Customer message,Team\n" + "Where is it?,post\nWhy so dear?,bills\n" * 3, "cannot tell"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_other_files_are_refused_by_name(saved, name, content, message):
    with pytest.raises((ValueError, ImportError), match=message):
        texts(saved(name, content))


def test_a_form_s_header_has_sentences(saved):
    assert texts(saved("a.csv", "Question?,Label\nWho?,A")) == ["Who?"]
    assert texts(saved("a.csv", "question,Was it solved?\nWho is it?,yes")) == ["Who is it?"]
    assert texts(saved("a.csv", "Time,What is it?\n9,Who?"), column="What is it?") == ["Who?"]


def test_links_that_pandas_wrote_as_floats_are_ids(saved):
    first, second = stk.read_threads(saved("a.csv", "id,title,duplicate_of\n7,Buses,\n8,Night buses,7.0"))
    assert second.duplicate_of == (first.id,) == ("7",)


def test_json_exports(saved):
    threads = stk.read_threads(INPUTS / "wrapped.json")
    assert threads == [stk.Question("Night buses", "Any after midnight?"), stk.Question("Dentist", "Who is cheap?")]
    assert texts(saved("a.json", '["Who?", "Why?"]')) == ["Who?", "Why?"]
    thread = {"title": "Buses", "answers": [{"text": "The N7.", "votes": 3}]}
    assert stk.read_threads(saved("b.json", json.dumps(thread))) == [stk.Question("Buses", answers=["The N7."])]


@pytest.mark.parametrize("missing", ["null", "NaN", '""', '" "'])
def test_a_missing_label_is_never_a_class(saved, missing):
    path = saved("a.jsonl", f'{{"text": "a", "label": "NA"}}\n{{"text": "b", "label": {missing}}}')
    with pytest.raises(ValueError, match="line 2: there is no label"):
        read_examples(path)


def test_labels_as_objects(saved):
    path = saved("a.jsonl", '{"title": "a", "labels": [{"name": "bug", "id": 3}], "category": {"name": "x"}}')
    assert stk.read_topics(path, columns={"label": "labels"})[1] == [["bug"]]
    assert stk.read_threads(path) == [stk.Question("a", category="x")]
    assert texts(saved("b.jsonl", '{"text": "Who?", "type": {"id": 3}}')) == ["Who?"]


def test_numbers_as_labels_keep_their_spelling(saved):
    path = saved("a.json", '[{"text": "a", "label": 1.1}, {"text": "b", "label": 1.10}, {"text": "c", "label": 7}]')
    assert read_examples(path).labels == ["1.1", "1.10", "7"]


def test_fasttext(saved):
    data = read_examples(INPUTS / "fasttext.txt")
    assert (data.inputs, data.labels) == (["when is the last bus", "where can i eat"], ["bus", "food"])
    assert read_examples(saved("a.train", "Hi, there __label__a\n__label__b , so\tlate")).inputs == [
        "Hi, there",
        "so\tlate",
    ]


@pytest.mark.parametrize(
    ("name", "content", "separator"),
    [
        ("multilabel.jsonl", (INPUTS / "multilabel.jsonl").read_text(), None),
        (
            "a.txt",
            "__label__billing __label__shipping a\n__label__shipping __label__billing b\n__label__billing c",
            None,
        ),
        ("a.klp", "billing shipping |BT| (A) |ET|\nshipping billing |BT:1| (B) |ET|\nbilling |BT| (C) |ET|", None),
        ("a.csv", "text,labels\na,billing; shipping\nb,shipping;billing;\nc,billing", ";"),
        ("a.tsv", "text\tlabels\na\t['billing', 'shipping']\nb\t['shipping' 'billing']\nc\t[\"billing\"]", None),
    ],
)
def test_several_labels(saved, name, content, separator):
    data = read_examples(saved(name, content), label_separator=separator)
    assert data.labels == [["billing", "shipping"], ["billing", "shipping"], ["billing"]]
    assert data.at_level(None).like(data.labels).labels == data.labels


def test_labels_that_look_joined_get_a_note(saved):
    with pytest.warns(UserWarning, match="label_separator=';'"):
        assert read_examples(saved("a.csv", "text,label\na,x;y\nb,x")).labels == ["x;y", "x"]


def test_what_lies_between_trees_is_skipped(saved):
    assert brackets(INPUTS / "banner.prd") == [RAIN, "(ROOT (S (NP (NN Snow)) (VP (VBD came))))"]
    assert brackets(INPUTS / "comment.mrg") == [RAIN]
    assert [tree.leaves() for tree in stk.read_trees(INPUTS / "ctb_markup.fid")] == [["猫", "睡觉"], ["狗", "跑"]]
    for name in ("banner.prd", "comment.mrg", "ctb_markup.fid", "historical.psd"):
        for other_name in ("a.txt", "a.xml"):
            assert brackets(saved(other_name, (INPUTS / name).read_bytes())) == brackets(INPUTS / name)
    notes = f"# text = Rain (a\n/~*\n(a lot) of it\n*~/\n<DATE>1998 (May)</DATE>\n<S ID=1>{RAIN}</S>\n"
    assert brackets(saved("b.txt", notes + "(S\n(# #)\n;)\n")) == [RAIN, "(S (# #) ;)"]


def test_stripping_a_historical_treebank():
    assert len(brackets(INPUTS / "historical.psd")) == 3
    assert brackets(INPUTS / "historical.psd", strip=True) == ["(ROOT (IP (NP (PRO he)) (VBD came) (. .)))"] * 2
    tree = "( (CP (WNP-1 0) (C 0) (NP-SBJ *pro*) (NP *) (CODE {COM:x}) (NUM 0) (SYM *)))"
    assert brackets(tree, strip=True) == ["(ROOT (CP (NUM 0) (SYM *)))"]


def test_sentiment_scores_are_labels_on_request():
    trees, labels = stk.read_labelled_trees(INPUTS / "sst.txt", format="sst")
    assert (list(map(str, trees)), labels) == (["(X (X It) (X works))", "(X (X It) (X fails))"], ["3", "1"])
    with pytest.raises(ValueError, match="format='sst'"):
        stk.read_labelled_trees(INPUTS / "sst.txt")
    with pytest.warns(UserWarning, match="format='sst'"):
        assert brackets(INPUTS / "sst.txt")[0] == "(3 (2 It) (3 works))"


@pytest.mark.parametrize(
    "content",
    [
        (INPUTS / "eight_columns.conll").read_text(),
        "1  Dogs dog  NOUN NNS _ 2 nsubj _ _\n2  bark bark VERB VBP _ 0 root  _ _\n",
        "# a\n1-2\tx\t_\t_\t_\t_\t_\t_\n" + (INPUTS / "eight_columns.conll").read_text(),
        "1\tDogs\tdog\t_\tNNS\t_\t_\t_\t2\t_\tnsubj\t_\t_\t_\n2\tbark\t_\tbark\t_\tVBP\t_\t_\t_\t0\t_\troot\t_\t_\n",
    ],
)
@pytest.mark.parametrize("name", ["a.conll", "a.txt", "a.tsv"])
def test_conll(saved, name, content):
    expected = "(SYNT##root (SYNT##nsubj (POS##NNS LEX##dog::n)) (POS##VBP LEX##bark::v))"
    assert brackets(saved(name, content)) == [expected]


@pytest.mark.parametrize("name", ["a.tsv", "a.txt"])
@pytest.mark.parametrize("row", ["{label}\t{tree}\n", "{tree}\t{label}\n", "{label} {tree}\n"])
def test_labelled_trees_of_any_size_with_no_header(saved, name, row):
    large = "(S " + "(NN word) " * 15_000 + ")"
    path = saved(name, row.format(label="A", tree=large) + row.format(label="B", tree=RAIN))
    trees, labels = stk.read_labelled_trees(path)
    assert ([tree.n_nodes for tree in trees], labels) == ([30_001, 8], ["A", "B"])


def test_the_relations_of_semeval_2010(saved):
    sentence = "The <e1>fire</e1> came from a <e2>spark</e2>."
    path = saved("A.TXT", f'1\t"{sentence}"\nCause-Effect(e2,e1)\nComment:\n\n2\t"{sentence}"\nOther\nComment: x\n')
    assert (read_examples(path).inputs, read_examples(path).labels) == (
        [sentence] * 2,
        ["Cause-Effect(e2,e1)", "Other"],
    )


def test_a_dump_is_known_by_its_folder_or_its_content(saved, tmp_path):
    posts = '<?xml version="1.0"?>\n<posts>\n<row Id="1" PostTypeId="1" Title="Buses" Body="Any?"/>\n</posts>'
    expected = [stk.Question("Buses", "Any?", id="1")]
    assert stk.read_threads(saved("site.xml", posts)) == expected
    saved("Posts.xml", posts)
    assert stk.read_threads(tmp_path) == expected
    assert format_name(tmp_path, ReadOptions()) == "stack-exchange"


def test_reading_trees_needs_no_more_than_the_light_install():
    code = f"import sys, stk; stk.read_trees({str(INPUTS / 'qid.dat')!r}); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"defusedxml", "chardet", "python_calamine", "pyarrow", "scipy", "stk.parsing", "tqdm"}


def test_an_edited_file_is_read_or_refused_by_name(tmp_path):
    fuzz_readers(range(300), tmp_path)
