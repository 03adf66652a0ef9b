"""`PathEnclosedTrees`: the trees for classifying the relation between two spans of a text."""

from collections.abc import Container
from itertools import pairwise
from typing import Any, ClassVar

from stk.parsing.analysis import Analysis, Span
from stk.parsing.builder import TreeBuilder, as_rows
from stk.parsing.hypernyms import noun_hypernyms
from stk.parsing.mentions import MarkedText, marked_text
from stk.parsing.models import BUNDLED
from stk.parsing.parser import Parser
from stk.parsing.texts import Text
from stk.trees.dependencies import ancestors, is_dependency_tree, leaf_arcs
from stk.trees.penn import TAGS
from stk.trees.rewrites import Node, lower_case, rewrite
from stk.trees.tree import Tree
from stk.utils.checks import Constraints, one_of
from stk.utils.errors import argument

_MODIFIER_TAGS = ("DT", "JJ", "RB", "CD", "PR")

Heads = dict[str, int]  # the position of the head word of E1 and of E2


class PathEnclosedTrees(TreeBuilder):
    """Makes a tree for the relation between two spans of each text.

    An example is a text with marks, such as ``"The <e1>fire</e1> came from a <e2>spark</e2>."``, or a tuple
    ``(text, (start, end), (start, end))``. Those spans count the characters of a string, or the tokens of a list.

    The path-enclosed tree is the smallest subtree over both spans, without the words outside them. Its words are in
    lower case, and the nodes ``E1`` and ``E2`` stand above the tags of the spans' heads.

    Parameters
    ----------
    parser : str or Parser, default="bundled"
        The parser, or the name of its model.
    path : {"enclosed", "dependency"}, default="enclosed"
        With "dependency" only the words on the dependency path between the two heads are kept, with their
        prepositions. That needs a dependency parser, such as "spacy:en_core_web_sm".
    sequence : bool, default=True
        Whether to put that tree under a node ``RELATION``, beside the lemma of each head and a branch with the pairs
        of neighbouring words between them. These match even where the parses of two like phrases differ.
    hypernyms : bool, default=True
        Whether to add there, for each head, a branch with a few of its WordNet hypernyms. Only English has them.
    n_jobs : int, default=-1
        The number of cores for parsing, if `parser` is a name.

    References
    ----------
    M. Zhang, J. Zhang and J. Su, "Exploring Syntactic Features for Relation Extraction using a Convolution Tree
    Kernel", NAACL 2006.

    R. Bunescu and R. Mooney, "A Shortest Path Dependency Kernel for Relation Extraction", EMNLP 2005.

    Examples
    --------
    >>> builder = PathEnclosedTrees(sequence=False, hypernyms=False)
    >>> print(*builder.transform(["The <e1>fire</e1> came from a <e2>spark</e2>."]))
    (S (NP (E1 (NN fire))) (VP (VBD came) (PP (IN from) (NP (DT a) (E2 (NN spark))))))

    >>> from sklearn.pipeline import make_pipeline
    >>> from stk import TreeKernelSVC
    >>> texts = ["The <e1>fire</e1> came from a <e2>spark</e2>.", "The <e1>key</e1> is in a <e2>box</e2>."]
    >>> model = make_pipeline(PathEnclosedTrees(), TreeKernelSVC()).fit(texts, ["cause", "container"])
    >>> model.predict([("My coat is in the car.", (3, 7), (18, 21))]).tolist()
    ['container']
    """

    _constraints: ClassVar[Constraints] = {"path": one_of("enclosed", "dependency")}

    def __init__(
        self,
        parser: Parser | str = BUNDLED,
        *,
        path: str = "enclosed",
        sequence: bool = True,
        hypernyms: bool = True,
        n_jobs: int | None = -1,
    ) -> None:
        self.parser = parser
        self.path = path
        self.sequence = sequence
        self.hypernyms = hypernyms
        self.n_jobs = n_jobs

    def _texts(self, X: Any) -> list[Text]:
        return [example.text for example in _marked_texts(X)]

    def _build(self, X: Any, parser: Parser, predicting: bool) -> list[Tree]:
        examples = _marked_texts(X)
        analyses = parser.analyse([example.text for example in examples], predicting=predicting)
        is_english = parser.language() == "en"
        return [self._tree(example, analysis, is_english) for example, analysis in zip(examples, analyses, strict=True)]

    def _tree(self, example: MarkedText, analysis: Analysis, is_english: bool) -> Tree:
        first = _words_in(analysis, example.first)
        second = _words_in(analysis, example.second)
        heads = {"E1": _head(analysis, first), "E2": _head(analysis, second)}
        if self.path == "dependency":
            kept = _dependency_path(analysis, heads)
        else:
            kept = set(range(min(first + second), max(first + second) + 1))
        tree = _subtree(analysis, kept, heads)
        lemmas = {name: analysis.lemmas[head] for name, head in heads.items()}
        branches = []
        if self.sequence:
            branches.append(_word_pairs(analysis, kept, heads))
            branches += [Tree(name, [Tree("NN", [lemma])]) for name, lemma in lemmas.items()]
        if self.hypernyms and is_english:
            branches += [_hypernyms(name, lemma) for name, lemma in lemmas.items() if noun_hypernyms(lemma)]
        return Tree("RELATION", [tree, *branches]) if branches else tree


