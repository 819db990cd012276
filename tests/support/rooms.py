"""Calibrations and queries rendered straight from the virtual room's responses."""

from dataclasses import replace

import numpy as np
from scipy import signal

from solomic import Recording, Settings
from solomic.data.space import Space
from solomic.features.spectra import analyse
from solomic.features.table import position_features
from solomic.features.training_set import TrainingSet
from solomic.simulation.acoustics import Room, convolve
from solomic.training.positions import fit_localizer
from solomic.training.train import train

RATE = 16_000
ROOM = Room()
AZIMUTH = Space.of("azimuth_deg")


def on_arm(degrees, arm=2.0):
    turn = np.radians(np.ravel(degrees)[0])
    return np.add(ROOM.microphones[0], [arm * np.cos(turn), arm * np.sin(turn), 0])


def voice(rng, frames):
    """Like speech: syllables of a gliding pitch through changing formants, with pauses."""
    syllables = []
    while sum(map(len, syllables)) < frames:
        length = int(rng.uniform(0.12, 0.3) * RATE)
        cycles = np.linspace(*rng.uniform(100, 180, 2), length).cumsum() / RATE
        sound = np.diff(np.floor(cycles), prepend=0) + 0.02 * rng.standard_normal(length)
        for formant in rng.uniform([300, 1000, 2300], [800, 2000, 3200]):
            sound = sound + 8 * signal.lfilter(*signal.iirpeak(formant, 6, RATE), sound)
        syllables += [rng.uniform(0.2, 1) * sound * np.hanning(length) / sound.std(), np.zeros(rng.integers(4000))]
    return np.concatenate(syllables)[:frames]


def heard(point, rng, seconds=2.0, room=ROOM, source=None):
    response, frames = room.response(point, RATE), round(seconds * RATE)
    count = frames + len(response)
    played = source(rng, count) if source else rng.standard_normal(count)
    sound = convolve(played.astype(np.float32), response)[len(response) :][:frames]
    return Recording(0.05 * (sound / sound.std() + 0.03 * rng.standard_normal(sound.shape)), RATE)


def training_set(labels, points, space=AZIMUTH, room=ROOM, passes=None, seconds=4.0):
    rng = np.random.default_rng(0)
    spectra = [analyse(heard(point, rng, seconds, room)) for point in points]
    data = TrainingSet.in_memory(space, np.reshape(labels, (len(points), -1)), spectra, RATE)
    return data if passes is None else replace(data, passes=np.asarray(passes))


def arm_model(angles, room=ROOM):
    return train(training_set(angles, [on_arm(angle) for angle in angles], room=room), Settings())


def fit(data):
    return fit_localizer(position_features(data))
