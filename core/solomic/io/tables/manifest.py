"""Reads tables of labels: a row for each recording, or for each stretch, mark or reading in a long one."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from solomic import limits
from solomic.data.space import Space
from solomic.data.take import Labels
from solomic.errors import InputError
from solomic.io.cutting import LOG_SECONDS, Cut, cut_at_marks, cut_by_log, cut_stretches, whole_file
from solomic.io.dataset import Dataset, LeftOut
from solomic.io.joining import join_remarks, joined_name, microphone_groups
from solomic.io.listing import Listing
from solomic.io.options import Choice, ImportOptions, Question
from solomic.io.quantities import ask_if_radians
from solomic.io.tables.columns import Table, read_table
from solomic.io.tables.label_files import LABEL_SUFFIXES
from solomic.io.tables.paths import own_names
from solomic.io.tables.rows import Entry, RowReader, at_row
from solomic.io.turns import NO_PLACE
from solomic.showing import counted, some_of

EXPORTED_NAME = "takes.csv"
_OVERHANG_SECONDS = 1.0  # by which a label may outlast its recording


def label_files(folder: Path, listing: Listing) -> list[Path]:
    """Return a folder's files that label stretches or moments of the audio of their own name."""
    audio = {str(name).casefold() for path in listing.paths for name in (path, path.with_suffix(""))}
    found = []
    for path in (folder / name for name, _ in listing.left_out if not Path(name).name.startswith(".")):
        is_beside = any(str(path.parent / name).casefold() in audio for name in own_names(path))
        if path.suffix.lower() == ".rttm" or (is_beside and path.suffix.lower() in LABEL_SUFFIXES):
            try:
                is_timed = bool(read_table(path, ImportOptions(), None).times)
            except InputError as error:
                is_timed = isinstance(error, Question) or path.suffix.lower() in (".rttm", ".textgrid")
            found += [path] * is_timed
    return found


def read_tables(
    paths: Sequence[Path],
    options: ImportOptions,
    project: Space | None,
    beside: Sequence[Path] = (),
    folder: Path | None = None,
) -> Dataset:
    """Read manifests or label files into one dataset. Audio files `beside` them that they omit are named."""
    readings, listed = list[Dataset](), set[Path]()
    for path in paths:
        dataset, files = _read_table(path, options, project or (readings[0].space if readings else None))
        if readings and dataset.space != readings[0].space:
            raise InputError(f"{paths[0].name} and {path.name} have different kinds of label. Import them one by one.")
        # Several files may say the same of one recording, each in its own form.
        known = {item.labels for earlier in readings for item in earlier.items}
        new = [item for item in dataset.items if item.labels not in known]
        readings.append(replace(dataset, items=tuple(new)))
        listed |= files
    listed = {file.resolve() for file in listed} if beside else set()
    why = f"not listed in {paths[0].name}" if len(paths) == 1 else "it has no labels"
    unlisted = [file.relative_to(folder) if folder else file for file in beside if file.resolve() not in listed]
    return Dataset(
        readings[0].space,
        tuple(item for dataset in readings for item in dataset.items),
        tuple(dict.fromkeys(remark for dataset in readings for remark in dataset.remarks)),
        left_out=(
            *(one for dataset in readings for one in dataset.left_out),
            *(LeftOut(file.as_posix(), why) for file in unlisted),
        ),
    )


