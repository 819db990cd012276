"""Drives a run from the event loop, for the project or for the scratch project of a pilot or check."""

from PySide6.QtCore import QObject, Signal

from solomic import Calibration, SolomicError, Take
from solomic.capture import Rig, Run, RunEnding, RunState, Stepping, redo_take, skip_stop, why_unrecordable
from solomic.data import Stop
from solomic.project import Status
from solomic_app.gui.jobs import Job
from solomic_app.gui.session import Session, precompute
from solomic_app.gui.theme import Tone

_TONES: dict[str, Tone] = {"faults": "bad", "finished": "warning"}


class Recorder(QObject):
    """Runs the core's `Run` as a job, and keeps its latest state for a `RunPanel` to show."""

    progressed = Signal()  # `state`, `target` or `news`
    stored = Signal()
    ended = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.work_on(None)

    def work_on(self, calibration: Calibration | None) -> None:
        self.calibration = calibration
        self.job: Job | None = None
        self.state: RunState | None = None
        self.target: Stop | None = None  # recorded next, ahead of the plan
        self.news: tuple[str, Tone] = ("", "info")  # why the last run ended, if that needs saying
        self.last_take: Take | None = None
        self.pausing = False
        self._run: Run | None = None
        self._in_motion = False
        self._seen: Status | None = None

    @property
    def next_stop(self) -> Stop | None:
        if self.state:
            return self.state.stop
        return self.target or next(iter(self.calibration.status.remaining if self.calibration else ()), None)

    @property
    def obstacle(self) -> str:
        """Why nothing can be recorded now."""
        equipment = self._session.equipment
        error = self.calibration and why_unrecordable(self.calibration, equipment.rig if equipment.can_record else None)
        return str(error or "")

    def aim(self, stop: Stop | None) -> None:
        """Make a stop the next to record, ahead of the plan. None returns to the plan."""
        if not self.job:
            self.target, self.news = stop, ("", "info")
            self.progressed.emit()

    def start(self, stepping: Stepping) -> None:
        """Record on a job's thread: the stop that is aimed at, or else what the stepping reaches of the plan."""
        calibration, rig, target = self.calibration, self._session.equipment.rig, self.target
        if self.job or not calibration or not rig or not self.next_stop or self.obstacle:
            return
        # One Run for as long as the project is open: it knows the pace, and holds a take that a full disk refused.
        self._run = current = self._run or Run(calibration, rig, self._watch)

        self._in_motion = bool(stepping.continuous)

        def work(job: Job, rig: Rig) -> RunEnding:
            current.rig, self._reporting = rig, job
            job.on_cancel(current.stop)
            return current.record(stepping, target)

        self.job = self._session.equipment.with_rig(
            "Recording", work, self._ended, self._failed, self._finished, hold=True
        )
        self.pausing, self.news = False, ("", "info")
        self.progressed.emit()

    def pause(self) -> None:
        if self.job and self._run:
            self._run.pause()
            self.pausing = True
            self.progressed.emit()

    def mark(self) -> None:
        if self.job and self._run:
            self._run.mark()

    def skip(self) -> None:
        if self.target:
            self.aim(None)
        else:
            self._session.edit(skip_stop)

    def redo(self, take: Take | None = None) -> None:
        """Exclude a take, by default the last, and aim at its stop."""
        calibration, stops = self.calibration, []
        if calibration and not self.job:
            self._session.edit(lambda _: stops.append(redo_take(calibration, take)), lambda: self._aim_back(stops[0]))

    def _aim_back(self, stop: Stop) -> None:
        """Aim at a redone take's stop, unless the plan leads there anyway and a run should go on afterwards."""
        assert self.calibration
        self.aim(None if self.calibration.status.remaining[:1] == [stop] else stop)

    def _watch(self, state: RunState) -> None:
        """Pass the run's state from the job's thread to the event loop."""
        job = self._reporting
        if state.take and self.calibration:
            precompute(self.calibration)
            job.post_latest(self._stored, state.take)
        elif self._in_motion and self.calibration and self._seen is not self.calibration.status:
            self._seen = self.calibration.status  # It changes every second, long before any take is final.
            precompute(self.calibration)
            job.post_latest(self._changed)
        job.post_latest(self._progress, state)
        job.check()

    def _changed(self) -> None:
        self.stored.emit()

    def _progress(self, state: RunState) -> None:
        self.state = state
        self.progressed.emit()

    def _stored(self, take: Take) -> None:
        self.last_take = None if take.stretch else take
        if not take.excluded:
            self.target = None
        self.stored.emit()

    def _ended(self, ending: RunEnding) -> None:
        self.news = ("" if ending.routine else ending.message, _TONES.get(ending.kind, "info"))

    def _failed(self, error: SolomicError) -> None:
        self.news = (str(error), "bad")

    def _finished(self) -> None:
        if self.job and self.job.cancelling.is_set() and not self.news[0]:
            self.news = ("Stopped. Every finished take is stored.", "info")
        self.job = self.state = None
        self.stored.emit()
        self.ended.emit()
