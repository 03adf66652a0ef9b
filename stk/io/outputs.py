"""The check, before any work, that a command's results can be written and will destroy nothing."""

import os
from collections.abc import Iterable
from pathlib import Path

from stk.io.text import StrPath
from stk.io.workbooks import workbook_and_sheet
from stk.io.writing import check_writable, is_stream


def check_outputs(
    outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None] = (), *, folders: bool = False
) -> None:
    """Refuse an output that cannot be written, is an input or another output, or is in a folder being read.

    Parameters
    ----------
    outputs : iterable of path or None
        None stands for an output that was not asked for.
    inputs : iterable of path or None
        Those that name no file or folder, such as a question or an encoder's name, are passed over. "-" is
        standard input.
    folders : bool, default=False
        Whether the outputs are folders, such as a Zarr matrix.

    Examples
    --------
    >>> check_outputs(["model.stk", "model.stk"])
    Traceback (most recent call last):
    ValueError: cannot write model.stk: it is named for two outputs; give each its own name
    """
    read = [path for name in inputs if name and (path := _existing(name))]
    written: list[Path] = []
    for name in filter(None, outputs):
        if not folders:
            check_writable(name)
        if is_stream(name) and not Path(name).is_file():
            continue  # a pipe or a device holds nothing to lose
        target = Path(os.path.realpath(name))
        for source in read:
            _check_apart(name, target, source)
        if any(_is_same(target, other) for other in written):
            raise ValueError(f"cannot write {name}: it is named for two outputs; give each its own name")
        written.append(target)


def _existing(name: StrPath) -> Path | None:
    if name == "-":  # the shell may have redirected a file to standard input
        name = "/dev/stdin"
    workbook = workbook_and_sheet(name)
    path = workbook[0] if workbook else name
    # Unlike Path.exists, this takes a text that is too long to be a name.
    return Path(os.path.realpath(path)) if os.path.exists(path) else None  # noqa: PTH110


def _is_same(first: Path, second: Path) -> bool:
    return first == second or (first.exists() and second.exists() and first.samefile(second))


def _check_apart(name: StrPath, target: Path, source: Path) -> None:
    if _is_same(target, source):
        raise ValueError(f"cannot write {name}: it is also an input; choose another name")
    if any(_is_same(folder, source) for folder in target.parents):
        raise ValueError(f"cannot write {name}: it is inside {source}, which is being read; choose another place")
    if any(_is_same(folder, target) for folder in source.parents):
        raise ValueError(f"cannot write {name}: it holds the input {source}; choose another place")
