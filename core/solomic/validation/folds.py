"""Removes positions with all their takes, and locates about a second of each again."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.features.cepstrum import log_power
from solomic.models.estimate import Rejection
from solomic.models.positions.checks import PositionMatch
from solomic.models.positions.interval import FEWEST_ANSWERS, ErrorModel
from solomic.models.positions.localizer import Localizer
from solomic.models.survey import Probe, Survey
from solomic.numerics import distances, evenly, rms
from solomic.progress import Progress
from solomic.validation.metrics import ENOUGH_ANSWERED, Fault, Validation

_WORTHWHILE = 0.8
# In nats. More is no chance: the label is wrong.
_HIGHEST_CHANCE = 15.0
# From 100 Hz to 8 kHz.
_BASELINE_BINS = slice(20, 1600)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The arrays have a row for each of the survey's probes."""

    survey: Survey
    matches: list[PositionMatch]

    @classmethod
    def measure(cls, localizer_for: Callable[[Probe], Localizer], survey: Survey, progress: Progress) -> "HeldOut":
        matches = []
        for done, probe in enumerate(survey.probes):
            progress("Holding out positions", done / len(survey.probes))
            localizer = localizer_for(probe)
            matches.append(localizer.match(probe.spectra, localizer.rate, probe.held_out))
        return cls(survey, matches)

    @cached_property
    def truths(self) -> np.ndarray:
        return self.survey.region.positions[[probe.position for probe in self.survey.probes]]

    @cached_property
    def on_boundary(self) -> np.ndarray:
        """Finding these again is extrapolation."""
        probes = zip(self.truths, self.survey.probes, strict=True)
        return np.array([self.survey.region.overhang(truth, probe.held_out) > 1e-3 for truth, probe in probes])

    @cached_property
    def inside(self) -> np.ndarray:
        """The probes that the figures are of."""
        return self.on_boundary if self.on_boundary.all() else ~self.on_boundary

    @cached_property
    def answered(self) -> np.ndarray:
        return np.array([match.rejection is None for match in self.matches])

    @cached_property
    def errors(self) -> np.ndarray:
        """Of two directions the nearer counts. The guess behind an unknown is kept within the region."""
        region = self.survey.region
        guesses = region.unwrap(np.array([match.position for match in self.matches]))
        believed = np.where(self.answered[:, None], guesses, np.clip(guesses, *region.bounds))
        mirrors = [
            guess if one.mirror is None else one.mirror for guess, one in zip(believed, self.matches, strict=True)
        ]
        return region.space.distance(np.array([believed, mirrors]), self.truths).min(0)

    @cached_property
    def spreads(self) -> np.ndarray:
        """On a regular grid a position lies in the very middle of its gap, where a vague estimate lands by luck."""
        region, peaks = self.survey.region, [match.peak for match in self.matches]
        spreads = [region.space.distance(peak.position + peak.spread, peak.position) for peak in peaks]
        return np.minimum(spreads, max(region.spacing, rms(self.errors)))

    @cached_property
    def counted(self) -> np.ndarray:
        """The answers, or all guesses where the answers are too few to tell an error."""
        answers = self.inside & self.answered
        return answers if answers.sum() >= min(FEWEST_ANSWERS, ENOUGH_ANSWERED * self.inside.sum()) else self.inside

    @property
    def rmse(self) -> float:
        return max(rms(self.errors[self.counted]), rms(self.spreads[self.counted]))

    @property
    def interpolates(self) -> bool:
        """Whether sources between the positions can expect an answer. Their gap is half of a held-out one's."""
        errors = np.where(self.answered, self.errors, 2 * np.maximum(self.errors, self.spreads))
        found = errors < 0.6 * self.survey.region.spacing
        is_noisy = self.beats_chance and self.answered[self.inside].mean() >= ENOUGH_ANSWERED
        return bool(found[self.inside].mean() >= 0.5 or is_noisy)

    @property
    def beats_chance(self) -> bool:
        """Whether the guesses are much nearer to their own positions than to any."""
        anywhere = np.median(self.survey.region.space.distance(self.truths[:, None], self.truths))
        return bool(self.inside.sum() >= FEWEST_ANSWERS and np.median(self.errors[self.inside]) < anywhere / 4)

    @property
    def chance_evidence(self) -> float:
        """What far-off guesses reached. Positions at one distance from the microphone share their first echoes."""
        wrong = [
            match.support.total
            for match, error in zip(self.matches, self.errors, strict=True)
            if error > self.survey.region.spacing and match.rejection in (None, Rejection.WEAK, Rejection.AMBIGUOUS)
        ]
        return float(np.quantile(np.minimum(wrong, _HIGHEST_CHANCE), 0.8)) if len(wrong) >= FEWEST_ANSWERS else 0.0

    def is_better_than(self, other: "HeldOut") -> bool:
        """By the typical ratio of the errors, which one blunder cannot decide."""
        own, others = (np.maximum(one.errors, one.spreads) + 1e-12 for one in (self, other))
        return bool(np.log(np.clip((own / others)[self.inside], 0.1, 10)).mean() < np.log(_WORTHWHILE))

    def error_model(self) -> ErrorModel:
        region = self.survey.region
        # Of two directions, the first may be the wrong one, which tells nothing of the interval.
        apart = region.space.distance([match.position for match in self.matches], self.truths)
        used = np.flatnonzero(self.inside & self.answered & (apart < 2 * region.spacing))
        errors = [np.abs(region.space.difference(self.matches[row].position, self.truths[row])) for row in used]
        spreads = [self.matches[row].support.widening * self.matches[row].peak.spread for row in used]
        model = ErrorModel.fit(region, np.array(errors), np.array(spreads), self.matches[0].metres_per_point)
        return model.with_floor(self.survey.label_error * region.varying / np.sqrt(region.varying.sum()))

    def validation(self, fault: Fault | None) -> Validation:
        survey, region = self.survey, self.survey.region
        sample = region.positions[evenly(len(region.positions), 300)]
        return Validation(
            space=region.space,
            positions=self.truths,
            errors=self.errors,
            on_boundary=self.on_boundary,
            answered=0.0 if fault else float(self.answered[self.inside].mean()),
            rmse=float(np.hypot(self.rmse, survey.label_error)),
            counts_guesses=not self.answered[self.counted].all(),
            boundary_rmse=rms(self.errors[self.on_boundary]) if self.on_boundary.any() else None,
            neighbours_rmse=float(np.hypot(rms(self._baseline_errors()[self.inside]), survey.label_error)),
            chance_rmse=rms(region.space.distance(sample[:, None], sample)) / 2**0.5,
            label_error=survey.label_error,
            spacing=region.spacing,
            interpolates=self.interpolates and not fault,
            in_motion=2 * sum(len(probe.held_out) > 1 for probe in survey.probes) > len(survey.probes),
            fault=fault,
        )

    def _baseline_errors(self) -> np.ndarray:
        """Of the plainest estimator: the positions with the nearest log spectra, weighted by inverse distance."""
        survey, region = self.survey, self.survey.region
        heard = np.array([log_power(probe.spectra.power) for probe in survey.probes])
        rows = (logs[..., _BASELINE_BINS].reshape(len(logs), -1) for logs in (heard, survey.log_spectra))
        apart = distances(*(logs - logs.mean(1, keepdims=True) for logs in rows))
        for row, probe in enumerate(survey.probes):
            apart[row, list(probe.held_out)] = np.inf
        near = np.argsort(apart, axis=1)[:, : len(region.space) + 1]
        guesses = region.space.mean(region.positions[near], 1 / (np.take_along_axis(apart, near, 1) + 1e-9))
        return region.space.distance(guesses, self.truths)
