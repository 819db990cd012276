"""Levels and timing of one channel, for the checks on takes and on the set-up."""

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from solomic.method.spectra import squared

HOP_SECONDS = 0.025
LONGEST_DELAY_SECONDS = 3.0
# Every loudspeaker plays this band, and the drift between two devices' clocks hardly blurs it.
_TIMING_BAND_HZ = (200, 3_600)
_TIMING_RATE = 8_000
_ARRIVAL_SECONDS = 0.02
_SLIP_FRAME_SECONDS = 0.25
_LEAST_SLIP_SECONDS = 0.0005
_GAP_SECONDS = 0.0018


def decibels(power: ArrayLike) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, 1e-20))


def band_powers(samples: np.ndarray, rate: int, edges_hz: ArrayLike) -> np.ndarray:
    """(frames, bands): the mean square between neighbouring edges, a frame every `HOP_SECONDS`."""
    hop = round(HOP_SECONDS * rate)
    spectra = _frame_spectra(samples - samples.mean(), 2 * hop, hop)
    hz = scipy.fft.rfftfreq(2 * hop, 1 / rate)[:, None]
    edges = np.asarray(edges_hz)
    return squared(spectra) @ ((hz >= edges[:-1]) & (hz < edges[1:])).astype(np.float32) / (0.75 * hop**2)


def round_trip(played: np.ndarray, heard: np.ndarray, rate: int) -> int | None:
    """How many frames after it was sent a sound arrives, or None if it is not heard."""
    longest = round(LONGEST_DELAY_SECONDS * rate)
    length = scipy.fft.next_fast_len(len(played) + longest, real=True)
    cross = scipy.fft.rfft(heard, length) * scipy.fft.rfft(played, length).conj()
    lags = 2 * round(length * _TIMING_RATE / rate / 2)
    energy = _whitened(cross, length, rate, lags)[: round(LONGEST_DELAY_SECONDS * _TIMING_RATE)] ** 2
    # Summing the early echoes finds the sound even where the direct path is weak or blocked.
    width = round(_ARRIVAL_SECONDS * _TIMING_RATE)
    summed = np.convolve(energy, np.ones(width))[width - 1 :]
    overlapping = summed[: max(round(len(heard) * _TIMING_RATE / rate), width)]
    if summed.max() <= 4 * np.percentile(overlapping, 75):
        return None
    first = int(np.argmax(summed > 0.8 * summed.max()))
    return round((first + energy[first : first + 2 * width].argmax()) * length / lags)


def slip(played: np.ndarray, heard: np.ndarray, rate: int) -> int | None:
    """The frame near which samples were lost or inserted, given noise and what was heard of it, aligned.

    The path from loudspeaker to microphone is estimated frame by frame. Without a slip it stays put in time.
    """
    length = round(_SLIP_FRAME_SECONDS * rate)
    paths = _frame_spectra(heard, length, length // 2) * _frame_spectra(played, length, length // 2).conj()
    lags = round(_SLIP_FRAME_SECONDS * _TIMING_RATE)
    likeness = _whitened(paths[2:] * paths[:-2].conj(), length, rate, lags)
    peaks = likeness.max(1) / (likeness.std(1) + 1e-20)  # Chance reaches about 4.5.
    shifts = np.abs(scipy.fft.fftfreq(lags))[likeness.argmax(1)] * _SLIP_FRAME_SECONDS
    slipped = (peaks > 7) & (shifts > _LEAST_SLIP_SECONDS) | (peaks < 5) & (peaks.max() > 15)
    return (int(slipped.argmax()) + 3) * length // 2 if slipped.any() else None


def longest_flat_run(samples: np.ndarray) -> tuple[int, int]:
    """Where the longest run of equal samples starts, and its length."""
    changes = np.flatnonzero(np.diff(samples, prepend=np.inf, append=np.inf))
    runs = np.diff(changes)
    return int(changes[runs.argmax()]), int(runs.max())


def deepest_gap(samples: np.ndarray, rate: int) -> tuple[int, float]:
    """Where the quietest few milliseconds start, and how many dB they lie below the rest."""
    width = max(round(_GAP_SECONDS * rate), 32)
    # Differences weigh the high frequencies, the only ones that so short a stretch can measure.
    energy = np.cumsum(np.diff(samples) ** 2, dtype=float)
    stretches = energy[width:] - energy[:-width]
    return int(stretches.argmin()), float(decibels(np.median(stretches[::width])) - decibels(stretches.min()))


def _frame_spectra(samples: np.ndarray, length: int, hop: int) -> np.ndarray:
    return scipy.fft.rfft(sliding_window_view(samples, length)[::hop] * np.hanning(length).astype(np.float32))


def _whitened(cross: np.ndarray, length: int, rate: int, lags: int) -> np.ndarray:
    """The correlation of cross-spectra's phases in the timing band, at about `_TIMING_RATE`."""
    low, high = (round(hz * length / rate) for hz in _TIMING_BAND_HZ)
    phases = cross[..., :high] / (np.abs(cross[..., :high]) + 1e-30)
    phases[..., :low] = 0
    return scipy.fft.irfft(phases, lags)
