"""Discovery with no calibration."""

import numpy as np
from scipy.optimize import linear_sum_assignment

import solomic
from solomic.simulation.furnished import RATE, FurnishedRoom

TICK = RATE // 10


def meeting(rng, room, sounds, seats, seconds, one_voice=False):
    """What the microphones hear, and for each tenth of a second the seat that talks alone, or -1."""
    ticks, now, seat = round(10 * seconds), 0, None
    eagerness = rng.dirichlet(np.full(len(seats), 4))
    heard, talks = np.zeros(((ticks + 250) * TICK, len(room.capsules)), np.float32), np.zeros((ticks + 250, len(seats)))
    while now < ticks:
        others = [index for index in range(len(seats)) if index != seat] or [0]
        seat = rng.choice(others, p=eagerness[others] / eagerness[others].sum())
        length = int(np.clip(40 * np.exp(rng.normal(0, 0.8)), 5, 200))
        speech = sounds.speech(length / 10, 0 if one_voice else seat)
        turn = room.play(speech, seats[seat], 0.08) * rng.uniform(0.6, 1.6)
        heard[now * TICK :][: len(turn)] += turn
        talks[now : now + length, seat] = speech.reshape(length, TICK).std(1) > 0.3
        now += length + rng.integers(-3, 12)
    return heard[: ticks * TICK], np.where(talks.sum(1) == 1, talks.argmax(1), -1)[:ticks]


def meetings(trial):
    """Four minutes at one to six seats, as shares of the time in which one person talks. Counted: the seats."""
    kind = ("own voices", "own voices", "a fan 10 dB down", "one voice")[trial.seed % 4]
    room = FurnishedRoom(trial.rng)
    seats = room.seats(trial.rng.integers(1, 7), 0.7)
    heard, truth = meeting(trial.rng, room, trial.sounds, seats, 240, kind == "one voice")
    if "fan" in kind:
        heard += 0.316 * room.play(trial.sounds.machine(240), room.spot(seats))[: len(heard)]
    trial.create(solomic.PLACES)
    found, given = trial.project.discover(room.record(heard)), np.full(len(truth), -1)
    for turn in (turn for turn in found.turns if turn.place):
        given[round(10 * turn.start) : round(10 * turn.end)] = found.places.index(turn.place)
    truth, given = truth[truth >= 0], given[truth >= 0]
    places = range(len(found.places))
    shares = np.array([[np.mean((truth == seat) & (given == place)) for place in places] for seat in set(truth)])
    right = shares[linear_sum_assignment(shares, maximize=True)].sum()
    counted = shares.shape[0] == shares.shape[1]
    trial.note(kind, right=right, wrong=shares.sum() - right, unknown=1 - shares.sum(), counted=counted)
