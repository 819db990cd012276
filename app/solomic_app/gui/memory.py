"""What the window remembers between starts: its size, its theme and the recent projects."""

from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings

from solomic.capture.preferences import settings_folder
from solomic_app.gui.theme import Choice

_MOST_RECENT = 8


def settings() -> QSettings:
    return QSettings(str(settings_folder() / "window.ini"), QSettings.Format.IniFormat)


def recent_projects() -> list[Path]:
    stored = settings().value("recent", [], list)
    return [Path(name) for name in stored] if isinstance(stored, list) else []


def remember_project(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *recent_projects()])
    settings().setValue("recent", [str(known) for known in paths][:_MOST_RECENT])


def usual_folder() -> Path:
    """Where file dialogs start."""
    return next((path.parent for path in recent_projects()), platformdirs.user_documents_path())


def theme_choice() -> Choice:
    stored = settings().value("theme")
    return stored if stored in ("light", "dark") else "system"
