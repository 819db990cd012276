"""Maximises a sum of likelihood terms over the position and the nuisances, and gives the peaks of the posterior."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from solomic.method.coordinates.constants import EMPIRICAL
from solomic.method.coordinates.nuisance import ALL_CONDITIONS, ROUGH_CONDITIONS, Nuisance, log_warming_prior
from solomic.method.coordinates.terms.term import Seed, Term, log_sum
from solomic.method.query import Query
from solomic.method.temperature import WARMER_C
from solomic.region import Region

_CLIMBS, _ZOOMS, _MOST_PEAKS, _KEPT_CONDITIONS = 4, 5, 3, 3
# In nats: a rival that starts this far behind is not refined.
_HOPELESS = 12.0
_WARMER_STEP = float(WARMER_C[1] - WARMER_C[0])


@dataclass(frozen=True, eq=False)
class Peak:
    position: np.ndarray  # the posterior's mean around it
    spread: np.ndarray  # and its standard deviation along each axis
    summit: np.ndarray
    log_mass: float
    nuisance: Nuisance  # the temperature and the few conditions that fit best
    warmer_spread_c: float
    offset_m: float
    gain: float


@cache
def _unit_grid(varying: tuple[bool, ...]) -> np.ndarray:
    ticks = np.linspace(-1, 1, EMPIRICAL.grid_points[sum(varying) - 1])
    return np.stack(np.meshgrid(*[ticks if varies else [0.0] for varies in varying]), -1).reshape(-1, len(varying))


class Search:
    def __init__(self, region: Region, terms: Sequence[Term], query: Query) -> None:
        self._region, self._terms, self._query = region, terms, query
        self._grid = _unit_grid(tuple(region.varying))
        self._cell = 2 / (EMPIRICAL.grid_points[int(region.varying.sum()) - 1] - 1)

    def peaks(self) -> list[Peak]:
        """The most probable first."""
        seeds: list[Seed] = []
        for seed in (seed for term in self._terms for seed in term.seeds(self._query)):
            if not any(self._within(seed.position, one.position, one.reach / 2) and _alike(seed, one) for one in seeds):
                seeds.append(seed)
        climbed = sorted(map(self._climb, seeds), key=lambda found: -found[0])
        peaks: list[Peak] = []
        for score, seed in climbed:
            if len(peaks) == _MOST_PEAKS or score < climbed[0][0] - _HOPELESS:
                break
            if not self._known(seed.position, peaks, self._cell * seed.reach):
                peak = self._refine(seed)
                peaks += [] if self._known(peak.position, peaks, peak.spread) else [peak]
        return sorted(peaks, key=lambda peak: -peak.log_mass)

    def log_posterior(self, positions: np.ndarray, nuisance: Nuisance) -> np.ndarray:
        """At positions that lie close together, summed over the nuisance's conditions."""
        return log_sum(self._by_condition(positions, nuisance), 0)

    def _by_condition(self, positions: np.ndarray, nuisance: Nuisance) -> np.ndarray:
        scores = (term.log_likelihood(self._query, positions, nuisance) for term in self._terms)
        return sum(scores, start=nuisance.log_prior[:, None])

    def _within(self, position: np.ndarray, centre: np.ndarray, reach: np.ndarray) -> bool:
        return bool((np.abs(self._region.space.difference(position, centre)) <= reach + 1e-9).all())

    def _known(self, position: np.ndarray, peaks: list[Peak], slack: np.ndarray) -> bool:
        return any(self._within(position, peak.position, 2 * peak.spread + slack) for peak in peaks)

    def _climb(self, seed: Seed) -> tuple[float, Seed]:
        """Follow the best point of a grid until it lies inside."""
        centre, reach = seed.position, 1.2 * seed.reach
        for climb in range(_CLIMBS):
            reach = reach * (2 if climb > 1 else 1)
            scores = self.log_posterior(centre + self._grid * reach, ROUGH_CONDITIONS.at(seed.warmer_c))
            step = self._grid[scores.argmax()]
            centre = centre + step * reach
            if np.abs(step).max() < 1 or self._region.overhang(centre) > 2:
                break
        return float(scores.max()), Seed(centre, reach, seed.warmer_c)

    def _refine(self, seed: Seed) -> Peak:
        """The nuisances and the position in turn, on grids that shrink or grow until they resolve the posterior."""
        mean = summit = seed.position
        reach, nuisance = 2.5 * self._cell * seed.reach, ROUGH_CONDITIONS.at(seed.warmer_c)
        if len(self._grid) < 100:
            reach = 2 * reach
        widest = np.maximum(self._region.bounds[1] - self._region.bounds[0], 0) / 2 + 2 * self._region.steps
        for zoom in range(_ZOOMS):
            if zoom < 2:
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
        log_mass = float(log_sum(scores) + np.log(cell[self._region.varying]).sum())
        return Peak(
            mean, spread, summit, log_mass, nuisance, warmer_spread, *self._conditions(summit, nuisance.warmer_c)[1:]
        )

    def _conditions(self, position: np.ndarray, warmer_c: float) -> tuple[Nuisance, float, float]:
        """The most probable few, the offset and the gain."""
        table = ALL_CONDITIONS.at(warmer_c)
        scores = self._by_condition(position[None], table)[:, 0]
        weights = np.exp(scores - scores.max())
        # The mean would follow the prior's far end wherever the sound says little, so it is taken near the median.
        median = np.quantile(table.offset_m, 0.5, weights=weights, method="inverted_cdf")
        offset = float(np.average(np.minimum(table.offset_m, 1.5 * median), weights=weights))
        return (
            table.select(np.argsort(-scores)[:_KEPT_CONDITIONS]),
            offset,
            float(np.average(table.gain, weights=weights)),
        )

    def _temperature(self, position: np.ndarray, nuisance: Nuisance) -> tuple[Nuisance, float]:
        """Step uphill and fit a parabola. Gives the standard deviation that the sound alone would leave, too."""
        if not self._region.space.is_room:  # Other parameters than a place may themselves stretch the spectrum.
            return nuisance, np.inf

        @cache
        def score(step: int) -> float:
            return float(self.log_posterior(position[None], nuisance.at(step * _WARMER_STEP))[0])

        top, last = round(nuisance.warmer_c / _WARMER_STEP), len(WARMER_C) // 2 - 1
        top = max((int(np.clip(top, -last, last)), 0), key=score)
        while (better := max((top, max(top - 1, -last), min(top + 1, last)), key=score)) != top:
            top = better
        steps = top + np.arange(-1, 2)
        before, at, after = posterior = np.array([score(int(step)) for step in steps])
        bend = 2 * at - before - after
        shift = np.clip(0.5 * (after - before) / bend, -1, 1) if bend > 0 else np.sign(after - before)
        sharpness = -np.diff(posterior - log_warming_prior(steps * _WARMER_STEP), 2)[0]
        warmer = round(float(top + shift), 1) * _WARMER_STEP
        return nuisance.at(warmer), _WARMER_STEP / float(np.sqrt(max(sharpness, 1e-9)))


def _alike(seed: Seed, other: Seed) -> bool:
    """In what a grid around each resolves."""
    return bool(np.all(seed.reach >= other.reach / 2))
