"""The verdict on the model, with the figures behind it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from solomic import Grade
from solomic.results import judge
from solomic.showing import counted
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import Metrics, label, restyle, row, tooltip
from solomic_app.gui.wording import TONES


class VerdictCard(QFrame):
    """Shows the model's grade, the reason for it and the main figures. A remedy's button may join it in `line`."""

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

    def refresh(self) -> None:
        session, model = self._session, self._session.current_model
        verdict = (session.audit.verdict or judge(model)) if model else None
        tone = TONES[verdict.grade] if verdict else ""
        self.grade.setText(verdict.grade.title if verdict else "")
        self.grade.setVisible(verdict is not None)
        for part in (self, self.grade):
            restyle(part, "tone", tone)
        restyle(self, "notice", bool(verdict and verdict.grade in (Grade.COARSE, Grade.NOT_USABLE)))
        self.metrics.show_values(session.model.headline() if session.model else ())
        self.metrics.setEnabled(model is not None)
        self.metrics.setToolTip(tooltip(" ".join(model.figures()) if model else ""))
        self.sentence.setText(self._sentence())

    def _sentence(self) -> str:
        session, status = self._session, self._session.project.status
        takes = f"{counted(len(status.usable), 'take')} at {status.coverage}"
        if session.training:
            return f"Training on {takes}…"
        if status.model == "none":
            return f"Ready to train on {takes}."
        if status.model == "stale":
            return "Out of date: the takes have changed since this model was trained."
        if not (session.current_model and session.audit.verdict):
            return "Checking the takes…"
        return " ".join([session.audit.verdict.reason, *session.current_model.remarks])
