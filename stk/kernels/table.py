"""stk's own kernels, found in the table of public names, ``stk/__init__.pyi``.

A kernel that has a line there can be saved in a model file. If it has a `short_name`, the commands offer it too.
"""

from functools import cache
from importlib import import_module
from pathlib import Path

from stk.kernels.base import Column, Kernel, Power, Product, Sum
from stk.kernels.sums import Constant
from stk.utils.lazy import stub_modules

_MADE_BY_OPERATORS = (Column, Constant, Power, Product, Sum)


@cache
def kernel_classes() -> dict[str, type[Kernel]]:
    """Each kernel class by its name."""
    classes: dict[str, type[Kernel]] = {kind.__name__: kind for kind in _MADE_BY_OPERATORS}
    package_file = Path(__file__).parents[1] / "__init__.py"
    for name, module in stub_modules(str(package_file)).items():
        if not module.startswith("stk.kernels."):
            continue
        public = getattr(import_module(module), name)
        if isinstance(public, type) and issubclass(public, Kernel) and public is not Kernel:
            classes[name] = public
    return classes


def short_names() -> dict[str, type[Kernel]]:
    """The classes that the commands offer, by their short names."""
    return {kind.short_name: kind for kind in kernel_classes().values() if kind.short_name}
