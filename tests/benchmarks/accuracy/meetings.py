"""Discovery with no calibration."""

import numpy as np
from scipy import ndimage
from scipy.optimize import linear_sum_assignment

import solomic
from solomic.simulation.furnished import RATE, FurnishedRoom

TICK = RATE // 10
# A turn may run on through a pause of fewer ticks, or end there.
PAUSE = 20


def meeting(rng, room, sounds, seats, seconds, one_voice=False, cut_in_seconds=0.3):
    """What the microphones hear, and flags (ticks, seats) of who talks in each tenth of a second."""
    ticks, now, seat = round(10 * seconds), 0, None
    eagerness = rng.dirichlet(np.full(len(seats), 4))
    heard = np.zeros(((ticks + 250) * TICK, len(room.capsules)), np.float32)
    talks = np.zeros((ticks + 250, len(seats)), bool)
    while now < ticks:
        others = [index for index in range(len(seats)) if index != seat] or [0]
        seat = rng.choice(others, p=eagerness[others] / eagerness[others].sum())
        length = int(np.clip(40 * np.exp(rng.normal(0, 0.8)), 5, 200))
        speech = sounds.speech(length / 10, 0 if one_voice else seat)
        turn = room.play(speech, seats[seat], 0.08) * rng.uniform(0.6, 1.6)
        heard[now * TICK :][: len(turn)] += turn
        talks[now : now + length, seat] |= speech.reshape(length, TICK).std(1) > 0.3
        now += max(length + rng.integers(-round(10 * cut_in_seconds), 12), 2)
    return heard[: ticks * TICK], talks[:ticks]


def meetings(trial):
    """Four minutes at up to six seats, as shares of the time in which one person talks. Counted: the seats."""
    kind = ("own voices", "people cut in", "a fan 10 dB down", "one voice")[trial.seed % 4]
    room, is_lively = FurnishedRoom(trial.rng), kind == "people cut in"
    seats = room.seats(trial.rng.integers(3 if is_lively else 1, 7), 0.7)
    heard, talks = meeting(trial.rng, room, trial.sounds, seats, 240, kind == "one voice", 2.5 if is_lively else 0.3)
    if "fan" in kind:
        heard += 0.316 * room.play(trial.sounds.machine(240), room.spot(seats))[: len(heard)]
    trial.create(solomic.PLACES)
    found = trial.project.discover(room.record(heard))
    given = np.zeros((len(talks), len(found.places)), bool)
    for turn in (turn for turn in found.turns if turn.place):
        given[round(10 * turn.start) : round(10 * turn.end), found.places.index(turn.place)] = True
    trial.note(kind, **agreement(talks, given))


def agreement(talks, given):
    """The figures of (ticks, places) flags against the true ones, under the best pairing of places and seats."""
    seats, places = linear_sum_assignment(talks.T.astype(float) @ given, maximize=True)
    is_alone, spoken = talks.sum(1) == 1, talks.copy()
    spoken[:, seats] |= ndimage.binary_closing(talks, np.ones((PAUSE, 1)))[:, seats] & given[:, places]
    agreed = (spoken[:, seats] & given[:, places]).sum()
    right = (talks[:, seats] & given[:, places])[is_alone].any(1).mean()
    named = given[is_alone].any(1).mean()
    return {
        "right": right,
        "wrong": named - right,
        "unknown": 1 - named,
        "counted": given.shape[1] == talks.any(0).sum(),
        "DER": (np.maximum(spoken.sum(1), given.sum(1)).sum() - agreed) / spoken.sum(),
    }
