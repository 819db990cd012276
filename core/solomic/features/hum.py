"""Tells hum and hiss from sound that has crossed a room. A hum's lines pass for ripple, and would match by chance."""

import numpy as np

from solomic.features.cepstrum import log_power
from solomic.features.loudness import BAND_BINS
from solomic.features.spectra import Spectra

# A steady line fills three bins of the Hann window. The pitch of a voice wanders over many more.
_FLANK_BINS = 3
_LINE_DB = 20.0
_SHARE = 0.6
# Three ranges of 1 kHz from 125 Hz, each in bands too narrow for a source's slope to count.
_RANGES, _DIPPED = 3, slice(BAND_BINS, 25 * BAND_BINS)
# In units of what noise of that length scatters: hiss, with or without hum, has 0.8 to 1.2, and half a second of
# speech in a room has 2.
_LEAST_DIPS = 1.4
# A ripple of this many times the scatter's variance gives dips of about 1.7.
_SHOWING = 2.0


def is_hum_or_hiss(spectra: Spectra, ripple_variance: float) -> bool:
    """Whether a sound is steady, and either flat or made of sharp lines.

    A flat spectrum is hiss only if a ripple of this variance would have shown through the scatter of so short a noise.
    """
    would_show = ripple_variance > _SHOWING * spectra.noise_variance
    return spectra.steady and ((would_show and _dips(spectra) < _LEAST_DIPS) or _is_lines(spectra))


def _dips(spectra: Spectra) -> float:
    """How deep the spectrum's valleys are, at most. Echoes cancel as well as add, and a hum only adds."""
    bands = log_power(spectra.power[:, _DIPPED]).reshape(len(spectra.power), _RANGES, -1, BAND_BINS)
    low, middle = np.quantile(bands, [0.08, 0.4], axis=-1)
    return float((middle - low).mean((0, 2)).max() / np.sqrt(spectra.noise_variance))


def _is_lines(spectra: Spectra) -> bool:
    """Whether most of the power above 125 Hz lies in sharp lines that last through the whole sound."""
    power = spectra.slices.sum(1, dtype=float)[:, BAND_BINS:]
    levels = 10 / np.log(10) * log_power(power)
    flanks = np.maximum(np.roll(levels, _FLANK_BINS, 1), np.roll(levels, -_FLANK_BINS, 1))
    lines = np.convolve((levels - flanks > _LINE_DB).all(0), np.ones(3), "same") > 0
    return bool(power[:, lines].sum() > _SHARE * power.sum())
