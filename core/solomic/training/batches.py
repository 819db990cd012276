"""Finds batches that contradict the rest: at the same positions, they sound different.

The largest batch is the reference. A model is trained on it alone and asked for takes of the other batches, as in
a morning check, so a change of temperature is no disagreement. Where batches cover different positions, nothing is
concluded from that.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.data.region import Region
from solomic.features.alignment import prepared
from solomic.features.channels import Channels
from solomic.features.sites import gather
from solomic.features.table import position_features, site_segments
from solomic.features.training_set import TrainingSet
from solomic.models.places.recogniser import Recogniser
from solomic.numerics import evenly, single_threaded
from solomic.progress import Progress, between, silent
from solomic.results.drift import Drift, Tolerance
from solomic.results.estimate import Estimate
from solomic.results.findings import Disagreement
from solomic.training.positions import MIN_POSITIONS, fit_localizer
from solomic.validation.audit.colour import colour_difference_db
from solomic.validation.findings import Cause
from solomic.validation.metrics import ENOUGH_ANSWERED
from solomic.validation.positions import Fitted

_FEWEST_ASKED, _MOST_ASKED, _CANDIDATES = 3, 12, 300
# Each reference costs about half a training.
_MOST_REFERENCES = 3
# In steps: a label this near to a calibrated position is that position.
_SAME_POSITION = 0.1
# With no more than this share of its takes answered, a batch is not recognised.
_LOST_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class _PositionReference:
    """One batch of positions, on which a localizer is trained when it is first needed."""

    data: TrainingSet  # of all batches, with exact positions only
    chosen: np.ndarray  # a flag for each take
    progress: Progress

    @cached_property
    def region(self) -> Region:
        return Region(self.data.space, gather(self.data.space, self.data.positions[self.chosen])[0])

    @cached_property
    def _trained(self) -> tuple[Channels, Fitted]:
        channels, data = prepared(self.data.select(self.chosen))
        return channels, fit_localizer(
            position_features(data, between(self.progress, 0, 0.3)), between(self.progress, 0.3, 1)
        )

    def compare(self, rows: np.ndarray) -> tuple[Cause, float] | bool:
        """How these takes differ. If they do not, whether they could be compared at all."""
        if len(self.region.positions) < MIN_POSITIONS:
            return False
        if drift := self._ask(rows):
            if drift.answered.mean() <= _LOST_SHARE:
                return Cause.UNRECOGNISED, 0.0
            allowed = Tolerance.of(self._trained[1].localizer, self._trained[1].validation, drift.scatter)
            if (offset := drift.offset_m or 0) > allowed.offset_m:
                return Cause.MOVED, offset
            if (error := float(np.median(drift.errors))) > allowed.error:
                return Cause.SHIFTED if drift.is_shift else Cause.MISPLACED, error
        if decibels := colour_difference_db(self.data, rows, np.flatnonzero(self.chosen), self.region):
            return Cause.COLOURED, decibels
        return drift is not None

    def _ask(self, rows: np.ndarray) -> Drift | None:
        """The answers to some of these takes, of those that the reference can be expected to find."""
        region, positions = self.region, self.data.positions
        rows = np.random.default_rng(0).permutation(rows)[:_CANDIDATES]
        nearest = region.own_points[[region.nearest(position, 1)[0] for position in positions[rows]]]
        steps = np.linalg.norm(region.points(positions[rows]) - nearest, axis=1) / region.step
        same = rows[steps <= _SAME_POSITION]
        inside = [row for row in rows[(steps > _SAME_POSITION) & (steps < 1)] if self._surrounds(positions[row])]
        if len(same) + len(inside) < _FEWEST_ASKED:
            return None
        tested = self._trained[1].validation
        known, asked = tested.recognised or (1, 1)
        if tested.defect or known < ENOUGH_ANSWERED * asked:
            return None
        rows = np.r_[same, inside * (tested.interpolates and tested.answered >= ENOUGH_ANSWERED)][:_MOST_ASKED].astype(
            int
        )
        return Drift(region.space, positions[rows], self._locate(rows)) if len(rows) >= _FEWEST_ASKED else None

    def _surrounds(self, position: np.ndarray) -> bool:
        """Whether a position lies within the reference, and has its value on each axis that it does not vary."""
        fixed = self.region.space.difference(position, self.region.positions[0])[~self.region.varying]
        return bool(np.allclose(fixed, 0, atol=1e-6)) and self.region.overhang(position) < 1e-3

    def _locate(self, rows: np.ndarray) -> list[Estimate]:
        channels, localizer = self._trained[0], self._trained[1].localizer
        takes = self.data.load(rows, localizer.layout.bins)
        return [Estimate.of_position(localizer.match(channels.select(spectra), self.data.rate)) for spectra in takes]


@dataclass(frozen=True, eq=False)
class _PlaceReference:
    """One batch of places, on which a recogniser is trained when it is first needed."""

    data: TrainingSet
    chosen: np.ndarray
    progress: Progress

    @cached_property
    def _trained(self) -> tuple[Channels, tuple[str, ...], Recogniser]:
        channels, data = prepared(self.data.select(self.chosen))
        names, site_of_take = data.named_sites()
        return channels, names, Recogniser.fit(site_segments(data, site_of_take, self.progress))

    def compare(self, rows: np.ndarray) -> tuple[Cause, float] | bool:
        """How these takes differ. If they do not, whether they could be compared at all.

        One place may be lost through a new posture or a wrong name, and all of them only through the microphone.
        """
        shared = np.isin(np.arange(len(self.data)), rows) & np.isin(self.data.places, self.data.places[self.chosen])
        if len(set(self.data.places[shared])) < 2:
            return False
        channels, names, recogniser = self._trained
        asked = self.data.select(shared).mapped(lambda _, spectra: channels.select(spectra))
        own_names, site_of_take = asked.named_sites()
        segments = site_segments(asked, site_of_take)
        known = [
            recogniser.scores(segments.spectra[segment]).llr[names.index(own_names[segments.sites[segment]])]
            for segment in evenly(len(segments), 5 * _MOST_ASKED)
        ]
        return True if np.quantile(known, 0.9) > recogniser.threshold else (Cause.UNRECOGNISED, 0.0)


@single_threaded()
def disagreements(data: TrainingSet, batches: np.ndarray, progress: Progress = silent) -> list[Disagreement]:
    """Find the batches that contradict the rest. `batches` has a number for each take.

    Of two sides in conflict, the smaller is named, or else the later.
    """
    exact = data.has_site
    numbers, counts = np.unique(batches[exact], return_counts=True)
    if len(numbers) < 2:
        return []
    sizes, labelled, batch_of = dict(zip(numbers.tolist(), counts, strict=True)), data.select(exact), batches[exact]
    sides = {number: [number] for number in sizes}  # those that agree share one list
    waiting = sorted(sizes, key=lambda number: -sizes[number])
    conflicts: list[tuple[int, int, Cause, float]] = []
    for turn in range(_MOST_REFERENCES):
        # A last batch that contradicts a larger one has no one left to take its side.
        if not waiting or (len(waiting) == 1 and any(waiting[0] == other for _, other, *_ in conflicts)):
            break
        first, share = waiting.pop(0), 0.5**turn
        reference = (_PlaceReference if data.space.is_places else _PositionReference)(
            labelled, batch_of == first, between(progress, 1 - share, 1 - share / 2)
        )
        for other in (number for number in sizes if number != first):
            progress("Comparing batches", 1 - share / 2)
            outcome = reference.compare(np.flatnonzero(batch_of == other))
            if isinstance(outcome, tuple):
                conflicts.append((first, other, *outcome))
            elif outcome and other in waiting:
                waiting.remove(other)
                sides[other] = sides[first]
                sides[first].append(other)

    def weight(number: int) -> tuple[int, int]:
        return sum(sizes[member] for member in sides[number]), -min(sides[number])

    named: dict[int, Disagreement] = {}
    for first, other, cause, amount in conflicts:
        loser, winner = sorted((first, other), key=weight)
        take_ids = tuple(data.ids[batches == loser].tolist())
        named.setdefault(loser, Disagreement(loser, winner, cause, amount, take_ids, data.space))
    return [named[number] for number in sorted(named)]
