"""Reads RTTM, the format in which diarization tools list who spoke when.

A line is `SPEAKER file channel start duration orthography kind name confidence lookahead`. No field may hold a space,
but people type some into the file and the name, so the fields are found from the two times and what follows them.
"""

import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from solomic.errors import InputError
from solomic.io.tables.spreadsheet import Cell, Grid
from solomic.io.turns import RECORDING_TAG, RTTM_RECORDING_TAG, from_rttm_name

_OTHER_TYPES = {
    *("SEGMENT", "NOSCORE", "NO_RT_METADATA", "LEXEME", "NON-LEX", "NON-SPEECH"),
    *("FILLER", "EDIT", "IP", "SU", "CB", "A/P", "SPKR-INFO"),
}
_EMPTY = r"<NA>|N/?A"
_TIME = r"[-+−]?[.,]?\d[\d.,:e+-]*"
_SPEAKER_LINE = re.compile(
    rf"SPEAKER (?P<file>.+?) (?:\d+|[AB]|{_EMPTY}) (?P<start>{_TIME}) (?P<duration>{_TIME}) "
    rf"(?:{_EMPTY}|{RTTM_RECORDING_TAG}(?P<path>\S+)) (?:{_EMPTY}|adult_male|adult_female|child|unknown) (?P<rest>.+)",
    re.IGNORECASE,
)
_AFTER_NAME = re.compile(rf"(?: (?:{_EMPTY}|-?\d*\.\d+(?:e[+-]?\d+)?)){{1,2}}$")


def read_rttm(path: Path, lines: list[str], as_written: bool) -> Grid:
    """Return the table of the SPEAKER lines. Underscores in names become spaces, unless `as_written`."""
    comments = [line.partition(RECORDING_TAG)[2].strip() for line in lines if line.startswith(f";; {RECORDING_TAG}")]
    paths = {PurePosixPath(comment).stem: comment for comment in comments}  # as version 0.2 wrote them
    matches = [_speaker_line(path, number, line) for number, line in enumerate(lines, 1)]
    paths |= {unquote(match["file"]): unquote(match["path"]) for match in matches if match and match["path"]}
    # A whole number after a name belongs to it, as in 'Speaker 2', unless it is every line's confidence.
    is_certain = all(re.fullmatch(r"\S+ 1( <NA>)?", match["rest"]) for match in matches if match)
    rows = list[list[Cell]]()
    for match in matches:
        rows.append([])
        if match:
            name, file = match["rest"].split()[0] if is_certain else _name(match), unquote(match["file"])
            name = "" if name == "<NA>" else unquote(name) if as_written else from_rttm_name(name)
            rows[-1] = [match["start"], match["duration"], name, paths.get(file, file)]
    header: list[Cell] = ["start_s", "duration_s", "speaker", "file"]
    if len(files := {str(row[3]) for row in rows if row}) > 1:
        return Grid([header, *rows], first_row=0)
    # Programs put anything in that field if they had only one recording, so it is a hint.
    hints = (*files, *(file.replace("_", " ") for file in files))
    return Grid([row[:3] for row in (header, *rows)], first_row=0, recordings=hints)


def _speaker_line(path: Path, number: int, line: str) -> re.Match[str] | None:
    """Return a line's fields, or None for a comment or a line of another of RTTM's types."""
    fields = line.split()
    if not fields or fields[0].startswith((";", "#")) or fields[0] in _OTHER_TYPES:
        return None
    match = _SPEAKER_LINE.fullmatch(" ".join(fields))
    if not match or "<NA>" in match["file"] or ("<NA>" in (name := _name(match)) and name != "<NA>"):
        raise InputError(
            f"{path}, row {number}: It is not a line of RTTM. Correct it to the form "
            "SPEAKER file 1 start duration <NA> <NA> name <NA> <NA>"
        )
    return match


def _name(match: re.Match[str]) -> str:
    return _AFTER_NAME.sub("", match["rest"])
