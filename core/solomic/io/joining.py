"""Finds the files that are one recording's microphones: their names differ only in a tag, such as mic1."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from solomic.errors import InputError
from solomic.io.options import Choice, ImportOptions
from solomic.io.quantities import plain
from solomic.showing import some_of

MicrophoneTags = Sequence[str] | None
"""What tells the names of a recording's files apart, in the order of its channels, or None to join nothing."""
JOINT = " + "  # between the files of one recording, where they go by one name
_MICROPHONE = re.compile(r"(?<![a-z])(microphone|mic|mikro|channel|chan|ch|track|tr)[ _-]?(\d+|[a-hlr](?![a-z]))")
_MOST_TRACKS = 64


def parse_tags(text: str) -> tuple[str, ...]:
    """Read microphones' tags as they are typed: 'mic1, mic2' gives ('mic1', 'mic2')."""
    return tuple(tag.strip() for tag in text.split(",") if tag.strip())


def microphone_groups(files: Sequence[str], tags: MicrophoneTags) -> list[list[int]]:
    """Return the indexes of each recording's files, in the order of the tags. A file with none stands alone."""
    if not tags:
        return [[index] for index in range(len(files))]
    wanted = list(map(plain, tags))
    if len(set(wanted)) < max(len(wanted), 2) or not all(wanted):
        raise InputError("To join files, list what tells each microphone's name from the others, such as mic1,mic2.")
    regex = re.compile("|".join(map(_standing_alone, sorted(wanted, key=len, reverse=True))))
    groups: dict[object, dict[str, int]] = {}
    for index, file in enumerate(files):
        name = re.sub(r"\.[a-z3]\w{1,3}$", "", plain(file))
        if not (matches := list(regex.finditer(name))):
            groups[index] = {"": index}
            continue
        tag = matches[-1][0]
        # A tag may be in the folder's name as well, but a bare number elsewhere is something else.
        rest = (name[: matches[-1].start()], name[matches[-1].end() :])
        key = rest if tag.isdecimal() else tuple(re.split(_standing_alone(tag), name))
        if (other := groups.setdefault(key, {}).setdefault(tag, index)) != index:
            raise InputError(f"{files[other]} and {file} are both '{tag}' of one recording. Remove one of them.")
    if all("" in group for group in groups.values()):
        raise InputError(f"No name, such as {files[0]}, holds one of {', '.join(tags)}. Correct what is to be joined.")
    for group in groups.values():
        if "" not in group and (missing := [tag for tag in wanted if tag not in group]):
            file = files[min(group.values())]
            raise InputError(f"{file} has no partner for '{missing[0]}' to be joined with. Add it, or remove {file}.")
    return [[group[tag] for tag in ([""] if "" in group else wanted)] for group in groups.values()]


def complete_tags(files: Sequence[str], candidates: Iterable[Sequence[str]]) -> Iterator[tuple[str, ...]]:
    """Yield those lists of tags for which every file has all its partners."""
    for tags in candidates:
        with suppress(InputError):
            if len(tags) <= _MOST_TRACKS and all(len(group) > 1 for group in microphone_groups(files, tags)):
                yield tuple(tags)


def join_choice(tags: Sequence[str]) -> Choice:
    """Return the answer that joins the files with these tags."""
    return Choice(f"{some_of(tags, 4)} are microphones: join their files into one take", "join", tuple(tags))


def named_microphones(files: Sequence[str]) -> tuple[str, ...]:
    """Return tags such as ('mic1', 'mic2') if the names plainly number each recording's microphones."""
    kinds: dict[str, set[str]] = {}
    for match in (match for file in files for match in _MICROPHONE.finditer(plain(file))):
        kinds.setdefault(match[1], set()).add(match[0])
    in_order = (sorted(tags, key=lambda tag: (len(tag), tag)) for tags in kinds.values() if len(tags) > 1)
    return next(complete_tags(files, in_order), ())


def join_remarks(files: Sequence[str], options: ImportOptions) -> list[str]:
    """Return a hint that the files could be joined, if their names number microphones and nobody chose."""
    tags = () if options.join or options.varying else named_microphones(files)
    return [f"Each file is a take of its own. {join_choice(tags).argument} would join the microphones."] if tags else []


def joined_name(files: Sequence[object]) -> str:
    """Return one name for a recording's files, such as 'left.wav + right.wav'."""
    return JOINT.join(map(str, files))


def _standing_alone(tag: str) -> str:
    """Return a regular expression for a tag as a whole word: mic1 is not in mic12, nor l in left."""

    def same_kind(character: str) -> str:
        return r"\d" if character.isdecimal() else r"[^\W\d_]" if character.isalpha() else "(?!)"

    return f"(?<!{same_kind(tag[0])}){re.escape(tag)}(?!{same_kind(tag[-1])})".replace("(?<!(?!))", "")
