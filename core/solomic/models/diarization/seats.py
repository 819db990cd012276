"""Finds the seats, and when each of them speaks.

The seats and their activity improve each other in turn: a seat is estimated from the time in which it alone talks,
and the network says from those estimates when that is.
"""

from collections.abc import Iterable
from functools import partial

import numpy as np

from solomic.data.timeline import SeatCount
from solomic.models.diarization import clustering, merging, rooms, segmentation
from solomic.models.diarization.clustering import LEAST_CELLS, NO_SEAT
from solomic.models.diarization.listening import WINDOW_CELLS, Stretch, by_cell, mostly
from solomic.models.diarization.talk import TOGETHER_SECONDS, Talk
from solomic.network import frames

_NOBODY = np.empty((0, frames.WIDTH), np.float32)
_ROUNDS = 2
# A window with less similarity to every seat may be from one that is not known yet.
_UNLIKE = 0.45
# Cost: so many seats of earlier stretches are looked for in a later one.
_MOST_EARLIER = 12
# Of the probability that a seat speaks.
_SPEAKING = 0.55


def follow(stretches: Iterable[Stretch], stretch_count: int, count: SeatCount) -> Talk:
    """Find the seats of each stretch, and give those that are one the same label throughout."""
    if stretch_count == 1:
        return Talk.joined([_talk(one, _find_seats(one, count), _NOBODY) for one in stretches])
    parts, sums, sizes = list[Talk](), _NOBODY, np.empty(0, int)
    for stretch in stretches:
        labels = _find_seats(stretch, SeatCount())  # Not everybody talks in each.
        own_sums, own_sizes = clustering.totals(stretch.ripples, labels)
        # An earlier seat that is not found again may yet say a word.
        earlier = np.argsort(-sizes)[:_MOST_EARLIER]
        quiet = earlier[(clustering.similarity(sums[earlier], own_sums) < clustering.SHIFTED).all(1)]
        part = _talk(stretch, labels, sums[quiet] / sizes[quiet, None])
        del stretch  # which frees its memory before the next is read
        parts.append(part.relabelled(np.r_[len(sizes) + np.arange(len(own_sizes)), quiet]))
        sums, sizes = np.r_[sums, own_sums], np.r_[sizes, own_sizes]
        seats = merging.merged(sums, sizes, count, is_settled=True)
        parts = [part.relabelled(seats) for part in parts]
        sums, sizes = clustering.totals(sums, seats)[0], np.bincount(seats, sizes).astype(int)
    return Talk.joined(parts)


def first_poses(stretch: Stretch) -> np.ndarray:
    """Label the cells in which surely one person speaks by the pose of the head. Seats grow from these groups."""
    return _with_poses(stretch, np.full(len(stretch.ripples), NO_SEAT), stretch.is_undisturbed)


def _find_seats(stretch: Stretch, count: SeatCount) -> np.ndarray:
    """Label each cell with the seat that talks alone in it."""
    labels = first_poses(stretch)
    for _ in range(_ROUNDS):
        ripples = _ripples(stretch, _merged(stretch, labels, count))
        speaking = _speaking(stretch, ripples)
        labels = _with_poses(stretch, _talking_alone(speaking), _unexplained(stretch, ripples, speaking))
    labels = _with_at_least(_merged(stretch, labels, count, is_settled=True), LEAST_CELLS)
    labels = clustering.only(labels, _keeps_still(stretch, labels))
    return clustering.split(stretch.ripples, labels, count.least)


def _talk(stretch: Stretch, labels: np.ndarray, quiet: np.ndarray) -> Talk:
    """Say when each seat speaks. The `quiet` ones have ripples and no cells, and are numbered last."""
    speaking = _speaking(stretch, np.r_[_ripples(stretch, labels), quiet])
    spans, rows = segmentation.spans(stretch.starts, np.r_[[stretch.is_speech & ~speaking.any(0)], speaking])
    cells = mostly(stretch.is_speech | speaking.any(0)) | (labels != NO_SEAT)
    times, ripples, is_single = stretch.times[cells], stretch.ripples[cells], stretch.is_single_talk[cells]
    return Talk(times, ripples, is_single, labels[cells], spans, rows - 1)


def _with_poses(stretch: Stretch, labels: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Add a group for each pose that lasts a window or more in the flagged cells."""
    labels = labels.copy()
    labels[cells] = labels.max() + 1 + clustering.poses(stretch.ripples[cells])
    return _with_at_least(labels, WINDOW_CELLS)


def _unexplained(stretch: Stretch, ripples: np.ndarray, speaking: np.ndarray) -> np.ndarray:
    """Flag the single talk that the network gives to no seat, or that is like none, since it favours those it knows."""
    is_unlike = (clustering.similarity(stretch.ripples, ripples) < _UNLIKE).all(1)
    return stretch.is_single_talk & (is_unlike | ~mostly(speaking.sum(0) > 0))


def _with_at_least(labels: np.ndarray, cells: int) -> np.ndarray:
    return clustering.only(labels, clustering.sizes(labels) >= cells)


def _merged(stretch: Stretch, labels: np.ndarray, count: SeatCount, is_settled: bool = False) -> np.ndarray:
    sums, sizes = clustering.totals(stretch.ripples, labels)
    seats = merging.merged(sums, sizes, count, is_settled, partial(_talk_at_once, stretch))
    return clustering.relabelled(labels, seats)


def _talk_at_once(stretch: Stretch, ripples: np.ndarray) -> bool:
    """Whether the first two of these seats are two people: the network hears two talkers, them and no other seat."""
    speaking = stretch.activity(ripples).speaking > 0.5
    together = speaking[:2].all(0) & ~speaking[2:].any(0) & stretch.is_overlap
    return bool(frames.STEP_SECONDS * together.sum() > TOGETHER_SECONDS)


def _keeps_still(stretch: Stretch, labels: np.ndarray) -> np.ndarray:
    """Flag the groups that are not just a few steps of someone who walks."""
    own = (labels == seat for seat in range(labels.max() + 1))
    return np.array([not rooms.is_fleeting(stretch.times[cells], stretch.ripples[cells]) for cells in own], bool)


def _ripples(stretch: Stretch, labels: np.ndarray) -> np.ndarray:
    sums, sizes = clustering.totals(stretch.ripples, labels)
    return sums / sizes[:, None]


def _speaking(stretch: Stretch, ripples: np.ndarray) -> np.ndarray:
    """Flag the steps in which each seat speaks. Seats that only a given count keeps apart never speak at once."""
    chances = stretch.activity(ripples).speaking
    are_alike = clustering.similarity(ripples, ripples) > clustering.ONE_SEAT
    best = np.array([chances[twins].max(0, initial=0) for twins in are_alike]).reshape(chances.shape)
    return (chances > _SPEAKING) & (chances >= best)


def _talking_alone(speaking: np.ndarray) -> np.ndarray:
    """Label the cells that one seat fills, and in which no other speaks at all."""
    is_heard = by_cell(speaking) > 0
    return np.where((is_heard.sum(0) == 1) & mostly(speaking.sum(0) > 0), np.arange(len(speaking)) @ is_heard, NO_SEAT)
