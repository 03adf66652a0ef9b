"""Checks of the names and numbers that users pass as settings.

A class lists a constraint for each parameter in its `_constraints` table, and `check_parameters` applies them.
"""

import difflib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from stk.utils.errors import parameter

Constraint = Callable[[str, Any], object]  # takes a parameter's name and value, and raises if the value is wrong
Constraints = Mapping[str, Constraint]


def check_parameters(estimator: Any) -> None:
    """Apply each constraint in the estimator's `_constraints` table."""
    for name, constraint in estimator._constraints.items():
        constraint(name, getattr(estimator, name))


def check_choice(what: str, name: object, valid: Sequence[str]) -> None:
    """Refuse a name that is not `valid`, and suggest the nearest one that is."""
    if name in valid:
        return
    nearest = difflib.get_close_matches(str(name).lower(), valid, n=1)
    hint = f"did you mean {nearest[0]!r}? " if nearest else ""
    raise ValueError(f"unknown {parameter(what)} {name!r}; {hint}The choices are {', '.join(valid)}")


def check_number(name: str, value: Any, *, positive: bool = False, at_most: float = math.inf) -> float:
    """A finite number that is not negative, as a float."""
    if isinstance(value, Real) and math.isfinite(value):
        number = float(value)
        is_large_enough = number > 0 if positive else number >= 0
        if is_large_enough and number <= at_most:
            return number
    bounds = "above 0" if positive else "at least 0"
    if at_most < math.inf:
        bounds += f" and at most {at_most:g}"
    raise ValueError(f"{parameter(name)} must be a number {bounds}, not {value!r}")


def check_positive(name: str, value: Any) -> float:
    """A finite number above 0."""
    return check_number(name, value, positive=True)


def check_share(name: str, value: Any) -> float:
    """A number from 0 to 1."""
    return check_number(name, value, at_most=1)


def check_count(name: str, value: Any) -> int:
    """A whole number above 0."""
    if not isinstance(value, Integral) or value < 1:
        raise ValueError(f"{parameter(name)} must be a whole number above 0, not {value!r}")
    return int(value)


def one_of(*choices: str) -> Constraint:
    """The constraint that a parameter is one of these names."""
    return lambda name, value: check_choice(name, value, choices)


def optional(constraint: Constraint) -> Constraint:
    """The same constraint, which None passes too."""
    return lambda name, value: None if value is None else constraint(name, value)


def feature_names(features: str | Iterable[str] | None) -> tuple[str, ...]:
    """Distinct names from a list, or from a string such as "classes,wordnet" or "none"."""
    if features is None:
        return ()
    if isinstance(features, str):
        features = features.split(",")
    names = [str(feature).strip().lower() for feature in features]
    return tuple(name for name in dict.fromkeys(names) if name not in ("", "none"))


def check_seed(name: str, value: Any) -> int:
    """The seed that a `random_state` stands for. As in scikit-learn, it is a number, a RandomState or None."""
    if isinstance(value, Integral) and 0 <= int(value) < 2**32:
        return int(value)
    if value is None or isinstance(value, np.random.RandomState):
        return int((value or np.random).randint(2**31 - 1))
    raise ValueError(f"{parameter(name)} must be a whole number from 0, a RandomState or None, not {value!r}")
