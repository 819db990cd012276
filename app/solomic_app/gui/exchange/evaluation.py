"""File ▸ Evaluate a test set: choose labelled recordings, and see how the model answers them."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from solomic import Evaluation, evaluate
from solomic.exchange.source import Source
from solomic_app.gui.exchange.source_dialog import SourceDialog
from solomic_app.gui.pages.plot_board import PlotBoard
from solomic_app.gui.plots.truth import picture_of
from solomic_app.gui.report_action import save_report
from solomic_app.gui.saving import ask_where, save_and_say
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import (
    Card,
    ElidedLabel,
    Figure,
    Notice,
    button,
    column,
    fit_on_screen,
    label,
    row,
    scrolling,
)

_MOST_FAILURES = 20


class EvaluationDialog(SourceDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Evaluate a test set", "Evaluate", "Choose labelled recordings")
        self._window = parent
        self.buttons.insertWidget(0, label("The recordings are located, and none is stored.", "muted"))

    def proceed(self, source: Source) -> None:
        session, calibration = self._session, self._session.project

        def show(evaluation: Evaluation) -> None:
            self.accept()
            Results(session, self._window, evaluation).show()

        self._start("Evaluating", lambda job: evaluate(calibration, source, None, self._progress_of(job)), show, True)


class Results(QDialog):
    """It blocks nothing, so that two test sets, or two models, can be seen side by side."""

    def __init__(self, session: Session, parent: QWidget, evaluation: Evaluation) -> None:
        super().__init__(parent)
        self._session, self.evaluation = session, evaluation
        self.setWindowTitle("Test set")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        fit_on_screen(self, 980, 620)
        self.figures = [Figure(caption) for caption, _ in evaluation.headline()]
        for figure, (_, value) in zip(self.figures, evaluation.headline(), strict=True):
            figure.show_value(value)
        self.notice = Notice()
        self.notice.say(
            " ".join(evaluation.details()), "warning" if evaluation.known or evaluation.failures else "info"
        )
        board, (kind, data) = PlotBoard(session), picture_of(evaluation)
        self.plot = kind()
        column(board).addWidget(self.plot)
        board.attend()
        self.plot.plot(data)
        self.export = button("Export CSV…", self._export)
        self.report = button("Report…", partial(save_report, session, self, evaluation), tip="With this test set in it")
        middle = row(board, self._worst(), spacing=12)
        middle.setStretch(0, 5)
        middle.setStretch(1, 3)
        layout = column(self)
        layout.setContentsMargins(20, 16, 20, 16)
        layout.addLayout(row(*self.figures))
        layout.addWidget(self.notice)
        layout.addLayout(middle, 1)
        layout.addLayout(row(self.export, self.report, None, button("Close", self.reject, primary=True)))
        self._digest = session.project.status.digest
        session.opened.connect(self.reject)
        session.changed.connect(self._follow_project)

    def _follow_project(self) -> None:
        """A report must not set this test beside another model."""
        status = self._session.status
        self.report.setEnabled(bool(status and status.model == "current" and status.digest == self._digest))

    def _worst(self) -> Card:
        card, content = Card("The worst files"), QWidget()
        lines, listed = (
            column(content, spacing=2),
            [*self.evaluation.worst(), *self.evaluation.failures[:_MOST_FAILURES]],
        )
        for estimate in listed:
            lines.addWidget(ElidedLabel(estimate.file or ""))
            lines.addWidget(label(self.evaluation.outcome(estimate), "muted", wrap=True))
            lines.addSpacing(6)
        if not listed:
            lines.addWidget(label("Every answer is right.", "muted"))
        lines.addStretch()
        card.body.addWidget(scrolling(content))
        return card

    def _export(self) -> None:
        if path := ask_where(self._session, self, "test set", ".csv", "CSV table"):
            save_and_say(self._session, path, partial(self.evaluation.write_csv, path))
