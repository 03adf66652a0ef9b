"""Checks of the names and numbers that users pass as settings."""

import difflib
import math
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any


def check_choice(what: str, name: object, valid: Sequence[str]) -> None:
    if name not in valid:
        nearest = difflib.get_close_matches(str(name).lower(), valid, n=1)
        hint = f"did you mean {nearest[0]!r}? " if nearest else ""
        raise ValueError(f"unknown {what} {name!r}; {hint}The choices are {', '.join(valid)}")


def feature_names(features: str | Iterable[str] | None) -> tuple[str, ...]:
    """Names from a list, or from a string such as "classes,wordnet" or "none"."""
    names = features.split(",") if isinstance(features, str) else features or ()
    return tuple(dict.fromkeys(name for given in names if (name := str(given).strip().lower()) not in ("", "none")))


def check_number(name: str, value: Any, *, positive: bool = False, at_most: float = math.inf) -> float:
    if not (
        isinstance(value, Real) and math.isfinite(value) and 0 <= float(value) <= at_most and (value or not positive)
    ):
        bounds = ("above 0" if positive else "at least 0") + (f" and at most {at_most:g}" if at_most < math.inf else "")
        raise ValueError(f"{name} must be a number {bounds}, not {value!r}")
    return float(value)


def check_count(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or value < 1:
        raise ValueError(f"{name} must be a whole number above 0, not {value!r}")
    return int(value)
