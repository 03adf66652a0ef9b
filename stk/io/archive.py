"""The model file: a zip of one JSON document, plain NumPy arrays and safetensors. Reading it runs no code."""

import hashlib
import io
import json
import math
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import safetensors.numpy

from stk.io.text import StrPath
from stk.io.writing import replacing

FORMAT_VERSION = 3  # 2 added the checksum; 3 keeps the parameters apart from the fitted state
LARGEST_BYTES = 8 << 30
_LARGEST_COMPRESSED = 1 << 20  # bytes of an array; larger ones would take longer to inflate than to read
_DOCUMENT = "model.json"
_CHECKSUM = "checksum"
_NUMBER_KINDS = "biuf"

# What a damaged zip raises, and what a model raises on values that do not fit together.
_SIGNS_OF_DAMAGE = (
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
    safetensors.SafetensorError,
    tokenize.TokenError,  # from the header of an array
    zipfile.BadZipFile,
    zlib.error,
)

State = dict[str, Any]  # JSON values, with arrays of numbers anywhere among them


@dataclass(frozen=True)
class Weights:
    """A network's arrays, which are stored together as safetensors."""

    arrays: dict[str, np.ndarray]


class _NewerFormatError(Exception):
    pass


def write_archive(path: StrPath, kind: str, state: State) -> None:
    """Write a model of this kind. `path` is replaced only once the new file is whole."""
    members: dict[str, np.ndarray | Weights] = {}

    def set_aside(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, Weights):
            name = f"{len(members)}.safetensors"
            members[name] = value
            return {"$weights": name}
        if isinstance(value, np.ndarray) and value.dtype.kind in _NUMBER_KINDS:
            name = f"{len(members)}.npy"
            members[name] = value
            return {"$array": name}
        raise TypeError(f"cannot save {value!r}: labels and settings must be text or numbers")

    document = json.dumps({"format": FORMAT_VERSION, "kind": kind, "state": state}, default=set_aside, allow_nan=False)
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_DOCUMENT, document)
        for name, value in members.items():
            _write_member(archive, name, value)
        archive.writestr(_CHECKSUM, checksum(archive))
        _check_size(archive)


def _write_member(archive: zipfile.ZipFile, name: str, value: np.ndarray | Weights) -> None:
    is_compressed = isinstance(value, np.ndarray) and value.nbytes <= _LARGEST_COMPRESSED
    with archive.open(name if is_compressed else zipfile.ZipInfo(name), "w", force_zip64=True) as member:
        if isinstance(value, Weights):
            member.write(safetensors.numpy.save(value.arrays))
        else:
            np.lib.format.write_array(member, np.ascontiguousarray(value), version=(1, 0))


@contextmanager
def open_archive(path: StrPath) -> Iterator[tuple[str, State]]:
    """The file's kind and state. What goes wrong while they are put to use is reported as damage to the file."""
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                document = _read_document(archive)
            yield document["kind"], document["state"]
        except _NewerFormatError as error:
            raise ValueError(
                f"{path} has model format {error} and this stk reads {FORMAT_VERSION}; upgrade stk"
            ) from None
        except _SIGNS_OF_DAMAGE as error:
            raise ValueError(f"{path} is damaged or is not an stk model ({error}); copy or train it again") from error


def _read_document(archive: zipfile.ZipFile) -> State:
    _check_size(archive)
    text = archive.read(_DOCUMENT)
    version = json.loads(text, parse_constant=_refuse_constant)["format"]
    if version > FORMAT_VERSION:
        raise _NewerFormatError(version)
    if version > 1 and archive.read(_CHECKSUM) != checksum(archive):
        raise ValueError("it was changed after it was saved")
    # Only now is it known that the members are of a kind that this release reads.
    return json.loads(text, object_hook=lambda item: _read_member(archive, item))


def _read_member(archive: zipfile.ZipFile, item: State) -> Any:
    """What a JSON object stands for."""
    if "$weights" in item:
        arrays = safetensors.numpy.load(archive.read(item["$weights"]))
        return Weights({name: _finite(array) for name, array in arrays.items()})
    if "$array" in item:
        return _read_array(archive.read(item["$array"]))
    return item


def _read_array(data: bytes) -> np.ndarray:
    """Unlike `np.load`, this never allocates what a damaged header claims."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in _NUMBER_KINDS or fortran_order:
        raise ValueError(f"an array has the type {dtype}")
    array = np.frombuffer(data, dtype, math.prod(shape), stream.tell()).reshape(shape)
    return _finite(array).astype(dtype.newbyteorder("="))


def checksum(archive: zipfile.ZipFile) -> bytes:
    """A digest of the members' own checksums, which an editor of zip files would renew."""
    members = sorted((member.filename, member.CRC) for member in archive.infolist() if member.filename != _CHECKSUM)
    return hashlib.sha256(json.dumps(members).encode()).hexdigest().encode()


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


def _check_size(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > LARGEST_BYTES:
        raise ValueError(f"a model or index file may unpack to {LARGEST_BYTES >> 30} GiB at most, and this is larger")


def _finite(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError("an array has values that are not finite")
    return array


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"it holds {name}")
