"""`Model`, the base of everything that saves itself, and `load`."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal, Self

from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from stk.io.archive import State, open_archive, write_archive
from stk.io.text import StrPath
from stk.learning.parameters import Overrides, model_class, pack_parameters, unpack_parameters, with_overrides
from stk.utils.checks import Constraints
from stk.utils.threads import worker_count


class Model(BaseEstimator, ABC):
    """An estimator that is saved as one file, without pickle.

    A file holds the parameters as they were given, and the fitted state. A subclass packs and unpacks the latter.
    It becomes a kind that `load` knows by being one of stk's public names.
    """

    _constraints: ClassVar[Constraints] = {}
    _fitted_parameters: ClassVar[tuple[str, ...]] = ()  # those that hold a model which was fitted beforehand

    @property
    def kind(self) -> str:
        """The name of the stk class that this model loads as."""
        return next(cls.__name__ for cls in type(self).__mro__ if cls.__module__.startswith("stk."))

    @abstractmethod
    def _pack_fitted(self) -> State:
        """All that `fit` learnt."""

    @abstractmethod
    def _unpack_fitted(self, state: State) -> None:
        """Restore what `_pack_fitted` gave. Nothing in `state` is trusted."""

    @classmethod
    def _migrate(cls, state: State, overrides: Overrides) -> tuple[dict[str, Any], State]:
        """The parameters, as the constructor takes them, and the fitted state of a file of format 1 or 2."""
        raise ValueError(f"no {cls.__name__} was ever saved in this format")

    def _parameters_to_save(self) -> dict[str, Any]:
        return self.get_params(deep=False)

    def pack(self) -> State:
        """The fitted model as the JSON values and arrays of a model file."""
        check_is_fitted(self)
        parameters = pack_parameters(self._parameters_to_save())
        return {"kind": self.kind, "parameters": parameters, "fitted": self._pack_fitted()}

    @classmethod
    def unpack(cls, state: State, overrides: Overrides) -> Self:
        """The model that `pack` described, in this release or an earlier one."""
        if "fitted" in state:
            parameters = unpack_parameters(state["parameters"], overrides)
            fitted = state["fitted"]
        else:
            parameters, fitted = cls._migrate(state, overrides)
            parameters = with_overrides(parameters, overrides)
        model = cls(**parameters)
        model._unpack_fitted(fitted)
        return model

    def save(self, path: StrPath) -> None:
        """Write the fitted model as one file, which `stk.load` reads.

        Parameters
        ----------
        path : str or path
            It is replaced only once the new file is whole.

        Examples
        --------
        >>> from stk import TreeKernelSVC, load
        >>> TreeKernelSVC(C=3).fit(["(N dog)", "(V runs)"], ["noun", "verb"]).save("tags.stk")
        >>> load("tags.stk")
        TreeKernelSVC(C=3)
        """
        write_archive(path, self.kind, self.pack())

    def __sklearn_clone__(self) -> Self:
        copy = super().__sklearn_clone__()
        for name in self._fitted_parameters:
            setattr(copy, name, getattr(self, name))  # `clone` has made an unfitted copy of it
        return copy

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags


def load(
    path: StrPath,
    n_jobs: int | Literal["saved"] | None = "saved",
    *,
    parser: Any = None,
    encoder: StrPath | None = None,
) -> Any:
    """Read a fitted model or an index that `save` wrote. Loading runs no code from the file.

    Parameters
    ----------
    path : str or path
        A file of this release or of any earlier one.
    n_jobs : int or None, default: the value that was saved
        The number of cores for the model to use; -1 is all.
    parser : Parser or str, optional
        Where the model's parser is now, if it has moved. It must be the same parser.
    encoder : str or path, optional
        Where the model's sentence encoder is now, if it has moved. It must be the same encoder.

    Returns
    -------
    estimator
        Of the class that was saved, with the same parameters.

    Examples
    --------
    >>> from stk import TreeKernelSVC, load
    >>> TreeKernelSVC().fit(["(N dog)", "(V runs)"], ["noun", "verb"]).save("tags.stk")
    >>> load("tags.stk").predict(["(N dog)"]).tolist()
    ['noun']
    """
    overrides: dict[str, Any] = {}
    if n_jobs != "saved":
        worker_count(n_jobs)  # a wrong value is not the file's fault
        overrides["n_jobs"] = n_jobs
    if parser is not None:
        overrides["parser"] = parser
    if encoder is not None:
        overrides["encoder"] = encoder
    with open_archive(path) as (kind, state):
        return model_class(kind).unpack(state, overrides)
