"""Shares a parsing job among threads, processes or a cluster, as its model allows."""

import os
import threading
import time
from collections.abc import Iterator
from functools import partial

import psutil
from joblib.externals.loky import ProcessPoolExecutor

from stk.parsing.analysis import Analysis
from stk.parsing.models import analyse_batch, back_end
from stk.parsing.texts import Text, spelling
from stk.utils.cluster import has_cluster, map_tasks
from stk.utils.threads import Cancelled, run_all, worker_count

_BATCH_CHARACTERS = 12_000
_BATCHES_A_ROUND = 16  # for each thread, between reports of progress
_BATCHES_WORTH_A_PROCESS = 15  # starting one takes about as long as parsing these
_WATCH_SECONDS = 0.2

Parsed = dict[Text, Analysis]


def _batches(texts: list[Text]) -> list[list[Text]]:
    """Texts of like length go together, the longest first, so that all workers finish at about the same time."""
    lengths = {text: len(spelling(text)) for text in texts}
    batches: list[list[Text]] = []
    room = 0
    for text in sorted(texts, key=lengths.__getitem__, reverse=True):
        if room <= 0:
            batches.append([])
            room = _BATCH_CHARACTERS
        batches[-1].append(text)
        room -= lengths[text] + 1
    return batches


def analyse_all(name: str, texts: list[Text], n_jobs: int | None) -> Iterator[Parsed]:
    """The analyses of distinct, prepared texts by the model of this name, some at a time."""
    batches = _batches(texts)
    if has_cluster():
        return map_tasks(analyse_batch, ((name, batch) for batch in batches))
    workers = worker_count(n_jobs)
    parallelism = back_end(name).parallelism
    if parallelism == "threads":
        return _on_threads(name, batches, workers)
    processes = min(workers, len(batches) // _BATCHES_WORTH_A_PROCESS)
    if parallelism == "processes" and processes > 1:
        return _in_processes(name, batches, processes)
    return (analyse_batch(name, batch) for batch in batches)


def _on_threads(name: str, batches: list[list[Text]], threads: int) -> Iterator[Parsed]:
    def job(batch: list[Text], _: Cancelled) -> Parsed:
        return analyse_batch(name, batch)

    size = _BATCHES_A_ROUND * threads
    for start in range(0, len(batches), size):
        results = run_all([partial(job, batch) for batch in batches[start : start + size]], threads)
        yield {text: analysis for parsed in results for text, analysis in parsed.items()}


def _in_processes(name: str, batches: list[list[Text]], processes: int) -> Iterator[Parsed]:
    """The processes end with the job, however it ends."""
    executor = ProcessPoolExecutor(
        processes,
        initializer=_end_with_parent,
        initargs=(os.getpid(),),
        env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"},
    )
    try:
        futures = [executor.submit(analyse_batch, name, batch) for batch in batches]
        for future in futures:
            yield future.result()
    finally:
        executor.shutdown(kill_workers=True)


def _end_with_parent(pid: int) -> None:
    """Watch the parent from a thread, since one that is killed cannot stop its workers."""

    def watch() -> None:
        try:
            parent = psutil.Process(pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_WATCH_SECONDS)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
