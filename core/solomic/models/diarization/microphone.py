"""Notices a microphone that was moved: at one moment every seat changes, and each stays a little like itself."""

from dataclasses import dataclass

import numpy as np
import scipy  # loads its modules on first use, which keeps them off the start

from solomic.models.diarization import clustering
from solomic.models.diarization.clustering import NO_SEAT, RELATED, as_points
from solomic.models.diarization.talk import Talk
from solomic.numerics import evenly

# A move of 30 cm leaves nothing of the ripple in the first band, and about half of it in the second.
_CHANGED_HZ, _LASTING_HZ = (500.0, 1100.0), (80.0, 300.0)
# The likeness of the seats before and after, in the first band. People who merely shift in their chairs keep more.
_CHANGED = 0.2
# A seat counts on one side of a moment if it has so many cells there, which hold a few poses.
_TELLING_CELLS = 15
# Cost: so many moments are tried.
_MOMENTS = 60


@dataclass(frozen=True, eq=False)
class Move:
    """A move of the microphone."""

    seconds: float  # on the time axis
    labels: np.ndarray  # for each seat, a new label that is the same before and after


def find_move(talk: Talk) -> Move | None:
    """Find the plainest move. It takes two seats on either side, since one seat's talker may have moved instead."""
    cells, seats = np.flatnonzero(talk.labels != NO_SEAT), talk.labels.max() + 1
    if seats < 2:
        return None
    parts = (
        clustering.totals(talk.ripples[part], talk.labels[part], seats) for part in np.array_split(cells, _MOMENTS)
    )
    sums, sizes = (np.cumsum(each, axis=0) for each in zip(*parts, strict=True))
    tried = [_compared(sums[at], sizes[at], sums[-1] - sums[at], sizes[-1] - sizes[at]) for at in range(_MOMENTS - 1)]
    kept, pairs = min(tried, key=lambda one: one[0])
    if kept > _CHANGED:
        return None
    links = scipy.sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(seats, seats))
    labels = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
    cells = cells[evenly(len(cells), 100 * _MOMENTS)]
    return Move(float(talk.times[cells[_change_point(talk.ripples[cells], labels[talk.labels[cells]])]]), labels)


def _compared(
    before: np.ndarray, sizes_before: np.ndarray, after: np.ndarray, sizes_after: np.ndarray
) -> tuple[float, np.ndarray]:
    """Pair the seats before a moment with those after it. Gives how alike they stay, and the (pairs, 2) labels.

    That likeness is 1 unless two pairs or more are related.
    """
    early, late = (np.flatnonzero(sizes >= _TELLING_CELLS) for sizes in (sizes_before, sizes_after))
    lasting, changing = (
        as_points(before[early], hz) @ as_points(after[late], hz).T for hz in (_LASTING_HZ, _CHANGED_HZ)
    )
    rows, columns = scipy.optimize.linear_sum_assignment(lasting, maximize=True)
    is_related, pairs = lasting[rows, columns] > RELATED, np.c_[early[rows], late[columns]]
    if is_related.sum() < 2:
        return 1.0, pairs
    weights = np.minimum(sizes_before[early[rows]], sizes_after[late[columns]])
    return float(np.average(changing[rows, columns], weights=weights)), pairs[is_related]


def _change_point(ripples: np.ndarray, labels: np.ndarray) -> int:
    """The first cell after the cut that leaves the least scatter, if each seat has one mean before and one after."""
    points, gains = as_points(ripples, _CHANGED_HZ), np.zeros(len(labels))
    for seat in np.unique(labels):
        own = points[labels == seat]
        sums, counts = np.cumsum(own - own.mean(0), axis=0)[:-1], np.arange(1, len(own))
        by_count = np.r_[0, np.square(sums).sum(1) * len(own) / (counts * counts[::-1]), 0]
        gains += by_count[np.cumsum(labels == seat)]
    return int(gains[:-1].argmax()) + 1
