"""Single takes with a wrong label."""

from collections.abc import Iterator

import numpy as np

from solomic.method.audit.likeness import Finding, LabelAudit
from solomic.progress import Progress


def single_labels(audit: LabelAudit, least_steps: float, progress: Progress) -> Iterator[Finding]:
    """Locate each suspect without the position that its label names."""
    localizer, region, space = audit.localizer, audit.region, audit.region.space
    suspects = audit.suspects()
    for done, (take, spectra) in enumerate(
        zip(suspects, audit.data.load(audit.rows[suspects], localizer.layout.bins), strict=True)
    ):
        progress("Checking labels", done / len(suspects))
        labelled = int(region.nearest(audit.data.positions[audit.rows[take]], 1)[0])
        match = localizer.match(spectra, localizer.rate, [labelled])
        heard = _tidy(audit, match.position)
        off = np.abs(space.difference(match.position, audit.labels[take]))
        wrong = (off > np.maximum(least_steps * region.steps, 2 * match.half_widths) + 1e-9).any()
        misfits = audit.misfit(np.array([take, take]), np.array([audit.labels[take], heard]), audit.references).sum(1)
        if wrong and not match.rejection and misfits[1] < 0.8 * misfits[0]:
            label, sound = space.format(audit.labels[take]), space.format(heard)
            message = f"Take {audit.ids[take]} is labelled {label}, sounds like {sound}."
            audit.labels[take] = heard
            yield Finding(message, (int(audit.ids[take]),), (tuple(heard.tolist()),))


def _tidy(audit: LabelAudit, position: np.ndarray) -> np.ndarray:
    """The label that was probably meant: a whole number of steps from the nearest calibrated position."""
    region = audit.region
    nearest = region.positions[region.nearest(position, 1)[0]]
    offset = region.space.difference(position, nearest)
    steps = np.where(region.varying, region.steps, 1)
    whole = np.round(offset / steps) * steps
    tidy = np.where(np.abs(offset - whole) <= 0.35 * steps, whole, np.round(offset / steps, 1) * steps)
    return nearest if not tidy.any() else region.as_labelled(nearest + tidy).round(6)
