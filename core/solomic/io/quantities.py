"""Reads axes, units, numbers and times as people write them in headers, cells, file names and forms."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress

from solomic.data.space import Axis, Position, Space
from solomic.errors import InputError
from solomic.io.options import Choice, ImportOptions, Question

AXIS_WORDS = {
    word: axis
    for axis, words in {
        "azimuth_deg": "azimuth azimut azim azi az angle ang hor horiz horizontal",
        "elevation_deg": "elevation elev ele el vert vertical",
        "distance_m": "distance dist radius",
        "x_m": "x",
        "y_m": "y",
        "z_m": "z",
    }.items()
    for word in words.split()
}
# By the unit of the axis: the size of each unit that converts to it.
UNITS = {
    "°": {
        **dict.fromkeys(["°", "deg", "degs", "degree", "degrees"], 1.0),
        **dict.fromkeys(["rad", "radian", "radians"], 180 / math.pi),
    },
    "m": {
        **{prefix + name: size for prefix, size in (("", 1.0), ("centi", 0.01), ("milli", 0.001))
           for name in ("metre", "metres", "meter", "meters")},
        **{"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "inch": 0.0254, "inches": 0.0254},
        **{"ft": 0.3048, "feet": 0.3048},
    },
}  # fmt: skip
SAMPLES = "samples"
TIME_UNITS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1.0),
    **dict.fromkeys(["ms", "msec", "msecs", "millis", "millisecond", "milliseconds"], 1e-3),
    **dict.fromkeys(["us", "μs", "usec", "microseconds"], 1e-6),
    **dict.fromkeys(["ns", "nanoseconds"], 1e-9),
    **dict.fromkeys(["min", "mins", "minute", "minutes"], 60.0),
}
_LOOKALIKES = str.maketrans(
    {**dict.fromkeys("−‐‑‒–—", "-"), **dict.fromkeys("º˚", "°"), **dict.fromkeys("\ufeff\u200b\u200e\u200f")}
)
_NUMBER = re.compile(r"([+-]?) ?([.,]?\d(?:[\d.,]|[ '’](?=\d{3}\b))*)(e[+-]?\d+)? ?([a-z°]*)\.?")
_BETWEEN_NUMBERS = re.compile(r"\s*(?:;|,\s)\s*|\s+(?=[-−+.\d])")
_USUAL_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_TWO_READINGS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def plain(text: str) -> str:
    """Return a text in lower case, with one kind of minus, degree sign and space."""
    normal = text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_LOOKALIKES))
    return " ".join(normal.casefold().split())


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark that these numbers show beyond doubt, as 12,5 does and 1,250 does not."""
    marks = set()
    for cell in cells:
        match = _NUMBER.fullmatch(plain(cell))
        if match and not _TWO_READINGS.fullmatch(digits := match[2]):
            found = re.findall("[.,]", digits)
            marks |= {mark for mark in found[-1:] if found.count(mark) == 1}
    return marks.pop() if len(marks) == 1 else None


def split_number(text: str, mark: str | None, may_be_thousands: bool) -> tuple[float, str]:
    """Read a number and its unit: '−12,5°' gives (-12.5, '°'). `mark` is the table's decimal mark, if known."""
    if not may_be_thousands and _USUAL_NUMBER.fullmatch(text):  # A log has a million of them.
        return float(text), ""
    match = _NUMBER.fullmatch(plain(text))
    if not match:
        raise InputError(f"'{text}' is not a number. Type one such as 12.5.")
    sign, digits, exponent, unit = match.groups("")
    marks = re.findall("[.,]", digits)
    if not (_TWO_READINGS.fullmatch(digits) and not exponent and (may_be_thousands or unit in ("mm", "cm"))):
        mark = marks[-1] if marks and marks.count(marks[-1]) == 1 else None
    elif mark is None:
        readings = [(digits.replace(",", "."), marks[0]), (re.sub(r"\D", "", digits), "." if "," in marks else ",")]
        raise Question(
            f"'{text}' can be read in two ways. Which number is it?",
            [Choice(sign + number, "decimal", "point" if meant == "." else "comma") for number, meant in readings],
        )
    whole, _, fraction = digits.partition(mark or "\0")
    if not re.fullmatch(r"\d*|[1-9]\d{0,2}(\D\d{3})+", whole) or not re.fullmatch(r"\d*", fraction):
        raise InputError(f"'{text}' is not a number. Type one such as 12.5.")
    return float(sign + re.sub(r"\D", "", whole) + "." + fraction + exponent), unit


