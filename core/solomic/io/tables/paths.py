"""Finds the audio that a table names or belongs to, though it may have been written on another system."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from solomic.errors import InputError
from solomic.io.audio import SUFFIXES
from solomic.io.joining import JOINT, joined_name
from solomic.io.options import Choice, ImportOptions, Question

_MOST_CHOICES = 7


class FileFinder:
    """Looks up the file names of one table, from the folder that holds it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listings: dict[Path, dict[str, list[Path]]] = {}
        self.moved = False  # whether an absolute path of another machine was found under the folder

    def find(self, name: str) -> tuple[Path, ...]:
        """Return one file, or the several of a name such as 'left.wav + right.wav'."""
        try:
            for names in ([name], name.split(JOINT))[JOINT in name and len(name) > 255 :]:
                if all(found := [self._find(one) for one in names]):
                    return tuple(filter(None, found))
        except (OSError, ValueError) as error:
            raise InputError(f"'{name[:200]}' cannot be looked up ({error}). Check the name.") from None
        raise InputError(f"There is no file '{name}' in {self._folder}. Give paths relative to the manifest.")

    def recording_of(self, labels: Path, hints: Sequence[str], options: ImportOptions) -> str:
        """Name the audio that a label file belongs to: as chosen, as it hints, or else of its own name."""
        if options.audio:
            return joined_name(
                [Path(one).absolute() if Path(one).is_file() else one for one in options.audio.split(JOINT)]
            )
        stems = own_names(labels)
        joined = [joined_name([stem + gap + mark for mark in options.join or ()]) for stem in stems for gap in "_-. "]
        for name in filter(None, [*hints, *(PureWindowsPath(hint).name for hint in hints), *joined, *stems]):
            with suppress(InputError):
                if all(path.suffix.lower() in SUFFIXES for path in self.find(name)):
                    return name if "/" in name else joined_name([path.name for path in self.find(name)])
        beside = sorted({path for paths in self._listing(self._folder).values() for path in paths})
        beside = [path for path in beside if path.suffix.lower() in SUFFIXES]
        choices = [Choice(path.name, "audio", str(path)) for path in [p for p in beside if p.stem in stems] or beside]
        if 1 <= len(choices) <= _MOST_CHOICES:
            raise Question(
                f"{labels.name} has no single audio file with the same name. Which does it belong to?", choices
            )
        raise InputError(
            f"There is no audio file named {stems[0]} beside {labels}. Choose the recording together with it, or "
            "give both one name."
        )

    def _find(self, name: str) -> Path | None:
        for spelling in (name, name.replace("\\", "/")):
            if (path := self._folder / spelling).is_file():
                return path
        written = PureWindowsPath(name)
        if not written.anchor:
            return self._follow(written.parts)
        if (here := Path(name)).is_absolute() and (found := self._follow(here.parts[1:], Path(here.anchor))):
            return found
        # Made elsewhere: the end of the path may still lead from the manifest to the file.
        tails = (self._follow(written.parts[start:]) for start in range(1, len(written.parts)))
        found = next(filter(None, tails), None)
        self.moved |= bool(found)
        return found

    def _follow(self, parts: tuple[str, ...], start: Path | None = None) -> Path | None:
        """Follow a path as Windows and macOS would: whatever the case, and however accents are composed."""
        path = start or self._folder
        for part in parts:
            matches = (
                [path / part] if part == ".." or (path / part).is_dir() else self._listing(path).get(_key(part), [])
            )
            if len(matches) > 1:
                raise InputError(f"'{part}' could be {matches[0].name} or {matches[1].name}. Give the exact name.")
            if not matches:
                return None
            path = matches[0]
        return path if path.is_file() else None

    def _listing(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            for path in sorted(folder.iterdir()) if folder.is_dir() else ():
                for name in {path.name, path.stem if path.suffix.lower() in SUFFIXES else path.name}:
                    listing.setdefault(_key(name), []).append(path)
        return self._listings[folder]


def own_names(labels: Path) -> list[str]:
    """Return what a label file's audio may be called: walk for walk.txt, walk.wav.txt or walk_labels.txt."""
    endings = r"(?i)([-_. ](labels?|turns|annotations?|segments|log)|\.(table|band|birdnet)\..*)$"
    return list(dict.fromkeys([labels.stem, re.sub(endings, "", labels.stem)]))


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
