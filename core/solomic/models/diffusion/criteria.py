"""How good an embedding is. In both criteria a take is barred from its own position, or the error would be zero."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.features.folds import Folds
from solomic.features.graph_sites import Sites
from solomic.models.diffusion.algorithm import validation_error
from solomic.models.diffusion.band_kernel import BandKernel
from solomic.models.diffusion.embedding import Eigenbasis
from solomic.models.diffusion.interpolation import Interpolator, neighbour_weights, propagate_labels, usual_neighbours
from solomic.models.diffusion.kernel import DiffusionKernel
from solomic.models.settings import Settings

# With fewer positions inside the boundary, some setting would fit them by luck, so the boundary counts too.
_FEWEST_INSIDE = 5


def neighbour_count(settings: Settings, sites: Sites) -> int:
    return settings.neighbours or usual_neighbours(sites.dimensions)


@dataclass(frozen=True, eq=False)
class CrossValidator:
    """Asks for takes as if they were new: their position's references leave the kernel's row, and its anchors go.

    The eigenproblem is not solved again for each position. It sees no labels, so none can leak.
    """

    sites: Sites
    asked: np.ndarray  # (queries,): the site of each
    settings: Settings

    @property
    def criterion(self) -> str:
        return "held-out" if self.sites.well_labelled else "validation"

    @cached_property
    def _own(self) -> np.ndarray:
        """(queries, sites): those at the query's own position."""
        return Folds.leave_group_out(self.sites.places, self.asked).hidden

    @cached_property
    def _inside(self) -> np.ndarray:
        assert self.sites.region
        return ~self.sites.region.on_boundary[self.sites.places[self.asked]]

    @cached_property
    def _counted(self) -> np.ndarray:
        return self._inside | (len(np.unique(self.sites.places[self.asked[self._inside]])) < _FEWEST_INSIDE)

    def distances(self, kernel: DiffusionKernel, queries: np.ndarray) -> np.ndarray:
        """From the queries' features to the references of other positions."""
        own = self._own[:, : self.sites.references]
        return np.where(own & ~own.all(1, keepdims=True), np.inf, kernel.distances(queries))

    def interpolator(self, basis: Eigenbasis) -> tuple[Interpolator | None, float | None]:
        """Between the labelled sites; if those are few, between all sites once pinned, with the pinning's error."""
        sites, rmse = self.sites, None
        anchors, positions = basis.sites[:, list(basis.used)], sites.labels
        if sites.region and sites.well_labelled:
            anchors, positions = anchors[sites.anchors], positions[sites.anchors]
        elif sites.region and len(sites.region.positions) > sites.dimensions:
            positions, rmse = propagate_labels(sites.region, anchors, positions)
        else:
            return None, None
        count, linear = neighbour_count(self.settings, sites), self.settings.interpolation == "linear"
        return Interpolator(sites.region, anchors, positions, count, linear), rmse

    def held_out(self, distances: np.ndarray, basis: Eigenbasis) -> tuple[float, float | None]:
        """2011 eq. 15 inside the boundary, and on it."""
        interpolate = self.interpolator(basis)[0]
        assert interpolate
        found = interpolate(basis.extend(distances)[:, list(basis.used)], self._own[:, self.sites.anchors])
        squares = interpolate.region.space.distance(found, self.sites.labels[self.asked]) ** 2
        boundary = None if self._inside.all() else float(np.sqrt(squares[~self._inside].mean()))
        return float(np.sqrt(squares[self._counted].mean())), boundary

    def rmse(self, distances: np.ndarray, basis: Eigenbasis) -> float | None:
        """In the space's unit, by whatever labels there are."""
        return self.held_out(distances, basis)[0] if self.sites.well_labelled else self.interpolator(basis)[1]

    def validation(self, band_kernel: BandKernel, distances: np.ndarray, basis: Eigenbasis) -> float:
        """2012 eqs. 17 to 19: how far a take's features lie from those of its neighbours in the embedding.

        As a share of the features' spread, so that bands can be compared.
        """
        used, features = list(basis.used), band_kernel.embedder.kernel.sites
        count = neighbour_count(self.settings, self.sites)
        near, weights = neighbour_weights(
            basis.extend(distances)[:, used], basis.sites[:, used], count, True, self._own
        )
        return validation_error(band_kernel.queries, features, near, weights)

    def error(self, band_kernel: BandKernel, distances: np.ndarray, basis: Eigenbasis) -> float:
        """By the `criterion`."""
        if self.sites.well_labelled:
            return self.held_out(distances, basis)[0]
        return self.validation(band_kernel, distances, basis)
