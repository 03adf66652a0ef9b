import bz2
import gzip
import lzma
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from stk.io.outputs import check_outputs
from stk.io.row_writing import row_output
from stk.io.writing import replacing

posix = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and /dev")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.mark.parametrize("name", ["a", "a.tsv.gz"])
def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(name):
    Path(name).write_text("old")
    with pytest.raises(KeyboardInterrupt), row_output(name) as writer:
        writer.write([{"text": "new"}])
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, "old")]


@posix
@pytest.mark.parametrize("old_mode", [0o600, 0o640, 0o666])
def test_a_replaced_file_keeps_its_mode_and_is_never_more_open(old_mode):
    Path("a").touch()
    Path("a").chmod(old_mode)
    Path("link").symlink_to("a")
    with replacing("link") as file:
        file.write(b"new")
        assert all(mode(path) & ~old_mode == 0 for path in Path().iterdir())
    assert (mode("a"), Path("a").read_text(), Path("link").is_symlink()) == (old_mode, "new", True)


def test_a_new_file_has_the_usual_mode_whatever_the_length_of_its_name():
    Path("usual").touch()
    with replacing("n" * 200):
        pass
    assert mode("n" * 200) == mode("usual")


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma)])
def test_an_output_is_compressed_as_its_name_says(suffix, module):
    with row_output(f"a.csv{suffix}") as writer:
        writer.write([{"text": "a, b", "n": 1}])
    assert module.decompress(Path(f"a.csv{suffix}").read_bytes()) == b'text,n\n"a, b",1\n'


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx", "a.csv.zip"])
def test_text_is_not_written_under_another_format_s_name(name):
    with pytest.raises(ValueError, match="cannot write"), row_output(name):
        pass
    assert not list(Path().iterdir())


def test_a_table_with_no_rows_has_its_header():
    with row_output("a.csv", names=["row", "score"]):
        pass
    assert Path("a.csv").read_text() == "row,score\n"


@posix
def test_dev_stdout_is_written_to_and_not_replaced():
    code = "import stk; stk.write_trees('/dev/stdout', ['(N dog)'])"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"(N dog)\n"
    Path("log").write_text("old\n")
    with Path("log").open("a") as log:
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True)
    assert Path("log").read_text() == "old\n(N dog)\n"


@posix
@pytest.mark.parametrize(
    ("outputs", "inputs", "message"),
    [
        (["a"], ["./a"], "also an input"),
        (["soft"], ["a"], "also an input"),
        (["hard"], ["a"], "also an input"),
        (["a"], ["book.xlsx#Sheet"], "also an input"),
        (["m", None, "./m"], [], "two outputs"),
        (["hard", "soft"], [], "two outputs"),
        (["folder/new"], ["folder"], "inside"),
        (["shortcut/new"], ["folder"], "inside"),
        (["nowhere/new"], [], "missing or read-only"),
    ],
)
def test_no_output_is_an_input_or_another_output(outputs, inputs, message):
    Path("a").touch()
    Path("folder").mkdir()
    Path("soft").symlink_to("a")
    Path("book.xlsx").symlink_to("a")
    Path("shortcut").symlink_to("folder")
    Path("hard").hardlink_to("a")
    with pytest.raises(ValueError, match=message):
        check_outputs(outputs, inputs)
    check_outputs(["new", "/dev/null", "/dev/null"], [*inputs, None, "Who? " * 1000, "new"])
