"""The model file: a zip of one JSON document, plain NumPy arrays and safetensors. Reading it runs no code."""

import hashlib
import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import safetensors.numpy

from stk.io.text import StrPath, replacing

FORMAT_VERSION = 3  # 2 added the checksum; 3 keeps the parameters apart from the fitted state
LARGEST_BYTES = 8 << 30
_DOCUMENT = "model.json"
_CHECKSUM = "checksum"

State = dict[str, Any]  # JSON values, with arrays of numbers anywhere among them


@dataclass(frozen=True)
class Weights:
    """A network's arrays, which are stored together as safetensors."""

    arrays: dict[str, np.ndarray]


def checksum(archive: zipfile.ZipFile) -> bytes:
    """Of the members' own checksums, which an editor of zip files would renew."""
    members = sorted((member.filename, member.CRC) for member in archive.infolist() if member.filename != _CHECKSUM)
    return hashlib.sha256(json.dumps(members).encode()).hexdigest().encode()


def write_archive(path: StrPath, kind: str, state: State) -> None:
    members: dict[str, Any] = {}

    def set_aside(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, Weights):
            members[name := f"{len(members)}.safetensors"] = value
            return {"$weights": name}
        if not isinstance(value, np.ndarray) or value.dtype.kind not in "biuf":
            raise TypeError(f"cannot save {value!r}: labels and settings must be text or numbers")
        members[name := f"{len(members)}.npy"] = value
        return {"$array": name}

    document = json.dumps({"format": FORMAT_VERSION, "kind": kind, "state": state}, default=set_aside, allow_nan=False)
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_DOCUMENT, document)
        for name, value in members.items():
            with archive.open(name, "w", force_zip64=True) as member:
                if isinstance(value, Weights):
                    member.write(safetensors.numpy.save(value.arrays))
                else:
                    np.lib.format.write_array(member, np.ascontiguousarray(value), version=(1, 0))
        archive.writestr(_CHECKSUM, checksum(archive))
        _check_size(archive)


def _check_size(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > LARGEST_BYTES:
        raise ValueError(f"a model or index file may unpack to {LARGEST_BYTES >> 30} GiB at most, and this is larger")


def _finite(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError("an array has values that are not finite")
    return array


def _array(data: bytes) -> np.ndarray:
    """Unlike `np.load`, this never allocates what a damaged header claims."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in "biuf" or fortran_order:
        raise ValueError(f"an array has the type {dtype}")
    array = np.frombuffer(data, dtype, math.prod(shape), stream.tell()).reshape(shape)
    return _finite(array).astype(dtype.newbyteorder("="))


def _member(archive: zipfile.ZipFile, item: State) -> Any:
    """What a JSON object stands for."""
    if "$weights" in item:
        arrays = safetensors.numpy.load(archive.read(item["$weights"]))
        return Weights({name: _finite(array) for name, array in arrays.items()})
    return _array(archive.read(item["$array"])) if "$array" in item else item


def _refuse_constant(name: str) -> None:
    raise ValueError(f"it holds {name}")


class _NewerFormatError(Exception):
    pass


@contextmanager
def open_archive(path: StrPath) -> Iterator[tuple[str, State]]:
    """The file's kind and state. What goes wrong while they are put to use is reported as damage to the file."""
    with open(path, "rb") as file:  # noqa: PTH123
        try:
            with zipfile.ZipFile(file) as archive:
                _check_size(archive)
                text = archive.read(_DOCUMENT)
                if (version := json.loads(text, parse_constant=_refuse_constant)["format"]) > FORMAT_VERSION:
                    raise _NewerFormatError(version)
                if version > 1 and archive.read(_CHECKSUM) != checksum(archive):
                    raise ValueError("it was changed after it was saved")
                document = json.loads(text, object_hook=lambda item: _member(archive, item))
            yield document["kind"], document["state"]
        except _NewerFormatError as error:
            raise ValueError(
                f"{path} has model format {error} and this stk reads {FORMAT_VERSION}; upgrade stk"
            ) from None
        except (
            ArithmeticError, AttributeError, EOFError, LookupError, OSError, RuntimeError, TypeError, ValueError,
            zipfile.BadZipFile, zlib.error, safetensors.SafetensorError,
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
