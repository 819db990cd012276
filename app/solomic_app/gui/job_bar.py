"""The progress and the Cancel button of the job that the user is waiting for."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from solomic_app.gui.jobs import Job, Jobs
from solomic_app.gui.widgets import GAP, ElidedLabel, button, row

_STEPS = 1000


class JobBar(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self.stage = ElidedLabel(role="muted")
        self.bar = QProgressBar()
        self.bar.setFixedWidth(200)
        self.bar.setTextVisible(False)
        self.cancel = button("Cancel", self._cancel)
        layout = row(self.bar, self.cancel, self.stage, spacing=GAP)
        layout.setStretchFactor(self.stage, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        # Polling keeps a chatty job from flooding the event loop, and a quick one from flashing the bar.
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show)
        jobs.changed.connect(self._follow)
        self._show()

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
        for part in (self.bar, self.cancel, self.stage):
            part.setVisible(job is not None)
        if job:
            self.stage.setText("Stopping…" if job.cancelling.is_set() else job.stage)
            self.bar.setMaximum(0 if job.share is None else _STEPS)
            self.bar.setValue(round(_STEPS * (job.share or 0)))

    def _cancel(self) -> None:
        if job := self._job:
            job.cancel()
