"""Finds a table's header, and what each of its columns means."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from solomic.data.space import PLACES, ROOM_AXES, Axis, Space
from solomic.errors import InputError
from solomic.io.options import Choice, ImportOptions, Question
from solomic.io.quantities import AXIS_WORDS, SAMPLES, TIME_UNITS, UNITS, plain
from solomic.io.tables.label_files import read_grids
from solomic.io.tables.spreadsheet import Cell, Grid

# A field's own name comes first. Of two columns that could be it, the earlier name wins.
_FIELDS = {
    "file": "file, file name, filename, file path, filepath, path, audio file, wav file, wav, audio, recording, files, "
    "audio filepath, audio filename, audio path, wav path, sound file, begin path, begin file",
    "pass": "pass, pass number, pass no, repetition, repeat",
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
    "noise_recipe": "noise recipe",
    "axes": "axes",
}
_NAMES = {field: names.split(", ") for field, names in _FIELDS.items()}
_FILLERS = {"source", "speaker", "loudspeaker", "pos", "position", "coordinate"}
_PLACE_NAMES = ("place", "places", "place name")
# Of columns whose text is a name or a position. The vague ones count only in a table of stretches.
_LABELS = ("label", "labels", "position", "location", "seat", "spot")
_VAGUE_LABELS = ("annotation", "annotations", "event label", "speaker", "speaker id", "talker", "class", "name", "text")
_NAMING_LABELS = ("seat", "spot", "speaker", "speaker id", "talker", "class", "name")  # even with a bare number
_RAVEN = re.compile(r"selection|view|channel|(low|high|delta) freq hz|(begin|end) (file|path)|delta time s")
# What a time in the recording may be called, less the fillers. A moment is a mark, or a reading of a log.
_TIMES = {
    word: role
    for role, words in {
        "start": "start starts starttime begin beginning onset from tstart tmin xmin t0 anfang beginn von",
        "end": "end ends endtime stop finish to until tend tmax xmax t1 ende bis",
        "duration": "duration dur length len dauer",
        "offset": "offset",
        "moment": "elapsed zeit",
    }.items()
    for word in words.split()
}
_TIME_WORDS = {"time", "t", "timestamp"}
_TIME_FILLERS = {*_TIME_WORDS, "segment", "seg", "clip", "event", "turn", "file", "at", "in"}
_CLOCK_WORDS = {"h", "hh", "m", "mm", "min", "s", "ss", "sec", "ms", "msec", "sss", "mmm"}
_DATE = re.compile(r"\s*(\d{4}-\d\d-\d\d|\d\d?([./])\d\d?\2\d{4})")
_HEADER_ROWS = 100


@dataclass(frozen=True)
class AxisColumn:
    """The column that holds one axis of the positions, or the places' names."""

    axis: Axis
    index: int
    unit: str  # as the header states it


@dataclass(frozen=True)
class TimeColumn:
    """A column of times that count from the start of a recording."""

    index: int
    unit: str  # as the header states it


@dataclass(frozen=True)
class Table:
    """A grid whose header was found, with the meaning of its columns."""

    grid: Grid
    header: list[Cell]
    rows: list[tuple[int, list[Cell]]]  # below the header and not empty, with their numbers
    axes: tuple[AxisColumn, ...]  # none if the field "label" holds a name or a position in their stead
    fields: dict[str, int]
    times: dict[str, TimeColumn]  # a "moment", or a "start" with perhaps an "end" or a "duration", and an "offset"
    unused: list[str]

    @property
    def numbers_are_names(self) -> bool:
        """Whether the label column's title, such as 'speaker', makes a bare number a name."""
        return _name(text(self.header[self.fields["label"]])) in _NAMING_LABELS

    def cells(self, index: int) -> list[str]:
        """Return one column's cells as text."""
        return [text(cell_at(row, index)).strip() for _, row in self.rows]


