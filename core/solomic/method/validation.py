"""How well a model finds positions that it was not given, and what its confidence is calibrated on."""

from dataclasses import dataclass, replace

import numpy as np

from solomic.method.field.confidence import Confidence, calibrate
from solomic.method.field.field import Field, Question
from solomic.method.field.patch import Patch
from solomic.method.field.search import NOBODY, Match, Search
from solomic.method.field.survey import Survey, log_spectrum
from solomic.method.spectra import Spectra
from solomic.progress import Progress
from solomic.region import Region

# With fewer answers than this, the error counts the guesses behind "unknown" too: the rest would flatter.
_ENOUGH_ANSWERED = 0.8
_HANDFUL = 5


@dataclass(frozen=True, eq=False)
class Validation:
    """Each tested position was removed with all its takes, and then located from about a second of one of them."""

    positions: np.ndarray  # (tested, axes)
    errors: np.ndarray  # (tested,), in the space's unit
    on_boundary: np.ndarray  # (tested,): finding these again is extrapolation
    answered: float  # the share inside the boundary that did not come out as unknown
    rmse: float  # of the default estimator, inside the boundary
    boundary_rmse: float | None
    neighbours_rmse: float  # of plain nearest neighbours on the same questions
    spacing: float
    interpolates: bool  # False if the calibration can only recognise its own positions
    advice: str  # a sentence on whether a finer step would help

    @property
    def counts_guesses(self) -> bool:
        """Whether `rmse` includes the guesses behind unknown."""
        return self.answered < _ENOUGH_ANSWERED


def hold_out(field: Field, survey: Survey, label_error: float, progress: Progress) -> tuple[Confidence, Validation]:
    """`label_error` is that of labels which were themselves estimated."""
    region, space = field.region, field.region.space
    tested = np.array([index for index, _ in survey.probes])
    questions = [Question(field, probe, field.rate) for _, probe in survey.probes]
    matches = []
    for done, (index, question) in enumerate(zip(tested, questions, strict=True)):
        progress("Holding out positions", done / len(tested))
        matches.append(Search(field, question, without=np.array([index])).best())

    truths = region.positions[tested]
    on_boundary = np.array([region.overhang(region.positions[index], without=index) > 1e-3 for index in tested])
    inside = ~on_boundary if not on_boundary.all() else on_boundary
    confidence = calibrate(field, questions, [matches[row] for row in np.flatnonzero(inside)], truths[inside])
    answered = np.array([confidence.doubt(field, match) is None for match in matches])
    share = float(answered[inside].mean())
    counted = inside & answered if share >= _ENOUGH_ANSWERED else inside

    # The guess behind an unknown may have run far out of the region; no one would believe that.
    guesses = region.unwrap(np.array([match.position for match in matches]))
    errors = space.distance(np.where(answered[:, None], guesses, np.clip(guesses, *region.bounds)), truths)
    # A position taken from a regular grid lies in the very middle of its gap, where a vague estimate lands by luck.
    spreads = np.minimum([_spread(region, match) for match in matches], np.maximum(region.spacing, _rms(errors)))
    rmse = float(np.hypot(_rms(np.maximum(errors, spreads)[counted]), label_error))
    baseline = [_nearest_neighbours(region, survey, probe, index) for index, probe in survey.probes]

    found_again = share >= 0.5 or rmse < 0.7 * region.spacing
    confidence = replace(
        confidence,
        floor=np.hypot(confidence.floor, label_error * region.varying / np.sqrt(region.varying.sum())),
        interpolates=_interpolates(field, questions[0], confidence, found_again),
    )
    trials = [(questions[row], matches[row]) for row in np.flatnonzero(counted)]
    advice = _advice(field, confidence, rmse, share, trials)
    return confidence, Validation(
        positions=truths,
        errors=errors,
        on_boundary=on_boundary,
        answered=share,
        rmse=rmse,
        boundary_rmse=_rms(errors[on_boundary]) if on_boundary.any() else None,
        neighbours_rmse=float(np.hypot(_rms(space.distance(baseline, truths)[inside]), label_error)),
        spacing=region.spacing,
        interpolates=confidence.interpolates,
        advice="More labels would help most." if label_error > rmse / 2 else advice,
    )


def _rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def _spread(region: Region, match: Match) -> float:
    return float(region.space.distance(match.position + match.spread, match.position))


def _nearest_neighbours(region: Region, survey: Survey, probe: Spectra, without: int) -> np.ndarray:
    """The baseline: the positions with the nearest log spectra, weighted by inverse distance."""
    distances = np.linalg.norm(survey.log_spectra - log_spectrum(probe.power), axis=1)
    distances[without] = np.inf
    near = np.argsort(distances)[: min(len(region.space) + 1, len(distances) - 1)]
    return region.space.mean(region.positions[near], 1 / (distances[near] + 1e-9))


def _interpolates(field: Field, question: Question, confidence: Confidence, found_again: bool) -> bool:
    """Whether a source midway between neighbours can expect the evidence that an answer needs.

    A dry field has no such evidence, and a handful of positions gives no length to predict it by. Those must have
    found their held-out positions again.
    """
    region = field.region
    if field.dry or (len(region.positions) <= _HANDFUL and not found_again):
        return found_again
    scores = []
    for position in region.positions[:: max(1, len(region.positions) // 8)]:
        midway = region.space.mean(region.positions[region.nearest(position, 2)])
        scores.append(Patch(field, question, midway, NOBODY).expected_evidence(midway))
    return bool(np.median(scores) >= confidence.least_evidence)


def _advice(
    field: Field, confidence: Confidence, rmse: float, answered: float, trials: list[tuple[Question, Match]]
) -> str:
    region = field.region
    step = region.space.format_distance(region.spacing)
    if not confidence.interpolates:
        return (
            f"The step of {step} is too coarse to interpolate: this calibration can only recognise its own positions, "
            "and needs a finer step to find a source between them."
        )
    if answered < _ENOUGH_ANSWERED:
        return f"A finer step would help: {step} is near the coarsest that this room allows, and speech needs less."
    trials = trials[:: max(1, len(trials) // 6)]
    held_out = np.median([_spread(region, match) for _, match in trials])
    if held_out < 1.4 * np.median([_spread(region, Search(field, question).best()) for question, _ in trials]):
        return f"A finer step than {step} would help little: longer recordings would do more."
    if rmse > 2 * held_out and rmse < region.spacing / 4:
        return f"A finer step than {step} would help little: the labels are less exact than the sound."
    return f"A finer step than {step} would help."
