"""Listening, which goes on whatever step is shown. It gives the sound devices up to other work, and comes back."""

from collections.abc import Callable
from contextlib import closing, nullcontext
from enum import Enum

from PySide6.QtCore import QObject, QTimer, Signal

from solomic import Calibration, ModelError, SolomicError
from solomic.capture import Rig
from solomic.live import AudioInput, DayLog, Learner, Listener, Reading
from solomic.outputs import saved_settings
from solomic.project import Status
from solomic_app.gui.equipment import Equipment
from solomic_app.gui.jobs import Job, Jobs

# Long enough that the microphone is not opened between two takes or two clicks on a plot.
_RETURN_MS = 1500


class ListeningState(Enum):
    """How listening stands while the user wants it. The values are the sidebar's words."""

    WAITING_FOR_DEVICES = "waits for its turn"
    WAITING_FOR_TRAINING = "waits for training"
    PAUSED = "paused"
    NO_INPUT = "no input"
    MICROPHONE_MOVED = "microphone moved?"
    LISTENING = "listening"
    SENDING = "listening, sending"

    @property
    def is_fine(self) -> bool:
        return self in (ListeningState.LISTENING, ListeningState.SENDING)


class Listening(QObject):
    """Runs the core's `Listener` on the open project as a job, and passes its readings to the event loop."""

    changed = Signal()  # `state`
    heard = Signal(Reading)
    notified = Signal(str, str)  # a message for the user, and its tone
    project_changed = Signal()  # as when something was learned

    def __init__(self, jobs: Jobs, equipment: Equipment) -> None:
        super().__init__(jobs)
        self._equipment = equipment
        self._job: Job | None = None
        self._returning = QTimer(self, singleShot=True, interval=_RETURN_MS)
        self._returning.timeout.connect(self._come_back)
        self.follow(None)
        jobs.changed.connect(self._wait_for_turn)

    def follow(self, calibration: Calibration | None) -> None:
        """Forget the last project and its options, and be ready to listen with this one."""
        self._calibration = calibration
        self.may_learn = False  # set by the page that offers learning
        self.is_wanted = self.plays_noise = self.simulation_sends = self.learns = False
        self.keep: Callable[[Reading], object] = lambda _: None  # gets every reading, on the listening thread
        self.overrides: dict[str, object] = {}  # of the listening options, where the project cannot keep them
        self.day = DayLog()
        self.listener: Listener | None = None
        self.learner: Learner | None = None  # in a project of places
        self.reading: Reading | None = None
        self._told: ListeningState | None = None  # the state at the last reading
        self._seen: Status | None = None  # and the project's

    @property
    def is_paused(self) -> bool:
        """Whether Home Assistant's switch has paused it."""
        return self.is_wanted and self.listener is not None and self.listener.is_paused

    @property
    def is_on(self) -> bool:
        return self._job is not None and not self.is_paused

    @property
    def state(self) -> ListeningState | None:
        """How listening stands, or None if it is not wanted."""
        if not self.is_wanted:
            return None
        if not self._job:
            return ListeningState.WAITING_FOR_DEVICES if self._is_trained else ListeningState.WAITING_FOR_TRAINING
        if self.is_paused:
            return ListeningState.PAUSED
        if self.reading and self.reading.estimate.failed:
            return ListeningState.NO_INPUT
        if self.reading and self.reading.presence.moved:
            return ListeningState.MICROPHONE_MOVED
        return ListeningState.SENDING if self.listener and self.listener.outputs.summary else ListeningState.LISTENING

    @property
    def _is_trained(self) -> bool:
        return self._calibration is not None and self._calibration.status.model == "current"

    def start(self) -> None:
        """Start listening, or start again with the present options."""
        calibration, day, keep = self._calibration, self.day, self.keep
        assert calibration
        stays_paused, play, sends, overrides = (
            self.is_paused,
            self.plays_noise,
            self.simulation_sends,
            {**self.overrides},
        )
        digest, is_stale = calibration.status.digest, calibration.status.model != "current"

        def work(job: Job, rig: Rig) -> None:
            def report(news: str, is_problem: bool) -> None:
                job.post(self.notified.emit, news, "warning" if is_problem else "good")

            outputs = saved_settings(calibration, report) if sends else None
            listener = Listener(calibration, AudioInput.of_rig(rig, play), report, outputs, day, **overrides)
            if stays_paused:
                listener.pause()
            job.on_cancel(listener.stop)
            learner = Learner(calibration, listener, report) if self.may_learn else None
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
            self.notified.emit(str(error), "bad")
            if self._job is job:
                self.stop()

        def finished() -> None:
            self.project_changed.emit()
            if job and self._job is job:
                self._job = None
                # Noise never comes back by itself, and an error that nobody foresaw would only come again.
                if play or not job.cancelling.is_set():
                    self.stop()
                self.changed.emit()

        if job := self._equipment.with_rig("Listening", work, None, failed, finished, silent=not play):
            self._job, self.is_wanted, self.reading, self._told = job, True, None, None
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
            if self._calibration and self._seen is not self._calibration.status:
                self._seen = self._calibration.status
                self.project_changed.emit()
            if self._told != self.state:
                self._told = self.state
                self.changed.emit()
            self.heard.emit(reading)

    def _wait_for_turn(self) -> None:
        if self.is_wanted and not self._job:
            self._returning.start()

    def _come_back(self) -> None:
        if self.is_wanted and self._is_trained and not (self._job or self._equipment.is_busy):
            self.start()
