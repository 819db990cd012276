"""Which takes a calibration is to have, and which of them are still to record."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from solomic import limits
from solomic.data.region import Region
from solomic.data.space import Position, Space
from solomic.data.take import Take
from solomic.errors import InputError
from solomic.showing import short_repr

MIN_TAKE_SECONDS = 1.0
MAX_TAKE_SECONDS = 120.0
# In a recording in motion, good takes this many apart still cover the stops between them: a bang leaves none open.
_BRIDGED_TAKES = 7


@dataclass(frozen=True)
class Stop:
    """One planned take."""

    position: Position
    pass_number: int


@dataclass(frozen=True)
class Plan:
    """The takes to record: every pass visits the same positions in the same order.

    Parameters
    ----------
    positions : tuple of tuple of float
        Each has a number for each of the project's axes, in that axis's unit.
    passes : int, default 1
    seconds : float, default 10
        The length of each take, 1 to 120 s.
    skipped : tuple of Stop, optional
        Stops that are not to be recorded.

    Raises
    ------
    InputError
        If it is empty, or exceeds a project's limits.

    Examples
    --------
    >>> plan = solomic.Plan(positions=((0.0,), (10.0,), (20.0,)), passes=2)
    >>> len(plan)
    6
    """

    positions: tuple[Position, ...]
    passes: int = 1
    seconds: float = 10.0
    skipped: tuple[Stop, ...] = ()

    def __post_init__(self) -> None:
        if not self.positions or self.passes < 1:
            raise InputError("A plan needs at least one position and one pass.")
        if not MIN_TAKE_SECONDS <= self.seconds <= MAX_TAKE_SECONDS:
            raise InputError(
                f"A planned take lasts {MIN_TAKE_SECONDS:g} to {MAX_TAKE_SECONDS:g} s, not {self.seconds:g}."
            )
        limits.check_size(len(self), len(self.positions))

    def __repr__(self) -> str:
        return short_repr(self)

    @classmethod
    def listed(cls, space: Space, positions: Iterable[Sequence[float]], passes: int, seconds: float) -> "Plan":
        """Plan the given positions. One that is named twice, such as 0° and 360°, is visited once."""
        places: dict[Position, Position] = {}
        for position in map(space.position, positions):
            places.setdefault(space.key(position), position)
        return cls(tuple(places.values()), passes, seconds)

    @classmethod
    def grid(cls, space: Space, ranges: Sequence[tuple[float, float, float]], passes: int, seconds: float) -> "Plan":
        """Plan a grid from (from, to, step) for each axis, both ends included. The first axis moves fastest."""
        if len(ranges) != len(space):
            raise InputError(f"The plan needs one range for each of: {', '.join(space.names)}.")
        counts = [_count(*axis_range) for axis_range in ranges]
        limits.check_size(prod(counts) * passes, prod(counts))
        values = [
            np.round(start + np.copysign(step, stop - start) * np.arange(count), 9).tolist()
            for (start, stop, step), count in zip(ranges, counts, strict=True)
        ]
        return cls.listed(space, (position[::-1] for position in product(*values[::-1])), passes, seconds)

    def at_step(self, space: Space, step: float, unit: str) -> "Plan":
        """Plan one pass over the same region, with this step on every axis of that unit. Its ends and holes stay."""
        region = Region(space, np.array(self.positions))
        old, lines = region.unwrap(region.positions), []
        for axis, values, labels in zip(space.axes, old.T, region.positions.T, strict=True):
            line = np.unique(values)
            if axis.unit == unit:
                is_ring = axis.wraps and region.closed
                span = 360 if is_ring else np.ptp(line)
                inner = line[0] + step * np.arange(_count(0, span, step))
                line = np.append(inner[inner < line[0] + span - 1e-6], [] if is_ring else line[-1])
            line = line[:: 1 if values[0] <= values[-1] else -1]
            lines.append(line + (labels[0] - values[0]))
        limits.check_size(*[prod(map(len, lines))] * 2)
        reach = region.steps / 2 + 1e-6
        grid = np.round([position[::-1] for position in product(*lines[::-1])], 9)
        kept = [one for one in grid if (np.abs(space.difference(old, one)) <= reach).all(1).any()]
        return Plan.listed(space, kept, 1, self.seconds)

    def __len__(self) -> int:
        return len(self.positions) * self.passes

    @property
    def stops(self) -> list[Stop]:
        """Every stop, in the order of recording."""
        return [Stop(position, number) for number in range(1, self.passes + 1) for position in self.positions]

    def remaining(self, space: Space, takes: Iterable[Take]) -> list[Stop]:
        """List the stops that are not skipped and have no usable take. One that a moving source passed has one."""
        labelled = [take for take in takes if take.position and not take.excluded]
        usable = [Stop(take.position, take.pass_number) for take in labelled if take.position]
        usable += self._passed(space, [take for take in labelled if take.stretch])
        keys = {position: space.key(position) for position in {*self.positions, *(stop.position for stop in usable)}}
        done = {(keys.get(stop.position), stop.pass_number) for stop in (*usable, *self.skipped)}
        return [stop for stop in self.stops if (keys[stop.position], stop.pass_number) not in done]

    def _passed(self, space: Space, segments: list[Take]) -> Iterator[Stop]:
        for number in {segment.pass_number for segment in segments}:
            own = [segment for segment in segments if segment.pass_number == number]
            middles = space.points([segment.position or () for segment in own])
            reach = [_BRIDGED_TAKES / 2 * segment.travel + segment.label_spread for segment in own]
            for position, point in zip(self.positions, space.points(self.positions), strict=True):
                if (np.linalg.norm(middles - point, axis=1) <= reach).any():
                    yield Stop(position, number)


def _count(start: float, stop: float, step: float) -> int:
    if not np.isfinite([start, stop, step]).all() or (step == 0 and start != stop):
        raise InputError("A range needs numbers for from and to, and a step that is not zero.")
    return 1 if start == stop else int(min(abs((stop - start) / step), 1e12) + 1e-9) + 1
