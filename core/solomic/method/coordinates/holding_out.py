"""Removes positions with all their takes, and locates about a second of each again."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.method.coordinates.interval import ErrorModel
from solomic.method.coordinates.localizer import CoordinateLocalizer
from solomic.method.coordinates.match import PositionMatch
from solomic.method.coordinates.survey import Probe, Survey
from solomic.method.coordinates.validation import ENOUGH_ANSWERED
from solomic.method.localizer import Rejection
from solomic.progress import Progress
from solomic.region import Region

_WORTHWHILE = 0.8
# In nats. More is no chance: the label is wrong.
_HIGHEST_CHANCE = 15.0


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The arrays have a row for each of the survey's probes."""

    region: Region
    truths: np.ndarray
    on_boundary: np.ndarray  # finding these again is extrapolation
    matches: list[PositionMatch]

    @classmethod
    def measure(
        cls, localizer_for: Callable[[Probe], CoordinateLocalizer], survey: Survey, progress: Progress
    ) -> "HeldOut":
        region, matches = survey.region, []
        for done, probe in enumerate(survey.probes):
            progress("Holding out positions", done / len(survey.probes))
            localizer = localizer_for(probe)
            matches.append(localizer.match(probe.spectra, localizer.rate, probe.held_out))
        truths = region.positions[[probe.position for probe in survey.probes]]
        outside = [region.overhang(region.positions[one.position], one.held_out) > 1e-3 for one in survey.probes]
        return cls(region, truths, np.array(outside), matches)

    @cached_property
    def inside(self) -> np.ndarray:
        """The probes that the figures are of."""
        return self.on_boundary if self.on_boundary.all() else ~self.on_boundary

    @cached_property
    def answered(self) -> np.ndarray:
        return np.array([match.rejection is None for match in self.matches])

    @property
    def answered_share(self) -> float:
        return float(self.answered[self.inside].mean())

    @property
    def counted(self) -> np.ndarray:
        return self.inside & self.answered if self.answered_share >= ENOUGH_ANSWERED else self.inside

    @cached_property
    def errors(self) -> np.ndarray:
        """The guess behind an unknown may have run far out of the region; no one would believe that."""
        guesses = self.region.unwrap(np.array([match.position for match in self.matches]))
        believed = np.where(self.answered[:, None], guesses, np.clip(guesses, *self.region.bounds))
        return self.region.space.distance(believed, self.truths)

    @cached_property
    def spreads(self) -> np.ndarray:
        """On a regular grid a position lies in the very middle of its gap, where a vague estimate lands by luck."""
        return np.minimum([spread(match) for match in self.matches], max(self.region.spacing, rms(self.errors)))

    @property
    def rmse(self) -> float:
        return max(rms(self.errors[self.counted]), rms(self.spreads[self.counted]))

    @property
    def boundary_rmse(self) -> float | None:
        return rms(self.errors[self.on_boundary]) if self.on_boundary.any() else None

    @property
    def interpolates(self) -> bool:
        """Whether sources between the positions can expect an answer. Their gap is half of a held-out one's."""
        found = (self.errors < 0.6 * self.region.spacing)[self.inside]
        return bool(self.answered_share >= 0.75 or (found.mean() >= 0.5 and (found & self.answered[self.inside]).any()))

    @property
    def beats_chance(self) -> bool:
        """Whether the guesses are much nearer to their own positions than to any."""
        anywhere = np.median(self.region.space.distance(self.truths[:, None], self.truths))
        return bool(self.inside.sum() >= 5 and np.median(self.errors[self.inside]) < anywhere / 4)

    @property
    def chance_evidence(self) -> float:
        """What far-off guesses reached. Positions at one distance from the microphone share their first echoes."""
        wrong = [
            match.support.evidence
            for match, error in zip(self.matches, self.errors, strict=True)
            if error > self.region.spacing and match.rejection in (None, Rejection.WEAK, Rejection.AMBIGUOUS)
        ]
        return float(np.quantile(np.minimum(wrong, _HIGHEST_CHANCE), 0.8)) if len(wrong) >= 5 else 0.0

    def is_better_than(self, other: "HeldOut") -> bool:
        """By the typical ratio of the errors, which one blunder cannot decide."""
        own, others = (np.maximum(one.errors, one.spreads) + 1e-12 for one in (self, other))
        ratios = (own / others)[self.inside]
        return bool(np.log(np.clip(ratios, 0.1, 10)).mean() < np.log(_WORTHWHILE))

    def error_model(self) -> ErrorModel:
        used = np.flatnonzero(self.inside & self.answered & (self.errors < 2 * self.region.spacing))
        errors = [np.abs(self.region.space.difference(self.matches[row].position, self.truths[row])) for row in used]
        spreads = [self.matches[row].support.widening * self.matches[row].spread for row in used]
        return ErrorModel.fit(self.region, np.array(errors), np.array(spreads), self.matches[0].metres_per_point)


def rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def spread(match: PositionMatch) -> float:
    """In the space's unit."""
    return float(match.region.space.distance(match.position + match.spread, match.position))


def nearest_neighbours_rmse(survey: Survey, counted: np.ndarray) -> float:
    probes = [probe for probe, counts in zip(survey.probes, counted, strict=True) if counts]
    guesses = np.array([survey.nearest_neighbours.guess(probe.spectra, probe.held_out) for probe in probes])
    return rms(survey.region.space.distance(guesses, survey.region.positions[[probe.position for probe in probes]]))
