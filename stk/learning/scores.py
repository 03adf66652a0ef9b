"""How well predictions match the truth, in the form that commands print and reports draw."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

from stk.learning.labels import is_label_list


class ClassScores(NamedTuple):
    """The scores of one class, and how many examples truly have it."""

    precision: float
    recall: float
    f1: float
    examples: int


class Scores(ABC):
    """The scores of one set of predictions. A report shows whichever of these attributes are filled in.

    Attributes
    ----------
    is_right : ndarray of bool, or None
        For each example.
    by_class : dict of ClassScores
    confusion : ndarray or None
        True labels down and predicted ones across, in the order of `by_class`.
    unseen : dict
        How often each true label occurs that the model does not have.
    ranking : dict
        Measures of a ranking, such as MAP, if the predictions make one.
    cutoff : int or None
        How many candidates of each query those measures count; None for all.
    """

    def __init__(self) -> None:
        self.is_right: np.ndarray | None = None
        self.by_class: dict[str, ClassScores] = {}
        self.confusion: np.ndarray | None = None
        self.unseen: dict[str, int] = {}
        self.ranking: dict[str, float] = {}
        self.cutoff: int | None = None

    @abstractmethod
    def headline(self) -> dict[str, str]:
        """The main figures as text, the most important first."""

    @abstractmethod
    def totals(self) -> dict[str, Any]:
        """The main figures as numbers."""

    def table(self) -> list[list[str]]:
        """The details as rows of text under a header; by default, the scores of each class."""
        if not self.by_class:
            return []
        rows = [["class", "precision", "recall", "F1", "examples"]]
        for name, (*shares, examples) in self.by_class.items():
            rows.append([name, *(f"{100 * share:.1f}" for share in shares), str(examples)])
        return rows


def wilson_interval(is_success: np.ndarray) -> tuple[float, float]:
    """Wilson's 95% interval of the share of successes."""
    test = stats.binomtest(int(is_success.sum()), len(is_success))
    low, high = test.proportion_ci(method="wilson")
    return float(low), float(high)


def _names(label: Any) -> list[str]:
    """Labels are compared as text, which is what files hold."""
    return [str(one) for one in label] if is_label_list(label) else [str(label)]


def same_labels(first: Any, second: Any) -> bool:
    """Whether two labels, or two lists of labels in any order, are the same."""
    return set(_names(first)) == set(_names(second))


def _by_class(truth: Any, predicted: Any, names: list[str]) -> dict[str, ClassScores]:
    codes = np.arange(len(names))
    table = metrics.precision_recall_fscore_support(truth, predicted, labels=codes, average=None, zero_division=0)
    rows = zip(*table, strict=True)
    return {
        name: ClassScores(float(precision), float(recall), float(f1), int(examples))
        for name, (precision, recall, f1, examples) in zip(names, rows, strict=True)
    }


class _LabelScores(Scores):
    is_right: np.ndarray

    def __init__(self, truth: Sequence[Any], predicted: Sequence[Any], known: Sequence[Any]) -> None:
        super().__init__()
        self.is_right = np.array(list(map(same_labels, truth, predicted)), bool)
        counts = Counter(name for label in truth for name in _names(label))
        self.unseen = {name: counts[name] for name in sorted(counts.keys() - _names(known))}

    @property
    def accuracy(self) -> float:
        """The share of examples that are right."""
        return float(self.is_right.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval of the accuracy."""
        return wilson_interval(self.is_right)

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the classes that occur or were predicted."""
        return float(np.mean([scores.f1 for scores in self.by_class.values()]))

    def _accuracy_text(self) -> str:
        low, high = self.interval
        counts = f"{self.is_right.sum()} of {len(self.is_right)}"
        return f"{self.accuracy:.1%} ({counts}; 95% interval {low:.1%} to {high:.1%})"

    def totals(self) -> dict[str, Any]:
        """The main figures as numbers."""
        return {
            "accuracy": self.accuracy,
            "interval": self.interval,
            "right": int(self.is_right.sum()),
            "total": len(self.is_right),
            "macro_f1": self.macro_f1,
            "per_class": {name: scores._asdict() for name, scores in self.by_class.items()},
            "unseen_labels": self.unseen,
        }


class SingleLabelScores(_LabelScores):
    """Scores of one label an example. `known` are the model's classes."""

    def __init__(self, truth: Sequence[Any], predicted: Sequence[Any], known: Sequence[Any]) -> None:
        super().__init__(truth, predicted, known)
        names, codes = np.unique(_names([*truth, *predicted]), return_inverse=True)
        true_codes, predicted_codes = np.split(codes, 2)
        self.by_class = _by_class(true_codes, predicted_codes, names.tolist())
        self.confusion = np.zeros((len(names), len(names)), int)
        np.add.at(self.confusion, (true_codes, predicted_codes), 1)  # confusion_matrix warns of a single class

    def headline(self) -> dict[str, str]:
        """Accuracy and macro F1."""
        return {"Accuracy": self._accuracy_text(), "Macro F1": f"{100 * self.macro_f1:.1f}"}


class MultilabelScores(_LabelScores):
    """Scores of a list of labels an example. An example is right if its whole set is."""

    def __init__(self, truth: Sequence[Any], predicted: Sequence[Any], known: Sequence[Any]) -> None:
        super().__init__(truth, predicted, known)
        binarizer = MultiLabelBinarizer()
        indicator = binarizer.fit_transform([_names(label) for label in [*truth, *predicted]])
        indicator = np.pad(indicator, ((0, 0), (0, 2)))  # scikit-learn takes a single column for binary labels
        true_indicator, predicted_indicator = np.split(indicator, 2)
        self.by_class = _by_class(true_indicator, predicted_indicator, binarizer.classes_.tolist())
        self.micro_f1 = float(metrics.f1_score(true_indicator, predicted_indicator, average="micro", zero_division=0))

    def headline(self) -> dict[str, str]:
        """Micro and macro F1, and the share of examples with all their labels right."""
        return {
            "Micro F1": f"{100 * self.micro_f1:.1f}",
            "Macro F1": f"{100 * self.macro_f1:.1f}",
            "All labels right": self._accuracy_text(),
        }

    def totals(self) -> dict[str, Any]:
        """The main figures as numbers."""
        return {"micro_f1": self.micro_f1, **super().totals()}