def split_numbers(text: str, expected: int) -> list[str]:
    """Split a list such as '1.2 m, 40 cm'. Bare commas part it only if nothing else gives `expected` numbers."""
    words = _BETWEEN_NUMBERS.split(text)
    return text.split(",") if len(words) < expected else words


def read_time(text: str, unit: str, mark: str | None) -> tuple[float, str]:
    """Read a time and its unit: '1:15.5' gives (75.5, 's'). `unit` is that of a bare number."""
    with suppress(InputError):
        if ":" in text:
            size = plain(text).removeprefix("-")
            sign = 1 if size == plain(text) else -1  # It belongs to the whole: -0:02 is before the start.
            parts = [split_number(part, mark, may_be_thousands=False) for part in size.split(":")]
            is_clock = len(parts) <= 3 and "-" not in size and all(value < 60 for value, _ in parts[1:])
            if is_clock and parts[-1][1] in ("", "s", "min"):
                return sign * sum(value * 60**place for place, (value, _) in enumerate(reversed(parts))), "s"
    if ":" not in text and (match := _NUMBER.fullmatch(plain(text))) and match[4] in ("", SAMPLES, *TIME_UNITS):
        unit = match[4] or unit
        return split_number(text, mark, unit == SAMPLES or TIME_UNITS.get(unit, 1) < 1)[0], unit
    raise InputError(f"'{text}' is not a time. Count from the start of the file, as in 75.5, 1:15.5 or 500 ms.")


def ask_if_radians(bare_angles: Sequence[float], options: ImportOptions) -> None:
    """Ask for the unit of angles that look like radians: all within 2π, and few in round steps."""
    angles = [angle for angle in bare_angles if angle]
    uneven = sum(round(20 * angle, 6) % 1 != 0 for angle in angles)
    if not options.angle_unit and uneven > len(angles) / 2 and max(map(abs, angles)) < 2 * math.pi + 0.01:
        raise Question(
            f"The angles have no unit, and all lie between {min(bare_angles):g} and {max(bare_angles):g}. "
            "What are they in?",
            [Choice("degrees", "angle_unit", "deg"), Choice("radians", "angle_unit", "rad")],
        )


def in_axis_unit(value: float, unit: str, axis: Axis, options: ImportOptions) -> float:
    """Convert a value to degrees or metres. It asks about a length that states no unit."""
    if not axis.unit:
        if unit:
            raise InputError(f"The {axis.title} is a plain number. Remove '{unit}'.")
        return value
    unit = unit or ((options.angle_unit or "deg") if axis.unit == "°" else options.length_unit) or ""
    if not unit:
        names = {"m": "metres", "cm": "centimetres", "mm": "millimetres"}
        raise Question(
            f"The {axis.title} of {value:g} has no unit. What are the lengths in?",
            [Choice(name, "length_unit", short) for short, name in names.items()],
        )
    if unit not in UNITS[axis.unit]:
        known = "degrees or radians" if axis.unit == "°" else "m, cm or mm"
        raise InputError(f"'{unit}' is no unit of the {axis.title}. Give it in {known}.")
    size = UNITS[axis.unit][unit]
    return value if size == 1 else round(value * size, 9)


def read_position(text: str, space: Space) -> Position:
    """Read one position, such as "12.5°", "1.2,0.4" or "120 cm; 40 cm". Bare numbers are degrees and metres."""
    try:
        (position,) = _read_line(text, space)
    except (InputError, ValueError):
        example = ",".join(["12.5", "0", "1"][: len(space)])
        raise InputError(f'"{text}" is no position. Give {", ".join(space.names)}, as in {example}.') from None
    return position


def read_positions(text: str, space: Space) -> list[Position]:
    """Read one position from each line or, with one axis, any number of them."""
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
