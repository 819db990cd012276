"""The arc or line of a plan, for a source that moves along it without stopping."""

from dataclasses import dataclass
from typing import SupportsFloat

import numpy as np

from solomic.data.plan import Plan, Stop
from solomic.data.space import Position, Space
from solomic.errors import InputError

_SECONDS_BETWEEN_MARKS = 10.0
_ROUND_STEPS = np.outer(10.0 ** np.arange(-3, 4), [1, 2, 2.5, 5]).ravel()
_MOST_MARKS = 200


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A straight stretch of a plan. A point on it is given as a share, from 0 at its start to 1 at its end."""

    space: Space
    start: np.ndarray
    end: np.ndarray  # an azimuth runs on past 360°
    seconds: float
    pass_number: int

    @classmethod
    def next_of(cls, space: Space, plan: Plan, remaining: list[Stop], seconds: float) -> "Trajectory":
        """Cover the first unbroken run of open stops, and one more on either side. The whole plan lasts `seconds`."""
        line = straight_line(space, plan)
        number = remaining[0].pass_number
        open_places = {stop.position for stop in remaining if stop.pass_number == number}
        is_open = [position in open_places for position in plan.positions] + [False]
        first = is_open.index(True)
        start, end = line[max(first - 1, 0)], line[min(is_open.index(False, first), len(line) - 1)]
        return cls(
            space, start, end, seconds * np.linalg.norm(end - start) / np.linalg.norm(line[-1] - line[0]), number
        )

    @property
    def axes(self) -> set[str]:
        """The names of the axes along which it runs."""
        return {name for name, change in zip(self.space.names, self.end - self.start, strict=True) if change}

    def at(self, share: float) -> Position:
        return self.space.position(np.round(self.start + share * (self.end - self.start), 9))

    def length(self, shares: float) -> float:
        """Convert a share of it to the space's unit."""
        return float(shares * self.space.distance(self.at(0.5), self.at(0.501)) / 0.001)

    def marks(self, step: float | None) -> np.ndarray:
        """The ends, and between them the multiples of `step` on the axis that changes most."""
        axis = np.abs(self.end - self.start).argmax()
        start, end = self.start[axis], self.end[axis]
        if step is None:
            step = round_step(abs(end - start) * _SECONDS_BETWEEN_MARKS / self.seconds)
        if abs(end - start) / step > min(self.seconds / 2, _MOST_MARKS):
            raise InputError(f"Marks {step:g} apart would come too fast to press. Choose fewer, or allow more time.")
        low, high = sorted([start / step, end / step])
        between = step * np.arange(np.ceil(low + 0.4), np.floor(high - 0.4) + 1)
        return np.sort([0, *(between - start) / (end - start), 1])


def round_step(wanted: SupportsFloat) -> float:
    """Give the nearest step that a scale has marks for: 1, 2, 2.5 or 5 times a power of ten."""
    return float(_ROUND_STEPS[np.abs(np.log(_ROUND_STEPS / (float(wanted) + 1e-9))).argmin()])


def straight_line(space: Space, plan: Plan) -> np.ndarray:
    """The plan's positions, with azimuths unwrapped. Raises if they are not in line."""
    positions = np.array(plan.positions)
    moves = space.difference(positions[1:], positions[:-1])
    directions = moves / np.linalg.norm(moves, axis=1, keepdims=True)
    if not len(moves) or not np.allclose(directions, directions[0], atol=1e-3):
        raise InputError(
            "Recording in motion needs a plan that runs one way along one arc or line. Change the plan, or record it "
            "stop by stop."
        )
    return positions[0] + np.cumsum(np.vstack([0 * moves[0], moves]), axis=0)
