"""Local covariances, and the squared distances that they define."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.errors import ModelError
from solomic.models.settings import Settings
from solomic.numerics import squared_distances

_DEFAULT_RANK = 10
# Directions of a cloud below this share of its largest variance are rounding errors.
_NEGLIGIBLE = 1e-9
# A cloud's leading directions may be parameters; the others are the noise of the estimate.
_MOST_PARAMETERS = 3
_LEAST_CORRELATION = 1e-3
_LOWEST_FLOOR = 0.01
_FLOOR_FACTORS = (0.5, 20.0)
_VALUES_PER_BATCH = 4_000_000
_MOST_PAIR_WORK = 1000**2 * _DEFAULT_RANK**3


@dataclass(frozen=True, eq=False)
class Clouds:
    """Σₗ = axesₗᵀ diag(variancesₗ) axesₗ + floor·I around each reference.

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
    def of_unit_vectors(cls, centres: np.ndarray) -> "Clouds":
        """Squared distances are −log of the correlation, which grows with the square of a step however long it is.

        The Euclidean distance levels off, so a kernel wide enough to interpolate would reach every other reference.
        """
        nothing = np.zeros((len(centres), 0, centres.shape[1]), np.float32)
        return cls(centres, nothing, nothing[..., 0], 1.0, False, True)

    @classmethod
    def fit(cls, centres: np.ndarray, points: np.ndarray, owners: np.ndarray, settings: Settings) -> "Clouds":
        """From (points, features) and each point's reference. Clouds are centred, as in 2012 eq. 6."""
        deviations = _deviations(points, owners, len(centres))
        mean_variance = np.square(deviations).sum() / centres.size
        if settings.metric == "plain" or mean_variance <= _NEGLIGIBLE * centres.var(0).mean():
            nothing = np.zeros((len(centres), 0, centres.shape[1]), np.float32)
            return cls(centres, nothing, nothing[..., 0], 1.0, False)
        if deviations.shape[1] > deviations.shape[2]:  # The same covariance from fewer rows.
            deviations = np.asarray(np.linalg.qr(deviations, mode="r"))
        variances, mixtures = np.linalg.eigh(deviations @ deviations.mT)
        floor = _floor(variances, np.bincount(owners), centres.shape[1])
        pseudo_inverse = settings.metric == "pseudo-inverse"
        rank = settings.cloud_rank or (None if pseudo_inverse else _DEFAULT_RANK)
        variances, mixtures = variances[:, ::-1][:, :rank], mixtures[..., ::-1][..., :rank]
        variances = np.where(variances > _NEGLIGIBLE * variances[:, :1], variances, 0)
        axes = mixtures.mT @ deviations * np.sqrt(_reciprocal(variances))[..., None]
        return cls(centres, axes.astype(np.float32), variances.astype(np.float32), floor, pseudo_inverse)

    @cached_property
    def _stretched(self) -> tuple[np.ndarray, np.ndarray]:
        """The low-rank part of each Σ⁻¹ as a factor (by the Woodbury identity), and the centres through it."""
        variances = self.variances.astype(float)
        gains = _reciprocal(variances) if self.pseudo_inverse else 1 / self.floor - 1 / (variances + self.floor)
        factors = self.axes * np.sqrt(gains)[..., None]
        return factors.reshape(-1, factors.shape[-1]), np.einsum("lrd,ld->lr", factors, self.centres)

    def distances(self, features: np.ndarray) -> np.ndarray:
        """(rows, references): (c − c̄ₗ)ᵀ Σₗ⁻¹ (c − c̄ₗ), the exponent of 2011 eq. 8."""
        if self.by_correlation:
            return -np.log(np.clip(features @ self.centres.T, _LEAST_CORRELATION, 1), dtype=float)
        factors, centres = self._stretched
        batches = []
        for batch in np.array_split(features.astype(float), 1 + len(features) * len(factors) // _VALUES_PER_BATCH):
            along = (batch @ factors.T).reshape(len(batch), *centres.shape)
            along -= centres
            inside = np.einsum("nlr,nlr->nl", along, along)
            batches.append(
                inside if self.pseudo_inverse else squared_distances(batch, self.centres) / self.floor - inside
            )
        return np.maximum(np.concatenate(batches), 0)

    def pair_distances(self) -> tuple[np.ndarray, np.ndarray]:
        """(c̄ₖ − c̄ₗ)ᵀ (Σₖ + Σₗ)⁻¹ (c̄ₖ − c̄ₗ) and, up to a constant, log det(Σₖ + Σₗ) of 2011 eqs. 5 and 6.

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
    """The clouds' noise, raised if their shapes are no more than chance gives so few points. Variances ascend.

    The factor follows the oracle approximating shrinkage of Chen, Wiesel, Eldar and Hero, pooled over the clouds.
    """
    noise = variances[:, :-_MOST_PARAMETERS].sum(1).mean() / max(features - _MOST_PARAMETERS, 1)
    mean = variances.sum(1).mean() / features
    squares, traces = np.square(variances).sum(1), np.square(variances.sum(1))
    chance, shape = (squares + traces).sum(), (counts * (squares - traces / features)).sum()
    factor = np.clip(chance / (shape - chance) if shape > chance else np.inf, *_FLOOR_FACTORS)
    # Clouds of a few points have no directions to spare for measuring the noise.
    return float(factor * (max(noise, _LOWEST_FLOOR * mean) if np.median(counts) > 2 * _MOST_PARAMETERS else mean))


def _reciprocal(values: np.ndarray) -> np.ndarray:
    return np.divide(1, values, out=np.zeros_like(values), where=values > 0)


def _deviations(points: np.ndarray, owners: np.ndarray, references: int) -> np.ndarray:
    """(references, most points, features), padded with zeros and scaled so that DᵀD is each cloud's covariance."""
    counts = np.bincount(owners, minlength=references)
    present = np.arange(counts.max()) < counts[:, None]
    padded = np.zeros((*present.shape, points.shape[1]))
    padded[present] = points[np.argsort(owners, kind="stable")]
    sizes = counts[:, None, None]
    return (padded - padded.sum(1, keepdims=True) / sizes) * present[..., None] / np.sqrt(sizes)