def _read_table(path: Path, options: ImportOptions, project: Space | None) -> tuple[Dataset, set[Path]]:
    """Read one table into a dataset, and return it with the audio files that it names."""
    table = read_table(path, options, project)
    if "moment" not in table.times:
        limits.check_size(len(table.rows), 0)
    reader, entries = table.rows and RowReader(path, table, options, project), []
    for number, row in table.rows:
        with at_row(path, number):
            if reader and (entry := reader.entry(number, row)):
                entries.append(entry)
    if not (reader and entries):
        what = "lists no files below its header" if table.grid.first_row else "has no labels"
        raise InputError(f"{path} {what}. Add one for each recording or stretch.")
    ask_if_radians(reader.bare_angles, options)
    remarks = _remarks(table, reader)
    if from_zero := any(entry.pass_number == 0 for entry in entries):
        remarks.append("The passes count from 0 in the manifest, and from 1 in the project.")
    by_file: dict[tuple[Path, ...], list[Entry]] = {}
    for entry in entries:
        if entry.pass_number is not None:
            entry = replace(entry, labels=replace(entry.labels, pass_number=entry.pass_number + from_zero))
        by_file.setdefault(entry.paths, []).append(entry)
    files, marks = list(by_file.values()), options.join if all(len(paths) == 1 for paths in by_file) else None
    groups = microphone_groups(names := [rows[0].paths[0].as_posix() for rows in files], marks)
    remarks += join_remarks(names, options)
    recordings = [_joined(path, [files[index] for index in group]) for group in groups]
    if table.times and not _times_lie_within(path, table, recordings, reader):
        titles = [str(table.header[column.index]) for column in table.times.values()]
        remarks.append(f"Not used, as they tell when the files were recorded: {', '.join(titles)}.")
        recordings = [[replace(entry, start=None, end=None) for entry in rows] for rows in recordings]
    cuts = [_cut(path, rows, "start" in table.times, reader, options) for rows in recordings]
    dataset = Dataset(
        reader.space,
        tuple(take for cut in cuts for take in cut.takes),
        (*remarks, *(remark for cut in cuts for remark in cut.remarks)),
        left_out=tuple(one for cut in cuts for one in cut.left_out),
    )
    return dataset, {file for paths in by_file for file in paths}


def _remarks(table: Table, reader: RowReader) -> list[str]:
    remarks = [f"Columns not used: {some_of(table.unused)}."] if table.unused else []
    if tiers := table.grid.unused_tiers:
        remarks.append(f"Tiers not used: {some_of(tiers)}.")
    if guess := table.grid.guessed_encoding:
        remarks.append(f"Its encoding is a guess: {guess}. If letters come out wrong, save the manifest as UTF-8.")
    if reader.finder.moved:
        remarks.append("The manifest has paths of another machine. Files of the same names beside it are used.")
    if reader.unread_times:
        remarks.append(f"{counted(reader.unread_times, 'time')} not in ISO 8601: the files' own times are used.")
    return remarks


def _joined(path: Path, group: list[list[Entry]]) -> list[Entry]:
    """Merge the rows of one recording's microphones, which must agree, into those of the first."""

    def said(rows: list[Entry]) -> set[object]:
        return {(e.labels.position, e.labels.place, e.pass_number, e.start, e.end, e.labels.excluded) for e in rows}

    first, *others = group
    if not others:
        return first
    for rows in others:
        if said(rows) != said(first):
            with at_row(path, rows[0].row):
                raise InputError(
                    f"{rows[0].name} is joined with {first[0].name} of row {first[0].row}, but differs in its label, "
                    "pass, times or exclusion. Give both the same."
                )
    paths, names = tuple(rows[0].paths[0] for rows in group), [rows[0].labels.source for rows in others]
    return [
        replace(entry, paths=paths, labels=replace(entry.labels, source=joined_name([entry.labels.source, *names])))
        for entry in first
    ]


def _times_lie_within(path: Path, table: Table, recordings: list[list[Entry]], reader: RowReader) -> bool:
    """Whether the times count within the files, or tell when those were made. It may ask for their unit."""
    is_one_each = all(len(rows) == 1 for rows in recordings)
    if is_one_each and len(recordings) > 1 and "moment" in table.times:
        return False
    timed = [entry for rows in recordings for entry in rows if entry.start is not None]
    if not timed:
        return True
    lengths, rates = np.array(
        [(info.seconds, info.rate) for info in map(reader.audio_info, (e.paths for e in timed))]
    ).T
    starts, ends = np.array([(entry.start, entry.end or entry.start) for entry in timed]).T
    extent = np.median(ends - starts) or ends.max()

    def fit(scale: float | np.ndarray) -> bool:
        inside = ends * scale <= lengths + _OVERHANG_SECONDS
        is_log = "moment" in table.times and inside.mean() >= 0.5
        return bool((inside.all() or is_log) and extent * np.min(scale) >= limits.MIN_SECONDS)

    if reader.has_bare_times and not fit(1):
        units = {"ms": ("milliseconds", 1e-3), "samples": ("samples", 1 / rates)}
        if choices := [Choice(words, "time_unit", unit) for unit, (words, scale) in units.items() if fit(scale)]:
            last = timed[int((ends - lengths).argmax())]
            raise Question(
                f"The times in {path.name} have no unit, and reach {last.end or last.start:g} where {last.name} lasts "
                f"{reader.audio_info(last.paths).seconds:.1f} s. What are they in?",
                choices,
            )
    # Such stretches last as long as their files, or have no end.
    are_whole = (ends == starts) | (np.abs(ends - starts - lengths) <= _OVERHANG_SECONDS)
    return not (is_one_each and len(recordings) > 1 and are_whole.all() and (starts >= lengths).any())


