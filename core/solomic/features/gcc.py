"""The delay of the direct sound between neighbouring microphones, by generalised cross-correlation."""

from typing import NamedTuple

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start

from solomic.features.cepstrum import coherence
from solomic.features.spectra import BIN_HZ, FRAME_SECONDS, Spectra
from solomic.numerics import vertex

_LOWEST_HZ = 150.0
_LAGS = 16_384
# Microphones may stand up to 7 m apart.
_LONGEST_S = 0.02
_PEAKS = 4
_IN_PHASE_LAGS, _IN_PHASE_SHARE = 0.4, 0.7
# In standard deviations of the correlation: where reverberation alone has its highest peaks.
_CHANCE = 5.5
# A peak of 0.8 of the highest, as a narrow band's side lobe is, is the direct sound once in seven times.
_DOMINANCE = 8
# The chance that a distinct peak is not the direct sound's.
_FALSE_PEAK = 1e-4


class Delays(NamedTuple):
    """The candidates for the direct sound's delay: the highest peaks of each pair's correlation, from the highest."""

    seconds: np.ndarray  # (pairs, peaks)
    shares: np.ndarray  # (pairs, peaks): the probability that each is the direct sound; little if none stands out
    spread: np.ndarray  # (pairs,): of a peak's delay

    def llr(self, expected: np.ndarray, variance: np.ndarray, longest: np.ndarray) -> np.ndarray:
        """For each pair, the LLR that the delay is near the expected one, and not any delay up to the `longest`.

        The arguments are in seconds, or their square, and broadcast to (..., pairs).
        """
        variance = (variance + np.square(self.spread))[..., None]
        density = np.exp(-0.5 * np.square(expected[..., None] - self.seconds) / variance) / np.sqrt(
            2 * np.pi * variance
        )
        return np.log(1 - self.shares.sum(1) + _FALSE_PEAK + 3 * longest * (self.shares * density).sum(-1))


def delays(spectra: Spectra, bins: int) -> Delays:
    """Measure the delay between each pair of neighbouring channels, from the first `bins` of their coherence.

    This is like the phase transform (GCC-PHAT), but a bin counts by its squared coherence, so that noise counts little.
    """
    weighted = coherence(spectra.cut(bins))
    weighted = weighted * np.abs(weighted)
    weighted[:, : round(_LOWEST_HZ / BIN_HZ)] = 0
    in_phase = weighted.real.sum(1) / (np.abs(weighted).sum(1) + 1e-30)
    reach = round(_LONGEST_S / FRAME_SECONDS * _LAGS)
    curves = np.roll(scipy.fft.irfft(weighted.conj(), _LAGS), reach, axis=1)[:, : 2 * reach + 1]
    curves /= 1.48 * np.median(np.abs(curves), axis=1, keepdims=True) + 1e-30
    before, at, after = curves[:, :-2], curves[:, 1:-1], curves[:, 2:]
    heights = np.where((at > before) & (at >= after), np.maximum(at, 1e-3), 1e-3)
    top = np.argsort(-heights, axis=1)[:, :_PEAKS]
    before, at, after, heights = (np.take_along_axis(values, top, 1) for values in (before, at, after, heights))
    shift, bend = vertex(before, at, after)
    lags = top + 1 - reach + shift
    shares = (heights / heights[:, :1]) ** _DOMINANCE
    distinct = 1 / (1 + np.exp(-2 * (heights[:, :1] - _CHANCE)))
    # One microphone saved twice, a studio's mix and hum in the cables are in phase throughout. Rooms are not.
    distinct[(np.abs(lags[:, 0]) < _IN_PHASE_LAGS) & (in_phase > _IN_PHASE_SHARE)] = 0
    spread = 1 / np.sqrt(bend[:, 0] * heights[:, 0])
    second = FRAME_SECONDS / _LAGS
    return Delays(lags * second, distinct * shares / shares.sum(1, keepdims=True), spread * second)
