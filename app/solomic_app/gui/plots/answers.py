"""What the Localize step shows, in the form that its plots and tables need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from solomic import Estimate
from solomic.live import Reading
from solomic.region import Region
from solomic.space import Position, Space

TRAIL_LENGTH = 40


@dataclass(frozen=True, slots=True)
class Answer:
    """One file's estimate, or one moment of a stream. Positions are as labelled."""

    state: str  # ok, unknown, quiet, or error for a file that cannot be read
    reason: str = ""
    source: str = ""  # the file
    time: float | None = None  # seconds into the stream
    position: Position | None = None
    interval: tuple[Position, Position] | None = None  # the low ends and the high ends
    diffusion: Position | None = None
    coordinates: tuple[float, ...] = ()  # in the embedding
    temperature_change_c: float | None = None
    level_db: float | None = None
    truth: Position | None = None  # known only in the virtual room

    @classmethod
    def of(cls, estimate: Estimate, source: str = "") -> "Answer":
        diffusion = estimate.diffusion
        return cls(
            "quiet" if estimate.quiet else estimate.status,
            estimate.reason or "",
            source,
            diffusion=_values(diffusion.position) if diffusion else None,
            coordinates=diffusion.coordinates if diffusion else (),
            temperature_change_c=estimate.temperature_change_c,
            level_db=estimate.level_db,
        ).at(estimate.position, estimate.interval)

    @classmethod
    def of_reading(cls, reading: Reading, source: str = "", truth: Position | None = None) -> "Answer":
        raw = cls.of(reading.estimate, source).at(reading.position, reading.interval)
        return replace(
            raw,
            state=reading.state,
            reason=reading.reason or "",
            time=reading.time,
            level_db=reading.level_db,
            truth=truth,
        )

    def at(self, position: Mapping[str, float] | None, interval: Mapping[str, Sequence[float]] | None) -> "Answer":
        ends = tuple(zip(*interval.values(), strict=True)) if interval else None
        return replace(self, position=_values(position), interval=(ends[0], ends[1]) if ends else None)

    @staticmethod
    def header(space: Space) -> list[str]:
        ends = [f"{name}_{end}" for end in ("low", "high", "diffusion", "true") for name in space.names]
        return ["file", "time_s", "status", *space.names, *ends, "temperature_change_c", "level_db", "reason"]

    def row(self, space: Space) -> list[object]:
        places = (self.position, *(self.interval or (None, None)), self.diffusion, self.truth)
        values = [value for place in places for value in place or [None] * len(space)]
        return [self.source, self.time, self.state, *values, self.temperature_change_c, self.level_db, self.reason]


def _values(position: Mapping[str, float] | None) -> Position | None:
    return tuple(position.values()) if position else None


@dataclass(frozen=True)
class Sight:
    """The marks on a dial, a floor plan or the embedding."""

    answer: Answer | None = None
    trail: Sequence[Answer] = ()  # oldest first
    truth: Position | None = None


def placed(region: Region, positions: Sequence[Position | None]) -> np.ndarray:
    """(positions, axes), unwrapped for a plot; NaN where there is none."""
    missing = (np.nan,) * len(region.space)
    return region.unwrap(np.array([position or missing for position in positions], float).reshape(-1, len(missing)))


def interval_ends(region: Region, answers: Sequence[Answer]) -> tuple[np.ndarray, np.ndarray]:
    """Low and high ends, each (answers, axes), on the same turn as the unwrapped positions."""
    centres = placed(region, [answer.position for answer in answers])
    low, high = (placed(region, [answer.interval and answer.interval[end] for answer in answers]) for end in (0, 1))
    start = centres + region.space.difference(low, centres)
    return start, start + np.where([axis.wraps for axis in region.space.axes], (high - low) % 360, high - low)


def decimals(step: float) -> int:
    """For about a hundredth of the calibration's step, so that every answer has the same digits."""
    return int(np.clip(np.round(2 - np.log10(step)), 0, 8))


def written(region: Region, axis: int, value: float) -> str:
    return region.space.axes[axis].format(value, decimals(region.steps[axis])).replace("-", "−")


def written_place(region: Region, position: Position | None) -> str:
    """'1.20, 0.40 m': metres are named once."""
    if position is None:
        return ""
    text = ", ".join(written(region, axis, position[axis]) for axis in np.flatnonzero(region.varying).tolist())
    return text.replace(" m,", ",") if text.endswith(" m") else text


def written_margins(region: Region, answer: Answer) -> str:
    if not answer.interval:
        return ""
    low, high = interval_ends(region, [answer])
    return "± " + written_place(region, tuple((high - low)[0] / 2))
