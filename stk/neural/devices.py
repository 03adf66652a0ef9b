"""Where a network runs, and torch's global settings while it does."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import nn

from stk.utils.threads import worker_count


def best_device() -> torch.device:
    """The GPU if it works. One can be listed and yet be busy, full, or too old for this build of torch."""
    if torch.cuda.is_available():
        try:
            torch.ones(1, device="cuda").add(1).item()
            return torch.device("cuda", torch.cuda.current_device())
        except (AssertionError, RuntimeError):
            pass
    return torch.device("cpu")


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch within this block, and leave the program's own random numbers as they were."""
    is_gpu = device.type == "cuda"
    with torch.random.fork_rng([device.index] if is_gpu else []):
        torch.default_generator.manual_seed(seed)
        if is_gpu:
            torch.cuda.manual_seed(seed)
        yield


@contextmanager
def _setting(owner: Any, name: str, value: Any) -> Iterator[None]:
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


def _hold_full_precision(device: torch.device, stack: ExitStack) -> None:
    """With TF32 or bfloat16 products, a score would depend on its batch in the third digit."""
    backends = torch.backends
    is_gpu = device.type == "cuda"
    if is_gpu:
        stack.enter_context(_setting(backends.cudnn, "deterministic", True))
    if not hasattr(backends, "fp32_precision"):  # before torch 2.9; afterwards the two ways must not be mixed
        if is_gpu:
            stack.enter_context(_setting(backends.cudnn, "allow_tf32", False))
        return
    if backends.fp32_precision != "none":
        stack.enter_context(_setting(backends, "fp32_precision", "ieee"))
    library = backends.cudnn if is_gpu else backends.mkldnn
    for operation in (library.conv, library.rnn, backends.cuda.matmul if is_gpu else library.matmul):
        if operation.fp32_precision not in ("none", "ieee"):
            stack.enter_context(_setting(operation, "fp32_precision", "ieee"))


@contextmanager
def running_on(device: torch.device, network: nn.Module, n_jobs: int | None) -> Iterator[None]:
    """Between calls a network rests on the CPU, so that it can be pickled for any machine."""
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(worker_count(n_jobs))
        _hold_full_precision(device, stack)
        stack.callback(network.cpu)
        network.to(device)
        yield
