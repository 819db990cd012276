"""Lists the audio files in a folder, and names whatever else is there."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from solomic import limits
from solomic.errors import InputError
from solomic.io.audio import SUFFIXES
from solomic.io.dataset import LeftOut

_MAX_ENTRIES = 10 * limits.MAX_TAKES


@dataclass(frozen=True)
class Listing:
    """The audio files that were found, in natural order, and what was left out."""

    paths: tuple[Path, ...]
    left_out: tuple[LeftOut, ...] = ()


def list_folder(folder: Path) -> Listing:
    """List a folder with its subfolders, linked ones too. Everything is either listed or left out by name."""
    paths, left_out, seen = [], [], 0
    visited, above = set[Path](), Path(os.path.realpath(folder)).parents
    pending, links = [folder], list[Path]()
    while pending or links:
        # Links come last, so that a folder that is reached in two ways goes by its own name.
        parent = (pending or links).pop(0)
        if (real := Path(os.path.realpath(parent))) in visited or real in above:
            left_out.append(LeftOut(_name(parent, folder) + "/", "a link to a folder that is read already, or above"))
            continue
        visited.add(real)
        for entry in _entries(parent, _MAX_ENTRIES - seen, folder):
            path, seen = Path(entry.path), seen + 1
            if entry.name.startswith(".") or entry.name == "__MACOSX":
                left_out.append(LeftOut(_name(path, folder), "hidden"))
            elif not os.path.exists(path):  # noqa: PTH110 (Path.exists raises where a link may not be followed)
                left_out.append(LeftOut(_name(path, folder), "a link that leads nowhere"))
            elif entry.is_dir():
                (links if entry.is_symlink() else pending).append(path)
            elif path.suffix.lower() in SUFFIXES:
                paths.append(path)
            else:
                left_out.append(LeftOut(_name(path, folder), "not named as an audio file"))
    return Listing(tuple(sorted(paths, key=lambda path: natural(path.as_posix()))), tuple(left_out))


def list_recordings(paths: Sequence[Path]) -> Listing:
    """List these files, and the audio files in these folders."""
    found, left_out = list[Path](), list[LeftOut]()
    for path in paths:
        listing = list_folder(path) if os.path.isdir(path) else Listing((path,))  # noqa: PTH112
        found += listing.paths
        left_out += listing.left_out
    if not found:
        raise InputError(f"There are no recordings in {paths[0]}. Choose audio files, or the folder that holds them.")
    return Listing(tuple(found), tuple(left_out))


def natural(text: str) -> list[tuple[int, str]]:
    """Return a sorting key that puts take2 before take10."""
    return [(len(part), part) if index % 2 else (0, part) for index, part in enumerate(re.split(r"(\d+)", text))]


def _entries(parent: Path, most: int, top: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(parent) as scan:
            entries = list(islice(scan, most + 1))
    except OSError as error:
        raise InputError(f"{parent} cannot be read: {error.strerror}. Check its permissions.") from None
    if len(entries) > most:
        raise InputError(f"{top} holds over {_MAX_ENTRIES:,} files. Choose the folder of the recordings alone.")
    return sorted(entries, key=lambda entry: natural(entry.name))


def _name(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix()
