"""Finds a manifest's header, and what each of its columns means."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from solomic.errors import InputError
from solomic.exchange.quantities import AXIS_WORDS, UNITS, plain
from solomic.exchange.source import Choice, ImportOptions, Question
from solomic.exchange.spreadsheet import Cell, Grid, read_grids
from solomic.space import PLACES, ROOM_AXES, Axis, Space

# A field's own name comes first. Of two columns that could be it, the earlier name wins.
_FIELDS = {
    "file": "file, file name, filename, file path, filepath, path, audio file, wav file, wav, audio, recording, files",
    "pass": "pass, pass number, pass no, repetition, repeat",
    "time_s": "time s, time sec, time seconds",
    "time": "time, timestamp, recorded",
    "response": "response, is response, impulse response, ir",
    "kind": "kind, type",
    "batch": "batch",
    "cloud": "cloud",
    "stretch": "stretch",
    "take_travel": "take travel",
    "label_spread": "label spread",
    "excluded": "excluded, exclude",
    "reason": "reason",
    "note": "note, notes, comment, comments, remark, remarks",
    "source": "source",
    "steady_from": "steady from",
    "steady_to": "steady to",
    "axes": "axes",
}
_NAMES = {field: names.split(", ") for field, names in _FIELDS.items()}
_FILLERS = {"source", "speaker", "loudspeaker", "pos", "position", "coordinate"}
_PLACE_NAMES = ("place", "places", "place name")
_HEADER_ROWS = 100


@dataclass(frozen=True)
class AxisColumn:
    axis: Axis
    index: int
    unit: str  # as the header states it


@dataclass(frozen=True)
class Table:
    grid: Grid
    header: list[Cell]
    rows: list[tuple[int, list[Cell]]]  # below the header and not empty, with their numbers
    axes: tuple[AxisColumn, ...]
    fields: dict[str, int]
    unused: list[str]


def text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def split_axes(names: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in next(csv.reader([" ".join(names.splitlines())], skipinitialspace=True), []))


def read_table(path: Path, options: ImportOptions, project: Space | None) -> Table:
    grid, at = _find_header(path, options)
    if grid.fault:
        raise InputError(f"{path}, {grid.fault}")
    header = grid.rows[at]
    titles = [text(cell).strip() for cell in header]
    rows = [
        (number, row)
        for number, row in enumerate(grid.rows[at + 1 :], at + 2)
        if row != header and any(text(cell).strip() for cell in row)
    ]
    try:
        wanted = options.axes or _stated_axes(titles, rows)
        if not wanted and project and not (project.is_room or project.is_places):
            wanted = project.names
        axes = _named_axes(titles, wanted) if wanted else _place_column(titles, project) or _room_axes(titles)
        free = {index: title for index, title in enumerate(titles) if title and index not in {a.index for a in axes}}
        fields = _fields(free)
    except InputError as error:
        raise InputError(f"{path}, row {at + 1}: {error}") from None
    if rows and (units := _units(rows[0][1], axes, fields["file"])):
        axes = tuple(replace(column, unit=column.unit or unit) for column, unit in zip(axes, units, strict=True))
        del rows[0]
    return Table(grid, header, rows, axes, fields, [free[index] for index in free if index not in fields.values()])


def cell_at(row: list[Cell], index: int) -> Cell:
    return row[index] if index < len(row) else ""


def _units(row: list[Cell], axes: tuple[AxisColumn, ...], file_column: int) -> list[str] | None:
    """Each axis's unit, if this row is the row of units that some tables have below their header."""
    name, *units = (
        plain(text(cell_at(row, index))).strip("-()[]") for index in (file_column, *(a.index for a in axes))
    )
    fit = (unit in ("", *UNITS.get(column.axis.unit, ())) for unit, column in zip(units, axes, strict=True))
    return units if not name and all(fit) else None


def _words(title: str) -> list[str]:
    return re.findall(r"[^\W_]+|°", plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)))


def _find_header(path: Path, options: ImportOptions) -> tuple[Grid, int]:
    grids = [grid for grid in read_grids(path) if options.sheet in (None, grid.sheet)]
    if not grids:
        raise InputError(f"{path} has no sheet '{options.sheet}'. Check the name.")
    found = [
        (grid, at)
        for grid in grids
        for at, row in enumerate(grid.rows[:_HEADER_ROWS])
        if any(_name(text(cell)) in _NAMES["file"] for cell in row)
    ]
    if not found:
        raise InputError(
            f"{path} has no header with a column named 'file'. Begin the manifest with a row such as: file,azimuth_deg"
        )
    if len(sheets := dict.fromkeys(grid.sheet for grid, _ in found)) > 1:
        choices = [Choice(f"the sheet '{sheet}'", "sheet", sheet) for sheet in sheets]
        raise Question(f"{path.name} has several sheets that list files. Which one is the manifest?", choices)

    def score(place: tuple[Grid, int]) -> tuple[int, int]:
        """A title such as 'Recording, 3 May' names a file column too; the header has more names that are known."""
        titles = [text(cell) for cell in place[0].rows[place[1]] if cell != ""]
        known = [*chain(*_NAMES.values()), *_PLACE_NAMES, *map(_name, options.axes or ())]
        return sum(_name(title) in known or bool(_room_axis(title)) for title in titles), len(titles)

    return max(found, key=score)


