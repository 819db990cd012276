"""Simulated homes with taught places, and talk at them and elsewhere: the pairs that calibrate the recogniser."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from solomic.features.spectra import Spectra, analyse
from solomic.network_training.corpus import read_aloud
from solomic.simulation.furnished import HEAD, FurnishedRoom

PLACES = 5
_TEACHING_SECONDS = 30
_QUERY_SECONDS = (0.8, 1.2, 2.0, 3.0)
# In metres, RMS along each axis of the floor: how far a head is from its seat while it teaches, and later.
_TEACHING_SWAY, _POSTURES = 0.05, (0.05, 0.13, 0.13)
# Talk is from elsewhere if it is this many metres from every place.
_ELSEWHERE_M = 0.6
# In a bare room all spots share much of their lowest bands.
_BARE_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Home:
    """One room: a take of each place by one talker, and queries by others."""

    takes: list[Spectra]
    queries: list[Spectra]
    truths: np.ndarray  # (queries,): the place, or -1 for elsewhere

    @classmethod
    def draw(cls, files: list[Path], rng: np.random.Generator) -> "Home":
        """Simulate a home, with as many queries from elsewhere as from its places."""
        room = FurnishedRoom(rng, bare=rng.random() < _BARE_SHARE)
        seats = room.seats(PLACES, 1.0)
        teacher = files[rng.integers(len(files))]
        taught = np.split(read_aloud(teacher, PLACES * _TEACHING_SECONDS, rng), PLACES)
        takes = [
            analyse(room.record(room.play(talk, seat, _TEACHING_SWAY)))
            for talk, seat in zip(taught, seats, strict=True)
        ]
        room.celsius += rng.uniform(-3, 3)
        truths = np.repeat([*range(PLACES), *[-1] * PLACES], 2 * len(_QUERY_SECONDS))
        queries = []
        for truth, seconds in zip(truths, np.resize(_QUERY_SECONDS, len(truths)), strict=True):
            head = (
                room.spot(seats, _ELSEWHERE_M) if truth < 0 else rng.normal(seats[truth], rng.choice(_POSTURES) * HEAD)
            )
            talk = read_aloud(files[rng.integers(len(files))], seconds, rng)
            queries.append(analyse(room.record(room.play(talk, head, 0.03)), with_pauses=False))
        return cls(takes, queries, truths)
