"""The takes whose sound contradicts their label, each with its correction."""

from collections.abc import Sequence

from PySide6.QtWidgets import QMenu, QWidget

from solomic.method.audit import Finding
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import GAP, Notice, button, column, row


class FindingsCard(QWidget):
    """Shows one finding at a time. It lies in the window's footer, so that no page moves when it comes."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._index, self._wanted = 0, False
        self.notice = Notice()
        self.next = button("", self._next, tip="Show the next doubtful label")
        self.correct = button("Correct", lambda: self._correct([self._finding]))
        more = button("More")
        more.setProperty("menu", True)
        more.setMenu(menu := QMenu(more))
        menu.addAction("Listen", self._listen)
        menu.addAction("Keep the label", lambda: session.audit.dismiss(self._finding))
        self.correct_all = menu.addAction("Correct all", lambda: self._correct(session.audit.findings))
        self.notice.line.addLayout(row(self.next, more, self.correct, spacing=4))
        self.notice.line.setContentsMargins(GAP, 0, 0, 0)
        column(self).addWidget(self.notice)
        session.changed.connect(self._refresh)
        self._refresh()

    def set_wanted(self, wanted: bool) -> None:
        self._wanted = wanted
        self._refresh()

    @property
    def _finding(self) -> Finding:
        return self._session.audit.findings[self._index % len(self._session.audit.findings)]

    def _refresh(self) -> None:
        number = len(self._session.audit.findings)
        if number:
            self.notice.say(self._finding.message, "warning")
            self.next.setText(f"{self._index % number + 1} of {number} ›")
        self.setVisible(self._wanted and number > 0)
        for part in (self.next, self.correct_all):
            part.setVisible(number > 1)
        for part in (self.correct, self.correct_all):
            part.setEnabled(self._session.writable)

    def _correct(self, findings: Sequence[Finding]) -> None:
        """As one act that can be undone."""
        labels = {n: label for found in findings for n, label in zip(found.take_ids, found.positions, strict=True)}
        said = "Corrected. Train again to use the new labels; Edit ▸ Undo takes them back."
        self._session.edit(lambda calibration: calibration.relabel(labels), lambda: self._session.notify(said, "good"))

    def _next(self) -> None:
        self._index += 1
        self._session.select(self._finding.take_ids)
        self._refresh()

    def _listen(self) -> None:
        self._session.select(self._finding.take_ids)
        self._session.equipment.play(self._session.project, self._session.project.take(self._finding.take_ids[0]))
