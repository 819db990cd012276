"""Finds takes whose sound contradicts their label."""

import numpy as np

from solomic.method.audit.likeness import Finding, LabelAudit
from solomic.method.audit.shifts import shifted_runs
from solomic.method.audit.singles import single_labels
from solomic.method.model import Model
from solomic.method.numerics import single_threaded
from solomic.method.training import prepared
from solomic.method.training_set import TrainingSet
from solomic.progress import Progress, between, silent

__all__ = ["Finding", "audit", "obstacle"]

_WILD_STEPS, _SLIP_STEPS = 1.6, 0.6


def obstacle(model: Model, data: TrainingSet) -> str | None:
    """Why the labels cannot be checked, or None."""
    if not model.localizer or len(model.localizer.region.positions) > data.labelled.sum():
        return "Too few takes have labels to hold them against each other. Label more of them."
    tested = model.localizer.measured
    if tested.fault:
        return tested.fault.value
    labelled = data.exact_positions[~np.isnan(data.exact_positions).any(1)]
    if not tested.interpolates and len(labelled) < 2 * len(model.localizer.region.positions):
        return (
            "The positions are too far apart to vouch for each other. A second take at each would let them be checked."
        )
    return None


@single_threaded()
def audit(model: Model, data: TrainingSet, progress: Progress = silent) -> list[Finding]:
    """Empty if the labels are right, and also if there is an `obstacle`."""
    if obstacle(model, data) or not model.localizer:
        return []
    progress("Checking labels", 0)
    labels = LabelAudit(model.localizer, prepared(data)[1])
    # Wild labels go first, since they would pass for the start of a run; a run's takes would each pass for a slip.
    findings = [
        *single_labels(labels, _WILD_STEPS, between(progress, 0, 0.5)),
        *shifted_runs(labels),
        *single_labels(labels, _SLIP_STEPS, between(progress, 0.5, 1)),
    ]
    return sorted(findings, key=lambda finding: finding.take_ids)
