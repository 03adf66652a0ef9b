"""stk's kernels in scikit-learn's Gaussian processes, which can fit their parameters by marginal likelihood."""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from scipy import linalg
from sklearn.base import clone
from sklearn.gaussian_process import kernels as gaussian

from stk.kernels.adapters import check_kernel
from stk.kernels.base import Kernel
from stk.utils.checks import Constraints, check_choice, check_parameters, check_positive

Bounds = tuple[float, float]
_JITTER = 1e-11
_LOG_STEP = 1e-5  # of the differences, whose error is then about 1e-10
_SMALLEST = 1e-3
_LARGEST = 1e3
_AT_MOST_ONE = ("lam", "mu", "sigma", "alpha", "beta", "kappa", "min_cosine")  # decays and similarities


def clip_negative_eigenvalues(matrix: np.ndarray) -> np.ndarray:
    """The nearest positive semi-definite matrix. Word similarity is not transitive, so a Gram matrix may not be one."""
    try:
        linalg.cholesky(matrix + _JITTER * np.eye(len(matrix)))
    except linalg.LinAlgError:
        eigenvalues, eigenvectors = linalg.eigh(matrix, subset_by_value=(-np.inf, 0))
        return matrix - (eigenvectors * eigenvalues) @ eigenvectors.T
    return matrix


def _log_derivative(function: Callable[[float], np.ndarray], value: float, largest: float) -> np.ndarray:
    """The derivative with respect to log(value), by second-order differences that do not step past `largest`."""
    factor = math.exp(_LOG_STEP)
    if value * factor <= largest:
        difference = function(value * factor) - function(value / factor)
    else:
        difference = 3 * function(value) - 4 * function(value / factor) + function(value / factor**2)
    return difference / (2 * _LOG_STEP)


def _last_name(path: str) -> str:
    return path.rpartition("__")[2]


def _default_bounds(path: str, value: float) -> Bounds:
    largest = 1.0 if _last_name(path) in _AT_MOST_ONE else _LARGEST
    return min(_SMALLEST, value), max(largest, value)


