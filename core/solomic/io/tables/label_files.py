"""The label files of Audacity, RTTM and Praat, each as the table that it amounts to. Raven's are tables already."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from solomic.errors import InputError
from solomic.io.options import Choice, ImportOptions, Question
from solomic.io.tables.spreadsheet import Cell, Grid, is_workbook, read_sheets, read_text, split_text
from solomic.io.turns import RECORDING_TAG
from solomic.showing import some_of

LABEL_SUFFIXES = (".csv", ".tsv", ".txt", ".lab", ".xlsx", ".rttm", ".textgrid")
EVERY_TIER = "*"
_AUDACITY_LINE = re.compile(r"\s*(-?\d[\d.,eE+-]*)[\t ]+(-?\d[\d.,eE+-]*)(?:[\t ]+(.*))?")
_NAMING_TIERS = ("place", "places", "speaker", "speakers")
_LABEL_TIERS = (*_NAMING_TIERS, "position", "positions", "label", "labels")


def read_grids(path: Path, options: ImportOptions) -> Iterator[Grid]:
    """A label file's table, a workbook's sheets, or each way to split a text into cells."""
    if is_workbook(path):
        return read_sheets(path)
    text, guess = read_text(path)
    lines = re.split(r"\r\n?|\n", text)
    first = next((line for line in lines if line.strip() and not line.startswith(("#", ";;"))), "")
    if path.suffix.lower() == ".textgrid" or "ooTextFile" in first:
        return iter([_textgrid(path, "\n".join([*lines, ""]), options.label, guess)])
    if path.suffix.lower() == ".rttm" or first.startswith(("SPEAKER ", "SPKR-INFO ")):
        return iter([_rttm(path, lines, guess)])
    if _AUDACITY_LINE.fullmatch(first) and path.suffix.lower() != ".csv":
        return iter([_audacity(path, lines, guess)])
    return split_text(path, text, guess)


def _audacity(path: Path, lines: list[str], guess: str) -> Grid:
    rows, recordings = list[list[Cell]](), []
    for number, line in enumerate(lines, 1):
        rows.append([])
        # A line that begins with a backslash has the frequencies of the label above it.
        if line.strip() and not line.lstrip().startswith(("\\", "#")):
            if not (match := _AUDACITY_LINE.fullmatch(line)):
                raise InputError(f"{path}, row {number}: A label needs a start, an end and a text, with tabs between.")
            start, end, label = match.groups("")
            if label.startswith(RECORDING_TAG):
                recordings.append(label.removeprefix(RECORDING_TAG).strip())
            else:
                rows[-1] = [start, end, label]
    return Grid([["start_s", "end_s", "label"], *rows], guessed_encoding=guess, first_row=0, recordings=(*recordings,))


def _rttm(path: Path, lines: list[str], guess: str) -> Grid:
    tags = [line.partition(RECORDING_TAG)[2].strip() for line in lines if line.startswith(f";; {RECORDING_TAG}")]
    tagged = {PurePosixPath(tag).stem: tag for tag in tags}
    rows = list[list[Cell]]()
    for number, fields in enumerate(map(str.split, lines), 1):
        rows.append([])
        is_other_kind = not fields or re.fullmatch(r"(;;|#).*|[A-Z/_-]+", fields[0])
        if fields[:1] == ["SPEAKER"] or not is_other_kind:
            if len(fields) > 10 and fields[6] == fields[-1] == fields[-2] == "<NA>":  # a name typed with spaces
                fields[7:-2] = [" ".join(fields[7:-2])]
            if fields[0] != "SPEAKER" or not 8 <= len(fields) <= 10:
                raise InputError(
                    f"{path}, row {number}: It is no line of RTTM, which has SPEAKER and nine more fields."
                )
            file, label = unquote(fields[1]), unquote(fields[7])
            rows[-1] = [fields[3], fields[4], "" if label == "<NA>" else label, tagged.get(file, file)]
    header: list[Cell] = ["start_s", "duration_s", "speaker", "file"]
    if len(files := {str(row[3]) for row in rows if row}) > 1:
        return Grid([header, *rows], guessed_encoding=guess, first_row=0)
    # Programs put anything in that field if they had only one recording, so it is a hint.
    return Grid([row[:3] for row in (header, *rows)], guessed_encoding=guess, first_row=0, recordings=(*files,))


def _textgrid(path: Path, text: str, wanted: str | None, guess: str) -> Grid:
    from praatio.utilities import errors, textgrid_io

    try:
        tiers = textgrid_io.parseTextgridStr(text.lstrip(), includeEmptyIntervals=True)["tiers"]
    except (errors.PraatioException, LookupError, ValueError, TypeError, AttributeError):
        raise InputError(f"{path} is damaged, or is no TextGrid. In Praat, choose Save as text file.") from None
    marks = [entry[-1] for tier in tiers for entry in tier["entries"]]
    recordings = tuple(mark.removeprefix(RECORDING_TAG) for mark in marks if mark.startswith(RECORDING_TAG))
    filled: dict[str, list[list[Cell]]] = {}
    for tier in tiers:
        for *times, label in tier["entries"]:  # A point has one time.
            if label and not label.startswith(RECORDING_TAG):
                row = [times[0], times[-1], tier["name"] if wanted == EVERY_TIER else label]
                filled.setdefault(tier["name"], []).append(row)
    if wanted not in (None, EVERY_TIER, *filled):
        raise InputError(f"{path} has no tier '{wanted}' with labels. It has: {', '.join(filled) or 'none'}.")
    chosen = [name for name in filled if wanted in (name, EVERY_TIER) or (not wanted and name.lower() in _LABEL_TIERS)]
    if not wanted and len(chosen := chosen or list(filled)) > 1:
        choices = [Choice(f"the tier '{name}'", "label", name) for name in filled]
        choices.append(Choice(f"each tier is a place: {some_of(list(filled))}", "label", EVERY_TIER))
        raise Question(f"{path.name} has several tiers. Which one says where the sound comes from?", choices)
    are_names = wanted == EVERY_TIER or all(name.lower() in _NAMING_TIERS for name in chosen)
    header: list[Cell] = ["start_s", "end_s", "speaker" if are_names else "label"]
    rows = [row for name in chosen for row in filled[name]]
    return Grid([header, *rows], guessed_encoding=guess, first_row=0, recordings=recordings)
