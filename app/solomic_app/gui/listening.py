"""Listening, which goes on whatever step is shown. It gives the sound devices up to other work, and comes back."""

from collections.abc import Callable
from contextlib import closing, nullcontext
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from solomic import ModelError, SolomicError
from solomic.capture import Rig
from solomic.live import AudioInput, DayLog, Learner, Listener, Reading
from solomic.outputs import saved_settings
from solomic.project.status import Status
from solomic_app.gui.jobs import Job

if TYPE_CHECKING:
    from solomic_app.gui.session import Session

# Long enough that the microphone is not opened between two takes or two clicks on a plot.
_RETURN_MS = 1500


class Listening(QObject):
    changed = Signal()  # `state`
    heard = Signal(Reading)

    def __init__(self, session: "Session") -> None:
        super().__init__(session)
        self._session = session
        self._job: Job | None = None
        self._returning = QTimer(self, singleShot=True, interval=_RETURN_MS)
        self._returning.timeout.connect(self._come_back)
        self.reset()
        session.closing.connect(self.stop)
        session.opened.connect(self.reset)
        session.jobs.changed.connect(self._wait_for_turn)

    def reset(self) -> None:
        self.is_wanted = self.plays_noise = self.simulation_sends = self.learns = False
        self.keep: Callable[[Reading], object] = lambda _: None  # gets every reading, on the listening thread
        self.overrides: dict[str, object] = {}  # of the listening options, where the project cannot keep them
        self.day = DayLog()
        self.listener: Listener | None = None
        self.learner: Learner | None = None  # in a project of places
        self.reading: Reading | None = None
        self._told = ""  # the state at the last reading, and the project's
        self._seen: Status | None = None

    @property
    def is_paused(self) -> bool:
        """From Home Assistant."""
        return self.is_wanted and self.listener is not None and self.listener.is_paused

    @property
    def is_on(self) -> bool:
        return self._job is not None and not self.is_paused

    @property
    def state(self) -> str:
        """Empty unless listening is wanted."""
        if not self.is_wanted:
            return ""
        if not self._job:
            return "waits for its turn" if self._session.project.status.model == "current" else "waits for training"
        if self.is_paused:
            return "paused"
        if self.reading and self.reading.estimate.failed:
            return "no input"
        if self.reading and self.reading.presence.moved:
            return "microphone moved?"
        return "listening, sending" if self.listener and self.listener.outputs.summary else "listening"

    def start(self) -> None:
        """Or start again, with other options."""
        session, calibration, day, keep = self._session, self._session.open_calibration, self.day, self.keep
        stays_paused, play, sends, overrides = (
            self.is_paused,
            self.plays_noise,
            self.simulation_sends,
            {**self.overrides},
        )
        digest, is_stale = calibration.status.digest, calibration.status.model != "current"

        def work(job: Job, rig: Rig) -> None:
            def report(news: str, is_problem: bool) -> None:
                job.post(session.notify, news, "warning" if is_problem else "good")

            outputs = saved_settings(calibration, report) if sends else None
            listener = Listener(calibration, AudioInput.of_rig(rig, play), report, outputs, day, **overrides)
            listener.pause(stays_paused)
            job.on_cancel(listener.stop)
            learner = Learner(calibration, listener, report) if calibration.space.is_places else None
            with closing(listener.readings()) as readings, closing(learner) if learner else nullcontext():
                for reading in readings:
                    job.check()
                    if learner:
                        learner.enabled = self.learns
                    keep(reading)
                    job.post_latest(self._hear, job, listener, learner, reading)

        def failed(error: SolomicError) -> None:
            if job and isinstance(error, ModelError) and (is_stale or calibration.status.digest != digest):
                job.cancel()  # It comes back once the project is trained.
                return
            session.notify(str(error), "bad")
            if self._job is job:
                self.stop()

        def finished() -> None:
            session.refresh()
            if job and self._job is job:
                self._job = None
                # Noise never comes back by itself, and an error that nobody foresaw would only come again.
                if play or not job.cancelling.is_set():
                    self.stop()
                self.changed.emit()

        if job := session.equipment.with_rig("Listening", work, None, failed, finished, silent=not play):
            self._job, self.is_wanted, self.reading, self._told = job, True, None, ""
            self.changed.emit()

    def restart(self) -> None:
        if self._job:
            self.start()

    def stop(self) -> None:
        if self._job:
            self._job.cancel()
        if self.is_wanted:
            self._job = self.listener = self.learner = None
            self.is_wanted = False
            self.changed.emit()

    def toggle(self) -> None:
        if self.listener and self.is_paused:
            self.listener.resume()
        else:
            self.stop() if self.is_wanted else self.start()

    def _hear(self, job: Job, listener: Listener, learner: Learner | None, reading: Reading) -> None:
        if job is self._job:
            self.listener, self.learner, self.reading = listener, learner, reading
            if self._seen is not (status := self._session.project.status):  # as when something was learned
                self._seen = status
                self._session.refresh()
            if self._told != self.state:
                self._told = self.state
                self.changed.emit()
            self.heard.emit(reading)

    def _wait_for_turn(self) -> None:
        if self.is_wanted and not self._job:
            self._returning.start()

    def _come_back(self) -> None:
        session = self._session
        if (
            self.is_wanted
            and not (self._job or session.equipment.is_busy)
            and session.project.status.model == "current"
        ):
            self.start()
