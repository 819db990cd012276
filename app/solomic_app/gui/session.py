"""What the pages share: the open project, the rig, the selected takes and the background jobs."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from solomic import Calibration, ProjectError, SolomicError, Take
from solomic.capture.playback import play_back
from solomic.capture.preferences import Preferences
from solomic.capture.rig import Rig
from solomic.capture.sound_card import SoundCard
from solomic.method.audit import Finding
from solomic.simulation.virtual_rig import VirtualRig
from solomic.store.project import Status
from solomic_app.gui import memory
from solomic_app.gui.jobs import Job, Jobs
from solomic_app.gui.steps import Step, first_unfinished
from solomic_app.gui.theme import Tone

_SECONDS_TO_SAVE = 10.0


def warm(calibration: Calibration) -> None:
    """Work out, away from the event loop, what the window is about to ask of a large project."""
    status = calibration.status
    _ = status.positions, status.remaining, status.model


class Session(QObject):
    closing = Signal()  # the last moment to ask for an edit
    opened = Signal()  # another project, or none; `changed` follows
    changed = Signal()  # takes, plan, model or findings
    selection_changed = Signal()
    rig_changed = Signal()
    stopped = Signal()  # Esc
    notified = Signal(str, str)
    step_requested = Signal(int)
    listening_requested = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.jobs.refused.connect(self._refuse)
        self.calibration: Calibration | None = None
        self.temporary = False  # the project is deleted at exit, so no real take may go into it
        self.preferences = Preferences()
        self.virtual: VirtualRig | None = None  # stands in for the sound card while set
        self._sound_card: SoundCard | None = None
        self.device_is_missing = False  # as of the last scan
        self.selection: tuple[int, ...] = ()
        self._last_edit: Job | None = None
        self._rig_job: Job | None = None
        self._rig_is_held = False
        self._audited: Status | None = None
        self._findings: list[Finding] = []
        self._model_at_opening: str | None = None

    @property
    def project(self) -> Calibration:
        """The calibration, for code that only runs while one is open."""
        if self.calibration is None:
            raise ProjectError("No project is open. Create or open one first.")
        return self.calibration

    @property
    def status(self) -> Status | None:
        return self.calibration.status if self.calibration else None

    @property
    def writable(self) -> bool:
        return self.calibration is not None and not self.calibration.read_only

    @property
    def rig(self) -> Rig | None:
        return self.virtual or self._sound_card

    @property
    def can_record(self) -> bool:
        chosen = self.preferences
        return bool(self.virtual or (chosen.input and (chosen.output or chosen.excitation.kind == "external")))

    def equip(self, preferences: Preferences, virtual: VirtualRig | None = None) -> None:
        """Go on with this equipment. Whatever used the old is stopped."""
        if self._rig_job:
            self._rig_job.cancel()
        self.preferences, self.virtual = preferences, virtual
        self._sound_card = SoundCard(preferences) if preferences.input else None
        self.rig_changed.emit()

    def notify(self, text: str, tone: Tone = "info") -> None:
        """Say something in the window's banner, which interrupts nothing."""
        self.notified.emit(text, tone)

    def _refuse(self, text: str) -> None:
        self.notify(text, "bad")

    def go_to(self, step: Step) -> None:
        self.step_requested.emit(step)

    def open(self, path: Path, then: Callable[[], object] | None = None) -> None:
        """Open a project at its first unfinished step; read-only, with the reason, if it cannot be written."""

        def load(job: Job) -> tuple[Calibration, str]:
            try:
                calibration, reason = Calibration.open(path), ""
            except ProjectError as error:
                calibration, reason = Calibration.open(path, read_only=True), str(error)
            warm(calibration)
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

        if self.writable and self.project.path.resolve() == path.resolve():
            self.go_to(first_unfinished(self.project, self.can_record))
            if then:
                then()
        else:
            self.jobs.start(f"Opening {path.name}", load, show)

    def adopt(self, calibration: Calibration | None, temporary: bool = False) -> bool:
        """Close the open project and work on this one, from its first unfinished step. Not so during a run."""
        if self._refuse_if_held():
            if calibration:
                calibration.close()
            return False
        self.close()
        self.calibration, self.temporary = calibration, temporary
        self._model_at_opening = calibration.status.contents.model_digest if calibration else None
        if calibration and not temporary:
            memory.remember_project(calibration.path)
        is_virtual = calibration and calibration.setup.get("Microphone") == VirtualRig.name
        self.virtual = VirtualRig(self.project.space) if is_virtual and self.project.space.is_room else None
        self.notify("")
        self.opened.emit()
        self.rig_changed.emit()
        self.refresh()
        self.go_to(first_unfinished(calibration, self.can_record) if calibration else Step.PROJECT)
        return True

    def close(self) -> None:
        """Let waiting edits be saved, stop everything else, and release the project. The waits are bounded."""
        self.closing.emit()
        if self._last_edit:
            self._last_edit.ended.wait(_SECONDS_TO_SAVE)
        self.jobs.abandon()
        if self.calibration:
            self.calibration.close()
        self.calibration = self._last_edit = self._rig_job = self._audited = None
        self.selection, self._findings = (), []

    def refresh(self) -> None:
        """Tell every page that the project has changed."""
        if self.status and self.status.contents.model_digest != self._model_at_opening:
            self.audit()
        self.changed.emit()

    def edit(self, change: Callable[[Calibration], object], done: Callable[[], object] | None = None) -> None:
        """Change the project in the background, after the edits asked for before."""
        calibration = self.project

        def save(job: Job) -> None:
            change(calibration)
            warm(calibration)

        self._last_edit = self.jobs.start(
            "Saving", save, lambda _: done and done(), finished=self.refresh, shown=False, after=self._last_edit
        )

    @property
    def is_saving(self) -> bool:
        return self._last_edit in self.jobs.running

    def select(self, take_ids: Iterable[int]) -> None:
        chosen = tuple(map(int, take_ids))
        if chosen != self.selection:
            self.selection = chosen
            self.selection_changed.emit()

    def with_sound(
        self,
        title: str,
        work: Callable[[Job], Any],
        done: Callable[[Any], object] | None = None,
        failed: Callable[[SolomicError], object] | None = None,
        finished: Callable[[], object] | None = None,
        *,
        shown: bool = False,
        hold: bool = False,
    ) -> Job | None:
        """Start a job that uses the sound devices, and that Esc cancels. The callbacks are those of `Jobs.start`.

        It replaces the one that uses them now, unless that has a `hold` on them, as a run has. Then the user is told
        so, and the result is None.
        """
        previous = self._rig_job
        if self._refuse_if_held():
            return None
        if previous:
            previous.cancel()
        self._rig_is_held = hold
        self._rig_job = self.jobs.start(title, work, done, failed, finished, shown, previous)
        self.jobs.changed.emit()  # again, now that the rig counts as busy
        return self._rig_job

    def with_rig(self, title: str, work: Callable[[Job, Rig], Any], *callbacks: Any, **options: Any) -> Job | None:
        """`with_sound` for `work(job, rig)`. Cancelling stops the rig; without one, the user is told to choose it."""
        rig = self.rig
        if rig is None:
            self.notify("Choose the microphone in Set-up first.", "warning")
            return None

        def use(job: Job) -> Any:
            job.on_cancel(rig.stop)
            return work(job, rig)

        return self.with_sound(title, use, *callbacks, **options)

    @property
    def rig_is_busy(self) -> bool:
        job = self._rig_job
        return job is not None and not (job.ended.is_set() or job.cancelling.is_set())

    @property
    def rig_is_held(self) -> bool:
        return self._rig_is_held and self.rig_is_busy

    def _refuse_if_held(self) -> bool:
        if self._rig_job and self.rig_is_held:
            self.notify(f"{self._rig_job.title} is under way. Let it finish, or stop it with Esc.", "warning")
            return True
        return False

    def play(self, take: Take) -> None:
        calibration = self.project
        self.with_sound("Playing", lambda job: play_back(calibration.audio(take), job.progress), shown=True)

    def stop(self) -> None:
        """Stop sound and motion at once."""
        if self._rig_job:
            self._rig_job.cancel()
        self.stopped.emit()

    @property
    def findings(self) -> list[Finding]:
        """What the last audit found, as far as the takes concerned are still as it saw them."""
        if not self._audited:
            return []
        before, now = self._audited.contents.takes, self.project.takes
        return [
            finding
            for finding in self._findings
            if all(now[n - 1].position == before[n - 1].position and not now[n - 1].excluded for n in finding.take_ids)
        ]

    @property
    def doubts(self) -> dict[int, str]:
        """What the findings say, by take."""
        return {take_id: finding.message for finding in self.findings for take_id in finding.take_ids}

    def correct(self, findings: Sequence[Finding]) -> None:
        """Apply findings as one act that can be undone."""
        labels = {n: label for found in findings for n, label in zip(found.take_ids, found.positions, strict=True)}
        self.edit(
            lambda calibration: calibration.relabel(labels),
            lambda: self.notify("Corrected. Train again to use the new labels; Edit ▸ Undo takes them back.", "good"),
        )

    def dismiss(self, finding: Finding) -> None:
        self._findings.remove(finding)
        self.changed.emit()

    def audit(self) -> None:
        """Check the labels, once for each model: after training, or when a step that shows findings is visited."""
        calibration, status = self.calibration, self.status
        if not calibration or not status or status.model != "current":
            return
        if self._audited and self._audited.digest == status.digest:
            return

        def keep(findings: list[Finding]) -> None:
            if self._audited is status:
                self._findings = findings
                self.changed.emit()

        def failed(error: SolomicError) -> None:
            if calibration.status.digest == status.digest:  # otherwise an edit overtook it, which is no fault
                self.notify(f"The labels could not be checked. {error}", "warning")

        self._audited, self._findings = status, []
        self.jobs.start("Checking the labels", lambda job: calibration.audit(job.progress), keep, failed, shown=False)
