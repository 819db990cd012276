"""Reads the rows of a table: each names its audio, its label, and perhaps a moment or a stretch in that audio."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from solomic.data.place import place_name
from solomic.data.space import Kind, Position, Space
from solomic.data.take import Exclusion, Labels
from solomic.errors import InputError
from solomic.io.audio import audio_info
from solomic.io.cutting import file_time
from solomic.io.options import ImportOptions, Question
from solomic.io.quantities import SAMPLES, TIME_UNITS, decimal_mark, in_axis_unit, plain, read_time, split_number
from solomic.io.tables.columns import AxisColumn, Table, cell_at, text
from solomic.io.tables.labels import read_labels
from solomic.io.tables.paths import FileFinder
from solomic.io.tables.spreadsheet import Cell
from solomic.io.turns import NO_PLACE

_YES = {"1", "yes", "y", "true", "x", "wahr", "ja", "vrai", "oui"}
_NO = {"0", "no", "n", "false", "falsch", "nein", "faux", "non"}
_RESPONSE_KINDS = {"response", "responses", "impulse response", "ir", "rir", "brir", "hrir"}
_NO_VALUE = {"", "-", "nan", "na", "n/a"}


@dataclass(frozen=True)
class Entry:
    """What one row of a table says."""

    row: int
    paths: tuple[Path, ...]  # several if they are one recording's microphones
    labels: Labels
    pass_number: int | None  # as written, which may count from 0
    marked: bool  # whether the row says if it is a response
    start: float | None  # of a stretch, or a moment, in seconds
    end: float | None
    unread: str  # a label that means nothing

    @property
    def name(self) -> str:
        return self.paths[0].name


@contextmanager
def at_row(path: Path, row: int) -> Iterator[None]:
    """Put the file and the row before the message of any `InputError` or `Question`."""
    try:
        yield
    except Question as question:
        raise Question(f"{path.name}, row {row}: {question.text}", question.choices) from None
    except InputError as error:
        raise InputError(f"{path}, row {row}: {error}") from None


class RowReader:
    """Reads the rows of one table, and notes what calls for a remark or a question afterwards."""

    def __init__(self, path: Path, table: Table, options: ImportOptions, project: Space | None) -> None:
        self._table, self._options, self.finder = table, options, FileFinder(path.parent)
        self._find, self._file_time = cache(self.finder.find), cache(file_time)
        self.audio_info = cache(partial(audio_info, channels=options.channels, audio_track=options.audio_track))
        is_named = "file" in table.fields and any(table.cells(table.fields["file"]))
        self._recording = None if is_named else self.finder.recording_of(path, table.grid.recordings, options)
        self._meanings: dict[str, str | Position] = {}
        if table.axes:
            self.space = Space(tuple(one.axis.name for one in table.axes), tuple(one.axis.kind for one in table.axes))
        else:
            labelled = [row for _, row in table.rows if not text(row[0]).startswith("# ")]
            texts = dict.fromkeys(text(cell_at(row, table.fields["label"])).strip() for row in labelled)
            if not (labels := [label for label in texts if label and label != NO_PLACE]):
                raise InputError(
                    f"The labels in {path} have no text, or name no place. Give each a name or a position."
                )
            self.space, self._meanings = read_labels(labels, options, project, table.numbers_are_names)
            self._meanings[NO_PLACE] = NO_PLACE
        self.unread_times, self.has_bare_times = 0, False
        self._batches: dict[str, int] = {}
        self.bare_angles: list[float] = []
        self._width = max(index for index, cell in enumerate(table.header) if cell != "") + 1
        self._shortest = min((len(row) for _, row in table.rows), default=0)
        columns = [column.index for column in table.axes if not self.space.is_places]
        columns += [column.index for column in table.times.values()]
        numbers = {cell for _, row in table.rows for index in columns if isinstance(cell := cell_at(row, index), str)}
        # Where commas part the cells, only a quoted number can hold one.
        usual = "." if table.grid.delimiter == "," and not any("," in cell for cell in numbers) else None
        self._mark = {"point": ".", "comma": ",", None: usual or decimal_mark(numbers)}[options.decimal]

    def entry(self, number: int, row: list[Cell]) -> Entry | None:
        """Read one row, or return None for a comment."""
        cells = {field: text(cell_at(row, index)) for field, index in self._table.fields.items()}
        try:
            self._check_width(row)
            if not (name := cells.get("file", "").strip() or self._recording):
                raise InputError("It names no file. Fill in the file, or remove the row.")
            paths = self._find(name)
            start, end = self._span(row, paths)
        except InputError:
            if text(row[0]).startswith("# "):
                return None
            raise
        is_response = _flag(cells, "response")
        if is_response is None and (kind := plain(cells.get("kind", ""))) in {*_RESPONSE_KINDS, "recording"}:
            is_response = kind in _RESPONSE_KINDS
        excluded = bool(_flag(cells, "excluded"))
        written = cells.get("label", "").strip()
        site = self._site(row) if self._table.axes else self._meanings.get(written)
        labels = Labels(
            position=None if isinstance(site, str) else site,
            place=site if isinstance(site, str) else "",
            time=self._time(cells.get("time", "").strip()) or self._file_time(paths[0]),
            # Only an exported manifest means the take's origin by 'source'; a lab's means the loudspeaker.
            source=cells["source"] if {"source", "steady_from"} <= cells.keys() else name,
            is_response=bool(is_response),
            cloud=cells.get("cloud", "").strip(),
            stretch=cells.get("stretch", "").strip(),
            travel=self._distance(cells, "take_travel"),
            label_spread=self._distance(cells, "label_spread"),
            batch=self._batches.setdefault(cells.get("batch", "").strip(), len(self._batches)),
            steady=_steady(cells),
            noise=cells.get("noise_recipe", "").strip(),
            exclusions=Exclusion.TAKE if excluded else Exclusion.NONE,
            own_reason=cells.get("reason", "the manifest says so") if excluded else "",
            note=cells.get("note", ""),
        )
        return Entry(
            number, paths, labels, _whole(cells, "pass"), is_response is not None, start, end, "" if site else written
        )

    def _check_width(self, row: list[Cell]) -> None:
        if self._table.grid.delimiter == "," and (
            any(text(cell).strip() for cell in row[self._width :])
            or len(row) > max(len(self._table.header), self._shortest)
        ):
            raise InputError(
                "It has more cells than the header. If a number has a decimal comma or a note has a comma, "
                "put it in quotes, or save the table with semicolons."
            )

    def _site(self, row: list[Cell]) -> str | Position | None:
        cells = [cell_at(row, column.index) for column in self._table.axes]
        if self.space.is_places or cells[0] == NO_PLACE:
            return place_name(text(cells[0])) if text(cells[0]).strip() else None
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

    def _span(self, row: list[Cell], paths: tuple[Path, ...]) -> tuple[float | None, float | None]:
        seconds = {}
        for role, column in self._table.times.items():
            if plain(written := text(cell_at(row, column.index))) not in _NO_VALUE:
                mark = self._mark if isinstance(row[column.index], str) else "."
                value, unit = read_time(written, column.unit or self._options.time_unit or "", mark)
                self.has_bare_times |= not unit
                seconds[role] = (
                    value / self.audio_info(paths).rate if unit == SAMPLES else value * TIME_UNITS[unit or "s"]
                )
        if "start" not in self._table.times or not seconds:
            return seconds.get("moment"), None
        if missing := self._table.times.keys() - seconds.keys():
            raise InputError(f"The {min(missing)} is empty. Fill it in, or empty all the times for the whole file.")
        start = seconds.get("offset", seconds["start"])
        length = seconds["end"] - seconds["start"] if "end" in seconds else seconds.get("duration")
        if length is not None and length < 0:
            raise InputError(f"The stretch ends {-length:g} s before it starts. Correct its times.")
        return start, None if length is None else start + length

    def _time(self, written: str) -> str | None:
        """Return a date and time in ISO 8601, or None if it is none. Without a zone it is local time."""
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
