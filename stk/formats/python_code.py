"""The functions of Python source files, as rows with a tree each."""

import ast
import warnings
from collections.abc import Iterator
from pathlib import Path

from stk.io.records import Record
from stk.trees.conversions import as_tree


def _functions(path: Path) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about the style of someone else's code
            module = ast.parse(path.read_bytes(), str(path))
    except (SyntaxError, RecursionError, MemoryError, ValueError) as error:
        raise ValueError(f"{path} is not Python that this version reads ({error}); correct it, or move it") from None
    functions = [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    return sorted(functions, key=lambda function: function.lineno)


def function_records(source: Path) -> Iterator[Record]:
    """Those of one file, or of all under a folder, hidden folders apart."""
    visible = (path for path in source.rglob("*.py") if not any(p[0] == "." for p in path.relative_to(source).parts))
    paths = sorted(visible) if source.is_dir() else [source]
    if not paths:
        raise ValueError(f"{source} is a folder with no Python files; name a file")
    for path in paths:
        for function in _functions(path):
            name = f"{path}:{function.lineno} {function.name}"
            yield Record(function.lineno, name, None, {"function": name, "tree": as_tree(function)}, "tree")
