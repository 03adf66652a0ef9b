"""The classifier that says what kind of answer a question wants."""

import os
from typing import Any

from sklearn.utils.validation import check_is_fitted

import stk
from stk.io.archive import State
from stk.utils.errors import parameter

_DEFAULT_FEATURES = "classes,wordnet,ne,ngrams,head,vectors"  # whose usual weights suit answer types


def answer_type_classifier(source: Any, parser: "stk.Parser | None", n_jobs: int | None) -> "stk.QuestionClassifier":
    """A fitted classifier or a saved one; by default, one trained on the embedded example questions.

    If a `parser` is given, the classifier must use it too, so that each text is parsed once.
    """
    if source is None:
        from stk.classify.datasets import example_set

        examples = example_set()
        classifier = stk.QuestionClassifier(
            _DEFAULT_FEATURES, learn_weights=False, parser=parser or stk.Parser(n_jobs=n_jobs), n_jobs=n_jobs
        )
        return classifier.fit(examples.inputs, examples.labels)
    if isinstance(source, str | os.PathLike):
        source = stk.load(source, n_jobs)
    if not isinstance(source, stk.QuestionClassifier):
        raise ValueError(
            f"{parameter('answer_types')} must be a QuestionClassifier or its file, not {source!r:.60}; "
            "make one with `stk train`"
        )
    check_is_fitted(source)
    if parser is not None and source.parser_ != parser.model:
        raise ValueError(
            f"{parameter('answer_types')} uses the parser {source.parser_!r}, not {parser.model!r}; use one for both"
        )
    return source


def unpack_answer_types(state: State | None, n_jobs: int | None) -> "stk.QuestionClassifier | None":
    """The classifier that another model's file holds, if any."""
    return None if state is None else stk.QuestionClassifier.unpack(state, {"n_jobs": n_jobs})
