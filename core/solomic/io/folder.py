"""Reads audio files whose names, or whose folders' names, hold their positions."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from solomic import limits
from solomic.data.space import ROOM_AXES, Axis, Position, Space
from solomic.data.take import Labels
from solomic.errors import InputError
from solomic.io.audio import SUFFIXES, check_readable
from solomic.io.cutting import file_time, whole_file
from solomic.io.dataset import Dataset, LeftOut
from solomic.io.joining import join_choice, join_remarks, joined_name, microphone_groups, named_microphones
from solomic.io.listing import natural
from solomic.io.names import AmbiguousNames, negate, read_names
from solomic.io.options import Choice, ImportOptions, Question, ask_about_others
from solomic.io.patterns import PASS, Fields, Pattern, candidates
from solomic.io.place_names import FIELD, place_choices, read_places, subfolders
from solomic.io.quantities import ask_if_radians, in_axis_unit, plain
from solomic.showing import counted, some_of

_MOST_CHOICES = 7


def read_named_files(paths: Sequence[Path], options: ImportOptions, project: Space | None) -> Dataset:
    """Read audio files by their names, below the folder that holds them all."""
    limits.check_size(len(paths) // len(options.join or [1]), 0)
    for path in paths:
        check_readable(path)
    paths = [path.parent.resolve() / path.name for path in paths]
    return read_folder(Path(os.path.commonpath([path.parent for path in paths])), paths, options, project)


def read_folder(folder: Path, paths: Sequence[Path], options: ImportOptions, project: Space | None) -> Dataset:
    """Read the audio files of a folder, given as `paths`, by their names."""
    if not paths:
        raise InputError(f"{folder} holds no audio files. Choose another folder, or the manifest or SOFA file itself.")
    every = sorted((path.relative_to(folder).as_posix() for path in paths), key=natural)
    try:
        dataset = _read_names(folder, every, options, project)
    except Question:
        if options.join or options.varying or not (tags := named_microphones(every)):
            raise
        raise Question(
            f"The names hold microphones, as in {every[0]}. Were their files recorded together?",
            [join_choice(tags), Choice("no: each file is a take of its own", "varying", "ignore")],
        ) from None
    return replace(dataset, remarks=(*dataset.remarks, *join_remarks(every, options)))


def _read_names(folder: Path, every: list[str], options: ImportOptions, project: Space | None) -> Dataset:
    groups = [[every[index] for index in group] for group in microphone_groups(every, options.join)]
    limits.check_size(len(groups), 0)
    files = [group[0] for group in groups]
    names = [plain(file.rpartition(".")[0]) for file in files]
    pattern = options.pattern and re.sub(f"(?i)({'|'.join(map(re.escape, SUFFIXES))})$", "", options.pattern)
    options = replace(options, pattern=pattern)
    if _are_places(files, names, options, project):
        return read_places(folder, groups, options)
    found = _fields(files, names, options, project)
    others = [file for group, fields in zip(groups, found, strict=True) if fields is None for file in group]
    if others:
        ask_about_others(f"No position can be read from {some_of(others)}", "files", options)
    stated = [name for name in next(filter(None, found), {}) if name != PASS]
    if stated and options.axes and not set(options.axes) <= set(stated):
        raise InputError(f"The names give {', '.join(stated)}. Choose among those with --axes, or give a --pattern.")
    stated.sort(key=lambda name: ROOM_AXES.index(name) if name in ROOM_AXES else len(ROOM_AXES))
    space = Space.of(options.axes or stated or (project.names if project else "azimuth_deg"))
    from_zero = any(fields and fields.get(PASS, (1, ""))[0] == 0 for fields in found)
    angles = [fields[axis.name] for fields in found if fields for axis in space.axes if axis.unit == "°"]
    ask_if_radians([angle for angle, unit in angles if not unit], options)
    items = []
    for file, group, fields in zip(files, groups, found, strict=True):
        if fields or options.others == "unlabelled":
            labels = Labels(
                position=space.position([_value(file, fields, axis, options) for axis in space.axes])
                if fields
                else None,
                pass_number=min(int(abs(fields[PASS][0])) + from_zero, 2**31) if fields and PASS in fields else 0,
                time=file_time(folder / file),
                source=joined_name(group),
            )
            items.append(whole_file([folder / member for member in group], labels, options))
    if not items:
        raise InputError("No name holds a position, so nothing is left to import. Give a --pattern, or a manifest.")
    left_out = tuple(LeftOut(file, "no position in the name") for file in others if options.others == "skip")
    return Dataset(space, tuple(items), from_names=True, left_out=left_out)


def _are_places(files: list[str], names: list[str], options: ImportOptions, project: Space | None) -> bool:
    """Whether the names are places: so the options say, or the subfolders have words and no positions for names."""
    if options.place is not None or (project and project.is_places):
        return True
    if options.axes or (project and "place" in project.names):
        return False
    if options.pattern or project:
        return FIELD in (options.pattern or "")
    folders = subfolders(files)
    if len(folders) < 2 or all(re.search(r"\d", name) for name in folders) or options.others == "unlabelled":
        return False
    try:
        return not any(read_names(names, options))
    except AmbiguousNames:
        return False


def _value(file: str, fields: Fields, axis: Axis, options: ImportOptions) -> float:
    try:
        return in_axis_unit(*fields[axis.name], axis, options)
    except Question as question:
        raise Question(f"{file}: {question.text}", question.choices) from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _fields(files: list[str], names: list[str], options: ImportOptions, project: Space | None) -> list[Fields | None]:
    """Read each name by the user's pattern or by its words, and ask if neither works."""
    if options.pattern:
        pattern = Pattern.of(options.pattern)
        found = [pattern.read(name) for name in names]
        if not any(found):
            raise InputError(f"The pattern '{options.pattern}' fits no name, such as {files[0]}. Correct it.")
        if options.negative:
            negate(found, names, options.negative)
        return found
    axis = (options.axes or (project.names if project else ("azimuth_deg",)))[0]
    as_places = place_choices(files) if not project and (subfolders(files) or not re.search(r"\d", names[0])) else []
    try:
        found = read_names(names, options)
    except AmbiguousNames as ambiguity:
        choices = [*ambiguity.choices, *_patterns(files, names, axis, ambiguity.reading)][:_MOST_CHOICES] + as_places
        raise Question(f"{ambiguity} How are the names to be read?", choices, True) from None
    if not any(found) and not options.others:
        raise Question(
            f"Names such as {files[-1]} do not say which number is the position. How are they to be read?",
            [
                *_patterns(files, names, axis),
                *as_places,
                Choice("they hold no position: import with no label", "others", "unlabelled"),
            ],
            True,
        )
    return found


