"""`RelationalTrees`: the trees of a pair of texts, marked where the two have something in common."""

from typing import Any, ClassVar

from sklearn.utils import Tags

from stk.parsing.analysis import Analysis
from stk.parsing.builder import TreeBuilder, as_rows
from stk.parsing.expected_answers import expected_type, words_of_type
from stk.parsing.focus import cue_position
from stk.parsing.models import BUNDLED
from stk.parsing.parser import Parser
from stk.parsing.texts import Text, checked_text
from stk.trees.dependencies import is_dependency_tree
from stk.trees.penn import TAGS
from stk.trees.rewrites import SHARED_MARK, mark_words, replace_leaves
from stk.trees.tree import Tree
from stk.utils.checks import Constraints
from stk.utils.errors import argument, parameter

FOCUS_MARK = "REL-FOCUS-"
_CONTENT_TAGS = ("NN", "VB", "JJ", "RB", "CD", "FW")
_UNIVERSAL_FUNCTION_TAGS = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"})
_AUXILIARIES = ("be", "do", "have")


def _check_focus(name: str, value: Any) -> None:
    if value not in ("auto", True, False):
        raise ValueError(f"{parameter(name)} must be True, False or 'auto', not {value!r}")


class RelationalTrees(TreeBuilder):
    """Makes two trees from each pair of texts, and marks in each the words that the other has too.

    The leaves are lemmas. ``REL-`` is put on the tag and the phrase above each content word that both texts have.
    Two ``REL`` nodes go between those two, so that the marks of two pairs match even where their words differ.

    An example is two texts, each a string or a list of tokens. A table with two columns will do too. The result is for
    a `PairKernel`.

    Parameters
    ----------
    parser : str or Parser, default="bundled"
        The parser, or the name of its model.
    focus : bool or "auto", default="auto"
        Whether to mark, with ``REL-FOCUS-``, the question word of the first text and the word of the second that is
        likeliest to answer it: the one of the type asked for that is nearest a shared word. This needs an English
        parser. "auto" does so if the parser is English, the first text is a question and the second is none.
    n_jobs : int, default=-1
        The number of cores for parsing, if `parser` is a name.

    References
    ----------
    A. Severyn and A. Moschitti, "Structural Relationships for Large-Scale Learning of Answer Re-ranking", SIGIR 2012.

    K. Tymoshenko and A. Moschitti, "Cross-Pair Text Representations for Answer Sentence Selection", EMNLP 2018.

    Examples
    --------
    >>> [(first, second)] = RelationalTrees().transform([("Dogs bark.", "The dog slept.")])
    >>> print(second)
    (ROOT (S (REL-NP (DT the) (REL (REL (REL-NN dog)))) (VP (VBD sleep)) (. .)))

    >>> from sklearn.pipeline import make_pipeline
    >>> from stk import PairKernel, SubsetTreeKernel, TreeKernelSVC
    >>> pairs = [("Who wrote Emma?", "Jane Austen wrote Emma."), ("Who wrote Emma?", "The shop is shut.")]
    >>> model = make_pipeline(RelationalTrees(), TreeKernelSVC(PairKernel(SubsetTreeKernel())))
    >>> model.fit(pairs, ["right", "wrong"]).predict([("Who founded Ford?", "Henry Smith founded Ford.")]).tolist()
    ['right']
    """

    _constraints: ClassVar[Constraints] = {"focus": _check_focus}

    def __init__(self, parser: Parser | str = BUNDLED, *, focus: bool | str = "auto", n_jobs: int | None = -1) -> None:
        self.parser = parser
        self.focus = focus
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = False
        tags.input_tags.two_d_array = True
        return tags

    def _texts(self, X: Any) -> list[Text]:
        texts = []
        for position, pair in enumerate(as_rows(X, "pair")):
            if isinstance(pair, str | dict) or not hasattr(pair, "__len__") or len(pair) != 2:
                raise TypeError(f"pair {position} is {type(pair).__name__} {pair!r:.60}; expected two texts")
            texts += [checked_text(text, position) for text in pair]
        return texts

    def _build(self, X: Any, parser: Parser, predicting: bool) -> list[tuple[Tree, Tree]]:
        is_english = parser.language() == "en"
        if self.focus not in ("auto", False) and not is_english:
            raise ValueError(f"a question's focus can be found in English only; pass {argument('focus', False)}")
        analyses = parser.analyse(self._texts(X), predicting=predicting)
        trees = []
        for first, second in zip(analyses[::2], analyses[1::2], strict=True):
            if self.focus == "auto":
                has_focus = is_english and _is_question(first) and not _is_question(second)
            else:
                has_focus = bool(self.focus)
            trees.append(_pair_trees(first, second, has_focus))
        return trees


