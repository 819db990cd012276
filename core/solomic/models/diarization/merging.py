"""Merges groups of cells into seats, by the odds that two groups are from one seat.

The odds are a logistic regression on a few cues, whose weights are fitted to simulated meetings.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solomic.data.timeline import SeatCount
from solomic.models.diarization import clustering
from solomic.models.diarization.clustering import LEAST_CELLS, SHIFTED, TELLING_CELLS
from solomic.models.score_calibration import ONE_SEAT_WEIGHTS

# A surplus seat is as bad as so many cells at a wrong one. So beside a larger group, a small one needs lower odds.
_SURPLUS_SEAT_CELLS = 25
# In nats: what it adds to the odds that there are more seats than the user has said.
_TOO_MANY = 3.0
# In nats: below these odds, two groups that each hold a few poses are asked whether they talk at once.
_PLAIN = 5.0
# More cells than this, or two minutes of talk, make a group's mean no surer.
_SURE_CELLS = 300
# Cost: so many of the largest groups are asked whether a group is more like them.
_MOST_RIVALS = 12


class Pairs(NamedTuple):
    """Every pair of some groups, by their labels."""

    smaller: np.ndarray
    larger: np.ndarray
    similarity: np.ndarray
    cues: np.ndarray  # (pairs, cues), in the order of `ONE_SEAT_WEIGHTS`


class Groups:
    """Groups of cells that are being merged, given the sum of each one's ripples and their number."""

    def __init__(self, sums: np.ndarray, cells: np.ndarray) -> None:
        self.labels = np.arange(len(sums))  # for each of the given groups, the one that it is now part of
        self.cells, self._sums = cells.copy(), sums.copy()
        self._points = clustering.as_band_points(sums / cells[:, None])
        self._alike = self._points @ self._points.mT  # (bands, groups, groups), with the similarity last

    def pairs(self) -> Pairs:
        """The pairs of the groups that are left, with the cues to whether each is one seat."""
        left = self._by_size()
        larger, smaller = (left[ranks] for ranks in np.triu_indices(len(left), 1))
        similarity = self._alike[-1]

        others = self._largest()
        is_third = (others != smaller[:, None]) & (others != larger[:, None])
        to_smaller, to_larger = (similarity[:, others][groups] for groups in (smaller, larger))
        # How much more a third group is like the smaller one than like the larger.
        rival = np.max((to_smaller - to_larger) * is_third, axis=1, initial=0)
        # What even other seats have in common with the larger: the microphone's own echoes, from a table, say.
        is_other_seat = is_third & (to_larger < SHIFTED)
        common = (to_larger * is_other_seat).sum(1) / (1 + is_other_seat.sum(1))

        sizes = np.log(np.minimum(self.cells, _SURE_CELLS))[[smaller, larger]]
        # In much talk a small group is mostly a pose, and in a round of introductions it is a seat.
        all_talk = np.full(len(rival), np.log(np.clip(self.cells[left].sum(), 1, _SURE_CELLS)))
        alike = self._alike[:, smaller, larger]
        cues = np.vstack([alike, sizes, alike[-1] * sizes, rival, common, all_talk, np.ones(len(rival))])
        return Pairs(smaller, larger, alike[-1], cues.T)

    def ripples(self, first: int, second: int) -> np.ndarray:
        """The mean ripples of two groups, and after them those of the other large ones."""
        rivals = [group for group in self._largest() if group not in (first, second)]
        return self._sums[chosen := [first, second, *rivals]] / self.cells[chosen, None]

    def _by_size(self) -> np.ndarray:
        """The groups that are left, with the largest first."""
        left = np.unique(self.labels)
        return left[np.argsort(-self.cells[left], kind="stable")]

    def _largest(self) -> np.ndarray:
        by_size = self._by_size()
        return by_size[self.cells[by_size] >= TELLING_CELLS][:_MOST_RIVALS]

    def merge(self, smaller: int, larger: int) -> None:
        """Make one group part of another."""
        self.labels[self.labels == smaller] = larger
        self._sums[larger] += self._sums[smaller]
        self.cells[larger] += self.cells[smaller]
        point = clustering.as_band_points(self._sums[larger, None] / self.cells[larger])
        self._points[:, larger] = point[:, 0]
        self._alike[:, larger] = self._alike[:, :, larger] = (self._points @ point.mT)[..., 0]


def merged(
    sums: np.ndarray,
    cells: np.ndarray,
    count: SeatCount,
    is_settled: bool,
    talk_at_once: Callable[[np.ndarray], bool] | None = None,
) -> np.ndarray:
    """Merge the two groups that are most plainly one seat while there are such, and give each group its new label.

    No fewer seats are left than the `count` asks for, and while there are more than it allows, lower odds will do.
    Once the grouping `is_settled`, a small group has had its chance to grow, and would stay as a surplus seat.
    Two groups stay apart if they `talk_at_once`, which is asked of `Groups.ripples`.
    """
    groups, apart = Groups(sums, cells), np.zeros((len(sums), len(sums)), bool)
    while len((pairs := groups.pairs()).cues):
        fewer, seats = groups.cells[pairs.smaller], (groups.cells[np.unique(groups.labels)] >= LEAST_CELLS).sum()
        log_odds = pairs.cues @ ONE_SEAT_WEIGHTS + _TOO_MANY * (seats > count.most)
        if is_settled:
            is_dwarfed = groups.cells[pairs.larger] >= fewer + TELLING_CELLS
            log_odds += is_dwarfed * np.log1p(_SURPLUS_SEAT_CELLS / fewer)
        if seats <= count.least:
            log_odds[fewer >= LEAST_CELLS] = 0
        log_odds[apart[pairs.smaller, pairs.larger]] = 0
        if log_odds[best := log_odds.argmax()] <= 0:
            break
        smaller, larger = pairs.smaller[best], pairs.larger[best]
        is_doubtful = log_odds[best] < _PLAIN and fewer[best] >= TELLING_CELLS
        if is_doubtful and talk_at_once and talk_at_once(groups.ripples(smaller, larger)):
            apart[smaller, larger] = apart[larger, smaller] = True
        else:
            groups.merge(smaller, larger)
    return np.unique(groups.labels, return_inverse=True)[1]
