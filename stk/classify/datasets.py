"""Files of questions or trees with their labels, and the data to train on when the user gives none."""

import io
import queue
import sys
import threading
from contextlib import suppress
from dataclasses import replace

from stk.formats.dataset import Dataset
from stk.formats.reading import file_records, holds_trees, record_tree
from stk.io.columns import Columns
from stk.io.records import Record, read_records, require_labels
from stk.io.text import StrPath
from stk.resources import FOLDER
from stk.utils.offline import is_offline

DOWNLOAD_SECONDS = 8
_UIUC = "UIUC questions (Li and Roth), NLTK's qc corpus"


def _dataset(records: list[Record], name: str) -> Dataset:
    labels = require_labels(records, name)
    if not any(record.input for record in records):
        raise ValueError(f"{name}: the column {records[0].input_name!r} is empty; choose another with --column")
    has_trees = holds_trees(records)
    inputs = [record_tree(record, name) if has_trees else record.input for record in records]
    return Dataset(name, inputs, labels)


def read_dataset(path: StrPath, columns: Columns | None = None, encoding: str | None = None) -> Dataset:
    return _dataset(list(file_records(path, columns or Columns(), encoding)), str(path))


def example_set() -> Dataset:
    dataset = read_dataset(FOLDER / "examples" / "questions.tsv")
    return replace(dataset, name="the embedded example set (model-labelled)")


def _download_qc() -> None:
    """NLTK's downloader has no time limit of its own, so it runs on a thread that can be left behind."""
    import nltk

    outcome: queue.Queue[Exception | None] = queue.Queue()

    def download() -> None:
        try:
            nltk.download("qc", quiet=True, raise_on_error=True, print_error_to=io.StringIO())
            outcome.put(None)
        except Exception as error:
            outcome.put(error)

    threading.Thread(target=download, daemon=True).start()
    try:
        if error := outcome.get(timeout=DOWNLOAD_SECONDS):
            raise LookupError(f"the download failed: {error}")
    except queue.Empty:
        raise LookupError(f"the download did not finish in {DOWNLOAD_SECONDS} s") from None


def _read_qc() -> tuple[Dataset, Dataset]:
    import nltk

    def part(name: str) -> Dataset:
        with nltk.data.find(f"corpora/qc/{name}.txt").open() as file:
            lines = file.read().decode("cp1252").splitlines()
        return _dataset(list(read_records(lines, "qc.label", Columns())), f"{_UIUC}, {name}")

    return part("train"), part("test")


def uiuc() -> tuple[Dataset, Dataset]:
    """The training and test questions, downloaded on first use. A LookupError says why they cannot be had."""
    try:
        with suppress(LookupError):
            return _read_qc()
        if is_offline():
            raise LookupError("it is not installed, and STK_OFFLINE forbids downloads")
        _download_qc()
        return _read_qc()
    except (OSError, ValueError) as error:
        raise LookupError(f"NLTK cannot read it: {error}") from None


def default_data() -> tuple[Dataset, Dataset | None]:
    try:
        return uiuc()
    except LookupError as error:
        print(f"The UIUC corpus is not available ({error}). Using the embedded example set instead.", file=sys.stderr)
        return example_set(), None
