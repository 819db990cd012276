"""Finds the calibrations that know nothing, and why."""

import numpy as np

from solomic.method.coordinates.constants import EMPIRICAL
from solomic.method.coordinates.survey import Survey
from solomic.method.coordinates.validation import Fault
from solomic.method.numerics import distances

# In standard deviations of chance: how far some block's variance over the positions must exceed its noise.
_SIGNIFICANCE = 6.0
# A room's drift changes less than this share of its ripple, and a step of a centimetre more.
_DRIFT_SHARE = 0.03
# Two takes are from places close together if their low echoes correlate this well. A mirror image reaches 0.5.
_CLOSE_LIKENESS, _LOW_HZ = 0.6, 900.0
_FEWEST_CLOSE = 6


def fault(survey: Survey, found_again: bool) -> Fault | None:
    """`found_again` tells whether held-out positions were placed better than by chance, which no fault allows."""
    blocks = survey.layout.blocks
    echoes = blocks.echoes & blocks.has_source & (blocks.hertz > 400)
    shared = blocks.mean_square(survey.features.mean(0)) - survey.variance / len(survey.features)
    has_echoes = np.median(shared[echoes]) > EMPIRICAL.dry_variance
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
    if not ((excess > _SIGNIFICANCE * chance) & (survey.informative_shares > EMPIRICAL.informative_share)).any():
        return Fault.NO_MOVEMENT if has_echoes else Fault.NO_SOUND
    return Fault.SHUFFLED if _is_shuffled(survey, bool(np.median(signal[echoes]) > EMPIRICAL.dry_variance)) else None


def _is_shuffled(survey: Survey, reverberant: bool) -> bool:
    """Whether most takes have another that sounds as if from close by, and most of those are labelled far away."""
    blocks, (places, features) = survey.layout.blocks, survey.sample
    if reverberant:
        blocks = blocks.select((blocks.delay >= 0.008) & (blocks.hertz < _LOW_HZ))
    centred = (features - features.mean(0))[:, blocks.columns]
    unit = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-20)
    likeness = unit @ unit.T - 2 * np.eye(len(unit))
    close, partners = likeness.max(1) > _CLOSE_LIKENESS, places[likeness.argmax(1)]
    if close.sum() < max(_FEWEST_CLOSE, len(close) / 2):
        return False
    apart = distances(survey.region.own_points[places], survey.region.own_points)
    nearer = (apart < apart[np.arange(len(places)), partners][:, None] - 1e-9).sum(1)
    # By chance a partner is the middle one of all positions. With right labels it is among the very nearest.
    return bool(np.median(nearer[close]) > max(2, 0.2 * apart.shape[1]))
