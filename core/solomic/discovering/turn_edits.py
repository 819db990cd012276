"""The corrections of a timeline, each as the turns that go and those that take their place. Nothing is stored here."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from solomic.data.timeline import file_at
from solomic.data.turn import Turn
from solomic.data.turn_algebra import TINY_SECONDS, turn_index_at
from solomic.discovering.discovery import Discovery
from solomic.errors import InputError

SHORTEST_TURN_SECONDS = 0.05
# A window that is not embedded follows the majority of so many around it.
_VOTING_WINDOWS = 5


@dataclass(frozen=True)
class Correction:
    """A change to a timeline, with its turns on the time axis."""

    act: str  # its name in the Undo menu
    removed: tuple[Turn, ...]
    added: tuple[Turn, ...]


def reassigned(found: Discovery, turn: Turn, place: str | None) -> Correction:
    """Give a turn to another place, or to none."""
    old, _ = _on_axis(found, turn)
    return Correction("Reassign turn", (old,), (replace(old, place=place),))


def split(found: Discovery, turn: Turn, at: float) -> Correction:
    """Cut a turn in two, at a time on the turn's own clock."""
    old, offset = _on_axis(found, turn)
    if not turn.start + SHORTEST_TURN_SECONDS <= at <= turn.end - SHORTEST_TURN_SECONDS:
        raise InputError(
            f"The turn lasts from {turn.start:.2f} to {turn.end:.2f} s, so it cannot be split at {at:.2f} s. "
            "Choose a moment within it."
        )
    return Correction("Split turn", (old,), (replace(old, end=at + offset), replace(old, start=at + offset)))


def trimmed(found: Discovery, turn: Turn, start: float | None, end: float | None) -> Correction:
    """Move a turn's ends, inwards or outwards as far as its file goes. The times are on the turn's own clock."""
    old, offset = _on_axis(found, turn)
    file = file_at(found.files, old.start)
    first = old.start if start is None else max(start + offset, file.start)
    last = old.end if end is None else min(end + offset, file.end)
    if not last - first >= SHORTEST_TURN_SECONDS - TINY_SECONDS:
        raise InputError(
            f"A turn from {first - offset:.2f} to {last - offset:.2f} s would hold no talk. Let it end after it "
            "starts, or remove it."
        )
    return Correction("Trim turn", (old,), (replace(old, start=first, end=last),))


def removed(found: Discovery, turn: Turn) -> Correction:
    """Take out a turn in which nobody talks."""
    return Correction("Remove turn", (_on_axis(found, turn)[0],), ())


def points_named(found: Discovery, points: np.ndarray, place: str | None) -> Correction:
    """Give the talk behind some points of the embedding to a place, or to none, and cut the turns accordingly."""
    if not len(points) or points.min() < 0 or points.max() >= len(found.coordinates):
        raise InputError(f"Choose some of the embedding's points, from 0 to {len(found.coordinates) - 1}.")
    embedding = found.embedding
    is_chosen = np.isin(embedding.nearest, points)
    is_embedded = np.isin(np.arange(len(is_chosen)), embedding.embedded)
    owners = turn_index_at(found.timeline, embedding.window_times)
    old, new = list[Turn](), list[Turn]()
    for index in np.unique(owners[is_chosen & (owners >= 0)]).tolist():
        turn, own = found.timeline[index], owners == index
        chosen = np.where(is_embedded[own], is_chosen[own], _by_majority(is_chosen[own]))
        if turn.place == place or not chosen.any():
            continue
        times, half_step = embedding.window_times[own].tolist(), embedding.step_seconds / 2
        old.append(turn)
        for first, stop in pairwise([0, *(np.flatnonzero(np.diff(chosen)) + 1).tolist(), len(times)]):
            start = times[first] - half_step if first else turn.start
            end = times[stop - 1] + half_step if stop < len(times) else turn.end
            new.append(Turn(start, end, place if chosen[first] else turn.place))
    return Correction("Name points", tuple(old), tuple(new))


def _by_majority(flags: np.ndarray) -> np.ndarray:
    margin = _VOTING_WINDOWS // 2
    return np.convolve(np.where(flags, 1, -1), np.ones(_VOTING_WINDOWS))[margin:-margin] > 0


def _on_axis(found: Discovery, turn: Turn) -> tuple[Turn, float]:
    """A member of `turns` or of `timeline` as the latter, and what to add to its times for that."""
    for turns in (found.turns, found.timeline):
        if turn in turns:
            on_axis = found.timeline[turns.index(turn)]
            return on_axis, on_axis.start - turn.start
    raise InputError(f"{found.name} has no such turn, or no longer. Choose one of its present turns.")
