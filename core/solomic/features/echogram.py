"""The echoes in a log spectrum, by delay: its analytic cepstrum in a few bands."""

from functools import cached_property
from itertools import pairwise

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start

from solomic.features.spectra import BIN_HZ, FRAME_SECONDS, squared

EDGES_HZ = (200, 700, 1500, 2700, 4500, 7000)
# A source's own colour lies before the first, and single echoes no longer stand out after the last.
SHORTEST_S, LONGEST_S = 0.0015, 0.06
_LENGTH = 4096
STEP_S = FRAME_SECONDS / _LENGTH
DELAYS_S = np.arange(round(LONGEST_S / STEP_S) + 2) * STEP_S
_ENVELOPE_HZ = 125.0
_FLOOR_S = 0.004


class Echogram:
    """The echoes in (rows, bins) log spectra. One of relative amplitude a gives about a at its delay."""

    def __init__(self, log_spectra: np.ndarray, bins: int) -> None:
        """Bands beyond `bins` are left empty."""
        edges = [min(round(hertz / BIN_HZ), bins) for hertz in EDGES_HZ]
        cepstrum = scipy.fft.dct(log_spectra[:, : edges[-1]], norm="ortho")
        delays = np.arange(edges[-1]) / (2 * edges[-1] * BIN_HZ)
        cepstrum *= -np.expm1(-0.5 * np.square(2 * np.pi * _ENVELOPE_HZ * delays / 2**0.5))
        self._ripple, self._edges = scipy.fft.idct(cepstrum, norm="ortho").astype(np.float32), edges

    @cached_property
    def moving(self) -> "Echogram":
        """The echogram without the echoes that all rows share, such as the floor's all along an arc."""
        analytic = scipy.fft.rfft(self._ripple, 2 * self._edges[-1])
        mean = analytic.mean(0)
        shared = scipy.fft.irfft(mean * (squared(mean) > analytic.var(0)))[: self._edges[-1]]
        return Echogram(self._ripple - shared, self._edges[-1])

    @cached_property
    def baseband(self) -> np.ndarray:
        """The complex amplitudes, (rows, bands, delays), with each band shifted to 0 Hz so that they change slowly."""
        shifted = np.zeros((len(self._ripple), len(CENTRES_HZ), _LENGTH), np.float32)
        for band, (low, high) in enumerate(pairwise(self._edges)):
            full = (EDGES_HZ[band + 1] - EDGES_HZ[band]) / BIN_HZ
            shifted[:, band, np.arange(low, high) - round(CENTRES_HZ[band] / BIN_HZ)] = self._ripple[:, low:high] / full
        return scipy.fft.rfft(shifted)[..., : len(DELAYS_S)]

    @cached_property
    def floor(self) -> np.ndarray:
        """The power of all that is no strong echo, as (rows, bands, delays)."""
        return _floor(squared(self.baseband))

    @cached_property
    def contrast(self) -> np.ndarray:
        """The power over the floor for all bands together, as (rows, delays)."""
        window = np.zeros(self._edges[-1], np.float32)
        window[self._edges[0] :] = np.hanning(self._edges[-1] - self._edges[0] + 2)[1:-1] ** 0.5
        power = squared(scipy.fft.rfft(self._ripple * window, _LENGTH)[:, : len(DELAYS_S)])
        return power / _floor(power) * (DELAYS_S >= SHORTEST_S)

    def at(self, delays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Interpolate the complex amplitudes and the floors at (rows, n) delays in s, each as (rows, bands, n)."""
        place = np.clip(delays / STEP_S, 0, len(DELAYS_S) - 1.001).astype(np.float32)[:, None]
        below = place.astype(np.intp)
        starts = np.arange(self.floor.shape[0] * self.floor.shape[1]).reshape(*self.floor.shape[:2], 1) * len(DELAYS_S)
        low, high = self.baseband.take(starts + below), self.baseband.take(starts + below + 1)
        turns = place * (-2 * np.pi * STEP_S * CENTRES_HZ[:, None]).astype(np.float32)
        carrier = np.cos(turns) + 1j * np.sin(turns)
        return (low + (high - low) * (place - below.astype(np.float32))) * carrier, self.floor.take(starts + below)


CENTRES_HZ = np.array([(low + high) / 2 for low, high in pairwise(EDGES_HZ)])


def _floor(power: np.ndarray) -> np.ndarray:
    """A running mean over delay, in which peaks count no more than noise could."""

    def smooth(values: np.ndarray) -> np.ndarray:
        half = round(_FLOOR_S / STEP_S)
        sums = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(half + 1, half)], "reflect").cumsum(-1, dtype=float)
        return np.maximum(sums[..., 2 * half + 1 :] - sums[..., : -2 * half - 1], 0) / (2 * half + 1)

    return (1.1 * smooth(np.minimum(power, 2.5 * smooth(power))) + 1e-12).astype(np.float32)
