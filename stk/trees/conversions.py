"""Other libraries' trees as `Tree`s. They are recognised by their shape, so none of those libraries is imported."""

from collections.abc import Sequence
from typing import Any

from stk.trees.dependencies import Shape, from_spacy
from stk.trees.escapes import unescape
from stk.trees.syntax_trees import from_syntax_node, is_syntax_node
from stk.trees.tree import Tree
from stk.utils.lists import as_list


def _is_nltk_tree(node: Any) -> bool:
    return isinstance(node, list) and hasattr(node, "label")


def _expand_nltk(node: Any) -> tuple[str, Sequence[Any]]:
    if _is_nltk_tree(node):
        return unescape(str(node.label())), node
    if isinstance(node, tuple) and len(node) == 2:  # a chunker's leaf
        word, tag = node
        return unescape(str(tag)), [word]
    return unescape(str(node)), ()


def _expand_stanza(node: Any) -> tuple[str, Sequence[Any]]:
    return unescape(node.label or ""), node.children


def _with_named_root(tree: Tree) -> Tree:
    """Treebanks leave the outermost bracket without a label, and parsers call it ROOT."""
    return tree if tree.label else Tree.from_postorder((*tree.labels[:-1], "ROOT"), tree.arities)


def as_tree(source: Any, shape: Shape = "relation") -> Tree:
    """Convert any kind of tree that stk knows to a `Tree`.

    Parameters
    ----------
    source : object
        A `Tree`, a string of brackets, an NLTK or stanza tree, a spaCy `Doc` or `Span`, a node of Python's `ast`,
        or a tree-sitter node or tree.
    shape : {"relation", "word"}, default="relation"
        What the dependency tree of a spaCy parse is centred on.

    Returns
    -------
    Tree

    Examples
    --------
    >>> as_tree("(NP (D a) (N dog))").leaves()
    ['a', 'dog']
    >>> import ast
    >>> print(as_tree(ast.parse("x + 1", mode="eval").body))
    (BinOp (Name x) Add (Constant 1))
    """
    if isinstance(source, Tree):
        return source
    if isinstance(source, str):
        return Tree.from_string(source)
    if is_syntax_node(source):
        return from_syntax_node(source)
    if hasattr(source, "vocab") and hasattr(source, "sents"):
        return from_spacy(source, shape)
    if _is_nltk_tree(source):
        return _with_named_root(Tree.build(source, _expand_nltk))
    if hasattr(source, "label") and hasattr(source, "children"):
        return _with_named_root(Tree.build(source, _expand_stanza))
    raise TypeError(
        f"{type(source).__name__} {source!r:.60} is not a tree; pass a Tree, a bracketed string, an NLTK or stanza "
        "tree, a spaCy Doc, or an ast or tree-sitter node, or pick one column of each example with kernel.on(column)"
    )


def as_trees(examples: Any) -> list[Tree]:
    """`as_tree` of each item of a list, an array or a column. An error gives the item's position.

    Examples
    --------
    >>> [tree.label for tree in as_trees(["(N dog)", Tree("V", ["barks"])])]
    ['N', 'V']
    """
    trees = []
    for position, example in enumerate(as_list(examples, "tree")):
        try:
            trees.append(example if type(example) is Tree else as_tree(example))
        except (TypeError, ValueError) as error:
            raise type(error)(f"tree {position}: {error}") from None
    return trees
