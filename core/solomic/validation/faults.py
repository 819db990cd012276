"""Finds the calibrations that know nothing, and why."""

import numpy as np

from solomic.models.survey import DRY_VARIANCE, INFORMATIVE_SHARE, Survey
from solomic.numerics import distances
from solomic.validation.metrics import Fault

# In standard deviations of chance: how far some block's variance over the positions must exceed its noise.
_SIGNIFICANCE = 6.0
# A room's drift changes less than this share of its ripple, and a step of a centimetre more.
_DRIFT_SHARE = 0.03
# Two takes are from places close together if their low echoes correlate this well. A mirror image reaches 0.5.
_CLOSE_LIKENESS, _LOW_HZ = 0.6, 900.0
_FEWEST_CLOSE, _SAMPLED_TAKES = 6, 300
# Of the pairs of takes. On both middle lines of a room a take has three twins, and a third of the pairs agree.
_MIRRORED = 0.3


def fault(survey: Survey, found_again: bool) -> Fault | None:
    """`found_again` tells whether held-out positions were placed better than by chance, which no fault allows."""
    blocks = survey.layout.blocks
    echoes = blocks.echoes & blocks.has_source & (blocks.hertz > 400)
    shared = blocks.mean_square(survey.features.mean(0)) - survey.variance / len(survey.features)
    has_echoes = np.median(shared[echoes]) > DRY_VARIANCE
    signal = survey.variance * survey.informative_shares
    if (
        has_echoes
        and survey.region.space.is_room
        and np.quantile((signal / shared.clip(1e-9))[echoes], 0.9) < _DRIFT_SHARE
    ):
        return Fault.NO_MOVEMENT
    if found_again:
        return None
    chance = np.sqrt(2 / (blocks.sizes * (len(survey.features) - 1)))
    excess = -np.log(np.maximum(1 - survey.informative_shares, 1e-9))
    if not ((excess > _SIGNIFICANCE * chance) & (survey.informative_shares > INFORMATIVE_SHARE)).any():
        return Fault.NO_MOVEMENT if has_echoes else Fault.NO_SOUND
    return Fault.SHUFFLED if _is_shuffled(survey, bool(np.median(signal[echoes]) > DRY_VARIANCE)) else None


def _is_shuffled(survey: Survey, reverberant: bool) -> bool:
    """Whether most takes sound as if from close to one that is labelled far away, with no pattern to it.

    Mirror twins in a symmetric room sound alike too. But two takes then lie as far apart as their twins do.
    """
    blocks, region = survey.layout.blocks, survey.region
    rows = np.random.default_rng(0).permutation(len(survey.data))[:_SAMPLED_TAKES]
    if reverberant:
        blocks = blocks.select((blocks.delay >= 0.008) & (blocks.hertz < _LOW_HZ))
    sites, points = survey.site_of_take[rows], survey.take_points(blocks.columns)[rows]
    likeness = np.where(sites[:, None] == sites, -1, points @ points.T)
    close = likeness.max(1) > _CLOSE_LIKENESS
    if close.sum() < max(_FEWEST_CLOSE, len(rows) / 2):
        return False
    own, partners = region.own_points[sites[close]], region.own_points[sites[likeness.argmax(1)[close]]]
    # By chance a partner is the middle one of all positions. With right labels it is among the very nearest.
    nearer = (distances(own, region.own_points) < np.linalg.norm(own - partners, axis=1)[:, None] - 1e-6).sum(1)
    apart, between_partners = distances(own, own), distances(partners, partners)
    tested = np.minimum(apart, distances(own, partners)) > region.step / 100
    mirrored = np.abs(apart - between_partners)[tested] < region.step / 4
    return bool(np.median(nearer) > max(2, 0.2 * len(region.positions)) and mirrored.sum() < _MIRRORED * tested.sum())
