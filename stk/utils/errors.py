"""Errors that name a setting as its user wrote it: a parameter in Python, and an option in a command."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

_options: dict[str, str] = {}  # of the running command, by the parameter that each one sets


class KernelOverflowError(OverflowError, ValueError):
    """A kernel value is too large for its type."""


@contextmanager
def naming_options(options: Mapping[str, str]) -> Iterator[None]:
    """Within this block, messages call each of these parameters by its command-line option."""
    _options.update(options)
    try:
        yield
    finally:
        _options.clear()


def parameter(name: str) -> str:
    """A setting as the subject of a message: ``lam`` in Python, and ``--lam`` in a command."""
    return _options.get(name, name)


def argument(name: str, value: object = ...) -> str:
    """A setting as the user would pass it: ``dtype='float32'`` in Python, and ``--dtype float32`` in a command."""
    if name not in _options:
        return f"{name}=" if value is ... else f"{name}={value!r}"
    option = _options[name]
    if value is ... or value is True:
        return option
    if value is False:
        return option if option.startswith("--no-") else option.replace("--", "--no-", 1)
    return f"{option} {value}"
