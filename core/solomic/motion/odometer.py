"""Measures how far a moving source has travelled, from the similarity of the segments of its recording.

A room's late echoes put a fine ripple on the spectrum. In a diffuse field, the ripples at two points d apart
correlate as sinc²(kd) ≈ exp(-(kd)²/3) at wavenumber k, so each band's correlation is a measure of d.
"""

from collections import deque
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy  # loads scipy.ndimage on first use

from solomic.features.spectra import BIN_HZ, FRAME_SECONDS, Spectra, usable_bins

# Over a longer path in one segment, the ripple blurs away at all but the lowest frequencies.
FASTEST_M = 0.065

_SOUND_SPEED = 343.0
_BAND_EDGES_HZ = 200 * 2 ** np.arange(0, 5.6, 0.5)
# Leaves out the first echoes, which come from too few directions: the floor's does not change along an arc at all.
_SMOOTHING_HZ = 30.0
_BINS_PER_FREEDOM = 3.0  # neighbouring bins of a Hann window are alike
_PERIODOGRAM_VARIANCE = 0.52  # of Welch's estimate with Hann windows, in frame lengths of sound
# No room is quite diffuse. This much of a correlation, and of a distance, is doubt that more bins do not remove.
_MODEL_ERROR = 0.03
# Echoes that meet the path at right angles hardly change along it, and keep far segments somewhat alike.
_LASTING_SHARES = np.linspace(0, 0.4, 9)
_LONGEST_LAG = 3
_DISTANCES_M = np.linspace(0, 1, 400) ** 2 * 1.5
# A walker's pace changes by about this much from one segment to the next.
_PACE_CHANGE_M = 0.02
# What is assumed, very loosely, where a room has too few echoes to tell.
_USUAL_STEP_M = 0.03
_VAGUE_M = 0.25


@dataclass(frozen=True, eq=False)
class _Ripple:
    index: int
    bands: list[np.ndarray]  # each scaled so that the room's own part has a norm of one
    noise: np.ndarray  # (bands,): the variance that is not the room's, against the room's


class Odometer:
    """Estimates the distances between a recording's segments, which have one length and follow without a break."""

    def __init__(self, rate: int) -> None:
        edges = np.unique(np.minimum(_BAND_EDGES_HZ / BIN_HZ, usable_bins(rate)).astype(int))
        self._bands = [slice(low, high) for low, high in pairwise(edges)]
        self._wavenumbers = np.pi * (edges[1:] + edges[:-1]) * BIN_HZ / _SOUND_SPEED
        self._freedoms = np.diff(edges) / _BINS_PER_FREEDOM
        self._recent: deque[_Ripple | None] = deque(maxlen=_LONGEST_LAG)
        self._pairs: list[tuple[int, int, float, float]] = []  # two segments, their distance and its standard deviation
        self.segments = 0
        self.too_fast: list[bool] = []  # for each segment that could be held against the one before it

    def add(self, spectra: Spectra | None) -> None:
        """Take the next segment's spectra, or None for one that is spoilt."""
        ripple = self._ripple(spectra) if spectra else None
        for earlier in self._recent:
            if ripple and earlier:
                self._measure(earlier, ripple)
        self._recent.append(ripple)
        self.segments += 1

    def steps(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the metres from each segment's middle to the next one's, and their covariance."""
        count = self.segments - 1
        changes = np.diff(np.eye(count), axis=0) / _PACE_CHANGE_M
        precision, pull = changes.T @ changes + np.eye(count) / _VAGUE_M**2, np.full(count, _USUAL_STEP_M / _VAGUE_M**2)
        for first, last, distance, deviation in self._pairs:
            precision[first:last, first:last] += deviation**-2
            pull[first:last] += distance / deviation**2
        covariance = np.linalg.inv(precision)
        return np.maximum(covariance @ pull, 0), covariance

    def _ripple(self, spectra: Spectra) -> _Ripple:
        power = spectra.power.astype(float) + 1e-30
        relative = power / scipy.ndimage.gaussian_filter1d(power, _SMOOTHING_HZ / BIN_HZ) - 1
        scatter = _PERIODOGRAM_VARIANCE * FRAME_SECONDS / spectra.seconds
        bands, noise = [], []
        for band in self._bands:
            values = relative[:, band].ravel() - relative[:, band].mean()
            # The estimate's scatter multiplies the room's ripple.
            room = max((1 + values.var()) / (1 + scatter) - 1, 1e-3)
            bands.append(values / np.sqrt(room * len(values)))
            noise.append(values.var() / room - 1)
        return _Ripple(self.segments, bands, np.array(noise))

    def _measure(self, first: _Ripple, second: _Ripple) -> None:
        likelihood = self._likelihood(first, second)
        weights = likelihood * np.gradient(_DISTANCES_M)
        mean = np.average(_DISTANCES_M, weights=weights)
        deviation = np.sqrt(np.average((_DISTANCES_M - mean) ** 2, weights=weights))
        if deviation < _VAGUE_M:
            self._pairs.append((first.index, second.index, mean, np.hypot(deviation, _MODEL_ERROR * mean) + 1e-4))
        if second.index == first.index + 1:
            self.too_fast.append(bool(likelihood[_DISTANCES_M < FASTEST_M].max() < 0.2 * likelihood.max()))

    def _likelihood(self, first: _Ripple, second: _Ripple) -> np.ndarray:
        """Return the likelihood of each of `_DISTANCES_M`, given every band's correlation."""
        found = np.array([a @ b for a, b in zip(first.bands, second.bands, strict=True)])
        distance = _DISTANCES_M[:, None]
        # Each segment is smeared over its own stretch of the path, which makes segments more alike.
        smear = distance / (second.index - first.index)
        expected = np.exp(-(distance**2) / (3 / self._wavenumbers**2 + smear**2 / 3))
        expected = expected + _LASTING_SHARES[:, None, None] * (1 - expected)
        noise = (1 + first.noise) * (1 + second.noise) - 1
        variance = ((1 - expected**2) ** 2 + noise) / self._freedoms + _MODEL_ERROR**2
        log_likelihood = -0.5 * ((found - expected) ** 2 / variance + np.log(variance)).sum(-1)
        return np.exp(log_likelihood - log_likelihood.max()).sum(0)
