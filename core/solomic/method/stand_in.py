"""The diffusion map or nearest neighbours give the position where they clearly do better on held-out takes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from solomic.method.coordinates.interval import Z90
from solomic.method.coordinates.match import PositionMatch
from solomic.method.coordinates.nearest_neighbours import NearestNeighbours
from solomic.method.coordinates.validation import Validation
from solomic.method.estimate import DiffusionEstimate
from solomic.method.features.spectra import Spectra

_CLEARLY_BETTER = 0.8
_FEWEST_TESTED = 12
# In steps. On a regular grid, the mean of two neighbours hits a held-out position by luck, and no other so well.
_LUCKY = 0.15


@dataclass(frozen=True, eq=False)
class StandIn:
    rmse: float
    neighbours: NearestNeighbours | None  # None for the diffusion map
    tolerance: float = 0.0  # the localizer's position stands if it is this close, as where only its blunders were worse

    @classmethod
    def choose(
        cls, tested: Validation, diffusion_rmse: float | None, neighbours: Callable[[], NearestNeighbours]
    ) -> "StandIn | None":
        if not tested.interpolates or tested.counts_guesses or (~tested.on_boundary).sum() < _FEWEST_TESTED:
            return None
        by_neighbours, by_diffusion = max(tested.neighbours_rmse, _LUCKY * tested.spacing), diffusion_rmse or np.inf
        rmse = min(by_neighbours, by_diffusion)
        if rmse >= _CLEARLY_BETTER * tested.rmse:
            return None
        usually_better = 1.5 * np.median(tested.errors[~tested.on_boundary]) < rmse
        return cls(rmse, neighbours() if by_neighbours < by_diffusion else None, 3 * rmse * bool(usually_better))

    @property
    def remark(self) -> str:
        name = "A search for nearest neighbours places" if self.neighbours else "The diffusion map places"
        return f"{name} held-out takes best, so it overrules the final answer for the calibrated source."

    def improve(self, match: PositionMatch, spectra: Spectra, diffusion: DiffusionEstimate) -> PositionMatch:
        """The localizer still decides whether there is an answer. It keeps those for another source or an offset."""
        space = match.region.space
        guess = np.array(space.position(diffusion.position)) if diffusion.position else None
        guess = self.neighbours.guess(spectra) if self.neighbours else guess
        if guess is None or match.rejection or not spectra.steady or match.offset_m or match.support.widening > 1.4:
            return match
        if space.distance(guess, match.position) < self.tolerance:
            return match
        nudge = 1e-3 * match.region.steps + 1e-12
        units = np.maximum(space.distance(guess + np.diag(nudge), guess) / nudge, 1e-3)
        half_widths = Z90 * self.rmse / np.sqrt(match.region.varying.sum()) / units * match.region.varying
        return replace(match, peak=replace(match.peak, position=guess), half_widths=half_widths)