def _is_question(text: Analysis) -> bool:
    """Whether it ends with a question mark, or opens by asking. "When he came, we left." does neither."""
    if text.words[-1:] == ["?"]:
        return True
    opens_by_asking = cue_position([word.lower() for word in text.words[:1]]) is not None
    is_clause = text.words[-1:] == ["."] and text.lemmas[0] in ("when", "where")
    return opens_by_asking and not is_clause


def _is_content_word(lemma: str, tag: str) -> bool:
    if tag in _UNIVERSAL_FUNCTION_TAGS or not any(map(str.isalnum, lemma)):
        return False
    if tag in TAGS:
        return tag.startswith(_CONTENT_TAGS) and lemma not in _AUXILIARIES
    return True


def _content_lemmas(text: Analysis) -> dict[int, str]:
    """The lemma of each content word, by its position."""
    tagged = enumerate(zip(text.lemmas, text.tags, strict=True))
    return {word: lemma for word, (lemma, tag) in tagged if _is_content_word(lemma, tag)}


def _pair_trees(first: Analysis, second: Analysis, has_focus: bool) -> tuple[Tree, Tree]:
    first_lemmas = _content_lemmas(first)
    second_lemmas = _content_lemmas(second)
    shared = set(first_lemmas.values()) & set(second_lemmas.values())
    first_marks = {word: SHARED_MARK for word, lemma in first_lemmas.items() if lemma in shared}
    second_marks = {word: SHARED_MARK for word, lemma in second_lemmas.items() if lemma in shared}
    if has_focus:
        cue = cue_position([word.lower() for word in first.words])
        answer = _likeliest_answer(first, second, list(second_marks))
        if cue is not None and answer is not None:
            first_marks[cue] = FOCUS_MARK
            second_marks[answer] = FOCUS_MARK
    return _marked_tree(first, first_marks), _marked_tree(second, second_marks)


def _likeliest_answer(question: Analysis, text: Analysis, shared: list[int]) -> int | None:
    """Of the words that have the type asked for and are not in the question, the one nearest a shared word."""
    kind = expected_type(question)
    if kind is None:
        return None
    asked = set(question.lemmas)
    candidates = [word for word in words_of_type(text, kind) if text.lemmas[word] not in asked]
    return min(candidates, key=lambda word: min((abs(word - other) for other in shared), default=0), default=None)


def _marked_tree(text: Analysis, marks: dict[int, str]) -> Tree:
    if not text.words:
        return text.tree
    tree = text.tree
    if not is_dependency_tree(tree):  # whose leaves are lemmas already
        tree = replace_leaves(tree, text.lemmas)
    leaf_marks = [marks.get(word, "") for word in text.leaf_words]
    return _with_mark_nodes(mark_words(tree, leaf_marks), leaf_marks)


def _with_mark_nodes(tree: Tree, leaf_marks: list[str]) -> Tree:
    """Put two nodes above each marked tag. The lower matches any word with that tag and mark, the upper any tag too."""
    labels: list[str] = []
    arities: list[int] = []
    remaining = iter(leaf_marks)
    mark = ""  # of the last node, if that was a leaf
    for label, arity in zip(tree.labels, tree.arities, strict=True):
        labels.append(label)
        arities.append(arity)
        if mark:
            name = mark.removesuffix("-")
            labels += [name, name]
            arities += [1, 1]
        mark = "" if arity else next(remaining)
    return Tree.from_postorder(labels, arities)
