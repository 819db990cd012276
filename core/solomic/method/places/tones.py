"""Tells hum from sound that can be placed. Its few lines sample the ripple too sparsely, and match by chance."""

import numpy as np

from solomic.method.cepstrum import log_power
from solomic.method.loudness import BAND_BINS
from solomic.method.spectra import Spectra

# From 125 Hz to 3.5 kHz.
_BINS = slice(BAND_BINS, 28 * BAND_BINS)
# A steady line fills three bins of the Hann window. The pitch of a voice wanders over many more.
_FLANK_BINS = 3
_LINE_DB = 20.0
_SHARE = 0.6


def is_hum(spectra: Spectra) -> bool:
    """Whether most of the power lies in sharp lines that last through the whole sound."""
    power = spectra.segments.sum(1)[:, _BINS].astype(float)
    levels = 10 / np.log(10) * log_power(power)
    flanks = np.maximum(np.roll(levels, _FLANK_BINS, 1), np.roll(levels, -_FLANK_BINS, 1))
    lines = np.convolve((levels - flanks > _LINE_DB).all(0), np.ones(3), "same") > 0
    return bool(power[:, lines].sum() > _SHARE * power.sum())
