"""The errors that tuning minimises. In both, a take is barred from its own position, or the error would be zero."""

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
from solomic.models.positions.interval import Z90
from solomic.models.settings import Settings

# With fewer positions inside the boundary, some setting would fit them by luck, so the boundary counts too.
_FEWEST_INSIDE = 5


def neighbour_count(settings: Settings, sites: Sites) -> int:
    """Return how many neighbours in the embedding are interpolated."""
    return settings.neighbours or usual_neighbours(sites.dimensions)


@dataclass(frozen=True, eq=False)
class CrossValidator:
    """Measures an embedding on held-out positions: a query does without the references and anchors of its own.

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
        """For each query, a flag for the sites at its own position."""
        return Folds.leave_group_out(self.sites.places, self.asked).hidden

    @cached_property
    def _inside(self) -> np.ndarray:
        assert self.sites.region
        return ~self.sites.region.on_boundary[self.sites.places[self.asked]]

    @cached_property
    def _counted(self) -> np.ndarray:
        return self._inside | (len(np.unique(self.sites.places[self.asked[self._inside]])) < _FEWEST_INSIDE)

    def distances(self, kernel: DiffusionKernel, queries: np.ndarray) -> np.ndarray:
        """Return the (queries, references) distances, which are infinite to a query's own position."""
        own = self._own[:, : self.sites.references]
        return np.where(own & ~own.all(1, keepdims=True), np.inf, kernel.distances(queries))

    def interpolator(self, basis: Eigenbasis) -> tuple[Interpolator | None, float | None]:
        """Make an interpolator between the labelled sites, or None if the labels are too few.

        With few labels it runs between all sites, at their inferred labels. The RMS error of those is returned too.
        """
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

    def _estimates(self, distances: np.ndarray, basis: Eigenbasis) -> np.ndarray:
        interpolate = self.interpolator(basis)[0]
        assert interpolate
        return interpolate(basis.extend(distances)[:, list(basis.used)], self._own[:, self.sites.anchors])

    def half_widths(self, distances: np.ndarray, basis: Eigenbasis) -> np.ndarray | None:
        """Return, for each axis, the error that 90% of the held-out estimates stay within. None with too few labels."""
        region = self.sites.region
        if region and self.sites.well_labelled:
            errors = region.space.difference(self._estimates(distances, basis), self.sites.labels[self.asked])
            return np.asarray(np.quantile(np.abs(errors[self._counted]), 0.9, axis=0, method="higher"))
        rmse = self.interpolator(basis)[1]
        if region is None or rmse is None:
            return None
        scales = np.maximum(region.scales(region.positions[0]), 1e-9) if region.space.is_room else 1
        return np.asarray(Z90 * rmse * region.varying / np.sqrt(region.varying.sum()) / scales)

    def held_out(self, distances: np.ndarray, basis: Eigenbasis) -> tuple[float, float | None]:
        """Return the RMS error of the held-out estimates (2011 eq. 15) inside the boundary, and on it."""
        assert self.sites.region
        squares = (
            self.sites.region.space.distance(self._estimates(distances, basis), self.sites.labels[self.asked]) ** 2
        )
        boundary = None if self._inside.all() else float(np.sqrt(squares[~self._inside].mean()))
        return float(np.sqrt(squares[self._counted].mean())), boundary

    def rmse(self, distances: np.ndarray, basis: Eigenbasis) -> float | None:
        """Return the RMS error in the space's unit, by whatever labels there are."""
        return self.held_out(distances, basis)[0] if self.sites.well_labelled else self.interpolator(basis)[1]

    def validation(self, band_kernel: BandKernel, distances: np.ndarray, basis: Eigenbasis) -> float:
        """Return the validation error (2012 eq. 19), which needs no labels."""
        used, features = list(basis.used), band_kernel.embedder.kernel.sites
        count = neighbour_count(self.settings, self.sites)
        near, weights = neighbour_weights(
            basis.extend(distances)[:, used], basis.sites[:, used], count, True, self._own
        )
        return validation_error(band_kernel.queries, features, near, weights)

    def error(self, band_kernel: BandKernel, distances: np.ndarray, basis: Eigenbasis) -> float:
        """Return the error that the `criterion` names."""
        if self.sites.well_labelled:
            return self.held_out(distances, basis)[0]
        return self.validation(band_kernel, distances, basis)
