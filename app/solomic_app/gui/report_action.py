"""File ▸ Report."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from solomic_app.gui.report import Facts, write_report
from solomic_app.gui.saving import ask_where, save_and_say
from solomic_app.gui.session import Session


def report_action(session: Session, parent: QWidget) -> QAction:
    def report() -> None:
        calibration = session.project
        if path := ask_where(session, parent, "report", ".pdf", "PDF document"):
            session.jobs.start(
                "Writing the report",
                lambda job: Facts.gather(calibration, job.progress),
                lambda facts: save_and_say(session, path, lambda: write_report(facts, path)),
            )

    def refresh() -> None:
        action.setEnabled(session.status is not None and session.status.model == "current")

    action = QAction("Re&port…", parent)
    action.triggered.connect(report)
    session.changed.connect(refresh)
    refresh()
    return action
