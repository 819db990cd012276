"""Whether a model is good, coarse or not usable, and the one cause that matters most."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from solomic.messages import audits
from solomic.results.findings import Disagreement, Finding
from solomic.results.model import AnyModel
from solomic.validation.metrics import ENOUGH_ANSWERED, USABLE_SHARE, PlaceValidation, Validation


class Grade(Enum):
    """How usable a model is.

    Attributes
    ----------
    GOOD
        It answers most held-out queries, and rightly.
    COARSE
        It is of use, with limits that the verdict names.
    NOT_USABLE
        It does not know even its own positions or places.
    UNMEASURED
        There are too few labels, or too little sound, to test it.
    """

    GOOD = "good"
    COARSE = "coarse"
    NOT_USABLE = "not_usable"
    UNMEASURED = "unmeasured"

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
    """A model's grade, with the one cause that limits it most, as `Calibration.verdict` gives it.

    Attributes
    ----------
    grade : Grade
    cause : Limit or None
        None for a good model.
    reason : str
        What the model does and, unless it is good, the remedy.

    Examples
    --------
    >>> verdict = room.verdict()
    >>> verdict.grade is solomic.Grade.GOOD, verdict.cause
    (True, None)
    """

    grade: Grade
    cause: Limit | None
    reason: str

    def __str__(self) -> str:
        return f"{self.grade.title}. {self.reason}"


def judge(model: AnyModel, findings: Sequence[Finding] = (), disagreements: Sequence[Disagreement] = ()) -> Verdict:
    """Grade a model by its held-out figures, and by what the audits found.

    A batch or a label that is wrong spoils the figures, so it goes before any advice that follows from them.
    """
    tested = model.validation
    if not tested:
        return Verdict(Grade.UNMEASURED, Limit.FEW_LABELS, model.advice)
    grade, cause = _of_positions(tested) if isinstance(tested, Validation) else _of_places(tested)
    spoilt = Grade.COARSE if grade is Grade.GOOD else grade
    if disagreements:
        return Verdict(spoilt, Limit.BATCH, disagreements[0].message)
    if findings:
        return Verdict(spoilt, Limit.WRONG_LABELS, audits.wrong_labels([one.mislabel for one in findings], model.space))
    return Verdict(grade, cause, model.advice)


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
