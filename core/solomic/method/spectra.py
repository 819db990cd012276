"""Short-time power spectra on one frequency grid for every sample rate. All features derive from them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start
from numpy.lib.stride_tricks import sliding_window_view

from solomic.take import Recording

# A whole number of samples, with small prime factors, at every common rate.
FRAME_SECONDS = 0.2
BIN_HZ = 1 / FRAME_SECONDS
TOP_HZ = 24_000.0
# Anti-aliasing filters shape what lies above this share of the sample rate.
USABLE_SHARE = 0.45
SEGMENTS = 10
# Squared Hann windows at a third of their length sum to a constant, so a sweep leaves no ripple.
_HOPS_PER_FRAME = 3
_FRAMES_PER_SEGMENT = 3
_FRAMES_PER_BATCH = 32


@dataclass(frozen=True, eq=False)
class Spectra:
    """Welch densities. Bin k lies at k * BIN_HZ, up to half the sample rate or TOP_HZ."""

    power: np.ndarray  # (channels, bins)
    cross: np.ndarray  # (channels - 1, bins), complex: each channel against the one before it
    segments: np.ndarray  # (segments, channels, bins): the take's cloud; one segment if the sound is not steady
    seconds: float = 1.0  # of sound behind the estimate; infinite for an impulse response, which has no scatter

    def cut(self, bins: int) -> "Spectra":
        return Spectra(self.power[:, :bins], self.cross[:, :bins], self.segments[..., :bins], self.seconds)


def usable_bins(rate: float) -> int:
    return int(USABLE_SHARE * rate / BIN_HZ)


def frame_spectra(recording: Recording, padded: bool = False) -> Iterator[np.ndarray]:
    """Batches of complex (frames, channels, bins), scaled so that their squares are densities."""
    length = round(recording.rate * FRAME_SECONDS)
    signal = recording.samples.T - recording.samples.mean(0)[:, None] * (not padded)
    if padded:
        signal = np.pad(signal, ((0, 0), (length, length)))
    spare = signal.shape[1] - length
    if padded:
        starts = np.arange(0, spare + 1, length / _HOPS_PER_FRAME)
    else:  # Spread out, so that the last samples of a short clip count too.
        starts = np.linspace(0, spare, int(np.ceil(spare * _HOPS_PER_FRAME / length)) + 1)
    window = np.hanning(length + 1)[:-1]
    window = (window / np.sqrt(recording.rate * (window**2).sum())).astype(np.float32)
    frames = sliding_window_view(signal, length, axis=1).swapaxes(0, 1)
    for batch in np.array_split(starts.round().astype(int), -(-len(starts) // _FRAMES_PER_BATCH)):
        yield scipy.fft.rfft(frames[batch] * window, overwrite_x=True)[..., : round(TOP_HZ / BIN_HZ) + 1]


def squared(spectra: np.ndarray) -> np.ndarray:
    return np.square(spectra.real) + np.square(spectra.imag)


def analyse(recording: Recording, is_response: bool = False) -> Spectra:
    """A take's spectra. An impulse response gives those that white noise through it would."""
    if not is_response:
        spectra = _welch(recording, padded=False)
        if _is_steady(spectra.segments):
            return spectra
    # Padding gives the first and last samples their full weight: the start of a sweep, or the direct sound.
    whole = _welch(recording, padded=True)
    return Spectra(whole.power, whole.cross, whole.power[None], np.inf if is_response else recording.seconds)


def _welch(recording: Recording, padded: bool) -> Spectra:
    powers, cross = [], np.complex64(0)
    for batch in frame_spectra(recording, padded):
        powers.append(squared(batch))
        cross = cross + (batch[:, 1:] * batch[:, :-1].conj()).sum(0)
    frames = np.concatenate(powers)
    count = int(np.clip(len(frames) // _FRAMES_PER_SEGMENT, 1, SEGMENTS))
    segments = np.array([part.mean(0) for part in np.array_split(frames, count)])
    return Spectra(frames.mean(0), np.asarray(cross / len(frames), np.complex64), segments, recording.seconds)


def _is_steady(segments: np.ndarray) -> bool:
    """Whether the segments hold the same bands. In a sweep, one or two hold nearly all of each octave."""
    edges = [edge for edge in (200 * 2 ** np.arange(6) / BIN_HZ).astype(int) if edge < segments.shape[-1]]
    octaves = np.add.reduceat(segments.sum(1), edges, axis=1)[:, :-1]
    return bool(np.median(octaves.min(0) / np.maximum(octaves.max(0), 1e-30)) > 0.05)
