"""Trees in Penn brackets, among the comments and markup that treebanks put between them."""

import re
import warnings
from collections.abc import Iterable, Iterator

from stk.formats.source import Source, share
from stk.io.records import Record
from stk.trees.rewrites import Node, strip_annotations
from stk.trees.tree import Tree, trees_in
from stk.utils.errors import argument

SENTIMENT_NODE = "X"  # the label of every phrase of a sentiment treebank, once its score is removed
_CHARACTERS_AT_ONCE = 1 << 20

# Either nested brackets at once, or a line that is one bracket; "(Optional) What is it?" is neither.
_STARTS_TREE = re.compile(r"\s*\((?:\s*+[^\s()]*+\s*+\(|[^\n]*\)[ \t]*(?:\n|$))")
_NESTED_CATEGORIES = re.compile(r"\s*\(\s*(?:[A-Z0-9][^\s()]*\s*)?\(\s*[A-Z0-9][^\s()]*[\s(]")
_NESTED_LINE = re.compile(r"\(\s*+[^\s()]*+\s*+\(.*\)$")
_ROOT_ALONE = re.compile(r"\s*\(\s*[A-Z][A-Z0-9-]*\s*$")
_TREE_AND_CELL = re.compile(r"\)\t+[^\s()]")  # a row of a table
_TAGGED_WORD = re.compile(r"\([A-Z][^\s()]* [^\s()]+\)")
# Between trees: comments, the Penn Treebank's banner and rules, and lines of SGML with no tree in them.
_NOTE = re.compile(r"\s*(?:[;#%]|//|\*x\*|={5}|<[^<>]*>(?!\s*(?:<[^<>]*>\s*)*\())")
_BLOCK_ENDS = {"/*": "*/", "/~*": "*~/"}  # CorpusSearch's comments
_LEADING_TAGS = re.compile(r"(?:\s*<[^<>]*>)+")
_TRAILING_TAGS = re.compile(r"(?:\s*</[^<>()]*>)+\s*")

_NOT_SYNTAX = ("CODE", "ID", "METADATA")  # in the Penn Parsed Corpora of Historical English and their relatives
_TRACE = re.compile(r"\*(?:T|ICH|EXP|RNR|PPA|NOT|OP|PRO|U|pro|con|exp|arb|\?)\*(?:-\d+)?|\*-\d+")
_MAY_BE_EMPTY = re.compile(r"(?:C|W?(?:N|P|Q|V|ADJ|ADV|X)P|WH[A-Z]+P|IP|CP|S|SBAR)(?:[-=].*)?")


def looks_like_tree(text: str) -> bool:
    """Whether a text begins as a tree in brackets does.

    Examples
    --------
    >>> looks_like_tree("(N dog)"), looks_like_tree("(Optional) What is it?")
    (True, False)
    """
    return bool(_STARTS_TREE.match(text))


def is_parse_tree(text: str) -> bool:
    """Whether a text is unmistakably a parse tree, or its first line, and not a remark in brackets.

    Examples
    --------
    >>> is_parse_tree("(S (N dog))"), is_parse_tree("(see above (or below))")
    (True, False)
    """
    if not _NESTED_CATEGORIES.match(text):
        return False
    return text.rstrip().endswith(")") or text.count("(") > text.count(")")


def _block_end(line: str) -> str | None:
    """The mark that ends the comment which this line begins, if it begins one."""
    return next((end for start, end in _BLOCK_ENDS.items() if line.lstrip().startswith(start)), None)