def _marked_texts(X: Any) -> list[MarkedText]:
    return [marked_text(example, position) for position, example in enumerate(as_rows(X, "example"))]


def _words_in(analysis: Analysis, span: Span) -> list[int]:
    start, end = span
    return [position for position, (left, right) in enumerate(analysis.offsets) if left < end and right > start]


def _head(analysis: Analysis, words: list[int]) -> int:
    """The word of a span that is nearest the root of a dependency tree, or else its last before any preposition."""
    if is_dependency_tree(analysis.tree):
        arcs = leaf_arcs(analysis.tree)
        return min(words, key=lambda word: len(ancestors(arcs, analysis.leaf_words.index(word))))
    return next((word for word, following in pairwise(words) if analysis.tags[following] == "IN"), words[-1])


def _dependency_path(analysis: Analysis, heads: Heads) -> set[int]:
    """The words on the path between the heads, and the prepositions that Universal Dependencies hangs from them."""
    if not is_dependency_tree(analysis.tree):
        raise ValueError(
            f"{argument('path', 'dependency')} needs a dependency parser, such as "
            f"{argument('parser', 'spacy:en_core_web_sm')}, and this one gives constituency trees"
        )
    arcs = leaf_arcs(analysis.tree)
    first, second = (ancestors(arcs, analysis.leaf_words.index(head)) for head in heads.values())
    path = set(first) ^ set(second)
    prepositions = {leaf for leaf, arc in arcs.items() if arc.relation == "case" and arc.head in path}
    lowest_common = [leaf for leaf in first if leaf in second][:1]  # two sentences have none
    return {analysis.leaf_words[leaf] for leaf in [*path, *prepositions, *lowest_common]}


def _subtree(analysis: Analysis, kept: Container[int], heads: Heads) -> Tree:
    """The smallest tree over the kept words, with a named node above the tag of each head."""
    words = iter(analysis.leaf_words)
    word = -1  # of the last leaf, which comes just before its tag

    def change(node: Node) -> Node | None:
        nonlocal word
        if not node.children:
            word = next(words)
            return node if word in kept else None
        if node.word is not None:
            for name in reversed(heads):
                if heads[name] == word:
                    node = Node(name, [node])
        return node

    tree = rewrite(analysis.tree, change)
    while tree.arities[-1] == 1 and tree.label not in heads:
        (tree,) = tree.children
    return lower_case(tree)


def _word_pairs(analysis: Analysis, kept: Container[int], heads: Heads) -> Tree:
    """A node for each two neighbours on the way from one head to the other. Modifiers are passed over."""
    left, right = sorted(heads, key=heads.__getitem__)
    tags = analysis.tags
    between = []
    for word in range(heads[left] + 1, heads[right]):
        is_in_compound = tags[word].startswith("NN") and tags[word + 1].startswith("NN")
        is_modifier = tags[word] in TAGS and tags[word].startswith(_MODIFIER_TAGS)
        if word in kept and not is_in_compound and not is_modifier:
            between.append(analysis.words[word].lower())
    return Tree("BETWEEN", [Tree(word, [following]) for word, following in pairwise([left, *between, right])])


def _hypernyms(name: str, lemma: str) -> Tree:
    """They lie a level deeper than the head's lemma, so that a kernel that decays with depth weighs each one less."""
    return Tree(f"{name}-TYPE", [Tree(f"{name}-HYPERNYMS", [f"{name}:{sense}" for sense in noun_hypernyms(lemma)])])
