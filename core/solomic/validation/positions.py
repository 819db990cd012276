"""Tests a localizer on held-out positions: each is removed with all its takes, and a second of it is located."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.features.cepstrum import log_power
from solomic.features.position_features import PositionFeatures
from solomic.models.positions.checks import PositionMatch
from solomic.models.positions.interval import FEWEST_ANSWERS, ErrorModel
from solomic.models.positions.localizer import Localizer
from solomic.models.rejection import Rejection
from solomic.numerics import distances, evenly, rms
from solomic.progress import Progress
from solomic.validation.holdout import cross_validate
from solomic.validation.metrics import ENOUGH_ANSWERED, CalibrationDefect, Validation

_WORTHWHILE = 0.8
# In nats. More is no chance: the label is wrong.
_HIGHEST_CHANCE = 15.0
# So many answers give their RMS error to about a sixth.
_ENOUGH_TO_MEASURE = 20
# From 100 Hz to 8 kHz.
_BASELINE_BINS = slice(20, 1600)


@dataclass(frozen=True, eq=False)
class Fitted:
    """A localizer with its held-out figures and the features that it was fitted to, as the audits need it."""

    localizer: Localizer
    validation: Validation
    training: PositionFeatures
    disturbed: tuple[int, ...]  # the positions at which something else was sounding


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The matches of the test queries, and the figures that follow. The arrays have a row for each query."""

    training: PositionFeatures
    matches: list[PositionMatch]

    @classmethod
    def measure(
        cls, localizer_for: Callable[[int], Localizer], training: PositionFeatures, progress: Progress
    ) -> "HeldOut":
        """Locate each test query with the localizer that `localizer_for` gives for its number."""
        matches = cross_validate(localizer_for, training.queries, training.folds, training.data.rate, progress)
        return cls(training, matches)

    @cached_property
    def truths(self) -> np.ndarray:
        return self.training.region.positions[self.training.folds.asked]

    @cached_property
    def on_boundary(self) -> np.ndarray:
        """Flags the queries that lie outside the positions left to them, so that finding them is extrapolation."""
        region, folds = self.training.region, self.training.folds
        return np.array([region.overhang(truth, folds.held_out(row)) > 1e-3 for row, truth in enumerate(self.truths)])

    @cached_property
    def inside(self) -> np.ndarray:
        """Flags the queries that the figures are of: those inside the boundary, or all if there are none."""
        return self.on_boundary if self.on_boundary.all() else ~self.on_boundary

    @cached_property
    def answered(self) -> np.ndarray:
        return np.array([match.rejection is None for match in self.matches])

    @cached_property
    def errors(self) -> np.ndarray:
        """Each guess's distance from the truth.

        Of two directions the nearer counts. The guess behind an unknown is kept within the region.
        """
        region = self.training.region
        guesses = region.unwrap(np.array([match.position for match in self.matches]))
        believed = np.where(self.answered[:, None], guesses, np.clip(guesses, *region.bounds))
        mirrors = [
            guess if one.mirror is None else one.mirror for guess, one in zip(believed, self.matches, strict=True)
        ]
        return region.space.distance(np.array([believed, mirrors]), self.truths).min(0)

    @cached_property
    def spreads(self) -> np.ndarray:
        """Each posterior's spread, as a distance: a lower bound on the error.

        On a regular grid a position lies in the very middle of its gap, where a vague estimate lands by luck.
        """
        region, peaks = self.training.region, [match.peak for match in self.matches]
        spreads = [region.space.distance(peak.position + peak.spread, peak.position) for peak in peaks]
        return np.minimum(spreads, max(region.spacing, rms(self.errors)))

    @cached_property
    def counted(self) -> np.ndarray:
        """Flags the answers, or all guesses where the answers are too few to tell an error."""
        answers = self.inside & self.answered
        return answers if answers.sum() >= min(FEWEST_ANSWERS, ENOUGH_ANSWERED * self.inside.sum()) else self.inside

    @property
    def rmse(self) -> float:
        """The RMS error of what is counted, and no less than the RMS of its `spreads` where luck may have helped.

        An envelope varies smoothly across the gap, so there many answers measure the error by themselves.
        """
        errors, spreads = rms(self.errors[self.counted]), rms(self.spreads[self.counted])
        is_measured = self.matches[0].offset_m is None and (self.counted & self.answered).sum() >= _ENOUGH_TO_MEASURE
        return errors if is_measured else max(errors, spreads)

    @property
    def interpolates(self) -> bool:
        """Whether sources between the positions can expect an answer. Their gap is half of a held-out one's."""
        errors = np.where(self.answered, self.errors, 2 * np.maximum(self.errors, self.spreads))
        found = errors < 0.6 * self.training.region.spacing
        is_noisy = self.beats_chance and self.answered[self.inside].mean() >= ENOUGH_ANSWERED
        return bool(found[self.inside].mean() >= 0.5 or is_noisy)

    @property
    def beats_chance(self) -> bool:
        """Whether the guesses are much nearer to their own positions than to any."""
        anywhere = np.median(self.training.region.space.distance(self.truths[:, None], self.truths))
        return bool(self.inside.sum() >= FEWEST_ANSWERS and np.median(self.errors[self.inside]) < anywhere / 4)

    @property
    def chance_llr(self) -> float:
        """The LLR that far-off guesses reached. Positions at one distance from the microphone share first echoes."""
        wrong = [
            match.support.total
            for match, error in zip(self.matches, self.errors, strict=True)
            if error > self.training.region.spacing and match.rejection in (None, Rejection.WEAK, Rejection.AMBIGUOUS)
        ]
        return float(np.quantile(np.minimum(wrong, _HIGHEST_CHANCE), 0.8)) if len(wrong) >= FEWEST_ANSWERS else 0.0

    def is_better_than(self, other: "HeldOut") -> bool:
        """Whether these errors are clearly smaller, by their typical ratio, which one blunder cannot decide."""
        own, others = (np.maximum(one.errors, one.spreads) + 1e-12 for one in (self, other))
        return bool(np.log(np.clip((own / others)[self.inside], 0.1, 10)).mean() < np.log(_WORTHWHILE))

    def error_model(self) -> ErrorModel:
        """Fit the 90% interval to the held-out errors."""
        region = self.training.region
        # Of two directions, the first may be the wrong one, which tells nothing of the interval.
        apart = region.space.distance([match.position for match in self.matches], self.truths)
        used = np.flatnonzero(self.inside & self.answered & (apart < 2 * region.spacing))
        errors = [np.abs(region.space.difference(self.matches[row].position, self.truths[row])) for row in used]
        spreads = [self.matches[row].support.widening * self.matches[row].peak.spread for row in used]
        model = ErrorModel.fit(region, np.array(errors), np.array(spreads), self.matches[0].metres_per_point)
        return model.with_floor(self.training.label_error * region.varying / np.sqrt(region.varying.sum()))

    def validation(self, defect: CalibrationDefect | None) -> Validation:
        """Sum up the test in the figures that are stored with the model."""
        training, region = self.training, self.training.region
        sample = region.positions[evenly(len(region.positions), 300)]
        return Validation(
            space=region.space,
            positions=self.truths,
            errors=self.errors,
            on_boundary=self.on_boundary,
            answered=0.0 if defect else float(self.answered[self.inside].mean()),
            rmse=float(np.hypot(self.rmse, training.label_error)),
            counts_guesses=not self.answered[self.counted].all(),
            boundary_rmse=rms(self.errors[self.on_boundary]) if self.on_boundary.any() else None,
            neighbours_rmse=float(np.hypot(rms(self._baseline_errors()[self.inside]), training.label_error)),
            chance_rmse=rms(region.space.distance(sample[:, None], sample)) / 2**0.5,
            label_error=training.label_error,
            spacing=region.spacing,
            interpolates=self.interpolates and not defect,
            in_motion=bool((training.folds.hidden.sum(1) > 1).mean() > 0.5),
            defect=defect,
        )

    def _baseline_errors(self) -> np.ndarray:
        """The errors of the plainest estimator: the nearest log spectra's positions, by inverse distance."""
        training, region = self.training, self.training.region
        observed = np.array([log_power(query.power) for query in training.queries])
        rows = (logs[..., _BASELINE_BINS].reshape(len(logs), -1) for logs in (observed, training.log_spectra))
        apart = distances(*(logs - logs.mean(1, keepdims=True) for logs in rows))
        apart[training.folds.hidden] = np.inf
        near = np.argsort(apart, axis=1)[:, : len(region.space) + 1]
        guesses = region.space.mean(region.positions[near], 1 / (np.take_along_axis(apart, near, 1) + 1e-9))
        return region.space.distance(guesses, self.truths)
