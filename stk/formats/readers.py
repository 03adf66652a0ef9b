"""What turns the rows of files into a model's inputs. Each model names the reader of its kind of input."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from stk.formats.dataset import Dataset
from stk.formats.examples import TREE, Column, columns_of, example_like, examples_with, map_trees
from stk.formats.options import ReadOptions
from stk.formats.source import Source
from stk.formats.table import choose_format
from stk.formats.treebank import is_parse_tree, looks_like_tree, stripped
from stk.io.columns import PLAIN, Layout
from stk.io.records import Record, checked, require_labels
from stk.io.text import LONGEST_TEXT, StrPath, check_length
from stk.trees.tree import Tree, trees_in
from stk.utils.errors import argument

File = tuple[str, list[Record]]  # a file's name and its records
COMMAND_LINE = "the command line"
_LABEL_SEPARATORS = ",;|"


def source_records(source: Source) -> Iterator[Record]:
    """The records of a file or a stream in whichever format it has, with those of blank and faulty lines."""
    records = choose_format(source).records(source)
    return _stripped_records(records, source.name) if source.options.strip else records


def _stripped_records(records: Iterator[Record], source: str) -> Iterator[Record]:
    def strip(tree: Tree) -> Tree:
        return stripped(tree) or Tree(tree.label)

    for record in records:
        if record.example is not None:
            yield record._replace(example={column: map_trees(strip, cell) for column, cell in record.example.items()})
        elif record.unit == "tree":  # a treebank also brackets its page numbers and notes, which are no examples
            if tree := stripped(record.fields["tree"]):
                yield record._replace(fields=record.fields | {"tree": tree})
        elif looks_like_tree(record.input):
            yield record._replace(fields=record.fields | {"tree": strip(record_tree(record, source))})
        else:
            yield record


def has_ready_tree(record: Record) -> bool:
    """Whether the record is of a format that holds trees and no text."""
    return record.example is not None or isinstance(record.fields.get("tree"), Tree)


def holds_trees(records: Sequence[Record]) -> bool:
    """A majority decides, so that a broken tree is an error and a question in brackets is not."""
    n_trees = 0
    for number, record in enumerate(records, 1):
        n_trees += has_ready_tree(record) or looks_like_tree(record.input)
        if max(n_trees, number - n_trees) > len(records) / 2:
            break
    return n_trees > len(records) / 2


def record_tree(record: Record, source: str) -> Tree:
    """The tree of a row that has one."""
    tree = record.fields.get("tree")
    if isinstance(tree, Tree):
        return tree
    if record.unit == "line":
        trees = trees_in(record.input, source, record.line)
    else:
        trees = trees_in(record.input, record.place(source))
    if len(trees) != 1:
        raise ValueError(f"{record.place(source)}: expected one tree and found {len(trees)}; give each row one")
    return trees[0]


def refuse_trees(records: Sequence[Record], source: str) -> None:
    """Raise an error if rows that should be text are trees. One alone may be a question in brackets."""
    is_sure = len(records) > 1 or any(has_ready_tree(record) or is_parse_tree(record.input) for record in records)
    if is_sure and holds_trees(records):
        is_code = "function" in records[0].fields or "file" in records[0].fields
        what = "source code" if is_code and has_ready_tree(records[0]) else "trees already"
        raise ValueError(
            f"{source} holds {what}, and text is needed here; "
            "give the questions' text, or use it with `stk train` or `stk gram` as it is"
        )


class Reader:
    """Reads one kind of input. A subclass gives `inputs`, and the `layout` of its columns.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("tickets.txt").write_text("__label__bus When is the last one?")
    >>> data = TEXTS.labelled(["tickets.txt"], ReadOptions())
    >>> data.inputs, data.labels
    (['When is the last one?'], ['bus'])
    """

    layout: Layout = PLAIN

    def records(self, path: StrPath, options: ReadOptions, *, needs_labels: bool = False) -> Iterator[Record]:
        """The rows of a file, as they are needed."""
        source = Source(path, options, self.layout, needs_labels=needs_labels)
        return checked(source_records(source), source.name)

    def may_be_input(self, text: str) -> bool:
        """Whether a command's argument could be an input itself, rather than the name of a file."""
        return True

    def argument_records(self, texts: Sequence[str]) -> list[Record]:
        """The rows that a command's bare arguments stand for."""
        return [Record.of_text(number, text)._replace(unit="argument") for number, text in enumerate(texts, 1)]

    def inputs(self, records: Sequence[Record], source: str) -> list[Any]:
        """The input in each row. Errors name `source` and the row's line."""
        raise NotImplementedError

    def labels(self, records: Sequence[Record], source: str) -> list[Any]:
        """The label in each row."""
        return require_labels(records, source)

    def labelled(self, paths: Sequence[StrPath], options: ReadOptions | None = None) -> Dataset:
        """The examples of one or more files."""
        options = options or ReadOptions()
        return self.dataset([(str(path), list(self.records(path, options, needs_labels=True))) for path in paths])

    def dataset(self, files: Sequence[File]) -> Dataset:
        """The examples in the rows of one or more files."""
        labels = self.all_labels(files)
        return Dataset(_name(files), self.all_inputs(files), labels, _groups(files), _costs(files))

    def all_labels(self, files: Sequence[File]) -> list[Any]:
        """The labels of whole files. If any example has a list of them, all do."""
        labels = [label for source, records in files for label in self.labels(records, source)]
        if any(isinstance(label, list) for label in labels):
            return [label if isinstance(label, list) else [label] for label in labels]
        _warn_of_joined_labels({label for label in labels if isinstance(label, str)}, _name(files))
        return labels

    def all_inputs(self, files: Sequence[File]) -> list[Any]:
        """The inputs of whole files. A file whose inputs are all empty has been read by the wrong column."""
        all_inputs = []
        for source, records in files:
            inputs = self.inputs(records, source)
            if inputs and not any(map(str, inputs)):
                raise ValueError(
                    f"{source}: the column {records[0].input_name!r} is empty; choose another with {argument('column')}"
                )
            all_inputs += inputs
        return all_inputs


