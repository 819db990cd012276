"""The morning check, which tells whether the model still finds three known positions or places."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solomic.calibration import Calibration
from solomic.capture.rig import Rig
from solomic.capture.scratch import ScratchProject
from solomic.capture.stepping import BRIEF_SECONDS, stop_of
from solomic.capture.teaching import WALK_SECONDS, TeachingState, teach
from solomic.data.faults import DriftCause
from solomic.data.plan import Plan
from solomic.data.space import Position, Space
from solomic.data.take import Take, now
from solomic.errors import InputError, ModelError
from solomic.features.activity import sound_seconds
from solomic.messages.recording import drift_cause_text
from solomic.project.records import CheckRecord
from solomic.results.drift import Drift, Tolerance
from solomic.results.estimate import Estimate

# Shares of each axis: spread out, away from the edges, and not in one line.
_SHARES = np.array([[0.2, 0.2, 0.5], [0.5, 0.8, 0.2], [0.8, 0.35, 0.8]])
_TALK_SECONDS = 6.0
# A try is judged in segments as long as those that listening goes by.
_SEGMENT_SECONDS = 2.0


@dataclass(frozen=True)
class CheckedPosition:
    """One position of the morning check, with its estimate."""

    position: Position
    estimate: Estimate
    error: float | None  # in the space's unit; None if the answer is unknown


@dataclass(frozen=True)
class CheckResult:
    """The outcome of a morning check of positions."""

    passed: bool
    verdict: str
    bias: dict[str, float] | None  # found minus true, on average; None if no position was found
    temperature_change_c: float | None
    tolerance: float  # the largest error that passes, in the space's unit
    positions: tuple[CheckedPosition, ...]
    offset: float | None  # in metres: how far the microphone or the loudspeaker seems out of place
    offset_tolerance: float
    cause: DriftCause | None  # None if it is passed


@dataclass(frozen=True)
class PlaceCheckResult:
    """The outcome of a morning check of named places."""

    passed: bool
    verdict: str
    places: dict[str, Estimate]  # by where the talker was


def positions_to_check(calibration: Calibration) -> tuple[tuple[Position, ...], Tolerance]:
    """Choose the positions at which the check records, and the errors that pass."""
    model = calibration.coordinate_model
    if not (model.localizer and model.validation):
        raise ModelError("The check needs a model of labelled positions. Label the takes and train again.")
    region = model.localizer.region
    chosen: list[int] = []
    for shares in _SHARES[: len(region.positions), : len(model.space)]:
        nearest = region.nearest(region.bounds[0] + shares * np.ptp(region.bounds, axis=0), len(_SHARES))
        chosen.append(next(index for index in nearest if index not in chosen))
    takes = [take for take in calibration.status.usable if take.position]
    labels = np.array([take.position for take in takes])
    nearest_takes = (takes[model.space.distance(labels, position).argmin()] for position in region.positions[chosen])
    stops = tuple(dict.fromkeys(stop_of(calibration, take) for take in nearest_takes))
    return stops, Tolerance.of(model.localizer, model.validation)


def error_text(space: Space, error: float) -> str:
    """Write an error in the unit of the positions, beside which it stands."""
    return f"{error:.3f} m" if space.unit == "m" else f"{error:.2f}{space.unit}"


class _Check(ScratchProject):
    """A check, whose takes never enter the checked project."""

    def __init__(self, checked: Calibration, plan: Plan | None) -> None:
        self._model, self._digest = checked.model, checked.status.digest
        super().__init__(checked.space, plan)

    def _locate(self, take: Take) -> Estimate:
        return self._model.locate(self.calibration.audio(take).part(*take.steady or (0, take.frames)))

    def keep(self, result: CheckResult | PlaceCheckResult, checked: Calibration) -> None:
        """Store the verdict with its date. Refused if a simulation checked a real project, or the other way round."""
        if self.calibration.simulation != checked.simulation:
            raise InputError("Only one of the project and the check is simulated.")
        record = CheckRecord(now(), self._digest, result.passed, result.verdict)
        checked.project.keep(checks=(*checked.status.contents.checks, record))


class MorningCheck(_Check):
    """The check of a project of positions. Record its `calibration` with a `Run`, then ask for the `result`."""

    def __init__(self, checked: Calibration) -> None:
        positions, self._tolerance = positions_to_check(checked)
        super().__init__(checked, Plan.listed(checked.space, positions, 1, BRIEF_SECONDS))

    def result(self) -> CheckResult:
        scratch, space = self.calibration, self.calibration.space
        if scratch.status.remaining or not scratch.status.usable:
            raise InputError("The check is not recorded yet. Record its positions first.")
        takes = scratch.status.usable
        estimates = list(map(self._locate, takes))
        drift, allowed = Drift(space, np.array([take.position for take in takes]), estimates), self._tolerance
        errors = iter(drift.errors.tolist())
        checked = [
            CheckedPosition(space.position(truth), estimate, next(errors) if estimate.position else None)
            for truth, estimate in zip(drift.truths, estimates, strict=True)
        ]
        cause = _likely_cause(drift, allowed)
        advice = cause and drift_cause_text(cause, max(drift.offset_m or 0, allowed.offset_m))
        return CheckResult(
            passed=not cause,
            verdict=" ".join(filter(None, ["Failed." if cause else "Passed.", *_figures(drift, allowed), advice])),
            bias=space.named(drift.bias) if drift.answered.any() else None,
            temperature_change_c=drift.temperature_change_c,
            tolerance=allowed.error,
            positions=tuple(checked),
            offset=drift.offset_m,
            offset_tolerance=allowed.offset_m,
            cause=cause,
        )


class PlaceCheck(_Check):
    """The check of named places. `record` each of its `places`, sitting as when taught, then ask for the `result`."""

    def __init__(self, checked: Calibration) -> None:
        super().__init__(checked, None)
        heeded = [place for place in checked.status.places.values() if not place.ignored]
        if not heeded:
            raise InputError("Every place is ignored, so there is none to talk at. Teach one first.")
        self.places = tuple(place.name for place in sorted(heeded, key=lambda one: -one.sound_seconds)[: len(_SHARES)])
        self._heard: dict[str, Estimate] = {}

    def record(
        self, rig: Rig, place: str, watch: Callable[[TeachingState], None], delay: float = WALK_SECONDS
    ) -> Estimate:
        take = teach(self.calibration, rig, place, watch, delay=delay, seconds=_TALK_SECONDS)
        self._heard[place] = self._locate(take)
        return self._heard[place]

    def result(self) -> PlaceCheckResult:
        if not self._heard.keys() >= set(self.places):
            raise InputError("The check is not recorded yet. Talk at its places first.")
        named = sum(estimate.place == place for place, estimate in self._heard.items())
        verdict = f"{named} of {len(self._heard)} places {'was' if named == 1 else 'were'} recognised."
        if 2 * named > len(self._heard):
            return PlaceCheckResult(True, f"Passed. {verdict}", self._heard)
        cause = (
            "The microphone has probably moved: put it back, and check again. "
            "If it has not, the room has changed or you sat differently: top the places up."
        )
        return PlaceCheckResult(False, f"Failed. {verdict} {cause}", self._heard)


class PlaceTry(PlaceCheck):
    """The same places with another person or posture, which the held-out figures say nothing about."""

    def result(self) -> PlaceCheckResult:
        heard, answers = super().result().places, list[tuple[str | None, str | None]]()
        for take in self.calibration.takes:
            sound = self.calibration.audio(take)
            length = round(_SEGMENT_SECONDS * sound.rate)
            segments = [sound.part(start, start + length) for start in range(0, sound.frames - length + 1, length)]
            talk = [segment for segment in segments if sound_seconds(segment) > _SEGMENT_SECONDS / 4]
            answers += [(take.place, self._model.locate(segment).place) for segment in talk or [sound]]
        right = np.array([truth == named for truth, named in answers])
        wrong = np.array([named not in (truth, None) for truth, named in answers])
        verdict = (
            f"Of {len(answers)} segments of talk, {right.sum()} were named correctly, {wrong.sum()} wrongly, "
            f"and {(~right & ~wrong).sum()} were unknown."
        )
        missed = [place for place in heard if right[[truth == place for truth, _ in answers]].mean() <= 0.5]
        if missed:
            verdict += f" Top up {' and '.join(f'“{place}”' for place in missed)} with this person or posture."
        return PlaceCheckResult(not missed, verdict, heard)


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


def _likely_cause(drift: Drift, allowed: Tolerance) -> DriftCause | None:
    """Why the check fails, or None. A moved microphone fails even while the errors are small."""
    offsets = [estimate.offset or 0 for estimate in drift.estimates]
    is_found = drift.answered.all() and drift.errors.max() <= allowed.error
    # A move along the calibrated positions shows as an error at some of them, and as an offset at others.
    offset = (drift.offset_m or 0) if is_found else max(offsets)
    if offset > allowed.offset_m:
        return DriftCause.MICROPHONE_MOVED
    if is_found:
        return None
    return DriftCause.ZERO_SLIPPED if drift.answered.all() and drift.is_shift else DriftCause.ROOM_CHANGED
