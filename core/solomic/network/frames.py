"""The network's inputs: a few numbers for each 5 Hz bin of each frame of sound. No gain changes them."""

from functools import cache

import numpy as np
import scipy  # loads its modules on first use, which keeps them off the start
from numpy.lib.stride_tricks import sliding_window_view

# Frame i is centred on the step from i · STEP_SECONDS to (i + 1) · STEP_SECONDS.
FRAME_SECONDS, STEP_SECONDS = 0.2, 0.05
RATE = 4_000
FRAME = round(FRAME_SECONDS * RATE)
# From 60 to 1,820 Hz. Above that, a head's own movements leave little of a seat's ripple.
BINS = slice(12, 364)
WIDTH = BINS.stop - BINS.start
# The ripple is the part of a log spectrum that echoes with these delays make. A voice's formants lie below them.
RIPPLE_SECONDS = (0.003, 0.085)
# 205 Hz: wider than the room's ripple, and than the gap between most voices' harmonics.
_ENVELOPE_BINS = 41
_QUIETEST_SHARE = 0.2
# The network has never heard digital silence, as from a dropout or a noise gate. Noise of this amplitude, relative to
# the sound, takes its place. A frame with less than this share of the loudest one's power shows no noise floor.
_DITHER, _SILENT = 1e-5, 1e-8
_TINY = np.float32(1e-30)


def step_count(seconds: float) -> int:
    """How many steps a sound of that length has."""
    return max(round(seconds / STEP_SECONDS), 1)


def cut(samples: np.ndarray, rate: int, steps: range) -> np.ndarray:
    """Cut the frames of some steps from mono samples, with silence beyond their ends: (steps, FRAME) at `RATE`.

    Each frame is resampled alone. That rings at its very ends only, where every window is zero.
    """
    length = round(FRAME_SECONDS * rate)
    starts = np.round(((np.array(steps) + 0.5) * STEP_SECONDS - FRAME_SECONDS / 2) * rate).astype(int)
    first, last = starts[0], starts[-1] + length
    inside = samples[max(first, 0) : max(last, 0)].astype(np.float32)
    padded = np.zeros(last - first, np.float32)
    padded[max(-first, 0) :][: len(inside)] = inside - inside.mean() if len(inside) else 0
    frames = sliding_window_view(padded, length)[starts - first]
    if rate != RATE:
        frames = scipy.fft.irfft(scipy.fft.rfft(frames)[:, : FRAME // 2 + 1] * (RATE / rate))
    dither = np.random.default_rng(0).random(frames.shape, np.float32) - 0.5
    return frames + dither * (_DITHER * padded.std() + np.float32(1e-12))


def power(frames: np.ndarray) -> np.ndarray:
    """The frames' power spectra under a Hann window: (frames, WIDTH)."""
    return _squared(scipy.fft.rfft(frames * _windows()[0])[:, BINS])


def noise_floor(powers: np.ndarray) -> np.ndarray:
    """The mean spectrum of the quietest frames, which shows a fan or a hum: from (frames, WIDTH) to (WIDTH,)."""
    powers = powers[powers.mean(1) >= _SILENT * powers.mean(1).max()]
    quietest = np.argsort(np.log(powers + _TINY).mean(1))[: max(round(_QUIETEST_SHARE * len(powers)), 1)]
    return powers[quietest].mean(0)


def inputs(frames: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """Describe each bin of all but the first and the last frame: (frames - 2, WIDTH, features).

    The first feature is the frame's own log spectrum less its envelope. The shorter windows and the derivatives of the
    phase (Auger and Flandrin's reassignment) tell a gliding harmonic from a peak of the room, which stays.
    """
    whole, half, fifth, timed, sloped = scipy.fft.rfft(frames * _windows()[:, None])[..., BINS]
    least = np.float32(1e-7) * _squared(whole).mean(1, keepdims=True) + _TINY  # An empty band is only rounding.
    own, floor = _squared(whole) + least, floor + least
    envelope, floor_envelope = _envelope(own), _envelope(floor)
    log_envelope = np.log(envelope)
    delay, glide = (spectrum * whole.conj() / own for spectrum in (timed, sloped))
    changing = [
        *((np.log(one) - log_envelope) / 2 + 0.5 for one in (own, _squared(half) + least, _squared(fifth) + least)),
        *(part / np.sqrt(1 + np.abs(part)) for part in (delay.real, delay.imag, glide.real, glide.imag)),
        np.clip(log_envelope - np.log(floor_envelope), -4, 14) / 3 - 1,
    ]
    lasting = [
        2 * floor / (floor + own) - 0.5,
        np.log(floor / floor_envelope) * floor_envelope / (floor_envelope + envelope),
        (log_envelope - log_envelope.mean(1, keepdims=True)) / 2,
        np.broadcast_to(np.log(np.arange(BINS.start, BINS.stop, dtype=np.float32)) - 5, own.shape),
    ]
    now, before, after = slice(1, -1), slice(-2), slice(2, None)
    planes = [plane[when] for when in (now, before, after) for plane in changing] + [plane[now] for plane in lasting]
    return np.ascontiguousarray(np.moveaxis(np.array(planes, np.float32), 0, -1))


@cache
def lifter() -> np.ndarray:
    """The (WIDTH, WIDTH) projection that keeps a log spectrum's ripple."""
    delays = np.arange(WIDTH) * FRAME_SECONDS / (2 * WIDTH)
    cosines = scipy.fft.dct(np.eye(WIDTH), norm="ortho")[
        :, (delays >= 0.8 * RIPPLE_SECONDS[0]) & (delays < RIPPLE_SECONDS[1])
    ]
    return (cosines @ cosines.T).astype(np.float32)


def unit_ripples(log_spectra: np.ndarray) -> np.ndarray:
    """The ripples of (..., WIDTH) log spectra, scaled to the same depth at every frequency."""
    ripples = log_spectra.astype(np.float32) @ lifter()
    return ripples / np.sqrt(scipy.ndimage.uniform_filter1d(np.square(ripples), 2 * _ENVELOPE_BINS) + 1e-3)


def _envelope(powers: np.ndarray) -> np.ndarray:
    return scipy.ndimage.uniform_filter1d(powers, _ENVELOPE_BINS) + np.float32(1e-9) * powers.max(-1, keepdims=True)


def _squared(spectra: np.ndarray) -> np.ndarray:
    return np.square(spectra.real) + np.square(spectra.imag)


@cache
def _windows() -> np.ndarray:
    """Hann windows of the whole, half and a fifth of a frame; then the first times time, and its derivative."""
    time = np.arange(FRAME) / FRAME - 0.5
    whole, half, fifth = (np.cos(np.pi * np.clip(time * parts, -0.5, 0.5)) ** 2 * parts**0.5 for parts in (1, 2, 5))
    return np.array([whole, half, fifth, 6 * time * whole, -0.5 * np.sin(2 * np.pi * time)], np.float32)
