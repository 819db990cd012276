"""The verdict on the model, with the figures behind it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from solomic import Grade, Model, Verdict
from solomic.messages import HELD_OUT_ERROR
from solomic.results import judge
from solomic.showing import counted
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import Metrics, label, restyle, row, tooltip
from solomic_app.gui.wording import TONES


class VerdictCard(QFrame):
    """Shows the model's grade, the reason for it and the main figures.

    A page adds to `line`: a remedy's button, or for positions the held-out error of each model.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setProperty("card", True)
        self.grade, self.sentence, self.metrics = label(role="metric"), label(wrap=True), Metrics()
        self.grade.setAccessibleName("Verdict")
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.line = row(self.grade, self.sentence, self.metrics, spacing=20)
        self.line.setStretchFactor(self.sentence, 1)
        self.line.setContentsMargins(16, 6, 16, 6)
        self.setLayout(self.line)
        self.setMinimumHeight(4 * self.sentence.fontMetrics().lineSpacing() + 8)  # so that the plots stay put

    def refresh(self, preview: Model | None = None) -> None:
        """Show the session's model, or the `preview` of one that would answer in its place."""
        session, audit = self._session, self._session.audit
        model, verdict = session.current_model and (preview or session.current_model), None
        if model:  # Until the check has ended, the labels that training doubted count.
            verdict = judge(model, audit.findings if audit.verdict else model.findings, audit.disagreements)
        tone = TONES[verdict.grade] if verdict else ""
        self.grade.setText(verdict.grade.title if verdict else "")
        self.grade.setVisible(verdict is not None)
        for part in (self, self.grade):
            restyle(part, "tone", tone)
        restyle(self, "notice", bool(verdict and verdict.grade in (Grade.COARSE, Grade.NOT_USABLE)))
        figures = shown.headline() if (shown := model or session.model) else ()
        self.metrics.show_values(figure for figure in figures if figure[0] != HELD_OUT_ERROR)
        self.metrics.setEnabled(model is not None)
        self.metrics.setToolTip(tooltip(" ".join(model.figures()) if model else ""))
        self.sentence.setText(self._sentence(verdict, preview is not None))

    def _sentence(self, verdict: Verdict | None, is_preview: bool) -> str:
        session, status = self._session, self._session.project.status
        takes = f"{counted(len(status.usable), 'take')} at {status.coverage}"
        if session.training:
            return f"Training on {takes}…"
        if status.model == "none":
            return f"Ready to train on {takes}."
        if status.model == "stale":
            return "Out of date: the takes have changed since this model was trained."
        if not (verdict and session.current_model and session.audit.verdict):
            return "Checking the takes…"
        return " ".join(["Preview: " * is_preview + verdict.reason, *session.current_model.remarks])
