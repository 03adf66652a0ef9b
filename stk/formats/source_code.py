"""The functions or files of source code, each with its syntax tree. The code is never run.

Python is parsed by `ast`. The other languages need the ``code`` extra, which holds tree-sitter and their grammars.
"""

import ast
import io
import os
import tokenize
import warnings
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import decode_source, find_spec
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from stk.io.records import Record
from stk.io.text import StrPath, format_suffix, read_lines
from stk.trees.syntax_trees import from_syntax_node, is_comment
from stk.trees.tree import Tree
from stk.utils.checks import check_choice
from stk.utils.errors import argument

UNITS = ("function", "file")
IDENTIFIERS = ("keep", "mask")
_INSTALL = 'in the stk folder run: pip install ".[code]"'
_SKIPPED_FOLDERS = ("node_modules",)


class Language(NamedTuple):
    """A language's file names, the module and function that give its grammar, and its functions' node types."""

    suffixes: tuple[str, ...]
    module: str = ""
    functions: tuple[str, ...] = ()
    grammar: str = "language"


_JAVA_FUNCTIONS = ("method_declaration", "constructor_declaration")
_SCRIPT_FUNCTIONS = (
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "arrow_function",
    "method_definition",
)
LANGUAGES = {
    "python": Language((".py",)),
    "c": Language((".c",), "tree_sitter_c", ("function_definition",)),
    "cpp": Language((".cpp", ".cc", ".cxx", ".h", ".hpp", ".hh", ".hxx"), "tree_sitter_cpp", ("function_definition",)),
    "csharp": Language((".cs",), "tree_sitter_c_sharp", (*_JAVA_FUNCTIONS, "local_function_statement")),
    "go": Language((".go",), "tree_sitter_go", ("function_declaration", "method_declaration")),
    "java": Language((".java",), "tree_sitter_java", _JAVA_FUNCTIONS),
    "javascript": Language((".js", ".mjs", ".cjs", ".jsx"), "tree_sitter_javascript", _SCRIPT_FUNCTIONS),
    "php": Language((".php",), "tree_sitter_php", ("function_definition", "method_declaration"), "language_php"),
    "ruby": Language((".rb",), "tree_sitter_ruby", ("method", "singleton_method")),
    "rust": Language((".rs",), "tree_sitter_rust", ("function_item",)),
    "typescript": Language((".ts", ".mts", ".cts"), "tree_sitter_typescript", _SCRIPT_FUNCTIONS, "language_typescript"),
    "tsx": Language((".tsx",), "tree_sitter_typescript", _SCRIPT_FUNCTIONS, "language_tsx"),
}
_BY_SUFFIX = {suffix: name for name, language in LANGUAGES.items() for suffix in language.suffixes}
SUFFIXES = tuple(_BY_SUFFIX)


class Code(NamedTuple):
    """A function or a file."""

    name: str  # its path, and for a function also its line and its own name
    line: int
    tree: Tree
    node: Any  # of `ast` or tree-sitter
    file_text: bytes  # of the whole file, in UTF-8
    line_starts: list[int]  # within that text


class _Function(NamedTuple):
    line: int
    name: str
    node: Any


@cache
def _grammar(name: str) -> Any:
    language = LANGUAGES[name]
    try:
        grammar = getattr(import_module(language.module), language.grammar)()
        return import_module("tree_sitter").Language(grammar)
    except ImportError:
        raise ImportError(f"reading {name} needs tree-sitter and its grammars; {_INSTALL}") from None


def _parse_python(path: Path, encoding: str | None) -> tuple[Any, bytes]:
    try:
        is_plain = encoding is None and format_suffix(path) == path.suffix.lower()  # not compressed
        text = decode_source(path.read_bytes()) if is_plain else "".join(read_lines(path, encoding))
        with warnings.catch_warnings(action="ignore"):  # about the style of someone else's code
            return ast.parse(text, str(path)), text.encode()
    except (SyntaxError, RecursionError, MemoryError, ValueError) as error:
        raise ValueError(f"{path} is not Python that this version reads ({error}); correct it, or move it") from None


def _parse(path: Path, language: str, encoding: str | None) -> tuple[Any, bytes]:
    """The root of a file's syntax tree, and its text."""
    if language == "python":
        return _parse_python(path, encoding)
    grammar = _grammar(language)
    text = "".join(read_lines(path, encoding)).encode()
    return import_module("tree_sitter").Parser(grammar).parse(text).root_node, text


