"""How good an embedding is. In both criteria a take is barred from its own position, or the error would be zero."""

import numpy as np

from solomic.method.diffusion.chart import Chart
from solomic.method.diffusion.embedding import Eigenbasis
from solomic.method.diffusion.interpolation import Interpolator, neighbour_weights
from solomic.method.diffusion.sites import Sites
from solomic.method.settings import Settings
from solomic.region import Region

# With fewer positions inside the boundary, some setting would fit them by luck, so the boundary counts too.
_FEWEST_INSIDE = 5


def neighbour_count(settings: Settings, sites: Sites) -> int:
    return settings.neighbours or (4, 10, 20)[sites.dimensions - 1]


class Examiner:
    """Asks for takes as if they were new: their position's references leave the kernel's row, and its anchors go.

    The eigenproblem is not solved again for each position. It sees no labels, so none can leak.
    """

    def __init__(self, sites: Sites, question_rows: np.ndarray, settings: Settings) -> None:
        self.sites, self._settings = sites, settings
        self.criterion = "held-out" if sites.well_labelled else "validation"
        self._anchors, self._asked_sites = sites.anchors, sites.of_take[question_rows]
        self._own = sites.places[self._asked_sites, None] == sites.places
        self._inside = np.ones(len(question_rows), bool)
        if sites.region and sites.well_labelled:
            self._inside = ~sites.region.on_boundary[sites.places[self._asked_sites]]
        enough = len(np.unique(sites.places[self._asked_sites[self._inside]])) >= _FEWEST_INSIDE
        self._counted = self._inside | (not enough)

    def questions(self, chart: Chart) -> np.ndarray:
        """The asked takes' distances to the references of other positions."""
        distances = chart.embedder.kernel.distances(chart.questions)
        own = self._own[:, : self.sites.references]
        return np.where(own & ~own.all(1, keepdims=True), np.inf, distances)

    def held_out(self, region: Region, questions: np.ndarray, basis: Eigenbasis) -> tuple[float, float | None]:
        """2011 eq. 15 inside the boundary, and on it."""
        used, labels = list(basis.used), self.sites.labels
        interpolate = Interpolator(
            region,
            basis.sites[self._anchors][:, used],
            labels[self._anchors],
            neighbour_count(self._settings, self.sites),
            self._settings.interpolation == "linear",
        )
        found = interpolate(basis.extend(questions)[:, used], self._own[:, self._anchors])
        squares = region.space.distance(found, labels[self._asked_sites]) ** 2
        boundary = None if self._inside.all() else float(np.sqrt(squares[~self._inside].mean()))
        return float(np.sqrt(squares[self._counted].mean())), boundary

    def validation(self, chart: Chart, questions: np.ndarray, basis: Eigenbasis) -> float:
        """2012 eqs. 17 to 19: how far a take's features lie from those of its neighbours in the embedding.

        As a share of the features' spread, so that bands can be compared.
        """
        used, features = list(basis.used), chart.embedder.kernel.sites
        count = neighbour_count(self._settings, self.sites)
        near, weights = neighbour_weights(
            basis.extend(questions)[:, used], basis.sites[:, used], count, True, self._own
        )
        misses = chart.questions - np.einsum("qk,qkd->qd", weights, features[near])
        return float(np.sqrt(np.square(misses).mean(0).sum() / max(features.var(0).sum(), 1e-30)))

    def error(self, chart: Chart, questions: np.ndarray, basis: Eigenbasis) -> float:
        if self.sites.region and self.sites.well_labelled:
            return self.held_out(self.sites.region, questions, basis)[0]
        return self.validation(chart, questions, basis)
