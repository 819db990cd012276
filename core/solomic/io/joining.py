"""Finds the files that are one recording's microphones: their names are the same but for a mark, such as mic1."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from solomic.errors import InputError
from solomic.io.options import Choice, ImportOptions
from solomic.io.quantities import plain
from solomic.showing import some_of

Marks = Sequence[str] | None
JOINT = " + "  # between the files of one recording, where they go by one name
_MICROPHONE = re.compile(r"(?<![a-z])(microphone|mic|mikro|channel|chan|ch|track|tr)[ _-]?(\d+|[a-hlr](?![a-z]))")
_MOST_TRACKS = 64


def parse_marks(text: str) -> tuple[str, ...]:
    """'mic1, mic2' as ('mic1', 'mic2')."""
    return tuple(mark.strip() for mark in text.split(",") if mark.strip())


def microphone_groups(files: Sequence[str], marks: Marks) -> list[list[int]]:
    """The indexes of each recording's files, in the order of the marks. A file with no mark stands alone."""
    if not marks:
        return [[index] for index in range(len(files))]
    wanted = list(map(plain, marks))
    if len(set(wanted)) < max(len(wanted), 2) or not all(wanted):
        raise InputError("To join files, list what tells each microphone's name from the others, such as mic1,mic2.")
    regex = re.compile("|".join(map(_standing_alone, sorted(wanted, key=len, reverse=True))))
    groups: dict[object, dict[str, int]] = {}
    for index, file in enumerate(files):
        name = re.sub(r"\.[a-z3]\w{1,3}$", "", plain(file))
        if not (matches := list(regex.finditer(name))):
            groups[index] = {"": index}
            continue
        mark = matches[-1][0]
        # A mark may be in the folder's name as well, but a bare number elsewhere is something else.
        rest = (name[: matches[-1].start()], name[matches[-1].end() :])
        key = rest if mark.isdecimal() else tuple(re.split(_standing_alone(mark), name))
        if (other := groups.setdefault(key, {}).setdefault(mark, index)) != index:
            raise InputError(f"{files[other]} and {file} are both '{mark}' of one recording. Remove one of them.")
    if all("" in group for group in groups.values()):
        raise InputError(f"No name, such as {files[0]}, holds one of {', '.join(marks)}. Correct what is to be joined.")
    for group in groups.values():
        if "" not in group and (missing := [mark for mark in wanted if mark not in group]):
            file = files[min(group.values())]
            raise InputError(f"{file} has no partner for '{missing[0]}' to be joined with. Add it, or remove {file}.")
    return [[group[mark] for mark in ([""] if "" in group else wanted)] for group in groups.values()]


def complete_marks(files: Sequence[str], candidates: Iterable[Sequence[str]]) -> Iterator[tuple[str, ...]]:
    """Those lists of marks for which every file has all its partners."""
    for marks in candidates:
        with suppress(InputError):
            if len(marks) <= _MOST_TRACKS and all(len(group) > 1 for group in microphone_groups(files, marks)):
                yield tuple(marks)


def join_choice(marks: Sequence[str]) -> Choice:
    return Choice(f"{some_of(marks, 4)} are microphones: join their files into one take", "join", tuple(marks))


def named_microphones(files: Sequence[str]) -> tuple[str, ...]:
    """Such as ('mic1', 'mic2'), if the names say in so many words that they are each recording's microphones."""
    kinds: dict[str, set[str]] = {}
    for match in (match for file in files for match in _MICROPHONE.finditer(plain(file))):
        kinds.setdefault(match[1], set()).add(match[0])
    in_order = (sorted(marks, key=lambda mark: (len(mark), mark)) for marks in kinds.values() if len(marks) > 1)
    return next(complete_marks(files, in_order), ())


def join_remarks(files: Sequence[str], options: ImportOptions) -> list[str]:
    marks = () if options.join or options.varying else named_microphones(files)
    return (
        [f"Each file is a take of its own. {join_choice(marks).argument} would join the microphones."] if marks else []
    )


def joined_name(files: Sequence[object]) -> str:
    return JOINT.join(map(str, files))


def _standing_alone(mark: str) -> str:
    """mic1 is not in mic12, nor l in left."""

    def same_kind(character: str) -> str:
        return r"\d" if character.isdecimal() else r"[^\W\d_]" if character.isalpha() else "(?!)"

    return f"(?<!{same_kind(mark[0])}){re.escape(mark)}(?!{same_kind(mark[-1])})".replace("(?<!(?!))", "")
