"""The delay of the direct sound between microphones, which holds at any distance and in any room."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from solomic.method.coordinates.constants import EMPIRICAL
from solomic.method.coordinates.survey import Survey
from solomic.method.features import gcc
from solomic.method.features.query import Query
from solomic.method.gp import matern
from solomic.method.numerics import distances
from solomic.method.terms.nuisance import Nuisance
from solomic.method.terms.term import Seed, Support, best_positions
from solomic.region import Region

# Of the longest delay: a source 15° above the calibrated plane shortens a delay by this share.
_HEIGHT_SHARE = 0.035
# The chance that a distinct peak is not the direct sound's.
_FALSE_PEAK = 1e-4
# Candidates for the process: its length as a share of the region, the weight of what is not linear, and its nugget.
_SHAPES = list(product((0.1, 0.3, 1.0), (1e-3, 1e-2, 0.1, 1.0, 10.0), (1e-5, 1e-4, 1e-3, 1e-2)))
_SMOOTH = (1.0, 1e-2, 1e-3)


@dataclass(frozen=True, eq=False)
class DirectPath:
    """A Gaussian process for each pair's delay. It is linear in the direction if the source is far, and else bends."""

    region: Region
    rows: np.ndarray  # the calibrated positions whose delays were distinct
    pairs: np.ndarray  # those whose delay depends on the position
    delays: np.ndarray  # (rows, pairs), in seconds
    shape: tuple[float, float, float]

    @classmethod
    def fit(cls, survey: Survey) -> "DirectPath | None":
        """None unless some pair's delay is distinct at most positions, and differs between them."""
        if not survey.delays:
            return None
        seconds, shares, _ = (np.array(values) for values in zip(*survey.delays.values(), strict=True))
        distinct = shares.sum(-1) > 0.5
        pairs = np.flatnonzero((distinct.mean(0) >= 0.7) & (seconds[..., 0].std(0) > 5e-6))
        known = distinct[:, pairs].all(1)
        if not len(pairs) or known.sum() < 3:
            return None
        rows = np.array(list(survey.delays))[known]
        inverse = cls(survey.region, rows, pairs, seconds[..., 0], _SMOOTH)._whole[1]
        delays = np.transpose([_smoothest(seconds[known, pair], shares[known, pair], inverse) for pair in pairs])
        for _ in range(1 + min(len(rows) // 8, 4)):  # Where no peak is the direct sound's, the position is left out.
            term = max((cls(survey.region, rows, pairs, delays, shape) for shape in _SHAPES), key=cls._marginal)
            misses = term._misses()
            kept = misses <= max(6 * np.median(misses), 0.5 * misses.max(), 0.1)
            rows, delays = rows[kept], delays[kept]
            if kept.all():
                break
        return term

    def seeds(self, query: Query, earlier: Sequence[Seed]) -> list[Seed]:
        expected, heard = self._at_positions, self._heard(query)
        misses = np.square((expected - heard.seconds[:, 0]) / self._longest) @ heard.shares.sum(1)
        best = best_positions(self.region, -misses, query, EMPIRICAL.seeds - 1) if heard.shares.max() > 0.1 else []
        return [Seed(self.region.positions[index], reach) for index, reach in best]

    def log_likelihood(self, query: Query, positions: np.ndarray, nuisance: Nuisance) -> np.ndarray:
        return self._by_pair(query, positions).sum(1)[None]

    def support(self, query: Query, position: np.ndarray, nuisance: Nuisance) -> Support:
        """Delays fix angles by themselves. Other axes need more pairs than axes, or a farther source would pass."""
        ratios, axes = self._by_pair(query, position[None])[0], int(self.region.varying.sum())
        agreeing = (ratios > 0) & (self._heard(query).shares.sum(1) > 0.9)
        enough = agreeing.sum() >= axes + (self.region.space.unit != "°") and agreeing.mean() > 0.5
        return Support(evidence=float(ratios.sum()), gives_direction=bool(enough))

    def _heard(self, query: Query) -> gcc.Delays:
        def measure() -> gcc.Delays:
            return gcc.Delays(*(values[self.pairs] for values in gcc.delays(query.spectra, query.bins)))

        return query.keep((self, "heard"), measure)

    def _by_pair(self, query: Query, positions: np.ndarray) -> np.ndarray:
        """(positions, pairs): the log density of the heard delay there, over that of any possible delay."""
        heard = self._heard(query)
        expected, variance = self._predict(positions, query.keep((self, "solved"), lambda: self._solve(query.held_out)))
        variance = (variance + np.square(heard.spread) + np.square(_HEIGHT_SHARE * self._longest))[..., None]
        densities = np.exp(-0.5 * np.square(expected[..., None] - heard.seconds) / variance) / np.sqrt(
            2 * np.pi * variance
        )
        distinct = heard.shares.sum(1)
        return np.log(1 - distinct + _FALSE_PEAK + 3 * self._longest * (heard.shares * densities).sum(-1))

    @cached_property
    def _longest(self) -> np.ndarray:
        return np.abs(self.delays).max(0)

    @cached_property
    def _at_positions(self) -> np.ndarray:
        return self._predict(self.region.positions, self._whole)[0]

    @cached_property
    def _scale(self) -> tuple[np.ndarray, float]:
        own = self.region.own_points
        return own.mean(0), float(np.linalg.norm(np.ptp(own, axis=0)))

    def _kernel(self, points: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Between points and calibrated positions, and of each point with itself."""
        centre, extent = self._scale
        a, b = (points - centre) / extent, (self.region.own_points[rows] - centre) / extent
        length, bent, _ = self.shape
        return 1 + 4 * a @ b.T + bent * matern(distances(a, b) / length), 1 + 4 * np.square(a).sum(1) + bent

    def _covariance(self, rows: np.ndarray) -> np.ndarray:
        return self._kernel(self.region.own_points[rows], rows)[0] + self.shape[2] * np.eye(len(rows))

    @cached_property
    def _whole(self) -> tuple[np.ndarray, np.ndarray]:
        return np.ones(len(self.rows), bool), np.linalg.inv(self._covariance(self.rows))

    def _solve(self, held_out: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Which rows may be used, and the inverse of their covariance."""
        used = ~np.isin(self.rows, held_out)
        return self._whole if used.all() else (used, np.linalg.inv(self._covariance(self.rows[used])))

    @cached_property
    def _scales(self) -> np.ndarray:
        """Each pair's variance for a kernel of 1, at its most likely value."""
        return np.einsum("ip,ij,jp->p", self.delays, self._whole[1], self.delays) / len(self.rows)

    def _predict(self, positions: np.ndarray, solved: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        used, inverse = solved
        shared, own = self._kernel(self.region.points(positions), self.rows[used])
        weights = shared @ inverse
        left = np.maximum(own - (weights * shared).sum(1), 0) + self.shape[2]
        return weights @ self.delays[used], np.outer(left, self._scales)

    def _marginal(self) -> float:
        return float(
            len(self.pairs) * np.linalg.slogdet(self._whole[1])[1] - len(self.rows) * np.log(self._scales).sum()
        )

    def _misses(self) -> np.ndarray:
        """For each row, how far the others' prediction misses it, as a share of the longest delay."""
        inverse = self._whole[1]
        return (np.abs(inverse @ self.delays) / np.diag(inverse)[:, None] / self._longest).max(1)


def _smoothest(seconds: np.ndarray, shares: np.ndarray, inverse: np.ndarray) -> np.ndarray:
    """One of each position's peaks, so that together they are most probable. An echo can outdo the direct sound."""
    rows, chosen, odds = np.arange(len(seconds)), np.zeros(len(seconds), int), np.log(shares + 1e-12)
    for _ in rows:
        delays = seconds[rows, chosen]
        change, pull = seconds - delays[:, None], inverse @ delays
        roughness = 1 + change * (2 * pull[:, None] + change * np.diag(inverse)[:, None]) / (delays @ pull)
        gains = odds - odds[rows, chosen, None] - 0.5 * len(rows) * np.log(np.maximum(roughness, 1e-12))
        if gains.max() <= 1e-9:
            break
        row, peak = np.unravel_index(gains.argmax(), gains.shape)
        chosen[row] = peak
    return seconds[rows, chosen]
