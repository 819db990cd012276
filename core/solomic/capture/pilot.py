"""The pilot: a few takes at four spacings tell whether the room can be learned, and how coarse the step may be."""

from dataclasses import dataclass

import numpy as np

from solomic.calibration import Calibration
from solomic.capture.scratch import Scratch
from solomic.errors import InputError
from solomic.method import training
from solomic.plan import Plan
from solomic.progress import Progress, silent
from solomic.region import Region
from solomic.space import Position, Space

_SECONDS = 2.0
_LADDERS = 4
# Seven positions a ladder. Each ladder shares three with the one of half its spacing, which makes 19 takes.
_RUNGS = np.arange(-3, 4)
# A start no coarser than this finds out about a room even if the plan is far too coarse for it.
_FINEST_SPACING = {"°": 1.0, "m": 0.02}
# An RMS of five errors falls below half of its true value in one case out of sixteen.
_MARGIN = 2.0


@dataclass(frozen=True)
class PilotResult:
    learnable: bool
    steps: tuple[float, ...]  # along the pilot's axis, finest first
    errors: tuple[float, ...]  # RMS midway between positions that far apart, in the space's unit; NaN: not found
    step: float | None  # the coarsest that gives the accuracy wanted, with a margin
    verdict: str


class Pilot(Scratch):
    """Record `calibration`, then ask for the `result`. It runs along the plan's first axis, through its middle."""

    def __init__(self, planned: Calibration) -> None:
        space = planned.space
        if not planned.plan or len(planned.plan.positions) < 2:
            raise InputError("The pilot needs a plan with several positions. Enter the range to calibrate first.")
        self._planned = planned.plan
        region = Region(space, np.array(planned.plan.positions))
        self._axis = int(region.varying.argmax())
        low, high = region.bounds[:, self._axis]
        values = np.unique(region.unwrap(region.positions)[:, self._axis])
        self._planned_step = float(np.median(np.diff(values)))
        finest = min(self._planned_step / 2, _FINEST_SPACING.get(space.axes[self._axis].unit, np.inf))
        centre = region.unwrap(region.positions[region.nearest(region.bounds.mean(0), 1)[0]])
        centre[self._axis] = np.round((low + high) / 2 / finest) * finest
        room = min(centre[self._axis] - low, high - centre[self._axis]) + 1e-9
        self._ladders: dict[float, list[Position]] = {}
        for spacing in finest * 2.0 ** np.arange(_LADDERS):
            if _RUNGS[-1] * spacing <= room:
                rungs = centre + np.outer(_RUNGS * spacing, np.arange(len(space)) == self._axis)
                # A position that is held out leaves a gap of twice the spacing.
                self._ladders[round(2 * spacing, 9)] = [space.position(rung) for rung in np.round(rungs, 9)]
        if not self._ladders:
            raise InputError("The plan is so short that a pilot would save nothing. Record the plan itself.")
        positions = sorted(position for ladder in self._ladders.values() for position in ladder)
        super().__init__(space, Plan.listed(space, positions, 1, _SECONDS))

    def result(self, wanted: float, progress: Progress = silent) -> PilotResult:
        """`wanted` is the RMS error that would do, in the space's unit."""
        scratch, space = self.calibration, self.calibration.space
        if not wanted > 0:
            raise InputError("The accuracy wanted must be above zero.")
        takes = {space.key(take.position): take for take in scratch.status.usable if take.position}
        errors = []
        for done, ladder in enumerate(self._ladders.values()):
            progress("Judging the pilot", done / len(self._ladders))
            if any(space.key(position) not in takes for position in ladder):
                raise InputError("The pilot is not complete. Record all of its positions first.")
            validation = training.validate(scratch.training_set(tuple(takes[space.key(rung)] for rung in ladder)))
            errors.append(validation.rmse if validation.interpolates else np.nan)
        steps = tuple(map(float, self._ladders))
        # A coarse step counts only if every finer one was learned too: five answers can be right by luck.
        learned = np.logical_and.accumulate(np.isfinite(errors))
        bounds = np.where(learned, _MARGIN * np.array(errors), np.nan)
        good = np.flatnonzero(bounds <= wanted)
        step = steps[good[-1]] if len(good) else None
        verdict = self._verdict(space, steps, bounds, step, wanted)
        return PilotResult(bool(learned[0]), steps, tuple(errors), step, verdict)

    def _verdict(
        self, space: Space, steps: tuple[float, ...], bounds: np.ndarray, step: float | None, wanted: float
    ) -> str:
        axis, distance = space.axes[self._axis], space.format_distance
        if np.isnan(bounds[0]):
            return (
                f"This room was not learned, even at a step of {axis.format(steps[0])}. Run the set-up test, keep "
                "the microphone and the room still, and try a finer step."
            )
        if step is None:
            best = int(np.nanargmin(bounds))
            return (
                f"This room can be learned, but expect errors of up to {distance(bounds[best])} even at a step of "
                f"{axis.format(steps[best])}. For {distance(wanted)}, try a finer step or more exact stops."
            )
        verdict = (
            f"This room can be learned. At a step of {axis.format(step)}, expect an error of up to "
            f"{distance(bounds[steps.index(step)])}, within the {distance(wanted)} wanted."
        )
        if step < self._planned_step * 0.999:
            verdict += f" The plan's step of {axis.format(self._planned_step)} is too coarse."
        elif step > self._planned_step * 1.001 or self._planned.passes > 1:
            count = np.ceil(len(self._planned.positions) * self._planned_step / step)
            verdict += f" One pass at that step is about {count:.0f} takes, where the plan has {len(self._planned)}."
        if len(space) > 1:
            verdict += f" Only the {axis.title} was tried; with more axes, expect a larger error."
        return verdict
