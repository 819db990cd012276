"""Whether a model is good, coarse or not usable, and the one cause that matters most."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from solomic.method.audit import Finding
from solomic.method.audit.batches import Disagreement
from solomic.method.coordinates.validation import ENOUGH_ANSWERED, Validation
from solomic.method.model import Model
from solomic.method.places.model import PlaceModel
from solomic.method.training import AnyModel
from solomic.region import Region

# Shares of the error of always answering with the region's centre. On a line, they are 3% and 14% of its length.
_GOOD_SHARE, _LARGE_SHARE = 0.1, 0.5
# On a short calibration, an error of this many steps is good too.
_GOOD_STEPS = 0.25
# A model that is right less often than this, at its own positions or places, is of no use.
_LEAST_RIGHT = 0.5


class Grade(Enum):
    GOOD = "good"
    COARSE = "coarse"
    NOT_USABLE = "not_usable"
    UNMEASURED = "unmeasured"  # too few labels

    @property
    def title(self) -> str:
        return self.value.replace("_", " ").capitalize()


class Limit(Enum):
    """What limits a model most."""

    FAULT = "fault"  # the recordings know nothing of position; `Validation.fault` says why
    BATCH = "batch"
    WRONG_LABELS = "wrong_labels"
    FEW_LABELS = "few_labels"
    STEP = "step"  # too coarse to interpolate, or nearly so
    LARGE_ERROR = "large_error"  # for none of the reasons above
    PLACES = "places"  # some are confused, or seldom recognised


@dataclass(frozen=True)
class Verdict:
    grade: Grade
    cause: Limit | None
    reason: str  # the cause and its remedy, or what would improve a good model

    def __str__(self) -> str:
        return f"{self.grade.title}. {self.reason}"


def judge(model: AnyModel, findings: Sequence[Finding] = (), disagreements: Sequence[Disagreement] = ()) -> Verdict:
    """A batch or a label that is wrong spoils the figures, so it goes before any advice that follows from them."""
    if isinstance(model, PlaceModel):
        return _judge_places(model)
    tested, region = model.validation, model.region
    if not tested or not region:
        return Verdict(Grade.UNMEASURED, Limit.FEW_LABELS, model.summary()[-1])
    chance = _chance_error(region)
    is_large = tested.rmse > _LARGE_SHARE * chance
    spoilt = Grade.NOT_USABLE if is_large or tested.fault else Grade.COARSE
    if disagreements:
        return Verdict(spoilt, Limit.BATCH, disagreements[0].message)
    if tested.fault:
        return Verdict(Grade.NOT_USABLE, Limit.FAULT, tested.advice)
    if findings:
        return Verdict(spoilt, Limit.WRONG_LABELS, _wrong_labels(findings))
    if not tested.interpolates:
        known, asked = tested.recognised or (not is_large, 1)
        is_usable = known >= (ENOUGH_ANSWERED if is_large else _LEAST_RIGHT) * asked
        return Verdict(Grade.COARSE if is_usable else Grade.NOT_USABLE, Limit.STEP, tested.advice)
    if is_large and not _is_mostly_right(tested):
        return Verdict(Grade.NOT_USABLE, Limit.LARGE_ERROR, _large_error(tested, region, chance))
    if tested.counts_guesses:
        return Verdict(Grade.COARSE, Limit.STEP, f"{tested.advice} {_guesses(tested)}" if is_large else tested.advice)
    if tested.rmse <= max(_GOOD_SHARE * chance, _GOOD_STEPS * tested.spacing):
        return Verdict(Grade.GOOD, None, tested.advice)
    is_pinned = model.diffusion.pinning_rmse is not None
    return Verdict(Grade.COARSE, Limit.FEW_LABELS if is_pinned else Limit.LARGE_ERROR, tested.advice)


def looks_clean(model: Model) -> bool:
    """Whether the figures give no hint of a wrong label: they are good, and no position is half a step off."""
    tested = model.validation
    if not tested or judge(model).grade is not Grade.GOOD:
        return False
    return bool((tested.errors[~tested.on_boundary] < tested.spacing / 2).all())


def _judge_places(model: PlaceModel) -> Verdict:
    tested = model.validation
    if tested.confusion.right is None:
        return Verdict(Grade.UNMEASURED, Limit.PLACES, tested.advice)
    if tested.is_sound:
        return Verdict(Grade.GOOD, None, tested.advice)
    grade = Grade.COARSE if tested.confusion.right >= _LEAST_RIGHT else Grade.NOT_USABLE
    return Verdict(grade, Limit.PLACES, tested.advice)


def _chance_error(region: Region) -> float:
    """The RMS distance of the positions from their centre, by that between pairs, which suits a circle too."""
    positions = region.positions[:: max(1, len(region.positions) // 300)]
    return float(np.sqrt(np.square(region.space.distance(positions[:, None], positions)).mean() / 2))


def _is_mostly_right(tested: Validation) -> bool:
    """Whether the RMSE is large only through guesses that would have come out as unknown."""
    inside = tested.errors[~tested.on_boundary]
    return tested.counts_guesses and len(inside) > 0 and bool(np.median(inside) < 0.6 * tested.spacing)


def _guesses(tested: Validation) -> str:
    return f"With a position held out, {1 - tested.answered:.0%} came out as unknown, and their guesses count here."


def _wrong_labels(findings: Sequence[Finding]) -> str:
    count = sum(len(finding.take_ids) for finding in findings)
    if len(findings) == 1:
        return f"{findings[0].message} Correct {'it' if count == 1 else 'them'}, and train again."
    return f"The sound of {count:,} takes contradicts their labels. Correct them, and train again."


def _large_error(tested: Validation, region: Region, chance: float) -> str:
    show = region.space.format_distance
    large = f"The error of {show(tested.rmse)} is a large part of the region"
    if tested.on_boundary.all():
        return f"{large}, but only its edge could be tested. Record at least three positions along each axis."
    return (
        f"{large}: always answering with its centre would miss by {show(chance)}. "
        "Check the labels, and that neither the microphone nor the room changed between the takes."
    )
