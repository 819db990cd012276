"""Background work of which only the newest request matters, such as a preview under a slider."""

from collections.abc import Callable
from typing import Any

from solomic_app.gui.jobs import Job, Jobs

Work = Callable[[Job], Any]


class Latest:
    """One job at a time. A request replaces the one that waits, and the running one still delivers."""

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
