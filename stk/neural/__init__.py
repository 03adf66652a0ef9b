"""Plain torch modules, and the one loop that trains them.

Importing torch takes seconds, so this is the one place that defers it: ``from stk import neural`` is free, and
``neural.train_network`` imports what it needs when it is first used. ``__init__.pyi`` lists the names.
"""

from importlib import import_module
from typing import Any

from stk.utils.lazy import stub_modules

_MODULES = stub_modules(__file__)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
