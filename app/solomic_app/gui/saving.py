"""Asking where a figure, a table or the report should go."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from solomic import SolomicError
from solomic_app.gui.session import Session


def ask_where(session: Session, parent: QWidget, what: str, suffix: str, kind: str) -> Path | None:
    """Beside the project unless the user says otherwise. The dialog asks before it gives a file that exists."""
    project = session.project.path
    dialog = QFileDialog(parent, f"Save {what}", str(project.parent), f"{kind} (*{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix[1:])
    dialog.selectFile(f"{project.stem}-{what.replace(' ', '-')}{suffix}")
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if chosen and chosen.suffix.lower() != suffix:
        session.notify(f"Nothing was saved: the name must end in {suffix}, and {chosen.name} does not.", "warning")
        return None
    return chosen


def save_and_say(session: Session, path: Path, write: Callable[[], object]) -> None:
    try:
        write()
    except SolomicError as error:
        session.notify(str(error), "bad")
    else:
        session.notify(f"Saved {path}.", "good")
