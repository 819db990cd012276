"""Reads a manifest: a table with a row for each recording, or for each mark or reading in a continuous one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import numpy as np

from solomic import limits
from solomic.errors import InputError
from solomic.exchange.columns import AxisColumn, Table, cell_at, read_table, text
from solomic.exchange.joining import joined_name, microphone_groups
from solomic.exchange.paths import FileFinder
from solomic.exchange.quantities import ask_if_radians, decimal_mark, in_axis_unit, plain, split_number
from solomic.exchange.recordings import LOG_SECONDS, cut_at_marks, cut_by_log, file_time, moves_too_fast, whole_file
from solomic.exchange.source import ImportOptions, LeftOut, Question, Source, counted, some_of
from solomic.exchange.spreadsheet import Cell
from solomic.motion.log import blurred
from solomic.motion.odometer import TOO_FAST
from solomic.place import place_name
from solomic.space import Kind, Position, Space
from solomic.take import Incoming, Labels

EXPORTED_NAME = "takes.csv"
_MOST_READINGS = 500_000
_YES = {"1", "yes", "y", "true", "x", "wahr", "ja", "vrai", "oui"}
_NO = {"0", "no", "n", "false", "falsch", "nein", "faux", "non"}
_RESPONSE_KINDS = {"response", "responses", "impulse response", "ir", "rir", "brir", "hrir"}
_NO_VALUE = {"", "-", "nan", "na", "n/a"}


@dataclass(frozen=True)
class _Entry:
    row: int
    path: Path
    labels: Labels
    pass_number: int | None  # as written, which may count from 0
    marked: bool  # whether the row says if it is a response
    second: float | None


def read_manifest(path: Path, options: ImportOptions, project: Space | None, beside: Sequence[Path] = ()) -> Source:
    """`beside` are audio files that it is expected to list."""
    table = read_table(path, options, project)
    if "time_s" not in table.fields:
        limits.check_size(len(table.rows), 0)
    elif len(table.rows) > _MOST_READINGS:
        raise InputError(
            f"{path} has {len(table.rows):,} rows, and a log may have {_MOST_READINGS:,}. Keep every tenth."
        )
    reader = _RowReader(table, options, FileFinder(path.parent))
    entries = []
    for number, row in table.rows:
        with _at(path, number):
            if entry := reader.entry(number, row):
                entries.append(entry)
    if not entries:
        raise InputError(f"{path} lists no files below its header. Add a row for each recording.")
    ask_if_radians(reader.bare_angles, options)

    remarks = [f"Columns not used: {some_of(table.unused)}."] if table.unused else []
    if guess := table.grid.guessed_encoding:
        remarks.append(f"Its encoding is a guess: {guess}. If letters come out wrong, save the manifest as UTF-8.")
    if reader.finder.moved:
        remarks.append("The manifest has paths of another machine. Files of the same names beside it are used.")
    if reader.unread_times:
        remarks.append(f"{counted(reader.unread_times, 'time')} not in ISO 8601: the files' own times are used.")
    if from_zero := any(entry.pass_number == 0 for entry in entries):
        remarks.append("The passes count from 0 in the manifest, and from 1 in the project.")
    by_file: dict[Path, list[_Entry]] = {}
    for entry in entries:
        number = 0 if entry.pass_number is None else entry.pass_number + from_zero
        by_file.setdefault(entry.path, []).append(replace(entry, labels=replace(entry.labels, pass_number=number)))
    files = list(by_file.values())
    groups = [
        [files[index] for index in group]
        for group in microphone_groups([rows[0].path.as_posix() for rows in files], options.join)
    ]
    # One time for each of many files is when they were recorded, not a mark within them.
    has_marks = len(groups) == 1 or any(len(rows) > 1 for rows in files)
    if "time_s" in table.fields and not has_marks:
        remarks.append("The time_s column is not used: no file has several marks.")
    items: list[Incoming] = []
    for group in groups:
        paths, rows = [rows[0].path for rows in group], _joined(path, group)
        if seconds := _log_seconds(rows):
            pieces = cut_by_log(
                paths, list(zip(seconds, (entry.labels for entry in rows), strict=True)), reader.space, options.channels
            )
            remarks.append(f"{rows[0].path.name} is cut into takes of half a second, labelled by its log.")
            if moves_too_fast(pieces):
                remarks.append(f"{TOO_FAST} Record {rows[0].path.name} again at half the speed or less.")
                pieces = [replace(piece, labels=blurred(piece.labels)) for piece in pieces]
            items += pieces
        elif has_marks and any(entry.second is not None for entry in rows):
            items += cut_at_marks(paths, _marks(path, rows), options.channels)
            remarks.append(f"{rows[0].path.name} is cut into takes of about a second, labelled at its marks.")
        else:
            _check_one_label(path, rows, reader.space)
            items += [whole_file(paths, entry.labels, options, entry.marked) for entry in rows]
    listed = {file.resolve() for file in by_file} if beside else set()
    unlisted = [file.relative_to(path.parent).as_posix() for file in beside if file.resolve() not in listed]
    left_out = tuple(LeftOut(name, f"not listed in {path.name}") for name in unlisted)
    return Source(reader.space, tuple(items), tuple(remarks), left_out=left_out)


def _joined(path: Path, group: list[list[_Entry]]) -> list[_Entry]:
    """The rows of the first microphone's file, speaking for all. The others' rows must agree with them."""

    def said(rows: list[_Entry]) -> set[object]:
        return {(e.labels.position, e.labels.place, e.pass_number, e.second, e.labels.excluded) for e in rows}

    first, *others = group
    for rows in others:
        if said(rows) != said(first):
            with _at(path, rows[0].row):
                raise InputError(
                    f"{rows[0].path.name} is joined with {first[0].path.name} of row {first[0].row}, but differs in "
                    "its position, pass, time_s or exclusion. Give both the same."
                )
    names = [rows[0].labels.source for rows in others]
    return [
        replace(entry, labels=replace(entry.labels, source=joined_name([entry.labels.source, *names])))
        for entry in first
    ]


@contextmanager
def _at(path: Path, row: int) -> Iterator[None]:
    try:
        yield
    except Question as question:
        raise Question(f"{path.name}, row {row}: {question.text}", question.choices) from None
    except InputError as error:
        raise InputError(f"{path}, row {row}: {error}") from None


def _log_seconds(rows: list[_Entry]) -> list[float]:
    """The rows' times if they come often enough to be a log, else none."""
    seconds = [entry.second for entry in rows if entry.second is not None]
    intervals = np.diff(np.unique(seconds))
    return seconds if len(seconds) == len(rows) and len(intervals) > 2 and np.median(intervals) <= LOG_SECONDS else []


