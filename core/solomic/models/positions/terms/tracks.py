"""The likelihood term of single strong echoes, followed across steps that are far too coarse for the field."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from solomic.data.geometry import Geometry
from solomic.data.region import Region
from solomic.features.echogram import CENTRES_HZ, DELAYS_S, Echogram
from solomic.features.position_features import PositionFeatures
from solomic.features.query import Query
from solomic.features.spectra import squared
from solomic.features.temperature import stretch
from solomic.models.echoes.image_sources import Tracks, find_tracks
from solomic.models.gp import LENGTH_M_HZ, GaussianProcess, MaternKernel, ripple_correlation
from solomic.models.positions.terms.nuisance import Nuisance, conditions, log_warming_prior
from solomic.models.positions.terms.term import Seed, Support

_MOST_ANCHORS = 48
# The chance that an echo is missing: sub-banded, or lost in another.
_MISSING = 0.2
# Candidates for the amplitudes' processes. Lengths are shares of the region.
_LENGTHS, _LEAST_NUGGET = (0.1, 0.2, 0.4, 0.8, 2.0), 0.01
# The lattice on which seeds are sought: its finest step, and how many scores it may cost at all temperatures.
_LATTICE_M, _LATTICE_SCORES = 0.008, 5000
_SEEDED_C = (0.0, 2.0, -2.0, 4.0, -4.0, 6.4, -6.4, 9.2, -9.2)
_TILES, _CANDIDATES = 2, 16
_LATE = DELAYS_S > 0.008


class _Expected(NamedTuple):
    """The echoes that are expected at some positions."""

    delays: np.ndarray  # (tracks, positions)
    amplitudes: np.ndarray  # (bands, tracks, positions), complex
    variance: np.ndarray  # of those


@dataclass(frozen=True, eq=False)
class EchoTracks:
    """Looks for each echo at the delay that its track predicts.

    A Gaussian process smooths each echo's complex amplitude in each band over the positions.
    """

    region: Region
    tracks: Tracks
    process: GaussianProcess  # of the amplitudes, band by band
    usual_floor: np.ndarray  # (bands,): of the takes' late delays

    @classmethod
    def fit(
        cls, training: PositionFeatures, geometry: Geometry, arm_m: float, without: Iterable[int] = ()
    ) -> "EchoTracks | None":
        """Find the tracks, or None if no echo can be followed.

        `arm_m` is a first guess, and `without` names positions to leave out.
        """
        region = training.region
        rows = np.setdiff1d(np.arange(len(region.positions)), list(without))
        rows = np.sort(np.random.default_rng(0).permutation(rows)[:_MOST_ANCHORS])
        if len(rows) < 3:
            return None
        channels = training.log_spectra.shape[1]
        echogram = Echogram(training.log_spectra[rows].sum(1) / channels**0.5, training.layout.edges[-1])
        tracks = find_tracks(region.space, region.positions[rows], echogram, geometry, arm_m)
        if tracks is None:
            return None
        amplitudes = echogram.at(tracks.delays(region.positions[rows]))[0].reshape(len(rows), -1).T
        kernels = [MaternKernel(share * region.extent) for share in _LENGTHS]
        values = np.array([amplitudes.real, amplitudes.imag])
        process = GaussianProcess.fit(region.own_points[rows], values, kernels, _LEAST_NUGGET)
        return cls(region, tracks, process, echogram.floor[..., _LATE].mean((0, 2)))

    def seeds(self, query: Query, earlier: Sequence[Seed]) -> list[Seed]:
        """Propose lists of candidates, one for each part of the region. The peaks are too narrow for a grid."""
        lattice, step, expected, blur = self._lattice
        temperatures = _SEEDED_C[: max(1, (_LATTICE_SCORES // len(lattice) - 1) | 1)]
        scores = np.array(
            [self._ratio(query, expected, blur.at(warmer))[0] + log_warming_prior(warmer) for warmer in temperatures]
        )
        best, seeds = scores.max(0), []
        centres = [seed.position for seed in earlier]
        free = best.copy()
        for tile in range(len(centres) + _TILES * int(self.region.varying.sum())):
            centre = centres[tile] if tile < len(centres) else lattice[free.argmax()]
            inside = np.flatnonzero((np.abs(self.region.in_steps(lattice, centre)) <= 1.0).all(1) & np.isfinite(free))
            if len(inside):
                top = inside[np.argsort(-best[inside])[: 3 * _CANDIDATES * int(self.region.varying.sum())]]
                seeds.append(Seed(centre, 2 * step, temperatures[scores[:, top[0]].argmax()], lattice[top]))
                free[inside] = -np.inf
        return seeds

    def log_likelihood(self, query: Query, positions: np.ndarray, nuisance: Nuisance) -> np.ndarray:
        return self._ratio(query, query.keep((self, positions.tobytes()), lambda: self._expect(positions)), nuisance)

    def support(self, query: Query, position: np.ndarray, nuisance: Nuisance) -> Support:
        """The tracks' LLR. Any echo fits some place on a track, so as many tracks as there are axes count little."""
        ratios = np.sort(self._by_track(query, self._expect(position[None]), nuisance)[0, :, 0])[::-1]
        axes = int(self.region.varying.sum())
        llr = max(0.0, float(np.minimum(ratios[:axes], 2).sum() + ratios[axes:].sum() / axes))
        # On two axes, each track fits a whole curve of places.
        return Support(llr * (axes == 1), llr * (axes > 1))

    @cached_property
    def _lattice(self) -> tuple[np.ndarray, np.ndarray, _Expected, Nuisance]:
        """Positions all over the region, their step, what is expected there, and an offset that blurs that step."""
        region = self.region
        low, high = region.bounds + np.outer([-0.3, 0.3], region.steps)
        middle = region.positions[region.nearest(region.bounds.mean(0), 1)[0]]
        nudge = 1e-3 * np.where(region.varying, region.steps, 1)
        moved = self.tracks.frame.metres(np.r_[[middle], middle + np.diag(nudge)])
        metres = (high - low) * np.linalg.norm(moved[1:] - moved[0], axis=1) / nudge
        fine = max(
            _LATTICE_M, float(np.prod(metres[region.varying] + 1e-3) / _LATTICE_SCORES) ** (1 / region.varying.sum())
        )
        counts = np.where(region.varying, metres / fine + 2, 1).astype(int)
        lattice = np.stack(np.meshgrid(*map(np.linspace, low, high, counts)), -1).reshape(-1, len(counts))
        blur = conditions({0.5 * fine: 1.0}, {(0.85, np.inf): 1.0})
        return lattice, (high - low) / np.maximum(counts - 1, 1), self._expect(lattice), blur

    def _expect(self, positions: np.ndarray) -> _Expected:
        means, variance = self.process.predict(self.region.points(positions))
        real, imaginary, variance = np.array([*means, 2 * variance], np.float32).reshape(
            3, len(CENTRES_HZ), -1, len(positions)
        )
        return _Expected(self.tracks.delays(positions).T, real + 1j * imaginary, variance)

    def _ratio(self, query: Query, expected: _Expected, nuisance: Nuisance) -> np.ndarray:
        return self._by_track(query, expected, nuisance).sum(1)

    def _by_track(self, query: Query, expected: _Expected, nuisance: Nuisance) -> np.ndarray:
        """The LLR of a complex Gaussian around each echo against one around 0: (conditions, tracks, positions)."""
        echogram = query.keep(
            (self, "echogram"), lambda: Echogram(query.curves(0.0)[:1], min(query.bins, query.layout.edges[-1]))
        )
        delays = expected.delays.reshape(1, -1) / stretch(nuisance.warmer_c)
        observed, floor = (values.reshape(expected.variance.shape) for values in echogram.at(delays))
        reliability = query.keep(
            (self, "presence"), lambda: np.minimum(echogram.floor[0][:, _LATE].mean(1) / (0.75 * self.usual_floor), 1)
        )
        fading = ripple_correlation(nuisance.offset_m[:, None] * CENTRES_HZ / LENGTH_M_HZ)[..., None, None].astype(
            np.float32
        )
        gain = (reliability[:, None] * nuisance.surviving(expected.delays.mean(1))[:, None])[..., None].astype(
            np.float32
        )
        # Farther off, the echo is no longer near its delay at all.
        near = np.square(gain) * np.sqrt(fading)
        power = squared(expected.amplitudes)
        spread = floor + near * (expected.variance + (1.05 - np.square(fading)) * power)
        kept, energy = gain * fading, squared(observed)
        residual = energy - kept * (2 * (observed * expected.amplitudes.conj()).real - kept * power)
        ratios = (energy / floor - residual / spread - np.log(spread / floor)).sum(1)
        return np.logaddexp(np.float32(np.log(_MISSING)), np.float32(np.log(1 - _MISSING)) + ratios)
