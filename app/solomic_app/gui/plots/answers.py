"""Estimates as marks on a plot and as text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from solomic import Estimate
from solomic.data import Region

TRAIL_LENGTH = 40
NamedPosition = Mapping[str, float]


@dataclass(frozen=True)
class AnswerMarks:
    """The marks on a dial, a floor plan or the embedding."""

    answer: Estimate | None = None
    trail: Sequence[Estimate] = ()  # oldest first
    truth: NamedPosition | None = None
    by_map: bool = False  # the diffusion map answers, so its estimate needs no mark of its own


def position_array(region: Region, positions: Sequence[NamedPosition | None]) -> np.ndarray:
    """Put named positions in an array (positions, axes), unwrapped for a plot, with NaN where there is none."""
    names = region.space.names
    values = [position[name] if position else np.nan for position in positions for name in names]
    return region.unwrap(np.array(values, float).reshape(-1, len(names)))


def interval_ends(region: Region, answers: Sequence[Estimate]) -> tuple[np.ndarray, np.ndarray]:
    """Give the 90% intervals' low and high ends, each (answers, axes), on the unwrapped positions' turn."""
    centres = position_array(region, [answer.position for answer in answers])
    names = region.space.names
    ends = [answer.interval[name] if answer.interval else (np.nan, np.nan) for answer in answers for name in names]
    low, high = np.array(ends, float).T.reshape(2, -1, len(names))
    start = centres + region.space.difference(low, centres)
    return start, start + np.where([axis.wraps for axis in region.space.axes], (high - low) % 360, high - low)


def decimals(step: float) -> int:
    """Count the decimals that show about a hundredth of a step, so that every answer has the same digits."""
    return int(np.clip(np.round(2 - np.log10(step)), 0, 8))


def coordinate_text(region: Region, axis: int, value: float) -> str:
    """Write a value on one axis, with its unit."""
    return region.space.axes[axis].format(value, decimals(region.steps[axis])).replace("-", "−")


def position_text(region: Region, position: NamedPosition | None) -> str:
    """Write a position, as in '1.20, 0.40 m'."""
    if position is None:
        return ""
    values = region.space.position(position)
    text = ", ".join(coordinate_text(region, axis, values[axis]) for axis in np.flatnonzero(region.varying).tolist())
    return text.replace(" m,", ",") if text.endswith(" m") else text


def answer_text(region: Region, answer: Estimate) -> str:
    """Write an estimate's position, or '21.0° or 159.0°' where a line of microphones hears two alike."""
    return " or ".join(position_text(region, one) for one in (answer.position, answer.mirror) if one)


def margins_text(region: Region, answer: Estimate) -> str:
    """Write half the width of an estimate's 90% interval, as in '± 0.3°'."""
    if not answer.interval:
        return ""
    low, high = interval_ends(region, [answer])
    return "± " + position_text(region, region.space.named((high - low) / 2))
