"""The kernel between the references at any ε, and the unit in which ε is given."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.models.diffusion import algorithm
from solomic.models.diffusion.clouds import Clouds
from solomic.models.settings import Settings


@dataclass(frozen=True, eq=False)
class DiffusionKernel:
    """The distances behind W. They are computed once, since only the exponential depends on ε."""

    clouds: Clouds
    sites: np.ndarray  # (sites, features); the references come first
    units: np.ndarray  # (references,): of distances and of ε
    pairs: np.ndarray | None  # the direct kernel's distances and log determinants; None for the product

    @classmethod
    def fit(cls, clouds: Clouds, sites: np.ndarray, groups: np.ndarray, settings: Settings) -> "DiffusionKernel":
        """Measure the sites, and choose the unit of ε. `groups` is equal for the sites at one position.

        The unit is the median distance to the nearest other position, since the papers' ε does not carry over.
        With local scales it moves half way, on a log scale, to each reference's own. The papers leave that to the
        clouds, but those of a source that stands still hold only noise, and one ε then cannot suit both the places
        where the sound changes fast and those where it hardly does.
        """
        own = groups[: len(clouds.centres)]
        distances = np.where(own[:, None] == own, np.nan, clouds.distances(clouds.centres))
        nearest = np.sort(np.where(distances > 0, distances, np.nan), axis=1)[:, :2]
        units = np.ones(len(own))
        if not np.isnan(nearest[:, 0]).any():
            local = np.nanmean(nearest, axis=1)
            units = np.median(nearest[:, 0]) * (np.sqrt(local / np.median(local)) if settings.local_scale else units)
        pairs = np.array(clouds.pair_distances(), np.float32) if settings.kernel == "direct" else None
        return cls(clouds, sites, units, pairs)

    def distances(self, features: np.ndarray) -> np.ndarray:
        """Return the squared distances (rows, references) in the unit of ε."""
        return self.clouds.distances(features) / self.units

    @cached_property
    def site_distances(self) -> np.ndarray:
        return self.distances(self.sites)

    def matrix(self, epsilon: float, affinities: np.ndarray | None = None) -> np.ndarray:
        """Return W before its normalisation. `affinities` are those of the sites, if they are at hand."""
        if self.pairs is not None:
            distances, log_determinants = self.pairs.astype(float)
            return algorithm.direct_kernel(
                distances, log_determinants, (self.units + self.units[:, None]) / 2 * epsilon
            )
        if affinities is None:
            affinities = algorithm.affinity(self.site_distances, epsilon)
        return algorithm.product_kernel(affinities)
