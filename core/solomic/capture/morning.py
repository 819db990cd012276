"""The morning check: does the model still find three known positions?"""

from dataclasses import dataclass

import numpy as np

from solomic.calibration import Calibration
from solomic.capture.run import Scratch
from solomic.capture.stepping import BRIEF_SECONDS, stop_of
from solomic.errors import InputError, ModelError
from solomic.method.audit.drift import Drift, Tolerance
from solomic.method.estimate import Estimate
from solomic.plan import Plan
from solomic.space import Position, Space
from solomic.store.records import CheckRecord
from solomic.take import now

# Shares of each axis: spread out, away from the edges, and not in one line.
_PLACES = np.array([[0.2, 0.2, 0.5], [0.5, 0.8, 0.2], [0.8, 0.35, 0.8]])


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
    offset: float | None  # in metres: how far the microphone or the loudspeaker seems out of place
    offset_tolerance: float


def positions_to_check(calibration: Calibration) -> tuple[tuple[Position, ...], Tolerance]:
    """Where the check records, and what passes."""
    model = calibration.coordinate_model
    if not (model.localizer and model.validation):
        raise ModelError("The check needs a model of labelled positions. Label the takes and train again.")
    region = model.localizer.region
    chosen: list[int] = []
    for shares in _PLACES[: len(region.positions), : len(model.space)]:
        nearest = region.nearest(region.bounds[0] + shares * np.ptp(region.bounds, axis=0), len(_PLACES))
        chosen.append(next(index for index in nearest if index not in chosen))
    takes = [take for take in calibration.status.usable if take.position]
    labels = np.array([take.position for take in takes])
    nearest_takes = (takes[model.space.distance(labels, position).argmin()] for position in region.positions[chosen])
    stops = tuple(dict.fromkeys(stop_of(calibration, take) for take in nearest_takes))
    return stops, Tolerance.of(model.localizer, model.validation)


def error_text(space: Space, error: float) -> str:
    """In the unit of the positions, beside which it stands."""
    return f"{error:.3f} m" if space.unit == "m" else f"{error:.2f}{space.unit}"


class MorningCheck(Scratch):
    """Record `calibration`, then ask for the `result`. Its takes never enter the checked project."""

    def __init__(self, checked: Calibration) -> None:
        self._model, self._digest = checked.coordinate_model, checked.status.digest
        positions, self._tolerance = positions_to_check(checked)
        super().__init__(checked.space, Plan.listed(checked.space, positions, 1, BRIEF_SECONDS))

    def result(self) -> CheckResult:
        scratch, space = self.calibration, self.calibration.space
        if scratch.status.remaining or not scratch.status.usable:
            raise InputError("The check is not recorded yet. Record its positions first.")
        takes = scratch.status.usable
        estimates = [self._model.locate(scratch.audio(take).part(*take.steady or (0, take.frames))) for take in takes]
        drift, allowed = Drift(space, np.array([take.position for take in takes]), estimates), self._tolerance
        errors = iter(drift.errors.tolist())
        checked = [
            CheckedPosition(space.position(truth), estimate, next(errors) if estimate.position else None)
            for truth, estimate in zip(drift.truths, estimates, strict=True)
        ]
        cause = _likely_cause(drift, allowed)
        return CheckResult(
            passed=not cause,
            verdict=" ".join(filter(None, ["Failed." if cause else "Passed.", *_figures(drift, allowed), cause])),
            bias=space.named(drift.bias) if drift.answered.any() else None,
            temperature_change_c=drift.temperature_change_c,
            tolerance=allowed.error,
            positions=tuple(checked),
            offset=drift.offset_m,
            offset_tolerance=allowed.offset_m,
        )

    def keep(self, result: CheckResult, checked: Calibration) -> None:
        """Store the verdict with its date. Refused if a simulation checked a real project, or the other way round."""
        if self.calibration.simulation != checked.simulation:
            raise InputError("Only one of the project and the check is simulated.")
        record = CheckRecord(now(), self._digest, result.passed, result.verdict)
        checked.keep(checks=(*checked.status.contents.checks, record))


def _figures(drift: Drift, allowed: Tolerance) -> list[str]:
    space, sentences = drift.space, []
    if lost := int((~drift.answered).sum()):
        sentences.append(f"{lost} of {len(drift.answered)} positions were not recognised.")
    if drift.answered.any():
        worst, most = error_text(space, drift.errors.max()), error_text(space, allowed.error)
        bias = space.format(drift.bias, 2 if space.unit == "°" else 3)
        sentences.append(f"The largest error is {worst} ({most} allowed), and the bias {bias}.")
    # A microphone that has moved towards the loudspeaker or away passes for a change of temperature too.
    if drift.temperature_change_c is not None and (drift.offset_m or 0) <= allowed.offset_m:
        sentences.append(f"The temperature has changed by {drift.temperature_change_c:+z.1f} °C.")
    return sentences


def _likely_cause(drift: Drift, allowed: Tolerance) -> str:
    """With its remedy; empty if the check is passed. A moved microphone fails even while the errors are small."""
    offsets = [estimate.offset or 0 for estimate in drift.estimates]
    is_found = drift.answered.all() and drift.errors.max() <= allowed.error
    # A move along the calibrated positions shows as an error at some of them, and as an offset at others.
    offset = (drift.offset_m or 0) if is_found else max(offsets)
    if offset > allowed.offset_m:
        return (
            f"The microphone has probably moved, by about {100 * max(drift.offset_m or 0, allowed.offset_m):.0f} cm, "
            "or the loudspeaker's height or distance has changed. Put it back and check again. A top-up pass would "
            "mix two set-ups."
        )
    if is_found:
        return ""
    if drift.answered.all() and drift.is_shift:
        return (
            "All answers are off the same way: the scale's zero has slipped, or the microphone has moved sideways. "
            "Put that right and check again, before any top-up pass."
        )
    return (
        "The microphone or something in the room has moved. Put it back, or if the microphone is in its place, "
        "record a top-up pass and train again."
    )
