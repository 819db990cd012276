"""The steps that a project has, and how each stands."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import TYPE_CHECKING, Literal

from solomic import Grade
from solomic.project.status import Status
from solomic.showing import counted
from solomic_app.gui.wording import duration_text

if TYPE_CHECKING:
    from solomic_app.gui.session import Session


class Step(Enum):
    """The values are the titles."""

    START = "Start"
    PROJECT = "Project"
    SETUP = "Set-up"
    RECORD = "Record"
    TRAIN = "Train"
    LOCALIZE = "Localize"
    DISCOVER = "Recording"
    TEACH = "Teach"
    LISTEN = "Listen"


POSITION_STEPS = (Step.PROJECT, Step.SETUP, Step.RECORD, Step.TRAIN, Step.LOCALIZE)


@dataclass(frozen=True)
class StepState:
    text: str
    mark: Literal["open", "done", "attention", "live", "locked"] = "open"


_UP_TO_DATE = StepState("model up to date", "done")


def step_states(session: "Session") -> dict[Step, StepState]:
    """In their order. The last step is the one that listens."""
    status = session.status
    if status is None:
        return {step: StepState("", "locked") for step in POSITION_STEPS} | {Step.PROJECT: StepState("")}
    doubts = len(session.audit.doubts)
    doubted = StepState(counted(doubts, "doubtful label"), "attention") if doubts else None
    trained, ready = _trained(session, status)
    if listening := session.listening.state:
        ready = StepState(listening, "live" if listening.startswith("listening") else "attention")
    if session.has_places:
        return _discovered(session) | {Step.TEACH: doubted or _taught(status, trained), Step.LISTEN: ready}
    states = _planned(status), _equipped(session), doubted or _recorded(status), trained, ready
    return dict(zip(POSITION_STEPS, states, strict=True))


def first_unfinished(session: "Session") -> Step:
    status = session.status
    if status is None:
        return Step.START
    is_ready = status.model == "current" and not is_unusable(status)
    if session.has_places:
        found = session.open_calibration.discovery
        if found and found.batch == len(status.batches):  # Nothing was taught since.
            return Step.DISCOVER
        return Step.LISTEN if is_ready else Step.TEACH
    if not status.contents.plan and not status.contents.takes:
        return Step.PROJECT
    if (status.remaining or not status.usable) and status.contents.has_audio and session.writable:
        return Step.RECORD if session.equipment.can_record else Step.SETUP
    return Step.LOCALIZE if is_ready else Step.TRAIN


def is_unusable(status: Status) -> bool:
    """Whether training judged the stored model so."""
    return status.run is not None and status.run.grade is Grade.NOT_USABLE


def _planned(status: Status) -> StepState:
    if plan := status.contents.plan:
        return StepState(f"{counted(len(plan.positions), 'position')} × {plan.passes}", "done")
    return StepState(status.coverage, "done") if status.usable else StepState("no plan yet")


def _equipped(session: "Session") -> StepState:
    equipment = session.equipment
    if equipment.virtual:
        return StepState("virtual room", "done")
    if equipment.lack("input") or equipment.lack("output"):
        return StepState("device missing", "attention")
    if not equipment.rig:
        return StepState("no devices chosen")
    return StepState(equipment.rig.name, "done") if equipment.can_record else StepState("no loudspeaker")


def _recorded(status: Status) -> StepState:
    plan, left = status.contents.plan, len(status.remaining)
    if not plan or not left:
        return StepState(counted(len(status.usable), "take"), "done" if status.usable else "open")
    # A skipped stop counts neither as recorded nor as planned, unless it was recorded after all.
    lacking = len(replace(plan, skipped=()).remaining(status.contents.space, status.usable)) if plan.skipped else left
    recorded = len(plan) - lacking
    # Stops, since a recording in motion passes each in several takes.
    return StepState(f"{recorded:,} of {counted(recorded + left, 'stop')}")


def _discovered(session: "Session") -> dict[Step, StepState]:
    found = session.open_calibration.discovery
    return {Step.DISCOVER: StepState(duration_text(found.seconds), "done")} if found else {}


def _taught(status: Status, trained: StepState) -> StepState:
    if not status.places:
        return StepState("no places yet")
    return replace(trained, text=status.coverage) if trained == _UP_TO_DATE else trained


def _trained(session: "Session", status: Status) -> tuple[StepState, StepState]:
    """How the model stands, and the step that uses it."""
    if session.training:
        return StepState("training…"), StepState("")
    if status.model == "none":
        return StepState("no model yet"), StepState("")
    if status.model == "stale":
        return StepState("model out of date", "attention"), StepState("")
    verdict = session.audit.verdict
    grade = verdict.grade if verdict else status.run.grade if status.run else Grade.GOOD
    if grade is Grade.NOT_USABLE:
        return StepState("model not usable", "attention"), StepState("not ready", "attention")
    trained = StepState("model is coarse", "done") if grade is Grade.COARSE else _UP_TO_DATE
    return trained, StepState("too few labels" if grade is Grade.UNMEASURED else "ready")