def _cut(path: Path, rows: list[Entry], are_stretches: bool, reader: RowReader, options: ImportOptions) -> Cut:
    """Make the takes of one recording: whole, or by stretches, a log or marks."""
    space, paths = reader.space, rows[0].paths
    skipped = [entry for entry in rows if entry.unread and options.others == "skip"]
    left_out = [LeftOut(f"“{entry.unread}” in row {entry.row}", "the label was not understood") for entry in skipped]
    if not (rows := [entry for entry in rows if not (entry.unread and options.others == "skip")]):
        return Cut([], [], left_out)
    are_points = all(entry.start == entry.end for entry in rows)
    if all(entry.start is None for entry in rows):
        _check_one_label(path, rows, space)
        cut = Cut([whole_file(paths, entry.labels, options, entry.marked) for entry in rows], [])
    elif are_stretches and not are_points:
        cut = cut_stretches(paths, _stretches(path, rows, reader.audio_info(paths).seconds, options), options)
    elif space.is_places:
        raise InputError(f"{path} labels moments of {rows[0].name}, and a place needs stretches. Give each an end too.")
    elif seconds := _log_seconds(rows):
        cut = cut_by_log(paths, list(zip(seconds, (entry.labels for entry in rows), strict=True)), space, options)
    else:
        cut = cut_at_marks(paths, _marks(path, rows), options)
    if any(entry.start is not None for entry in rows) and (remark := reader.audio_info(paths).remark):
        cut.remarks.append(f"{rows[0].name}: {remark}")
    # Talk from no place was cut like any other, so that what it overlaps is left out too.
    left_out += [LeftOut(one.labels.source, "talk from no place") for one in cut.takes if one.labels.place == NO_PLACE]
    return Cut([one for one in cut.takes if one.labels.place != NO_PLACE], cut.remarks, [*left_out, *cut.left_out])


def _stretches(
    path: Path, rows: list[Entry], length: float, options: ImportOptions
) -> list[tuple[float, float, Labels]]:
    """Return the rows' spans with their labels. One without an end lasts until the next starts."""
    starts, stretches = sorted({*(entry.start or 0.0 for entry in rows), length}), []
    for entry in rows:
        start, end = entry.start or 0.0, length if entry.start is None else entry.end
        if end is None:
            end = starts[min(bisect(starts, start), len(starts) - 1)]
        if start < -_OVERHANG_SECONDS or end > length + _OVERHANG_SECONDS:
            with at_row(path, entry.row):
                raise InputError(
                    f"The stretch from {start:g} to {end:g} s lies outside {entry.name}, which lasts {length:.1f} s. "
                    "Count the times from the start of the file, and check that it is the right one."
                )
        is_response = entry.labels.is_response if entry.marked else options.kind == "responses"
        stretches.append((start, end, replace(entry.labels, is_response=is_response)))
    return stretches


def _log_seconds(rows: list[Entry]) -> list[float]:
    """Return the rows' times if they come often enough to be a log, or else none."""
    seconds = [entry.start for entry in rows if entry.start is not None]
    intervals = np.diff(np.unique(seconds))
    return seconds if len(seconds) == len(rows) and len(intervals) > 2 and np.median(intervals) <= LOG_SECONDS else []


def _marks(path: Path, rows: list[Entry]) -> list[tuple[float, Labels]]:
    marks: dict[float, Labels] = {}
    for entry in rows:
        with at_row(path, entry.row):
            if entry.start is None or entry.start in marks:
                raise InputError(f"{entry.name} has marks. Give each of its rows a time of its own.")
            marks[entry.start] = entry.labels
    return list(marks.items())


def _check_one_label(path: Path, rows: list[Entry], space: Space) -> None:
    first = rows[0].labels
    for entry in rows[1:]:
        if entry.labels.site(space) != first.site(space):
            with at_row(path, entry.row):
                raise InputError(
                    f"{entry.name} is labelled {entry.labels.where(space)} here and {first.where(space)} in row "
                    f"{rows[0].row}. Correct one of the labels or, if the source moves, add columns start and end."
                )
