"""Source code as trees."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import stk
from stk.formats import source_code
from stk.formats.source_code import LANGUAGES, read_source

tree_sitter = pytest.importorskip("tree_sitter")

# Each has the function `area`, whose variable is `side`, on line 2, and a comment.
PROGRAMS = {
    "python": "# note\ndef area(side): return side * 2",
    "c": "int other(void); /* note */\nstatic int *area(int side) { return side * 2; }",
    "cpp": "// note\ntemplate <class T> const T &area(T side) { return side * 2; }",
    "csharp": "class A { // note\nint area(int side) => side * 2; }",
    "go": "package a // note\nfunc area(side int) int { return side * 2 }",
    "java": "abstract class A { abstract void other(); /** note */\nint area(int side) { return side * 2; } }",
    "javascript": "// note\nconst area = (side) => [side * 2].map((x) => ({ side }));",
    "php": "<?php # note\nfunction area($side) { return $side * 2; }",
    "ruby": "# note\ndef area(side)\n  @side = side * 2\nend",
    "rust": "/// note\nfn area(side: i32) -> i32 { side * 2 }",
    "typescript": "class A { // note\narea(side: number): number { return side * 2; } }",
    "tsx": "// note\nfunction area(side: number) { return <b>{side * 2}</b>; }",
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))
    return name


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.filterwarnings("error")
def test_each_language(language):
    name = f"a{LANGUAGES[language].suffixes[0]}"
    program = PROGRAMS[language] + "\n"
    (function,) = read_source(write(name, program))
    assert function.name == f"{name}:2 area"
    assert {"side", "2"} <= set(function.tree.leaves())

    def whole(text, identifiers):
        return stk.read_trees(write(name, text), unit="file", identifiers=identifiers)

    renamed = program.replace("side", "width").replace("area", "size")
    assert whole(program, "mask") == whole(renamed, "mask")
    assert whole(program, "keep") != whole(renamed, "keep")
    assert whole(program, "keep") == whole(program.replace("note", "other").replace("\n", "\r\n\r\n"), "keep")
    for change in ("+ 2", "* 3"):
        assert whole(program, "mask") != whole(program.replace("* 2", change), "mask")


def test_tree_sitter_nodes_are_trees():
    parsed = tree_sitter.Parser(source_code._grammar("javascript")).parse(b"f(x + 1); // note")
    call = "(call_expression (identifier f) (arguments (binary_expression (identifier x) + (number 1))))"
    assert str(stk.as_tree(parsed)) == f"(program (expression_statement {call}))"
    assert stk.SubsetTreeKernel().gram([parsed.root_node], [parsed])[0, 0] == pytest.approx(1)


def test_keywords_that_stand_alone_are_one_leaf():
    (tree,) = stk.read_trees(write("A.java", "class A { public static int f() {} }"))
    assert str(tree) == "(method_declaration public_static int (identifier f) formal_parameters block)"


def test_python_is_read_as_its_ast():
    text = 'def f(x):\n    return "é" + x\n'
    expected = [stk.as_tree(ast.parse(text).body[0])]
    assert stk.read_trees(write("a.py", text, "utf-8-sig")) == expected
    assert stk.read_trees(write("b.py", "# coding: latin-1\n" + text, "latin-1")) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_an_editor_saves_it(encoding):
    text = 'class A {\n String f() { return "Le café est très chaud, à côté de la fenêtre"; }\n}\n'
    assert stk.read_trees(write("A.java", text.replace("\n", "\r\n"), encoding)) == stk.read_trees(
        write("B.java", text)
    )


def test_a_folder_is_read_without_its_hidden_and_installed_files(monkeypatch):
    for name in ("src/a.js", "src/.git/b.js", "src/node_modules/c.js", "src/._a.js", "src/notes.txt"):
        write(name, PROGRAMS["javascript"])
    write("src/lib.js/d.py", PROGRAMS["python"])

    def names(**settings):
        return [Path(code.name).name for code in read_source("src", unit="file", **settings)]

    assert names() == ["a.js", "d.py"]
    assert names(language="python") == ["d.py"]
    monkeypatch.setattr(source_code, "find_spec", lambda name: None)
    with pytest.warns(UserWarning, match=r"only the Python files .*\[code\]"):
        assert names() == ["d.py"]


def test_faults_are_named(monkeypatch):
    with pytest.warns(UserWarning, match=r"syntax error in A\.java, line 3"):
        trees = stk.read_trees(write("A.java", "class A {\n int f() {\n return 1 }\n int g() { return 2; } }"))
    assert len(trees) == 2
    with pytest.raises(ValueError, match=r"a\.py is not Python.*line 1"):
        stk.read_trees(write("a.py", "def f(:"))
    with pytest.raises(ValueError, match=r"no functions.*unit='file'"):
        stk.read_trees(write("a.js", "print(1);"))
    with pytest.raises(ValueError, match="did you mean 'mask'"):
        stk.read_trees("a.js", identifiers="masked")
    source_code._grammar.cache_clear()
    monkeypatch.setitem(sys.modules, "tree_sitter_java", None)
    with pytest.raises(ImportError, match=r"\[code\]"):
        stk.read_trees("A.java")


def test_deep_code_does_not_overflow_the_stack():
    (tree,) = stk.read_trees(write("a.c", "int f(void) { return " + "1 + " * 5000 + "1; }"))
    assert tree.leaves().count("1") == 5001


def test_the_plagiarism_example_puts_the_copy_first():
    loop = (
        'class A { void f(int n) { int s = 0; for (int i = 1; i < n; i++) s += i; System.out.println("Sum " + s); } }'
    )
    write("class/original.java", loop)
    write(
        "class/copy.java",
        loop.replace("int s = 0;", "// mine\nint t = 0;").replace("s +=", "t +=").replace("+ s", "+ t"),
    )
    write("class/own.java", 'class B { void f(long n) { System.out.printf("%d", n * (n - 1) / 2); } }')
    script = Path(__file__).parents[2] / "examples" / "plagiarism.py"
    assert len(script.read_text().splitlines()) < 40
    printed = subprocess.check_output([sys.executable, script, "class/original.java", "class"], text=True)
    (copy, copy_path), (own, _) = (line.split("\t") for line in printed.splitlines())
    assert Path(copy_path).name == "copy.java"
    assert float(copy) == 1 > float(own)
