"""GCC-PHAT for the scene with two microphones, calibrated on the same takes as the other methods."""

import time

import numpy as np
from answers import Answers
from scipy import fft

from solomic.features.spectra import BIN_HZ

_STEPS = 2**16
_LONGEST_DELAY = 0.25 / 343
_TOPS_HZ = (1000, 2000, 4000, 7200)


def _delays(all_spectra, top_hz):
    """The peak of each whitened cross-correlation, refined by a parabola, in steps."""
    cross = np.array([spectra.cross[0, : round(top_hz / BIN_HZ)] for spectra in all_spectra])
    cross[:, : round(100 / BIN_HZ)] = 0
    reach = int(_LONGEST_DELAY * BIN_HZ * _STEPS)
    correlation = fft.irfft(cross / np.maximum(np.abs(cross), 1e-30), _STEPS)[:, np.arange(-reach - 1, reach + 2)]
    peak = correlation[:, 1:-1].argmax(1) + 1
    before, at, after = (correlation[np.arange(len(peak)), peak + step] for step in (-1, 0, 1))
    return peak + (before - after) / (2 * (before - 2 * at + after))


def gcc_phat(scene):
    """A cubic from delay to angle absorbs the geometry; the band is the one that it fits best."""
    start, angles, fits = time.process_time(), scene.plain.positions[:, 0], []
    for top_hz in _TOPS_HZ:
        delays = _delays(scene.originals, top_hz)
        curve = np.polynomial.Polynomial.fit(delays, angles, 3)
        fits.append((np.std(curve(delays) - angles), top_hz, curve))
    _, top_hz, curve = min(fits)
    return Answers(curve(_delays(scene.asked, top_hz))[:, None], time.process_time() - start, f"100 to {top_hz} Hz")
