"""What the pages share: the open project and its edits, and the way to the jobs, the equipment and listening."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from solomic import Calibration, Evaluation, ProjectError, Recording, Settings, SolomicError
from solomic.models.diffusion import Watch
from solomic.project import Project, Status
from solomic.results import AnyModel
from solomic.simulation import VirtualRig, virtual_rig_for
from solomic_app.gui import memory
from solomic_app.gui.equipment import Equipment
from solomic_app.gui.jobs import Job, Jobs, LatestJob
from solomic_app.gui.label_audit import LabelAudit
from solomic_app.gui.listening import Listening
from solomic_app.gui.steps import Step
from solomic_app.gui.theme import Tone

_SECONDS_TO_SAVE = 10.0
_Model = TypeVar("_Model")


def precompute(calibration: Calibration) -> None:
    """Work out, away from the event loop, what the window is about to ask of a large project."""
    status = calibration.status
    _ = status.positions, status.remaining, status.model, calibration.discovery


class Session(QObject):
    """The open project and the work on it. Pages read it, change it through `edit`, and follow its signals."""

    closing = Signal()  # the last moment to ask for an edit
    opened = Signal()  # another project, or none; `changed` follows
    changed = Signal()  # takes, plan, model or findings
    selection_changed = Signal()
    notified = Signal(str, str)
    step_requested = Signal(Step)
    resume_requested = Signal()  # go to the project's first unfinished step
    listening_requested = Signal()
    test_set_added = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.equipment = Equipment(self.jobs)
        self.audit = LabelAudit(self.jobs)
        self.listening = Listening(self.jobs, self.equipment)
        self.jobs.refused.connect(partial(self.notify, tone="bad"))
        self.equipment.refused.connect(partial(self.notify, tone="warning"))
        self.audit.failed.connect(partial(self.notify, tone="warning"))
        self.audit.changed.connect(self.changed)
        self.listening.notified.connect(self.notified)
        self.listening.project_changed.connect(self.refresh)
        self.calibration: Calibration | None = None
        self.is_switching = False  # the page in view is still that of the last project
        self.temporary = False  # the project is deleted at exit, so no real take may go into it
        self.may_close: Callable[[], bool] = lambda: True  # the window asks the user where work would be lost
        self.selection: tuple[int, ...] = ()
        self._last_edit: Job | None = None
        self._model_at_opening: str | None = None
        self.model: AnyModel | None = None  # the stored one, up to date or not, once it has been read
        self._model_reader = LatestJob(self.jobs, "Reading the model", self._model_read)
        self._upgrade_notice = ""  # the last that was shown
        self._model_key: object = None
        self._is_model_read = False
        self.training: Job | None = None
        self._untrainable: str | None = None  # the digest at which training was last cancelled or refused
        self.last_located: Recording | None = None  # in memory only, for the Train step to locate at another ε
        self.test_sets: dict[Evaluation, str | None] = {}  # the latest last, each with its model's digest

    @property
    def project(self) -> Project:
        """The open calibration's project."""
        return self.open_calibration.project

    @property
    def open_calibration(self) -> Calibration:
        """The calibration, for code that only runs while one is open."""
        if self.calibration is None:
            raise ProjectError("No project is open. Create or open one first.")
        return self.calibration

    @property
    def status(self) -> Status | None:
        return self.calibration.status if self.calibration else None

    @property
    def writable(self) -> bool:
        return self.calibration is not None and not self.calibration.project.read_only

    def model_of(self, kind: type[_Model]) -> _Model | None:
        """Give the stored model, up to date or not, to a page that shows only this kind."""
        return self.model if isinstance(self.model, kind) else None

    def notify(self, text: str, tone: Tone = "info") -> None:
        """Say something in the window's banner, which interrupts nothing."""
        self.notified.emit(text, tone)

    def go_to(self, step: Step) -> None:
        self.step_requested.emit(step)

    def open(self, path: Path, then: Callable[[], object] | None = None) -> None:
        """Open a project at its first unfinished step; read-only, with the reason, if it cannot be written."""

        def load(job: Job) -> tuple[Calibration, str]:
            try:
                calibration, reason = Calibration.open(path), ""
            except ProjectError as error:
                calibration, reason = Calibration.open(path, read_only=True), str(error)
            precompute(calibration)
            with suppress(SolomicError):  # the takes are worth opening even if the model is damaged
                _ = calibration.stored_model
            return calibration, reason

        def show(loaded: tuple[Calibration, str]) -> None:
            if not self.adopt(loaded[0]):
                return
            if loaded[1]:
                self.notify(f"Opened read-only: you can look and localize, but not change. {loaded[1]}", "warning")
            if then:
                then()

        if self.writable and os.path.realpath(self.project.path) == os.path.realpath(path):
            self.resume_requested.emit()
            if then:
                then()
        else:
            self.jobs.start(f"Opening {path.name}", load, show)

    def adopt(self, calibration: Calibration | None, temporary: bool = False) -> bool:
        """Close the open project and work on this one, from its first unfinished step.

        Returns False, and closes the new one, if a run is under way or the user keeps the open project.
        """
        if self.equipment.refuse_if_held() or not self.may_close():
            if calibration:
                calibration.close()
            return False
        was_listening = self.listening.is_wanted
        self._switch_to(calibration, temporary, resume=True)
        if was_listening:
            self.notify("Listening has stopped, since its project was closed.")
        return True

    def continue_in(self, copy: Calibration) -> None:
        """Close the open project and work on a copy of it, at the same step and with the same test sets."""
        test_sets = self.test_sets
        self._switch_to(copy, temporary=False, resume=False)
        self.test_sets = test_sets

    def _switch_to(self, calibration: Calibration | None, temporary: bool, resume: bool) -> None:
        self.is_switching = True
        self.close()
        self.calibration, self.temporary = calibration, temporary
        self.audit.follow(calibration)
        self.listening.follow(calibration)
        self._model_at_opening = calibration.status.contents.model_digest if calibration else None
        if calibration and not temporary:
            memory.remember_project(calibration.path)
        is_virtual = (
            calibration and calibration.simulation == VirtualRig.simulation and not calibration.space.has_parameters
        )
        self.equipment.virtual = virtual_rig_for(self.project.space) if is_virtual else None
        self.notify("")
        self.opened.emit()
        if resume:
            self.resume_requested.emit()
        self.is_switching = False
        self.equipment.changed.emit()
        self.refresh()

    def finish_writing(self) -> None:
        """Stop recording and listening, and wait a bounded time until they and the waiting edits are stored."""
        self.closing.emit()
        self.listening.stop()
        self.equipment.cancel_and_wait()
        if self._last_edit:
            self._last_edit.ended.wait(_SECONDS_TO_SAVE)

    def close(self) -> None:
        """Let waiting edits be saved, stop everything else, and release the project."""
        self.finish_writing()
        self.jobs.abandon()
        if self.calibration:
            self.calibration.close()
        self.calibration = self._last_edit = self.model = self._model_key = self.training = self._untrainable = None
        self.selection, self.test_sets, self.last_located = (), {}, None
        self.equipment.release()
        self.audit.follow(None)

    def refresh(self) -> None:
        """Tell every page that the project has changed."""
        if self.status and self.status.contents.model_digest != self._model_at_opening:
            self.audit.start()
        if self.calibration and (notice := self.project.upgrade_notice) not in ("", self._upgrade_notice):
            self._upgrade_notice = notice
            self.notify(notice, "warning")
        self._follow_model()
        self.changed.emit()

    def _follow_model(self) -> None:
        """Read a model that is new, or has learned. Places have nothing to tune, so they train by themselves."""
        calibration, status = self.calibration, self.status
        if not calibration or not status:
            return
        if self._model_key != (key := (status.contents.model_digest, status.contents.attachments)):
            self._model_key, self._is_model_read = key, False
            self._model_reader.drop()
            self._model_reader.request(lambda job: calibration.stored_model)
        if status.places and status.model != "current" and status.digest != self._untrainable and self.writable:
            self.train(store=calibration.project.was_changed)  # Merely opening a project must not write to it.

    def _model_read(self, model: AnyModel | None) -> None:
        self.model, self._is_model_read = model, True
        self.changed.emit()

    @property
    def current_model(self) -> AnyModel | None:
        """The model, or None while it is out of date or being replaced."""
        is_current = self.status and self.status.model == "current" and self._is_model_read and not self.training
        return self.model if is_current else None

    def train(
        self,
        settings: Settings | None = None,
        watch: Watch | None = None,
        then: Callable[[], object] | None = None,
        store: bool = True,
    ) -> None:
        """Train in the background, with the stored settings unless others are given. One training runs at a time."""
        calibration = self.open_calibration
        if settings == calibration.project.settings:  # Catching up with an edit is then part of that edit's undo step.
            settings = None

        def work(job: Job) -> None:
            if store:
                calibration.train(settings, job.progress, watch)
            else:
                calibration.train_in_memory(job.progress)
            precompute(calibration)

        def trained(_: None) -> None:
            self._untrainable = self._model_key = None

        def finished() -> None:
            self.training, succeeded = None, self._untrainable is None
            self.refresh()
            if then and succeeded:
                then()

        if not self.training:
            self._untrainable = calibration.status.digest
            self.training = self.jobs.start("Training", work, trained, finished=finished)
            self.changed.emit()

    @property
    def test_set(self) -> Evaluation | None:
        """The latest test set that the present model answered."""
        return next((one for one in reversed(self.test_sets) if self.current_model and self.is_of_model(one)), None)

    def is_of_model(self, test_set: Evaluation) -> bool:
        return self.test_sets[test_set] == self.project.status.contents.model_digest

    def edit(self, change: Callable[[Calibration], object], done: Callable[[], object] | None = None) -> None:
        """Change the project in the background, after the edits asked for before."""
        calibration = self.open_calibration

        def save(job: Job) -> None:
            change(calibration)
            precompute(calibration)

        self._last_edit = self.jobs.start(
            "Saving", save, lambda _: done and done(), finished=self.refresh, shown=False, after=self._last_edit
        )

    def edit_and_say(self, change: Callable[[Calibration], object], said: str) -> None:
        self.edit(change, lambda: self.notify(said, "good"))

    def note_in_setup(self, entry: str, text: str) -> None:
        """Keep a trial's result for the report. One in the virtual room says nothing of real takes."""
        if self.writable and (not self.project.takes or bool(self.equipment.virtual) == bool(self.project.simulation)):
            dated = f"{datetime.now():%Y-%m-%d %H:%M}{' (virtual room)' * bool(self.equipment.virtual)}: {text}"
            self.edit(lambda calibration: calibration.project.set_setup({**calibration.project.setup, entry: dated}))

    @property
    def is_saving(self) -> bool:
        return self._last_edit in self.jobs.running

    def play(self, take_id: int, by_the_way: bool = False) -> None:
        calibration = self.open_calibration
        self.equipment.play(lambda: calibration.audio(calibration.project.take(take_id)), by_the_way)

    def select(self, take_ids: Iterable[int]) -> None:
        chosen = tuple(map(int, take_ids))
        if chosen != self.selection:
            self.selection = chosen
            self.selection_changed.emit()
