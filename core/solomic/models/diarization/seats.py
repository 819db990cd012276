"""Finds the seats of one stretch, and when each of them speaks.

The seats and their activity improve each other in turn: a seat is estimated from the time in which it alone talks,
and the network says from those estimates when that is.
"""

from dataclasses import dataclass

import numpy as np

from solomic.data.timeline import SeatCount
from solomic.models.diarization import clustering, rooms
from solomic.models.diarization.clustering import LEAST_CELLS, NO_SEAT
from solomic.models.diarization.listening import WINDOW_CELLS, Stretch, by_cell, mostly

_ROUNDS = 2
# Of the probability that a seat speaks.
_SPEAKING = 0.55


@dataclass(frozen=True, eq=False)
class Seating:
    """The seats of a stretch."""

    labels: np.ndarray  # (cells,): the seat that talks alone
    speaking: np.ndarray  # (seats, steps): flags for those seats, and then for the `quiet` ones
    quiet: np.ndarray  # the indexes of the earlier seats that were not found again, and may yet say a word


def find_seats(stretch: Stretch, earlier: np.ndarray, count: SeatCount) -> Seating:
    """Find the seats of a stretch. `earlier` has the ripples of seats that were heard before it."""
    labels, unexplained = np.full(len(stretch.ripples), NO_SEAT), stretch.is_single_talk
    for _ in range(_ROUNDS):
        labels = _merged(stretch, _with_poses(stretch, labels, unexplained), count)
        speaking = _speaking(stretch, _ripples(stretch, labels))
        labels, unexplained = _talking_alone(speaking), stretch.is_single_talk & ~mostly(speaking.any(0))
    labels = _with_at_least(_merged(stretch, labels, count), LEAST_CELLS)
    labels = clustering.split(stretch.ripples, clustering.only(labels, _keeps_still(stretch, labels)), count.least)
    ripples = _ripples(stretch, labels)
    quiet = np.flatnonzero((clustering.likeness(earlier, ripples) < clustering.ONE_SEAT).all(1))
    return Seating(labels, _speaking(stretch, np.r_[ripples, earlier[quiet]]), quiet)


def _with_poses(stretch: Stretch, labels: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Add a group for each pose that lasts a window or more in the flagged cells."""
    labels = labels.copy()
    labels[cells] = labels.max() + 1 + clustering.poses(stretch.ripples[cells])
    return _with_at_least(labels, WINDOW_CELLS)


def _with_at_least(labels: np.ndarray, cells: int) -> np.ndarray:
    return clustering.only(labels, clustering.sizes(labels) >= cells)


def _merged(stretch: Stretch, labels: np.ndarray, count: SeatCount) -> np.ndarray:
    return clustering.relabelled(labels, clustering.merged(*clustering.totals(stretch.ripples, labels), count))


def _keeps_still(stretch: Stretch, labels: np.ndarray) -> np.ndarray:
    """Flag the groups that are not just a few steps of someone who walks."""
    own = (labels == seat for seat in range(labels.max() + 1))
    return np.array([not rooms.is_fleeting(stretch.times[cells], stretch.ripples[cells]) for cells in own], bool)


def _ripples(stretch: Stretch, labels: np.ndarray) -> np.ndarray:
    sums, sizes = clustering.totals(stretch.ripples, labels)
    return sums / sizes[:, None]


def _speaking(stretch: Stretch, ripples: np.ndarray) -> np.ndarray:
    """Flag the steps in which each seat speaks. Seats that only a given count keeps apart never speak at once."""
    chances, are_alike = stretch.activity(ripples).speaking, clustering.likeness(ripples, ripples) > clustering.ONE_SEAT
    best = np.array([chances[twins].max(0, initial=0) for twins in are_alike]).reshape(chances.shape)
    return (chances > _SPEAKING) & (chances >= best)


def _talking_alone(speaking: np.ndarray) -> np.ndarray:
    """Label the cells that one seat fills, and in which no other speaks at all."""
    is_heard = by_cell(speaking) > 0
    return np.where((is_heard.sum(0) == 1) & mostly(speaking.any(0)), np.arange(len(speaking)) @ is_heard, NO_SEAT)
