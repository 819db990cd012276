"""Whether a model is good, coarse or not usable, and the one cause that matters most."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from solomic.results.model import AnyModel
from solomic.training.batches import Disagreement
from solomic.validation.audit.labels import Finding
from solomic.validation.metrics import ENOUGH_ANSWERED, USABLE_SHARE, PlaceValidation, Validation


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

    FAULT = "fault"  # the recordings know nothing of position; `Validation.defect` says why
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
    reason: str  # what the model does and, unless it is good, the remedy

    def __str__(self) -> str:
        return f"{self.grade.title}. {self.reason}"


def judge(model: AnyModel, findings: Sequence[Finding] = (), disagreements: Sequence[Disagreement] = ()) -> Verdict:
    """A batch or a label that is wrong spoils the figures, so it goes before any advice that follows from them."""
    tested = model.validation
    if not tested:
        return Verdict(Grade.UNMEASURED, Limit.FEW_LABELS, model.summary()[-1])
    grade, cause = _of_positions(tested) if isinstance(tested, Validation) else _of_places(tested)
    spoilt = Grade.COARSE if grade is Grade.GOOD else grade
    if disagreements:
        return Verdict(spoilt, Limit.BATCH, disagreements[0].message)
    if findings:
        return Verdict(spoilt, Limit.WRONG_LABELS, _wrong_labels(findings))
    return Verdict(grade, cause, tested.advice)


def _of_positions(tested: Validation) -> tuple[Grade, Limit | None]:
    if tested.defect:
        return Grade.NOT_USABLE, Limit.FAULT
    if tested.is_good:
        return Grade.GOOD, None
    known, asked = tested.recognised or (1, 1)
    finds_between = tested.interpolates and not tested.counts_guesses
    is_usable = known >= USABLE_SHARE * asked or (finds_between and tested.rmse < USABLE_SHARE * tested.chance_rmse)
    cause = Limit.LARGE_ERROR if tested.interpolates and tested.answered >= ENOUGH_ANSWERED else Limit.STEP
    return Grade.COARSE if is_usable else Grade.NOT_USABLE, Limit.FEW_LABELS if tested.is_few_labels else cause


def _of_places(tested: PlaceValidation) -> tuple[Grade, Limit | None]:
    if (right := tested.confusion.right) is None:
        return Grade.UNMEASURED, Limit.PLACES
    if tested.is_good:
        return Grade.GOOD, None
    return Grade.COARSE if right >= USABLE_SHARE else Grade.NOT_USABLE, Limit.PLACES


def _wrong_labels(findings: Sequence[Finding]) -> str:
    count = sum(len(finding.take_ids) for finding in findings)
    if len(findings) > 1:
        return f"The sound of {count:,} takes contradicts their labels. Correct them, and train again."
    if findings[0].positions:
        return f"{findings[0].message} Correct {'it' if count == 1 else 'them'}, and train again."
    return findings[0].message
