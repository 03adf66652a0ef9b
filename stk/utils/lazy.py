"""Names that are imported on first use, so that a program pays only for the libraries that it needs."""

import ast
from pathlib import Path


def stub_modules(package_file: str) -> dict[str, str]:
    """The module of each name that a package's ``__init__.pyi`` imports.

    The stub is the one table of those names: type checkers and editors read it too.
    """
    stub = ast.parse(Path(package_file).with_suffix(".pyi").read_bytes())
    imports = [statement for statement in stub.body if isinstance(statement, ast.ImportFrom)]
    return {alias.name: str(statement.module) for statement in imports for alias in statement.names}
