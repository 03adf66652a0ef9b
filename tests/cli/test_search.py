import bz2
import contextlib
import json
import subprocess
import sys
import threading
from pathlib import Path

import stk
from stk.cli.commands import parse_arguments
from tests.formats.test_stack_exchange import write_dump


def titles(path):
    return sorted(question.title for question in stk.load(path).questions())


def test_building_adding_and_searching(run):
    assert "72 questions" in run("index")
    Path("new.csv").write_text(
        "id,Subject,Answer\n007,Where to fly a kite?,<p>On the hill.</p>\n007,Where to fly a kite?,\x1b[2JThe beach.\n"
    )
    assert "now holds 73" in run("index", "new.csv", "--add", "forum.index.stk")
    best = json.loads(run("similar", "forum.index.stk", "kite flying", "--json"))[0]
    assert (best["id"], best["answers"]) == ("007", ["<p>On the hill.</p>", "\x1b[2JThe beach."])
    shown = run("similar", "forum.index.stk", "kite flying")
    assert "> On the hill." in shown
    assert "\x1b" not in shown
    assert "stk similar" in run("predict", "forum.index.stk", "Why?", status=1)


def test_editing_and_removing(run):
    Path("a.csv").write_text("id,title\n1,Taxis\n2,Trams\n,Bread\n3,Kites\n")
    Path("b.csv").write_text("id,title\n1,Cabs\n")
    run("index", "a.csv")
    assert "1 were in the index already" in run("index", "b.csv", "--add", "a.index.stk")
    assert "the id '9'" in run("index", "a.index.stk", "--remove", 2, 9, status=1)
    assert "Removed 2." in run("index", "a.index.stk", "--remove", 2, "Bread")
    assert titles("a.index.stk") == ["Cabs", "Kites"]
    assert "has no encoder" in run("index", "b.csv", "--add", "a.index.stk", "--encoder", "any", status=1)
    assert "named before it" in run("index", "--remove", 1, status=1)


def test_from_a_dump_to_a_measured_search(run):
    write_dump(Path("baking.example.org"))
    assert "stk evaluate baking.example.org.index.stk" in run("index", "baking.example.org/Posts.xml")
    assert "BM25 alone" in run("evaluate", "baking.example.org.index.stk", "--report", "r.html")
    assert "BM25 alone" in Path("r.html").read_text()
    Path("new.csv").write_text("title,duplicate_of\nDough does not rise,1\n")
    scores = json.loads(run("evaluate", "baking.example.org.index.stk", "new.csv", "--json"))
    assert (scores["queries"], scores["measures"]["index"]["mrr"]["value"]) == (1, 1)


def test_default_names_differ_and_no_input_is_overwritten(run):
    for year in (2023, 2024):
        Path(f"forum.{year}.csv").write_text(f"title\nTaxis in {year}\n")
        run("index", f"forum.{year}.csv")
    assert titles("forum.2023.index.stk") == ["Taxis in 2023"]
    Path("cars.csv.bz2").write_bytes(bz2.compress(b"title\nFlat tyre\n"))
    run("index", "cars.csv.bz2")
    assert titles("cars.index.stk") == ["Flat tyre"]
    write_dump(Path("site"))
    for archive, out in [("forum.2023.csv",) * 2, ("site", "site/i.stk"), ("site/Posts.xml", "site/PostLinks.xml")]:
        assert "cannot write" in run("index", archive, "--out", out, status=1)


def test_overlapping_additions_lose_nothing(run, monkeypatch):

    for name in "abc":
        Path(f"{name}.csv").write_text(f"title\nQuestion {name}\n")
    run("index", "a.csv")
    load = stk.load
    both_loaded = threading.Barrier(2)

    def slow_load(*arguments, **options):
        loaded = load(*arguments, **options)
        with contextlib.suppress(threading.BrokenBarrierError):
            both_loaded.wait(0.5)
        return loaded

    monkeypatch.setattr(stk, "load", slow_load)
    commands = [parse_arguments(["index", f"{name}.csv", "--add", "a.index.stk"]) for name in "bc"]
    threads = [threading.Thread(target=args.run, args=(args,)) for args in commands]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert titles("a.index.stk") == ["Question a", "Question b", "Question c"]


def test_each_line_of_standard_input_gets_one_reply(run):
    run("index")
    command = [sys.executable, "-m", "stk", "similar", "forum.index.stk", "--json", "--top", "1"]
    lines = b"Deposit, landlord\n\n\xff\xfe\xfd\nWhich bank?\n"
    replies = list(
        map(json.loads, subprocess.run(command, input=lines, capture_output=True, check=True).stdout.splitlines())
    )
    assert [type(reply) for reply in replies] == [list, dict, dict, list]
