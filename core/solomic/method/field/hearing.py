"""The spectra of a question. Unlike a take, it may be speech: loud in one moment and band, silent in the next."""

import numpy as np

from solomic.method.spectra import BIN_HZ, Spectra, frame_spectra, squared
from solomic.take import Recording

_SMOOTHING_HZ = 250.0
# Moments this far under a band's mean power are taken for pauses, and count less.
_PAUSE_SHARE = 0.03


def hear(recording: Recording, bins: int) -> tuple[Spectra, Spectra]:
    """Plain Welch spectra, and the first `bins` of ones in which every moment with sound counts alike, band by band.

    The room's ripple is in all those moments, and a voice's harmonics move. A plain mean is ruled by one loud vowel.
    """
    total, batches = np.float32(0), []
    for batch in frame_spectra(recording):
        total = total + squared(batch).sum(0)
        batches.append(batch[..., :bins].copy())
    frames = np.concatenate(batches)
    power, cross = squared(frames), frames[:, 1:] * frames[:, :-1].conj()
    loudness = _smooth(power.mean(1))
    weights = 1 / (loudness + _PAUSE_SHARE * loudness.mean(0) + 1e-30)
    weights /= weights.sum(0)
    plain, even = np.asarray(total / len(frames)), np.einsum("tf,tcf->cf", weights, power)
    return (
        Spectra(plain, cross.mean(0), plain[None], recording.seconds),
        Spectra(even, np.einsum("tf,tcf->cf", weights, cross), even[None], recording.seconds),
    )


def _smooth(power: np.ndarray) -> np.ndarray:
    """Along frequency, with a triangle."""
    width = 2 * round(_SMOOTHING_HZ / BIN_HZ / 2) + 1
    smooth = power.astype(float)
    for _ in range(2):
        sums = np.pad(smooth, ((0, 0), (width // 2 + 1, width // 2)), "reflect").cumsum(1)
        smooth = (sums[:, width:] - sums[:, :-width]) / width
    return np.maximum(smooth, 0).astype(np.float32)
