"""scikit-learn's contract, for every public estimator."""

import inspect
import pickle
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks, get_tags

import stk

N = 60


class Case(NamedTuple):
    estimator: Any
    X: Any
    y: Any
    grid: dict
    fit_arguments: dict = {}  # noqa: RUF012


@pytest.fixture(scope="module")
def cases(questions, parsed, pairs, forum, classifier):
    """Each estimator with parameters that are not its defaults, and data for it."""
    texts, labels, trees = questions[0][:N], questions[1][:N], parsed[0][:N]
    posts, topics = forum[:N], [question.category for question in forum[:N]]
    some_pairs, relevant = pairs[0][:N], pairs[1][:N]
    kernel = stk.SemanticTreeKernel(0.3, features=["classes"], classes={"place": ["city", "river"]}, n_jobs=1)
    sizes = [tree.n_nodes for tree in trees]
    with_spans = [(f"Tom asks: {text}", (0, 3), (10, 12)) for text in texts]
    text_pairs = list(zip(texts, reversed(texts), strict=True))
    ranker = stk.QuestionRanker().fit(*pairs)
    return {
        "Parser": Case(stk.Parser(cache=False, n_jobs=1), texts, labels, {"progress": [True, False]}),
        "PathEnclosedTrees": Case(stk.PathEnclosedTrees(n_jobs=1), with_spans, labels, {"sequence": [True, False]}),
        "RelationalTrees": Case(stk.RelationalTrees(n_jobs=1), text_pairs, labels, {"focus": [False, True]}),
        "KernelTransformer": Case(stk.KernelTransformer(kernel), trees, labels, {"kernel__lam": [0.2, 0.5]}),
        "TreeNystroem": Case(stk.TreeNystroem(kernel, 20), trees, labels, {"n_components": [5, 10]}),
        "TreeKernelSVC": Case(
            stk.TreeKernelSVC(kernel + 2 * stk.PartialTreeKernel(), 3, class_weight={"HUM": 2}, calibrate=True),
            trees,
            labels,
            {"kernel__k1__lam": [0.2, 0.5]},
        ),
        "TreeKernelSVC landmarks": Case(stk.TreeKernelSVC(landmarks=20, n_jobs=1), trees, labels, {"C": [1, 10]}),
        "TreeKernelSVR": Case(stk.TreeKernelSVR(kernel, epsilon=0.2), trees, sizes, {"C": [1, 10]}),
        "TreeKernelRanker": Case(
            stk.TreeKernelRanker(C=2), trees, sizes, {"C": [1, 10]}, {"groups": np.arange(N) // 5}
        ),
        "QuestionClassifier": Case(stk.QuestionClassifier(), texts, labels, {"C": [1, 10]}),
        "QuestionClassifier paper": Case(
            stk.QuestionClassifier("classes,wordnet,ne", parser=stk.Parser(cache=False), class_weight="balanced"),
            texts,
            labels,
            {"heads": [False, True]},
        ),
        "TopicClassifier": Case(stk.TopicClassifier(vectors="learn", n_jobs=1), posts, topics, {"C": [0.1, 1]}),
        "TopicClassifier network": Case(
            stk.TopicClassifier(
                "cnn", features=["ngrams", "answer_types"], answer_types=classifier, epochs=1, n_jobs=1
            ),
            posts,
            topics,
            {"C": [0.1]},
        ),
        "QuestionRanker": Case(stk.QuestionRanker(C=0.1, n_jobs=1), some_pairs, relevant, {"C": [0.01, 1]}),
        "QuestionIndex": Case(stk.QuestionIndex(ranker, candidates=7), posts, None, {"candidates": [5, 10]}),
    }


NAMES = [
    "Parser",
    "PathEnclosedTrees",
    "RelationalTrees",
    "KernelTransformer",
    "TreeNystroem",
    "TreeKernelSVC",
    "TreeKernelSVC landmarks",
    "TreeKernelSVR",
    "TreeKernelRanker",
    "QuestionClassifier",
    "QuestionClassifier paper",
    "TopicClassifier",
    "TopicClassifier network",
    "QuestionRanker",
    "QuestionIndex",
]


def public_class(name):
    return getattr(stk, name.split()[0])


def those_that(condition):
    return pytest.mark.parametrize("case", [name for name in NAMES if condition(public_class(name))], indirect=True)


def takes(function, argument):
    return argument in inspect.signature(function).parameters


@pytest.fixture(scope="module", params=NAMES)
def case(request, cases):
    return cases[request.param]


@pytest.fixture(scope="module")
def fitted(case):
    return fit(clone(case.estimator), case)


def fit(estimator, case, **more):
    assert estimator.fit(case.X, case.y, **case.fit_arguments, **more) is estimator
    return estimator


def output(estimator, X):
    """Numbers that show all that a fitted estimator does."""
    if hasattr(estimator, "search"):
        return [similar.score for question in X[:5] for similar in estimator.search(question)]
    for method in ("decision_function", "predict"):
        if hasattr(estimator, method):
            return getattr(estimator, method)(X[:10])
    transformed = estimator.transform(X[:10])
    return transformed if isinstance(transformed, np.ndarray) else [hash(example) for example in transformed]


def comparable(value):
    if isinstance(value, BaseEstimator):
        return type(value), comparable(value.get_params(deep=False))
    if isinstance(value, np.random.RandomState):
        return comparable(value.get_state())
    if isinstance(value, Mapping):
        return {key: comparable(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return type(value), [comparable(item) for item in value]
    return value


def test_every_public_estimator_has_a_case():
    estimators = {name for name in stk.__all__ if hasattr(getattr(stk, name), "fit")}
    assert estimators == {name.split()[0] for name in NAMES}


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
        estimator_checks.check_set_params,
        estimator_checks.check_mixin_order,
        estimator_checks.check_valid_tag_types,
    ],
    ids=lambda check: check.__name__,
)
@pytest.mark.parametrize("name", [name for name in NAMES if " " not in name])
def test_scikit_learns_own_checks_that_need_no_data(name, check):
    check(name, public_class(name)())


def test_fitting_changes_no_parameter(case, fitted):
    assert comparable(fitted) == comparable(case.estimator) == comparable(clone(fitted))


def test_a_clone_learns_the_same(case, fitted):
    assert_allclose(output(fit(clone(fitted), case), case.X), output(fitted, case.X), atol=1e-6)


def test_a_pickle_does_the_same(case, fitted):
    assert_allclose(output(pickle.loads(pickle.dumps(fitted)), case.X), output(fitted, case.X), atol=1e-12)


def test_an_unfitted_estimator_says_so(case):
    if get_tags(case.estimator).requires_fit:
        with pytest.raises(NotFittedError):
            output(clone(case.estimator), case.X)
    else:
        assert len(output(clone(case.estimator), case.X)) == 10


def test_tags(case):
    tags = get_tags(case.estimator)
    has_columns = isinstance(case.estimator, stk.RelationalTrees)  # a pair of texts is a row of two
    assert tags.input_tags.string
    assert (tags.input_tags.one_d_array, tags.input_tags.two_d_array) == (not has_columns, has_columns)
    assert tags.target_tags.required == hasattr(case.estimator, "fit_cross_validated")
    assert (tags.transformer_tags is not None) == hasattr(case.estimator, "transform")
    if is_classifier(case.estimator):
        assert tags.classifier_tags.multi_class == (len(set(case.y)) > 2)


@those_that(lambda estimator: takes(estimator, "random_state"))
def test_a_random_state_stands_for_a_seed(case, tmp_path):
    first, second = (fit(clone(case.estimator).set_params(random_state=np.random.RandomState(3)), case) for _ in "ab")
    assert_allclose(output(first, case.X), output(second, case.X), atol=1e-6)
    if hasattr(first, "save"):
        first.save(tmp_path / "m.stk")
        assert comparable(stk.load(tmp_path / "m.stk")) == comparable(first)


@those_that(lambda estimator: hasattr(estimator, "fit_cross_validated"))
def test_sample_weight(case, fitted):
    ones = fit(clone(case.estimator), case, sample_weight=np.ones(N))
    assert_allclose(output(ones, case.X), output(fitted, case.X), atol=1e-6)
    uneven = fit(clone(case.estimator), case, sample_weight=[0.001, 1] * (N // 2))
    assert not np.allclose(output(uneven, case.X), output(fitted, case.X), atol=1e-3)
    for wrong in ([2.0], np.ones(N + 1), np.ones((N, 2))):
        with pytest.raises(ValueError, match="sample_weight"):
            fit(clone(case.estimator), case, sample_weight=wrong)


def test_a_grid_search_over_a_pipeline(case):
    def score(pipeline, X, y=None):
        return float(np.size(output(pipeline[-1], X)))

    pipeline = Pipeline([("copy", FunctionTransformer(list)), ("last", case.estimator)])
    grid = {f"last__{name}": values for name, values in case.grid.items()}
    scoring = None if hasattr(case.estimator, "fit_cross_validated") and not case.fit_arguments else score
    search = GridSearchCV(pipeline, grid, scoring=scoring, cv=KFold(2), error_score="raise")
    search.fit(case.X, case.y, **{f"last__{name}": value for name, value in case.fit_arguments.items()})
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    assert search.best_params_.items() <= search.best_estimator_.get_params().items()


@those_that(lambda estimator: hasattr(estimator, "save"))
def test_a_loaded_model_has_the_same_parameters_and_does_the_same(case, fitted, tmp_path):
    fitted.save(tmp_path / "m.stk")
    loaded = stk.load(tmp_path / "m.stk")
    assert comparable(loaded) == comparable(fitted)
    assert_allclose(output(loaded, case.X), output(fitted, case.X), atol=1e-6)
