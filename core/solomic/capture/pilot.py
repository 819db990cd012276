"""The pilot: a few takes at several spacings tell whether the room can be learned, and how coarse the step may be."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from solomic.calibration import Calibration
from solomic.capture.scratch import ScratchProject
from solomic.data.plan import Plan
from solomic.data.region import Region
from solomic.data.space import Axis, Position, Space
from solomic.errors import InputError
from solomic.progress import Progress, silent
from solomic.training import train as training

_SECONDS = 2.0
_LADDERS = 5
# Seven positions a ladder. Each ladder shares three with the one of half its spacing, which makes 23 takes.
_RUNGS = np.arange(-3, 4)
# A start no coarser than this finds out about a room even if the plan is far too coarse for it.
_FINEST_SPACING = {"°": 1.0, "m": 0.025}
# An RMS of five errors falls below half of its true value in one case out of sixteen.
_MARGIN = 2.0


@dataclass(frozen=True)
class PilotResult:
    """What the pilot has found out about the room and the step."""

    learnable: bool
    steps: tuple[float, ...]  # along the pilot's axis, finest first
    errors: tuple[float, ...]  # the RMS error to expect at most with each, in the space's unit; NaN: not learned
    step: float | None  # the coarsest that gives the accuracy wanted
    verdict: str
    axis: Axis  # that the steps are along
    plan: Plan | None  # the project's plan at that step, unless that is too large


class Pilot(ScratchProject):
    """A short trial calibration along the plan's first axis, through its middle.

    Record its `calibration` with a `Run`, then ask for the `result`.
    """

    _measured: tuple[str, Sequence[float]] = ("", ())  # a digest of the takes, and what `_measure` gave for it

    def __init__(self, planned: Calibration) -> None:
        space = planned.space
        if not planned.plan or len(planned.plan.positions) < 2:
            raise InputError("The pilot needs a plan with several positions. Enter the range to calibrate first.")
        self._planned = planned.plan
        region = Region(space, np.array(planned.plan.positions))
        along = int(region.varying.argmax())
        self._axis, (low, high) = space.axes[along], region.bounds[:, along]
        self._planned_step = float(np.median(np.diff(np.unique(region.unwrap(region.positions)[:, along]))))
        finest = min(self._planned_step / 2, _FINEST_SPACING.get(self._axis.unit, np.inf))
        centre = region.unwrap(region.positions[region.nearest(region.bounds.mean(0), 1)[0]])
        centre[along] = np.round((low + high) / 2 / finest) * finest
        room = min(centre[along] - low, high - centre[along]) + 1e-9
        self._ladders: dict[float, list[Position]] = {}
        for spacing in finest * 2.0 ** np.arange(_LADDERS):
            # A position that is held out leaves a gap of twice the spacing.
            step = round(2 * spacing, 9)
            # A ladder says nothing of a plan with fewer positions, in which no echo could be followed.
            if _RUNGS[-1] * spacing <= room and (not self._ladders or self._is_enough(space, step)):
                rungs = centre + np.outer(_RUNGS * spacing, np.arange(len(space)) == along)
                self._ladders[step] = [space.position(rung) for rung in np.round(rungs, 9)]
        if not self._ladders:
            raise InputError("The plan is so short that a pilot would save nothing. Record the plan itself.")
        positions = sorted(position for ladder in self._ladders.values() for position in ladder)
        super().__init__(space, Plan.listed(space, positions, 1, _SECONDS))
        self.calibration.set_geometry(planned.status.contents.geometry)

    def result(self, wanted: float, progress: Progress = silent) -> PilotResult:
        """Judge the takes against `wanted`, the RMS error that would do, in the space's unit."""
        space = self.calibration.space
        if not wanted > 0:
            raise InputError("The accuracy wanted must be above zero.")
        if self._measured[0] != (digest := self.calibration.status.digest):
            self._measured = (digest, self._measure(progress))
        errors = self._measured[1]
        steps = tuple(map(float, self._ladders))
        # Five answers can be right by luck, so a step is no better than a finer one measured, nor learned without it.
        expected = np.maximum(_MARGIN * np.array(errors), np.maximum.accumulate(errors))
        good = np.flatnonzero(expected <= wanted)
        step = steps[good[-1]] if len(good) else None
        plan = self._at_step(space, step) if step else None
        verdict = self._verdict(space, dict(zip(steps, expected, strict=True)), step, plan, wanted)
        return PilotResult(
            bool(np.isfinite(errors[0])), steps, tuple(expected.tolist()), step, verdict, self._axis, plan
        )

    def _measure(self, progress: Progress) -> list[float]:
        """Train on each ladder of positions, and return its held-out error, or NaN."""
        scratch, space = self.calibration, self.calibration.space
        takes = {space.key(take.position): take for take in scratch.status.usable if take.position}
        errors = []
        for done, ladder in enumerate(self._ladders.values()):
            progress("Judging the pilot", done / len(self._ladders))
            if any(space.key(position) not in takes for position in ladder):
                raise InputError("The pilot is not complete. Record all of its positions first.")
            rungs = scratch.project.training_set(tuple(takes[space.key(rung)] for rung in ladder))
            validation = training.validate(rungs)
            errors.append(validation.rmse if validation.interpolates else np.nan)
        return errors

    def _at_step(self, space: Space, step: float) -> Plan | None:
        """The project's plan at another step, or None if that is larger than a project may be."""
        with suppress(InputError):
            return self._planned.at_step(space, step, self._axis.unit)
        return None

    def _is_enough(self, space: Space, step: float) -> bool:
        plan = self._at_step(space, step)
        return plan is None or len(plan) >= len(_RUNGS)

    def _verdict(
        self, space: Space, errors: dict[float, float], step: float | None, plan: Plan | None, wanted: float
    ) -> str:
        axis, distance, finest = self._axis, space.format_distance, min(errors)
        if np.isnan(errors[finest]):
            return (
                f"Positions in this room could not be told apart, even at a step of {axis.format(finest)}. "
                "Run the set-up test, keep the microphone and the room still, and try a finer step."
            )
        if not step:
            best = list(errors)[np.nanargmin(list(errors.values()))]
            return (
                f"Positions in this room can be told apart, but expect errors of up to {distance(errors[best])} "
                f"even at a step of {axis.format(best)}. For {distance(wanted)}, try a finer step or more exact stops."
            )
        verdict = (
            f"Positions in this room can be told apart. At a step of {axis.format(step)}, expect an error of up to "
            f"{distance(errors[step])}, within the {distance(wanted)} wanted."
        )
        if step < self._planned_step * 0.999:
            verdict += f" The plan's step of {axis.format(self._planned_step)} is too coarse."
        if not plan:
            verdict += " That step gives more positions than a project can hold: plan a smaller region."
        elif len(plan) != len(self._planned):
            verdict += (
                f" One pass at {axis.format(step)} is {len(plan):,} takes, where the plan has {len(self._planned):,}."
            )
        if len(space) > 1:
            verdict += f" Only the {axis.title} was tried; with more axes, expect a larger error."
        return verdict
