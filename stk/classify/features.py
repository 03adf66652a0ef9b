"""The kernels of the question classifier's sum, and the view that each takes of a parsed question."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stk.classify.base import TREE, Term, Views
from stk.classify.heads import find_focus, head_features
from stk.kernels.base import Kernel
from stk.kernels.vector_kernel import VectorKernel
from stk.lexicon.classes import ClassSource, load_classes
from stk.lexicon.vectors import english_vectors
from stk.parsing.analysis import Analysis
from stk.text.bags import bag, bag_kernel, ngrams
from stk.text.dense import mean_vectors
from stk.text.encoders import encode
from stk.trees.rewrites import drop_end_marks, keep_heads, lower_case, replace_entities
from stk.trees.tree import Tree
from stk.utils.checks import check_choice, check_number, feature_names
from stk.utils.timing import timed

FEATURES = ("classes", "wordnet", "ne", "ngrams", "head", "vectors")
WEIGHTS = {TREE: 1.0, "ngrams": 0.5, "head": 0.6, "vectors": 1.0, "encoder": 3.0}
_RBF_DECAYS = {"vectors": 1.5, "encoder": 1.0}  # the kernel is exp(-this) at the mean squared distance
_END_MARKS = "?.!？。！¿¡؟"


def chosen_features(given: Iterable[str] | str | None, language: str, own: Mapping[str, bool]) -> tuple[str, ...]:
    """By default, every feature that suits the language. `own` says which have the user's own words."""
    english = [name for name in ("classes", "wordnet", "head", "vectors") if language != "en" and not own.get(name)]
    if given is None:
        return tuple(name for name in FEATURES if name not in english)
    names = feature_names(given)
    for name in names:
        check_choice("feature", name, FEATURES)
        if name in english:
            advice = f", or give {name} of your own with --{name}" if name in own else ""
            raise ValueError(
                f"the feature {name!r} knows English, and the parser is for {language!r}; leave it out{advice}"
            )
    if unused := [name for name in own if own[name] and name not in names]:
        raise ValueError(f"{unused[0]} are given but are not among the features; add {unused[0]!r} to them")
    return names


@dataclass
class Featurizer:
    """Every view ignores case and the marks that end sentences, since people are careless with both."""

    features: tuple[str, ...]
    heads: bool
    is_english: bool
    classes: ClassSource
    vectors: Any
    encoder: str | None

    def terms(self, tree_kernel: Kernel, weights: Mapping[str, float] | None, n_jobs: int | None) -> dict[str, Term]:
        for name in weights or {}:
            check_choice("weight", name, list(WEIGHTS))
        kernels = {TREE: tree_kernel}
        for name in WEIGHTS:
            if name in self.features or (name == "encoder" and self.encoder):
                kernels[name] = VectorKernel("rbf") if name in _RBF_DECAYS else bag_kernel(n_jobs)
        chosen = WEIGHTS | dict(weights or {})
        return {name: Term(check_number(f"the weight of {name}", chosen[name]), kernels[name]) for name in kernels}

    def _tree(self, analysis: Analysis) -> Tree:
        tree = lower_case(analysis.tree)
        tree = drop_end_marks(replace_entities(tree, analysis.entities) if "ne" in self.features else tree)
        return keep_heads(tree) if self.heads else tree

    @cached_property
    def _word_classes(self) -> Any:
        return load_classes(self.classes) if "classes" in self.features else None

    def _vectors(self, words: list[list[str]], tags: list[list[str]]) -> np.ndarray:
        """A whole question's vector follows its topic; that of its opening, up to the head noun, its type."""
        openings = [w[: find_focus(w, t).end] for w, t in zip(words, tags, strict=True)] if self.is_english else []
        means = mean_vectors(english_vectors() if self.vectors is None else self.vectors, words + openings)
        return np.hstack(np.split(means, 2 if self.is_english else 1)).astype(np.float32)

    def views(self, analyses: list[Analysis], seconds: dict[str, float]) -> Views:
        with timed(seconds, "features"):
            views: Views = {TREE: [self._tree(analysis) for analysis in analyses]}
            kept = [
                [(w.lower(), t) for w, t in zip(a.words, a.tags, strict=True) if w.strip(_END_MARKS)] for a in analyses
            ]
            words, tags = ([[pair[side] for pair in pairs] for pairs in kept] for side in (0, 1))
            if "ngrams" in self.features:
                views["ngrams"] = [bag(ngrams(question)) for question in words]
            if "head" in self.features:
                views["head"] = [bag(head_features(w, t, self._word_classes)) for w, t in zip(words, tags, strict=True)]
            if "vectors" in self.features:
                views["vectors"] = self._vectors(words, tags)
        if self.encoder:
            with timed(seconds, "encoder"):
                views["encoder"] = encode(self.encoder, [" ".join(question) + "?" for question in words])
        return views


def set_rbf_widths(terms: dict[str, Term], views: Views) -> None:
    """Some encoders spread texts over the whole sphere, and some keep them in a narrow cone."""
    for name in _RBF_DECAYS.keys() & terms.keys():
        mean_squared_distance = 2 * float(views[name].var(axis=0, dtype=np.float64).sum())
        terms[name].kernel.set_params(gamma=_RBF_DECAYS[name] / max(mean_squared_distance, 1e-6))
