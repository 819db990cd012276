"""Finds the position and the temperature that explain a recording best: coarsely first, then continuously."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from solomic.method.field.field import Field, Question
from solomic.method.field.patch import Patch
from solomic.method.field.process import correlation, distances

WARMER_C = np.linspace(-12, 12, 61)
_TEMPERATURE_SPREAD_C = 4.0
_UNCHANGED_C, _EVIDENT = 0.5, 8.0
_SEEDS, _DRY_SEEDS = 3, 5
_HOPELESS_GAP = 60.0
# What shows a recording to be from a calibrated position: in steps, in nats, and without echoes in variances.
_AT_A_POSITION, _EVERY_BAND_MATCHES, _MERE_SCATTER = 0.12, 40.0, 3.0
_CLIMBS = 4
_POINTS_PER_AXIS = {1: 41, 2: 13, 3: 7}
NOBODY = np.empty(0, int)
# The likelihood takes cells as independent, and a fitted process for the truth, so it is too sharp.
SOFTENING = 2.0


@dataclass(frozen=True, eq=False)
class Match:
    position: np.ndarray  # the posterior mean
    spread: np.ndarray  # its standard deviation along each axis
    warmer_c: float
    warmer_spread_c: float
    score: float  # the log likelihood ratio against no position in particular
    rival_lead: float  # how much better it scores than the best place elsewhere
    evidence: float  # the same, of the echoes alone and against another room
    own_position: int | None  # the calibrated position that it is from, if it is from one
    strength: float  # its share of the evidence that steady noise would give in the unchanged room
    twin_evidence: float  # what the mirror image of this place could reach
    misfit: float  # the residual over that of steady noise


@dataclass(frozen=True, eq=False)
class _Peak:
    position: np.ndarray
    score: float
    temperature: int
    reach: np.ndarray
    patch: Patch


@cache
def _unit_grid(varying: tuple[bool, ...]) -> np.ndarray:
    ticks = np.linspace(-1, 1, _POINTS_PER_AXIS[sum(varying)])
    return np.stack(np.meshgrid(*[ticks if varies else [0.0] for varies in varying]), -1).reshape(-1, len(varying))


class Search:
    def __init__(self, field: Field, question: Question, without: np.ndarray = NOBODY) -> None:
        """`without` names calibrated positions to leave out."""
        self._field, self._question, self._without = field, question, without
        self._grid = _unit_grid(tuple(field.region.varying))
        # Other parameters than a place in a room may themselves stretch the spectrum.
        self._warmer = WARMER_C if field.region.space.is_room else np.zeros(1)
        self._prior = -0.5 * np.square(self._warmer / _TEMPERATURE_SPREAD_C)
        if field.dry:  # Without ripple a stretch looks much like a move, so it must be evident to count.
            self._prior -= np.minimum(np.square(self._warmer / _UNCHANGED_C), _EVIDENT)
        self.patterns = question.patterns(self._warmer)

    def best(self) -> Match:
        peaks = sorted((self._climb(*seed) for seed in self._seeds()), key=lambda peak: -peak.score)
        top = peaks[0]
        warmer, warmer_spread = self._temperature(top)
        pattern = self._question.patterns(np.array([warmer]))[0]
        position, spread, summit = self._zoom(top, pattern)
        score = top.patch.scores(pattern, summit[None])[0]
        reach = np.maximum(0.7 * top.reach, 3 * spread) + 1e-12
        difference = self._field.region.space.difference
        rivals = [peak for peak in peaks[1:] if np.linalg.norm(difference(peak.position, position) / reach) > 1]
        lead = max(top.score, score) - rivals[0].score if rivals else np.inf
        evidence = top.patch.evidence(pattern, summit)
        return Match(
            position=position,
            spread=spread,
            warmer_c=warmer,
            warmer_spread_c=np.inf if self._field.dry else warmer_spread,
            score=float(score),
            rival_lead=float(lead),
            evidence=evidence,
            strength=evidence / max(top.patch.expected_evidence(summit), 1e-9),
            own_position=self._own_position(pattern, position, evidence),
            twin_evidence=top.patch.twin_evidence(pattern, summit),
            misfit=top.patch.misfit(pattern, summit),
        )

    def _own_position(self, pattern: np.ndarray, position: np.ndarray, evidence: float) -> int | None:
        """The calibrated position that the recording was made at, if it was made at one."""
        field, sizes = self._field, self._question.sizes
        if not field.dry:
            nearest = int(field.region.nearest(position, 1)[0])
            close = np.abs(field.region.in_steps(position, field.region.positions[nearest])).max() <= _AT_A_POSITION
            return nearest if close and evidence >= _EVERY_BAND_MATCHES else None
        residuals = field.layout.per_cell(np.square(field.patterns * self._question.heard - pattern))
        worst = (residuals / (np.maximum(sizes, 1) * 2 * self._question.scatter))[:, field.telling].max(1)
        return int(worst.argmin()) if worst.min() <= _MERE_SCATTER else None

    def _seeds(self) -> list[tuple[int, int]]:
        """The calibrated positions, well apart, that resemble the recording most, each with its temperature."""
        field, layout, process = self._field, self._field.layout, self._field.process
        kept = correlation(0.35 * field.region.step / process.length) / (1 + process.nugget)
        total = process.total_variance
        heard = layout.per_cell(np.square(self.patterns).mean(0)) / np.maximum(self._question.sizes, 1)
        weight = kept / np.maximum(heard - kept**2 * total, (1 - kept**2) * total + self._question.scatter)
        weight *= self._question.sizes > 0
        fit = (self.patterns * layout.per_coefficient(weight).astype(np.float32)) @ field.patterns.T
        fit = fit - 0.5 * field.energies @ (weight * kept) + self._prior[:, None]
        best = fit.max(0)
        best[self._without] = -np.inf
        seeds: list[tuple[int, int]] = []
        hopeless = min(0.4 * best.max(), best.max() - _HOPELESS_GAP)
        while len(seeds) < (_DRY_SEEDS if field.dry else _SEEDS) and best.max() > hopeless:
            index = int(best.argmax())
            seeds.append((index, int(fit[:, index].argmax())))
            seed = field.region.positions[index]
            offsets = np.abs(field.region.space.difference(field.region.positions, seed))
            best[(offsets <= 1.5 * self._reach(seed)).all(1)] = -np.inf
        return seeds

    def _reach(self, position: np.ndarray) -> np.ndarray:
        """How far to look along each axis: a step, or more where positions are sparse."""
        region = self._field.region
        near = region.nearest(position, max(2 * int(region.varying.sum()), self._field.neighbours // 6))[-1]
        gap = distances(self._field.region.own_points[[near]], region.points(position[None]))[0, 0]
        widest = (region.bounds[1] - region.bounds[0]) / 2
        return np.maximum(region.steps, np.minimum(gap / np.maximum(region.scales(position), 1e-12), widest))

    def _climb(self, index: int, temperature: int) -> _Peak:
        centre = self._field.region.positions[index]
        reach = self._reach(centre)
        for climb in range(_CLIMBS):
            reach = reach * (2 if climb > 1 else 1)
            patch = Patch(self._field, self._question, centre, self._without)
            scores = patch.scores(self.patterns[temperature], centre + 1.2 * self._grid * reach)
            offset = self._grid[scores.argmax()]
            centre = centre + 1.2 * offset * reach
            if np.abs(offset).max() < 1:
                break
        return _Peak(centre, float(scores.max() + self._prior[temperature]), temperature, reach, patch)

    def _temperature(self, peak: _Peak) -> tuple[float, float]:
        if len(self._warmer) == 1:
            return 0.0, np.inf
        scores = peak.patch.scores_by_pattern(self.patterns, peak.position) + self._prior
        top = int(np.clip(scores.argmax(), 1, len(scores) - 2))
        before, at, after = scores[top - 1 : top + 2]
        bend = 2 * at - before - after
        shift = np.clip(0.5 * (after - before) / bend, -1, 1) if bend > 0 else np.sign(after - before)
        warmer = float(self._warmer[top] + shift * (self._warmer[1] - self._warmer[0]))
        weights = np.exp((scores - scores.max()) / SOFTENING)
        return warmer, float(np.sqrt(np.average(np.square(self._warmer - warmer), weights=weights)))

    def _zoom(self, peak: _Peak, pattern: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The posterior's mean, spread and summit, on grids that shrink or grow until they resolve it."""
        cell = 2 / (_POINTS_PER_AXIS[int(self._field.region.varying.sum())] - 1)
        mean, reach = peak.position, 0.75 * peak.reach
        for _ in range(5):
            places = mean + self._grid * reach
            scores = peak.patch.scores(pattern, places)
            weights = np.exp((scores - scores.max()) / SOFTENING)
            mean = np.average(places, axis=0, weights=weights)
            spread = np.sqrt(np.average(np.square(places - mean), axis=0, weights=weights))
            if np.all((spread >= 0.6 * cell * reach) & (spread <= 0.35 * reach)):
                break
            reach = np.maximum(4 * spread, 1.2 * cell * reach)
        return mean, spread, places[scores.argmax()]