def _python_functions(module: ast.AST) -> list[_Function]:
    nodes = [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    nodes.sort(key=lambda node: node.lineno)
    return [_Function(node.lineno, node.name, node) for node in nodes]


def _first_field(node: Any, *fields: str) -> Any:
    children = (node.child_by_field_name(field) for field in fields)
    return next((child for child in children if child is not None), None)


def _function_name(function: Any) -> str | None:
    """Its own name, that within C's declarators, or that which JavaScript assigns it to."""
    name = _first_field(function, "name", "declarator")
    if name is None and function.parent.type in ("variable_declarator", "assignment_expression", "pair"):
        name = _first_field(function.parent, "name", "left", "key")
    while name is not None and name.type.endswith("declarator") and name.named_child_count:
        name = _first_field(name, "declarator") or name.named_children[0]
    return None if name is None else " ".join(name.text.decode().split())


def _line(node: Any) -> int:
    row, _ = node.start_point
    return row + 1


def _grammar_functions(root: Any, kinds: tuple[str, ...]) -> list[_Function]:
    """Those with a body. One with no name counts only if it is not within another."""
    functions = []
    waiting = [(root, False)]
    while waiting:
        node, is_within_function = waiting.pop()
        if node.type in kinds and node.child_by_field_name("body") is not None:
            name = _function_name(node)
            if name or not is_within_function:
                functions.append(_Function(_line(node), name or "(anonymous)", node))
            is_within_function = True
        waiting += [(child, is_within_function) for child in reversed(node.named_children)]
    return functions


def _first_error_line(root: Any) -> int:
    node = root
    while True:
        faulty = [child for child in node.children if child.has_error]
        if not faulty:
            return _line(node)
        node = faulty[0]


def _folder_files(folder: Path, language: str | None) -> list[Path]:
    """Those of a language, or of all, outside hidden folders."""
    suffixes = LANGUAGES[language].suffixes if language else SUFFIXES
    if language == "c":
        suffixes += (".h",)
    paths = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _SKIPPED_FOLDERS]
        visible = [Path(parent, name) for name in names if not name.startswith(".")]
        paths += [path for path in visible if path.suffix.lower() in suffixes]
    if not paths:
        raise ValueError(f"{folder} is a folder with no source files ({', '.join(suffixes)}); name a file")
    python = [path for path in paths if path.suffix.lower() == ".py"]
    if python and len(python) < len(paths) and find_spec("tree_sitter") is None:
        warnings.warn(f"only the Python files of {folder} are read; for the others, {_INSTALL}", stacklevel=2)
        return sorted(python)
    return sorted(paths)


def _language_of(path: Path) -> str:
    if format_suffix(path) not in _BY_SUFFIX:
        raise ValueError(f"{path} has no suffix of source code; name its language, as in {argument('format', 'java')}")
    return _BY_SUFFIX[format_suffix(path)]


def read_source(
    path: StrPath,
    *,
    language: str | None = None,
    unit: str | None = None,
    identifiers: str | None = None,
    encoding: str | None = None,
) -> Iterator[Code]:
    """The functions or files of a source file, or of all those under a folder, in the order of their paths.

    Parameters
    ----------
    path : path
        A file or a folder.
    language : str, optional
        A key of `LANGUAGES`. By default each file's suffix decides.
    unit : {"function", "file"}, optional
        What each tree holds. The default is "function".
    identifiers : {"keep", "mask"}, optional
        With "mask" every identifier becomes ``_``. The default is "keep".
    encoding : str, optional
        The files' encoding, if it cannot be detected.

    Yields
    ------
    Code

    Examples
    --------
    >>> _ = Path("shapes.py").write_text("def area(side): return side * side")
    >>> [code.name for code in read_source("shapes.py")]
    ['shapes.py:1 area']
    """
    check_choice("unit", unit or "function", UNITS)
    check_choice("identifiers", identifiers or "keep", IDENTIFIERS)
    source = Path(path)
    errors = []
    is_empty = True
    for file in _folder_files(source, language) if source.is_dir() else [source]:
        file_language = language or _language_of(file)
        root, text = _parse(file, file_language, encoding)
        if getattr(root, "has_error", False):
            errors.append(f"{file}, line {_first_error_line(root)}")
        line_starts = list(accumulate(map(len, text.splitlines(keepends=True)), initial=0))
        for line, name, node in _units(file, root, file_language, unit):
            is_empty = False
            tree = from_syntax_node(node, masks_identifiers=identifiers == "mask")
            yield Code(name, line, tree, node, text, line_starts)
    if errors:
        # C's macros defeat any grammar, and one student's missing brace should not stop a whole class's comparison.
        others = f" and in {len(errors) - 1} more files" if len(errors) > 1 else ""
        warnings.warn(f"there is a syntax error in {errors[0]}{others}; the code around it is read", stacklevel=2)
    if is_empty:
        raise ValueError(f"{source} has no functions; to read whole files, use {argument('unit', 'file')}")


def _units(file: Path, root: Any, language: str, unit: str | None) -> list[_Function]:
    """The whole file, or each of its functions, under the name that is shown."""
    if unit == "file":
        return [_Function(1, str(file), root)]
    if language == "python":
        functions = _python_functions(root)
    else:
        functions = _grammar_functions(root, LANGUAGES[language].functions)
    return [function._replace(name=f"{file}:{function.line} {function.name}") for function in functions]


@lru_cache(maxsize=1)  # a file's functions come one after another
def _python_comments(text: bytes) -> list[tuple[int, bytes]]:
    """Each comment's line number and text."""
    tokens = tokenize.generate_tokens(io.StringIO(text.decode()).readline)
    return [(token.start[0], token.string.encode()) for token in tokens if token.type == tokenize.COMMENT]


def comment_spans(code: Code) -> list[tuple[int, int]]:
    """The first byte of each comment in a function or around it, and the byte after the comment."""
    spans = []
    if isinstance(code.node, ast.AST):
        for line, comment in _python_comments(code.file_text):
            start = code.file_text.rindex(comment, code.line_starts[line - 1], code.line_starts[line])
            spans.append((start, start + len(comment)))
        return spans
    waiting = [code.node]
    while waiting:
        node = waiting.pop()
        if is_comment(node):
            spans.append((node.start_byte, node.end_byte))
        waiting += node.named_children
    return spans


def source_records(path: StrPath, *, unit: str | None = None, **settings: Any) -> Iterator[Record]:
    """A row for each function or file. The settings are those of `read_source`."""
    for code in read_source(path, unit=unit, **settings):
        yield Record(code.line, code.name, None, {unit or "function": code.name, "tree": code.tree}, "tree")