def _tree_lines(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each line without what lies between trees, and whether every bracket is closed at its end."""
    depth = 0
    block_end = None
    for line in lines:
        is_between_trees = depth <= 0 and (block_end is not None or not line.startswith("("))
        if is_between_trees:
            block_end = block_end or _block_end(line)
            if block_end or _NOTE.match(line):
                if block_end and block_end in line:
                    block_end = None
                yield "\n", True
                continue
            if tags := _LEADING_TAGS.match(line):
                line = line[tags.end() :].rjust(len(line))  # columns keep their numbers
        depth = max(depth, 0) + line.count("(") - line.count(")")
        if depth <= 0 and "</" in line:
            tree, bracket, rest = line.rpartition(")")
            if _TRAILING_TAGS.fullmatch(rest):
                line = f"{tree}{bracket}\n"
        yield line, depth <= 0


def is_treebank(source: Source) -> bool:
    """Whether the input is mostly brackets."""
    if source.is_stream:  # where a tree that takes one line is read as a line
        line = source.first_line
        is_open = line.count("(") > line.count(")")
        return is_open and not source.line_by_line and (is_parse_tree(line) or bool(_ROOT_ALONE.match(line)))
    lines = [line.strip() for line, _ in _tree_lines(source.glance) if line.strip()]
    if not lines or share(_TREE_AND_CELL.search, lines) > 0.5:
        return False
    if share(is_parse_tree, lines) > 0.25:
        return True
    is_bracketed = share(lambda line: line.startswith("(") or line.endswith(")"), lines)
    is_opened = lines[0].startswith("(") and lines[0].count("(") > lines[0].count(")")
    if is_opened and share(_TAGGED_WORD.search, lines) > 0.25:
        return True
    if is_opened or _NESTED_LINE.match(lines[0]):
        return is_bracketed > 0.5 and lines[-1].count(")") > 0
    return all(line.startswith("(") and line.endswith(")") for line in lines)


def _trees(source: Source) -> Iterator[Tree]:
    """Reads a part at a time, cut where every bracket is closed."""
    enough = 0 if source.is_stream else _CHARACTERS_AT_ONCE
    part: list[str] = []
    first_line = 1
    size = 0
    for line, is_closed in _tree_lines(source.lines()):
        part.append(line)
        size += len(line)
        if is_closed and size > enough:
            yield from trees_in("".join(part), source.name, first_line)
            first_line += len(part)
            part = []
            size = 0
    yield from trees_in("".join(part), source.name, first_line)


def tree_record(number: int, tree: Tree, label: str | None = None) -> Record:
    """The record of a file's tree."""
    fields = {"tree": tree} if label is None else {"label": label, "tree": tree}
    return Record(number, "", label, fields, "tree", unit="tree")


def _has_scores(tree: Tree) -> bool:
    return all(label.isdecimal() for label, arity in zip(tree.labels, tree.arities, strict=True) if arity)


def records(source: Source) -> Iterator[Record]:
    """Each tree, as it is."""
    for number, tree in enumerate(_trees(source), 1):
        if number == 1 and source.options.format is None and tree.label.isdecimal() and _has_scores(tree):
            advice = f"to take each root's as the label and remove them all, use {argument('format', 'sst')}"
            message = f"the trees of {source.name} have a score at every node; {advice}"
            if source.needs_labels:
                raise ValueError(message)
            warnings.warn(message, stacklevel=2)
        if source.needs_labels:
            raise ValueError(
                f"{source.name}: tree {number} has no label; give a table of trees and labels, "
                "or a file of SVM-Light-TK or KeLP"
            )
        yield tree_record(number, tree)


def sentiment_records(source: Source) -> Iterator[Record]:
    """The Stanford Sentiment Treebank's trees. The root's score is the label, and no node keeps its own."""
    for number, tree in enumerate(_trees(source), 1):
        nodes = zip(tree.labels, tree.arities, strict=True)
        labels = [SENTIMENT_NODE if arity else label for label, arity in nodes]
        yield tree_record(number, Tree.from_postorder(labels, tree.arities), tree.label)


def stripped(tree: Tree) -> Tree | None:
    """A treebank's tree as a parser would give it, or None if it holds no words, as a page number's does not.

    Examples
    --------
    >>> print(stripped(Tree.from_string("( (IP-MAT (NP-SBJ *con*) (VBD came)) (ID A,1))")))
    (ROOT (IP (VBD came)))
    """

    may_have_notes = any(label in _NOT_SYNTAX or label == "0" or label.startswith("*") for label in tree.labels)
    if may_have_notes:
        words = tree.fold(_without_notes)
        if words is None:
            return None
        tree = Tree.build(words, lambda node: node)
    return strip_annotations(tree)


def _without_notes(label: str, children: list[Node | None]) -> Node | None:
    kept = [child for child in children if child is not None]
    if label == "ROOT":
        kept = [child for child in kept if child.label not in _NOT_SYNTAX]
    node = Node(label, kept)
    if children and (not kept or label == "CODE" or _is_empty_category(node)):
        return None
    return node


def _is_empty_category(node: Node) -> bool:
    """The historical corpora write these with no -NONE- above them. Under a word's tag, * and 0 are words."""
    if node.word is None or node.label == "-NONE-":
        return False
    return bool(_TRACE.fullmatch(node.word) or (node.word in ("*", "0") and _MAY_BE_EMPTY.fullmatch(node.label)))