def _name(title: str) -> str:
    return " ".join(_words(title))


def _room_axis(title: str) -> tuple[str, str] | None:
    """'Source azimuth (deg)' as ('azimuth_deg', 'deg'). Whatever follows in brackets counts as the unit."""
    words = [word for word in _words(title) if word not in _FILLERS]
    if len(words) > 1 and words[0] in AXIS_WORDS and words[1] == "angle":
        del words[1]
    if len(words) == 3 and words[1] == "in":
        del words[1]
    if words and words[0] in AXIS_WORDS:
        name, unit = AXIS_WORDS[words[0]], " ".join(words[1:])
        if not unit or any(unit in units for units in UNITS.values()) or re.fullmatch(r"\w+\s*[(\[].*", title):
            return name, unit
    return None


def _place_column(titles: list[str], project: Space | None) -> tuple[AxisColumn, ...]:
    """Beside an axis it is only a remark, unless the project is one of places."""
    indexes = [index for index, title in enumerate(titles) if _name(title) in _PLACE_NAMES]
    if not (project and project.is_places) and (not indexes or any(map(_room_axis, titles))):
        return ()
    if len(indexes) != 1:
        raise InputError(f"Named places need one column 'place', and the header has {len(indexes) or 'none'}.")
    return (AxisColumn(PLACES.axes[0], indexes[0], ""),)


def _room_axes(titles: list[str]) -> tuple[AxisColumn, ...]:
    columns: dict[str, AxisColumn] = {}
    for index, title in enumerate(titles):
        if found := _room_axis(title):
            name, unit = found
            if name in columns:
                first = titles[columns[name].index]
                raise InputError(f"'{first}' and '{title}' both give the {Axis(name).title}. Remove or rename one.")
            columns[name] = AxisColumn(Axis(name), index, unit)
        elif (words := set(_words(title))) & AXIS_WORDS.keys() and words & {*UNITS["°"], *UNITS["m"]} - {"in"}:
            raise InputError(
                f"'{title}' may or may not be an axis. Name it one of {', '.join(ROOM_AXES)}, "
                "or list the columns to use with --axes."
            )
    if not 1 <= len(columns) <= 3:
        raise InputError(
            f"A position takes one to three of the columns {', '.join(ROOM_AXES)}, and the header has "
            f"{len(columns) or 'none'}: {', '.join(filter(None, titles))}. "
            "Rename them, or list the columns to use with --axes. Named places take a column 'place'."
        )
    return tuple(columns.values())


def _named_axes(titles: list[str], wanted: Sequence[str]) -> tuple[AxisColumn, ...]:
    """A name is a column's title, for a plain parameter, or one of the room's axes under any of its titles."""
    columns = []
    for name in wanted:
        same = [index for index, title in enumerate(titles) if title == name]
        if name in ROOM_AXES:
            same = same or [index for index, title in enumerate(titles) if (_room_axis(title) or [""])[0] == name]
        else:
            same = same or [index for index, title in enumerate(titles) if plain(title) == plain(name)]
        # An axis may share its name with a field, such as 'time'; then the first column is the axis.
        if not same or len(same) > 1 + (name in _FIELDS):
            listed = ", ".join(filter(None, titles))
            raise InputError(f"The axis '{name}' has {len(same) or 'no'} columns among: {listed}. Give it exactly one.")
        found = _room_axis(titles[same[0]]) if name in ROOM_AXES else None
        columns.append(AxisColumn(Axis(name), same[0], found[1] if found else ""))
    return tuple(columns)


def _stated_axes(titles: list[str], rows: list[tuple[int, list[Cell]]]) -> tuple[str, ...]:
    """An `axes` column does what the option does, so that an exported manifest needs no options."""
    return split_axes(text(cell_at(rows[0][1], titles.index("axes")))) if rows and "axes" in titles else ()


def _fields(titles: dict[int, str]) -> dict[str, int]:
    names = {index: _name(title) for index, title in titles.items()}
    fields = {}
    for field, spellings in _NAMES.items():
        best = next((spelling for spelling in spellings if spelling in names.values()), None)
        indexes = [index for index, name in names.items() if name == best]
        if len(indexes) > 1:
            raise InputError(f"Two columns are named '{titles[indexes[0]]}'. Remove or rename one.")
        if indexes:
            fields[field] = indexes[0]
    if "file" not in fields:
        raise InputError("The column of files cannot be an axis. Choose other axes.")
    return fields
