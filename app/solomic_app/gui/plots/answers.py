"""Estimates as marks on a plot and as text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from solomic import Estimate
from solomic.data.region import Region

TRAIL_LENGTH = 40
Named = Mapping[str, float]


@dataclass(frozen=True)
class Sight:
    """The marks on a dial, a floor plan or the embedding."""

    answer: Estimate | None = None
    trail: Sequence[Estimate] = ()  # oldest first
    truth: Named | None = None


def placed(region: Region, positions: Sequence[Named | None]) -> np.ndarray:
    """(positions, axes), unwrapped for a plot; NaN where there is none."""
    names = region.space.names
    values = [position[name] if position else np.nan for position in positions for name in names]
    return region.unwrap(np.array(values, float).reshape(-1, len(names)))


def interval_ends(region: Region, answers: Sequence[Estimate]) -> tuple[np.ndarray, np.ndarray]:
    """Low and high ends, each (answers, axes), on the same turn as the unwrapped positions."""
    centres = placed(region, [answer.position for answer in answers])
    names = region.space.names
    ends = [answer.interval[name] if answer.interval else (np.nan, np.nan) for answer in answers for name in names]
    low, high = np.array(ends, float).T.reshape(2, -1, len(names))
    start = centres + region.space.difference(low, centres)
    return start, start + np.where([axis.wraps for axis in region.space.axes], (high - low) % 360, high - low)


def decimals(step: float) -> int:
    """For about a hundredth of the calibration's step, so that every answer has the same digits."""
    return int(np.clip(np.round(2 - np.log10(step)), 0, 8))


def written(region: Region, axis: int, value: float) -> str:
    return region.space.axes[axis].format(value, decimals(region.steps[axis])).replace("-", "−")


def written_place(region: Region, position: Named | None) -> str:
    """'1.20, 0.40 m': metres are named once."""
    if position is None:
        return ""
    values = region.space.position(position)
    text = ", ".join(written(region, axis, values[axis]) for axis in np.flatnonzero(region.varying).tolist())
    return text.replace(" m,", ",") if text.endswith(" m") else text


def written_answer(region: Region, answer: Estimate) -> str:
    """'21.0° or 159.0°' where a line of microphones hears two directions alike."""
    return " or ".join(written_place(region, one) for one in (answer.position, answer.mirror) if one)


def written_margins(region: Region, answer: Estimate) -> str:
    if not answer.interval:
        return ""
    low, high = interval_ends(region, [answer])
    return "± " + written_place(region, region.space.named((high - low) / 2))
