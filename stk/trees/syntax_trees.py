"""The syntax trees of Python's `ast` and of tree-sitter as `Tree`s, and where their nodes stand in the source.

tree-sitter's nodes are recognised by their shape, so it is not imported.
"""

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from stk.trees.tree import Tree

Expansion = tuple[str, Sequence[Any]]  # a node's label and children
MASK = "_"  # stands for every masked identifier
_PUNCTUATION = frozenset("()[]{};,.\"'`\n\0")  # the tree's shape says what these do
_OTHER_IDENTIFIERS = ("name", "constant", "label_name", "instance_variable", "class_variable", "global_variable")


def is_syntax_node(source: Any) -> bool:
    """Whether this is a node of `ast`, or a node or tree of tree-sitter."""
    return isinstance(source, ast.AST) or hasattr(getattr(source, "root_node", source), "named_children")


def _expand_python(masks: bool, node: Any) -> Expansion:
    if isinstance(node, tuple):
        return node
    if isinstance(node, ast.Constant):
        return "Constant", [(repr(node.value), ())]
    if masks and isinstance(node, str):  # outside constants, every string is an identifier
        return MASK, ()
    if not isinstance(node, ast.AST):
        return str(node), ()
    # A list keeps its field's name, or `body` and `orelse` would run together. `ctx` follows from the position.
    return type(node).__name__, [
        (name, value) if isinstance(value, list) else value
        for name, value in ast.iter_fields(node)
        if name != "ctx" and value is not None and value != []
    ]


def is_comment(node: Any) -> bool:
    """Whether a named node of tree-sitter is a comment."""
    return node.type.endswith("comment")


def _matters(node: Any) -> bool:
    if node.is_missing:  # the parser made it up, to get past an error
        return False
    if node.is_named:
        return not is_comment(node)
    return node.type not in _PUNCTUATION


def _expand_tree_sitter(masks: bool, node: Any) -> Expansion:
    if isinstance(node, str):
        return node, ()
    kind = node.type
    if not node.is_named:  # a keyword or an operator
        return kind, ()
    if node.child_count and kind != "string_content":  # whose children are only its escapes
        children = [child for child in node.children if _matters(child)]
        if children and not any(child.is_named for child in children):  # keywords alone, such as "unsigned int"
            return "_".join(child.type for child in children), ()
        return kind, children
    if masks and (kind.endswith(("identifier", "identifier_pattern")) or kind in _OTHER_IDENTIFIERS):
        return kind, [MASK]
    text = (node.text or b"").decode("utf-8", "replace").strip()
    return kind, [text] if text else ()


def _root_and_expansion(source: Any, masks: bool) -> tuple[Any, Callable[[Any], Expansion]]:
    if isinstance(source, ast.AST):
        return source, partial(_expand_python, masks)
    return getattr(source, "root_node", source), partial(_expand_tree_sitter, masks)


def from_syntax_node(source: Any, *, masks_identifiers: bool = False) -> Tree:
    """A syntax tree without its comments and punctuation. Identifiers and literals are leaves.

    Parameters
    ----------
    source : ast.AST, tree_sitter.Node or tree_sitter.Tree
        The root of the tree.
    masks_identifiers : bool, default=False
        Whether every identifier becomes ``_``, so that renaming changes nothing.

    Returns
    -------
    Tree

    Examples
    --------
    >>> print(from_syntax_node(ast.parse("size + 1", mode="eval").body, masks_identifiers=True))
    (BinOp (Name _) Add (Constant 1))
    """
    return Tree.build(*_root_and_expansion(source, masks_identifiers))


def source_spans(source: Any, line_starts: Sequence[int]) -> list[tuple[int, int] | None]:
    """For each node of `from_syntax_node`'s tree, in post-order, its first byte in the source and the byte after it.

    `line_starts` has the first byte of each line, in UTF-8. A node that has no place of its own gets None.
    """
    root, expand = _root_and_expansion(source, masks=False)
    spans: list[tuple[int, int] | None] = []
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if hasattr(node, "start_byte"):
            spans.append((node.start_byte, node.end_byte))
        elif hasattr(node, "end_col_offset"):
            start = line_starts[node.lineno - 1] + node.col_offset
            spans.append((start, line_starts[node.end_lineno - 1] + node.end_col_offset))
        else:
            spans.append(None)
        _, children = expand(node)
        waiting.extend(children)
    return spans[::-1]
