import numpy as np
import pytest

from solomic import Recording
from solomic.capture.rig import record_query
from solomic.features.spectra import analyse
from solomic.motion.odometer import Odometer
from solomic.motion.path_estimate import between_marks
from support.virtual_room import RATE, quick_rig

ENDS = np.array([0.5, 9.5]), np.array([0.0, 1.0])
MIDDLES = np.arange(10) + 0.5


def odometer_of(recording):
    odometer = Odometer(RATE)
    for start in range(0, recording.frames, RATE):
        odometer.add(analyse(recording.part(start, start + RATE)))
    return odometer


def test_the_sound_tells_a_wait_from_a_walk():
    rig = quick_rig()
    rig.hide(lambda seconds: 20 + np.clip(seconds - 4, 0, None))
    odometer = odometer_of(record_query(rig, 10))
    steps, _ = odometer.steps()
    assert steps[:3].max() < 0.004 and steps[4:].mean() == pytest.approx(2 * np.radians(1), rel=0.3)
    assert between_marks(odometer, *ENDS, 0.1, MIDDLES).along == pytest.approx(
        np.clip(np.arange(10) - 3.5, 0, None) / 5.5, abs=0.08
    )


def test_without_echoes_the_pace_is_even_and_the_spread_wide():
    odometer = odometer_of(Recording(np.random.default_rng(0).normal(0, 0.1, 10 * RATE), RATE))
    placed = between_marks(odometer, *ENDS, 0.1, MIDDLES)
    assert placed.along == pytest.approx(np.linspace(0, 1, 10), abs=0.1) and placed.spread[5] > 0.05
    assert not any(odometer.too_fast)
