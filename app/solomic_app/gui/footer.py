"""The window's messages and findings. They lie over the footer, so that no page moves when one comes or goes."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QMenu, QWidget

from solomic.results.findings import Disagreement, Finding
from solomic_app.gui.session import Session
from solomic_app.gui.theme import Tone
from solomic_app.gui.widgets import GAP, Notice, button, column, link, row

_FADING_MS = 8000


class Banner(Notice):
    """The window's one line for messages, which lies over the footer.

    Put `place` in the parent's layout. A message too long for it grows upwards rather than being cut.
    """

    def __init__(self, parent: QWidget) -> None:
        super().__init__()
        self.setParent(parent)
        self.place = QWidget(parent)
        self.place.installEventFilter(self)
        self.line.addWidget(link("✕", self._clear, "Dismiss"))
        self.line.setContentsMargins(GAP, 2, 8, 2)
        self._fading = QTimer(self, singleShot=True, interval=_FADING_MS)
        self._fading.timeout.connect(self._clear)

    def say(self, text: str, tone: Tone = "info") -> None:
        """Show a message. Good news fades, and a problem stays until it is dismissed."""
        super().say(text, tone)
        self._fading.start() if tone in ("info", "good") else self._fading.stop()
        self._fit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Move, QEvent.Type.Resize):
            self._fit()
        return False

    def _clear(self) -> None:
        self.say("")

    def _fit(self) -> None:
        free = self.place.geometry()
        height = max(free.height(), self.heightForWidth(free.width()))
        below = min((height - free.height()) // 2, GAP - 2)
        self.setGeometry(free.x(), free.y() + free.height() + below - height, free.width(), height)
        self.raise_()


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
