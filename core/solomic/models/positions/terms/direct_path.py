"""The likelihood term of the direct sound's delay between microphones, which holds at any distance and in any room."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from solomic.data.region import Region
from solomic.data.space import Kind
from solomic.features import gcc
from solomic.features.position_features import PositionFeatures
from solomic.features.query import Query
from solomic.models.gp import GaussianProcess, MaternKernel
from solomic.models.positions.terms.nuisance import Nuisance
from solomic.models.positions.terms.term import Seed, Support, best_positions

# Of the longest delay: a source 15° above the calibrated plane shortens a delay by this share.
_HEIGHT_SHARE = 0.035
# A delay is linear in the direction if the source is far, and else bends. Lengths are shares of the region.
_KERNELS = [MaternKernel(length, bend, 4.0) for length, bend in product((0.1, 0.3, 1.0), (1e-3, 1e-2, 0.1, 1.0, 10.0))]
_SMOOTH = MaternKernel(1.0, 1e-2, 4.0)
# An array that is this much narrower than it is long cannot tell its two sides apart.
_FLAT = 0.15
# In nats. Between a few far-apart positions the prediction is so vague that any delay gets about 0.
_AGREEING = 0.5


@dataclass(frozen=True, eq=False)
class DirectPath:
    """Compares a query's delays with those that a Gaussian process predicts for each position."""

    region: Region
    rows: np.ndarray  # the calibrated positions whose delays were distinct
    pairs: np.ndarray  # those whose delay depends on the position
    process: GaussianProcess  # of each pair's delay, in seconds

    @classmethod
    def fit(cls, training: PositionFeatures) -> "DirectPath | None":
        """Fit the process. None unless some pair's delay is distinct at most positions, and differs between them."""
        if not training.delays:
            return None
        seconds, shares, _ = (np.array(values) for values in zip(*training.delays.values(), strict=True))
        distinct = shares.sum(-1) > 0.5
        pairs = np.flatnonzero((distinct.mean(0) >= 0.7) & (seconds[..., 0].std(0) > 5e-6))
        known = distinct[:, pairs].all(1)
        if not len(pairs) or known.sum() < 3:
            return None
        rows = np.array(list(training.delays))[known]
        points = _points(training.region, training.region.positions[rows])
        k_inv = np.linalg.inv(_SMOOTH(points, points) + 1e-3 * np.eye(len(rows)))
        delays = np.array([_smoothest(seconds[known, pair], shares[known, pair], k_inv) for pair in pairs])
        for _ in range(1 + min(len(rows) // 8, 4)):  # Where no peak is the direct sound's, the position is left out.
            term = cls(training.region, rows, pairs, GaussianProcess.fit(points, delays[None], _KERNELS))
            misses = (np.abs(term.process.misses()[0]).T / term._longest).max(1)
            kept = misses <= max(6 * np.median(misses), 0.5 * misses.max(), 0.1)
            rows, points, delays = rows[kept], points[kept], delays[:, kept]
            if kept.all():
                break
        return term

    def seeds(self, query: Query, earlier: Sequence[Seed]) -> list[Seed]:
        observed = self._observed(query)
        misses = np.square((self._at_positions - observed.seconds[:, 0]) / self._longest) @ observed.shares.sum(1)
        best = best_positions(self.region, -misses, query, 2) if observed.shares.max() > 0.1 else []
        return [Seed(self.region.positions[index], reach) for index, reach in best]

    def log_likelihood(self, query: Query, positions: np.ndarray, nuisance: Nuisance) -> np.ndarray:
        return self._by_pair(query, positions).sum(1)[None]

    def support(self, query: Query, position: np.ndarray, nuisance: Nuisance) -> Support:
        """Whether the delays fix the angles by themselves, but for a mirror. On a floor they only corroborate."""
        ratios = self._by_pair(query, position[None])[0]
        agreeing = (ratios > _AGREEING) & (self._observed(query).shares.sum(1) > 0.9)
        enough = self._blind is not None and len(self._blind) < 2 and agreeing.sum() >= self.region.varying.sum()
        return Support(corroboration=float(ratios.sum()), gives_direction=bool(enough and agreeing.mean() > 0.5))

    def spread(self, position: np.ndarray) -> np.ndarray:
        """Return the delays' own uncertainty, in degrees on each axis. It is large along a line of microphones."""
        nudged = np.vstack([position, position + np.eye(len(position))])
        delays = self.process.predict(_points(self.region, nudged))[0][0] / self._longest[:, None]
        slopes = np.degrees(delays[:, 1:] - delays[:, :1])
        return np.degrees(_HEIGHT_SHARE / np.sqrt(np.square(slopes).sum(0) + _HEIGHT_SHARE / 2)) * self.region.varying

    def mirror(self, position: np.ndarray) -> np.ndarray | None:
        """The other direction with the same delays: across a line of microphones, or a plane of them."""
        if self._blind is None or len(self._blind) != 1:
            return None
        unit, normal = self._directions(position[None])[0], self._blind[0]
        x, y, *z = unit - 2 * (unit @ normal) * normal
        mirrored = position.copy()
        mirrored[self._angles] = np.degrees([np.arctan2(y, x), *np.arcsin(np.clip(z, -1, 1))])
        return mirrored

    @cached_property
    def _angles(self) -> list[int]:
        """The axes that vary, the azimuth first."""
        axes = np.flatnonzero(self.region.varying).tolist()
        return sorted(axes, key=lambda axis: self.region.space.kinds[axis] is not Kind.AZIMUTH)

    def _directions(self, positions: np.ndarray) -> np.ndarray:
        """Unit vectors: in a plane for one angle, and in space for two."""
        turn, *tilt = np.radians(positions[:, self._angles].T)
        level = np.cos(tilt[0]) if tilt else 1.0
        return np.transpose([level * np.cos(turn), level * np.sin(turn), *np.sin(tilt)])

    @cached_property
    def _blind(self) -> np.ndarray | None:
        """Unit vectors along which the microphones have no extent. None unless the axes are angles."""
        if self.region.space.unit != "°":
            return None
        directions = self._directions(self.region.positions[self.rows])
        baselines = np.linalg.lstsq(directions, self.process.values[0].T, rcond=None)[0]
        axes, extents, _ = np.linalg.svd(baselines)
        return axes.T[int((extents > _FLAT * extents[0]).sum()) :]

    def _observed(self, query: Query) -> gcc.Delays:
        def measure() -> gcc.Delays:
            return gcc.Delays(*(values[self.pairs] for values in gcc.delays(query.spectra, query.bins)))

        return query.keep((self, "heard"), measure)

    def _by_pair(self, query: Query, positions: np.ndarray) -> np.ndarray:
        """The LLR of each pair's delay, as (positions, pairs)."""
        process = self.process
        if query.held_out:
            process = query.keep((self, "process"), lambda: process.select(~np.isin(self.rows, query.held_out)))
        expected, variance = process.predict(_points(self.region, positions))
        variance = variance.T + process.nugget * process.variance + np.square(_HEIGHT_SHARE * self._longest)
        return self._observed(query).llr(expected[0].T, variance, self._longest)

    @cached_property
    def _longest(self) -> np.ndarray:
        return np.abs(self.process.values[0]).max(1)

    @cached_property
    def _at_positions(self) -> np.ndarray:
        return self.process.predict(_points(self.region, self.region.positions))[0][0].T


def _points(region: Region, positions: np.ndarray) -> np.ndarray:
    return (region.points(positions) - region.own_points.mean(0)) / region.extent


def _smoothest(seconds: np.ndarray, shares: np.ndarray, k_inv: np.ndarray) -> np.ndarray:
    """Choose the peak at each position that makes the smoothest whole, since an echo can outdo the direct sound."""
    rows, chosen, odds = np.arange(len(seconds)), np.zeros(len(seconds), int), np.log(shares + 1e-12)
    for _ in rows:
        delays = seconds[rows, chosen]
        change, pull = seconds - delays[:, None], k_inv @ delays
        roughness = 1 + change * (2 * pull[:, None] + change * np.diag(k_inv)[:, None]) / (delays @ pull)
        gains = odds - odds[rows, chosen, None] - 0.5 * len(rows) * np.log(np.maximum(roughness, 1e-12))
        if gains.max() <= 1e-9:
            break
        row, peak = np.unravel_index(gains.argmax(), gains.shape)
        chosen[row] = peak
    return seconds[rows, chosen]
