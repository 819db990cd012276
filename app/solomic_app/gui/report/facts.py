"""What a report is made from. Gathering it is slow and may run on any thread; painting it may not."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from solomic import Calibration, Discovery, Model, Verdict
from solomic.method.audit.batches import Disagreement
from solomic.method.audit.labels import Finding
from solomic.method.model import AnyModel
from solomic.progress import Progress, silent
from solomic.store.status import Status
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.report.models import place_sections, position_sections
from solomic_app.gui.report.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Facts:
    name: str
    status: Status
    model: AnyModel
    verdict: Verdict
    findings: list[Finding]
    disagreements: list[Disagreement]
    model_sections: Callable[[Sheet], None]
    discovery: Discovery | None

    @classmethod
    def gather(cls, calibration: Calibration, progress: Progress = silent) -> "Facts":
        """Refused unless the model is up to date: its figures would describe other takes."""
        status, model, verdict = calibration.status, calibration.model, calibration.verdict(progress)
        if isinstance(model, Model):
            sections = partial(position_sections, model=model, inspection=Inspection.of_model(calibration, model))
        else:
            sections = partial(place_sections, model=model, status=status)
        return cls(
            calibration.path.name,
            status,
            model,
            verdict,
            calibration.audit(),
            calibration.disagreements(),
            sections,
            calibration.discovery,
        )
