"""Seeded fuzzing of the readers: an edited file of any format is read, or refused with an error that names it."""

import random
import sys
import tempfile
import warnings
from importlib.util import find_spec
from pathlib import Path

import stk
from stk.formats.options import ReadOptions
from stk.formats.readers import TEXTS, fitting_reader
from stk.formats.reading import read_examples

SAMPLES = {path.name: path.read_bytes() for path in sorted((Path(__file__).parent / "formats" / "inputs").iterdir())}
SAMPLES["a.csv"] = b'text,label,id\n"Who, me?",a,1\nWhy?,"[\'b\']",2\n'
SAMPLES["b.csv"] = b"a,Who is it?\nb,Why is it?\n"
SAMPLES["a.klp"] = b"a |<| |BT:t| (A b) |ET| |,| |BV:w| a:1 |EV| |>| |BDV:d| 1 2 |EDV|\n"
SAMPLES["a.xml"] = b"<xml><Thread><RelQuestion><RelQSubject>Who?</RelQSubject></RelQuestion></Thread></xml>"
SAMPLES["Posts.xml"] = (
    b'<posts><row Id="1" PostTypeId="1" Title="Who?" Body="&lt;p&gt;Me&lt;/p&gt;" Tags="|a|"/>\n'
    b'<row Id="2" PostTypeId="2" ParentId="1" Score="3" Body="You"/></posts>'
)
SAMPLES["relations.txt"] = b'1\t"A <e1>fire</e1> from <e2>oil</e2>."\nCause-Effect(e2,e1)\nComment:\n\n'
SAMPLES["a.py"] = b"def f(x):\n    return [x + 1, 'a']\n"
SAMPLES["A.java"] = b'class A { int f(int x) { return g(x, "a") + 1; } }\n'
if not find_spec("tree_sitter"):
    del SAMPLES["A.java"]
PIECES = [
    *(bytes([byte]) for byte in b"()[]{}<>|\"',;:#\t\n\r \\\0\xff01-."),
    *b"|BT| |ET| |BV| |EV| |<| |,| |>| qid: cost: __label__".split(),
    *"text label null NaN [] {} 1e999 ² ٣ \ufeff \xa0".encode().split(),
]


def edited(content, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 0, 1, 5, 30])
        content = content[:start] + rng.choice([b"", *PIECES]) + content[end:]
    return content


def read_inputs(path):
    records = list(TEXTS.records(path, ReadOptions(strip=True)))
    return fitting_reader(records).inputs(records, str(path))


def fuzz_readers(seeds, folder):
    n_read = 0
    for seed in seeds:
        rng = random.Random(seed)
        name = rng.choice(sorted(SAMPLES))
        path = Path(folder, rng.choice([name, "a.txt", rng.choice(sorted(SAMPLES))]))
        path.write_bytes(edited(SAMPLES[name], rng))
        for read in (read_inputs, read_examples, stk.read_trees, stk.read_threads, stk.read_pairs):
            try:
                with warnings.catch_warnings(action="ignore"):
                    read(path)
                n_read += 1
            except ValueError as error:
                assert str(path) in str(error), (seed, error)
    assert n_read


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fuzz_readers(range(int(sys.argv[1])), scratch)
    print(f"{int(sys.argv[1]):,} edited files passed")
