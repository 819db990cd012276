"""Warmer air carries sound faster, and so stretches a room's spectrum along the frequency axis."""

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start

# The changes that are searched. A step moves an echo of 60 ms by a third of a period at 8 kHz.
WARMER_STEP_C = 0.4
WARMER_C = np.arange(-30, 31) * WARMER_STEP_C
STRETCH_MARGIN = 0.021
# The speed of sound goes with the root of the absolute temperature.
_ROOM_KELVIN = 293.15
_UPSAMPLING = 8


def stretch(warmer_c: np.ndarray | float) -> np.ndarray:
    """The factor by which sound travels faster in air that is so many °C warmer."""
    return np.sqrt(1 + np.divide(warmer_c, _ROOM_KELVIN))


class Stretchable:
    """Curves over frequency, (rows, bins), that can be read as they would have been at another temperature."""

    def __init__(self, curves: np.ndarray) -> None:
        self._bins = curves.shape[1]
        length = scipy.fft.next_fast_len(int(self._bins * (1 + STRETCH_MARGIN)) + 2, real=True) + 1
        padded = np.pad(curves, ((0, 0), (0, length - self._bins)), "edge")
        # Band-limited interpolation: a linear one would smooth the late echoes away, except at no stretch.
        cepstrum = scipy.fft.dct(padded, 1, norm="forward")
        cepstrum[:, -1] /= 2
        self._fine = scipy.fft.idct(cepstrum, 1, n=(length - 1) * _UPSAMPLING + 1, norm="forward")

    def cooled(self, warmer_c: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        """The curves without each of these warmings in °C, as (temperatures, rows, bins)."""
        places = np.outer(_UPSAMPLING * stretch(warmer_c), np.arange(self._bins)).astype(np.float32)
        below, fine = places.astype(np.intp), self._fine[rows]
        low = fine.take(below, axis=1)
        return (low + (fine.take(below + 1, axis=1) - low) * (places - below.astype(np.float32))).swapaxes(0, 1)
