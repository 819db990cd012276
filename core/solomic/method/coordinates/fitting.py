"""From a training set to a localizer: chooses its terms, and measures it on held-out positions."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from solomic.geometry import Geometry
from solomic.method.coordinates import diagnosis
from solomic.method.coordinates.advice import advice
from solomic.method.coordinates.checks import Standards
from solomic.method.coordinates.constants import EMPIRICAL
from solomic.method.coordinates.holding_out import HeldOut, nearest_neighbours_rmse
from solomic.method.coordinates.interval import ErrorModel
from solomic.method.coordinates.localizer import AnyTerm, CoordinateLocalizer
from solomic.method.coordinates.survey import Survey, survey
from solomic.method.coordinates.validation import Validation
from solomic.method.echoes.image_sources import can_have_tracks
from solomic.method.features.spectra import Spectra
from solomic.method.gathering import gather
from solomic.method.terms.direct_path import DirectPath
from solomic.method.terms.echo_tracks import EchoTracks
from solomic.method.terms.envelope import Envelope
from solomic.method.terms.ripple import Ripple
from solomic.method.training_set import TrainingSet
from solomic.progress import Progress, between, silent

# In nats: faint echoes are used if one second of noise could draw this much evidence from them.
_USEFUL_EVIDENCE = 20.0
_ONE_SECOND_NOISE = 0.22
# The notches of a head and torso still ripple the spectrum up to this delay.
_PAST_A_HEAD_S = 0.008
_MOST_RECOGNISED = 64
# Tracks place a source to about a centimetre, so they are not tried where the field does better.
_TRACK_PRECISION_M = 0.015
# Tracks are there to save positions. Beside more than these, they would cost more time than they gain in accuracy.
_MOST_TRACKED = 300
_FOLDS = 4


def fit(data: TrainingSet, progress: Progress = silent) -> CoordinateLocalizer:
    """On the takes that have an exact position."""
    data = data.exactly_labelled()
    surveyed = survey(data, between(progress, 0, 0.3))
    localizer = _unmeasured(data, surveyed, Standards())
    held_out = HeldOut.measure(lambda _: localizer, surveyed, between(progress, 0.4, 0.7))
    if tracked := _with_tracks(localizer, surveyed, data.geometry, held_out, between(progress, 0.7, 1)):
        localizer, held_out = tracked
    fault = diagnosis.fault(surveyed, held_out.beats_chance)
    interpolates = held_out.interpolates and not fault
    standards = Standards(not fault, interpolates, held_out.chance_evidence)
    recognised = None if interpolates or fault else _recognised(data, surveyed.layout.bins, standards)
    region, label_error = surveyed.region, surveyed.label_error
    errors = held_out.error_model()
    errors = replace(errors, floor=np.hypot(errors.floor, label_error * region.varying / np.sqrt(region.varying.sum())))
    validation = Validation(
        positions=held_out.truths,
        errors=held_out.errors,
        on_boundary=held_out.on_boundary,
        answered=0.0 if fault else held_out.answered_share,
        rmse=float(np.hypot(held_out.rmse, label_error)),
        boundary_rmse=held_out.boundary_rmse,
        neighbours_rmse=float(np.hypot(nearest_neighbours_rmse(surveyed, held_out.inside), label_error)),
        spacing=region.spacing,
        interpolates=interpolates,
        advice=fault.value if fault else advice(localizer, surveyed, held_out, recognised),
        recognised=recognised,
        fault=fault,
        in_motion=surveyed.in_motion,
    )
    return replace(localizer, errors=errors, standards=standards, validation=validation)


def _unmeasured(data: TrainingSet, surveyed: Survey, standards: Standards) -> CoordinateLocalizer:
    region = surveyed.region
    return CoordinateLocalizer(
        region, data.channels, data.rate, _terms(surveyed), ErrorModel.unmeasured(region), standards
    )


def _terms(surveyed: Survey) -> tuple[AnyTerm, ...]:
    blocks, is_room = surveyed.layout.blocks, surveyed.region.space.is_room
    signal = np.maximum(surveyed.variance * surveyed.informative_shares, 0)
    everything = np.ones(len(blocks), bool)
    evidence = (blocks.sizes * np.log1p(signal / _ONE_SECOND_NOISE))[
        (blocks.delay >= _PAST_A_HEAD_S) & blocks.has_source
    ].sum() / 4
    terms: list[AnyTerm | None]
    if np.median(signal[blocks.echoes & blocks.has_source]) >= EMPIRICAL.dry_variance:
        terms = [Ripple.fit(surveyed, everything)]
    elif is_room and evidence >= _USEFUL_EVIDENCE:
        terms = [Ripple.fit(surveyed, blocks.echoes), Envelope.fit(surveyed, ~blocks.echoes)]
    else:
        terms = [Envelope.fit(surveyed, everything)]
    return tuple(filter(None, [*terms, DirectPath.fit(surveyed)]))


def _with_tracks(
    plain: CoordinateLocalizer, surveyed: Survey, geometry: Geometry, without: HeldOut, progress: Progress
) -> tuple[CoordinateLocalizer, HeldOut] | None:
    """The localizer with echo tracks too, if held-out positions gain by tracks that were found without them."""
    if not plain.ripple or not can_have_tracks(surveyed.region.space) or surveyed.region.varying.sum() > 2:
        return None
    if without.rmse * plain.metres_per_point < _TRACK_PRECISION_M or len(surveyed.features) > _MOST_TRACKED:
        return None
    progress("Following the echoes", 0)
    follow = partial(EchoTracks.fit, surveyed, geometry, float(np.degrees(plain.metres_per_point)))
    if not (tracks := follow()):
        return None
    # Folds take turns along the region, so that none leaves a wide gap. A stretch stays whole.
    groups = list(dict.fromkeys(probe.held_out for probe in surveyed.probes))
    folds = len(groups) if len(groups) <= 2 * _FOLDS + 2 else _FOLDS
    fold_of = {group: number % folds for number, group in enumerate(groups)}

    @cache
    def unseen(fold: int) -> CoordinateLocalizer:
        hidden = {row for group in groups if fold_of[group] == fold for row in group}
        return replace(plain, terms=tuple(filter(None, (*plain.terms, follow(hidden)))))

    held_out = HeldOut.measure(lambda probe: unseen(fold_of[probe.held_out]), surveyed, progress)
    return (replace(plain, terms=(*plain.terms, tracks)), held_out) if held_out.is_better_than(without) else None


def _recognised(data: TrainingSet, bins: int, standards: Standards) -> tuple[int, int] | None:
    """How many of how many positions are known again from sound that a second localizer was not trained on.

    That is each position's last take or, if it has only one, the later half of that.
    """
    places, place_of = gather(data.space, data.positions)
    last = len(data) - 1 - np.unique(place_of[::-1], return_index=True)[1]
    last = np.sort(np.random.default_rng(0).permutation(last)[:_MOST_RECOGNISED])
    repeated = np.bincount(place_of)[place_of] > 1
    questions: dict[int, Spectra] = {}
    for row, spectra in zip(last, data.load(last, bins), strict=True):
        if repeated[row] or spectra.halves():
            questions[row] = spectra if repeated[row] else spectra.halves()[1]
    if not questions:
        return None
    asked = np.isin(np.arange(len(data)), list(questions))
    rest = data.mapped(lambda row, spectra: spectra.halves()[0] if asked[row] else spectra)
    rest = rest.select(~(asked & repeated))
    localizer, known = _unmeasured(rest, survey(rest, silent), standards), 0
    for row, spectra in questions.items():
        match = localizer.match(spectra, data.rate)
        known += not match.rejection and data.space.distance(places, match.position).argmin() == place_of[row]
    return int(known), len(questions)