def text(cell: Cell) -> str:
    """Return a cell as text, with a number's digits as a spreadsheet shows them."""
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def split_axes(names: str) -> tuple[str, ...]:
    """Read axes' names as they are typed, with commas between."""
    return tuple(name.strip() for name in next(csv.reader([" ".join(names.splitlines())], skipinitialspace=True), []))


def read_table(path: Path, options: ImportOptions, project: Space | None) -> Table:
    """Read a manifest or a label file, and find its header and the meaning of its columns."""
    grid, at = _find_header(path, options)
    if grid.fault:
        raise InputError(f"{path}, {grid.fault}")
    header = grid.rows[at]
    titles = [text(cell).strip() for cell in header]
    rows = [
        (number, row)
        for number, row in enumerate(grid.rows[at + 1 :], at + 1 + grid.first_row)
        if row != header and any(text(cell).strip() for cell in row)
    ]
    try:
        wanted = options.axes or _stated_axes(titles, rows)
        if not wanted and project and project.has_parameters:
            wanted = project.names
        axes, label = _label_columns(titles, wanted, options.label if grid.first_row else None, project)
        taken = {label, *(column.index for column in axes)}
        free = {index: title for index, title in enumerate(titles) if title and index not in taken}
        fields = _fields(free)
        if rows and (units := _units(rows[0][1], axes, label, free)):
            axes = tuple(replace(column, unit=column.unit or units[column.index]) for column in axes)
            free = {index: f"{title} {units[index]}".strip() for index, title in free.items()}
            del rows[0]
        times = _time_columns(free, [row for _, row in rows], fields.get("file"))
        if rows and "file" not in fields and not times:
            raise InputError("It needs a column 'file' that is not an axis, or the columns 'start' and 'end'.")
    except Question:
        raise
    except InputError as error:
        raise InputError(f"{path}, row {at + grid.first_row}: {error}") from None
    timed = {column.index for column in times.values()}
    fields = {field: index for field, index in fields.items() if index not in timed}
    is_raven = "Selection" in titles
    unused = [
        title
        for index, title in free.items()
        if index not in {*timed, *fields.values()} and not (is_raven and _RAVEN.fullmatch(_name(title)))
    ]
    return Table(grid, header, rows, axes, fields | ({} if label is None else {"label": label}), times, unused)


def cell_at(row: list[Cell], index: int) -> Cell:
    """Return a row's cell, which is empty beyond the row's end."""
    return row[index] if index < len(row) else ""


def _units(
    row: list[Cell], axes: tuple[AxisColumn, ...], label: int | None, others: dict[int, str]
) -> dict[int, str] | None:
    """Return each column's unit, if this is the row of units that some tables have below their header."""
    known = {column.index: tuple(UNITS.get(column.axis.unit, ())) for column in axes}
    known |= {index: (SAMPLES, *TIME_UNITS) for index, title in others.items() if _time_role(title)}
    known |= {index: () for index, title in others.items() if _name(title) in _NAMES["file"]}
    known |= {} if label is None else {label: ()}
    units = {index: plain(text(cell_at(row, index))).strip("-()[]") for index in known}
    return dict.fromkeys(others, "") | units if all(units[index] in ("", *known[index]) for index in known) else None


def _words(title: str) -> list[str]:
    return re.findall(r"[^\W_]+|°", plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)))