def _name(files: Sequence[File]) -> str:
    return ", ".join(source for source, _ in files)


def _warn_of_joined_labels(names: set[str], source: str) -> None:
    """A class may be called "Food, drink". But if "Food" is a class too, the cell probably holds two."""
    for separator in _LABEL_SEPARATORS:
        joined = [name for name in names if separator in name and set(map(str.strip, name.split(separator))) & names]
        if joined:
            warnings.warn(
                f"in {source}, {min(joined)!r} is read as one label; "
                f"if it is several, say so with {argument('label_separator', separator)}",
                stacklevel=2,
            )


def _groups(files: Sequence[File]) -> list[str] | None:
    if not any("group" in record.values for _, records in files for record in records):
        return None
    groups = []
    for source, records in files:
        for record in records:
            if "group" not in record.values:
                raise ValueError(f"{record.place(source)}: there is no qid, and other lines have one; add it")
            # Each file numbers its own queries.
            groups.append(record.values["group"] if len(files) == 1 else f"{source}:{record.values['group']}")
    return groups


def _costs(files: Sequence[File]) -> list[float] | None:
    values = [record.values for _, records in files for record in records]
    return [value.get("cost", 1.0) for value in values] if any("cost" in value for value in values) else None


class TextReader(Reader):
    """Reads texts."""

    def inputs(self, records: Sequence[Record], source: str) -> list[Any]:
        """The text in each row."""
        refuse_trees(records, source)
        for record in records:
            if len(record.input) > LONGEST_TEXT:
                check_length(record.input, f"{record.place(source)}: the text")
        return [record.input for record in records]


