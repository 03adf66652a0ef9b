"""Where large jobs run: in this process, or on the Dask cluster of an enclosing `on_cluster`."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, TypeVar

from stk.utils.checks import check_positive
from stk.utils.errors import parameter
from stk.utils.threads import one_thread

Result = TypeVar("Result")
_CONNECT_SECONDS = 10
_POLL_SECONDS = 1
_TASKS_A_THREAD = 3  # in flight: enough to keep the workers busy, and few enough to bound the memory of results
_LEAST_TASKS = 8  # in flight, so that an adaptive cluster sees work to grow for
_KEPT_SENT = 8  # between jobs: enough for a model that answers many batches, and not for a matrix's blocks


def import_dask_extra(module: str, purpose: str) -> Any:
    """A module of the ``dask`` extra, or an error that says how to install it."""
    try:
        return import_module(module)
    except ImportError:
        raise ImportError(f'{purpose} needs {module}; in the stk folder run: pip install ".[dask]"') from None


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
    function, arguments, shared_positions = call.value
    arguments = list(arguments)
    for position, value in zip(shared_positions, shared, strict=True):
        arguments[position] = value
    with one_thread():  # Dask runs a task on each core already
        return function(*arguments)


@dataclass
class _Cluster:
    client: Any
    timeout: float
    sent: dict[int, tuple[Any, Any]] = field(default_factory=dict)  # by id: the object, which keeps it, and its future

    def future_of(self, shared: Any) -> Any:
        """Unlike scattered data, a task's result is made again if its worker dies."""
        if id(shared) not in self.sent:
            future = self.client.submit(_unwrap, _Opaque(shared), pure=False)
            self.sent[id(shared)] = (shared, future)
        return self.sent[id(shared)][1]

    def submit(self, function: Callable[..., Any], call: tuple[Any, ...], priority: int) -> Any:
        positions = [position for position, argument in enumerate(call) if isinstance(argument, Shared)]
        futures = [self.future_of(call[position].value) for position in positions]
        arguments = [None if isinstance(argument, Shared) else argument for argument in call]
        task = _Opaque((function, arguments, positions))
        return self.client.submit(_run_task, task, *futures, pure=False, priority=priority)

    def window(self) -> int:
        """How many tasks to keep in flight."""
        return max(_TASKS_A_THREAD * sum(self.client.nthreads().values()), _LEAST_TASKS)

    def result(self, future: Any) -> Any:
        """Wait for as long as the cluster has a worker, or has had none for less than `timeout`."""
        last_worker_seen = time.monotonic()
        while True:
            try:
                return future.result(timeout=_POLL_SECONDS)
            except TimeoutError:
                if future.done():
                    return future.result()
            if self.client.nthreads():
                last_worker_seen = time.monotonic()
            elif time.monotonic() - last_worker_seen > self.timeout:
                raise TimeoutError(
                    f"the Dask cluster has had no worker for {self.timeout:g} seconds; start one, "
                    f"or raise {parameter('timeout')} if they are slow to start"
                )


_current: ContextVar[_Cluster | None] = ContextVar("cluster", default=None)


def _connect(scheduler: Any) -> Any:
    distributed = import_dask_extra("distributed", "a cluster")
    try:
        return distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise OSError(f"no Dask scheduler answers at {scheduler} ({error}); check the address") from None


@contextmanager
def on_cluster(scheduler: Any, *, timeout: float = 60) -> Iterator[None]:
    """Within this block, Dask's workers do the parsing, the blocks of matrices, Nystroem features and predictions.

    Parameters
    ----------
    scheduler : str, distributed.Client, cluster or None
        An address such as "tcp://host:8786", a client or a cluster. With None the work stays in this process.
    timeout : float, default=60
        For how many seconds a job waits while the cluster has no worker, before it raises `TimeoutError`.
        Its tasks are submitted first, so that an adaptive cluster starts workers for them.

    Examples
    --------
    >>> from stk import SubsetTreeKernel, on_cluster
    >>> scheduler = None  # or an address
    >>> with on_cluster(scheduler):
    ...     SubsetTreeKernel().gram(["(N dog)", "(N cat)"]).shape
    (2, 2)
    """
    check_positive("timeout", timeout)
    with ExitStack() as stack:
        cluster = None
        if scheduler is not None:
            is_client = hasattr(scheduler, "submit")
            client = scheduler if is_client else stack.enter_context(_connect(scheduler))
            cluster = _Cluster(client, timeout)
        token = _current.set(cluster)
        stack.callback(_current.reset, token)
        yield


def has_cluster() -> bool:
    """Whether the caller is within `on_cluster`."""
    return _current.get() is not None


def map_tasks(function: Callable[..., Result], calls: Iterable[tuple[Any, ...]]) -> Generator[Result, None, None]:
    """The function's result for each tuple of arguments, in order."""
    cluster = _current.get()
    if cluster is None:
        for call in calls:
            yield function(*(argument.value if isinstance(argument, Shared) else argument for argument in call))
        return
    running: deque[Any] = deque()
    window = cluster.window()
    try:
        for number, call in enumerate(calls):
            running.append(cluster.submit(function, call, priority=-number))
            if number % window == window - 1:
                window = cluster.window()  # workers come and go
            while len(running) >= window:
                yield cluster.result(running[0])
                running.popleft()
        while running:
            yield cluster.result(running[0])
            running.popleft()
    finally:
        cluster.client.cancel(list(running))
        if len(cluster.sent) > _KEPT_SENT:
            cluster.sent.clear()
