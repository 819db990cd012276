"""Maximises a sum of likelihood terms over the position and the nuisances, and gives the peaks of the posterior."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from solomic.data.region import Region
from solomic.features.query import Query
from solomic.features.temperature import WARMER_C, WARMER_STEP_C
from solomic.models.match import LikelihoodMap
from solomic.models.positions.terms.nuisance import ALL_CONDITIONS, ROUGH_CONDITIONS, Nuisance, log_warming_prior
from solomic.models.positions.terms.term import Seed, Term
from solomic.numerics import log_sum, vertex

_CLIMBS, _ZOOMS, _MOST_PEAKS, _KEPT_CONDITIONS = 4, 5, 3, 3
# In nats: a rival that starts this far behind is not refined, less what a coarse grid can miss of a peak.
_HOPELESS = 9.0
_CLEAR = 60.0
_TYPICAL_DELAY_S = np.array([0.03])
# Of the likelihood's map, by the number of axes: the least and the most points along each, and the steps in one tile.
_RESOLUTION = {1: (400, 2000, 4), 2: (48, 96, 3), 3: (12, 24, 2)}
# Cost: the points along each axis of one grid, for one, two and three axes.
_GRID_POINTS = (41, 13, 7)
# In nats: the prior against a source a step outside the calibrated region, where no ripple speaks against it.
_OUTSIDE = 6.0
# In steps: how far beyond the outermost positions a prediction still holds.
OVERHANG = 0.4


@dataclass(frozen=True, eq=False)
class Peak:
    """One local maximum of the posterior over the position, with the nuisances that fit it best."""

    position: np.ndarray  # the posterior's mean around it
    spread: np.ndarray  # and its standard deviation along each axis
    summit: np.ndarray
    log_mass: float
    nuisance: Nuisance  # the temperature and the few conditions that fit best
    warmer_spread_c: float
    offset_m: float
    gain: float  # the share of a typical echo's ripple that is left, the offset aside


@cache
def _unit_grid(varying: tuple[bool, ...]) -> np.ndarray:
    ticks = np.linspace(-1, 1, _GRID_POINTS[sum(varying) - 1])
    return np.stack(np.meshgrid(*[ticks if varies else [0.0] for varies in varying]), -1).reshape(-1, len(varying))


class Search:
    """The search for one query: each term proposes seeds, which climb on coarse grids and are refined on finer ones."""

    def __init__(self, region: Region, terms: Sequence[Term], query: Query, overconfidence: float = 1.0) -> None:
        self._region, self._terms, self._query = region, terms, query
        self._hopeless = _HOPELESS * overconfidence
        self._grid = _unit_grid(tuple(region.varying))
        self._cell = 2 / (_GRID_POINTS[int(region.varying.sum()) - 1] - 1)

    def peaks(self) -> list[Peak]:
        """Find up to three peaks, the most probable first."""
        seeds: list[Seed] = []
        for term in self._terms:
            for seed in term.seeds(self._query, tuple(seeds)):
                known = any(self._within(seed.position, one.position, one.reach / 2) for one in seeds)
                seeds += [] if known and seed.candidates is None else [seed]
        climbed = sorted(map(self._climb, seeds), key=lambda found: -found[0])
        peaks: list[Peak] = []
        for score, seed in climbed:
            if len(peaks) == _MOST_PEAKS or score < climbed[0][0] - 0.15 * abs(climbed[0][0]) - self._hopeless:
                break
            if not self._known(seed.position, peaks, seed.reach / 3):
                peak = self._refine(seed)
                peaks += [] if self._known(peak.position, peaks, peak.spread) else [peak]
        return sorted(peaks, key=lambda peak: -peak.log_mass)

    def log_posterior(self, positions: np.ndarray, nuisance: Nuisance) -> np.ndarray:
        """The log posterior at positions that lie close together, summed over the nuisance's conditions."""
        outside = np.clip(self._region.steps_outside(positions) - OVERHANG, 0, 2)
        return log_sum(self._by_condition(positions, nuisance), 0) - _OUTSIDE * outside

    def map(self) -> LikelihoodMap:
        """The posterior over the whole region, for display."""
        region, nuisance = self._region, self.peaks()[0].nuisance
        fewest, most, steps_per_tile = _RESOLUTION[int(region.varying.sum())]
        steps = (region.bounds[1] - region.bounds[0]) / np.where(region.varying, region.steps, 1)
        counts = np.where(region.varying, np.clip(5 * steps.round() + 1, fewest, most), 1).astype(int)
        grid = tuple(np.linspace(low, high, count) for low, high, count in zip(*region.bounds, counts, strict=True))
        tiles = [
            np.array_split(np.arange(count), int(np.clip(np.ceil(span / steps_per_tile), 1, count)))
            for count, span in zip(counts, steps, strict=True)
        ]
        scores = np.full(tuple(counts), np.nan)
        for tile in product(*tiles):
            places = np.stack(
                np.meshgrid(*(ticks[part] for ticks, part in zip(grid, tile, strict=True)), indexing="ij"), -1
            )
            flat = places.reshape(-1, len(grid))
            near = region.positions[region.nearest(flat.mean(0), 40)]
            covered = np.abs(region.in_steps(flat[:, None], near)).max(-1).min(-1) <= 2
            if covered.any():
                scores[np.ix_(*tile)] = np.where(covered, self.log_posterior(flat, nuisance), np.nan).reshape(
                    places.shape[:-1]
                )
        return LikelihoodMap(grid, scores - np.nanmax(scores))

    def _by_condition(self, positions: np.ndarray, nuisance: Nuisance) -> np.ndarray:
        scores = (term.log_likelihood(self._query, positions, nuisance) for term in self._terms)
        return sum(scores, start=nuisance.log_prior[:, None])

    def _within(self, position: np.ndarray, centre: np.ndarray, reach: np.ndarray) -> bool:
        return bool((np.abs(self._region.space.difference(position, centre)) <= reach + 1e-9).all())

    def _known(self, position: np.ndarray, peaks: list[Peak], slack: np.ndarray) -> bool:
        return any(self._within(position, peak.position, 2 * peak.spread + slack) for peak in peaks)

    def _climb(self, seed: Seed) -> tuple[float, Seed]:
        """Follow the best point of a grid until it lies inside. Gives that summit with its score."""
        nuisance, centre, reach = ROUGH_CONDITIONS.at(seed.warmer_c), seed.position, 1.2 * seed.reach
        if seed.candidates is not None:
            scores = self.log_posterior(seed.candidates, nuisance)
            return float(scores.max()), Seed(seed.candidates[scores.argmax()], seed.reach, seed.warmer_c)
        for climb in range(_CLIMBS):
            reach = reach * (2 if climb > 1 else 1)
            scores = self.log_posterior(centre + self._grid * reach, nuisance)
            centre = centre + self._grid[scores.argmax()] * reach
            if np.abs(self._grid[scores.argmax()]).max() < 1 or self._region.steps_outside(centre) > 2:
                break
        return float(scores.max()), Seed(centre, 2 * self._cell * reach, seed.warmer_c)

    def _refine(self, seed: Seed) -> Peak:
        """Fit the nuisances and the position in turn, on grids that shrink or grow until they resolve the peak."""
        mean = summit = seed.position
        reach, nuisance = seed.reach, ROUGH_CONDITIONS.at(seed.warmer_c)
        widest = np.maximum(self._region.bounds[1] - self._region.bounds[0], 0) / 2 + 2 * self._region.steps
        warmer_spread, scores = np.inf, np.zeros(1)
        for zoom in range(_ZOOMS):
            # On one axis, the first grid has placed a clear match well enough for the nuisances.
            if zoom == 0 or (zoom == 1 and (self._region.varying.sum() > 1 or scores.max() < _CLEAR)):
                if zoom == 0 or warmer_spread < 1:
                    nuisance, warmer_spread = self._temperature(summit, nuisance)
                nuisance = self._conditions(summit, nuisance.warmer_c)[0]
            places, cell = mean + self._grid * reach, self._cell * reach
            scores = self.log_posterior(places, nuisance)
            weights, summit = np.exp(scores - scores.max()), places[scores.argmax()]
            mean = np.average(places, axis=0, weights=weights)
            spread = np.sqrt(np.average(np.square(places - mean), axis=0, weights=weights))
            inside = np.abs(self._grid[scores.argmax()]).max() < 1
            if zoom and inside and np.all((spread >= 0.5 * cell) & ((spread <= 0.35 * reach) | (reach >= widest))):
                break
            reach = np.minimum(np.maximum(4 * spread, 1.2 * cell if inside else reach), widest)
        log_mass = self._log_mass(places, scores, cell)
        return Peak(
            mean, spread, summit, log_mass, nuisance, warmer_spread, *self._conditions(summit, nuisance.warmer_c)[1:]
        )

    def _log_mass(self, places: np.ndarray, scores: np.ndarray, cell: np.ndarray) -> float:
        """The peak's log probability, if a source is as likely to be at a calibrated position as between them."""
        region = self._region
        extents = (region.bounds[1] - region.bounds[0] + region.steps)[region.varying]
        between = float(log_sum(scores) + np.log(cell[region.varying] / extents).sum())
        nearest = int(region.nearest(places[scores.argmax()], 1)[0])
        at = (np.abs(region.space.difference(places, region.positions[nearest])) <= cell / 2 + 1e-9).all(1)
        if nearest in self._query.held_out or not at.any():
            return between
        return float(np.logaddexp(between, scores[at].max() - np.log(len(region.positions))))

    def _conditions(self, position: np.ndarray, warmer_c: float) -> tuple[Nuisance, float, float]:
        """The few most probable conditions at a position, the offset in metres, and the gain."""
        table = ALL_CONDITIONS.at(warmer_c)
        scores = self._by_condition(position[None], table)[:, 0]
        weights = np.exp(scores - scores.max())
        # The mean would follow the prior's far end wherever the sound says little, so it is taken near the median.
        median = np.quantile(table.offset_m, 0.5, weights=weights, method="inverted_cdf")
        offset = float(np.average(np.minimum(table.offset_m, 1.5 * median), weights=weights))
        gain = float(np.average(table.surviving(_TYPICAL_DELAY_S)[:, 0], weights=weights))
        return table.select(np.argsort(-scores)[:_KEPT_CONDITIONS]), offset, gain

    def _temperature(self, position: np.ndarray, nuisance: Nuisance) -> tuple[Nuisance, float]:
        """Find the best temperature, and the standard deviation in °C that the sound alone would leave."""
        if not self._region.space.is_room:  # Other parameters than a place may themselves stretch the spectrum.
            return nuisance, np.inf

        @cache
        def score(step: int) -> float:
            return float(self.log_posterior(position[None], nuisance.at(step * WARMER_STEP_C))[0])

        top, last = round(nuisance.warmer_c / WARMER_STEP_C), len(WARMER_C) // 2 - 1
        top = max((int(np.clip(top, -last, last)), 0), key=score)
        while (better := max((top, max(top - 1, -last), min(top + 1, last)), key=score)) != top:
            top = better
        steps = top + np.arange(-1, 2)
        posterior = np.array([score(int(step)) for step in steps])
        sharpness = -np.diff(posterior - log_warming_prior(steps * WARMER_STEP_C), 2)[0]
        warmer = round(float(top + vertex(*posterior)[0]), 1) * WARMER_STEP_C
        return nuisance.at(warmer), WARMER_STEP_C / float(np.sqrt(max(sharpness, 1e-9)))