class TreeReader(Reader):
    """Reads a tree from each row, and leaves any vectors beside it."""

    def may_be_input(self, text: str) -> bool:
        """Whether an argument is in brackets, or is a sentence, which is then refused as one."""
        return text.lstrip().startswith("(") or len(text.split()) > 1

    def argument_records(self, texts: Sequence[str]) -> list[Record]:
        """Each argument is a tree in brackets, or each is a line of SVM-Light-TK or KeLP."""
        lines = [text.replace("\n", " ") for text in texts]
        source = Source(COMMAND_LINE, ReadOptions(), self.layout, stream=lines, line_by_line=True)
        if choose_format(source).name not in ("svmlight", "kelp"):
            return super().argument_records(texts)
        return list(checked((record._replace(unit="argument") for record in source_records(source)), COMMAND_LINE))

    def inputs(self, records: Sequence[Record], source: str) -> list[Any]:
        """The tree in each row."""
        if records and not holds_trees(records):
            raise ValueError(f"{source} holds text, and trees are needed here; make trees of it with `stk parse`")
        if all(record.example is None for record in records):
            return [record_tree(record, source) for record in records]
        column = tree_column(records, source)
        if column.depth:
            raise ValueError(f"{source} holds pairs of trees, and one tree a line is needed here; give such a file")
        return examples_with([column], records, source)


def tree_column(records: Sequence[Record], source: str) -> Column:
    """The one column of trees, or of pairs of trees, in the lines of SVM-Light-TK or KeLP."""
    trees = [column for column in columns_of(records) if column.kind == TREE]
    if not trees:
        raise ValueError(f"{source} holds vectors and no trees; put each line's tree between |BT| and |ET|")
    if len(trees) > 1:
        names = ", ".join(column.name for column in trees)
        raise ValueError(f"{source}: the trees here are [{names}]; choose one with {argument('column')}")
    return trees[0]


class ExampleReader(TreeReader):
    """Reads the lines of SVM-Light-TK and KeLP whole, as `stk.formats.examples` describes.

    Parameters
    ----------
    like : example, optional
        One that a model was trained on. Each line is then read into that form, whatever the other lines hold.
    """

    def __init__(self, like: Any = None) -> None:
        self.like = like

    def inputs(self, records: Sequence[Record], source: str) -> list[Any]:
        """The example in each row."""
        if self.like is not None:
            return [example_like(self.like, record, source) for record in records]
        return examples_with(columns_of(records), records, source)

    def all_inputs(self, files: Sequence[File]) -> list[Any]:
        """The examples of whole files, with the columns that any of them has."""
        if self.like is not None:
            return super().all_inputs(files)
        columns = _all_columns(files)
        return [example for source, records in files for example in examples_with(columns, records, source)]

    def dataset(self, files: Sequence[File]) -> Dataset:
        """The examples in the rows of one or more files, with the description of their columns."""
        return replace(super().dataset(files), columns=_all_columns(files))


def _all_columns(files: Sequence[File]) -> list[Column]:
    return columns_of([record for _, records in files for record in records])


TEXTS = TextReader()
TREES = TreeReader()
EXAMPLES = ExampleReader()


def reader_like(example: Any) -> Reader:
    """The reader for a model that was trained on such an example: a tree, or one with several columns."""
    return TREES if isinstance(example, Tree | str) else ExampleReader(example)


def fitting_reader(records: Sequence[Record]) -> Reader:
    """`TEXTS`, `TREES`, or `EXAMPLES` if these rows hold more than a tree each."""
    if not holds_trees(records):
        return TEXTS
    forms = [(column.kind, column.depth) for column in columns_of(records)]
    return TREES if forms in ([], [(TREE, 0)]) else EXAMPLES


def read_texts_or_trees(path: StrPath, options: ReadOptions | None = None) -> tuple[Reader, Dataset]:
    """The examples of a labelled file, and the reader that reads other files into the same form."""
    records = list(TEXTS.records(path, options or ReadOptions(), needs_labels=True))
    reader = fitting_reader(records)
    dataset = reader.dataset([(str(path), records)])
    return (reader_like(dataset.inputs[0]) if reader is EXAMPLES else reader), dataset


def format_name(path: StrPath, options: ReadOptions) -> str:
    """The name of a file's format. That of source code is "code", unless the user has named its language."""
    return choose_format(Source(path, options, PLAIN)).name
