"""Where large jobs run: in this process, or on the Dask cluster of an enclosing `on_cluster`."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from stk.utils.threads import one_thread

Result = TypeVar("Result")
MISSING_DASK = 'a cluster needs Dask; in the stk folder run: pip install ".[dask]"'
_CONNECT_SECONDS = 10
_TASKS_A_THREAD = 3  # in flight: enough to keep the workers busy, and few enough to bound the memory of results
_KEPT_SENT = 8  # between jobs: enough for a model that answers many batches, and not for a matrix's blocks


@dataclass
class _Cluster:
    client: Any
    sent: dict[int, tuple[Any, Any]] = field(default_factory=dict)  # by id: the object, which keeps it, and its future

    def future_of(self, shared: Any) -> Any:
        """Unlike scattered data, a task's result is made again if its worker dies."""
        if id(shared) not in self.sent:
            self.sent[id(shared)] = shared, self.client.submit(_unwrap, _Opaque(shared), pure=False)
        return self.sent[id(shared)][1]


@dataclass(frozen=True, eq=False)
class Shared:
    """Marks an argument that many tasks have, so that it is sent once."""

    value: Any


class _Opaque:
    """Keeps Dask from searching long lists for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _unwrap(opaque: _Opaque) -> Any:
    return opaque.value


def _run_task(call: _Opaque, *shared: Any) -> Any:
    function, arguments, positions = call.value
    found = dict(zip(positions, shared, strict=True))
    with one_thread():  # Dask runs a task on each core already
        return function(*(found.get(position, argument) for position, argument in enumerate(arguments)))


_current: ContextVar[_Cluster | None] = ContextVar("cluster", default=None)


@contextmanager
def on_cluster(scheduler: Any) -> Iterator[None]:
    """Within this block, Dask's workers do the parsing, the tiles of matrices, Nystroem features and predictions.

    `scheduler` is an address such as "tcp://host:8786", a `distributed` client or cluster, or None for this process.
    """
    with ExitStack() as stack:
        if scheduler is not None and not hasattr(scheduler, "submit"):
            try:
                from distributed import Client

                scheduler = stack.enter_context(Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False))
            except ImportError:
                raise ImportError(MISSING_DASK) from None
            except OSError as error:
                raise OSError(f"no Dask scheduler answers at {scheduler} ({error}); check the address") from None
        stack.callback(_current.reset, _current.set(None if scheduler is None else _Cluster(scheduler)))
        yield


def has_cluster() -> bool:
    return _current.get() is not None


def map_tasks(function: Callable[..., Result], calls: Iterable[tuple[Any, ...]]) -> Iterator[Result]:
    """The function's result for each tuple of arguments, in order."""
    cluster = _current.get()
    if cluster is None:
        yield from (function(*(a.value if isinstance(a, Shared) else a for a in call)) for call in calls)
        return
    cluster.client.wait_for_workers(1)
    window = _TASKS_A_THREAD * max(sum(cluster.client.nthreads().values()), 1)
    running: deque[Any] = deque()
    try:
        for number, call in enumerate(calls):
            shared = {i: cluster.future_of(a.value) for i, a in enumerate(call) if isinstance(a, Shared)}
            task = _Opaque((function, [None if i in shared else a for i, a in enumerate(call)], list(shared)))
            running.append(cluster.client.submit(_run_task, task, *shared.values(), pure=False, priority=-number))
            if len(running) >= window:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        cluster.client.cancel(list(running))
        if len(cluster.sent) > _KEPT_SENT:
            cluster.sent.clear()
