"""The classifier that says what kind of answer a question wants."""

import os
from typing import Any

from sklearn.utils.validation import check_is_fitted

from stk.classify.datasets import example_set
from stk.classify.questions import QuestionClassifier
from stk.io.archive import open_archive
from stk.parsing.parser import Parser


class KeepsAnswerTypes:
    """scikit-learn's `clone` would make an unfitted copy of the `answer_types` parameter."""

    answer_types: Any

    def __sklearn_clone__(self) -> Any:
        return super().__sklearn_clone__().set_params(answer_types=self.answer_types)  # type: ignore[misc]


def answer_type_classifier(source: Any, parser: Parser, n_jobs: int | None) -> QuestionClassifier:
    """A fitted classifier or a saved one; by default, one trained on the embedded example questions."""
    if source is None:
        examples = example_set()
        return QuestionClassifier(parser=parser, n_jobs=n_jobs).fit(examples.inputs, examples.labels)
    if isinstance(source, str | os.PathLike):
        with open_archive(source) as (kind, state):
            source = QuestionClassifier.unpack(state, n_jobs) if kind == QuestionClassifier.kind else kind
    if not isinstance(source, QuestionClassifier):
        raise ValueError(f"answer_types must be a QuestionClassifier or its file, not {source!r:.60}; run `stk train`")
    check_is_fitted(source)
    if source.parser_ != parser.model:
        raise ValueError(f"answer_types uses the parser {source.parser_!r}, not {parser.model!r}; use one for both")
    return source
