"""The local covariance around each reference, regularised as the settings say, and the distances that it defines."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from solomic.errors import ModelError
from solomic.models.diffusion import algorithm
from solomic.models.settings import Settings

_DEFAULT_RANK = 10
# A cloud's leading directions may be parameters; the others are the noise of the estimate.
_MOST_PARAMETERS = 3
_LEAST_CORRELATION = 1e-3
_LOWEST_FLOOR = 0.01
_FLOOR_FACTORS = (0.5, 20.0)
_MOST_PAIR_WORK = 1000**2 * _DEFAULT_RANK**3


@dataclass(frozen=True, eq=False)
class Clouds:
    """The local covariances Σⱼ = axesⱼᵀ diag(variancesⱼ) axesⱼ + floor · I, one for each reference.

    Ten points cannot fill a covariance, and the papers' pseudo-inverse ignores every direction that they miss.
    The floor keeps those directions.
    """

    centres: np.ndarray  # (references, features)
    axes: np.ndarray  # (references, rank, features), orthonormal
    variances: np.ndarray  # (references, rank)
    floor: float
    pseudo_inverse: bool
    by_correlation: bool = False  # for unit vectors without clouds

    @classmethod
    def euclidean(cls, centres: np.ndarray) -> "Clouds":
        """Make the metric of references that have no clouds."""
        no_axes = np.zeros((len(centres), 0, centres.shape[1]), np.float32)
        return cls(centres, no_axes, no_axes[..., 0], 1.0, False)

    @classmethod
    def of_unit_vectors(cls, centres: np.ndarray) -> "Clouds":
        """Make a metric whose squared distance is −log of the correlation, which grows with the square of any step.

        The Euclidean distance levels off, so a kernel wide enough to interpolate would reach every other reference.
        """
        return replace(cls.euclidean(centres), by_correlation=True)

    @classmethod
    def fit(cls, centres: np.ndarray, points: np.ndarray, owners: np.ndarray, settings: Settings) -> "Clouds":
        """Estimate the covariances from all clouds' (points, features) and the reference of each point."""
        if settings.metric == "plain":
            return cls.euclidean(centres)
        axes, variances = algorithm.local_covariances(points, owners, len(centres))
        if variances.sum() / centres.size <= algorithm.NEGLIGIBLE_VARIANCE * centres.var(0).mean():
            return cls.euclidean(centres)
        floor = _floor(variances, np.bincount(owners), centres.shape[1])
        pseudo_inverse = settings.metric == "pseudo-inverse"
        rank = settings.cloud_rank or (None if pseudo_inverse else _DEFAULT_RANK)
        axes, variances = axes[:, :rank].astype(np.float32), variances[:, :rank].astype(np.float32)
        return cls(centres, axes, variances, floor, pseudo_inverse)

    @property
    def _floor_in_use(self) -> float | None:
        return None if self.pseudo_inverse else self.floor

    @cached_property
    def _factors(self) -> np.ndarray:
        return algorithm.precision_factors(self.axes, self.variances.astype(float), self._floor_in_use)

    def distances(self, features: np.ndarray) -> np.ndarray:
        """Return the squared distances (rows, references) from feature vectors to the references."""
        if self.by_correlation:
            return -np.log(np.clip(features @ self.centres.T, _LEAST_CORRELATION, 1), dtype=float)
        return algorithm.mahalanobis(features, self.centres, self._factors, self._floor_in_use)

    def pair_distances(self) -> tuple[np.ndarray, np.ndarray]:
        """Return (c̄ₖ − c̄ⱼ)ᵀ (Σₖ + Σⱼ)⁻¹ (c̄ₖ − c̄ⱼ) and, up to a constant, log det(Σₖ + Σⱼ) (2012 eqs. 7 and 10).

        The determinant always includes the floor: without it, it would be zero.
        """
        references, rank = self.variances.shape
        if references**2 * rank**3 > _MOST_PAIR_WORK:
            raise ModelError(
                f"The direct kernel would take too long for {references} clouds of {rank} directions. "
                "Lower the cloud rank, or use the product kernel."
            )
        roots = self.axes * np.sqrt(self.variances.astype(float))[..., None]
        distances, log_determinants = np.zeros((2, len(roots), len(roots)))
        for k, root in enumerate(roots):
            both = np.concatenate([np.broadcast_to(root, roots[k:].shape), roots[k:]], axis=1)
            steps = (self.centres[k:] - self.centres[k]).astype(float)
            gram, along = both @ both.mT, both @ steps[..., None]
            inner = gram + 2 * self.floor * np.eye(gram.shape[1])
            if self.pseudo_inverse:
                distances[k, k:] = np.square(np.linalg.pinv(gram, 1e-6, hermitian=True) @ along).sum((1, 2))
            else:
                inside = (along * np.linalg.solve(inner, along)).sum((1, 2))
                distances[k, k:] = (np.square(steps).sum(1) - inside) / (2 * self.floor)
            log_determinants[k, k:] = np.linalg.slogdet(inner)[1]
        return distances + np.triu(distances, 1).T, log_determinants + np.triu(log_determinants, 1).T


def _floor(variances: np.ndarray, counts: np.ndarray, features: int) -> float:
    """Estimate the clouds' noise, raised if their shapes are no more than chance gives so few points.

    The factor follows the oracle approximating shrinkage of Chen, Wiesel, Eldar and Hero, pooled over the clouds.
    """
    noise = variances[:, _MOST_PARAMETERS:].sum(1).mean() / max(features - _MOST_PARAMETERS, 1)
    mean = variances.sum(1).mean() / features
    squares, traces = np.square(variances).sum(1), np.square(variances.sum(1))
    chance, shape = (squares + traces).sum(), (counts * (squares - traces / features)).sum()
    factor = np.clip(chance / (shape - chance) if shape > chance else np.inf, *_FLOOR_FACTORS)
    # Clouds of a few points have no directions to spare for measuring the noise.
    return float(factor * (max(noise, _LOWEST_FLOOR * mean) if np.median(counts) > 2 * _MOST_PARAMETERS else mean))