def _marks(path: Path, rows: list[_Entry]) -> list[tuple[float, Labels]]:
    marks: dict[float, Labels] = {}
    for entry in rows:
        with _at(path, entry.row):
            if entry.second is None or entry.second in marks:
                raise InputError(f"{entry.path.name} has marks. Give each of its rows a time_s of its own.")
            marks[entry.second] = entry.labels
    return list(marks.items())


def _check_one_label(path: Path, rows: list[_Entry], space: Space) -> None:
    first = rows[0].labels
    remedy = "cut the file in two" if space.is_places else "add a column time_s"
    for entry in rows[1:]:
        if entry.labels.site(space) != first.site(space):
            with _at(path, entry.row):
                raise InputError(
                    f"{entry.path.name} is labelled {entry.labels.where(space)} here and {first.where(space)} in row "
                    f"{rows[0].row}. Correct one of the labels or, if the source moves in it, {remedy}."
                )


class _RowReader:
    def __init__(self, table: Table, options: ImportOptions, finder: FileFinder) -> None:
        self._table, self._options, self.finder = table, options, finder
        self.space = Space(tuple(one.axis.name for one in table.axes), tuple(one.axis.kind for one in table.axes))
        self.unread_times = 0
        self._batches: dict[str, int] = {}
        self.bare_angles: list[float] = []
        self._width = max(index for index, cell in enumerate(table.header) if cell != "") + 1
        self._shortest = min((len(row) for _, row in table.rows), default=0)
        cells = [cell_at(row, column.index) for _, row in table.rows for column in table.axes]
        texts = {cell for cell in cells if isinstance(cell, str)}
        # Where commas part the cells, only a quoted number can hold one.
        usual = "." if table.grid.delimiter == "," and not any("," in cell for cell in texts) else None
        self._mark = {"point": ".", "comma": ",", None: usual or decimal_mark(texts)}[options.decimal]

    def entry(self, number: int, row: list[Cell]) -> _Entry | None:
        """None for a comment."""
        cells = {field: text(cell_at(row, index)) for field, index in self._table.fields.items()}
        name = cells["file"].strip()
        try:
            self._check_width(row)
            if not name:
                raise InputError("It names no file. Fill in the file, or remove the row.")
            path = self.finder.find(name)
        except InputError:
            if text(row[0]).startswith("# "):
                return None
            raise
        is_response = _flag(cells, "response")
        if is_response is None and (kind := plain(cells.get("kind", ""))) in {*_RESPONSE_KINDS, "recording"}:
            is_response = kind in _RESPONSE_KINDS
        excluded = bool(_flag(cells, "excluded"))
        labels = Labels(
            position=None if self.space.is_places else self._position(row),
            place=self._place(row) if self.space.is_places else "",
            time=self._time(cells.get("time", "").strip()) or file_time(path),
            # Only an exported manifest means the take's origin by 'source'; a lab's means the loudspeaker.
            source=cells["source"] if {"source", "steady_from"} <= cells.keys() else name,
            is_response=bool(is_response),
            cloud=cells.get("cloud", "").strip(),
            stretch=cells.get("stretch", "").strip(),
            travel=self._distance(cells, "take_travel"),
            label_spread=self._distance(cells, "label_spread"),
            batch=self._batches.setdefault(cells.get("batch", "").strip(), len(self._batches)),
            steady=_steady(cells),
            excluded=excluded,
            reason=cells.get("reason", "the manifest says so") if excluded else "",
            note=cells.get("note", ""),
        )
        return _Entry(number, path, labels, _whole(cells, "pass"), is_response is not None, self._second(cells))

    def _check_width(self, row: list[Cell]) -> None:
        if self._table.grid.delimiter == "," and (
            any(text(cell).strip() for cell in row[self._width :])
            or len(row) > max(len(self._table.header), self._shortest)
        ):
            raise InputError(
                "It has more cells than the header. If a number has a decimal comma or a note has a comma, "
                "put it in quotes, or save the table with semicolons."
            )

    def _place(self, row: list[Cell]) -> str:
        name = text(cell_at(row, self._table.axes[0].index))
        return place_name(name) if name.strip() else ""

    def _position(self, row: list[Cell]) -> Position | None:
        cells = [cell_at(row, column.index) for column in self._table.axes]
        empty = [plain(text(cell)) in _NO_VALUE for cell in cells]
        if all(empty):
            return None
        if any(empty):
            title = self.space.axes[empty.index(True)].title
            raise InputError(f"The {title} is empty. Fill it in, or empty the whole position for an unlabelled take.")
        return self.space.position([self._value(*pair) for pair in zip(cells, self._table.axes, strict=True)])

    def _value(self, cell: Cell, column: AxisColumn) -> float:
        axis, stated = column.axis, column.unit
        small_unit = axis.unit == "m" and (stated or self._options.length_unit) != "m"
        value, unit = (
            split_number(cell, self._mark, may_be_thousands=small_unit or not axis.unit)
            if isinstance(cell, str)
            else (cell, "")
        )
        if axis.unit == "°" and not (unit or stated):
            self.bare_angles.append(value)
        value = in_axis_unit(value, unit or stated, axis, self._options)
        if (axis.kind is Kind.ELEVATION and abs(value) > 360) or (axis.wraps and abs(value) > 3600):
            raise InputError(f"The {axis.title} is {value:g}°. Check for a lost decimal mark, or a cell made a date.")
        return value

    def _distance(self, cells: dict[str, str], field: str) -> float:
        written = cells.get(field, "").strip()
        value, unit = split_number(written, self._mark, may_be_thousands=False) if written else (0.0, "")
        if value < 0 or unit not in ("", self.space.unit):
            raise InputError(f"The column '{field}' holds '{written}'. Write degrees or metres, as a plain number.")
        return value

    def _second(self, cells: dict[str, str]) -> float | None:
        """From 75.5, '75,5 s' or 1:15.5."""
        written = cells.get("time_s", "").strip()
        if not written or self.space.is_places:
            return None
        parts = [split_number(part, self._mark, may_be_thousands=False) for part in written.split(":")]
        if len(parts) > 3 or any(unit not in ("", "s", "sec") for _, unit in parts):
            raise InputError(f"The time_s is '{written}'. Give the seconds from the start of the file.")
        return sum(value * 60**place for place, (value, _) in enumerate(reversed(parts)))

    def _time(self, written: str) -> str | None:
        """Without a zone it is local time."""
        with suppress(ValueError, OverflowError, OSError):
            moment = datetime.fromisoformat(written)
            return (moment if moment.tzinfo else moment.astimezone()).isoformat(timespec="milliseconds")
        self.unread_times += bool(written)
        return None


def _flag(cells: dict[str, str], field: str) -> bool | None:
    word = plain(cells.get(field, ""))
    if word and word not in _YES | _NO:
        raise InputError(f"The column '{field}' holds '{cells[field]}'. Write yes or no.")
    return word in _YES if word else None


def _whole(cells: dict[str, str], field: str) -> int | None:
    written = plain(cells.get(field, ""))
    if written in _NO_VALUE:
        return None
    with suppress(InputError):
        value, unit = split_number(written, ".", may_be_thousands=False)
        if value.is_integer() and 0 <= value < 2**31 and not unit:
            return int(value)
    raise InputError(f"The column '{field}' holds '{cells[field]}'. Write a whole number, or leave it empty.")


def _steady(cells: dict[str, str]) -> tuple[int, int] | None:
    start, stop = _whole(cells, "steady_from"), _whole(cells, "steady_to")
    if start is None and stop is None:
        return None
    if start is None or stop is None or stop < start:
        raise InputError("The steady part needs a first frame and a later last one. Give both, or neither.")
    return start, stop
