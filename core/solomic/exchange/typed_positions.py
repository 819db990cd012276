"""Positions as people type them, in the window and on the command line."""

from solomic.errors import InputError
from solomic.exchange.quantities import in_axis_unit, split_number, split_numbers
from solomic.exchange.source import ImportOptions
from solomic.space import Axis, Position, Space


def read_position(text: str, space: Space) -> Position:
    """One position, such as "12.5°", "1.2,0.4" or "120 cm; 40 cm". Bare numbers are degrees and metres."""
    try:
        (position,) = _read_line(text, space)
    except (InputError, ValueError):
        example = ",".join(["12.5", "0", "1"][: len(space)])
        raise InputError(f'"{text}" is no position. Give {", ".join(space.names)}, as in {example}.') from None
    return position


def read_positions(text: str, space: Space) -> list[Position]:
    """One position a line; with one axis, any number of them."""
    positions: list[Position] = []
    for number, line in enumerate(text.splitlines(), 1):
        try:
            positions += _read_line(line, space)
        except InputError as error:
            raise InputError(f"Line {number}: {error}") from None
    if not positions:
        raise InputError("Type or paste the positions, one on each line.")
    return positions


def _read_line(line: str, space: Space) -> list[Position]:
    line = line.strip().rstrip(",;")
    if not line:
        return []
    words = split_numbers(line, len(space))
    if len(space) == 1:
        if doubtful := next((word for word in words if "," in word), None):
            raise InputError(f"'{doubtful}' may be one number or several. Use a decimal point, and spaces between.")
        return [space.position(_read_number(word, space.axes[0])) for word in words]
    if len(words) != len(space):
        raise InputError(f"give one number for each of {', '.join(axis.title for axis in space.axes)}.")
    return [space.position(list(map(_read_number, words, space.axes)))]


def _read_number(word: str, axis: Axis) -> float:
    return in_axis_unit(*split_number(word, None, may_be_thousands=False), axis, ImportOptions(length_unit="m"))
