"""The affinity between references. Distances are computed once; only the exponential depends on ε."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.models.diffusion.clouds import Clouds
from solomic.models.settings import Settings

# Smaller affinities change nothing, and their products would be slow subnormal numbers.
_LARGEST_EXPONENT = 100.0


@dataclass(frozen=True, eq=False)
class Kernel:
    clouds: Clouds
    sites: np.ndarray  # (sites, features); the references come first
    units: np.ndarray  # (references,): of distances and of ε
    pairs: np.ndarray | None  # the direct kernel's distances and log determinants; None for the product

    @classmethod
    def fit(cls, clouds: Clouds, sites: np.ndarray, places: np.ndarray, settings: Settings) -> "Kernel":
        """The unit is the median distance to the nearest other position, since the papers' ε does not carry over.

        With local scales it moves half way, on a log scale, to each reference's own. The papers leave that to the
        clouds, but those of a source that stands still hold only noise, and one ε then cannot suit both the places
        where the sound changes fast and those where it hardly does.
        """
        own = places[: len(clouds.centres)]
        distances = np.where(own[:, None] == own, np.nan, clouds.distances(clouds.centres))
        nearest = np.sort(np.where(distances > 0, distances, np.nan), axis=1)[:, :2]
        units = np.ones(len(own))
        if not np.isnan(nearest[:, 0]).any():
            local = np.nanmean(nearest, axis=1)
            units = np.median(nearest[:, 0]) * (np.sqrt(local / np.median(local)) if settings.local_scale else units)
        pairs = np.array(clouds.pair_distances(), np.float32) if settings.kernel == "direct" else None
        return cls(clouds, sites, units, pairs)

    def distances(self, features: np.ndarray) -> np.ndarray:
        return self.clouds.distances(features) / self.units

    @cached_property
    def site_distances(self) -> np.ndarray:
        return self.distances(self.sites)

    def matrix(self, epsilon: float, rows: np.ndarray | None = None) -> np.ndarray:
        """W before its normalisation: AᵀA (2012 eq. 9), or the direct kernel (2011 eq. 5, 2012 eq. 10).

        `rows` is the sites' A, if that is at hand.
        """
        if self.pairs is None:
            rows = affinities(self.site_distances, epsilon) if rows is None else rows
            return rows.T @ rows
        distances, log_determinants = self.pairs.astype(float)
        exponents = (
            distances / ((self.units + self.units[:, None]) / 2 * epsilon)
            + (log_determinants - log_determinants.min()) / 2
        )
        return np.exp(-np.minimum(exponents, _LARGEST_EXPONENT))


def affinities(distances: np.ndarray, epsilon: float) -> np.ndarray:
    """A of 2011 eq. 8, each row relative to its nearest reference, so that a distant recording does not vanish."""
    exponents = (distances.min(1, keepdims=True) - distances) / epsilon
    return np.exp(np.maximum(exponents, -_LARGEST_EXPONENT, out=exponents), out=exponents)


def normalised(matrix: np.ndarray) -> np.ndarray:
    """S^(−1/2) W S^(−1/2) of 2012 eq. 9, whose largest eigenvalue is 1."""
    roots = np.sqrt(matrix.sum(1))
    return matrix / roots / roots[:, None]
