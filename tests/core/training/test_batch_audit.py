from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import signal

from solomic import Recording
from solomic.features.spectra import analyse
from solomic.features.training_set import TrainingSet
from solomic.training.batches import disagreements
from solomic.validation.findings import Cause
from support.rooms import AZIMUTH, RATE, ROOM, heard, on_arm, voice

ANGLES = np.arange(10.0, 22)
SOME = ANGLES[1::3]


def batch(angles, move=0.0, celsius=20.0, other_microphone=False, slip=0.0, by_hand=0.0, source=None, seed=1):
    rng = np.random.default_rng(seed)
    room = replace(ROOM, microphones=(tuple(np.add(ROOM.microphones[0], [move, 0, 0])),), celsius=celsius)
    points = [on_arm(angle + slip + rng.normal(0, 0.1)) + rng.normal(0, by_hand, 3) * [1, 1, 0] for angle in angles]
    sounds = [heard(point, rng, 1.5, room, source).samples for point in points]
    if other_microphone:
        sounds = [signal.lfilter([1, -0.7], 1, sound, axis=0) for sound in sounds]
    return [(angle, analyse(Recording(sound, RATE))) for angle, sound in zip(angles, sounds, strict=True)]


@cache
def first():
    return batch(ANGLES, seed=0)


def named(*batches):
    angles, spectra = zip(*(take for takes in batches for take in takes), strict=True)
    numbers = np.repeat(np.arange(len(batches)) + 1, [len(takes) for takes in batches])
    data = replace(TrainingSet.in_memory(AZIMUTH, np.array(angles)[:, None], spectra, RATE), sessions=numbers)
    return {one.batch: one.cause for one in disagreements(data, numbers)}


def test_each_kind_of_change_is_named_and_harmless_ones_are_not():
    changed = {
        Cause.COLOURED: batch(SOME, other_microphone=True),
        Cause.MOVED: batch(SOME, move=0.05),
        Cause.SHIFTED: batch(SOME, slip=2),
        Cause.UNRECOGNISED: batch(SOME, move=0.8),
    }
    harmless = [batch(SOME, celsius=27), batch(SOME + 0.5), batch(SOME + 40), batch(SOME, source=voice)]
    assert named(first(), *changed.values(), *harmless) == dict(enumerate(changed, 2))


def test_the_side_with_fewer_takes_is_named_even_if_it_has_the_largest_batch():
    moved = batch(np.r_[ANGLES, 22], move=0.05)
    assert named(first(), moved, batch(SOME)) == {2: Cause.MOVED}


@pytest.mark.parametrize("seed", [2, 3])
def test_a_loudspeaker_that_is_placed_by_hand_is_no_moved_microphone(seed):
    angles = 2 * ANGLES
    assert not named(batch(angles, by_hand=0.02, seed=seed), batch(angles, by_hand=0.02, seed=seed + 10))
