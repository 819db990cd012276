"""The affinity between references. Distances are computed once; only the exponential depends on ε."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.method.diffusion.clouds import Clouds

# Smaller affinities change nothing, and their products would be slow subnormal numbers.
_LARGEST_EXPONENT = 100.0


@dataclass(frozen=True, eq=False)
class Kernel:
    clouds: Clouds
    sites: np.ndarray  # (sites, features); the references come first
    unit: float  # of distances and of ε: the median distance to the nearest other position
    pairs: np.ndarray | None  # the direct kernel's distances and log determinants; None for the product

    @classmethod
    def fit(cls, clouds: Clouds, sites: np.ndarray, places: np.ndarray, direct: bool) -> "Kernel":
        references = len(clouds.centres)
        elsewhere = np.where(places[:references, None] == places[:references], np.inf, clouds.distances(clouds.centres))
        nearest = elsewhere.min(1)
        nearest = nearest[np.isfinite(nearest) & (nearest > 0)]
        unit = float(np.median(nearest)) if len(nearest) else 1.0
        return cls(clouds, sites, unit, np.array(clouds.pair_distances(), np.float32) if direct else None)

    def distances(self, features: np.ndarray) -> np.ndarray:
        return self.clouds.distances(features) / self.unit

    @cached_property
    def site_distances(self) -> np.ndarray:
        return self.distances(self.sites)

    def matrix(self, epsilon: float) -> np.ndarray:
        """W before its normalisation: AᵀA (2012 eq. 9), or the direct kernel (2011 eq. 5, 2012 eq. 10)."""
        if self.pairs is None:
            rows = affinities(self.site_distances, epsilon)
            return rows.T @ rows
        distances, log_determinants = self.pairs.astype(float)
        exponents = distances / (self.unit * epsilon) + (log_determinants - log_determinants.min()) / 2
        return np.exp(-np.minimum(exponents, _LARGEST_EXPONENT))


def affinities(distances: np.ndarray, epsilon: float) -> np.ndarray:
    """A of 2011 eq. 8, each row relative to its nearest reference, so that a distant recording does not vanish."""
    exponents = (distances.min(1, keepdims=True) - distances) / epsilon
    return np.exp(np.maximum(exponents, -_LARGEST_EXPONENT, out=exponents), out=exponents)


def normalised(matrix: np.ndarray) -> np.ndarray:
    """S^(−1/2) W S^(−1/2) of 2012 eq. 9, whose largest eigenvalue is 1."""
    roots = np.sqrt(matrix.sum(1))
    return matrix / roots / roots[:, None]
