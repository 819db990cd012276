"""Gives the takes of a recording in motion their positions: from the turntable, or from the technician's marks."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from solomic.capture.rig import Movement
from solomic.capture.trajectory import Trajectory
from solomic.data.space import Position, Space
from solomic.motion import path_estimate
from solomic.motion.log import SEGMENT_SECONDS, TAKE_SECONDS, TAKES_PER_SEGMENT, MotionLabel, PositionLog
from solomic.motion.odometer import Odometer

_SHARES = Space(("share",))
_LEAST_READINGS = 3
# Seconds, RMS: of a printed angle against the sound, of a start or an arrival found by ear, and of a key press.
_PRINTING_ERROR = 0.03
_HEARING_ERROR = 0.2
_PRESSING_ERROR = 0.25
_BOUNCE_SECONDS = 0.7


class LostTrack(Exception):
    """The source's position is no longer known. `labelled` holds the labels that can still be trusted."""

    def __init__(self, message: str, labelled: dict[int, MotionLabel]) -> None:
        super().__init__(message)
        self.labelled = labelled


class Labeller(Protocol):
    """Tells where a moving source was during each take."""

    remark: str

    @property
    def ended(self) -> float | None:
        """When the source reached the end, by the rig's clock."""

    def prompt(self) -> tuple[Position, str]:
        """The position to show, and what to say."""

    def follow(self, starts: Sequence[float], odometer: Odometer) -> dict[int, MotionLabel]:
        """Give the labels that have become known, by take, from the times at which the segments began."""


def _on_trajectory(trajectory: Trajectory, share: float, spread: float, travel: float) -> MotionLabel:
    return MotionLabel(trajectory.at(share), trajectory.length(spread), trajectory.length(travel))


def _in_segments(times: Sequence[float], starts: Sequence[float]) -> np.ndarray:
    return np.interp(times, [*starts, starts[-1] + SEGMENT_SECONDS], np.arange(len(starts) + 1))


class TurntableLabeller:
    """Labels by the angles that the turntable's program prints, or failing those by a constant speed."""

    def __init__(self, trajectory: Trajectory, movement: Movement) -> None:
        self._trajectory, self._movement = trajectory, movement
        self._placed = 0
        self.remark = ""

    @property
    def ended(self) -> float | None:
        return self._movement.arrived()

    def prompt(self) -> tuple[Position, str]:
        if readings := self._movement.readings:
            return tuple(np.round(self._trajectory.at(readings[-1][1])).tolist()), "Recording while it turns"
        return self._trajectory.at(1), "Recording while it turns to"

    def follow(self, starts: Sequence[float], odometer: Odometer) -> dict[int, MotionLabel]:
        began, ended = self._movement.began, self.ended
        readings, is_over = list(self._movement.readings), ended is not None and ended <= starts[-1] + SEGMENT_SECONDS
        if began is None:
            return {}
        if ended is not None and ended - began < min(2 * SEGMENT_SECONDS, self._trajectory.seconds / 4):
            raise LostTrack("The turntable's program ended at once. It must turn slowly, and exit on arrival.", {})
        on_the_way = [time for time, share in readings if 0 < share < 1]
        # Angles that a program's buffer held back all come at once, and say nothing of when.
        if np.count_nonzero(np.diff(on_the_way) > 0.01) + 1 >= _LEAST_READINGS:
            knots, error = [(began, 0.0), *readings, *([(ended, 1.0)] if ended and is_over else [])], _PRINTING_ERROR
        elif ended and is_over:
            ends = path_estimate.steady_run(odometer, *_in_segments([began, ended], starts))
            times = np.interp(ends, np.arange(len(starts) + 1), [*starts, starts[-1] + SEGMENT_SECONDS])
            knots, error = [(times[0], 0.0), (times[1], 1.0)], _HEARING_ERROR
            self.remark = "The turntable printed no angles on its way, so a constant speed was assumed."
        else:
            return {}
        log = PositionLog(_SHARES, np.array(knots)[:, 0], np.array(knots)[:, 1:], error)
        labelled = {}
        for start in np.add.outer(starts, TAKE_SECONDS * np.arange(TAKES_PER_SEGMENT)).ravel()[self._placed :]:
            if not is_over and start + TAKE_SECONDS > knots[-1][0]:
                break
            place = log.label(start, start + TAKE_SECONDS)
            labelled[self._placed] = _on_trajectory(self._trajectory, place.position[0], place.spread, place.travel)
            self._placed += 1
        return labelled


class MarkLabeller:
    """Labels by the times of key presses, and between them by the echoes.

    The source waits at the first mark. The technician presses a key as it passes each of the others.
    """

    remark = ""

    def __init__(self, trajectory: Trajectory, movement: Movement, step: float | None) -> None:
        self._trajectory, self._movement, self._marks = trajectory, movement, trajectory.marks(step)
        self._presses: list[float] = []
        self._checked = 0

    def press(self, time: float) -> None:
        """Note that the source is passing the next mark. Any thread may call it."""
        last = self._presses[-1] if self._presses else self._movement.began
        if last is not None and time > last + _BOUNCE_SECONDS and self.ended is None:
            self._presses.append(time)

    @property
    def ended(self) -> float | None:
        return self._presses[-1] if len(self._presses) == len(self._marks) - 1 else None

    def prompt(self) -> tuple[Position, str]:
        trajectory, passed, share = self._trajectory, len(self._presses) + 1, self._movement.share
        if passed == len(self._marks):
            return trajectory.at(1), "Hold still at"
        if share is None:
            return trajectory.at(self._marks[passed]), "Move slowly, and press Space as you pass"
        where = trajectory.space.format(trajectory.at(share), 1 if trajectory.space.unit == "°" else 3)
        return trajectory.at(self._marks[passed]), f"Now at {where}. Press Space as it passes"

    def follow(self, starts: Sequence[float], odometer: Odometer) -> dict[int, MotionLabel]:
        heard = [time for time in self._presses if time <= starts[-1] + SEGMENT_SECONDS / 2]
        times = _in_segments([starts[0], *heard], starts)
        while self._checked < len(heard):
            self._checked += 1
            count = self._checked + 1
            if count > 2 and path_estimate.last_is_miscounted(odometer, times[:count], self._marks[:count]):
                # Of only two legs, either may be the wrong one.
                good = count - 1 if count > 3 else 1
                labelled = self._labelled(odometer, times[:good])
                last = self._trajectory.space.format(self._trajectory.at(self._marks[good - 1]))
                raise LostTrack(
                    f"It seems that a mark after {last} was missed or pressed too soon. Record again from there.",
                    {take: place for take, place in labelled.items() if take < times[good - 1] * TAKES_PER_SEGMENT},
                )
        return self._labelled(odometer, times)

    def _labelled(self, odometer: Odometer, times: np.ndarray) -> dict[int, MotionLabel]:
        """Label the takes. Past the last press they rest on the sound alone, up to the next mark."""
        if len(times) < 2:
            return {}
        middles = (np.arange(odometer.segments * TAKES_PER_SEGMENT) + 0.5) / TAKES_PER_SEGMENT
        placed = path_estimate.between_marks(
            odometer, times, self._marks[: len(times)], _PRESSING_ERROR / SEGMENT_SECONDS, middles
        )
        farthest = self._marks[len(times)] if len(times) < len(self._marks) else np.inf
        facts = zip(placed.along, placed.spread, np.abs(np.gradient(placed.along)), strict=True)
        return {take: _on_trajectory(self._trajectory, *fact) for take, fact in enumerate(facts) if fact[0] <= farthest}
