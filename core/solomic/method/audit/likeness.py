"""What an audit works on.

Two takes are alike to a degree that falls with their distance. A wrong label breaks that rule against many other
takes at once, and the right one restores it.
"""

from dataclasses import dataclass

import numpy as np

from solomic.method.coordinates.localizer import CoordinateLocalizer
from solomic.method.gp import ripple_correlation
from solomic.method.training_set import TrainingSet
from solomic.space import Position

_MOST_SUSPECTS = 80
_MOST_REFERENCES = 2500


@dataclass(frozen=True)
class Finding:
    """One wrong label, or a run of them after a skipped step, with the correction."""

    message: str
    take_ids: tuple[int, ...]
    positions: tuple[Position, ...]  # what each of those takes should be labelled


class LabelAudit:
    """The labelled takes, how alike they sound, and their labels as corrected so far."""

    def __init__(self, localizer: CoordinateLocalizer, data: TrainingSet) -> None:
        self.localizer, self.data, self.region = localizer, data, localizer.region
        self.rows = np.flatnonzero(~np.isnan(data.exact_positions).any(1))
        self.ids, self.labels, self.pass_of = data.ids[self.rows], data.positions[self.rows], data.passes[self.rows]
        self.passes = [np.flatnonzero(self.pass_of == number) for number in np.unique(self.pass_of)]
        self._unit = self._shared_features()
        self.references = np.sort(np.random.default_rng(0).permutation(len(self.rows))[:_MOST_REFERENCES])
        self.learn_rule()

    def _shared_features(self) -> np.ndarray:
        """Of unit length, in the blocks that neighbours share. Higher ones would mostly show drift in temperature."""
        layout, field = self.localizer.layout, self.localizer.field
        blocks, chosen = field.blocks, np.median(field.process.nugget, axis=0) < 1
        if not field.process.local:
            shared = ripple_correlation(self.region.step / field.process.length[0]) > 0.4
            chosen = blocks.echoes & (shared | (blocks.hertz < 700))
        columns = blocks.select(chosen | ~chosen.any()).columns
        part = np.array([layout.features(spectra)[columns] for spectra in self.data.load(self.rows, layout.bins)])
        part -= part.mean(0)
        return part / (np.linalg.norm(part, axis=1, keepdims=True) + 1e-20)

    def likeness(self, takes: np.ndarray, others: np.ndarray) -> np.ndarray:
        return self._unit[takes] @ self._unit[others].T

    def sound_like_one_place(self, take: int, other: int) -> bool:
        """Rather than like neighbours."""
        return bool(self._unit[take] @ self._unit[other] > np.interp([0, 2], *self._rule).mean())

    def apart(self, positions: np.ndarray, others: np.ndarray) -> np.ndarray:
        """In half steps, up to a distance at which nothing is shared."""
        a, b = self.region.points(positions), self.region.points(self.labels[others])
        squares = np.square(a).sum(1)[:, None] + np.square(b).sum(1) - 2 * a @ b.T
        return np.minimum(2 * np.sqrt(np.maximum(squares, 0)) / self.region.step, 40).astype(np.float32)

    def learn_rule(self) -> None:
        sample = self.references[:: max(1, len(self.references) // 400)]
        apart = self.apart(self.labels[sample], self.references)
        # A shifted pass still agrees with itself, so pairs from one pass teach the rule wherever there are any.
        other = (sample[:, None] != self.references) & (
            (self.pass_of[sample, None] == self.pass_of[self.references]) | (apart < 0.5)
        )
        other = other if (other & (apart >= 0.5)).any() else sample[:, None] != self.references
        apart = apart[other]
        alike = self.likeness(sample, self.references)[other]
        rings = apart.round()
        members = [rings == ring for ring in np.unique(rings) if (rings == ring).sum() >= 6] or [rings >= 0]
        rule = np.array([(np.median(apart[ring]), np.median(alike[ring])) for ring in members]).T
        if rule[0, 0] < 0.5:
            rule[1, 0] = np.quantile(alike[members[0]], 0.75)
        self._rule = rule if rule[0, 0] < 0.5 else np.c_[[0, 1], rule]
        near = apart <= max(6.5, rule[0, 0])
        self.usual = max(float(np.median(np.square(alike - np.interp(apart, *self._rule))[near])) / 0.45, 1e-4)

    def misfit(self, takes: np.ndarray, positions: np.ndarray, others: np.ndarray) -> np.ndarray:
        """(takes, others): the squared break of the rule, were those takes at these positions."""
        alike = self.likeness(takes, others)
        return np.square(alike - np.interp(self.apart(positions, others), *self._rule)) * (takes[:, None] != others)

    def suspects(self) -> np.ndarray:
        """The takes that break the rule most, the worst first."""
        batches = np.array_split(np.arange(len(self.rows)), -(-len(self.rows) // 500))
        misfits = np.concatenate([self.misfit(batch, self.labels[batch], self.references).sum(1) for batch in batches])
        worst = np.argsort(-misfits)[:_MOST_SUSPECTS]
        return worst[misfits[worst] > 1.3 * np.median(misfits)]
