"""Arrays of the compiled loop's `Wide` numbers, whose value is ``fraction * 2 ** exponent``."""

import numpy as np

WIDE = np.dtype([("fraction", np.float64), ("exponent", np.int64)])
_PAST_ANY_DOUBLE = 4096  # as an exponent


def ones(count: int) -> np.ndarray:
    """Return wide numbers that are all 1."""
    values = np.zeros(count, WIDE)
    values["fraction"] = 1
    return values


def product(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """Multiply a few arrays of wide numbers. The others are broadcast to the first."""
    result = first.copy()
    for other in others:
        result["fraction"] *= other["fraction"]
        result["exponent"] += other["exponent"]
    return result


def inverse_roots(values: np.ndarray) -> np.ndarray:
    """Return ``1 / sqrt(value)`` for each value, and zero for a zero."""
    halves, remainders = np.divmod(values["exponent"], 2)
    fractions = values["fraction"] * (1 + remainders)
    fractions[fractions == 0] = np.inf
    roots = np.empty(len(values), WIDE)
    roots["fraction"] = 1 / np.sqrt(fractions)
    roots["exponent"] = -halves
    return roots


def as_doubles(values: np.ndarray) -> np.ndarray:
    """Return the nearest doubles, which are zero or infinite past their range."""
    exponents = values["exponent"].clip(-_PAST_ANY_DOUBLE, _PAST_ANY_DOUBLE).astype(np.intc)
    with np.errstate(over="ignore", under="ignore"):
        return np.ldexp(values["fraction"], exponents)
