"""Decides which seat each cluster of windows is: a known place, a new one, or none."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from solomic.data.timeline import SeatCount
from solomic.models.diarization.clustering import UNASSIGNED
from solomic.models.diarization.windows import STEP_SECONDS
from solomic.models.places.growth import Growth

# A new seat has this share of the sound, but no less and no more than so many seconds are asked of it.
_LEAST_SHARE, _LEAST_SECONDS = 0.02, (2.5, 25.0)
# Of a cluster's examined sound: with so much recognised it is no new seat. And of that, so much makes it one place's.
_KNOWN, _UNANIMOUS = 0.25, 0.8
# Most utterances of a new seat share their spot with this much of the others. Shorter ones cannot tell.
_MATES, _TELLING_SECONDS = 0.4, 7.0


def known_places(
    clusters: np.ndarray, examined: Sequence[slice], growth: Growth, one_spot: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give each window the index of its known place or -1, and its cluster where that may still be a new seat.

    `growth` is of the `examined` utterances, and `one_spot` flags pairs of them. An utterance that was not examined, or
    only leans to a place, goes with its cluster. A cluster is no new seat unless its utterances are from one spot.
    """
    places, leans = np.full(len(clusters), -1), np.ones((len(clusters), growth.llr.shape[1]), bool)
    asked, alone, left = np.zeros(len(clusters), bool), np.zeros(len(clusters), bool), clusters.copy()
    own_clusters = clusters[[rows.start for rows in examined]]
    is_long = np.array([STEP_SECONDS * (rows.stop - rows.start) >= _TELLING_SECONDS for rows in examined])
    mates = (own_clusters[:, None] == own_clusters) & is_long & is_long[:, None] & ~np.eye(len(examined), dtype=bool)
    for index, rows in enumerate(examined):
        places[rows], leans[rows], asked[rows] = growth.recognised[index], growth.llr[index] > 0, True
        alone[rows] = one_spot[index, mates[index]].sum() < _MATES * mates[index].sum()
    for cluster in np.unique(clusters[clusters != UNASSIGNED]):
        own = clusters == cluster
        votes, count = np.bincount(places[own & (places >= 0)], minlength=1), (own & asked).sum()
        is_known = votes.sum() > _KNOWN * count
        if is_known and votes.max() >= _UNANIMOUS * votes.sum():
            places[own & (places < 0) & leans[:, votes.argmax()]] = votes.argmax()
        if is_known or alone[own].sum() > count / 2:
            left[own] = UNASSIGNED
    return places, np.where(places < 0, left, UNASSIGNED)


def keep_largest(names: np.ndarray, most: int) -> np.ndarray:
    """Leave the windows their names, but for those beyond the `most` names that are heard longest."""
    kept = dict(Counter(filter(None, names)).most_common(most))
    return np.array([name if name in kept else None for name in names], object)


def name_new_seats(names: np.ndarray, clusters: np.ndarray, count: SeatCount, new_names: Sequence[str]) -> np.ndarray:
    """Add to the windows' `names` those of the largest clusters, in the order of their first appearance.

    A cluster with little talk is a seat only if the `count` cannot be reached without it.
    """
    known = len(set(names) - {None})
    seconds = STEP_SECONDS * np.bincount(clusters + 1)[1:]
    enough = np.clip(_LEAST_SHARE * STEP_SECONDS * len(clusters), *_LEAST_SECONDS)
    largest = np.argsort(-seconds)[: min(count.most - known, len(new_names))].tolist()
    kept = {
        cluster
        for rank, cluster in enumerate(largest)
        if seconds[cluster] >= (STEP_SECONDS if known + rank < count.least else enough)
    }
    in_order = (cluster for cluster in dict.fromkeys(clusters.tolist()) if cluster in kept)
    named = dict(zip(in_order, new_names, strict=False))
    return np.array([name or named.get(one) for name, one in zip(names, clusters.tolist(), strict=True)], object)
