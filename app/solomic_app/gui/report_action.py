"""File ▸ Report."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from solomic import Evaluation
from solomic_app.gui.report import Facts, write_report
from solomic_app.gui.saving import ask_where, save_and_say
from solomic_app.gui.session import Session


def save_report(session: Session, parent: QWidget, evaluation: Evaluation | None = None) -> None:
    calibration = session.project
    if path := ask_where(session, parent, "report", ".pdf", "PDF document"):
        session.jobs.start(
            "Writing the report",
            lambda job: Facts.gather(calibration, job.progress),
            lambda facts: save_and_say(session, path, lambda: write_report(facts, path, evaluation)),
        )


def report_action(session: Session, parent: QWidget) -> QAction:
    def refresh() -> None:
        action.setEnabled(session.status is not None and session.status.model == "current")

    action = QAction("Re&port…", parent)
    action.triggered.connect(lambda: save_report(session, parent))
    session.changed.connect(refresh)
    refresh()
    return action
