"""Reads audio files whose names, or whose folders' names, hold their positions."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from solomic import limits
from solomic.errors import InputError
from solomic.exchange.audio import SUFFIXES, check_readable
from solomic.exchange.names import Unclear, read_names
from solomic.exchange.patterns import PASS, Fields, Pattern, candidates
from solomic.exchange.quantities import in_axis_unit, plain
from solomic.exchange.recordings import file_time, whole_file
from solomic.exchange.source import Choice, ImportOptions, Question, Source, some_of
from solomic.space import ROOM_AXES, Axis, Position, Space
from solomic.take import Labels

_MAX_ENTRIES = 10 * limits.MAX_TAKES
_MOST_CHOICES = 6


def read_folder(folder: Path, options: ImportOptions, project: Space | None) -> Source:
    paths, seen = [], 0
    for parent, folders, files in os.walk(folder, onerror=_refuse):
        folders[:] = [name for name in folders if _is_visible(name)]
        paths += [Path(parent, name) for name in files if _is_visible(name) and name.lower().endswith(SUFFIXES)]
        limits.check_size(len(paths), 0)
        if (seen := seen + len(folders) + len(files)) > _MAX_ENTRIES:
            raise InputError(f"{folder} holds over {_MAX_ENTRIES:,} files. Choose the folder of the recordings alone.")
    if not paths:
        raise InputError(f"{folder} holds no audio files. Choose another folder, or the manifest or SOFA file itself.")
    return _read(folder, paths, options, project)


def read_named_files(paths: Sequence[Path], options: ImportOptions, project: Space | None) -> Source:
    limits.check_size(len(paths), 0)
    for path in paths:
        check_readable(path)
    paths = [path.parent.resolve() / path.name for path in paths]
    return _read(Path(os.path.commonpath([path.parent for path in paths])), paths, options, project)


def _refuse(error: OSError) -> None:
    raise error


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"


def _read(folder: Path, paths: Sequence[Path], options: ImportOptions, project: Space | None) -> Source:
    files = sorted((path.relative_to(folder).as_posix() for path in paths), key=_natural)
    names = [plain(file.rpartition(".")[0]) for file in files]
    found = _fields(files, names, options, project)
    others = [file for file, fields in zip(files, found, strict=True) if fields is None]
    if others and not options.others:
        raise Question(
            f"No position can be read from {some_of(others)}. What should become of such files?",
            [Choice("leave out", "others", "skip"), Choice("import with no label", "others", "unlabelled")],
        )
    stated = [name for name in next(filter(None, found), {}) if name != PASS]
    if stated and options.axes and not set(options.axes) <= set(stated):
        raise InputError(f"The names give {', '.join(stated)}. Choose among those with --axes, or give a --pattern.")
    stated.sort(key=lambda name: ROOM_AXES.index(name) if name in ROOM_AXES else len(ROOM_AXES))
    space = Space.of(options.axes or stated or (project.names if project else "azimuth_deg"))
    from_zero = any(fields and fields.get(PASS, (1, ""))[0] == 0 for fields in found)
    items = []
    for file, fields in zip(files, found, strict=True):
        if fields or options.others == "unlabelled":
            labels = Labels(
                position=space.position([_value(file, fields, axis, options) for axis in space.axes])
                if fields
                else None,
                pass_number=min(int(abs(fields[PASS][0])) + from_zero, 2**31) if fields and PASS in fields else 0,
                time=file_time(folder / file),
                source=file,
            )
            items.append(whole_file(folder / file, labels, options))
    if not items:
        raise InputError("No name holds a position, so nothing is left to import. Give a --pattern, or a manifest.")
    remarks = [f"Left out, with no position: {some_of(others)}."] if others and options.others == "skip" else []
    return Source(space, tuple(items), tuple(remarks), from_names=True)


def _natural(file: str) -> list[tuple[int, str]]:
    """take2 before take10."""
    return [(len(part), part) if index % 2 else (0, part) for index, part in enumerate(re.split(r"(\d+)", file))]


def _value(file: str, fields: Fields, axis: Axis, options: ImportOptions) -> float:
    try:
        return in_axis_unit(*fields[axis.name], axis, options)
    except Question as question:
        raise Question(f"{file}: {question.text}", question.choices) from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _fields(files: list[str], names: list[str], options: ImportOptions, project: Space | None) -> list[Fields | None]:
    if options.pattern:
        pattern = Pattern.of(re.sub(f"(?i)({'|'.join(map(re.escape, SUFFIXES))})$", "", options.pattern))
        found = [pattern.read(name) for name in names]
        if not any(found):
            raise InputError(f"The pattern '{options.pattern}' fits no name, such as {files[0]}. Correct it.")
        return found
    axis = (options.axes or (project.names if project else ("azimuth_deg",)))[0]
    try:
        found = read_names(names, options.hyphen)
    except Unclear as doubt:
        raise Question(f"{doubt} How are the names to be read?", _patterns(files, names, axis), True) from None
    if not any(found) and not options.others:
        raise Question(
            f"Names such as {files[-1]} do not say which number is the position. How are they to be read?",
            [
                *_patterns(files, names, axis),
                Choice("they hold no position: import with no label", "others", "unlabelled"),
            ],
            True,
        )
    return found


def _patterns(files: list[str], names: list[str], axis: str) -> list[Choice]:
    """One for each different reading, shown by its lowest value, a fraction if it has one, and its highest."""
    choices: dict[tuple[tuple[Position, str], ...], Choice] = {}
    for text in candidates(names, Axis(axis).title):
        with suppress(InputError):
            pattern = Pattern.of(text)
            space = Space.of(dict.fromkeys([axis, *(name for name in pattern.units if name != PASS)]))
            read = [(fields, file) for name, file in zip(names, files, strict=True) if (fields := pattern.read(name))]
            if found := sorted((tuple(fields[name][0] for name in space.names), file) for fields, file in read):
                shown = dict.fromkeys([found[0], *[pair for pair in found if pair[0][0] % 1][:1], found[-1]])
                examples = "; ".join(f"{file} is {space.format(position)}" for position, file in shown)
                choices.setdefault(tuple(found), Choice(examples, "pattern", text))
    return list(choices.values())[:_MOST_CHOICES]
