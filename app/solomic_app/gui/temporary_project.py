"""Saving a temporary project, such as the virtual room's, which is otherwise deleted at exit."""

from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from solomic import Calibration, SolomicError, export_copy
from solomic.showing import counted
from solomic_app.gui.file_dialogs import ask_new_path
from solomic_app.gui.session import Session

_Button = QMessageBox.StandardButton


def save(session: Session, parent: QWidget) -> None:
    """Ask where to keep a temporary project, and go on working there. Any other project is saved already."""
    if not session.temporary:
        said = "Every change is saved as it is made" if session.writable else "Nothing can change"
        session.notify(f"{said} in {session.project.path}.", "good")
    elif not session.equipment.refuse_if_held() and (path := _ask_path(session, parent)):
        if session.training:  # The model belongs in the saved project.
            session.jobs.start("Saving", lambda job: None, lambda _: _move_to(path, session), after=session.training)
        else:
            _move_to(path, session)


def may_discard(session: Session, parent: QWidget) -> bool:
    """Say whether the open project may be closed, after offering to save it if work would be lost."""
    status = session.status
    if not (session.temporary and status and (status.contents.takes or session.project.undo_name or session.is_saving)):
        return True
    takes = status.contents.takes
    work = counted(len(takes), "take") + " and its model" * (status.model != "none") if takes else "plan"
    answer = QMessageBox.question(
        parent,
        "Keep this project?",
        f"This project is temporary. Unless you save it, its {work} will be deleted.",
        _Button.Save | _Button.Discard | _Button.Cancel,
        _Button.Save,
    )
    if answer != _Button.Save:
        return answer == _Button.Discard
    path = _ask_path(session, parent)
    return path is not None and _move_to(path, session)


def _ask_path(session: Session, parent: QWidget) -> Path | None:
    return ask_new_path(parent, session.project.path.stem, "Save the project")


def _move_to(path: Path, session: Session) -> bool:
    """Copy the project and open the copy in its place. This blocks, so that no edit can fall between the two."""
    was_listening = session.listening.is_wanted
    session.finish_writing()
    try:
        export_copy(session.open_calibration, path)
        session.continue_in(Calibration.open(path))
    except SolomicError as error:
        session.notify(str(error), "bad")
        return False
    if was_listening:
        session.listening_requested.emit()
    session.notify(f"Saved as {path}. From now on, every change is saved there.", "good")
    return True
