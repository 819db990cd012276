"""Tests a recogniser on held-out segments of the named places."""

import numpy as np

from solomic.features.folds import Folds
from solomic.features.segments import Segments
from solomic.features.training_set import TrainingSet
from solomic.models.places.recogniser import Recogniser
from solomic.models.rejection import Rejection
from solomic.numerics import evenly
from solomic.progress import Progress
from solomic.validation.holdout import cross_validate
from solomic.validation.metrics import PlaceValidation, StrayTake

_FOLDS = 5
# Cost: about this many segments are asked for, and at least one in each fold of each place.
_MOST_ASKED = 300
# Of a take's segments: with so many at other places it is named, and with so much LLR for one it is there.
_STRAYING, _BELONGING = 0.25, 0.75


def validate(
    recogniser: Recogniser, segments: Segments, names: tuple[str, ...], data: TrainingSet, progress: Progress
) -> PlaceValidation:
    """Count how often held-out segments get each name, and find the takes that sound like another place."""
    folds = _folds(segments.sites, len(names))
    queries = [segments.spectra[asked] for asked in folds.asked]
    matches = cross_validate(lambda _: recogniser, queries, folds, data.rate, progress)
    counts, ties = np.zeros((2, len(names) + 1, len(names) + 1), int)
    for site, match in zip(segments.sites[folds.asked], matches, strict=True):
        counts[site, -1 if match.rejection else match.site] += 1
        if match.rejection is Rejection.AMBIGUOUS:
            ties[site, np.argmax(match.probabilities * (np.arange(len(names)) != site))] += 1
    single_takes = sum(len(set(segments.rows[segments.sites == site])) == 1 for site in range(len(names)))
    return PlaceValidation(names, counts, ties, single_takes, _strays(recogniser, segments, data.ids))


def _folds(sites: np.ndarray, count: int) -> Folds:
    """Split each place's sound into fifths that are held out whole, since neighbouring segments are alike."""
    groups, asked = np.zeros(len(sites), int), list[int]()
    for site in range(count):
        own = np.flatnonzero(sites == site)
        groups[own] = _FOLDS * site + _FOLDS * np.arange(len(own)) // len(own)
        if len(own) > 1:
            asked += own[evenly(len(own), max(_MOST_ASKED // count, _FOLDS))].tolist()
    return Folds.leave_group_out(groups, np.array(asked, int))


def _strays(recogniser: Recogniser, segments: Segments, take_ids: np.ndarray) -> tuple[StrayTake, ...]:
    """Find the takes that another place knows, and the rest of their own does not. The later of two is blamed."""
    found, blamed = list[StrayTake](), np.zeros(len(segments), bool)
    for row in np.unique(segments.rows)[::-1]:
        own = segments.rows == row
        site, held_out = int(segments.sites[own][0]), own | blamed
        if held_out[segments.sites == site].all():
            continue
        llr = np.array([recogniser.scores(segments.spectra[one], held_out).llr for one in np.flatnonzero(own)])
        known = llr > recogniser.threshold
        away, votes = (
            known.any(1) & ~known[:, site],
            np.bincount(llr.argmax(1), np.where(known.any(1), llr.max(1), 0)),
        )
        like = np.array([other for other in np.argsort(-votes)[:3] if other != site and votes[other]], int)
        if away.mean() >= _STRAYING and votes[like].sum() > 3 * recogniser.threshold:
            belongs = votes[like[0]] >= _BELONGING * votes.sum()
            like = like[: 1 if belongs else None]
            found.insert(0, StrayTake(int(take_ids[row]), site, tuple(like.tolist()), bool(belongs)))
            blamed |= own
    return tuple(found)