def _find_header(path: Path, options: ImportOptions) -> tuple[Grid, int]:
    grids = [grid for grid in read_grids(path, options) if options.sheet in (None, grid.sheet)]
    if not grids:
        raise InputError(f"{path} has no sheet '{options.sheet}'. Check the name.")
    found = [
        (grid, at)
        for grid in grids
        for at, row in enumerate(grid.rows[:_HEADER_ROWS])
        if any(_name(text(cell)) in _NAMES["file"] or _time_role(text(cell)) for cell in row)
    ]
    if not found:
        raise InputError(
            f"{path} has no header with a column named 'file'. Begin it with a row such as file,azimuth_deg or "
            "file,start,end,place. Audacity's labels have no header, but a start, an end and a text, with tabs "
            "between. ELAN's have a tier, times and a text."
        )
    listing = {grid.sheet for grid, at in found if any(_name(text(cell)) in _NAMES["file"] for cell in grid.rows[at])}
    found = [(grid, at) for grid, at in found if grid.sheet in listing or not listing]
    if len(sheets := dict.fromkeys(grid.sheet for grid, _ in found)) > 1:
        choices = [Choice(f"the sheet '{sheet}'", "sheet", sheet) for sheet in sheets]
        raise Question(f"{path.name} has several sheets that list files. Which one is the manifest?", choices)

    def score(place: tuple[Grid, int]) -> tuple[int, int]:
        """A title such as 'Recording, 3 May' names a file column too; the header has more names that are known."""
        titles = [text(cell) for cell in place[0].rows[place[1]] if cell != ""]
        known = [*chain(*_NAMES.values()), *_PLACE_NAMES, *_LABELS, *map(_name, options.axes or ())]
        return sum(bool(_name(title) in known or room_axis(title) or _time_role(title)) for title in titles), len(
            titles
        )

    return max(found, key=score)


def _name(title: str) -> str:
    return " ".join(_words(title))


def room_axis(title: str) -> tuple[str, str] | None:
    """Read a title as an axis and its unit: 'Source azimuth (deg)' gives ('azimuth_deg', 'deg')."""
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


def _time_role(title: str) -> tuple[str, str] | None:
    """Read a title as a kind of time and its unit: 'Begin Time (ms)' gives ('start', 'ms'), and 'time' ('', '')."""
    words = _words(title)
    rest = [word for word in words if word not in _TIME_FILLERS]
    role = _TIMES[rest.pop(0)] if rest and rest[0] in _TIMES else ""
    if len(rest) > 1 and set(rest) <= _CLOCK_WORDS:
        rest = ["s"]
    unit = SAMPLES if rest in (["sample"], [SAMPLES]) else " ".join(rest)
    if role and unit in ("", "frame", "frames", SAMPLES, *TIME_UNITS):
        return role, unit
    if not role and (_TIME_WORDS & set(words) or words == ["seconds"]) and unit in ("", SAMPLES, *TIME_UNITS):
        return "moment" if unit else "", unit
    return None


def _time_columns(titles: dict[int, str], rows: list[list[Cell]], file_column: int | None) -> dict[str, TimeColumn]:
    """Find the columns of times that count from the start of a recording, as opposed to dates or words."""
    found: dict[str, TimeColumn] = {}
    for index, title in titles.items():
        role, unit = _time_role(title) or (None, "")
        cells = [
            cell for row in rows[:_HEADER_ROWS] if role is not None and (cell := text(cell_at(row, index)).strip())
        ]
        is_time = role in ("end", "duration") or any(re.match(r"[-−+]?[.,]?\d", cell) for cell in cells)
        is_clearer = role not in found or (unit and not found[role].unit)
        if role is not None and cells and is_time and is_clearer and not _DATE.match(cells[0]):
            found[role] = TimeColumn(index, unit)
    # An offset is an onset's end, Raven's start within one of several files, or else the start itself.
    if "offset" in found and not {"start", "end"} <= found.keys():
        if "start" in found and "duration" not in found:
            found["end"] = found.pop("offset")
        elif "start" not in found and found.keys() & {"end", "duration"}:
            found["start"] = found.pop("offset")
    if "offset" in found and not _name(titles[found["offset"].index]).startswith("file"):
        del found["offset"]
    moment = found.get("moment") or found.get("")
    if moment and "start" not in found and found.keys() & {"end", "duration"}:
        found["start"] = moment
    if "start" in found:
        found = {
            role: found[role] for role in ("start", "end" if "end" in found else "duration", "offset") if role in found
        }
        if unclear := next((titles[column.index] for column in found.values() if "frame" in column.unit), None):
            raise InputError(f"'{unclear}' may count frames of sound or of video. Give seconds, or call them samples.")
        stated = found["start"].unit or next((column.unit for column in found.values() if column.unit == "s"), "")
        return {role: replace(column, unit=column.unit or stated) for role, column in found.items()}
    is_continuous = file_column is None or len({cell_at(row, file_column) for row in rows}) < len(rows)
    return {"moment": moment} if moment and (moment.unit or is_continuous) else {}


