"""JSON, JSON Lines and Parquet, whose rows are objects that name their own columns."""

from collections.abc import Iterator
from typing import Any

from stk.formats.source import Source
from stk.io import json_rows
from stk.io.compression import decompressed
from stk.io.records import Record, json_lines_records, json_records, object_records

_PARQUET_BATCH = 8192  # rows


def is_json(source: Source) -> bool:
    """Whether the input begins as JSON does."""
    return bool(source.first_line) and json_rows.begins_json(source.first_line)


def is_json_stream(source: Source) -> bool:
    """Whether a stream's first line is an object, whole or broken, and not the opening of a longer document."""
    line = source.first_line.strip()
    return source.is_stream and is_json(source) and line.startswith("{") and not line.endswith(("{", "[", ","))


def records(source: Source) -> Iterator[Record]:
    """The rows of JSON: a list, an object that wraps one, pandas' forms, or a row on each line."""
    return json_records(source.lines(), source.name, source.columns)


def line_records(source: Source) -> Iterator[Record]:
    """The rows of JSON Lines. Exporters also give that name to a list, or to objects that span several lines."""
    line = source.first_line.strip()
    if not source.is_stream and (line == "{" or line.startswith("[")):
        return records(source)
    return json_lines_records(source.lines(), source.columns)


def parquet_records(source: Source) -> Iterator[Record]:
    """The rows of a Parquet file, a batch at a time."""
    return object_records(_parquet_rows(source), source.columns, "row")


def _parquet_rows(source: Source) -> Iterator[dict[str, Any]]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise ImportError(
            f'{source.name} is Parquet, which needs pyarrow; in the stk folder run: pip install ".[parquet]"'
        ) from None
    with decompressed(source.path) as file:
        try:
            for batch in pyarrow.parquet.ParquetFile(file).iter_batches(_PARQUET_BATCH):
                yield from batch.to_pylist()
        except (pyarrow.ArrowException, OSError) as error:
            raise ValueError(f"{source.name} is not a whole Parquet file ({error}); copy or save it again") from None
