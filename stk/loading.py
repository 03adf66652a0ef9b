"""`load`: a model file's kind to its estimator."""

from typing import Any

import stk
from stk.io.archive import open_archive
from stk.io.text import StrPath
from stk.utils.checks import check_choice
from stk.utils.threads import worker_count

_KINDS = ("QuestionClassifier", "QuestionIndex", "QuestionRanker", "TopicClassifier", "TreeKernelSVC")


def load(path: StrPath, n_jobs: int | None = -1) -> Any:
    """The fitted model or the index that `save` wrote. Loading runs no code from the file."""
    worker_count(n_jobs)  # a wrong value is not the file's fault
    with open_archive(path) as (kind, state):
        check_choice("kind of model", kind, _KINDS)
        return getattr(stk, kind).unpack(state, n_jobs)
