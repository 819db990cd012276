"""What the window remembers between starts: its size, its theme, the recent projects and the last folder."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings

from solomic.capture import settings_folder
from solomic_app.gui.theme import ThemeChoice

_MOST_RECENT = 8


def settings() -> QSettings:
    """Open the window's own settings file."""
    return QSettings(str(settings_folder() / "window.ini"), QSettings.Format.IniFormat)


def recent_projects() -> list[Path]:
    """List the projects that were opened last, the latest first."""
    stored = settings().value("recent", [], list)
    return [Path(name) for name in stored] if isinstance(stored, list) else []


def remember_project(path: Path) -> None:
    """Put a project at the top of the recent ones, and remember its folder."""
    paths = dict.fromkeys([Path(os.path.realpath(path)), *recent_projects()])
    settings().setValue("recent", [str(known) for known in paths][:_MOST_RECENT])
    remember_folder(path.parent)


def remember_folder(folder: Path) -> None:
    """Make this the folder in which file dialogs start."""
    settings().setValue("folder", os.path.realpath(folder))


def usual_folder() -> Path:
    """Where file dialogs start: where the user last saved or opened something, else the working folder."""
    stored = settings().value("folder")
    return Path(stored) if isinstance(stored, str) and Path(stored).is_dir() else Path.cwd()


def theme_choice() -> ThemeChoice:
    """Read whether the user chose the light theme, the dark one, or the system's."""
    stored = settings().value("theme")
    return stored if stored in ("light", "dark") else "system"
