"""The progress and the Cancel button of the job that the user is waiting for."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from solomic_app.gui.jobs import Job, Jobs
from solomic_app.gui.widgets import button, column, label

_STEPS = 1000


class JobBar(QWidget):
    def __init__(self, jobs: Jobs, page_cancels: Callable[[Job], bool]) -> None:
        super().__init__()
        self._jobs, self._page_cancels = jobs, page_cancels
        self.stage = label(role="muted", wrap=True)
        self.bar = QProgressBar()
        self.bar.setTextVisible(False)
        self.cancel = button("Cancel", self._cancel)
        layout = column(self, spacing=6)
        layout.setContentsMargins(8, 0, 8, 0)
        for part in (self.stage, self.bar, self.cancel):
            layout.addWidget(part)
            part.hide()
        # Polling keeps a chatty job from flooding the event loop, and a quick one from flashing the bar.
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show)
        jobs.changed.connect(self._follow)
        self._follow()

    @property
    def _job(self) -> Job | None:
        return next((job for job in reversed(self._jobs.running) if job.shown), None)

    def _follow(self) -> None:
        if not self._job:
            self._timer.stop()
            self._show()
        elif not self._timer.isActive():
            self._timer.start()

    def _show(self) -> None:
        job = self._job
        for part in (self.bar, self.stage):
            part.setVisible(job is not None)
        self.cancel.setVisible(job is not None and not self._page_cancels(job))
        if job:
            self.stage.setText("Stopping…" if job.cancelling.is_set() else job.stage)
            self.bar.setMaximum(0 if job.share is None else _STEPS)
            self.bar.setValue(round(_STEPS * (job.share or 0)))

    def _cancel(self) -> None:
        if job := self._job:
            job.cancel()
