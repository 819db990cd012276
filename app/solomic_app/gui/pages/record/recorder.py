"""Drives a run from the event loop, for the project or for the scratch project of a pilot or check."""

from PySide6.QtCore import QObject, Signal

from solomic import Calibration, InputError, SolomicError, Take
from solomic.capture import run
from solomic.capture.rig import Rig
from solomic.capture.run import Ending, Run, RunState, Stepping
from solomic.plan import Stop
from solomic_app.gui.jobs import Job
from solomic_app.gui.session import Session, warm
from solomic_app.gui.theme import Tone


class Recorder(QObject):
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

    @property
    def next_stop(self) -> Stop | None:
        if self.state:
            return self.state.stop
        return self.target or next(iter(self.calibration.status.remaining if self.calibration else ()), None)

    @property
    def obstacle(self) -> str:
        """Why nothing can be recorded now."""
        session, calibration = self._session, self.calibration
        if calibration is None:
            return ""
        if calibration.read_only:
            return "The project is open read-only, so nothing can be recorded."
        if not calibration.has_audio:
            return "This is a copy without audio. Record into the full project."
        if not session.equipment.can_record or not (rig := session.equipment.rig):
            return "Choose the microphone and the loudspeaker in Set-up first."
        try:
            calibration.check_origin(rig.simulation)
        except InputError as error:
            return f"{error} Or choose the same equipment as before in Set-up."
        return ""

    def aim(self, stop: Stop | None) -> None:
        if not self.job:
            self.target, self.news = stop, ("", "info")
            self.progressed.emit()

    def start(self, stepping: Stepping) -> None:
        calibration, rig, target = self.calibration, self._session.equipment.rig, self.target
        if self.job or not calibration or not rig or not self.next_stop or self.obstacle:
            return
        # One Run for as long as the project is open: it knows the pace, and holds a take that a full disk refused.
        self._run = current = self._run or Run(calibration, rig, self._watch)

        def work(job: Job, rig: Rig) -> Ending:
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

    def skip(self) -> None:
        if self.target:
            self.aim(None)
        else:
            self._session.edit(run.skip)

    def redo(self, take: Take | None = None) -> None:
        """Exclude a take, by default the last, and aim at its stop."""
        calibration, stops = self.calibration, []
        if calibration and not self.job:
            self._session.edit(lambda _: stops.append(run.redo(calibration, take)), lambda: self._aim_back(stops[0]))

    def _aim_back(self, stop: Stop) -> None:
        """If the plan leads there anyway, a run by timer or turntable is to go on afterwards."""
        assert self.calibration
        self.aim(None if self.calibration.status.remaining[:1] == [stop] else stop)

    def _watch(self, state: RunState) -> None:
        """On the job's thread."""
        job = self._reporting
        if state.take and self.calibration:
            warm(self.calibration)
            job.post_latest(self._stored, state.take)
        job.post_latest(self._progress, state)
        job.check()

    def _progress(self, state: RunState) -> None:
        self.state = state
        self.progressed.emit()

    def _stored(self, take: Take) -> None:
        self.last_take = take
        if not take.excluded:
            self.target = None
        self.stored.emit()

    def _ended(self, ending: Ending) -> None:
        routine = ending.kind == "finished" or ending.message.startswith("Next")
        self.news = ("" if routine else ending.message, "bad" if ending.kind == "faults" else "info")

    def _failed(self, error: SolomicError) -> None:
        self.news = (str(error), "bad")

    def _finished(self) -> None:
        if self.job and self.job.cancelling.is_set() and not self.news[0]:
            self.news = ("Stopped. Every finished take is stored.", "info")
        self.job = self.state = None
        self.stored.emit()
        self.ended.emit()
