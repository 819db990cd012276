"""Labels the takes of a recording in motion from a log of where the source was when."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from solomic.data.space import Position, Space
from solomic.data.take import AnyLabels

# The checks and the odometer need a segment of this length.
SEGMENT_SECONDS = 1.0
# Each segment is stored as shorter takes, since the blur of the motion costs more than their noise does.
TAKES_PER_SEGMENT = 2
TAKE_SECONDS = SEGMENT_SECONDS / TAKES_PER_SEGMENT
# Neighbouring takes are nearly alike, so training holds out this many together.
_STRETCH_TAKES = 4
_SAMPLES_PER_TAKE = 20
_DECIMALS = 4


@dataclass(frozen=True)
class MotionLabel:
    """Where a moving source was during one take. The spread and the travel are in the space's unit."""

    position: Position  # the mean over the take
    spread: float
    travel: float

    def on(self, labels: AnyLabels) -> AnyLabels:
        """Return a take's labels with this position, spread and travel."""
        position = tuple(round(value, _DECIMALS) + 0.0 for value in self.position)
        return replace(labels, position=position, label_spread=self.spread, travel=self.travel)


def blurred(labels: AnyLabels) -> AnyLabels:
    """Widen a label's spread for a source that moved too fast: the take sounds like anywhere along its path."""
    return replace(labels, label_spread=float(np.hypot(labels.label_spread, labels.travel / 12**0.5)))


def stretch_name(recording: str, take: int) -> str:
    """Return the name that neighbouring takes share, by which they are held out together."""
    return f"{recording} #{take // _STRETCH_TAKES + 1}"


@dataclass(frozen=True, eq=False)
class PositionLog:
    """Timed readings of a source's position. It moves straight between them, and is still before and after."""

    space: Space
    times: np.ndarray  # (readings,), in seconds and in order
    positions: np.ndarray  # (readings, axes)
    timing_error: float = 0.0  # seconds by which the log and the sound may be out of step

    @cached_property
    def interval(self) -> float:
        """The usual time between readings."""
        return float(np.median(np.diff(self.times)))

    def label(self, start: float, stop: float) -> MotionLabel:
        """Return the label of the take between these times, in seconds."""
        space = self.space
        first = max(int(np.searchsorted(self.times, start, "right")) - 1, 0)
        near = slice(first, int(np.searchsorted(self.times, stop)) + 1)
        times, readings = self.times[near], self.positions[near]
        moves = space.difference(readings[1:], readings[:-1])
        unbroken = readings[0] + np.cumsum(np.vstack([0 * readings[0], moves]), axis=0)
        count = max(_SAMPLES_PER_TAKE, len(times))
        moments = start + (stop - start) * (np.arange(count) + 0.5) / count
        path = np.stack([np.interp(moments, times, values) for values in unbroken.T], axis=1)
        travel = 2 * float(space.distance(path[: count // 2].mean(0), path[count // 2 :].mean(0)))

        # Where readings are missing, the source may be anywhere between those on either side.
        is_gap = np.diff(times) > 3 * self.interval + SEGMENT_SECONDS / 4
        doubts = [*space.distance(readings[1:], readings[:-1])[is_gap] / 3, self.timing_error * travel / (stop - start)]
        if len(times) > 3:  # The readings' own scatter shows in their second differences, and averages out.
            bends = space.distance(unbroken[1:-1], (unbroken[:-2] + unbroken[2:]) / 2)
            doubts.append(np.sqrt(np.mean(bends**2) / 1.5 / len(times)))
        return MotionLabel(space.position(path.mean(0)), float(np.linalg.norm(doubts)), travel)
