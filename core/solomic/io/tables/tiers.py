"""Reads the label files that have tiers: Praat's TextGrid, and ELAN's tab-delimited export."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

from solomic.errors import InputError
from solomic.io.audio import SUFFIXES
from solomic.io.options import Choice, Question
from solomic.io.quantities import read_time
from solomic.io.tables.spreadsheet import Cell, Grid
from solomic.io.turns import OVERLAP_TIER, RECORDING_TAG
from solomic.showing import some_of

EVERY_TIER = "*"
_NAMING_TIERS = ("place", "places", "speaker", "speakers")
_LABEL_TIERS = (*_NAMING_TIERS, "position", "positions", "label", "labels")
# Praat reads only texts in quotes and numbers that stand free. Its long and short forms differ in the rest.
_PRAAT_TOKEN = re.compile(r'"((?:[^"]|"")*)"|(?<![^\s=])([-+]?\.?\d[\d.]*(?:[eE][-+]?\d+)?)(?!\S)|!.*')
# The forms in which ELAN can write each of the start, the end and the duration, in its order.
_ELAN_TIMES = {"clock": r"\d+:\d\d:\d\d[.,]\d+", "seconds": r"\d+[.,]\d+", "ms": r"\d+", "timecode": r"\d+(:\d\d){3}"}


class _Annotation(NamedTuple):
    tier: str
    start: Cell
    end: Cell
    text: str


def read_textgrid(path: Path, text: str, wanted: str | None) -> Grid:
    """Return the table of the `wanted` tier, or of the one that holds the labels."""
    try:
        annotations = list(_textgrid_annotations(text))
    except ValueError:
        raise InputError(f"{path} is damaged, or is not a TextGrid. In Praat, choose Save as text file.") from None
    tags = [one for one in annotations if one.start == one.end and one.text.startswith(RECORDING_TAG)]
    grid = _table(path, [one for one in annotations if one.text and one not in tags], wanted, "_s")
    return replace(grid, recordings=tuple(tag.text.removeprefix(RECORDING_TAG) for tag in tags))


def _textgrid_annotations(text: str) -> Iterator[_Annotation]:
    """Yield every interval and point, or raise ValueError. praatio would drop minus signs, and refuse 5e-05."""
    tokens = (match for match in _PRAAT_TOKEN.finditer(text) if match.lastindex)

    def take(group: int) -> str:
        if (match := next(tokens, None)) is None or match[group] is None:
            raise ValueError
        return match[group]

    def word() -> str:
        return take(1).replace('""', '"').strip()

    def number() -> float:
        return float(take(2))

    if not word().startswith("ooTextFile") or word() != "TextGrid":
        raise ValueError
    _start, _end, tiers = number(), number(), number()
    for _ in range(int(tiers)):
        kind, tier, _start, _end, count = word(), word(), number(), number(), number()
        for _ in range(int(count)):
            start = number()
            yield _Annotation(tier, start, number() if kind == "IntervalTier" else start, word())
    if next(tokens, None):  # Someone added an interval, and left the count as it was.
        raise ValueError


def read_elan(path: Path, lines: list[str], wanted: str | None) -> Grid | None:
    """Return the table of one tier of ELAN's export, or None if the lines are something else.

    It has no header. A line is the tier, perhaps the participant, some times in the forms that the user ticked,
    the text, and perhaps the file's name.
    """
    used = {number: line for number, line in enumerate(lines, 1) if line.strip() and not line.startswith(("#", '"#'))}
    first = next(iter(used.values()), "")
    delimiter = "\t" if "\t" in first or not re.search(_ELAN_TIMES["clock"], first) else ","

    def cells(line: str) -> list[str]:
        return next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter), [])

    if not _elan_layouts(cells(first)):
        return None
    rows, layouts = list(map(cells, used.values())), _elan_layouts(cells(first))
    for number, row in zip(used, rows, strict=True):
        if not (layouts := [layout for layout in _elan_layouts(row) if layout in layouts]):
            raise InputError(f"{path}, row {number}: It lacks the tier, the times or the text of ELAN's other rows.")
    at, forms, times = layouts[0]
    annotations = [
        _Annotation(row[0].strip(), _time(row[at]), _time(row[at + forms]), row[at + forms * times].strip())
        for row in rows
    ]
    if times == 2 and not _are_intervals(annotations):  # The second time is a duration.
        annotations = [one._replace(end=float(one.start) + float(one.end)) for one in annotations]
    # Whole numbers are milliseconds in ELAN's files, but only its column of participants shows that it wrote this one.
    unit = "_s" if not rows[0][at].isdecimal() else "_ms" if at == 2 else ""
    return _table(path, [one for one in annotations if one.text], wanted, unit)


def _elan_layouts(row: list[str]) -> list[tuple[int, int, int]]:
    """Return each way to read a row, the fullest first: where its times begin, their forms, and how many they are."""
    kinds = [next((kind for kind, form in _ELAN_TIMES.items() if re.fullmatch(form, cell)), "") for cell in row[:15]]
    if not row or re.fullmatch(r"[-+\d.,:eE ]*", row[0]) or row[0].lower().endswith(SUFFIXES):
        return []
    layouts = []
    for forms, times, at in product((4, 3, 2, 1), (3, 2), (2, 1)):
        own, end = kinds[at : at + forms], at + forms * times
        is_regular = kinds[at:end] == own * times and all(own) and len(set(own)) == forms and own[0] != "timecode"
        if len(row) > end and is_regular:
            start, second, last = (_time(row[at + forms * index]) for index in (0, 1, times - 1))
            if times == 2 or abs(second - start - last) < 0.01:
                layouts.append((at, forms, times))
    return layouts


def _time(cell: str) -> float:
    return read_time(cell.replace(",", "."), "s", ".")[0]


def _are_intervals(annotations: Sequence[_Annotation]) -> bool:
    """Whether each ends after it starts, and none overlaps another of its tier, which ELAN does not allow."""
    spans = sorted((one.tier, float(one.start), float(one.end)) for one in annotations)
    overlaps = any(one[0] == other[0] and one[2] > other[1] for one, other in pairwise(spans))
    return not overlaps and all(start <= end for _, start, end in spans)


def _table(path: Path, annotations: Sequence[_Annotation], wanted: str | None, unit: str) -> Grid:
    """Return the table of the tier that was chosen. It asks if several could hold the labels."""
    annotations = [one._replace(tier=one.tier.partition(OVERLAP_TIER)[0]) for one in annotations]
    tiers = list(dict.fromkeys(one.tier for one in annotations))
    if wanted not in (None, EVERY_TIER, *tiers):
        raise InputError(f"{path} has no tier '{wanted}' with labels. It has: {', '.join(tiers) or 'none'}.")
    chosen = [name for name in tiers if wanted in (name, EVERY_TIER) or (not wanted and name.lower() in _LABEL_TIERS)]
    if not wanted and len(chosen := chosen or tiers) > 1:
        choices = [Choice(f"the tier '{name}'", "label", name) for name in tiers]
        choices.append(Choice(f"each tier is a place: {some_of(tiers)}", "label", EVERY_TIER))
        raise Question(f"{path.name} has several tiers. Which one says where the sound comes from?", choices)
    are_names = wanted == EVERY_TIER or all(name.lower() in _NAMING_TIERS for name in chosen)
    rows: list[list[Cell]] = [[f"start{unit}", f"end{unit}", "speaker" if are_names else "label"]]
    for tier, start, end, text in annotations:
        if tier in chosen:
            rows.append([start, end, tier if wanted == EVERY_TIER else text])
    return Grid(rows, first_row=0, unused_tiers=tuple(tier for tier in tiers if tier not in chosen))
