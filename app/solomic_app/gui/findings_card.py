"""The card in the footer that shows a doubtful label or batch, with its remedy."""

from collections.abc import Sequence

from PySide6.QtWidgets import QMenu, QWidget

from solomic.results import Disagreement, Finding
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import GAP, Notice, button, column, row


class FindingsCard(QWidget):
    """Shows the audit's findings one at a time, each with the button that mends it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._index, self._wanted = 0, False
        self.notice = Notice()
        self.next = button("", self._next, tip="Show the next finding")
        self.correct = button("Correct", self._remedy)
        more = button("More")
        more.setProperty("menu", True)
        more.setMenu(menu := QMenu(more))
        menu.addAction("Play", self._play)
        self.keep = menu.addAction("Keep the label", lambda: session.audit.dismiss(self._finding))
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
    def _all(self) -> list[Disagreement | Finding]:
        return [*self._session.audit.disagreements, *self._session.audit.findings]

    @property
    def _finding(self) -> Disagreement | Finding:
        return self._all[self._index % len(self._all)]

    def _refresh(self) -> None:
        number = len(self._all)
        if number:
            finding = self._finding
            self.notice.say(finding.symptom if isinstance(finding, Disagreement) else finding.message, "warning")
            self.next.setText(f"{self._index % number + 1} of {number} ›")
            self.correct.setText(_remedy_text(finding))
            self.keep.setText("Keep the label" if isinstance(finding, Finding) else "Keep the batch")
        self.setVisible(self._wanted and number > 0)
        self.next.setVisible(number > 1)
        self.correct_all.setVisible(len(self._session.audit.findings) > 1)
        for part in (self.correct, self.correct_all):
            part.setEnabled(self._session.writable)

    def _remedy(self) -> None:
        finding, session = self._finding, self._session
        if isinstance(finding, Finding):
            self._correct([finding])
        else:
            said = f"Batch {finding.batch} is excluded. Edit ▸ Undo takes it back."
            session.edit_and_say(lambda project: project.exclude_batch(finding.batch), said)

    def _correct(self, findings: Sequence[Finding]) -> None:
        session, said = self._session, "Corrected. Edit ▸ Undo takes it back."
        session.edit_and_say(lambda calibration: calibration.correct(*findings), said)

    def _next(self) -> None:
        self._index += 1
        self._session.select(self._finding.take_ids)
        self._refresh()

    def _play(self) -> None:
        self._session.select(self._finding.take_ids)
        self._session.play(self._finding.take_ids[0])


def _remedy_text(finding: Disagreement | Finding) -> str:
    if isinstance(finding, Disagreement):
        return f"Exclude batch {finding.batch}"
    return "Correct" if finding.positions else "Move it" if finding.place else "Exclude it"
