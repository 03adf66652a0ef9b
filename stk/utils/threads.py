"""Runs pieces of compiled work on threads, and stops them all at Ctrl-C or the first error."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from numbers import Integral
from typing import TypeVar

import joblib

Result = TypeVar("Result")
Cancelled = Callable[[], bool]
Job = Callable[[Cancelled], Result]

_cores = cache(joblib.cpu_count)  # which reads several files each time
_is_single = ContextVar("is_single", default=False)


@contextmanager
def one_thread() -> Iterator[None]:
    """Within this block, whatever `n_jobs` says."""
    token = _is_single.set(True)
    try:
        yield
    finally:
        _is_single.reset(token)


def worker_count(n_jobs: int | None) -> int:
    """As in scikit-learn: -1 is every core, -2 all but one, and None is one unless joblib is configured."""
    if n_jobs is None:
        return joblib.effective_n_jobs(None)
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be a number of threads, or -1 for all cores, not {n_jobs!r}")
    if n_jobs > 0:
        return int(n_jobs)
    return max(1, _cores() + 1 + int(n_jobs))


def run_all(jobs: Sequence[Job[Result]], threads: int) -> list[Result]:
    """The jobs' results, in order. Each job is given a function that says whether it should stop.

    joblib's own threads poll every 10 ms, which is a tenth of a whole matrix, and cannot be cancelled.
    """
    if threads == 1 or len(jobs) <= 1 or _is_single.get():
        return [job(lambda: False) for job in jobs]
    stop = threading.Event()
    with ThreadPoolExecutor(min(threads, len(jobs))) as pool:
        try:
            futures = [pool.submit(job, stop.is_set) for job in jobs]
            pending = set(futures)
            while pending:
                # On Windows only a wait with a timeout notices Ctrl-C.
                done, pending = wait(pending, timeout=0.1, return_when="FIRST_EXCEPTION")
                for future in done:
                    future.result()
            return [future.result() for future in futures]
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
