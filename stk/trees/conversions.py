"""Other libraries' trees as `Tree`s. They are recognised by their shape, so none of those libraries is imported."""

import ast
from collections.abc import Sequence
from typing import Any

from stk.trees.dependencies import Shape, from_spacy
from stk.trees.escapes import unescape
from stk.trees.tree import Tree
from stk.utils.lists import as_list


def _expand_nltk(node: Any) -> tuple[str, Sequence[Any]]:
    if isinstance(node, tuple) and len(node) == 2:  # a chunker's (word, tag)
        return unescape(str(node[1])), [node[0]]
    return (
        (unescape(str(node.label())), node)
        if isinstance(node, list) and hasattr(node, "label")
        else (unescape(str(node)), ())
    )


def _expand_stanza(node: Any) -> tuple[str, Sequence[Any]]:
    return unescape(node.label or ""), node.children


def _expand_python(node: Any) -> tuple[str, Sequence[Any]]:
    if isinstance(node, tuple):
        return node
    if isinstance(node, ast.Constant):
        return "Constant", [repr(node.value)]
    if not isinstance(node, ast.AST):
        return str(node), ()
    # A list keeps its field's name, or `body` and `orelse` would run together. `ctx` follows from the position.
    return type(node).__name__, [
        (name, value) if isinstance(value, list) else value
        for name, value in ast.iter_fields(node)
        if name != "ctx" and value is not None and value != []
    ]


def as_tree(source: Any, shape: Shape = "relation") -> Tree:
    """A `Tree` from brackets, an NLTK or stanza tree, a Python `ast` node, or a spaCy `Doc` or `Span`.

    `shape` is "relation" or "word", for the centre of spaCy's dependency trees.
    """
    if isinstance(source, Tree):
        return source
    if isinstance(source, str):
        return Tree.from_string(source)
    if isinstance(source, ast.AST):
        return Tree.build(source, _expand_python)
    if hasattr(source, "vocab") and hasattr(source, "sents"):
        return from_spacy(source, shape)
    if not hasattr(source, "label") or not (isinstance(source, list) or hasattr(source, "children")):
        raise TypeError(
            f"{type(source).__name__} {source!r:.60} is not a tree; pass a Tree, a bracketed string, an NLTK or "
            "stanza tree, a spaCy Doc or an ast node, or pick one column of each example with kernel.on(column)"
        )
    tree = Tree.build(source, _expand_nltk if isinstance(source, list) else _expand_stanza)
    return tree if tree.label else Tree.from_postorder((*tree.labels[:-1], "ROOT"), tree.arities)


def as_trees(examples: Any) -> list[Tree]:
    trees = []
    for position, example in enumerate(as_list(examples, "tree")):
        try:
            trees.append(example if type(example) is Tree else as_tree(example))
        except (TypeError, ValueError) as error:
            raise type(error)(f"tree {position}: {error}") from None
    return trees
