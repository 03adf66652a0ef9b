"""The data to train on when the user gives none: the UIUC questions, or else the embedded example set."""

import io
import queue
import sys
import threading
import zipfile
import zlib
from dataclasses import replace

from stk.formats.dataset import Dataset
from stk.formats.options import ReadOptions
from stk.formats.readers import TEXTS, source_records
from stk.formats.source import Source
from stk.io.records import checked
from stk.resources import FOLDER
from stk.utils.offline import is_offline

DOWNLOAD_SECONDS = 8
_UIUC = "UIUC questions (Li and Roth), NLTK's qc corpus"
_DAMAGE = (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error)


def example_set() -> Dataset:
    """The questions that ship with stk, with UIUC's six coarse labels.

    Examples
    --------
    >>> sorted(set(example_set().labels))
    ['ABBR', 'DESC', 'ENTY', 'HUM', 'LOC', 'NUM']
    """
    dataset = TEXTS.labelled([FOLDER / "examples" / "questions.tsv"], ReadOptions(encoding="utf-8"))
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
        error = outcome.get(timeout=DOWNLOAD_SECONDS)
    except queue.Empty:
        raise LookupError(f"the download did not finish in {DOWNLOAD_SECONDS} s") from None
    if error is not None:
        raise LookupError(f"the download failed: {error}")


def _read_qc(part: str) -> Dataset:
    import nltk

    name = f"{_UIUC}, {part}"
    try:
        with nltk.data.find(f"corpora/qc/{part}.txt").open() as file:
            lines = io.StringIO(file.read().decode("cp1252"), newline=None)
        source = Source(name, ReadOptions(format="uiuc"), TEXTS.layout, stream=lines)
        return TEXTS.dataset([(name, list(checked(source_records(source), name)))])
    except LookupError:
        raise LookupError("it is not installed") from None
    except _DAMAGE as error:
        raise LookupError(
            f"NLTK cannot read its copy ({error}); delete corpora/qc and corpora/qc.zip from the nltk_data folder"
        ) from None


def uiuc() -> tuple[Dataset, Dataset]:
    """The UIUC training questions and TREC-10, which are downloaded if they are missing or damaged.

    Raises
    ------
    LookupError
        Says why they cannot be had.

    References
    ----------
    Li and Roth. Learning question classifiers. COLING 2002.
    """
    try:
        return _read_qc("train"), _read_qc("test")
    except LookupError as error:
        if is_offline():
            raise LookupError(f"{error}, and STK_OFFLINE forbids downloads") from None
    _download_qc()
    return _read_qc("train"), _read_qc("test")


def default_data() -> tuple[Dataset, Dataset | None]:
    """UIUC's training and test sets, or else the example set and None, with the reason on standard error."""
    try:
        return uiuc()
    except LookupError as error:
        print(f"The UIUC corpus is not available ({error}). Using the embedded example set instead.", file=sys.stderr)
        return example_set(), None
