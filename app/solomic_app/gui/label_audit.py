"""The background check of the open project's labels and batches, and what it found."""

from PySide6.QtCore import QObject, Signal

from solomic import Calibration, SolomicError, Verdict
from solomic.method.audit.batches import Disagreement
from solomic.method.audit.labels import Finding
from solomic.method.model import AnyModel
from solomic.method.verdict import judge
from solomic.store.status import Status
from solomic_app.gui.jobs import Job, Jobs


class LabelAudit(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs = jobs
        self._calibration: Calibration | None = None
        self._audited: Status | None = None
        self._findings: list[Finding] = []
        self._disagreements: list[Disagreement] = []
        self._model: AnyModel | None = None  # once the check has ended

    def follow(self, calibration: Calibration | None) -> None:
        self._calibration, self._audited, self._findings = calibration, None, []

    @property
    def disagreements(self) -> list[Disagreement]:
        """The batches that contradict the rest, while both sides are in use."""
        if not self._calibration or not self._audited:
            return []
        batch = self._calibration.batch
        return [one for one in self._disagreements if batch(one.batch).usable and batch(one.against).usable]

    @property
    def findings(self) -> list[Finding]:
        """What the last audit found, as far as the takes concerned are still as it saw them."""
        if not self._calibration or not self._audited:
            return []
        before, now = self._audited.contents.takes, self._calibration.takes

        def is_unchanged(number: int) -> bool:
            old, new = before[number - 1], now[number - 1]
            return (old.position, old.place) == (new.position, new.place) and not new.excluded

        return [finding for finding in self._findings if all(map(is_unchanged, finding.take_ids))]

    @property
    def doubts(self) -> dict[int, str]:
        """What the findings say, by take."""
        return {take_id: finding.message for finding in self.findings for take_id in finding.take_ids}

    @property
    def verdict(self) -> Verdict | None:
        """On the present model, once it has been checked."""
        if not (self._calibration and self._audited and self._model):
            return None
        is_present = (
            self._calibration.status.model == "current" and self._calibration.status.digest == self._audited.digest
        )
        return judge(self._model, self.findings, self.disagreements) if is_present else None

    def dismiss(self, finding: Finding | Disagreement) -> None:
        self._findings.remove(finding) if isinstance(finding, Finding) else self._disagreements.remove(finding)
        self.changed.emit()

    def start(self) -> None:
        """Check the labels, once for each model: after training, or when a step that shows findings is visited."""
        calibration = self._calibration
        if not calibration:
            return
        status = calibration.status
        if status.model != "current" or (self._audited and self._audited.digest == status.digest):
            return

        def work(job: Job) -> tuple[AnyModel, list[Disagreement], list[Finding]]:
            return calibration.model, calibration.disagreements(job.progress), calibration.audit(job.progress)

        def keep(found: tuple[AnyModel, list[Disagreement], list[Finding]]) -> None:
            if self._audited is status:
                self._model, self._disagreements, self._findings = found
                self.changed.emit()

        def failed(error: SolomicError) -> None:
            if calibration.status.digest == status.digest:  # otherwise an edit overtook it, which is no fault
                self.failed.emit(f"The labels could not be checked. {error}")

        self._audited, self._model, self._findings, self._disagreements = status, None, [], []
        self._jobs.start("Checking the labels", work, keep, failed, shown=False)
