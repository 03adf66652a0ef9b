"""`QuestionClassifier`: raw questions in, labels out."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone

from stk.classify.base import KernelClassifier
from stk.classify.features.base import Questions, Settings
from stk.classify.features.table import ENCODER, KERNELS, chosen_features, has_penn_tags, kernel_names
from stk.classify.migration import migrate_questions
from stk.classify.problem import TREE, Problem, joined_groups, used_parts
from stk.formats.readers import TEXTS
from stk.io.archive import State
from stk.io.text import StrPath
from stk.kernels.adapters import own_kernel
from stk.kernels.base import Column, Kernel
from stk.kernels.similar_words import WORD_FEATURES, SimilarWords
from stk.kernels.sums import Constant, Summand
from stk.kernels.tree_kernels import TreeKernel
from stk.learning.folds import Decisions
from stk.learning.machine import Solution
from stk.learning.parameters import Overrides
from stk.lexicon.classes import EXACT_FORMS, ClassSource, load_classes
from stk.lexicon.vectors import VectorSource, load_vectors, pack_vectors, unpack_vectors
from stk.parsing.analysis import Analysis
from stk.parsing.models import BUNDLED
from stk.parsing.parser import Parser, as_parser, check_same_parser
from stk.parsing.texts import as_texts
from stk.text.encoder import Encoder, pack_encoder, unpack_encoder
from stk.text.subwords import subword_fingerprint
from stk.text.words import split_words
from stk.utils.checks import Constraints, check_choice, check_number, optional
from stk.utils.errors import argument, parameter
from stk.utils.examples import ColumnTable, take
from stk.utils.lists import group_numbers
from stk.utils.timing import timed

_AS_THE_PARAMETER = "as the parameter"  # in a file, for word vectors that it holds already


def _check_weights(name: str, weights: Any) -> None:
    if not isinstance(weights, Mapping):
        raise TypeError(f"{parameter(name)} must map the names of kernels to numbers, not be {weights!r}")
    for kernel_name, weight in weights.items():
        check_choice("weight", kernel_name, list(KERNELS))
        check_number(f"the weight of {kernel_name}", weight)


class QuestionClassifier(KernelClassifier):
    """Classifies questions and other short texts by a sum of kernels, whose weights it learns.

    One kernel compares parse trees, and the others words, characters and sentence vectors. A kernel that gets next
    to no weight is dropped, and if none that is left needs a parse, predicting does not parse.

    Parameters
    ----------
    features : iterable of str, or str, optional
        "classes", "wordnet" and "ne" shape the tree kernel, and by themselves are the paper's system. "ngrams",
        "head", "vectors", "words", "subwords" and "characters" each add a kernel. The default is all that suit the
        parser.
    kernel : TreeKernel, optional
        The tree kernel, by default ``SemanticTreeKernel()``. `features` and `classes` override its own.
    C : float, optional
        The cost of a training error. By default it is learnt with the weights, and is 10 for a single kernel.
    heads : bool, default=False
        Whether the tree keeps only the head word of each noun chunk.
    classes : path or mapping, optional
        A folder of word lists, or a mapping from name to words, in place of the shipped lists.
    vectors : path or mapping, optional
        Word vectors for the "vectors" feature, in place of the shipped table.
    encoder : str or path, optional
        The name or folder of a sentence-transformers model, which adds one more kernel.
    weights : mapping, optional
        Weights that stay fixed, for "tree", "encoder" or any feature that adds a kernel. 0 leaves a kernel out.
    learn_weights : bool, default=True
        If False, the other weights keep the values at which learning starts, and C is 10 unless it is given.
    parser : Parser or str, default="bundled"
    class_weight : "balanced" or dict, optional
        A factor of C for each label.
    calibrate : bool, default=True
        Whether to fit `predict_proba` and `in_scope` too, which trains again on parts of the data.
    landmarks : int, "auto" or None, default="auto"
        How many examples to approximate the kernel with. "auto" is exact if memory allows, and None always.
    n_jobs : int or None, default=-1
        The number of cores; -1 is all.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    weights_ : dict of str to float
        The weight of each kernel, which is 0 for one that was dropped.
    C_ : float
    kernel_ : TreeKernel or None
        The fitted tree kernel, unless it was dropped.
    support_ : ndarray of shape (n_support,)
        The positions of the support examples in the training set.
    machine_ : KernelMachine
        Its `coefficients` have a row for each support example and a column for each class.
    landmarks_ : int or None
        The number of landmarks, or None if training was exact.

    References
    ----------
    Y. Pan, Y. Tang, L. Lin and Y. Luo, "Question Classification with Semantic Tree Kernel", SIGIR 2008.

    Examples
    --------
    >>> from stk import QuestionClassifier
    >>> texts = ["Who wrote Emma?", "Which poet wrote Ode to Joy?", "Where is Lima?", "Which city has the Louvre?"]
    >>> model = QuestionClassifier().fit(texts, ["person", "person", "place", "place"])
    >>> model.predict(["Who painted Guernica?"]).tolist()
    ['person']
    """

    reader = TEXTS
    _constraints: ClassVar[Constraints] = {**KernelClassifier._constraints, "weights": optional(_check_weights)}

    def __init__(
        self,
        features: Iterable[str] | str | None = None,
        *,
        kernel: TreeKernel | None = None,
        C: float | None = None,
        heads: bool = False,
        classes: ClassSource = None,
        vectors: VectorSource = None,
        encoder: StrPath | None = None,
        weights: Mapping[str, float] | None = None,
        learn_weights: bool = True,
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
        self.learn_weights = learn_weights
        self.parser = parser
        self.class_weight = class_weight
        self.calibrate = calibrate
        self.landmarks = landmarks
        self.n_jobs = n_jobs

    def _as_inputs(self, X: Any) -> list[str]:
        return as_texts(X)

    def _settings(self, parser: Parser) -> Settings:
        if self.heads and not parser.has_penn_labels():
            raise ValueError(
                f"{argument('heads', True)} needs the Penn Treebank's noun phrases, which the parser "
                f"{parser.model!r} does not give; leave it out"
            )
        source = self.classes or getattr(self.kernel, "classes", None)
        own = {"classes": source is not None, "vectors": self.vectors is not None}
        features = chosen_features(self.features, parser, own)
        lists = load_classes(source).lists if "classes" in features else None
        if lists and parser.language() != "en":
            lists = {name: [EXACT_FORMS, *lines] for name, lines in lists.items()}
        vectors = load_vectors(self.vectors)
        return Settings(features, bool(self.heads), has_penn_tags(parser), lists, vectors, subword_fingerprint())

    def _tree_kernel(self, settings: Settings) -> Kernel:
        kernel = own_kernel(self.kernel)
        word_features = tuple(name for name in settings.features if name in WORD_FEATURES)
        if isinstance(kernel, SimilarWords):
            kernel.set_params(features=word_features, classes=settings.classes)
        elif word_features and self.features is not None:
            raise ValueError(
                f"{type(kernel).__name__} compares words exactly; leave {word_features[0]!r} out of the features"
            )
        if self.kernel is None:
            kernel.set_params(n_jobs=self.n_jobs)
        kernel.gram([])  # so that a wrong parameter is reported before the parsing, not after it
        return kernel

    def _start_fit(self, inputs: list[str]) -> tuple[dict[str, Summand], ColumnTable]:
        parser = as_parser(self.parser, self.n_jobs)
        self.settings_ = self._settings(parser)
        tree_kernel = self._tree_kernel(self.settings_)
        self.encoder_ = Encoder.open(self.encoder)
        self.parser_ = parser.model
        self._parser_fingerprint = None
        self._features = {}

        def analyse(texts: list[str]) -> list[Analysis]:
            with timed(self.seconds_, "parse"):
                analyses = parser.analyse(texts)
            self._parser_fingerprint = parser.fingerprint()
            return analyses

        questions = Questions(inputs, analyse, self.settings_, self.encoder_)
        fixed = self.weights or {}
        parts = {}
        views = {}
        for name in kernel_names(self.settings_.features, self.encoder_ is not None):
            feature = KERNELS[name]()
            weight = float(fixed.get(name, feature.first_weight))
            if not weight:
                parts[name] = Summand(0.0, Constant())
                continue
            with timed(self.seconds_, ENCODER if name == ENCODER else "features"):
                views[name] = feature.fit_transform(questions)
            self._features[name] = feature
            kernel = tree_kernel if name == TREE else feature.kernel(views[name], self.n_jobs)
            parts[name] = Summand(weight, kernel, (name,), is_weighted=name in fixed)
        if "parse" in self.seconds_:
            self.seconds_["features"] -= self.seconds_["parse"]  # which one of the features asked for
        return parts, ColumnTable({name: views[name] for name in used_parts(parts)})

    def _learns(self, parts: dict[str, Summand]) -> bool:
        return len(parts) > 1 and super()._learns(parts)

    def _is_costly(self, name: str) -> bool:
        return KERNELS[name].needs_parse

    def _groups(self, inputs: list[str], examples: Any) -> np.ndarray:
        """Case and punctuation can change a parse, but do not make another question."""
        by_words = group_numbers(tuple(split_words(text.lower())) for text in inputs)
        return joined_groups(by_words, super()._groups(inputs, examples))

    def _keep(self, inputs: list[str], problem: Problem, solution: Solution, rows: np.ndarray) -> None:
        super()._keep(inputs, problem, solution, rows)
        self._features = {name: feature for name, feature in self._features.items() if self.weights_[name]}
        self.support_texts_ = take(inputs, solution.support)

    def _used_parts(self) -> dict[str, Summand]:
        # Not `summands`, which would also take apart a tree kernel that is a sum itself.
        kernel = self.machine_.kernel
        columns = [inner for inner in (kernel, *kernel.get_params().values()) if isinstance(inner, Column)]
        kernels = {column.column: column.kernel for column in columns}
        return {name: Summand(weight, kernels[name], (name,)) for name, weight in self.weights_.items() if weight}

    @property
    def kernel_(self) -> Kernel | None:
        """The fitted tree kernel, unless it was dropped."""
        return self._used_parts()[TREE].kernel if self.weights_[TREE] else None

    def _analyse(self, texts: list[str]) -> list[Analysis]:
        parser = check_same_parser(as_parser(self.parser, self.n_jobs), self.parser_, self._parser_fingerprint)
        return parser.analyse(texts, predicting=True)

    def _questions(self, texts: list[str], analyse: Any) -> Questions:
        encoder = None if self.encoder_ is None else self.encoder_.at(self.encoder)
        return Questions(texts, analyse, self.settings_, encoder)

    def _views(self, questions: Questions) -> ColumnTable:
        return ColumnTable({name: feature.transform(questions) for name, feature in self._features.items()})

    def _examples(self, X: Any) -> ColumnTable:
        return self._views(self._questions(as_texts(X), self._analyse))

    def _sentence_vectors(self, inputs: list[str]) -> np.ndarray:
        return self._questions(inputs, self._analyse).subword_vectors

    def _decide(self, X: Any) -> Decisions:
        questions = self._questions(as_texts(X), self._analyse)
        values = self.machine_.decide(self._views(questions))
        if self._centroids is None:
            return Decisions.of(values)
        return self._centroids.decisions(values, questions.subword_vectors)

    def _shows_tree_of(self, name: str) -> bool:
        return name == TREE

    def _shown_support(self, position: int) -> str:
        return self.support_texts_[position]

    def _tuned_parameters(self, problem: Problem) -> dict[str, Any]:
        numbers = problem.parts[TREE].kernel.get_params()
        kernel = own_kernel(None).set_params(n_jobs=self.n_jobs) if self.kernel is None else clone(self.kernel)
        kernel.set_params(**{name: value for name, value in numbers.items() if isinstance(value, int | float)})
        return {"kernel": kernel, "weights": problem.weights if len(problem.parts) > 1 else self.weights}

    def describe(self) -> dict[str, Any]:
        """The fitted model's settings, for reports."""
        encoder = None if self.encoder_ is None else self.encoder_.name
        facts = {"features": self.settings_.features, "encoder": encoder, "parser": self.parser_}
        return self._describe(self.kernel_) | facts

    def _pack_fitted(self) -> State:
        settings = {field.name: getattr(self.settings_, field.name) for field in fields(Settings)}
        is_parameter = self.vectors is not None and self.vectors is self.settings_.vectors
        settings["vectors"] = _AS_THE_PARAMETER if is_parameter else pack_vectors(self.settings_.vectors)
        return super()._pack_fitted() | {
            "settings": settings,
            "features": {name: feature.pack() for name, feature in self._features.items()},
            "parser": self.parser_,
            "parser_fingerprint": self._parser_fingerprint,
            "encoder": pack_encoder(self.encoder_),
            "support_texts": self.support_texts_,
        }

    def _unpack_settings(self, state: State) -> Settings:
        is_parameter = state["vectors"] == _AS_THE_PARAMETER
        return Settings(
            features=tuple(state["features"]),
            heads=bool(state["heads"]),
            has_penn_tags=bool(state["has_penn_tags"]),
            classes=None if state["classes"] is None else dict(state["classes"]),
            vectors=self.vectors if is_parameter else unpack_vectors(state["vectors"]),
            subword_fingerprint=str(state["subword_fingerprint"]),
            reads_parsed_words=bool(state["reads_parsed_words"]),
        )

    def _unpack_fitted(self, state: State) -> None:
        super()._unpack_fitted(state)
        self.settings_ = self._unpack_settings(state["settings"])
        self.parser_ = str(state["parser"])
        self._parser_fingerprint = state["parser_fingerprint"]
        self.encoder_ = unpack_encoder(state["encoder"])
        self.support_texts_ = [str(text) for text in state["support_texts"]]
        if list(self.weights_) != kernel_names(self.settings_.features, self.encoder_ is not None):
            raise ValueError("the kernels do not fit the features")
        if len(self.support_texts_) != len(self.support_):
            raise ValueError("the support examples do not fit their texts")
        self._features = {name: KERNELS[name]() for name in self._used_parts()}
        for name, feature in self._features.items():
            feature.unpack(state["features"][name])

    @classmethod
    def _migrate(cls, state: State, overrides: Overrides) -> tuple[dict[str, Any], State]:
        return migrate_questions(state)
