"""Finds takes whose sound contradicts their label."""

from solomic.method.audit.case import Case, Finding
from solomic.method.audit.shifts import shifted_runs
from solomic.method.audit.singles import single_labels
from solomic.method.model import Model
from solomic.method.threads import single_threaded
from solomic.method.training_set import TrainingSet
from solomic.progress import Progress, between, silent

__all__ = ["Finding", "audit"]

_WILD_STEPS, _SLIP_STEPS = 1.6, 0.6


@single_threaded()
def audit(model: Model, data: TrainingSet, progress: Progress = silent) -> list[Finding]:
    if not model.field or not model.confidence or data.labelled.sum() < len(data) / 2:
        return []
    progress("Checking labels", 0)
    case = Case(model.field, data)
    # Wild labels go first, since they would pass for the start of a run; a run's takes would each pass for a slip.
    findings = [
        *single_labels(case, model.confidence, _WILD_STEPS, between(progress, 0, 0.5)),
        *shifted_runs(case),
        *single_labels(case, model.confidence, _SLIP_STEPS, between(progress, 0.5, 1)),
    ]
    return sorted(findings, key=lambda finding: finding.take_ids)
