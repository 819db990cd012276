"""The five steps, and how each stands, computed from the project's contents."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal

from solomic import Calibration, Grade, Verdict
from solomic.exchange.source import counted
from solomic.method.places.model import MIN_PLACES
from solomic.store.status import Status


class Step(IntEnum):
    PROJECT = 0
    SETUP = 1
    RECORD = 2
    TRAIN = 3
    LOCALIZE = 4

    @property
    def title(self) -> str:
        return ("Project", "Set-up", "Record", "Train", "Localize")[self]


@dataclass(frozen=True)
class StepState:
    text: str
    mark: Literal["open", "done", "attention", "locked"] = "open"


# The Train and the Localize step, with a model that is up to date.
_BY_GRADE = {
    Grade.GOOD: (StepState("model up to date", "done"), StepState("ready")),
    Grade.COARSE: (StepState("model is coarse", "done"), StepState("ready")),
    Grade.NOT_USABLE: (StepState("model not usable", "attention"), StepState("not ready", "attention")),
    Grade.UNMEASURED: (StepState("model up to date", "done"), StepState("too few labels")),
}


def step_states(
    calibration: Calibration | None, setup: StepState, doubtful: int, verdict: Verdict | None
) -> dict[Step, StepState]:
    if calibration is None:
        return {step: StepState("", "locked") for step in Step} | {Step.PROJECT: StepState("none open")}
    status, plan = calibration.status, calibration.plan
    grade = verdict.grade if verdict else status.run.grade if status.run else Grade.GOOD
    trained, ready = _BY_GRADE[grade]
    if plan:
        project = StepState(f"{counted(len(plan.positions), 'position')} × {plan.passes}", "done")
    elif status.usable or calibration.space.is_places:
        project = StepState(status.coverage, "done")
    else:
        project = StepState("no plan yet")
    return {
        Step.PROJECT: project,
        Step.SETUP: setup,
        Step.RECORD: StepState(counted(doubtful, "doubtful label"), "attention") if doubtful else _recorded(status),
        Step.TRAIN: {
            "none": StepState("no model yet"),
            "stale": StepState("model out of date", "attention"),
            "current": trained,
        }[status.model],
        Step.LOCALIZE: ready if status.model == "current" else StepState("train first"),
    }


def _recorded(status: Status) -> StepState:
    if status.contents.space.is_places:
        short = sum(not place.has_enough for place in status.places.values())
        if short:
            return StepState(f"{counted(short, 'place')} to top up", "attention")
        return StepState(counted(len(status.usable), "take"), "done" if len(status.places) >= MIN_PLACES else "open")
    plan, left = status.contents.plan, len(status.remaining)
    if not plan or not left:
        return StepState(counted(len(status.usable), "take"), "done" if status.usable else "open")
    # A skipped stop counts neither as recorded nor as planned, unless it was recorded after all.
    lacking = len(replace(plan, skipped=()).remaining(status.contents.space, status.usable)) if plan.skipped else left
    recorded = len(plan) - lacking
    return StepState(f"{recorded:,} of {counted(recorded + left, 'take')}")


def is_unusable(status: Status) -> bool:
    """Whether training judged the stored model so."""
    return status.run is not None and status.run.grade is Grade.NOT_USABLE


def first_unfinished(calibration: Calibration, can_record: bool) -> Step:
    status = calibration.status
    if calibration.space.is_places:
        lacks_takes = len(status.places) < MIN_PLACES
    elif not calibration.plan and not calibration.takes:
        return Step.PROJECT
    else:
        lacks_takes = bool(status.remaining or not status.usable)
    if lacks_takes and calibration.has_audio and not calibration.read_only:
        return Step.RECORD if can_record else Step.SETUP
    return Step.LOCALIZE if status.model == "current" and not is_unusable(status) else Step.TRAIN
