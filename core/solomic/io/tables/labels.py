"""Reads the labels of stretches as named places, or as positions such as 30°, az30 or x=1.2m,y=40cm."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import compress

from solomic.data.place import place_name
from solomic.data.space import CARTESIAN_AXES, PLACES, POLAR_AXES, ROOM_AXES, Position, Space
from solomic.errors import InputError
from solomic.io.names import AmbiguousNames, read_names
from solomic.io.options import Choice, ImportOptions, Question, ask_about_others
from solomic.io.patterns import PASS, Fields, Pattern
from solomic.io.place_names import FIELD, read_place_names
from solomic.io.quantities import UNITS, ask_if_radians, in_axis_unit, plain, split_number, split_numbers
from solomic.io.tables.columns import room_axis
from solomic.showing import some_of

_AS_NAMES = Choice("the labels are the names of places", "pattern", FIELD)


def read_labels(
    labels: Sequence[str], options: ImportOptions, project: Space | None, numbers_are_names: bool
) -> tuple[Space, dict[str, str | Position]]:
    """Return the labels' axes, and the place or position that each means. Those that mean none are missing."""
    if FIELD in (options.pattern or ""):
        names = read_place_names(labels, options.pattern or FIELD)
        _ask_about([label for label, name in zip(labels, names, strict=True) if not name], options, "place")
        return PLACES, {label: place_name(name) for label, name in zip(labels, names, strict=True) if name}
    is_places = project and project.is_places
    found = [] if is_places else _fields(labels, options, project, numbers_are_names)
    if not any(found):
        if options.pattern and not is_places:
            raise InputError(f"The pattern '{options.pattern}' fits no label, such as '{labels[0]}'. Correct it.")
        return PLACES, {label: place_name(label) for label in labels}
    read = {label: fields for label, fields in zip(labels, found, strict=True) if fields}
    _ask_about([label for label in labels if label not in read], options, "position", [] if project else [_AS_NAMES])
    first, stated = next((label, fields.keys() - {PASS}) for label, fields in read.items())
    if odd := next((label for label, fields in read.items() if fields.keys() - {PASS} != stated), None):
        raise InputError(f"The labels '{first}' and '{odd}' name different axes. Give each the same.")
    space = Space.of([name for name in dict.fromkeys([*ROOM_AXES, *read[first]]) if name in stated])
    angles = [fields[axis.name] for fields in read.values() for axis in space.axes if axis.unit == "°"]
    ask_if_radians([angle for angle, unit in angles if not unit], options)
    return space, {
        label: space.position([in_axis_unit(*fields[axis.name], axis, options) for axis in space.axes])
        for label, fields in read.items()
    }


def _ask_about(unread: list[str], options: ImportOptions, what: str, further: Sequence[Choice] = ()) -> None:
    if unread:
        named = some_of([f"“{label}”" for label in unread])
        ask_about_others(f"No {what} can be read from the label {named}", "stretches", options, further)


def _fields(
    labels: Sequence[str], options: ImportOptions, project: Space | None, numbers_are_names: bool
) -> Sequence[Fields | None]:
    if options.pattern:
        return [Pattern.of(options.pattern).read(plain(label)) for label in labels]
    if any(assigned := list(map(_assigned, labels))):
        return assigned
    axes = options.axes or (project.names if project else ())
    has_lists = any("," in label and ("." in label or label.count(",") > 1) for label in labels)
    numbers = [_numbers(label, len(axes) or 1 + has_lists) for label in labels]
    units = {unit for values in numbers for _, unit in values}
    if not axes and units and not units <= UNITS["°"].keys():
        # Among other names, or as a count, a bare number is a name: places are numbered until they are given one.
        counts = [values[0][0] for values in numbers if len(values) == 1 and values[0][0].is_integer()]
        is_count = len(counts) == len(labels) and 0 <= min(counts) <= max(counts) <= 2 * len(labels) + 1
        if units == {""} and (numbers_are_names or is_count or 2 * sum(map(bool, numbers)) <= len(labels)):
            return []
        count = min(max(map(len, numbers)), 3)
        kinds = [POLAR_AXES[:count], CARTESIAN_AXES[:count], *[POLAR_AXES[2:]] * (count == 1)]
        raise Question(
            f"The labels hold numbers, such as {some_of(list(compress(labels, numbers)))}. What are they?",
            [*(Choice(", ".join(axis.title for axis in Space(kind).axes), "axes", kind) for kind in kinds), _AS_NAMES],
        )
    if axes and units:
        return [dict(zip(axes, values, strict=True)) if len(values) == len(axes) else None for values in numbers]
    try:
        return read_names(list(map(plain, labels)), options)
    except AmbiguousNames as ambiguity:
        raise Question(f"{ambiguity} How are the labels to be read?", [*ambiguity.choices, _AS_NAMES], True) from None


def _numbers(label: str, expected: int) -> list[tuple[float, str]]:
    """Return a label's numbers with their units, or nothing if it holds anything else."""
    with suppress(InputError):
        numbers = [
            split_number(word, None, may_be_thousands=False) for word in split_numbers(label.strip("()[]"), expected)
        ]
        if all(unit in ("", *UNITS["°"], *UNITS["m"]) for _, unit in numbers):
            return numbers
    return []


def _assigned(label: str) -> Fields | None:
    """Read a label such as 'x_m=1.2,y_m=0.4', which names its axes as a table's header does."""
    fields = {}
    with suppress(InputError):
        for part in re.split(r"[,;\s]\s*(?=[^\W\d][^=,;]*=)", label.strip()):
            title, _, number = part.partition("=")
            if not title.strip():
                return None
            name, stated = room_axis(title) or (title.strip(), "")
            value, unit = split_number(number, None, may_be_thousands=False)
            fields[name] = (value, unit or stated)
        return fields
    return None
