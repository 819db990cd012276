"""Quick meetings in one of the accuracy benchmark's furnished rooms."""

from functools import cache

import numpy as np

from solomic import Turn
from solomic.simulation.furnished import RATE, FurnishedRoom
from solomic.simulation.voice import Voice

VOICES = [Voice.from_seed(seed) for seed in (1, 2, 4, 5)]
ORDER = [0, 1, 2, 0, 2, 1, 0, 1, 2, 1, 0, 2]  # of three seats


@cache
def _speech(voice):
    return voice.speak(80, RATE, np.random.default_rng(0))


class Table:
    """Five seats, a metre or more apart."""

    def __init__(self, seed, microphones=1):
        self.room = FurnishedRoom(np.random.default_rng(seed), microphones)
        self.room.snr_db, self.seats, self._said = 30, self.room.seats(5, 1.0), 0

    def heard(self, seat, seconds, voice, off=(0, 0, 0), to=None):
        speech = _speech(voice).take(self._said + np.arange(round(seconds * RATE)), mode="wrap")
        self._said += len(speech)
        return self.room.play(speech, self.seats[seat] + off, 0.03, None if to is None else self.seats[to])

    def talk(self, seat, seconds, voice=VOICES[0], **moved):
        return self.room.record(self.heard(seat, seconds, voice, **moved))

    def fan(self, frames):
        return self.room.play(self.room.rng.standard_normal(frames), self.seats[4])[:frames]

    def meeting(self, order, seconds=5, voices=None, pause=0.5):
        """With the true turns, whose places are the seats' indexes. Without `voices`, each seat has its own."""
        parts, turns, now = [], [], 0.0
        for number, (seat, length) in enumerate(zip(order, np.broadcast_to(seconds, len(order)), strict=True)):
            heard = self.heard(seat, length, voices[number % len(voices)] if voices else VOICES[seat % len(VOICES)])
            parts.append(np.pad(heard, ((0, round((length + pause) * RATE) - len(heard)), (0, 0))))
            turns.append(Turn(now, now + length, seat))
            now += length + pause
        return self.room.record(np.concatenate(parts)), turns


def agreement(found, truth, names):
    """The share of the true turns' time that has its seat's name."""
    pairs = ((one, true) for one in found for true in truth if one.place == names[true.place])
    shared = sum(max(min(one.end, true.end) - max(one.start, true.start), 0) for one, true in pairs)
    return shared / sum(turn.seconds for turn in truth)
