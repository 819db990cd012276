"""Tells which format a label file has, and reads it as the table that it amounts to.

To add a format, write a function that returns a `Grid` whose header has names that `columns` knows, such as start_s,
end_s and label. Call it from `read_grids`, and list its ending in `LABEL_SUFFIXES`. Raven's files are tables already.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from solomic.errors import InputError
from solomic.io.options import ImportOptions
from solomic.io.tables.rttm import read_rttm
from solomic.io.tables.spreadsheet import Cell, Grid, is_workbook, read_sheets, read_text, split_text
from solomic.io.tables.tiers import read_elan, read_textgrid
from solomic.io.turns import RECORDING_TAG

LABEL_SUFFIXES = (".csv", ".tsv", ".txt", ".lab", ".xlsx", ".rttm", ".textgrid")
_AUDACITY_LINE = re.compile(r"\s*(-?\d[\d.,eE+-]*)[\t ]+(-?\d[\d.,eE+-]*)(?:[\t ]+(.*))?")


def read_grids(path: Path, options: ImportOptions) -> Iterator[Grid]:
    """Return a label file's table, a workbook's sheets, or each way to split a text into cells."""
    if is_workbook(path):
        return read_sheets(path)
    text, guessed_encoding = read_text(path)
    lines, suffix = re.split(r"\r\n?|\n", text), path.suffix.lower()
    first = next((line for line in lines if line.strip() and not line.startswith(("#", ";;"))), "")
    if suffix == ".eaf":
        raise InputError(f"{path} is ELAN's own file. In ELAN, choose File, Export As, Tab-delimited Text.")
    if suffix == ".textgrid" or "ooTextFile" in first:
        grid = read_textgrid(path, "\n".join(lines), options.label)
    elif suffix == ".rttm" or re.match(r"SPKR-INFO\s|SPEAKER\s.*<NA>", first):
        grid = read_rttm(path, lines, as_written=bool(options.pattern))
    elif exported := read_elan(path, lines, options.label):
        grid = exported
    elif _AUDACITY_LINE.fullmatch(first) and suffix != ".csv":
        grid = _read_audacity(path, lines)
    else:
        return split_text(path, text, guessed_encoding)
    return iter([replace(grid, guessed_encoding=guessed_encoding)])


def _read_audacity(path: Path, lines: list[str]) -> Grid:
    rows, recordings = list[list[Cell]](), []
    for number, line in enumerate(lines, 1):
        rows.append([])
        # A line that begins with a backslash has the frequencies of the label above it.
        if line.strip() and not line.lstrip().startswith(("\\", "#")):
            if not (match := _AUDACITY_LINE.fullmatch(line)):
                raise InputError(f"{path}, row {number}: A label needs a start, an end and a text, with tabs between.")
            start, end, label = match.groups("")
            if start == end and label.startswith(RECORDING_TAG):
                recordings.append(label.removeprefix(RECORDING_TAG).strip())
            else:
                rows[-1] = [start, end, label]
    return Grid([["start_s", "end_s", "label"], *rows], first_row=0, recordings=(*recordings,))
