"""The background check of the open project's labels and batches, and what it found."""

from PySide6.QtCore import QObject, Signal

from solomic import Calibration, SolomicError, Verdict
from solomic.project import Status
from solomic.results import AnyModel, Disagreement, Finding, judge
from solomic_app.gui.jobs import Job, Jobs


class LabelAudit(QObject):
    """Checks the open project's labels and batches in the background, and keeps what it found.

    Training finds the doubtful labels, but they wait for the slow comparison of batches, which may excuse them.
    """

    changed = Signal()
    failed = Signal(str)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs = jobs
        self.follow(None)

    def follow(self, calibration: Calibration | None) -> None:
        self._calibration = calibration
        self._audited: Status | None = None
        self._model: AnyModel | None = None  # once the check has ended
        self._found: list[Disagreement | Finding] = []

    @property
    def disagreements(self) -> list[Disagreement]:
        """The batches that contradict the rest, while both sides are in use."""
        found = (one for one in self._found if isinstance(one, Disagreement))
        batch = self._calibration and self._calibration.project.batch
        return [one for one in found if batch and batch(one.batch).usable and batch(one.against).usable]

    @property
    def findings(self) -> list[Finding]:
        """The doubtful labels whose takes have not been edited since the check."""
        if not self._calibration or not self._audited:
            return []
        before, now = self._audited.contents.takes, self._calibration.takes

        def is_unchanged(number: int) -> bool:
            old, new = before[number - 1], now[number - 1]
            return (old.position, old.place) == (new.position, new.place) and not new.excluded

        return [one for one in self._found if isinstance(one, Finding) and all(map(is_unchanged, one.take_ids))]

    @property
    def doubts(self) -> dict[int, str]:
        """What the findings say, by take."""
        return {take_id: finding.message for finding in self.findings for take_id in finding.take_ids}

    @property
    def verdict(self) -> Verdict | None:
        """The verdict on the present model, or None until it has been checked."""
        return judge(self._model, self.findings, self.disagreements) if self._model and self._is_present else None

    @property
    def _is_present(self) -> bool:
        status = self._calibration and self._calibration.status
        return bool(status and self._audited and status.model == "current" and status.digest == self._audited.digest)

    def dismiss(self, finding: Finding | Disagreement) -> None:
        self._found.remove(finding)
        self.changed.emit()

    def start(self) -> None:
        """Start the check, unless the present model has had it or is out of date."""
        calibration = self._calibration
        if not calibration or (status := calibration.status).model != "current" or self._is_present:
            return

        def work(job: Job) -> tuple[AnyModel, list[Disagreement | Finding]]:
            return calibration.model, [*calibration.disagreements(job.progress), *calibration.audit()]

        def keep(found: tuple[AnyModel, list[Disagreement | Finding]]) -> None:
            if self._audited is status:
                self._model, self._found = found
                self.changed.emit()

        def failed(error: SolomicError) -> None:
            if calibration.status.digest == status.digest:  # otherwise an edit overtook it, which is no fault
                self.failed.emit(f"The takes could not be checked. {error}")

        self._audited, self._model, self._found = status, None, []
        self._jobs.start("Checking the takes", work, keep, failed, shown=False)
