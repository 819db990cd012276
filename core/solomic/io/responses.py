"""Tells an impulse response from a recording of noise, speech, a sine sweep or a clap."""

import numpy as np

from solomic.data.take import Recording

_BLOCKS = 32
_ONSET_LEVEL = 0.01  # of the peak power
_RISE_SECONDS = 0.06
_HALF_ENERGY_SECONDS = 0.3
# An exponential decay has half of its energy in 0.15 of the time that holds 99%; steady sound needs 0.5.
_HALF_ENERGY_SHARE = 0.25
_ARRIVAL_FRAME_SECONDS = 0.05
_OCTAVES_HZ = 125 * 2 ** np.arange(6)
# A clap comes some time after the recorder was started, and has little bass. A response seldom has both marks.
_WAIT_SECONDS, _LITTLE_BASS = 0.05, 0.15
_CLIPPED_SAMPLES = 5


def looks_like_response(recording: Recording) -> bool:
    """Whether a recording sounds like an impulse response: all frequencies start at once, and die away."""
    if recording.frames < _BLOCKS or _is_sustained(recording.samples):
        return False
    power = np.einsum("ij,ij->i", recording.samples, recording.samples, dtype=float)
    onset = int(np.argmax(power >= _ONSET_LEVEL * power.max()))
    energy = np.cumsum(power[onset:])
    half, nearly_all = np.searchsorted(energy, [0.5 * energy[-1], 0.99 * energy[-1]])
    return bool(
        power.argmax() - onset <= _RISE_SECONDS * recording.rate
        and half <= _HALF_ENERGY_SECONDS * recording.rate
        # An anechoic response is over within milliseconds, in whatever shape.
        and (half <= _HALF_ENERGY_SHARE * nearly_all or nearly_all <= 0.01 * recording.rate)
        and _octaves_arrive_together(recording.part(onset, recording.frames))
        and not _is_a_clap(recording, onset)
    )


def _is_a_clap(recording: Recording, onset: int) -> bool:
    size = np.abs(recording.samples)
    if np.count_nonzero(size >= 0.9999 * size.max(), axis=0).max() >= _CLIPPED_SAMPLES:
        return True
    octaves = _octaves(recording.part(onset, onset + round(_ARRIVAL_FRAME_SECONDS * recording.rate)))
    densities = octaves[:1, :-1].ravel() / _OCTAVES_HZ[:-1] if len(octaves) else np.ones(1)
    return bool(onset >= _WAIT_SECONDS * recording.rate and densities[0] < _LITTLE_BASS * densities.max())


def _is_sustained(samples: np.ndarray) -> bool:
    """Whether the level holds up, which rules out nearly every take in one pass over the samples."""
    blocks = samples[: len(samples) // _BLOCKS * _BLOCKS].reshape(_BLOCKS, -1)
    energies = np.einsum("ij,ij->i", blocks, blocks)
    return bool(np.median(energies) >= 0.1 * energies.max())


def _octaves_arrive_together(recording: Recording) -> bool:
    """Whether every octave is loud at the start. In a sweep or a word, some are loudest much later."""
    octaves = _octaves(recording)
    return len(octaves) < 4 or bool((octaves[:3].max(0) >= 0.5 * octaves.max(0)).all())


def _octaves(recording: Recording) -> np.ndarray:
    """Return the first channel's energy as (frames, octaves)."""
    length = round(_ARRIVAL_FRAME_SECONDS * recording.rate)
    frames = recording.samples[: recording.frames // length * length, 0].reshape(-1, length)
    return np.add.reduceat(np.abs(np.fft.rfft(frames)) ** 2, (_OCTAVES_HZ * _ARRIVAL_FRAME_SECONDS).astype(int), axis=1)
