"""The parse tree."""

from typing import Any

from stk.classify.features.base import Feature, Questions, Settings
from stk.kernels.base import Kernel
from stk.kernels.similar_words import SemanticTreeKernel
from stk.parsing.analysis import Analysis
from stk.trees.rewrites import drop_end_marks, keep_heads, lower_case, replace_entities
from stk.trees.tree import Tree


def _simplified(analysis: Analysis, settings: Settings) -> Tree:
    tree = lower_case(analysis.tree)
    if "ne" in settings.features:
        tree = replace_entities(tree, analysis.entities)
    tree = drop_end_marks(tree)
    return keep_heads(tree) if settings.heads else tree


class ParseTree(Feature):
    """A tree kernel on the parse, which the classifier's `kernel` parameter may replace."""

    first_weight = 1.0
    needs_parse = True

    def transform(self, questions: Questions) -> list[Tree]:
        """Each question's tree, with names replaced and noun chunks cut down if the settings say so."""
        return [_simplified(analysis, questions.settings) for analysis in questions.analyses]

    def kernel(self, view: Any, n_jobs: int | None) -> Kernel:
        """The kernel of the paper."""
        return SemanticTreeKernel(n_jobs=n_jobs)
