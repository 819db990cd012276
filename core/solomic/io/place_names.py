"""Reads audio files whose folders or names say which place they are from."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from solomic.data.place import place_name
from solomic.data.space import PLACES
from solomic.data.take import Labels
from solomic.errors import InputError
from solomic.io.cutting import file_time, whole_file
from solomic.io.dataset import Dataset, LeftOut
from solomic.io.joining import joined_name
from solomic.io.options import Choice, ImportOptions, Question, ask_about_others
from solomic.showing import some_of

FIELD = "{place}"
BY_SUBFOLDER, BY_FILE = "{place}/*", "{place}"
_FIELD_REGEXES = {FIELD: "(?P<place>[^/]+)", "{pass}": r"\d+", "{}": r"\d+"}
_MOST_FIELDS = 6


def subfolders(files: Sequence[str]) -> list[str]:
    """Return the names of the top subfolders that hold any of the files."""
    return list(dict.fromkeys(file.partition("/")[0] for file in files if "/" in file))


def place_choices(files: Sequence[str]) -> list[Choice]:
    """Offer the ways to read these file names as places."""
    if folders := subfolders(files):
        return [Choice(f"each subfolder is a named place: {some_of(folders)}", "pattern", BY_SUBFOLDER)]
    stems = [file.rpartition(".")[0] for file in files]
    return [Choice(f"each file's name is a named place: {some_of(stems)}", "pattern", BY_FILE)]


def read_places(folder: Path, groups: Sequence[Sequence[str]], options: ImportOptions) -> Dataset:
    """Read a take from each group of files, which are one recording's microphones, by their paths in the folder."""
    files = [group[0] for group in groups]
    names = [options.place] * len(files) if options.place is not None else _names(folder, files, options.pattern)
    others = [file for group, name in zip(groups, names, strict=True) if name is None for file in group]
    if others:
        ask_about_others(f"No place can be read from {some_of(others)}", "files", options)
    items = []
    for group, name in zip(groups, names, strict=True):
        if name is not None or options.others == "unlabelled":
            place = "" if name is None else place_name(name)
            labels = Labels(position=None, place=place, time=file_time(folder / group[0]), source=joined_name(group))
            items.append(whole_file([folder / file for file in group], labels, options))
    left_out = tuple(LeftOut(file, "no place in the name") for file in others if options.others == "skip")
    return Dataset(PLACES, tuple(items), from_names=options.place is None, left_out=left_out)


def _names(folder: Path, files: list[str], pattern: str | None) -> list[str | None]:
    if not pattern and not subfolders(files):
        here = folder.resolve().name
        choices = [*place_choices(files), Choice(f"all are from the place “{here}”", "place", here)]
        raise Question(
            f"Which place does each file belong to, such as {files[0]}? A pattern marks it by {FIELD}.", choices, True
        )
    return read_place_names([file.rpartition(".")[0] for file in files], pattern or BY_SUBFOLDER)


def read_place_names(names: Sequence[str], pattern: str) -> list[str | None]:
    """Return the place in each name, or None if the pattern fits neither the name nor its last part."""
    regex = _regex(pattern)
    tried = ([name, name.rpartition("/")[2]] for name in (unicodedata.normalize("NFC", name) for name in names))
    matches = [next(filter(None, map(regex.fullmatch, spellings)), None) for spellings in tried]
    if not any(matches):
        raise InputError(f"The pattern '{pattern}' fits no name, such as {names[0]}. Correct it.")
    return [match["place"] if match else None for match in matches]


def _regex(pattern: str) -> re.Pattern[str]:
    tokens = re.split(r"(\{[^{}]*\}|\*+)", unicodedata.normalize("NFC", pattern))
    texts, fields = tokens[::2], tokens[1::2]
    known = all(field in _FIELD_REGEXES or field.startswith("*") for field in fields)
    if fields.count(FIELD) != 1 or not known or len(fields) > _MOST_FIELDS:
        raise InputError(
            f"The pattern '{pattern}' does not fit named places. Write {FIELD} once, with at most {_MOST_FIELDS - 1} "
            f"of * for any text and {{}} for a number, such as: {FIELD}_take{{}}"
        )
    parts = (_FIELD_REGEXES.get(field, ".*?") + re.escape(text) for field, text in zip(fields, texts[1:], strict=True))
    return re.compile(re.escape(texts[0]) + "".join(parts), re.IGNORECASE | re.DOTALL)
