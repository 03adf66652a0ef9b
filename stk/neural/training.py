"""The former names of the training loop, until nothing uses them."""

from typing import Any

from stk.neural.inputs import Schedule, Targets
from stk.neural.objectives import train_classifier
from stk.neural.packing import pack_network, unpack_network
from stk.neural.running import class_logits

__all__ = ["Targets", "class_logits", "pack_network", "train", "unpack_network"]


def train(build: Any, inputs: Any, targets: Any, *, epochs: int, refines: bool = False, **options: Any) -> Any:
    schedule = Schedule(epochs, 3e-4 if refines else 1e-3)
    return train_classifier(build, inputs, targets, schedule, by_accuracy=not refines, **options)
