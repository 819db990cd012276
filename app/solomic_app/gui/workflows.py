"""How the window differs between a project of positions and one of places. `workflow_of` alone chooses."""

from dataclasses import dataclass, replace
from typing import ClassVar, Protocol

from solomic import Grade
from solomic.project import Status
from solomic.showing import counted
from solomic_app.gui.session import Session
from solomic_app.gui.steps import POSITION_STEPS, Step, StepState, is_ready
from solomic_app.gui.wording import duration_text


class Workflow(Protocol):
    """The steps of one kind of project, and what the shared menus and dialogs offer for it."""

    test_set_step: ClassVar[Step]
    listening_step: ClassVar[Step]
    accepts_meetings: ClassVar[bool]  # places that are found in a recording can be added to it
    sends_occupancy: ClassVar[bool]
    sends_directions: ClassVar[bool]

    def states(self) -> dict[Step, StepState]:
        """Say how each of the project's steps stands, in their order."""

    def first_unfinished(self) -> Step:
        """Choose the step at which the project opens."""


def workflow_of(session: Session) -> Workflow:
    """Choose the workflow of the open project. Without one, the window offers that of positions."""
    if session.calibration and session.calibration.space.is_places:
        return PlacesWorkflow(session)
    return PositionsWorkflow(session)


@dataclass(frozen=True)
class PositionsWorkflow:
    """Plan, set up, record, train and localize."""

    session: Session
    test_set_step: ClassVar[Step] = Step.TRAIN
    listening_step: ClassVar[Step] = Step.LOCALIZE
    accepts_meetings: ClassVar[bool] = False
    sends_occupancy: ClassVar[bool] = False
    sends_directions: ClassVar[bool] = True

    def states(self) -> dict[Step, StepState]:
        session, status = self.session, self.session.status
        if status is None:
            return {step: StepState("", "locked") for step in POSITION_STEPS} | {Step.PROJECT: StepState("")}
        trained, ready = _trained(session, status, "model up to date")
        return {
            Step.PROJECT: _planned(status),
            Step.SETUP: _equipped(session),
            Step.RECORD: _doubted(session) or _recorded(status),
            Step.TRAIN: trained,
            Step.LOCALIZE: _listening(session) or ready,
        }

    def first_unfinished(self) -> Step:
        session, status = self.session, self.session.status
        if status is None:
            return Step.START
        if not status.contents.plan and not status.contents.takes:
            return Step.PROJECT
        if (status.remaining or not status.usable) and status.contents.has_audio and session.writable:
            return Step.RECORD if session.equipment.can_record else Step.SETUP
        return Step.LOCALIZE if is_ready(status) else Step.TRAIN


@dataclass(frozen=True)
class PlacesWorkflow:
    """Teach places, or find them in a recording, and listen."""

    session: Session
    test_set_step: ClassVar[Step] = Step.TEACH
    listening_step: ClassVar[Step] = Step.LISTEN
    accepts_meetings: ClassVar[bool] = True
    sends_occupancy: ClassVar[bool] = True
    sends_directions: ClassVar[bool] = False

    def states(self) -> dict[Step, StepState]:
        session, status = self.session, self.session.project.status
        trained, ready = _trained(session, status, status.coverage)
        if trained.mark == "done" and any(found.doubts for found in session.open_calibration.discoveries):
            trained = replace(trained, mark="open")  # Places that are in doubt get no tick.
        return _discovered(session) | {
            Step.TEACH: _doubted(session) or (trained if status.places else StepState("no places yet")),
            Step.LISTEN: _listening(session) or ready,
        }

    def first_unfinished(self) -> Step:
        status = self.session.project.status
        discovered = {found.batch for found in self.session.open_calibration.discoveries}
        if discovered and all(take.batch in discovered for take in status.usable[-1:]):  # Nothing was taught since.
            return Step.DISCOVER
        return Step.LISTEN if is_ready(status) else Step.TEACH


def _doubted(session: Session) -> StepState | None:
    doubts = len(session.audit.doubts)
    return StepState(counted(doubts, "doubtful label"), "attention") if doubts else None


def _listening(session: Session) -> StepState | None:
    state = session.listening.state
    return StepState(state.value, "live" if state.is_fine else "attention") if state else None


def _planned(status: Status) -> StepState:
    if plan := status.contents.plan:
        return StepState(f"{counted(len(plan.positions), 'position')} × {plan.passes}", "done")
    return StepState(status.coverage, "done") if status.usable else StepState("no plan yet")


def _equipped(session: Session) -> StepState:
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


def _discovered(session: Session) -> dict[Step, StepState]:
    if not (listed := session.open_calibration.discoveries):
        return {}
    if any(found.doubts for found in listed):
        return {Step.DISCOVER: StepState("to be checked", "attention")}
    text = counted(len(listed), "recording") if len(listed) > 1 else duration_text(listed[0].seconds)
    return {Step.DISCOVER: StepState(text, "done")}


def _trained(session: Session, status: Status, if_good: str) -> tuple[StepState, StepState]:
    """Say how the model stands, and how the step that uses it does. `if_good` is the text for a good model."""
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
    trained = StepState("model is coarse" if grade is Grade.COARSE else if_good, "done")
    return trained, StepState("too few labels" if grade is Grade.UNMEASURED else "ready")