def _patterns(files: list[str], names: list[str], axis: str, on_offer: Sequence[Fields | None] = ()) -> list[Choice]:
    """Offer a pattern for each further way to read the names, with some of the positions that it gives."""
    choices: dict[object, Choice | None] = {_numbers(on_offer): None}
    for text in candidates(names, Axis(axis).title):
        with suppress(InputError):
            pattern = Pattern.of(text)
            axes = [name for name in pattern.units if name != PASS]
            space = Space.of(sorted(axes, key=lambda name: name != axis))
            reading = list(map(pattern.read, names))
            if found := sorted(
                (tuple(_shown(fields, one) for one in space.axes), file)
                for fields, file in zip(reading, files, strict=True)
                if fields
            ):
                shown = dict.fromkeys([found[0], *[pair for pair in found if pair[0][0] % 1][:1], found[-1]])
                examples = "; ".join(f"{file} is {_described(space, position, axis)}" for position, file in shown)
                if (distinct := len(set(_numbers(reading)) - {None})) < len(found):
                    examples += f" ({len(found)} files share {counted(distinct, 'label')})"
                choices.setdefault(_numbers(reading), Choice(examples, "pattern", text))
    return list(filter(None, choices.values()))[:_MOST_CHOICES]


def _numbers(reading: Sequence[Fields | None]) -> tuple[object, ...]:
    return tuple(fields and frozenset((name, value) for name, (value, _) in fields.items()) for fields in reading)


def _shown(fields: Fields, axis: Axis) -> float:
    return in_axis_unit(*fields[axis.name], axis, ImportOptions(length_unit="m"))


def _described(space: Space, position: Position, usual_axis: str) -> str:
    return ("" if space.names[0] == usual_axis else f"{space.axes[0].title} ") + space.format(position)
