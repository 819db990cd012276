"""What the window remembers between starts: its size, its theme, the recent projects and the last folder."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings

from solomic.capture import settings_folder
from solomic_app.gui.theme import Choice

_MOST_RECENT = 8


def settings() -> QSettings:
    return QSettings(str(settings_folder() / "window.ini"), QSettings.Format.IniFormat)


def recent_projects() -> list[Path]:
    stored = settings().value("recent", [], list)
    return [Path(name) for name in stored] if isinstance(stored, list) else []


def remember_project(path: Path) -> None:
    paths = dict.fromkeys([Path(os.path.realpath(path)), *recent_projects()])
    settings().setValue("recent", [str(known) for known in paths][:_MOST_RECENT])
    remember_folder(path.parent)


def remember_folder(folder: Path) -> None:
    settings().setValue("folder", os.path.realpath(folder))


def usual_folder() -> Path:
    """Where file dialogs start: where the user last saved or opened something, else the working folder."""
    stored = settings().value("folder")
    return Path(stored) if isinstance(stored, str) and Path(stored).is_dir() else Path.cwd()


def theme_choice() -> Choice:
    stored = settings().value("theme")
    return stored if stored in ("light", "dark") else "system"
