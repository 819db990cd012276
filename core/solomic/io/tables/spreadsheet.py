"""Reads a text or an xlsx file as grids of cells, with the row numbers that a spreadsheet shows."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from pathlib import Path

from solomic.errors import InputError, raise_if_memory_is_short
from solomic.io.audio import check_readable
from solomic.io.writing import unguarded

Cell = str | float
MAX_BYTES = 32 * 2**20
MAX_ROWS = 500_000
_MAX_CELLS = 2_000_000
_DELIMITERS = ",;\t|"
_GUESSES = {"cp1252": "Windows-1252 (Western European)", "cp1251": "Windows-1251 (Cyrillic)"}
_ENCODINGS = ["utf_8", "utf_16", "utf_32", *_GUESSES]


@dataclass(frozen=True)
class Grid:
    """One sheet of a workbook, or one way to split a text into cells."""

    rows: list[list[Cell]]
    sheet: str = ""
    delimiter: str = ""
    fault: str = ""  # why the rows end before the text does
    guessed_encoding: str = ""
    first_row: int = 1  # the number of the first; 0 for a header that the file does not have
    recordings: tuple[str, ...] = ()  # what a label file says of the audio that it belongs to
    unused_tiers: tuple[str, ...] = ()


def is_workbook(path: Path) -> bool:
    """Whether a file is read as a workbook and not as text. It raises if it can be no table at all."""
    check_readable(path)
    _check_size(path, path.stat().st_size)
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is in a format that Solomic does not read. Save it as xlsx or CSV.")
    return path.suffix.lower() in (".xlsx", ".xlsm")


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} is too large for a manifest, which has at most {MAX_BYTES >> 20} MB. Check the name.")


def read_text(path: Path) -> tuple[str, str]:
    """Return a file's text, and the name of its encoding if that is a guess."""
    from charset_normalizer import from_bytes

    readings = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    # Valid UTF-8 is no guess, though the library ranks it below Windows-1252 for a table with a '−' in it.
    decoded = next((reading for reading in readings if reading.encoding == "utf_8"), readings.best())
    if decoded is None:
        raise InputError(f"{path} is not text. Save it in UTF-8; a table may also be xlsx.")
    return str(decoded), _GUESSES.get(decoded.encoding, "")


def split_text(path: Path, text: str, guessed_encoding: str) -> Iterator[Grid]:
    """Yield the text split into cells by each of the usual delimiters."""
    for delimiter in _DELIMITERS:
        rows: list[list[Cell]] = []
        fault, filled = "", 0
        try:
            lines = io.StringIO(text, newline="")
            for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
                rows.append([unguarded(cell) for cell in row])
                if (filled := filled + any(cell.strip(_DELIMITERS) for cell in row)) > MAX_ROWS + 1:
                    raise InputError(f"{path} has over {MAX_ROWS:,} rows. Split it, or of a log keep every tenth.")
        except csv.Error as error:
            fault = f"row {len(rows) + 1}: a quotation mark is out of place ({error}). Remove it, or close the quote."
        yield Grid(rows, delimiter=delimiter, fault=fault, guessed_encoding=guessed_encoding)


def read_sheets(path: Path) -> Iterator[Grid]:
    """Yield each sheet of a workbook."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which do not matter here.
            values, formulas = (openpyxl.load_workbook(path, data_only=flag) for flag in (True, False))
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        raise_if_memory_is_short(error)
        raise InputError(f"{path} is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV.") from None
    for sheet in values.worksheets:
        if sheet.max_row * sheet.max_column > _MAX_CELLS:
            raise InputError(f"{path}: sheet '{sheet.title}' is too large. Copy the table alone to a new workbook.")
        rows = [
            # A formula that was never calculated has no value, and must not pass for an empty cell.
            [
                _cell(formula.value if cell.value is None and cell.data_type == "n" else cell.value, cell.number_format)
                for cell, formula in pairs
            ]
            for pairs in map(zip, sheet.rows, formulas[sheet.title].rows)
        ]
        for merged in sheet.merged_cells.ranges:
            for row in rows[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
        yield Grid(rows, sheet=sheet.title)


def _cell(value: object, number_format: str) -> Cell:
    if isinstance(value, time | timedelta):  # As it is shown: a spreadsheet keeps a typed 1:30 as 90 minutes.
        span = datetime.combine(datetime.min, value) - datetime.min if isinstance(value, time) else value
        hours, minutes, seconds = span // timedelta(hours=1), span.seconds // 60 % 60, span.total_seconds() % 60
        return f"{hours}:{minutes:02}" + (f":{seconds:09.6f}" if "s" in number_format.lower() else "")
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    return "" if value is None else unguarded(str(value))
