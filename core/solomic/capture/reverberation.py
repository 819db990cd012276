"""A room's impulse response from known noise, and its reverberation time."""

from dataclasses import dataclass

import numpy as np
import scipy  # loads scipy.signal on first use, which keeps it off the start

from solomic.capture.measures import decibels

# ISO 3382's T20 is fitted from 5 to 25 dB down the decay, and needs the noise to lie 10 dB below that.
_FITTED_DB = (-5.0, -25.0)
LEAST_DECAY_DB = 35.0
# The octaves at 500 Hz and 1 kHz, for which a room's reverberation time is usually quoted.
_MID_BAND_HZ = (354, 1_414)
# A shorter decay could be the ringing of the band's filter.
_SHORTEST_T60 = 0.04
_LEAST_STRAIGHTNESS = 0.95  # r² of the fitted line
_BLOCK_SECONDS = 0.01
_NOISE_SHARE = 0.15  # at a response's end, which is taken for its noise
_REGULARISATION = 1e-3  # of the excitation's median power
_ONSET_SHARE = 0.25  # of the peak
_LEAD_SECONDS = 0.01
_EARLY_SECONDS = 0.1  # the direct sound may come this long before the strongest echo


@dataclass(frozen=True)
class Reverberation:
    """What the decay of an impulse response shows, in the octaves at 500 Hz and 1 kHz."""

    t60: float | None  # in seconds; None if the decay is too faint, too short or too crooked to measure
    range_db: float | None  # how far the decay starts above the noise; None if there is no steady decay


def impulse_response(played: np.ndarray, heard: np.ndarray, rate: int) -> np.ndarray:
    """Deconvolve one period of a periodic excitation from one period of what was heard.

    H = Y X* / (|X|² + λ). The delay between the two is unknown, so the result starts 10 ms before the first arrival.
    """
    sent, got = scipy.fft.rfft(played), scipy.fft.rfft(heard - heard.mean())
    power = np.abs(sent) ** 2
    response = scipy.fft.irfft(got * sent.conj() / (power + _REGULARISATION * np.median(power)), len(heard))
    response = np.roll(response, round(_EARLY_SECONDS * rate) - np.abs(response).argmax())
    return np.roll(response, round(_LEAD_SECONDS * rate) - _onset(response))


def reverberation(response: np.ndarray, rate: int) -> Reverberation:
    """Measure the reverberation time by Schroeder's backward integration, with the noise taken out."""
    block = round(_BLOCK_SECONDS * rate)
    response = np.trim_zeros(response[_onset(response) :], "b")
    if len(response) < 5 * block:
        return Reverberation(None, None)
    band = scipy.signal.butter(3, _MID_BAND_HZ, "bandpass", fs=rate, output="sos")
    power = scipy.signal.sosfilt(band, response.astype(float)) ** 2
    noise = power[-round(_NOISE_SHARE * len(power)) :].mean()
    smoothed = scipy.ndimage.uniform_filter1d(power, 3 * block)
    peak = int(smoothed.argmax())
    end = peak + int(np.argmax(smoothed[peak:] <= max(2 * noise, 1e-10 * smoothed[peak])))
    remaining = np.cumsum(power[:end][::-1] - noise)[::-1]
    if end < block or remaining[0] <= 0:
        return Reverberation(None, 0.0)

    decay_db = decibels(remaining / remaining[0])
    first, last = (int(np.argmax(np.append(decay_db, -np.inf) <= level)) for level in _FITTED_DB)
    if last - first < block:
        return Reverberation(None, None)
    line = scipy.stats.linregress(np.arange(first, last) / rate, decay_db[first:last])
    t60 = -60 / line.slope
    # An exponential decay of this energy and slope starts at energy / time constant. Its peak would flatter it.
    start = remaining[0] / (t60 * rate / np.log(1e6))
    range_db = max(float(decibels(start / max(noise, 1e-12 * start))), 0.0)
    if range_db < LEAST_DECAY_DB:
        return Reverberation(None, range_db)
    if t60 < _SHORTEST_T60 or line.rvalue**2 < _LEAST_STRAIGHTNESS:
        return Reverberation(None, None)
    return Reverberation(float(t60), range_db)


def _onset(response: np.ndarray) -> int:
    return int(np.argmax(np.abs(response) >= _ONSET_SHARE * np.abs(response).max()))
