"""Gaussian processes over position. Equations are those of Rasmussen and Williams (2006)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from solomic.numerics import distances

# In a diffuse field the ripple correlates as sinc(kd) to sinc²(kd), whose lengths are 0.28 and 0.2 wavelengths.
LENGTH_M_HZ = 0.22 * 343
# The noise that is tried, as a share of the kernel's variance.
NUGGETS = np.geomspace(1e-5, 30, 19)

Correlation = Callable[[np.ndarray], np.ndarray]


def ripple_correlation(distance: np.ndarray) -> np.ndarray:
    """How well the ripple correlates over a distance r in lengths: 0.7 exp(−r²/2) + 0.3 / (1 + r²/2).

    The Gaussian is like a diffuse field's main lobe, and the tail is for echoes that change slowly.
    """
    half_square = np.square(distance) / 2
    # The cap keeps the exponential out of the denormal numbers, which are very slow.
    return 0.7 * np.exp(-np.minimum(half_square, 30)) + 0.3 / (1 + half_square)


def matern(distance: np.ndarray) -> np.ndarray:
    """The Matérn 5/2 correlation over a distance in lengths (eq. 4.17).

    It is rougher than the ripple's, as is a spectrum whose notches slide along.
    """
    scaled = np.minimum(5**0.5 * distance, 30)
    return (1 + scaled * (1 + scaled / 3)) * np.exp(-scaled)


def marginal_likelihood(
    eigenvalues: np.ndarray, energy: np.ndarray, sizes: np.ndarray | int, noise: np.ndarray | float = 0.0
) -> np.ndarray:
    """The log marginal likelihood (eq. 2.30) for each nugget, and the variance that maximises it.

    The covariance is variance · (K + nugget · I).

    Each is (`NUGGETS`, outputs). An output is `sizes` independent functions, whose squares along K's eigenvectors sum
    to `energy`, (eigenvalues, outputs). Variance · nugget is kept from falling below the known `noise`.
    """
    spectrum = np.maximum(eigenvalues, 0) + NUGGETS[:, None]
    best = (1 / spectrum) @ energy / (len(eigenvalues) * sizes) + 1e-30
    variance = np.maximum(best, noise / NUGGETS[:, None])
    misfit = len(eigenvalues) * (np.log(variance) + best / variance) + np.log(spectrum).sum(1)[:, None]
    return np.array([-0.5 * sizes * misfit, variance])


@dataclass(frozen=True)
class MaternKernel:
    """A covariance between points: a constant, plus a plane, plus a Matérn bend."""

    length: float
    bend: float = 1.0
    slope: float = 0.0

    def __call__(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return 1 + self.slope * a @ b.T + self.bend * matern(distances(a, b) / self.length)

    def diagonal(self, a: np.ndarray) -> np.ndarray:
        """Each point's covariance with itself."""
        return 1 + self.slope * np.square(a).sum(1) + self.bend


@dataclass(frozen=True, eq=False)
class GaussianProcess:
    """Gaussian process regression of several outputs under one kernel, each with its own variance and nugget."""

    kernel: MaternKernel
    points: np.ndarray  # (points, dimensions)
    values: np.ndarray  # (size, outputs, points); an output of size 2 is a complex number
    nugget: np.ndarray  # (outputs,)
    variance: np.ndarray  # (outputs,)

    @classmethod
    def fit(
        cls, points: np.ndarray, values: np.ndarray, kernels: Iterable[MaternKernel], least_nugget: float = 0.0
    ) -> "GaussianProcess":
        """Choose the kernel and the nuggets that make the values most probable."""

        def candidate(kernel: MaternKernel) -> tuple[float, GaussianProcess]:
            eigenvalues, vectors = np.linalg.eigh(kernel(points, points))
            likelihood, variance = marginal_likelihood(eigenvalues, np.square(values @ vectors).sum(0).T, len(values))
            likelihood[least_nugget > NUGGETS] = -np.inf
            best = likelihood.argmax(0)
            process = cls(kernel, points, values, NUGGETS[best], variance[best, np.arange(len(best))])
            return float(likelihood.max(0).sum()), process

        return max(map(candidate, kernels), key=lambda scored: scored[0])[1]

    def select(self, chosen: np.ndarray) -> "GaussianProcess":
        """The process on some of its points, with the same hyperparameters."""
        return replace(self, points=self.points[chosen], values=self.values[..., chosen])

    def predict(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Predict the means (size, outputs, points) and their variances (outputs, points): eqs. 2.25 and 2.26."""
        vectors, inverse, alpha = self._solved
        k_star = (self.kernel(points, self.points) @ vectors).T
        left = np.maximum(self.kernel.diagonal(points) - inverse @ np.square(k_star), 0)
        return alpha @ k_star, left * self.variance[:, None]

    def misses(self) -> np.ndarray:
        """The leave-one-out residuals: each value less what the other points predict for it (eq. 5.12)."""
        vectors, inverse, alpha = self._solved
        return alpha @ vectors.T / (inverse @ np.square(vectors.T))

    @cached_property
    def _solved(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """K's eigenvectors, in which each output's (K + nugget · I)⁻¹ is diagonal; those diagonals; and α in them."""
        eigenvalues, vectors = np.linalg.eigh(self.kernel(self.points, self.points))
        inverse = 1 / (np.maximum(eigenvalues, 0) + self.nugget[:, None])
        return vectors, inverse, inverse * (self.values @ vectors)
