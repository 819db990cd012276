"""Simulated meetings, and from them the pairs of groups that calibrate the merging of seats."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from solomic.models.diarization import clustering, seats
from solomic.models.diarization.listening import BLOCK_SECONDS, CELL_SECONDS, Block, Stretch
from solomic.models.diarization.merging import Groups
from solomic.network_training.corpus import read_aloud
from solomic.simulation.furnished import RATE, FurnishedRoom

_CELL = round(CELL_SECONDS * RATE)
_ONE_VOICE_SHARE, _LIVELY_SHARE, _ON_A_TABLE_SHARE, _ROUND_SHARE = 0.2, 0.4, 0.4, 0.3
# A group says nothing of one seat unless this share of its talk is from there.
_PURE = 0.7
# Many small groups have many pairs, which would outweigh the few that decide the number of seats.
_PAIRS_PER_MERGE = 18


@dataclass(frozen=True, eq=False)
class Meeting:
    """Up to three minutes of talk at one to seven seats, as the network hears them."""

    stretch: Stretch
    talking: np.ndarray  # (cells, seats): the share of each cell in which a seat talks

    @classmethod
    def draw(cls, files: list[Path], rng: np.random.Generator) -> "Meeting":
        """Simulate a meeting. In a lively one people cut in, and a microphone on a table has echoes of its own."""
        room = FurnishedRoom(rng)
        places, sway = room.seats(int(rng.integers(1, 8)), rng.uniform(0.6, 1.0)), rng.uniform(0.04, 0.1)
        voices = [read_aloud(files[index], 60, rng) for index in rng.choice(len(files), len(places))]
        if rng.random() < _ONE_VOICE_SHARE:
            voices = voices[:1] * len(places)
        turns = list(_round(len(places), rng) if rng.random() < _ROUND_SHARE else _conversation(len(places), rng))
        length = _CELL * (max(start + frames for _, start, frames in turns) // _CELL + 1)
        heard, said = np.zeros((length, 1), np.float32), np.zeros((length, len(places)), np.float32)
        for seat, start, frames in turns:
            speech = voices[seat].take(rng.integers(len(voices[seat])) + np.arange(frames), mode="wrap")
            turn = room.play(speech, places[seat], sway)[: length - start] * 10 ** (rng.normal(0, 3) / 20)
            heard[start : start + len(turn)] += turn
            said[start : start + frames, seat] = speech / voices[seat].std()
        if rng.random() < _ON_A_TABLE_SHARE:
            delays = rng.integers(RATE // 1000, 12 * RATE // 1000, 3)
            heard = heard + sum(rng.normal(0, 0.25) * np.roll(heard, delay, 0) for delay in delays)
        samples, block = room.record(heard).samples[:, 0], round(BLOCK_SECONDS * RATE)
        blocks = [Block.of(samples[start : start + block], RATE, start / RATE) for start in range(0, length, block)]
        return cls(Stretch(blocks), (said.reshape(-1, 4, _CELL // 4, len(places)).std(2) > 0.25).mean(1))

    def pairs(self, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Merge its poses rightly. At each step, yield the cues of some pairs, and whether each is one seat."""
        labels = seats.first_poses(self.stretch)
        groups = Groups(*clustering.totals(self.stretch.ripples, labels))
        while len((pairs := groups.pairs()).cues):
            now = clustering.relabelled(labels, groups.labels)
            talk = (now == np.arange(len(groups.labels))[:, None]) @ self.talking
            is_one = talk.argmax(1)[pairs.smaller] == talk.argmax(1)[pairs.larger]
            is_pure = talk.max(1) > _PURE * talk.sum(1)
            chosen = rng.permutation(np.flatnonzero(is_pure[pairs.smaller] & is_pure[pairs.larger]))[:_PAIRS_PER_MERGE]
            yield pairs.cues[chosen], is_one[chosen]
            if not is_one.any():
                break
            plainest = np.where(is_one, pairs.similarity, -np.inf).argmax()
            groups.merge(pairs.smaller[plainest], pairs.larger[plainest])


def _round(count: int, rng: np.random.Generator) -> Iterator[tuple[int, int, int]]:
    """The seat, the first frame and the length of each turn in a round of introductions."""
    return ((seat, 4 * RATE * seat, round(rng.uniform(2.5, 4) * RATE)) for seat in range(count))


def _conversation(count: int, rng: np.random.Generator) -> Iterator[tuple[int, int, int]]:
    """The same for 12 s to three minutes of free talk. Everyone speaks once, and then some more often than others."""
    eagerness, cut_in_seconds = rng.dirichlet(np.full(count, 2.0)), 2.0 if rng.random() < _LIVELY_SHARE else 0.3
    start, end, seat, unheard = 0, 12 * 15 ** rng.random() * RATE, -1, list(range(count))
    while start < end:
        odds = eagerness * ((np.arange(count) != seat) | (count == 1))
        seat = unheard.pop() if unheard else int(rng.choice(count, p=odds / odds.sum()))
        seconds = np.clip(rng.lognormal(1.3, 0.8), 0.6, 20)
        yield seat, start, round(seconds * RATE)
        start += round(max(0.3, seconds + rng.uniform(-cut_in_seconds, 1.1)) * RATE)
