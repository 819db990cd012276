"""How much of a recording is sound, and how much is pauses."""

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start

from solomic.data.take import Recording
from solomic.features.spectra import squared

STEP_SECONDS = 0.1
# Above the rumble of ventilation, and up to where a moving head leaves any ripple.
_BAND_HZ = (150, 2_000)
_OVER_THE_FLOOR_DB = 8.0
_FLOOR_QUANTILE = 0.05
# Digital silence, as from a noise gate or a device that is starting, is no floor to judge by.
_LOWEST_FLOOR_DB = -100.0
# The floor is that of the last few breaths, so that a fan that starts does not pass for talk for long.
_FLOOR_STEPS = 100


def step_levels(recording: Recording) -> np.ndarray:
    """The level of each whole step of 0.1 s, in dBFS, in the band of a voice and the loudest channel."""
    size = round(STEP_SECONDS * recording.rate)
    window, (low, high) = np.hanning(size), (round(hertz * STEP_SECONDS) for hertz in _BAND_HZ)
    steps = (recording.samples[start : start + size].T for start in range(0, recording.frames - size + 1, size))
    powers = [squared(scipy.fft.rfft(step * window)[:, low:high]).sum(1).max() for step in steps]
    return 10 * np.log10(2 * np.array(powers) / (size * window @ window) + 1e-20)


def floor_of(levels: np.ndarray, quantile: float = _FLOOR_QUANTILE) -> float:
    """The noise floor in dB under the latest `step_levels`."""
    return max(float(np.quantile(levels[-_FLOOR_STEPS:], quantile)), _LOWEST_FLOOR_DB)


def is_sound(level_db: float, floor_db: float) -> bool:
    """Whether a level stands far enough over the noise floor to be more than a pause."""
    return level_db > floor_db + _OVER_THE_FLOOR_DB


def sound_seconds(recording: Recording) -> float:
    """How many seconds of a whole recording are no pause.

    A steady one has no pauses to judge by, and is taken for a loudspeaker's noise.
    """
    levels = step_levels(recording)
    if len(levels) < 2 or np.ptp(np.quantile(levels, [_FLOOR_QUANTILE, 1 - _FLOOR_QUANTILE])) < _OVER_THE_FLOOR_DB:
        return round(recording.seconds, 1)
    floor = max(float(np.quantile(levels, _FLOOR_QUANTILE)), _LOWEST_FLOOR_DB)
    return round(STEP_SECONDS * sum(is_sound(level, floor) for level in levels.tolist()), 1)
