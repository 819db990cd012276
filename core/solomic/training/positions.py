"""Fits a localizer: chooses its likelihood terms, and measures it on held-out positions."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from solomic.data.geometry import Geometry
from solomic.features.position_features import DRY_VARIANCE, PositionFeatures
from solomic.features.spectra import Spectra
from solomic.features.table import position_features
from solomic.models.echoes.image_sources import can_have_tracks
from solomic.models.positions import background
from solomic.models.positions.checks import Thresholds
from solomic.models.positions.interval import ErrorModel
from solomic.models.positions.localizer import AnyTerm, Localizer
from solomic.models.positions.terms.direct_path import DirectPath
from solomic.models.positions.terms.envelope import Envelope
from solomic.models.positions.terms.ripple import Ripple
from solomic.models.positions.terms.tracks import EchoTracks
from solomic.progress import Progress, between, silent
from solomic.validation.defects import find_defect
from solomic.validation.metrics import CalibrationDefect
from solomic.validation.positions import Fitted, HeldOut

# In nats: faint echoes are used if one second of noise could draw this much LLR from them.
_USEFUL_LLR = 20.0
_ONE_SECOND_NOISE = 0.22
# The notches of a head and torso still ripple the spectrum up to this delay.
_PAST_A_HEAD_S = 0.008
_MOST_RECOGNISED = 64
# Tracks place a source to about a centimetre, so they are not tried where the field does better.
_TRACK_PRECISION_M = 0.015
# Tracks are there to save positions. Beside more than these, they would cost more time than they gain in accuracy.
_MOST_TRACKED = 300
_FOLDS = 4
MIN_POSITIONS = 3


def fit_localizer(training: PositionFeatures, progress: Progress = silent) -> Fitted:
    """Fit a localizer, test it on held-out positions, and set its interval and thresholds by that test."""
    geometry = training.data.geometry
    thresholds = Thresholds(nothing_behind=geometry.nothing_behind)
    localizer, disturbed = _unmeasured(training, thresholds), tuple[int, ...]()
    if localizer.ripple and (found := background.without_it(training, localizer.ripple.field)):
        training, disturbed = found
        localizer = _unmeasured(training, thresholds)
    held_out = HeldOut.measure(lambda _: localizer, training, between(progress, 0.1, 0.6))
    if tracked := _with_tracks(localizer, held_out, geometry, between(progress, 0.6, 1)):
        localizer, held_out = tracked
    tested = held_out.validation(find_defect(training, held_out.beats_chance))
    thresholds = Thresholds(not tested.defect, tested.interpolates, held_out.chance_llr, thresholds.nothing_behind)
    if not (tested.is_good or tested.defect):
        tested = replace(tested, recognised=_recognised(training, thresholds))
    known, asked = tested.recognised or (1, 1)
    if known < asked / 4 and not (tested.interpolates or localizer.ripple):  # The takes differ by chance alone.
        tested, thresholds = replace(tested, defect=CalibrationDefect.NO_SOUND), replace(thresholds, usable=False)
    return Fitted(replace(localizer, errors=held_out.error_model(), thresholds=thresholds), tested, training, disturbed)


def _unmeasured(training: PositionFeatures, thresholds: Thresholds) -> Localizer:
    """A localizer whose interval has not been measured on held-out positions yet."""
    region, data = training.region, training.data
    return Localizer(region, data.channels, data.rate, _terms(training), ErrorModel.unmeasured(region), thresholds)


def _terms(training: PositionFeatures) -> tuple[AnyTerm, ...]:
    """Fit the terms that the room calls for: the ripple, the envelope or both, and the direct path if there is one."""
    subbands, signal = training.layout.subbands, np.maximum(training.variance * training.informative_shares, 0)
    everything, late = np.ones(len(subbands), bool), (subbands.quefrency >= _PAST_A_HEAD_S) & subbands.has_source
    llr = (subbands.sizes * np.log1p(signal / _ONE_SECOND_NOISE))[late].sum() / 4
    terms: list[AnyTerm | None]
    if np.median(signal[subbands.echoes & subbands.has_source]) >= DRY_VARIANCE:
        terms = [Ripple.fit(training, everything)]
    elif training.region.space.is_room and llr >= _USEFUL_LLR:
        terms = [Ripple.fit(training, subbands.echoes), Envelope.fit(training, ~subbands.echoes)]
    else:
        terms = [Envelope.fit(training, everything)]
    return tuple(filter(None, [*terms, DirectPath.fit(training)]))


def _with_tracks(
    plain: Localizer, without: HeldOut, geometry: Geometry, progress: Progress
) -> tuple[Localizer, HeldOut] | None:
    """The localizer with echo tracks too, if held-out positions gain by tracks that were found without them."""
    training, region = without.training, plain.region
    if not plain.ripple or not can_have_tracks(region.space) or region.varying.sum() > 2:
        return None
    if without.rmse * plain.metres_per_point < _TRACK_PRECISION_M or len(region.positions) > _MOST_TRACKED:
        return None
    progress("Following the echoes", 0)
    follow = partial(EchoTracks.fit, training, geometry, float(np.degrees(plain.metres_per_point)))
    if not (tracks := follow()):
        return None
    # Tracks must be found again without the held-out positions, which is slow. So many folds are joined into a few.
    folds = training.folds if training.folds.distinct <= 2 * _FOLDS + 2 else training.folds.merged(_FOLDS)

    @cache
    def without_positions(hidden: tuple[int, ...]) -> Localizer:
        return replace(plain, terms=tuple(filter(None, (*plain.terms, follow(hidden)))))

    held_out = HeldOut.measure(lambda query: without_positions(folds.held_out(query)), training, progress)
    return (replace(plain, terms=(*plain.terms, tracks)), held_out) if held_out.is_better_than(without) else None


def _recognised(training: PositionFeatures, thresholds: Thresholds) -> tuple[int, int] | None:
    """How many of how many positions are known again from sound that a second localizer was not trained on.

    That is each position's last take or, if it has only one, the later half of that.
    """
    data, site_of = training.data, training.site_of_take
    last = len(data) - 1 - np.unique(site_of[::-1], return_index=True)[1]
    last = np.sort(np.random.default_rng(0).permutation(last)[:_MOST_RECOGNISED])
    repeated = np.bincount(site_of)[site_of] > 1
    queries: dict[int, Spectra] = {}
    for row, spectra in zip(last, data.load(last, training.layout.bins), strict=True):
        if repeated[row] or spectra.halves():
            queries[row] = spectra if repeated[row] else spectra.halves()[1]
    if not queries:
        return None
    asked = np.isin(np.arange(len(data)), list(queries))
    rest = data.mapped(lambda row, spectra: spectra.halves()[0] if asked[row] and not repeated[row] else spectra)
    localizer, known = _unmeasured(position_features(rest.select(~(asked & repeated))), thresholds), 0
    for row, spectra in queries.items():
        match = localizer.match(spectra, data.rate)
        known += not match.rejection and training.region.nearest(match.position, 1)[0] == site_of[row]
    return int(known), len(queries)
