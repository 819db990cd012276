"""Finds takes whose sound contradicts their label.

Two takes are alike to a degree that falls with their distance. A wrong label breaks that rule against many other
takes at once, and the right one restores it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from solomic.method.field.confidence import Confidence
from solomic.method.field.field import Field, Question
from solomic.method.field.process import correlation
from solomic.method.field.search import Search
from solomic.method.field.survey import take_pattern
from solomic.method.model import Model
from solomic.method.training_set import TrainingSet
from solomic.progress import Progress, silent
from solomic.space import Position

_MOST_SUSPECTS = 80
_MOST_WITNESSES = 2500
_SHORTEST_RUN = 3
# A correction must remove this share of the misfit that it touches, and this many times the usual squared residual.
_CURED_SHARE = 0.5
_SIGNIFICANCE = 40


@dataclass(frozen=True)
class Finding:
    """One wrong label, or a run of them after a skipped step, with the correction."""

    message: str
    take_ids: tuple[int, ...]
    positions: tuple[Position, ...]  # what each of those takes should be labelled


def audit(model: Model, data: TrainingSet, progress: Progress = silent) -> list[Finding]:
    if not model.field or not model.confidence or data.labelled.sum() < len(data) / 2:
        return []
    progress("Checking labels", 0)
    case = _Case(model.field, data)
    findings = []
    while len(findings) < len(case.passes) and (run := case.best_run()):
        progress("Checking labels", 0.3)
        findings.append(case.correct_run(*run))
    findings += _single_labels(case, model.confidence, progress)
    return sorted(findings, key=lambda finding: finding.take_ids)


class _Case:
    """The labelled takes, how alike they sound, and their labels as corrected so far."""

    def __init__(self, field: Field, data: TrainingSet) -> None:
        self.field, self.data, self.region = field, data, field.region
        self.rows = np.flatnonzero(data.labelled)
        self.ids, self.labels, self.pass_of = data.ids[self.rows], data.positions[self.rows], data.passes[self.rows]
        self.passes = [np.flatnonzero(self.pass_of == number) for number in np.unique(self.pass_of)]
        spectra = data.read(field.layout.bins)
        self.patterns = np.array([take_pattern(field.layout, one) for one in spectra])[self.rows] - field.mean
        self._unit = self._telling_part()
        self.witnesses = np.sort(np.random.default_rng(0).permutation(len(self.rows))[:_MOST_WITNESSES])
        self._learn_rule()

    def _telling_part(self) -> np.ndarray:
        """The cells that neighbours share. Higher ones would mostly show the day's drift in temperature."""
        layout, process = self.field.layout, self.field.process
        shared = (correlation(self.region.step / process.length) > 0.4) | (layout.hertz < 700)
        cells = process.nugget < 1 if self.field.dry else layout.echoes & shared
        part = self.patterns[:, layout.per_coefficient(cells | ~cells.any())]
        return part / (np.linalg.norm(part, axis=1, keepdims=True) + 1e-20)

    def _apart(self, positions: np.ndarray, others: np.ndarray) -> np.ndarray:
        """In half steps, up to a distance at which nothing is shared."""
        a, b = self.region.points(positions), self.region.points(self.labels[others])
        squares = np.square(a).sum(1)[:, None] + np.square(b).sum(1) - 2 * a @ b.T
        return np.minimum(2 * np.sqrt(np.maximum(squares, 0)) / self.region.step, 40).astype(np.float32)

    def _learn_rule(self) -> None:
        sample = self.witnesses[:: max(1, len(self.witnesses) // 400)]
        other = sample[:, None] != self.witnesses
        apart = self._apart(self.labels[sample], self.witnesses)[other]
        alike = (self._unit[sample] @ self._unit[self.witnesses].T)[other]
        rings = apart.round()
        members = [rings == ring for ring in np.unique(rings) if (rings == ring).sum() >= 6] or [rings >= 0]
        rule = np.array([(np.median(apart[ring]), np.median(alike[ring])) for ring in members]).T
        self._rule = rule if rule[0, 0] < 0.5 else np.c_[[0, 1], rule]
        near = apart <= max(6.5, rule[0, 0])
        self.usual = max(float(np.median(np.square(alike - np.interp(apart, *self._rule))[near])) / 0.45, 1e-4)

    def misfit(self, takes: np.ndarray, positions: np.ndarray, others: np.ndarray) -> np.ndarray:
        """(takes, others): the squared break of the rule, were those takes at these positions."""
        alike = self._unit[takes] @ self._unit[others].T
        return np.square(alike - np.interp(self._apart(positions, others), *self._rule)) * (takes[:, None] != others)

    def best_run(self) -> tuple[np.ndarray, np.ndarray, int] | None:
        """The stretch of a pass that gains most from a shift by one stop, with its new labels and the direction."""
        best, best_gain = None, _SIGNIFICANCE * self.usual
        for takes in (takes for takes in self.passes if len(takes) > _SHORTEST_RUN):
            outside = np.setdiff1d(self.witnesses, takes)
            if not len(outside) and (self.field.dry or len(takes) > _MOST_WITNESSES):
                continue  # Only one pass, and no even pace of change to hold it against.
            others = np.r_[takes, outside]
            now = self.misfit(takes, self.labels[takes], others)
            for direction in (1, -1):
                shifted = self._shifted(takes, direction)
                then = self.misfit(takes, shifted, others)
                start, stop = _best_stretch(now - then, to_the_end=not len(outside))
                against = np.r_[:start, stop : len(others)]
                close = self._apart(self.labels[takes[start:stop]], others[against]) <= 4.5
                before, after = (misfit[start:stop, against] for misfit in (now, then))
                gain = float((before - after).sum())
                if gain > best_gain and after[close].sum() < (1 - _CURED_SHARE) * before[close].sum():
                    best, best_gain = (takes[start:stop], shifted[start:stop], direction), gain
        return best

    def _shifted(self, takes: np.ndarray, direction: int) -> np.ndarray:
        """Each take's label, had the source been one stop ahead or behind."""
        labels = self.labels[takes]
        moves = self.region.space.difference(labels[1:], labels[:-1])
        if self.region.varying.sum() == 1:
            return self.region.as_labelled(labels + direction * np.median(moves, axis=0)).round(9)
        return (
            np.r_[labels[1:], labels[-1:] + moves[-1]] if direction > 0 else np.r_[labels[:1] - moves[0], labels[:-1]]
        )

    def correct_run(self, takes: np.ndarray, labels: np.ndarray, direction: int) -> Finding:
        show = self.region.space.format
        message = (
            f"A step seems to have been {'skipped' if direction > 0 else 'repeated'} in pass {self.pass_of[takes[0]]}: "
            f"take {self.ids[takes[0]]} is labelled {show(self.labels[takes[0]])}, sounds like {show(labels[0])}, "
            f"and the next {len(takes) - 1} takes are shifted alike."
        )
        self.labels[takes] = labels
        self._learn_rule()
        return Finding(message, tuple(self.ids[takes].tolist()), tuple(map(tuple, labels.tolist())))

    def suspects(self) -> np.ndarray:
        """The takes that break the rule most, the worst first."""
        batches = np.array_split(np.arange(len(self.rows)), -(-len(self.rows) // 500))
        misfits = np.concatenate([self.misfit(batch, self.labels[batch], self.witnesses).sum(1) for batch in batches])
        worst = np.argsort(-misfits)[:_MOST_SUSPECTS]
        return worst[misfits[worst] > 1.3 * np.median(misfits)]


def _best_stretch(gains: np.ndarray, to_the_end: bool) -> tuple[int, int]:
    """The rows whose gains, against every take outside them, sum highest. The first columns are the rows' takes."""
    count = len(gains)
    rows = np.r_[0, gains.sum(1).cumsum()]
    block = np.pad(gains[:, :count].cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    within = np.diag(block)[:, None] + np.diag(block) - block - block.T
    allowed = np.triu(np.ones((count + 1, count + 1), bool), _SHORTEST_RUN)
    allowed[:, : count * to_the_end] = False
    start, stop = np.unravel_index(np.where(allowed, rows - rows[:, None] - within, -np.inf).argmax(), allowed.shape)
    return int(start), int(stop)


def _single_labels(case: _Case, confidence: Confidence, progress: Progress) -> Iterator[Finding]:
    """Locate each suspect by the other takes. One found wrong no longer testifies against the rest."""
    suspects, space, bins = case.suspects(), case.region.space, case.field.layout.bins
    wanted = dict(zip(case.rows[suspects].tolist(), suspects.tolist(), strict=True))
    spectra = {wanted[row]: one for row, one in enumerate(case.data.read(bins)) if row in wanted}
    places, place_of = space.group(case.labels)
    region = replace(case.region, positions=places)
    sums, counts = np.zeros((len(places), case.patterns.shape[1]), np.float32), np.bincount(place_of)
    np.add.at(sums, place_of, case.patterns)
    for done, take in enumerate(suspects):
        progress("Checking labels", 0.5 + 0.5 * done / len(suspects))
        sums[place_of[take]] -= case.patterns[take]
        counts[place_of[take]] -= 1
        field = replace(case.field, region=region, patterns=sums / np.maximum(counts, 1, dtype=np.float32)[:, None])
        match = Search(field, Question(field, spectra[take], field.rate), np.flatnonzero(counts == 0)).best()
        heard = _tidy(case, match.position)
        off = np.abs(space.difference(match.position, case.labels[take]))
        wrong = (off > np.maximum(0.6 * case.region.steps, 2 * confidence.half_widths(match)) + 1e-9).any()
        misfits = case.misfit(np.array([take, take]), np.array([case.labels[take], heard]), case.witnesses).sum(1)
        if wrong and confidence.doubt(field, match) is None and misfits[1] < 0.8 * misfits[0]:
            message = f"Take {case.ids[take]} is labelled {space.format(case.labels[take])}, sounds like {space.format(heard)}."
            case.labels[take] = heard
            yield Finding(message, (int(case.ids[take]),), (tuple(heard.tolist()),))
        else:
            sums[place_of[take]] += case.patterns[take]
            counts[place_of[take]] += 1


def _tidy(case: _Case, position: np.ndarray) -> np.ndarray:
    """The label that was probably meant: a whole number of steps from the nearest calibrated position."""
    region = case.region
    nearest = region.positions[region.nearest(position, 1)[0]]
    offset = region.space.difference(position, nearest)
    steps = np.where(region.varying, region.steps, 1)
    whole = np.round(offset / steps) * steps
    tidy = np.where(np.abs(offset - whole) <= 0.35 * steps, whole, np.round(offset / steps, 1) * steps)
    return nearest if not tidy.any() else region.as_labelled(nearest + tidy).round(6)
