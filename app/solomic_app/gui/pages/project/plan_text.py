"""Plans as people type and read them."""

import re

from solomic import InputError, Plan
from solomic.exchange.quantities import in_axis_unit, split_number
from solomic.exchange.source import ImportOptions
from solomic.space import Axis, Position, Space

Range = tuple[float, float, float]

_BETWEEN_NUMBERS = re.compile(r"\s*(?:;|,\s)\s*|\s+(?=[-−+.\d])")


def read_positions(text: str, space: Space) -> list[Position]:
    """One position a line; with one axis, any number of them."""
    positions: list[Position] = []
    for number, line in enumerate(text.splitlines(), 1):
        try:
            positions += _read_line(line.strip().rstrip(",;"), space)
        except InputError as error:
            raise InputError(f"Line {number}: {error}") from None
    if not positions:
        raise InputError("Type or paste the positions, one on each line.")
    return positions


def _read_line(line: str, space: Space) -> list[Position]:
    if not line:
        return []
    words = _BETWEEN_NUMBERS.split(line)
    if len(space) == 1:
        if doubtful := next((word for word in words if "," in word), None):
            raise InputError(f"'{doubtful}' may be one number or several. Use a decimal point, and spaces between.")
        return [(_read_number(word, space.axes[0]),) for word in words]
    words = line.split(",") if len(words) == 1 else words
    if len(words) != len(space):
        raise InputError(f"give one number for each of {', '.join(axis.title for axis in space.axes)}.")
    return [tuple(map(_read_number, words, space.axes))]


def _read_number(word: str, axis: Axis) -> float:
    return in_axis_unit(*split_number(word, None, may_be_thousands=False), axis, ImportOptions(length_unit="m"))


def write_positions(plan: Plan) -> str:
    return "\n".join("  ".join(f"{value:z.10g}" for value in position) for position in plan.positions)


def ranges_of(plan: Plan, space: Space) -> list[Range] | None:
    """The from, to and step that give exactly this plan, if there are any."""
    columns = [list(dict.fromkeys(values)) for values in zip(*plan.positions, strict=True)]
    ranges = [(seen[0], seen[-1], round(abs(seen[1] - seen[0]), 9) if len(seen) > 1 else 1) for seen in columns]
    try:
        return ranges if Plan.grid(space, ranges, plan.passes, plan.seconds).positions == plan.positions else None
    except InputError:  # a scattered list spans a grid beyond the limits
        return None
