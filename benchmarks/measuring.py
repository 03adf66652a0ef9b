"""Timing, and tables in Markdown."""

import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

# Linux's own record of the peak, since `ru_maxrss` starts from the parent's.
_MEASURED = """
import re, time
def _bytes(name): return 1024 * int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
{setup}
_before, _started = _bytes("VmRSS"), time.perf_counter()
{work}
print("\\n", time.perf_counter() - _started, _bytes("VmHWM"), _bytes("VmHWM") - _before)
"""


class Used(NamedTuple):
    """What a piece of work took."""

    seconds: float
    peak: float  # bytes
    grown: float  # bytes above those after the setup


def in_process(setup: str, work: str, *arguments: Any) -> Used:
    """Run code in a new Python, on Linux."""
    command = [sys.executable, "-c", _MEASURED.format(setup=setup, work=work), *map(str, arguments)]
    return Used(*map(float, subprocess.check_output(command).splitlines()[-1].split()))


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
    """A time to three figures, with its unit."""
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def ratio(value: float | None) -> str:
    """A factor to the figures that matter, or nothing for None."""
    if value is None:
        return ""
    if value >= 30:
        return f"{value:,.0f}x"
    if value >= 2:
        return f"{value:.1f}x"
    return f"{value:.2f}x" if value >= 1 else f"{value:.2g}x"


def row(*cells: object) -> None:
    """Print one row of a table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names: str) -> None:
    """Begin a table."""
    print()
    row(*names)
    print("|" + "---|" * len(names))
