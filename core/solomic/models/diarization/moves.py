"""Follows seats through a change: a talker who sits differently later, or a microphone that is pushed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy  # loads its modules on first use, which keeps them off the start

from solomic.models.diarization import clustering
from solomic.models.diarization.clustering import (
    LEAST_CELLS,
    NO_SEAT,
    POSE_HZ,
    RELATED,
    SHIFTED,
    TELLING_CELLS,
    as_points,
)
from solomic.models.diarization.talk import Talk
from solomic.numerics import evenly

# A move of 30 cm leaves about half of the ripple in this band.
_LASTING_HZ = (60.0, 250.0)
# And it leaves no seat so alike to itself. Where people merely shift in their chairs, some stay more so.
_UNCHANGED = 0.6
# Of a seat's cells: so many may be mistakes, and say nothing of when it talks.
_STRAY_SHARE = 0.05
# Cost: a move is looked for in so many parts of the talk, and dated by so many cells.
_PARTS, _MOST_CELLS = 40, 6_000


class _Side(NamedTuple):
    """Each seat's totals over some of a recording."""

    sums: np.ndarray
    sizes: np.ndarray
    turns: np.ndarray

    @classmethod
    def of(cls, talk: Talk, cells: np.ndarray) -> "_Side":
        labels, seats = talk.labels[cells], talk.labels.max() + 1
        earlier = talk.labels[: cells[0] if len(cells) else 0]
        begins = np.diff(labels, prepend=np.r_[NO_SEAT, earlier[earlier != NO_SEAT]][-1]) != 0
        return cls(*clustering.totals(talk.ripples[cells], labels, seats), clustering.sizes(labels[begins], seats))


@dataclass(frozen=True, eq=False)
class Move:
    """A move of the microphone."""

    seconds: float  # on the time axis
    labels: np.ndarray  # for each seat, a new label that is the same before and after


def join_shifted(talk: Talk) -> np.ndarray:
    """Give each seat a new label, which is one for a seat that falls silent and a similar one that then begins."""
    sums, sizes = talk.totals()
    ends = (_STRAY_SHARE, 1 - _STRAY_SHARE)
    first, last = np.array([np.quantile(talk.times[talk.labels == seat], ends) for seat in range(len(sizes))]).T
    follows = (last[:, None] < first) & (np.minimum.outer(sizes, sizes) >= TELLING_CELLS)
    alike = clustering.similarity(sums, sums) * follows
    is_best = (alike == alike.max(0)) & (alike == alike.max(1, keepdims=True))
    return _joined(np.argwhere(is_best & (alike > SHIFTED)), len(sizes))


def find_microphone_move(talk: Talk) -> Move | None:
    """Find the plainest moment at which every seat changes, and yet stays a little like itself.

    That takes two seats on either side, since a single talker may have moved instead.
    """
    cells, seats = np.flatnonzero(talk.labels != NO_SEAT), talk.labels.max() + 1
    parts = (_Side.of(talk, part) for part in np.array_split(cells, _PARTS))
    sums = [np.cumsum(each, axis=0) for each in zip(*parts, strict=True)]
    # The part in which the move would lie belongs to neither side.
    sides = [
        (_Side(*(each[at - 1] for each in sums)), _Side(*(each[-1] - each[at] for each in sums)))
        for at in range(1, _PARTS - 1)
    ]
    if not _support(*(best := max(sides, key=lambda side: _support(*side)))):
        return None
    cells = cells[evenly(len(cells), _MOST_CELLS)]
    # The seats without a partner count as one, which changes where some fall silent and the others begin.
    groups = np.where(np.isin(np.arange(seats), pairs := _pairs(*best)), _joined(pairs, seats), seats)
    cut = _change_point(talk.ripples[cells], groups[talk.labels[cells]])
    pairs = _pairs(_Side.of(talk, cells[:cut]), _Side.of(talk, cells[cut:]))
    return Move(float(talk.times[cells[cut - 1 : cut + 1]].mean()), _joined(pairs, seats))


def _support(before: _Side, after: _Side) -> int:
    """How many cells speak for a move between two sides.

    None do unless people take turns on each, since a round of introductions also has new seats all the time.
    """
    if min(((side.sizes >= TELLING_CELLS) & (side.turns > 1)).sum() for side in (before, after)) < 2:
        return 0
    pairs, early, late = _pairs(before, after), *(side.sums[side.sizes >= 2 * LEAST_CELLS] for side in (before, after))
    if len(pairs) < 2 or clustering.similarity(early, late).max() > _UNCHANGED:
        return 0
    return int(np.minimum(before.sizes[pairs[:, 0]], after.sizes[pairs[:, 1]]).sum())


def _pairs(before: _Side, after: _Side) -> np.ndarray:
    """Match the seats before a move with related ones after it: (pairs, 2) labels."""
    early, late = (np.flatnonzero(side.sizes >= LEAST_CELLS) for side in (before, after))
    alike = as_points(before.sums[early], _LASTING_HZ) @ as_points(after.sums[late], _LASTING_HZ).T
    # Of a seat's fragments, the largest should be matched.
    weights = np.log(np.minimum.outer(before.sizes[early], after.sizes[late]))
    rows, columns = scipy.optimize.linear_sum_assignment(weights * np.maximum(alike, 0), maximize=True)
    return np.c_[early[rows], late[columns]][alike[rows, columns] > RELATED]


def _joined(pairs: np.ndarray, seats: int) -> np.ndarray:
    links = scipy.sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(seats, seats))
    return scipy.sparse.csgraph.connected_components(links, directed=False)[1]


def _change_point(ripples: np.ndarray, labels: np.ndarray) -> int:
    """The first cell after the cut that leaves the least scatter, if each seat has one mean before and one after."""
    points, gains = as_points(ripples, POSE_HZ), np.zeros(len(labels))
    for seat in np.unique(labels):
        own = points[labels == seat]
        sums, counts = np.cumsum(own - own.mean(0), axis=0)[:-1], np.arange(1, len(own))
        by_count = np.r_[0, np.square(sums).sum(1) * len(own) / (counts * counts[::-1]), 0]
        gains += by_count[np.cumsum(labels == seat)]
    return int(gains[:-1].argmax()) + 1
