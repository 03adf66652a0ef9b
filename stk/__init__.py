"""Tree kernels for scikit-learn, and the question-answering systems built on them."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from stk.utils.lazy import stub_modules

_MODULES = stub_modules(__file__)
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("semantic-tree-kernel")
    if name not in _MODULES:
        raise AttributeError(f"module 'stk' has no attribute {name!r}")
    if find_spec("stk._kernel") is None:
        raise ImportError(
            f"the stk in {__path__[0]} is source that has not been built; "
            "run `pip install -e .` in the clone, or start Python in another folder"
        )
    globals()[name] = getattr(import_module(_MODULES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
