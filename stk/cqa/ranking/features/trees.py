"""Tree kernels between the two questions' trees, in which the words that they share are marked."""

import numpy as np

from stk.cqa.ranking.features.base import FeatureGroup, Shared
from stk.cqa.ranking.profiles import Match, Profile, distinct_profiles
from stk.kernels.similar_words import SemanticTreeKernel
from stk.kernels.tree_kernels import PartialTreeKernel
from stk.parsing.analysis import join_sentences
from stk.text.words import stems
from stk.trees.dependencies import word_of_leaf
from stk.trees.rewrites import SHARED_MARK, lower_case, mark_words
from stk.trees.tree import Tree


def _marked(tree: Tree, common: set[str]) -> Tree:
    leaf_stems = stems(list(map(word_of_leaf, tree.leaves())))
    return mark_words(tree, [SHARED_MARK if stem in common else "" for stem in leaf_stems])


def _title_and_whole(profile: Profile) -> list[Tree]:
    trees = [lower_case(sentence.tree) for sentence in profile.sentences]
    return [trees[0], join_sentences(trees)]


class TreeKernels(FeatureGroup):
    """The semantic and the partial-tree kernel, between the two titles and between the two whole questions."""

    size = 4
    needs_parses = True

    def values(self, matches: list[Match], shared: Shared) -> np.ndarray:
        """Four normalised kernel values for each match."""
        trees = {profile: _title_and_whole(profile) for profile in distinct_profiles(matches)}
        ours: list[Tree] = []
        theirs: list[Tree] = []
        for _, new, related in matches:
            common = new.whole.counts.keys() & related.whole.counts.keys()
            ours += [_marked(tree, common) for tree in trees[new]]
            theirs += [_marked(tree, common) for tree in trees[related]]
        # The parameters are spelt out because saved models depend on them.
        kernels = (
            SemanticTreeKernel(0.4, 0.65, sigma=0.5, alpha=0.1, beta=0.03, kappa=0.6, n_jobs=shared.n_jobs),
            PartialTreeKernel(0.4, 0.4, n_jobs=shared.n_jobs),
        )
        return np.hstack([kernel.paired(ours, theirs).reshape(-1, 2) for kernel in kernels])
