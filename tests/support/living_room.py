"""Sound from the very middle of the living room's seats, which any sound model names."""

import numpy as np

from solomic import Recording
from solomic.simulation.acoustics import convolve
from solomic.simulation.living_room import RATE, ROOM, SPOTS, TEACHER


def hiss(seconds):
    return 6e-4 * np.random.default_rng(0).standard_normal((round(seconds * RATE), 1))


def _heard(sound, spot, level):
    heard = convolve(sound, ROOM.response(SPOTS[spot], RATE))[: len(sound)]
    return heard * (level / heard.std()) + hiss(len(sound) / RATE)


def fan(spot, seconds, level):
    return _heard(np.random.default_rng(1).standard_normal(seconds * RATE, np.float32), spot, level)


def said(spot, seconds=4, voice=TEACHER):
    return _heard(voice.speak(seconds, RATE, np.random.default_rng(1)), spot, 0.03)


def recorded(*parts):
    return Recording(np.concatenate(parts), RATE)