class GaussianProcessKernel(gaussian.GenericKernelMixin, gaussian.Kernel):
    """An stk kernel for scikit-learn's Gaussian processes.

    Negative eigenvalues of the training matrix are clipped. Multiply by ``ConstantKernel()`` and add
    ``WhiteKernel()`` to learn scale and noise too.

    Parameters
    ----------
    kernel : Kernel
        Its parameters are where the search starts. The fitted process has the learnt ones in its ``kernel_``.
    learn : iterable of str or mapping, default=()
        The numeric parameters to fit by marginal likelihood; the others stay fixed. In a combination, "lam" is
        that of every part, each learnt by itself, and a path such as "k1__lam" is one of them. Decays and
        similarities stay between 0.001 and 1, and others between 0.001 and 1,000, unless a mapping gives each
        name its (lowest, highest).

    References
    ----------
    D. Beck, T. Cohn, C. Hardmeier and L. Specia, "Learning Structural Kernels for Natural Language Processing",
    TACL 3, 2015.

    Examples
    --------
    >>> from sklearn.gaussian_process import GaussianProcessRegressor
    >>> from stk import GaussianProcessKernel, SubsetTreeKernel
    >>> trees = ["(NP (D a) (N dog))", "(NP (D a) (N cat))", "(NP (D the) (N dog))", "(VP (V runs))"]
    >>> kernel = GaussianProcessKernel(SubsetTreeKernel(lam=0.4), learn=["lam"])
    >>> process = GaussianProcessRegressor(kernel, alpha=0.01).fit(trees, [1.0, 0.4, 0.3, 0.0])
    >>> process.kernel_.kernel.lam != 0.4
    True
    """

    _constraints: ClassVar[Constraints] = {"kernel": check_kernel}

    def __init__(self, kernel: Kernel, learn: Iterable[str] | Mapping[str, Bounds] = ()) -> None:
        self.kernel = kernel
        self.learn = learn

    def _learnt(self) -> dict[str, Bounds]:
        """The bounds of each learnt parameter, by its path within the kernel."""
        check_parameters(self)
        numbers = {
            path: float(value)
            for path, value in self.kernel.get_params().items()
            if isinstance(value, Real) and not isinstance(value, bool) and _last_name(path) != "n_jobs"
        }
        learnt = {}
        for name in [self.learn] if isinstance(self.learn, str) else self.learn:
            check_choice("parameter to learn", name, sorted({*numbers, *map(_last_name, numbers)}))
            paths = [name] if name in numbers else [path for path in numbers if _last_name(path) == name]
            for path in paths:
                value = check_positive(f"{path}, whose logarithm is learnt,", numbers[path])
                learnt[path] = self.learn[name] if isinstance(self.learn, Mapping) else _default_bounds(path, value)
        return learnt

    @property
    def hyperparameters(self) -> list[gaussian.Hyperparameter]:
        """The learnt parameters, as scikit-learn describes them."""
        learnt = self._learnt()
        return [gaussian.Hyperparameter(f"kernel__{path}", "numeric", bounds) for path, bounds in learnt.items()]

    @property
    def theta(self) -> np.ndarray:
        """The logarithms of the learnt parameters."""
        parameters = self.kernel.get_params()
        return np.log([parameters[path] for path in self._learnt()])

    @theta.setter
    def theta(self, theta: np.ndarray) -> None:
        values = dict(zip(self._learnt(), np.exp(theta).tolist(), strict=True))
        if values:
            self.kernel = clone(self.kernel).set_params(**values)

    def __call__(self, X: Any, Y: Any = None, eval_gradient: bool = False) -> Any:
        """The Gram matrix and, if it is asked for, its gradient with respect to `theta`.

        Parameters
        ----------
        X, Y : sequence or table
            As for `Kernel.gram`.
        eval_gradient : bool, default=False
            Whether to give the gradient too, for which Y must be None.

        Returns
        -------
        matrix : ndarray of shape (n_X, n_Y)
        gradient : ndarray of shape (n_X, n_X, n_learnt)
            Only with `eval_gradient`.

        Examples
        --------
        >>> from stk import GaussianProcessKernel, SubsetTreeKernel
        >>> kernel = GaussianProcessKernel(SubsetTreeKernel(normalize=False), learn=["lam"])
        >>> matrix, gradient = kernel(["(N dog)"], eval_gradient=True)
        >>> gradient.round(6)
        array([[[0.4]]])
        """
        learnt = self._learnt()
        if Y is not None:
            if eval_gradient:
                raise ValueError("the gradient is that of X with itself; leave Y out")
            return self.kernel.gram(X, Y)
        examples = self.kernel.checked(X)
        unclipped = self.kernel.gram(examples)
        matrix = clip_negative_eigenvalues(unclipped)
        if not eval_gradient:
            return matrix
        gradient = np.empty((*matrix.shape, len(learnt)))
        for position, (path, (_, largest)) in enumerate(learnt.items()):
            gradient[:, :, position] = self._derivative(examples, path, largest, clips=matrix is not unclipped)
        return matrix, gradient

    def _derivative(self, examples: Any, path: str, largest: float, clips: bool) -> np.ndarray:
        kernel = self.kernel.frozen()

        def matrix_at(value: float) -> np.ndarray:
            matrix = kernel.set_params(**{path: value}).gram(examples)
            return clip_negative_eigenvalues(matrix) if clips else matrix

        return _log_derivative(matrix_at, kernel.get_params()[path], largest)

    def diag(self, X: Any) -> np.ndarray:
        """K(x, x) for each x in X.

        Parameters
        ----------
        X : sequence or table
            The examples.

        Returns
        -------
        ndarray of shape (n_X,)

        Examples
        --------
        >>> from stk import GaussianProcessKernel, SubsetTreeKernel
        >>> GaussianProcessKernel(SubsetTreeKernel()).diag(["(N dog)"])
        array([1.])
        """
        return self.kernel.diag(X)

    def is_stationary(self) -> bool:
        """Whether the kernel depends only on the difference of two examples, which trees do not have.

        Returns
        -------
        False

        Examples
        --------
        >>> from stk import GaussianProcessKernel, SubsetTreeKernel
        >>> GaussianProcessKernel(SubsetTreeKernel()).is_stationary()
        False
        """
        return False

    def __repr__(self) -> str:
        learn = f", learn={self.learn!r}" if self.learn else ""
        return f"GaussianProcessKernel({self.kernel!r}{learn})"
