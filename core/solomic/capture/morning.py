"""The morning check: does the model still find three known positions?"""

from dataclasses import dataclass, replace

import numpy as np

from solomic.calibration import Calibration
from solomic.capture.scratch import Scratch
from solomic.errors import InputError, ModelError
from solomic.method.estimate import Estimate
from solomic.method.model import Model
from solomic.plan import Plan, Stop
from solomic.space import Position, Space

_SECONDS = 3.0
# Shares of each axis: spread out, away from the edges, and not in one line.
_PLACES = np.array([[0.2, 0.2, 0.5], [0.5, 0.8, 0.2], [0.8, 0.35, 0.8]])
_HELD_OUT_ERRORS = 3


@dataclass(frozen=True)
class CheckedPosition:
    position: Position
    estimate: Estimate
    error: float | None  # in the space's unit; None if the answer is unknown


@dataclass(frozen=True)
class CheckResult:
    passed: bool
    verdict: str
    bias: dict[str, float] | None  # found minus true, on average; None if no position was found
    temperature_change_c: float | None
    tolerance: float  # the largest error that passes, in the space's unit
    positions: tuple[CheckedPosition, ...]


def positions_to_check(model: Model) -> tuple[tuple[Position, ...], float]:
    """Where the check records, and the largest error that passes."""
    region, validation = model.region, model.validation
    if region is None or validation is None:
        raise ModelError("The check needs a model of labelled positions. Label the takes and train again.")
    spacing = validation.spacing
    tolerance = spacing / 2
    if validation.interpolates:
        tolerance = float(np.clip(_HELD_OUT_ERRORS * validation.rmse, spacing / 4, spacing))
    chosen: list[int] = []
    for shares in _PLACES[: len(region.positions), : len(model.space)]:
        nearest = region.nearest(region.bounds[0] + shares * np.ptp(region.bounds, axis=0), len(_PLACES))
        chosen.append(next(index for index in nearest if index not in chosen))
    return tuple(map(model.space.position, region.positions[chosen])), tolerance


def error_text(space: Space, error: float) -> str:
    """In the unit of the positions, beside which it stands."""
    return f"{error:.3f} m" if space.unit == "m" else f"{error:.2f}{space.unit}"


class MorningCheck(Scratch):
    """Record `calibration`, then ask for the `result`. The checked project is not changed."""

    def __init__(self, checked: Calibration) -> None:
        self._model = checked.model
        positions, self._tolerance = positions_to_check(self._model)
        super().__init__(checked.space, Plan.listed(checked.space, positions, 1, _SECONDS))

    def result(self) -> CheckResult:
        scratch, space = self.calibration, self.calibration.space
        if scratch.status.remaining or not scratch.status.usable:
            raise InputError("The check is not recorded yet. Record its positions first.")
        checked, offsets = [], []
        for take in scratch.status.usable:
            assert take.position and take.steady
            estimate, error = self._model.locate(scratch.audio(take).part(*take.steady)), None
            if estimate.position:
                found = space.position(estimate.position)
                offsets.append(space.difference(found, take.position))
                error = float(space.distance(found, take.position))
            checked.append(CheckedPosition(take.position, estimate, error))
        warming = [
            one.estimate.temperature_change_c for one in checked if one.estimate.temperature_change_c is not None
        ]
        result = CheckResult(
            passed=all(one.error is not None and one.error <= self._tolerance for one in checked),
            verdict="",
            bias=space.named(np.mean(offsets, axis=0)) if offsets else None,
            temperature_change_c=float(np.median(warming)) if warming else None,
            tolerance=self._tolerance,
            positions=tuple(checked),
        )
        return replace(result, verdict=_verdict(space, result))


def _verdict(space: Space, result: CheckResult) -> str:
    errors = [one.error for one in result.positions if one.error is not None]
    sentences = ["Passed." if result.passed else "Failed."]
    if lost := len(result.positions) - len(errors):
        sentences.append(f"{lost} of {len(result.positions)} positions were not recognised.")
    shifted = False
    if result.bias:
        worst, allowed = error_text(space, max(errors)), error_text(space, result.tolerance)
        bias, anchor = space.position(result.bias), result.positions[0].position
        decimals = 2 if space.unit == "°" else 3
        sentences.append(
            f"The largest error is {worst} ({allowed} allowed), and the bias {space.format(bias, decimals)}."
        )
        shifted = not lost and float(space.distance(np.add(anchor, bias), anchor)) > 0.6 * max(errors)
    if result.temperature_change_c is not None:
        sentences.append(f"The temperature has changed by {result.temperature_change_c:+z.1f} °C.")
    if not result.passed:
        sentences.append(
            "All answers are off the same way: set the scale's zero right and check again, before any top-up pass."
            if shifted
            else "Put back what has moved in the room, or record a top-up pass and train again."
        )
    return " ".join(sentences)


def top_up(calibration: Calibration) -> None:
    """Plan one more pass over the calibrated positions. It can be undone."""
    space, takes = calibration.space, [take for take in calibration.status.usable if take.position]
    if not takes:
        raise InputError("The project has no labelled takes to top up. Enter a plan instead.")
    plan = calibration.plan or Plan.listed(space, sorted(take.position or () for take in takes), 1, _SECONDS)
    last = max(plan.passes, *(take.pass_number for take in takes))
    # Gaps in passes that were never planned are not part of the top-up.
    planned = plan.passes if calibration.plan else 0
    gaps: list[Stop] = replace(plan, passes=last).remaining(space, takes)
    skipped = (*plan.skipped, *(stop for stop in gaps if stop.pass_number > planned))
    calibration.set_plan(replace(plan, passes=last + 1, skipped=skipped), "Top-up pass")
