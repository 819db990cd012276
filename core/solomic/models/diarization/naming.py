"""From groups of windows to places: those that were taught, new ones, or none."""

from collections.abc import Container, Iterator, Sequence
from itertools import count

import numpy as np

from solomic.models.diarization.groups import UNNAMED
from solomic.models.diarization.windows import STEP_SECONDS
from solomic.models.places.growth import Growth

# A new place has this share of the sound, but no less and no more than so many seconds are asked of it.
_LEAST_SHARE, _LEAST_SECONDS = 0.02, (2.5, 25.0)
# Of a group's examined sound: with so much recognised it is no new place. And of that, so much makes it one place's.

_KNOWN, _UNANIMOUS = 0.25, 0.8
# Most stretches of a new place share their spot with this much of the others. Shorter ones cannot tell.
_MATES, _TELLING_SECONDS = 0.4, 7.0


def known_sites(
    groups: np.ndarray, examined: Sequence[slice], growth: Growth, one_spot: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each window's taught site or -1, and its group where that may still be a new place.

    `growth` is of the `examined` stretches, and `one_spot` flags pairs of them. A stretch that was not examined, or
    only leans to a place, goes with its group. A group is no new place unless its stretches are from one spot.
    """
    sites, leans = np.full(len(groups), -1), np.ones((len(groups), growth.llr.shape[1]), bool)
    asked, alone, left = np.zeros(len(groups), bool), np.zeros(len(groups), bool), groups.copy()
    own_groups = groups[[rows.start for rows in examined]]
    is_long = np.array([STEP_SECONDS * (rows.stop - rows.start) >= _TELLING_SECONDS for rows in examined])
    mates = (own_groups[:, None] == own_groups) & is_long & is_long[:, None] & ~np.eye(len(examined), dtype=bool)
    for index, rows in enumerate(examined):
        sites[rows], leans[rows], asked[rows] = growth.recognised[index], growth.llr[index] > 0, True
        alone[rows] = one_spot[index, mates[index]].sum() < _MATES * mates[index].sum()
    for group in np.unique(groups[groups != UNNAMED]):
        own = groups == group
        votes, count = np.bincount(sites[own & (sites >= 0)], minlength=1), (own & asked).sum()
        is_known = votes.sum() > _KNOWN * count
        if is_known and votes.max() >= _UNANIMOUS * votes.sum():
            sites[own & (sites < 0) & leans[:, votes.argmax()]] = votes.argmax()
        if is_known or alone[own].sum() > count / 2:
            left[own] = UNNAMED
    return sites, np.where(sites < 0, left, UNNAMED)


def new_names(groups: np.ndarray, most: int, small_too: bool, taken: Container[str]) -> np.ndarray:
    """For each window a name or None. The largest groups are numbered in the order of their first appearance."""
    seconds = STEP_SECONDS * np.bincount(groups + 1)[1:]
    least = STEP_SECONDS if small_too else np.clip(_LEAST_SHARE * STEP_SECONDS * len(groups), *_LEAST_SECONDS)
    kept = {group for group in np.argsort(-seconds)[: max(most, 0)].tolist() if seconds[group] >= least}
    names = dict(
        zip((group for group in dict.fromkeys(groups.tolist()) if group in kept), _numbers(taken), strict=False)
    )
    return np.array([names.get(group) for group in groups.tolist()], object)


def _numbers(taken: Container[str]) -> Iterator[str]:
    return (name for name in map(str, count(1)) if name not in taken)
