"""The features that leave the source out, in a simulated room that was calibrated with noise."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

from solomic import ModelError, Recording, Settings
from solomic.data.space import Space
from solomic.features.spectra import analyse
from solomic.features.training_set import TrainingSet
from solomic.models.diffusion import fit
from solomic.simulation.acoustics import Room, convolve
from solomic.simulation.voice import Voice

RATE, ROOM = 8000, Room(size=(5.3, 4.6, 2.6), microphones=((1.2, 1.4, 1.3),))
BETWEEN = [3.3, 9.6, 16.4, 21.7, 26.3]


def heard(angle, sound, room=ROOM):
    place = np.add(room.microphones[0], [2 * np.cos(np.radians(angle)), 2 * np.sin(np.radians(angle)), 0])
    samples = convolve(sound.astype(np.float32), room.response(place, RATE))[RATE // 4 : len(sound)]
    return 0.05 * samples / samples.std()


def calibration(angles, room=ROOM):
    rng = np.random.default_rng(0)
    spectra = [analyse(Recording(heard(angle, rng.standard_normal(5 * RATE), room), RATE)) for angle in angles]
    return TrainingSet.in_memory(Space.of("azimuth_deg"), np.c_[angles], spectra, RATE)


def speech(seed):
    return Voice.from_seed(seed).speak(3, RATE, np.random.default_rng(seed))


def errors(fitted, angles, sounds, **analysis):
    found = [fitted.extend(analyse(Recording(sound, RATE), **analysis)).position["azimuth_deg"] for sound in sounds]
    return np.abs(np.subtract(found, angles))


@pytest.fixture(scope="module")
def data():
    return calibration(np.arange(31))


@pytest.fixture(scope="module")
def fitted(data):
    return fit(data, Settings())


def test_training_chooses_features_that_place_speech_where_the_spectrum_does_not(data, fitted):
    sounds = [heard(angle, speech(seed)) for seed, angle in enumerate(BETWEEN)]
    assert fitted.feature_kind == "ripple"
    assert errors(fitted, BETWEEN, sounds).max() < 0.8
    # The spectrum as it is measured: the network takes much of the voice out of it too.
    assert errors(fit(data, Settings(features="spectrum")), BETWEEN, sounds, ripples=None).max() > 2


def test_a_second_source_that_rules_the_low_bands_is_left_out(fitted):
    rng, low = np.random.default_rng(1), signal.butter(6, 900, fs=RATE, output="sos")
    rumble = 3 * heard(70, signal.sosfilt(low, rng.standard_normal(3 * RATE)))
    sounds = [heard(angle, rng.standard_normal(3 * RATE)) + rumble for angle in BETWEEN]
    assert errors(fitted, BETWEEN, sounds).max() < 1


def test_a_calibration_too_coarse_to_interpolate_still_knows_its_own_positions():
    room, angles = replace(ROOM, microphones=((1.2, 1.4, 1.3), (1.2, 1.5, 1.3))), np.arange(0, 81, 20)
    coarse = fit(calibration(angles, room), Settings(features="ripple"))
    assert errors(coarse, angles, [heard(angle, speech(3), room) for angle in angles]).max() < 10


def test_a_band_without_ripple_is_refused(data):
    with pytest.raises(ModelError, match="ripple ends at 3500 Hz"):
        fit(data, Settings(features="ripple", band_hz=(3600, 3900)))
    with pytest.raises(ModelError, match="too narrow"):
        fit(data, Settings(features="ripple", band_hz=(1300, 1400)))
