"""Finds single takes whose sound contradicts their position.

Two takes are alike to a degree that falls with their distance. A wrong label breaks that rule against many other
takes at once, and the right one restores it.
"""

from collections.abc import Iterator

import numpy as np

from solomic.features.training_set import TrainingSet
from solomic.models.gp import ripple_correlation
from solomic.numerics import distances
from solomic.progress import Progress
from solomic.validation.findings import Mislabel, Mistake, Obstacle
from solomic.validation.positions import Fitted

_MOST_SUSPECTS, _TRIED_LABELS = 80, 12
_MOST_REFERENCES = 2500


def obstacle(fitted: Fitted, data: TrainingSet) -> Obstacle | None:
    """Why the labels cannot be checked, or None if they can."""
    training, tested = fitted.training, fitted.validation
    if len(training.data) > data.labelled.sum():  # The localizer was fitted to inferred labels.
        return Obstacle.FEW_LABELS
    if tested.defect:
        return Obstacle.DEFECT
    if not tested.interpolates and len(training.data) < 2 * len(training.features):
        return Obstacle.FAR_APART
    return None


class LabelAudit:
    """The labelled takes, how alike they sound, and their labels as corrected so far."""

    def __init__(self, fitted: Fitted) -> None:
        self.localizer, self.data, self.region = fitted.localizer, fitted.training.data, fitted.localizer.region
        self.ids, self.labels, self.pass_of = self.data.ids, self.data.positions.copy(), self.data.passes
        self.passes = [np.flatnonzero(self.pass_of == number) for number in np.unique(self.pass_of)]
        self._unit = fitted.training.take_points(self._shared_columns())
        self.references = np.sort(np.random.default_rng(0).permutation(len(self.ids))[:_MOST_REFERENCES])
        self.learn_rule()

    def _shared_columns(self) -> np.ndarray:
        """The coefficients that neighbours share. Higher ones would mostly show drift in temperature."""
        subbands, lengths = self.localizer.field.subbands, self.localizer.field.lengths
        chosen = np.median(lengths.nugget, axis=0) < 1
        if not lengths.local:
            shared = ripple_correlation(self.region.step / lengths.length[0]) > 0.4
            chosen = subbands.echoes & (shared | (subbands.hertz < 700))
        return subbands.select(chosen | ~chosen.any()).columns

    def similarity(self, takes: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The correlation of some takes with others, as (takes, others)."""
        return self._unit[takes] @ self._unit[others].T

    def sound_like_one_place(self, take: int, other: int) -> bool:
        """Whether two takes sound more like one position than like neighbours."""
        return bool(self._unit[take] @ self._unit[other] > np.interp([0, 2], *self._rule).mean())

    def apart(self, positions: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The distance from positions to other takes' labels, in half steps, up to one at which nothing is shared."""
        apart = distances(self.region.points(positions), self.region.points(self.labels[others]))
        return np.minimum(2 * apart / self.region.step, 40).astype(np.float32)

    def learn_rule(self) -> None:
        """Learn how the similarity of two takes falls with their distance, and how far they usually stray from that."""
        sample = self.references[:: max(1, len(self.references) // 400)]
        apart = self.apart(self.labels[sample], self.references)
        # A shifted pass still agrees with itself, so pairs from one pass teach the rule wherever there are any.
        other = (sample[:, None] != self.references) & (
            (self.pass_of[sample, None] == self.pass_of[self.references]) | (apart < 0.5)
        )
        other = other if (other & (apart >= 0.5)).any() else sample[:, None] != self.references
        apart = apart[other]
        alike = self.similarity(sample, self.references)[other]
        rings = apart.round()
        members = [rings == ring for ring in np.unique(rings) if (rings == ring).sum() >= 6] or [rings >= 0]
        rule = np.array([(np.median(apart[ring]), np.median(alike[ring])) for ring in members]).T
        if rule[0, 0] < 0.5:
            rule[1, 0] = np.quantile(alike[members[0]], 0.75)
        self._rule = rule if rule[0, 0] < 0.5 else np.c_[[0, 1], rule]
        near = apart <= max(6.5, rule[0, 0])
        self.usual = max(float(np.median(np.square(alike - np.interp(apart, *self._rule))[near])) / 0.45, 1e-4)

    def misfit(self, takes: np.ndarray, positions: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The squared break of the rule, were these takes at these positions, as (takes, others)."""
        alike = self.similarity(takes, others)
        return np.square(alike - np.interp(self.apart(positions, others), *self._rule)) * (takes[:, None] != others)

    def suspects(self) -> np.ndarray:
        """The takes that break the rule most and would break it less elsewhere, the worst first."""
        batches = np.array_split(np.arange(len(self.ids)), -(-len(self.ids) // 500))
        misfits = np.concatenate([self.misfit(batch, self.labels[batch], self.references).sum(1) for batch in batches])
        worst = np.argsort(-misfits)[:_MOST_SUSPECTS]
        worst = worst[misfits[worst] > 1.3 * np.median(misfits)]
        return np.array([take for take in worst if self._least_misfit(take) < 0.9 * misfits[take]], int)

    def _least_misfit(self, take: int) -> float:
        """The take's least misfit under the label of one of the takes that sound most like it."""
        likest = self.references[np.argsort(-self.similarity(np.array([take]), self.references)[0])[:_TRIED_LABELS]]
        return float(self.misfit(np.full(len(likest), take), self.labels[likest], self.references).sum(1).min())


def single_labels(audit: LabelAudit, least_steps: float, progress: Progress) -> Iterator[Mislabel]:
    """Find the takes that are over `least_steps` from their label, and correct them in the audit.

    Each suspect is located without the position that its label names.
    """
    localizer, region, space = audit.localizer, audit.region, audit.region.space
    suspects = audit.suspects()
    for done, (take, spectra) in enumerate(
        zip(suspects, audit.data.load(suspects, localizer.layout.bins), strict=True)
    ):
        progress("Checking labels", done / len(suspects))
        labelled = int(region.nearest(audit.data.positions[take], 1)[0])
        match = localizer.match(spectra, localizer.rate, [labelled])
        observed = _tidy(audit, match.position)
        off = np.abs(space.difference(match.position, audit.labels[take]))
        wrong = (off > np.maximum(least_steps * region.steps, 2 * match.half_widths) + 1e-9).any()
        misfits = audit.misfit(np.array([take, take]), np.array([audit.labels[take], observed]), audit.references).sum(
            1
        )
        if wrong and not match.rejection and misfits[1] < 0.8 * misfits[0]:
            label, corrected = tuple(audit.labels[take].tolist()), tuple(observed.tolist())
            audit.labels[take] = observed
            yield Mislabel(Mistake.WRONG_POSITION, (int(audit.ids[take]),), label, (corrected,))


def _tidy(audit: LabelAudit, position: np.ndarray) -> np.ndarray:
    """The label that was probably meant: a whole number of steps from the nearest calibrated position."""
    region = audit.region
    nearest = region.positions[region.nearest(position, 1)[0]]
    offset = region.space.difference(position, nearest)
    steps = np.where(region.varying, region.steps, 1)
    whole = np.round(offset / steps) * steps
    tidy = np.where(np.abs(offset - whole) <= 0.35 * steps, whole, np.round(offset / steps, 1) * steps)
    return nearest if not tidy.any() else region.as_labelled(nearest + tidy).round(6)
