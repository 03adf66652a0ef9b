"""`QuestionClassifier`: raw questions in, labels out."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from stk.classify.base import TREE, KernelClassifier, Term, Views
from stk.classify.features import Featurizer, chosen_features, set_rbf_widths
from stk.io.archive import State
from stk.io.text import StrPath
from stk.kernels.adapters import own_kernel
from stk.kernels.packing import pack_vectors, unpack_vectors
from stk.kernels.tree_kernels import WORD_FEATURES, SimilarWords, TreeKernel
from stk.lexicon.classes import EXACT_FORMS, ClassSource, load_classes
from stk.lexicon.vectors import VectorSource, load_vectors
from stk.parsing.analysis import Analysis
from stk.parsing.models import BUNDLED, language
from stk.parsing.parser import Parser, as_parser, as_texts, check_same_parser
from stk.text.encoders import checked_encoder
from stk.utils.timing import timed


class QuestionClassifier(KernelClassifier):
    """Parses questions and classifies them with a tree kernel, alone or in a weighted sum with others.

    features      "classes", "wordnet" and "ne" shape the tree kernel, and are the paper's system; "ngrams", "head"
                  and "vectors" each add a kernel. By default, all that suit the parser's language
    kernel        the tree kernel, `SemanticTreeKernel()` by default; `features` and `classes` override its own
    C             the cost of a training error
    heads         whether to keep only the head word of each noun chunk
    classes       a folder of word lists, or a mapping from name to words, in place of the shipped lists
    vectors       a file or mapping of word vectors for the "vectors" feature, in place of the shipped table
    encoder       the name or folder of a sentence-transformers model, which adds one more kernel
    weights       new weights for any of "tree", "ngrams", "head", "vectors" and "encoder"
    parser        a `Parser`, or the name of its model
    class_weight  "balanced", or a factor of C for each label
    landmarks     how many to approximate the kernel with; "auto" is exact if memory allows, and None always
    calibrate     whether to fit `predict_proba` too
    """

    kind = "QuestionClassifier"

    def __init__(
        self,
        features: Iterable[str] | str | None = None,
        *,
        kernel: TreeKernel | None = None,
        C: float = 10.0,
        heads: bool = False,
        classes: ClassSource = None,
        vectors: VectorSource = None,
        encoder: StrPath | None = None,
        weights: Mapping[str, float] | None = None,
        parser: Parser | str = BUNDLED,
        class_weight: Any = None,
        calibrate: bool = True,
        landmarks: int | str | None = "auto",
        n_jobs: int | None = -1,
    ) -> None:
        self.features = features
        self.kernel = kernel
        self.C = C
        self.heads = heads
        self.classes = classes
        self.vectors = vectors
        self.encoder = encoder
        self.weights = weights
        self.parser = parser
        self.class_weight = class_weight
        self.calibrate = calibrate
        self.landmarks = landmarks
        self.n_jobs = n_jobs

    def _as_inputs(self, X: Any) -> list[str]:
        return as_texts(X)

    def _start_fit(self) -> dict[str, Term]:
        parser = as_parser(self.parser, self.n_jobs).model
        code, source = language(parser), self.classes or getattr(self.kernel, "classes", None)
        features = chosen_features(
            self.features, code, {"classes": source is not None, "vectors": self.vectors is not None}
        )
        lists = load_classes(source).lists if "classes" in features else None
        if lists and code != "en":
            lists = {name: [EXACT_FORMS, *lines] for name, lines in lists.items()}
        encoder = checked_encoder(self.encoder)

        kernel = own_kernel(self.kernel)
        if isinstance(kernel, SimilarWords):
            kernel.set_params(features=tuple(name for name in features if name in WORD_FEATURES), classes=lists)
        elif self.features is not None and (idle := {*WORD_FEATURES} & {*features}):
            raise ValueError(f"{type(kernel).__name__} compares words exactly; leave {min(idle)!r} out of the features")
        if self.kernel is None:
            kernel.set_params(n_jobs=self.n_jobs)
        kernel.gram([])  # so that a wrong parameter is reported before the parsing, not after it
        self.parser_, self.kernel_ = parser, kernel
        self.featurizer_ = Featurizer(
            features, bool(self.heads), code == "en", lists, load_vectors(self.vectors), encoder
        )
        return self.featurizer_.terms(kernel, self.weights, self.n_jobs)

    def _views(self, inputs: list[str], seconds: dict[str, float]) -> Views:
        parser = check_same_parser(as_parser(self.parser, self.n_jobs), self.parser_)
        with timed(seconds, "parse"):
            analyses = parser.analyse(inputs)
        return {"text": inputs, **self.featurizer_.views(analyses, seconds)}

    def analysed_proba(self, analyses: list[Analysis]) -> np.ndarray:
        """`predict_proba` for texts that this model's parser has analysed already."""
        return self._probabilities(self._decide_views(self.featurizer_.views(analyses, {}), len(analyses)))

    def _adapt(self, terms: dict[str, Term], views: Views) -> None:
        set_rbf_widths(terms, views)

    def describe(self) -> dict[str, Any]:
        fitted = self.featurizer_
        return super().describe() | {"features": fitted.features, "encoder": fitted.encoder, "parser": self.parser_}

    def _pack_settings(self) -> State:
        fitted = self.featurizer_
        return {
            "parser": self.parser_,
            "features": fitted.features,
            "heads": fitted.heads,
            "is_english": fitted.is_english,
            "classes": fitted.classes,
            "vectors": pack_vectors(fitted.vectors),
            "encoder": fitted.encoder,
        }

    @classmethod
    def _from_settings(cls, settings: State, terms: dict[str, Term]) -> Self:
        kernel: Any = terms[TREE].kernel
        features, heads, encoder = tuple(settings["features"]), bool(settings["heads"]), settings["encoder"]
        lists, vectors = settings["classes"] and dict(settings["classes"]), unpack_vectors(settings["vectors"])
        weights = {name: term.weight for name, term in terms.items()}
        self = cls(
            features, kernel=kernel, heads=heads, classes=lists, vectors=vectors, encoder=encoder, weights=weights,
            parser=str(settings["parser"]),
        )  # fmt: skip
        self.parser_, self.kernel_ = str(settings["parser"]), kernel
        self.featurizer_ = Featurizer(features, heads, bool(settings["is_english"]), lists, vectors, encoder)
        if self.featurizer_.terms(kernel, weights, None).keys() != terms.keys():
            raise ValueError("the kernels do not fit the features")
        return self
