"""Levels and timing of one channel, for the checks on takes and on the set-up."""

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from solomic.features.spectra import squared

HOP_SECONDS = 0.025
LONGEST_DELAY_SECONDS = 3.0
# Between the clocks of an input and an output that are separate devices.
LARGEST_DRIFT = 500e-6
_DRIFT_STEP = 100e-6
# Every loudspeaker plays this band.
_TIMING_BAND_HZ = (200, 3_600)
_TIMING_RATE = 8_000
_ARRIVAL_SECONDS = 0.02
_ONSET_FRAMES = 6
_ONSET_BANDS_HZ = (200, 3_600, 20_000)
_SLIP_FRAME_SECONDS = 0.25
_LEAST_SLIP_SECONDS = 0.0005
_GAP_SECONDS = 0.0018


def decibels(power: ArrayLike) -> np.ndarray:
    """Convert a power to dB, with a floor of -200 dB."""
    return 10 * np.log10(np.maximum(power, 1e-20))


def band_powers(samples: np.ndarray, rate: int, edges_hz: ArrayLike) -> np.ndarray:
    """Give the mean square between neighbouring edges as (frames, bands), with a frame every `HOP_SECONDS`."""
    hop = round(HOP_SECONDS * rate)
    spectra = _frame_spectra(samples - samples.mean(), 2 * hop, hop)
    hz = scipy.fft.rfftfreq(2 * hop, 1 / rate)[:, None]
    edges = np.asarray(edges_hz)
    return squared(spectra) @ ((hz >= edges[:-1]) & (hz < edges[1:])).astype(np.float32) / (0.75 * hop**2)


def round_trip(played: np.ndarray, heard: np.ndarray, rate: int) -> int | None:
    """How many frames after it was sent a sound arrives, or None if it is not heard.

    Two clocks that drift apart blur the arrival, so what was heard is stretched until it shows.
    """
    length = scipy.fft.next_fast_len(len(played) + round(LONGEST_DELAY_SECONDS * rate), real=True)
    sent, lags = scipy.fft.rfft(played, length).conj(), 2 * round(length * _TIMING_RATE / rate / 2)
    steps = round(LARGEST_DRIFT / _DRIFT_STEP)
    for step in sorted(range(-steps, steps + 1), key=abs):
        # A transform that is longer by some share reads each frequency lower by that share.
        got = scipy.fft.rfft(heard, round(length * (1 + step * _DRIFT_STEP)))[: len(sent)]
        correlation = _whitened(got * sent[: len(got)], length, rate, lags)
        if (arrival := _arrival(correlation, len(heard) / rate)) is not None:
            return round(arrival * length / lags)
    return None


def _arrival(correlation: np.ndarray, heard_seconds: float) -> int | None:
    energy = correlation[: round(LONGEST_DELAY_SECONDS * _TIMING_RATE)] ** 2
    # Summing the early echoes finds the sound even where the direct path is weak or blocked.
    width = round(_ARRIVAL_SECONDS * _TIMING_RATE)
    summed = np.convolve(energy, np.ones(width))[width - 1 :]
    overlapping = summed[: max(round(heard_seconds * _TIMING_RATE), width)]
    if summed.max() <= 4 * np.percentile(overlapping, 75):
        return None
    first = int(np.argmax(summed > 0.8 * summed.max()))
    return first + int(energy[first : first + 2 * width].argmax())


def onset(heard: np.ndarray, background: np.ndarray, rate: int) -> int | None:
    """The frame from which a sound stands clear of the background for longer than a click does."""
    if len(heard) < (_ONSET_FRAMES + 2) * HOP_SECONDS * rate:
        return None
    powers, floor = (band_powers(part, rate, _ONSET_BANDS_HZ) for part in (heard, background))
    clear = sliding_window_view((powers > 4 * np.median(floor, axis=0)).any(1), _ONSET_FRAMES).all(1)
    return round((clear.argmax() + 1) * HOP_SECONDS * rate) if clear.any() else None


def lag(first: np.ndarray, second: np.ndarray, rate: int, longest: int) -> int:
    """By how many frames, up to `longest` either way, the second of two like sounds comes later."""
    length = scipy.fft.next_fast_len(len(first) + longest, real=True)
    cross = scipy.fft.rfft(second, length) * scipy.fft.rfft(first, length).conj()
    lags = np.arange(-longest, longest + 1)
    return int(lags[_whitened(cross, length, rate, length)[lags].argmax()])


def slip(played: np.ndarray, heard: np.ndarray, rate: int) -> int | None:
    """The frame near which samples were lost or inserted, given noise and what was heard of it, aligned.

    The path from loudspeaker to microphone is estimated frame by frame. Without a slip it stays put in time.
    """
    length = round(_SLIP_FRAME_SECONDS * rate)
    paths = _frame_spectra(heard, length, length // 2) * _frame_spectra(played, length, length // 2).conj()
    lags = round(_SLIP_FRAME_SECONDS * _TIMING_RATE)
    similarity = _whitened(paths[2:] * paths[:-2].conj(), length, rate, lags)
    peaks = similarity.max(1) / (similarity.std(1) + 1e-20)  # Chance reaches about 4.5.
    shifts = np.abs(scipy.fft.fftfreq(lags))[similarity.argmax(1)] * _SLIP_FRAME_SECONDS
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
    """The correlation of cross-spectra's phases in the timing band, at `lags` points."""
    low, high = (round(hz * length / rate) for hz in _TIMING_BAND_HZ)
    phases = cross[..., :high] / (np.abs(cross[..., :high]) + 1e-30)
    phases[..., :low] = 0
    return scipy.fft.irfft(phases, lags)