def _label_columns(
    titles: list[str], axes: Sequence[str], chosen: str | None, project: Space | None
) -> tuple[tuple[AxisColumn, ...], int | None]:
    """Find the axes' columns, or else the one whose text is a name or a position."""
    names = list(map(_name, titles))
    if chosen is not None:
        if _name(chosen) not in names:
            raise InputError(f"There is no column '{chosen}' among: {', '.join(filter(None, titles))}.")
        return (), names.index(_name(chosen))
    is_places = bool(project and project.is_places)
    has_axes = not is_places and (any(map(room_axis, titles)) or bool({*map(_name, axes)} & {*names}))
    if not has_axes and not {*names} & {*_PLACE_NAMES}:
        is_timed = any(map(_time_role, titles))
        if label := next((name for name in _LABELS + _VAGUE_LABELS * is_timed if name in names), None):
            return (), names.index(label)
        known = [*chain(*_NAMES.values()), ""]
        others = [t for t in titles if not (_name(t) in known or _time_role(t) or _RAVEN.fullmatch(_name(t)))]
        if others and any((_time_role(title) or [""])[0] == "start" for title in titles):
            choices = [Choice(f"the column '{title}'", "label", title) for title in others]
            raise Question("Which column says where the sound of each stretch comes from?", choices)
    return _named_axes(titles, axes) if axes else _place_column(titles, is_places) or _room_axes(titles), None


def _place_column(titles: list[str], is_places: bool) -> tuple[AxisColumn, ...]:
    """Find the column of places' names. Beside an axis it counts only in a project of places."""
    indexes = [index for index, title in enumerate(titles) if _name(title) in _PLACE_NAMES]
    if not is_places and (not indexes or any(map(room_axis, titles))):
        return ()
    if len(indexes) != 1:
        raise InputError(f"Named places need one column 'place', and the header has {len(indexes) or 'none'}.")
    return (AxisColumn(PLACES.axes[0], indexes[0], ""),)


def _room_axes(titles: list[str]) -> tuple[AxisColumn, ...]:
    columns: dict[str, AxisColumn] = {}
    for index, title in enumerate(titles):
        if found := room_axis(title):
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
    """Find the columns of these axes: a plain parameter by its title, a room's axis by any of its titles."""
    columns = []
    for name in wanted:
        same = [index for index, title in enumerate(titles) if title == name]
        if name in ROOM_AXES:
            same = same or [index for index, title in enumerate(titles) if (room_axis(title) or [""])[0] == name]
        else:
            same = same or [index for index, title in enumerate(titles) if plain(title) == plain(name)]
        # An axis may share its name with a field, such as 'time'; then the first column is the axis.
        if not same or len(same) > 1 + (name in _FIELDS):
            listed = ", ".join(filter(None, titles))
            raise InputError(f"The axis '{name}' has {len(same) or 'no'} columns among: {listed}. Give it exactly one.")
        found = room_axis(titles[same[0]]) if name in ROOM_AXES else None
        columns.append(AxisColumn(Axis(name), same[0], found[1] if found else ""))
    return tuple(columns)


def _stated_axes(titles: list[str], rows: list[tuple[int, list[Cell]]]) -> tuple[str, ...]:
    """Return the axes that a column 'axes' lists, so that an exported manifest needs no options."""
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
    return fields
