"""`load`: a model file's kind to its estimator."""

from typing import Any

from stk.classify.questions import QuestionClassifier
from stk.classify.svc import TreeKernelSVC
from stk.io.archive import open_archive
from stk.io.text import StrPath
from stk.kernels.threads import worker_count

_ESTIMATORS: dict[str, Any] = {estimator.kind: estimator for estimator in (QuestionClassifier, TreeKernelSVC)}


def load(path: StrPath, n_jobs: int | None = -1) -> Any:
    """The fitted model that `save` wrote. Loading runs no code from the file."""
    worker_count(n_jobs)  # a wrong value is not the file's fault
    with open_archive(path) as (kind, state):
        return _ESTIMATORS[kind].unpack(state, n_jobs)
