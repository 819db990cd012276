"""Computations on lists of turns that lie on one time axis and may overlap."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from solomic.data.turn import Turn

# For so long a head keeps fairly still.
LONGEST_UTTERANCE_SECONDS = 12.0
# Times that differ by less are equal but for rounding.
TINY_SECONDS = 1e-6


def shared_seconds(one: Turn, other: Turn) -> float:
    """How long two turns overlap."""
    return max(min(one.end, other.end) - max(one.start, other.start), 0.0)


def consolidated(turns: Iterable[Turn]) -> tuple[Turn, ...]:
    """Sort turns by their start, and join those of one place that overlap. Two that merely touch stay two."""
    joined, latest = list[Turn](), dict[str | None, int]()
    for turn in sorted(turns, key=lambda turn: (turn.start, turn.end)):
        index = latest.get(turn.place)
        if index is not None and turn.start < joined[index].end - TINY_SECONDS:
            joined[index] = replace(joined[index], end=max(joined[index].end, turn.end))
        else:
            latest[turn.place] = len(joined)
            joined.append(turn)
    return tuple(joined)


def single_talk(turns: Sequence[Turn]) -> list[Turn]:
    """The parts of `consolidated` turns during which no other turn goes on."""
    parts, busy_until = list[Turn](), -math.inf
    for index, turn in enumerate(turns):
        start, later = max(turn.start, busy_until), index + 1
        while later < len(turns) and turns[later].start < turn.end:
            parts.append(replace(turn, start=start, end=turns[later].start))
            start, later = max(start, turns[later].end), later + 1
        parts.append(replace(turn, start=start))
        busy_until = max(busy_until, turn.end)
    return [part for part in parts if part.seconds > TINY_SECONDS]


def utterances(turns: Sequence[Turn]) -> list[Turn]:
    """The single talk of `consolidated` turns, with long parts cut evenly to `LONGEST_UTTERANCE_SECONDS`."""
    found = list[Turn]()
    for part in single_talk(turns):
        cuts = np.linspace(part.start, part.end, math.ceil(part.seconds / LONGEST_UTTERANCE_SECONDS) + 1).tolist()
        found += (replace(part, start=start, end=end) for start, end in pairwise(cuts))
    return found


def seconds_within(turns: Iterable[Turn], span: Turn) -> dict[str | None, float]:
    """For each place, how long its turns go on within a span."""
    seconds = defaultdict[str | None, float](float)
    for turn in turns:
        if turn.start < span.end and span.start < turn.end:
            seconds[turn.place] += shared_seconds(turn, span)
    return seconds


def turn_index_at(turns: Sequence[Turn], times: np.ndarray) -> np.ndarray:
    """For each of these rising times, the turn that holds it, or -1. Of overlapping ones, the first to begin."""
    found = np.full(len(times), -1)
    for index in reversed(range(len(turns))):
        found[slice(*np.searchsorted(times, (turns[index].start, turns[index].end)))] = index
    return found
