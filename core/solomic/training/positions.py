"""From a training set to a localizer: chooses its terms, and measures it on held-out positions."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from solomic.data.geometry import Geometry
from solomic.features.position_features import DRY_VARIANCE, PositionFeatures, read_positions
from solomic.features.spectra import Spectra
from solomic.features.training_set import TrainingSet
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
from solomic.validation.folds import HeldOut
from solomic.validation.metrics import Defect, Validation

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


@dataclass(frozen=True, eq=False)
class Fitted:
    localizer: Localizer
    validation: Validation
    training: PositionFeatures
    disturbed: tuple[int, ...]  # the positions at which something else was sounding


def fit(data: TrainingSet, progress: Progress = silent) -> Fitted:
    """On the takes that have an exact position."""
    training = read_positions(data.exactly_labelled(), between(progress, 0, 0.3))
    thresholds = Thresholds(nothing_behind=data.geometry.nothing_behind)
    localizer, disturbed = _unmeasured(training, thresholds), tuple[int, ...]()
    if localizer.ripple and (found := background.without_it(training, localizer.ripple.field)):
        training, disturbed = found
        localizer = _unmeasured(training, thresholds)
    held_out = HeldOut.measure(lambda _: localizer, training, between(progress, 0.4, 0.7))
    if tracked := _with_tracks(localizer, held_out, data.geometry, between(progress, 0.7, 1)):
        localizer, held_out = tracked
    tested = held_out.validation(find_defect(training, held_out.beats_chance))
    thresholds = Thresholds(not tested.defect, tested.interpolates, held_out.chance_llr, thresholds.nothing_behind)
    if not (tested.is_good or tested.defect):
        tested = replace(tested, recognised=_recognised(training, thresholds))
    known, asked = tested.recognised or (1, 1)
    if known < asked / 4 and not (tested.interpolates or localizer.ripple):  # The takes differ by chance alone.
        tested, thresholds = replace(tested, defect=Defect.NO_SOUND), replace(thresholds, usable=False)
    return Fitted(replace(localizer, errors=held_out.error_model(), thresholds=thresholds), tested, training, disturbed)


def _unmeasured(training: PositionFeatures, thresholds: Thresholds) -> Localizer:
    region, data = training.region, training.data
    return Localizer(region, data.channels, data.rate, _terms(training), ErrorModel.unmeasured(region), thresholds)


def _terms(training: PositionFeatures) -> tuple[AnyTerm, ...]:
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
    # Folds take turns along the region, so that none leaves a wide gap. A stretch stays whole.
    groups = list(dict.fromkeys(query.held_out for query in training.queries))
    folds = len(groups) if len(groups) <= 2 * _FOLDS + 2 else _FOLDS
    fold_of = {group: number % folds for number, group in enumerate(groups)}

    @cache
    def unseen(fold: int) -> Localizer:
        hidden = {row for group in groups if fold_of[group] == fold for row in group}
        return replace(plain, terms=tuple(filter(None, (*plain.terms, follow(hidden)))))

    held_out = HeldOut.measure(lambda query: unseen(fold_of[query.held_out]), training, progress)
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
    localizer, known = _unmeasured(read_positions(rest.select(~(asked & repeated)), silent), thresholds), 0
    for row, spectra in queries.items():
        match = localizer.match(spectra, data.rate)
        known += not match.rejection and training.region.nearest(match.position, 1)[0] == site_of[row]
    return int(known), len(queries)
