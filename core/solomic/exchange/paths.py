"""Finds the files that a manifest names, though it may have been written on another system."""

import unicodedata
from pathlib import Path, PureWindowsPath

from solomic.errors import InputError
from solomic.exchange.audio import SUFFIXES


class FileFinder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listings: dict[Path, dict[str, list[Path]]] = {}
        self.moved = False  # whether an absolute path of another machine was found under the folder

    def find(self, name: str) -> Path:
        try:
            if found := self._find(name):
                return found
        except (OSError, ValueError) as error:
            raise InputError(f"'{name[:200]}' cannot be looked up ({error}). Check the name.") from None
        raise InputError(f"There is no file '{name}' in {self._folder}. Give paths relative to the manifest.")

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
        """As Windows and macOS would: whatever the case, and however accents are composed."""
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


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
