"""Whether a model is good, coarse or not usable, and the one cause that matters most."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

from solomic.messages import audits
from solomic.messages.diffusion import map_advice
from solomic.models.settings import DIFFUSION_MAP
from solomic.results.findings import Disagreement, Finding
from solomic.results.model import AnyModel, Model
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
    DIFFUSION_MAP = "diffusion_map"  # it answers, and is less exact than the takes allow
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
    errors : str
        For positions, a sentence that names the model that answers and both models' held-out errors. It is empty if
        no source is found between the positions.

    Examples
    --------
    >>> verdict = room.verdict()
    >>> verdict.grade is solomic.Grade.GOOD, verdict.cause
    (True, None)
    """

    grade: Grade
    cause: Limit | None
    reason: str
    errors: str = ""

    def __str__(self) -> str:
        return f"{self.grade.title}. {self.reason} {self.errors}".rstrip()


def judge(model: AnyModel, findings: Sequence[Finding] = (), disagreements: Sequence[Disagreement] = ()) -> Verdict:
    """Grade a model by its held-out figures, and by what the audits found.

    A batch or a label that is wrong spoils the figures, so it goes before any advice that follows from them.
    """
    tested = model.validation
    if not tested:
        return Verdict(Grade.UNMEASURED, Limit.FEW_LABELS, model.advice)
    grade, cause = _of_positions(tested) if isinstance(tested, Validation) else _of_places(tested)
    verdict = Verdict(grade, cause, model.advice)
    if isinstance(model, Model):
        verdict = replace(_of_answering_map(model, verdict), errors=next(iter(model.figures()), ""))
    spoilt = replace(verdict, grade=Grade.COARSE) if verdict.grade is Grade.GOOD else verdict
    if disagreements:
        return replace(spoilt, cause=Limit.BATCH, reason=disagreements[0].message)
    if findings:
        reason = audits.wrong_labels([one.mislabel for one in findings], model.space)
        return replace(spoilt, cause=Limit.WRONG_LABELS, reason=reason)
    return verdict


def _of_answering_map(model: Model, verdict: Verdict) -> Verdict:
    """Lower the Gaussian process's verdict where the diffusion map answers, and does worse than that grade allows."""
    if model.answers_with != DIFFUSION_MAP or not model.validation or verdict.grade is Grade.NOT_USABLE:
        return verdict
    tested = replace(model.validation, rmse=model.held_out_errors[DIFFUSION_MAP])
    is_usable = tested.rmse < USABLE_SHARE * tested.chance_rmse
    if is_usable and (tested.is_good or tested.rmse <= model.validation.rmse):
        return verdict
    advice = map_advice(model.space.format_distance(tested.rmse), is_usable)
    return Verdict(Grade.COARSE if is_usable else Grade.NOT_USABLE, Limit.DIFFUSION_MAP, advice)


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
