"""What a report is made from. Gathering it is slow and may run on any thread; painting it may not."""

from dataclasses import dataclass

from solomic import Calibration, Model, PlaceModel
from solomic.method.audit.batches import Disagreement
from solomic.method.audit.labels import Finding
from solomic.progress import Progress, silent
from solomic.store.status import Status
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.report.places import PlaceFacts


@dataclass(frozen=True, eq=False)
class Facts:
    name: str
    status: Status
    model: Model
    inspection: Inspection
    findings: list[Finding]
    unchecked: str | None  # why the labels could not be checked
    disagreements: list[Disagreement]

    @classmethod
    def gather(cls, calibration: Calibration, progress: Progress = silent) -> "Facts | PlaceFacts":
        """Refused unless the model is up to date: its figures would describe other takes."""
        status, model = calibration.status, calibration.model
        if isinstance(model, PlaceModel):
            return PlaceFacts(calibration.path.name, status, model)
        inspection = Inspection.of_model(calibration, model)
        apart, findings = calibration.disagreements(progress), calibration.audit(progress)
        return cls(calibration.path.name, status, model, inspection, findings, calibration.audit_obstacle(), apart)
