"""What turns the rows of files into a model's inputs. Each model names the reader of its kind of input."""

from collections.abc import Iterator, Sequence
from typing import Any

from stk.formats.dataset import Dataset
from stk.formats.options import ReadOptions
from stk.formats.reading import file_records, holds_trees, record_tree
from stk.io.columns import PLAIN, Layout
from stk.io.records import Record, require_labels
from stk.io.text import StrPath
from stk.trees.rewrites import strip_annotations


class Reader:
    """Reads one kind of input."""

    layout: Layout = PLAIN

    def records(self, path: StrPath, options: ReadOptions) -> Iterator[Record]:
        """The rows of a file, as they are needed."""
        for record in file_records(path, options.columns_in(self.layout), options.encoding, options.shape):
            if options.strip and holds_trees([record]):
                record.fields["tree"] = strip_annotations(record_tree(record, str(path)))
            yield record

    def argument_records(self, texts: Sequence[str]) -> list[Record]:
        """The rows that a command's bare arguments stand for."""
        return [Record(number, text, None, {"text": text}) for number, text in enumerate(texts, 1)]

    def inputs(self, records: Sequence[Record], source: str) -> list[Any]:
        """The input in each row. Errors name `source` and the row's line."""
        raise NotImplementedError

    def labels(self, records: Sequence[Record], source: str) -> list[Any]:
        """The label in each row."""
        return require_labels(list(records), source)

    def labelled(self, paths: Sequence[StrPath], options: ReadOptions) -> Dataset:
        """The examples of one or more files."""
        inputs, labels = [], []
        for path in paths:
            records = list(self.records(path, options))
            labels += self.labels(records, str(path))
            inputs += self.inputs(records, str(path))
        return Dataset(", ".join(map(str, paths)), inputs, labels)


class TextReader(Reader):
    """Reads texts."""

    def inputs(self, records: Sequence[Record], source: str) -> list[Any]:
        """The text in each row."""
        if (len(records) > 1 or "tree" in records[0].fields) and holds_trees(list(records)):
            raise ValueError(f"{source} holds trees, and the model reads text; give it the questions' text")
        return [record.input for record in records]


class TreeReader(Reader):
    """Reads trees."""

    def inputs(self, records: Sequence[Record], source: str) -> list[Any]:
        """The tree in each row."""
        if not holds_trees(list(records)):
            raise ValueError(f"{source} holds text, and the model reads trees; make trees of it with `stk parse`")
        return [record_tree(record, source) for record in records]


TEXTS = TextReader()
TREES = TreeReader()


def fitting_reader(records: Sequence[Record]) -> Reader:
    """`TREES` if these rows hold trees, and otherwise `TEXTS`."""
    return TREES if holds_trees(list(records)) else TEXTS


def read_texts_or_trees(path: StrPath, options: ReadOptions) -> tuple[Reader, Dataset]:
    """The examples of a labelled file, and the reader that fits them."""
    records = list(TEXTS.records(path, options))
    reader = fitting_reader(records)
    labels = reader.labels(records, str(path))
    return reader, Dataset(str(path), reader.inputs(records, str(path)), labels)
