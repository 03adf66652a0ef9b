"""The features of a pair that need parses: the overlap of nouns and names, and tree kernels."""

import math

import numpy as np

from stk.cqa.ranking.profiles import Profile
from stk.kernels.tree_kernels import PartialTreeKernel, SemanticTreeKernel
from stk.parsing.analysis import join_sentences
from stk.text.tokens import split_words, stems
from stk.trees.rewrites import lower_case
from stk.trees.tree import Tree

SHARED = "REL-"
_PHRASES = frozenset({"NP", "VP", "PP", "ADJP", "ADVP", "WHNP"})


def _word_sets(profile: Profile) -> list[set[str]]:
    """The stems of a question's content words, its nouns and its named entities."""
    if "word sets" not in profile.memo:
        parsed = profile.sentences
        nouns = [w for s in parsed for w, tag in zip(s.words, s.tags, strict=True) if tag.startswith(("NN", "NOUN"))]
        names = [word for s in parsed for start, end, _ in s.entities for word in s.tree.leaves()[start:end]]
        chosen = (set(stems(split_words(" ".join(words)))) for words in (nouns, names))
        profile.memo["word sets"] = [set(profile.whole.counts), *chosen]
    return profile.memo["word sets"]


def _share(part: set[str], other: set[str]) -> float:
    return len(part & other) / max(len(part), 1)


def _ratio(first: float, second: float) -> float:
    return min(first, second) / max(first, second, 1)


def overlap(new: Profile, related: Profile) -> list[float]:
    """The paper's F1."""
    values = [_ratio(len(new.words), len(related.words)), _ratio(len(new.sentences), len(related.sentences))]
    for ours, theirs in zip(_word_sets(new), _word_sets(related), strict=True):
        values += [_share(ours, theirs), _share(theirs, ours), _ratio(len(ours), len(theirs))]
    answered, answers = set(related.answers.counts), related.question.answers
    against_answers = [_share(ours, answered) for ours in _word_sets(new)]
    against_answers.append(_ratio(len(str(new.question)), sum(map(len, answers)) / max(len(answers), 1)))
    return values + [value if answers else math.nan for value in against_answers]


def mark_shared(tree: Tree, shared: set[str]) -> Tree:
    """Mark the tag of each word whose stem is in `shared`, and the phrase just above that tag."""
    labels, keys = list(tree.labels), iter(stems(tree.leaves()))
    heights: list[int] = []  # for each unattached node: 1 for a shared word, 2 for its tag, else 0
    for node, arity in enumerate(tree.arities):
        if not arity:
            heights.append(int(next(keys) in shared))
            continue
        below = max(heights[-arity:])
        if below == 1 or (below == 2 and labels[node] in _PHRASES):
            labels[node] = SHARED + labels[node]
        heights[-arity:] = [2 if below == 1 else 0]
    return Tree.from_postorder(labels, tree.arities)


def _trees(profile: Profile) -> list[Tree]:
    """Of the first sentence, which is the title, and of the whole question."""
    if "trees" not in profile.memo:
        trees = [lower_case(sentence.tree) for sentence in profile.sentences]
        profile.memo["trees"] = [trees[0], join_sentences(trees)]
    return profile.memo["trees"]


def tree_kernels(pairs: list[tuple[Profile, Profile]], n_jobs: int | None) -> np.ndarray:
    ours, theirs = list[Tree](), list[Tree]()
    for new, related in pairs:
        shared = new.whole.counts.keys() & related.whole.counts.keys()
        ours += [mark_shared(tree, shared) for tree in _trees(new)]
        theirs += [mark_shared(tree, shared) for tree in _trees(related)]
    # The parameters are spelt out because saved models depend on them.
    kernels = (
        SemanticTreeKernel(0.4, 0.65, sigma=0.5, alpha=0.1, beta=0.03, kappa=0.6, n_jobs=n_jobs),
        PartialTreeKernel(0.4, 0.4, n_jobs=n_jobs),
    )
    return np.hstack([kernel.paired(ours, theirs).reshape(-1, 2) for kernel in kernels])
