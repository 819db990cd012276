"""Finds the calibrations that know nothing, and why."""

import numpy as np

from solomic.features.position_features import DRY_VARIANCE, INFORMATIVE_SHARE, PositionFeatures
from solomic.numerics import distances
from solomic.validation.metrics import CalibrationDefect

# In standard deviations of chance: how far some sub-band's variance over the positions must exceed its noise.
_SIGNIFICANCE = 6.0
# A room's drift changes less than this share of its ripple, and a step of a centimetre more.
_DRIFT_SHARE = 0.03
# Two takes are from places close together if their low echoes correlate this well. A mirror image reaches 0.5.
_CLOSE_SIMILARITY, _LOW_HZ = 0.6, 900.0
_FEWEST_CLOSE, _SAMPLED_TAKES = 6, 300
# Of the pairs of takes. On both middle lines of a room a take has three twins, and a third of the pairs agree.
_MIRRORED = 0.3


def find_defect(training: PositionFeatures, found_again: bool) -> CalibrationDefect | None:
    """Why the takes know nothing of position, or None if they do.

    `found_again` tells whether held-out positions were placed better than by chance, which only a drifting room allows.
    """
    subbands = training.layout.subbands
    echoes = subbands.echoes & subbands.has_source & (subbands.hertz > 400)
    shared = subbands.mean_square(training.features.mean(0)) - training.variance / len(training.features)
    has_echoes = np.median(shared[echoes]) > DRY_VARIANCE
    signal = training.variance * training.informative_shares
    if (
        has_echoes
        and training.region.space.is_room
        and np.quantile((signal / shared.clip(1e-9))[echoes], 0.9) < _DRIFT_SHARE
    ):
        return CalibrationDefect.NO_MOVEMENT
    if found_again:
        return None
    chance = np.sqrt(2 / (subbands.sizes * (len(training.features) - 1)))
    excess = -np.log(np.maximum(1 - training.informative_shares, 1e-9))
    if not ((excess > _SIGNIFICANCE * chance) & (training.informative_shares > INFORMATIVE_SHARE)).any():
        return CalibrationDefect.NO_MOVEMENT if has_echoes else CalibrationDefect.NO_SOUND
    return (
        CalibrationDefect.SHUFFLED if _is_shuffled(training, bool(np.median(signal[echoes]) > DRY_VARIANCE)) else None
    )


def _is_shuffled(training: PositionFeatures, reverberant: bool) -> bool:
    """Whether most takes sound as if from close to one that is labelled far away, with no pattern to it.

    Mirror twins in a symmetric room sound alike too. But two takes then lie as far apart as their twins do.
    """
    subbands, region = training.layout.subbands, training.region
    rows = np.random.default_rng(0).permutation(len(training.data))[:_SAMPLED_TAKES]
    if reverberant:
        subbands = subbands.select((subbands.quefrency >= 0.008) & (subbands.hertz < _LOW_HZ))
    sites, points = training.site_of_take[rows], training.take_points(subbands.columns)[rows]
    similarity = np.where(sites[:, None] == sites, -1, points @ points.T)
    close = similarity.max(1) > _CLOSE_SIMILARITY
    if close.sum() < max(_FEWEST_CLOSE, len(rows) / 2):
        return False
    own, partners = region.own_points[sites[close]], region.own_points[sites[similarity.argmax(1)[close]]]
    # By chance a partner is the middle one of all positions. With right labels it is among the very nearest.
    nearer = (distances(own, region.own_points) < np.linalg.norm(own - partners, axis=1)[:, None] - 1e-6).sum(1)
    apart, between_partners = distances(own, own), distances(partners, partners)
    tested = np.minimum(apart, distances(own, partners)) > region.step / 100
    mirrored = np.abs(apart - between_partners)[tested] < region.step / 4
    return bool(np.median(nearer) > max(2, 0.2 * len(region.positions)) and mirrored.sum() < _MIRRORED * tested.sum())
