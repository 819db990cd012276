"""Decides what each seat is called: it is a known place, a new one, or has too little talk for a name."""

from collections.abc import Sequence

import numpy as np

from solomic.data.timeline import SeatCount
from solomic.models.diarization import clustering
from solomic.models.diarization.clustering import NO_SEAT, SHIFTED
from solomic.models.diarization.listening import CELL_SECONDS
from solomic.models.diarization.talk import TOGETHER_SECONDS, Talk

# Over hours, people also talk in passing. So a new seat needs this share of the talk beyond the first minutes, though
# never more than the last number of seconds.
_LEAST_SHARE, _FIRST_SECONDS, _ALWAYS_ENOUGH_SECONDS = 0.02, 300.0, 25.0


def known_places(talk: Talk, places: np.ndarray, count: SeatCount) -> np.ndarray:
    """For each seat the index of the known place that it is, or `NO_SEAT`, given their (places, bins) ripples.

    The most alike seat has a place first. Others are further poses there, unless they talk at the same time as that
    one, or the `count` asks for more seats.
    """
    alike = clustering.similarity(talk.totals()[0], places)
    best = alike.max(1)
    found = np.where(best > SHIFTED, alike.argmax(1), NO_SEAT)
    for seat in best.argsort().tolist():
        first = int(np.where(found == found[seat], best, -1).argmax())
        is_wanted = len(set(found) - {NO_SEAT}) + (found == NO_SEAT).sum() < count.least
        if seat != first and (is_wanted or talk.seconds_together(seat, first) > TOGETHER_SECONDS):
            found[seat] = NO_SEAT
    return found


def with_new_names(talk: Talk, names: np.ndarray, count: SeatCount, new_names: Sequence[str]) -> np.ndarray:
    """Complete the seats' `names`, with new ones in the order of first appearance, and keep to the `count`.

    A seat with little talk is named only if the count cannot be reached without it.
    """
    seconds = CELL_SECONDS * clustering.sizes(talk.labels)
    enough = min(_LEAST_SHARE * (seconds.sum() - _FIRST_SECONDS), _ALWAYS_ENOUGH_SECONDS)
    # A known place is one candidate, however many seats it has.
    candidates = [name or seat for seat, name in enumerate(names)]
    heard = {one: seconds[[other == one for other in candidates]].sum() for one in dict.fromkeys(candidates)}
    largest = sorted(heard, key=heard.__getitem__, reverse=True)
    kept = [
        one for rank, one in enumerate(largest) if isinstance(one, str) or heard[one] >= enough or rank < count.least
    ]
    kept = kept[: count.most]
    in_order = (seat for seat in dict.fromkeys(talk.labels.tolist()) if seat in kept)
    given = {one: one for one in kept if isinstance(one, str)} | dict(zip(in_order, new_names, strict=False))
    return np.array([given.get(one) for one in candidates], object)
