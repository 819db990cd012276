"""The question before a temporary project's takes are deleted."""

from PySide6.QtWidgets import QMessageBox, QWidget

from solomic import SolomicError, export_copy
from solomic.exchange.source import counted
from solomic_app.gui import memory
from solomic_app.gui.saving import ask_new_path
from solomic_app.gui.session import Session

_Button = QMessageBox.StandardButton


def may_discard(session: Session, parent: QWidget) -> bool:
    """Whether the open project may be closed: it is on disk for good, is empty, was saved now, or is not wanted."""
    if not session.temporary or not session.calibration or not session.calibration.takes:
        return True
    calibration = session.calibration
    work = counted(len(calibration.takes), "take") + (" and its model" if calibration.status.model != "none" else "")
    answer = QMessageBox.question(
        parent,
        "Keep this project?",
        f"The virtual room's project is temporary. Unless you save it, its {work} will be deleted.",
        _Button.Save | _Button.Discard | _Button.Cancel,
        _Button.Save,
    )
    if answer != _Button.Save:
        return answer == _Button.Discard
    path = ask_new_path(parent, "virtual-room")
    if not path:
        return False
    try:
        export_copy(calibration, path)
    except SolomicError as error:
        session.notify(str(error), "bad")
        return False
    memory.remember_project(path)
    return True
