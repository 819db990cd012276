"""The part of the space that a set of calibrated positions covers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from solomic.data.space import Kind, Space

# A ring whose widest gap is no wider than this many of its next widest has no ends.
_CLOSED_GAP_RATIO = 2.05


@dataclass(frozen=True)
class Region:
    """The calibrated positions as a region: its bounds, its steps, and nearness within it."""

    space: Space
    positions: np.ndarray  # distinct, (positions, axes)

    @cached_property
    def _azimuth_arc(self) -> tuple[float, float]:
        """Where the azimuths start, as labelled, and how far they run."""
        labels = self.positions[:, self.space.kinds.index(Kind.AZIMUTH)]
        angles, first = np.unique(np.round(labels % 360, 6), return_index=True)
        gaps = np.diff(angles, append=angles[0] + 360)
        widest = np.sort(gaps)[::-1]
        if len(gaps) > 3 and widest[0] <= min(90, _CLOSED_GAP_RATIO * widest[1]):
            return (-180.0 if labels.min() < 0 else 0.0), 360.0
        start, span = float(labels[first[(gaps.argmax() + 1) % len(gaps)]]), float(360 - widest[0])
        return (start - 360 if start + span > 360 and start > 0 else start), span

    @cached_property
    def closed(self) -> bool:
        """Whether the azimuths go all the way round."""
        return Kind.AZIMUTH in self.space.kinds and self._azimuth_arc[1] == 360

    def unwrap(self, positions: np.ndarray) -> np.ndarray:
        """Turn azimuths so that the calibrated arc is one unbroken run, as a plot needs it."""
        if Kind.AZIMUTH not in self.space.kinds:
            return positions
        start, span = self._azimuth_arc
        cut = start - (360 - span) / 2
        return np.where([axis.wraps for axis in self.space.axes], (positions - cut) % 360 + cut, positions)

    def as_labelled(self, positions: np.ndarray) -> np.ndarray:
        """Turn azimuths to the labels' own convention: 355° where they read 350°, 0°, 10°, and -5° beside -10°."""
        unwrapped, wraps = self.unwrap(positions), [axis.wraps for axis in self.space.axes]
        relabelled = not np.allclose(self.unwrap(self.positions), self.positions)
        if relabelled and not self.closed:
            lowest = -180 if self.positions[:, wraps].min() < 0 else 0
            return np.where(wraps, (unwrapped - lowest) % 360 + lowest, unwrapped)
        return unwrapped

    @cached_property
    def bounds(self) -> np.ndarray:
        """(2, axes): the lowest and the highest unwrapped value of each axis."""
        unwrapped = self.unwrap(self.positions)
        bounds = np.array([unwrapped.min(0), unwrapped.max(0)])
        if self.closed:
            bounds[:, self.space.kinds.index(Kind.AZIMUTH)] = self._azimuth_arc[0] + np.array([0, 360])
        return bounds

    @cached_property
    def varying(self) -> np.ndarray:
        """Which axes take more than one value."""
        return self.bounds[1] - self.bounds[0] > 1e-9

    def points(self, positions: np.ndarray) -> np.ndarray:
        """Map positions to coordinates in which to measure nearness. Plain parameters count by their ranges."""
        if self.space.is_room:
            return self.space.points(positions)
        scaled = self.unwrap(positions) / np.where(self.varying, self.bounds[1] - self.bounds[0], 1)
        if not self.closed:
            return scaled
        column = self.space.kinds.index(Kind.AZIMUTH)
        turn = 2 * np.pi * scaled[..., column, None]
        return np.concatenate([np.delete(scaled, column, -1), np.cos(turn) / 2, np.sin(turn) / 2], -1)

    def nearest(self, position: np.ndarray, count: int) -> np.ndarray:
        """Find the indexes of the `count` calibrated positions nearest to one position, nearest first."""
        return np.argsort(((self.own_points - self.points(position)) ** 2).sum(1), kind="stable")[:count]

    @cached_property
    def own_points(self) -> np.ndarray:
        """The calibrated positions as `points`."""
        return self.points(self.positions)

    @cached_property
    def extent(self) -> float:
        """The diagonal of the box around them, in `points`."""
        return float(np.linalg.norm(np.ptp(self.own_points, axis=0)))

    @cached_property
    def spacing(self) -> float:
        """The median distance to the nearest other position, in the space's unit."""
        sample = self.positions[:: max(1, len(self.positions) // 200)]
        neighbours = [self.positions[self.nearest(position, 2)[-1]] for position in sample]
        return float(np.median(self.space.distance(sample, neighbours)))

    @cached_property
    def steps(self) -> np.ndarray:
        """The typical step along each axis, in its own unit; 0 for an axis that does not vary."""
        found: list[list[float]] = [[] for _ in self.space.names]
        for position in self.positions[:: max(1, len(self.positions) // 40)]:
            offsets = np.abs(self.space.difference(self.positions, position))
            lengths = offsets * self.scales(position)
            distances = np.linalg.norm(lengths, axis=1)
            for axis, steps in enumerate(found):
                along = (lengths[:, axis] >= 0.5 * distances) & (offsets[:, axis] > 1e-9)
                if along.any():
                    steps.append(offsets[along, axis][distances[along].argmin()])
        spans = (self.bounds[1] - self.bounds[0]) * self.varying
        return np.array([np.median(steps) if steps else span for steps, span in zip(found, spans, strict=True)])

    @cached_property
    def step(self) -> float:
        """The diagonal of one step along every axis, in `points`."""
        sample = self.positions[:: max(1, len(self.positions) // 9)]
        return float(np.median([np.linalg.norm(self.steps * self.scales(position)) for position in sample]))

    def scales(self, position: np.ndarray) -> np.ndarray:
        """How far `points` moves for one unit along each axis."""
        nudge = 1e-4 * np.where(self.varying, self.bounds[1] - self.bounds[0], 1)
        return np.linalg.norm(self.points(position + np.diag(nudge)) - self.points(position), axis=1) / nudge

    def reach(self, index: int) -> np.ndarray:
        """How far from a calibrated position its neighbours lie on each axis: a step, or more if they are sparse."""
        position = self.positions[index]
        near = self.nearest(position, 2 * int(self.varying.sum()) + 1)[-2]
        gap = np.linalg.norm(self.own_points[near] - self.own_points[index])
        widest = (self.bounds[1] - self.bounds[0]) / 2
        return np.maximum(self.steps, np.minimum(gap / np.maximum(self.scales(position), 1e-12), widest))

    def in_steps(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Return a − b along the axes that vary, counted in steps."""
        return self.space.difference(a, b)[..., self.varying] / self.steps[self.varying]

    @cached_property
    def on_boundary(self) -> np.ndarray:
        """Positions that the others do not surround: holding one out asks for extrapolation."""
        return np.array([self.overhang(place, [index]) > 1e-3 for index, place in enumerate(self.positions)])

    def steps_outside(self, positions: np.ndarray) -> np.ndarray:
        """How many steps each position lies beyond the `bounds`, on the axis where it is farthest."""
        unwrapped = self.unwrap(positions)
        beyond = np.maximum(self.bounds[0] - unwrapped, unwrapped - self.bounds[1])[..., self.varying]
        return np.maximum(beyond / self.steps[self.varying], 0).max(-1)

    def overhang(self, position: np.ndarray, without: Sequence[int] = ()) -> float:
        """How many steps a position lies outside the convex hull of its neighbours; 0 inside."""
        offsets = self.in_steps(self.positions, position)
        if not self.closed:  # The short way round, an arc would surround the point opposite it.
            offsets = (self.unwrap(self.positions) - self.unwrap(position))[:, self.varying] / self.steps[self.varying]
        offsets = np.delete(offsets, list(without), axis=0)
        count = min(16 * offsets.shape[1], len(offsets))
        return _distance_to_hull(offsets[np.argpartition((offsets**2).sum(1), count - 1)[:count]])


@cache
def _directions(dimensions: int) -> np.ndarray:
    cube = np.stack(np.meshgrid(*[np.linspace(-1, 1, 17)] * dimensions), -1).reshape(-1, dimensions)
    surface = cube[np.abs(cube).max(1) == 1]
    return surface / np.linalg.norm(surface, axis=1, keepdims=True)


def _distance_to_hull(points: np.ndarray) -> float:
    """Measure how far the origin is from the points' convex hull, as the widest margin in a fan of directions."""
    return max(0.0, float((points @ _directions(points.shape[1]).T).min(0).max()))
