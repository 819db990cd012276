"""Single takes with a wrong label."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from solomic.method.audit.case import Case, Finding
from solomic.method.field.confidence import Confidence
from solomic.method.field.field import Question
from solomic.method.field.search import Search
from solomic.method.gathering import gather
from solomic.progress import Progress


def single_labels(case: Case, confidence: Confidence, least_steps: float, progress: Progress) -> Iterator[Finding]:
    """Locate each suspect by the other takes. One found wrong no longer testifies against the rest."""
    suspects, space, bins = case.suspects(), case.region.space, case.field.layout.bins
    wanted = dict(zip(case.rows[suspects].tolist(), suspects.tolist(), strict=True))
    spectra = {wanted[row]: one for row, one in enumerate(case.data.read(bins)) if row in wanted}
    places, place_of = gather(space, case.labels)
    region = replace(case.region, positions=places)
    sums, counts = np.zeros((len(places), case.patterns.shape[1]), np.float32), np.bincount(place_of)
    np.add.at(sums, place_of, case.patterns)
    for done, take in enumerate(suspects):
        progress("Checking labels", done / len(suspects))
        sums[place_of[take]] -= case.patterns[take]
        counts[place_of[take]] -= 1
        field = replace(case.field, region=region, patterns=sums / np.maximum(counts, 1, dtype=np.float32)[:, None])
        match = Search(field, Question(field, spectra[take], field.rate), np.flatnonzero(counts == 0)).best()
        heard = _tidy(case, match.position)
        off = np.abs(space.difference(match.position, case.labels[take]))
        wrong = (
            off > np.maximum(least_steps * case.region.steps, 2 * confidence.half_widths(field, match)) + 1e-9
        ).any()
        misfits = case.misfit(np.array([take, take]), np.array([case.labels[take], heard]), case.witnesses).sum(1)
        if wrong and confidence.doubt(field, match) is None and misfits[1] < 0.8 * misfits[0]:
            label, sound = space.format(case.labels[take]), space.format(heard)
            message = f"Take {case.ids[take]} is labelled {label}, sounds like {sound}."
            case.labels[take] = heard
            yield Finding(message, (int(case.ids[take]),), (tuple(heard.tolist()),))
        else:
            sums[place_of[take]] += case.patterns[take]
            counts[place_of[take]] += 1


def _tidy(case: Case, position: np.ndarray) -> np.ndarray:
    """The label that was probably meant: a whole number of steps from the nearest calibrated position."""
    region = case.region
    nearest = region.positions[region.nearest(position, 1)[0]]
    offset = region.space.difference(position, nearest)
    steps = np.where(region.varying, region.steps, 1)
    whole = np.round(offset / steps) * steps
    tidy = np.where(np.abs(offset - whole) <= 0.35 * steps, whole, np.round(offset / steps, 1) * steps)
    return nearest if not tidy.any() else region.as_labelled(nearest + tidy).round(6)
