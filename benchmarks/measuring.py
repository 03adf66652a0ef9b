"""Timing, and tables in Markdown."""

import time
from collections.abc import Callable


def best_seconds(work: Callable[[], object], runs: int = 7, budget: float = 5) -> float:
    """The least wall time of several runs, or of as many as start within `budget` seconds."""
    taken: list[float] = []
    while len(taken) < runs and sum(taken) < budget:
        started = time.perf_counter()
        result = work()
        taken.append(time.perf_counter() - started)
        del result
    return min(taken)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def ratio(value: float | None) -> str:
    return (
        "" if value is None else f"{value:,.0f}x" if value >= 30 else f"{value:.1f}x" if value >= 1 else f"{value:.2g}x"
    )


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    print("|" + "---|" * len(names))
