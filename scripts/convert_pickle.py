"""Converts a `TreeKernelSVC` that stk 0.2 pickled into a model file.

    python -m scripts.convert_pickle OLD.pickle NEW.stk

Version 0.2 could not save a model over several columns, and its classes have moved since. A pickle can run any
code, so convert only files that you trust. This script builds nothing but the objects that such a model holds.
"""

import argparse
import pickle
from pathlib import Path
from typing import Any

import stk
from stk.classify.migration import migrate_svc
from stk.io.outputs import check_outputs
from stk.kernels.table import kernel_classes

_DATA_PACKAGES = ("numpy", "scipy", "pandas", "pyarrow", "sklearn", "nltk", "gensim", "collections", "pathlib")
_DATA_TYPES = ("slice", "set", "frozenset", "range", "list", "dict", "tuple", "bytearray", "complex", "object")


class _Attributes:
    """Stands for one of the old classes that held a fitted model's state."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments


class _OldSVC(_Attributes):
    """Stands for the old `TreeKernelSVC`."""


def _tree_attribute(owner: Any, name: str) -> Any:
    if owner is not stk.Tree or name != "from_postorder":
        raise pickle.UnpicklingError(f"it calls {name} of {owner!r}, which a TreeKernelSVC does not")
    return stk.Tree.from_postorder


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("stk."):
            known = {"Tree": stk.Tree, "TreeKernelSVC": _OldSVC, "Machine": _Attributes, "KeptExamples": _Attributes}
            known |= kernel_classes()
            if name in known:
                return known[name]
        elif (module, name) == ("builtins", "getattr"):
            return _tree_attribute
        elif module.partition(".")[0] in _DATA_PACKAGES or (module == "builtins" and name in _DATA_TYPES):
            return super().find_class(module, name)
        raise pickle.UnpicklingError(f"it holds {module}.{name}, which a model file cannot")


def convert(path: Path) -> stk.TreeKernelSVC:
    """The model that a pickle of stk 0.2 holds, as one of today's."""
    with path.open("rb") as file:
        old: Any = _Unpickler(file).load()
    if not isinstance(old, _OldSVC) or "machine_" not in vars(old):
        raise pickle.UnpicklingError("it is not a fitted TreeKernelSVC of stk 0.2")
    attributes = vars(old)
    kernel, examples = attributes["kept_"]["tree"].arguments
    state = {
        "C": attributes["C"],
        "class_weight": attributes["class_weight"],
        "landmarks": attributes["landmarks_"],
        "classes": attributes["classes_"].tolist(),
        "machine": vars(attributes["machine_"]),
        "sharpness": attributes["sharpness_"],
        "support_codes": attributes["support_codes_"],
    }
    parameters, fitted = migrate_svc(state, kernel, examples)
    model = stk.TreeKernelSVC(**parameters)
    model._unpack_fitted(fitted)
    return model


def main(arguments: list[str] | None = None) -> None:
    """Convert the file that the command line names."""
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("pickle", type=Path, help="written by pickle.dump; for joblib's, dump it again with stk 0.2")
    options.add_argument("out", type=Path, help="the model file to write, for stk.load")
    args = options.parse_args(arguments)
    try:
        check_outputs([args.out], [args.pickle])
        convert(args.pickle).save(args.out)
    except (OSError, EOFError, TypeError, ValueError, pickle.UnpicklingError) as error:
        options.exit(1, f"cannot convert {args.pickle}: {error}\n")
    print(f"Wrote {args.out}. Read it with stk.load.")


if __name__ == "__main__":
    main()
