"""The model file: a zip of one JSON document and plain NumPy arrays. Reading it runs no code."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from stk.io.text import StrPath, replacing

FORMAT_VERSION = 1
LARGEST_BYTES = 8 << 30
_DOCUMENT = "model.json"

State = dict[str, Any]  # JSON values, with arrays of numbers anywhere among them


def write_archive(path: StrPath, kind: str, state: State) -> None:
    arrays: list[np.ndarray] = []

    def set_aside(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.kind not in "biuf":
            raise TypeError(f"cannot save {value!r}: labels and settings must be text or numbers")
        arrays.append(value)
        return {"$array": f"{len(arrays) - 1}.npy"}

    document = json.dumps({"format": FORMAT_VERSION, "kind": kind, "state": state}, default=set_aside, allow_nan=False)
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_DOCUMENT, document)
        for position, array in enumerate(arrays):
            with archive.open(f"{position}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.ascontiguousarray(array), version=(1, 0))


def _array(data: bytes) -> np.ndarray:
    """Unlike `np.load`, this never allocates what a damaged header claims."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in "biuf" or fortran_order:
        raise ValueError(f"an array has the type {dtype}")
    array = np.frombuffer(data, dtype, math.prod(shape), stream.tell()).reshape(shape)
    if not np.isfinite(array).all():
        raise ValueError("an array has values that are not finite")
    return array.astype(dtype.newbyteorder("="))


class _NewerFormatError(Exception):
    pass


@contextmanager
def open_archive(path: StrPath) -> Iterator[tuple[str, State]]:
    """The file's kind and state. What goes wrong while they are put to use is reported as damage to the file."""
    with open(path, "rb") as file:  # noqa: PTH123
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > LARGEST_BYTES:
                    raise ValueError(f"it unpacks to more than {LARGEST_BYTES >> 30} GiB")
                text = archive.read(_DOCUMENT)
                if (version := json.loads(text)["format"]) > FORMAT_VERSION:
                    raise _NewerFormatError(version)
                document = json.loads(
                    text, object_hook=lambda item: _array(archive.read(item["$array"])) if "$array" in item else item
                )
            yield document["kind"], document["state"]
        except _NewerFormatError as error:
            raise ValueError(
                f"{path} has model format {error} and this stk reads {FORMAT_VERSION}; upgrade stk"
            ) from None
        except (
            ArithmeticError, AttributeError, EOFError, LookupError, OSError, RuntimeError, TypeError, ValueError,
            zipfile.BadZipFile, zlib.error,
        ) as error:  # fmt: skip
            raise ValueError(f"{path} is damaged or is not an stk model ({error}); copy or train it again") from error


def checked_array(value: Any, kind: str, shape: tuple[int | None, ...], what: str) -> np.ndarray:
    """`value`, if it is an array of this dtype kind and shape. None stands for any length."""
    if not (
        isinstance(value, np.ndarray)
        and value.dtype.kind == kind
        and value.ndim == len(shape)
        and all(expected in (None, found) for expected, found in zip(shape, value.shape, strict=True))
    ):
        raise ValueError(f"the {what} have the wrong type or shape")
    return value
