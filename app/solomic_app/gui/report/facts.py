"""What a report is made from. Gathering it is slow and may run on any thread; painting it may not."""

from dataclasses import dataclass

from solomic import Calibration, Model
from solomic.method.audit import Finding
from solomic.progress import Progress, silent
from solomic.store.status import Status
from solomic_app.gui.plots.inspection import Inspection


@dataclass(frozen=True, eq=False)
class Facts:
    name: str
    status: Status
    model: Model
    inspection: Inspection
    findings: list[Finding]
    unchecked: str | None  # why the labels could not be checked

    @classmethod
    def gather(cls, calibration: Calibration, progress: Progress = silent) -> "Facts":
        """Refused unless the model is up to date: its figures would describe other takes."""
        status, model = calibration.status, calibration.model
        inspection = Inspection.of_model(calibration, model)
        return cls(
            calibration.path.name, status, model, inspection, calibration.audit(progress), calibration.audit_obstacle()
        )
