"""Work that runs beside the event loop, with progress and Cancel."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from solomic import Cancelled, SolomicError


class Job:
    """One piece of background work. Its methods may be called from any thread."""

    def __init__(self, title: str, shown: bool, deliver: Callable[[Callable[[], None]], None]) -> None:
        self.title, self.shown = title, shown
        self.stage = title
        self.share: float | None = None
        self.cancelling = threading.Event()
        self.ended = threading.Event()
        self.abandoned = False  # its project is closed, so nothing that it says is passed on
        self._deliver = deliver
        self._on_cancel: list[Callable[[], object]] = []
        self._latest: dict[Callable[..., object], tuple[Any, ...]] = {}
        self._lock = threading.Lock()

    def progress(self, stage: str, share: float) -> None:
        """Note the stage and the share done, or raise `Cancelled`. This is the `Progress` callback for the core."""
        self.check()
        self.stage, self.share = stage, share

    def check(self) -> None:
        if self.cancelling.is_set():
            raise Cancelled

    def cancel(self) -> None:
        with self._lock:
            self.cancelling.set()
            interrupts, self._on_cancel = self._on_cancel, []
        if not self.ended.is_set():
            for interrupt in interrupts:
                interrupt()

    def on_cancel(self, interrupt: Callable[[], object]) -> None:
        """Have Cancel call this too, to wake work that is blocked and cannot look for itself."""
        with self._lock:
            self.check()
            self._on_cancel.append(interrupt)

    def post(self, slot: Callable[..., object], *arguments: Any) -> None:
        """Call `slot` on the event loop."""

        def call() -> None:
            if not self.abandoned:
                slot(*arguments)

        self._deliver(call)

    def post_unless_cancelled(self, slot: Callable[..., object], *arguments: Any) -> None:
        """Call `slot` on the event loop, unless the job has been cancelled by then."""
        self.post(lambda: None if self.cancelling.is_set() else slot(*arguments))

    def post_latest(self, slot: Callable[..., object], *arguments: Any) -> None:
        """Like `post`, but a call that has not been made yet is replaced, so that slow drawing builds no queue."""

        def call() -> None:
            with self._lock:
                latest = self._latest.pop(slot)
            slot(*latest)

        with self._lock:
            pending = slot in self._latest
            self._latest[slot] = arguments
        if not pending:
            self.post(call)


class Jobs(QObject):
    """Runs jobs on daemon threads: one that hangs in a driver cannot keep the program from ending."""

    changed = Signal()
    refused = Signal(str)  # a SolomicError that the job's owner did not ask to handle
    _delivered = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Job] = []
        self._delivered.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        title: str,
        work: Callable[[Job], Any],
        done: Callable[[Any], object] | None = None,
        failed: Callable[[SolomicError], object] | None = None,
        finished: Callable[[], object] | None = None,
        shown: bool = True,
        after: Job | None = None,
    ) -> Job:
        """Call `work(job)` on a thread, once the job `after` has ended.

        Then, on the event loop: `done(result)` or `failed(error)`, neither on `Cancelled`, and always `finished()`.
        The window offers progress and Cancel for a job that is `shown`.
        """
        job = Job(title, shown, self._delivered.emit)

        def conclude(result: Any, error: Exception | None) -> None:
            self.running.remove(job)
            try:
                if error is None:
                    if done:
                        done(result)
                elif not isinstance(error, SolomicError):
                    raise error
                elif not isinstance(error, Cancelled):
                    failed(error) if failed else self.refused.emit(str(error))
            finally:
                if finished:
                    finished()
                self.changed.emit()

        def run(previous: Job | None) -> None:
            result, error = None, None
            try:
                if previous:
                    previous.ended.wait()
                job.check()
                result = work(job)
            except Exception as caught:
                error = caught
            job.ended.set()
            if not job.abandoned:
                job.post(partial(conclude, result, error))

        self.running.append(job)
        threading.Thread(target=run, args=(after,), name=title, daemon=True).start()
        self.changed.emit()
        return job

    def abandon(self, seconds: float = 3.0) -> bool:
        """Cancel every job and drop its callbacks. Says whether all of them ended within the time."""
        jobs, self.running = self.running, []
        for job in jobs:
            job.abandoned = True
            job.cancel()
        deadline = time.monotonic() + seconds
        ended = [job.ended.wait(max(0.0, deadline - time.monotonic())) for job in jobs]
        self.changed.emit()
        return all(ended)

    def _call(self, call: Callable[[], None]) -> None:
        call()


Work = Callable[[Job], Any]


class LatestJob:
    """Runs work of which only the newest request matters, such as a preview under a slider.

    A request replaces the one that waits, and the running one still delivers.
    """

    def __init__(self, jobs: Jobs, title: str, done: Callable[[Any], object], shown: bool = False) -> None:
        self._jobs, self._title, self._done, self._shown = jobs, title, done, shown
        self._job: Job | None = None
        self._waiting: Work | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None and not self._job.abandoned

    def request(self, work: Work) -> None:
        self._waiting = work
        if not self.busy:
            self._next()

    def drop(self) -> None:
        """Deliver nothing that was asked for so far."""
        self._waiting = None
        if self._job:
            self._job.cancel()

    def _next(self) -> None:
        work, self._waiting, self._job = self._waiting, None, None
        if work:
            self._job = self._jobs.start(self._title, work, self._deliver, finished=self._next, shown=self._shown)

    def _deliver(self, result: Any) -> None:
        if self._job and not self._job.cancelling.is_set():
            self._done(result)
