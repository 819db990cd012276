"""The dialog for describing the room, the operator and the equipment in the report."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from solomic import describe, description
from solomic.describing import LONGEST_TEXT
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import GAP, Dialog, Notice, button, column, form, label, row

_HINTS = {
    "room": "Its name, size and furniture, and where the microphone stands",
    "operator": "Who made the calibration",
    "equipment": "The microphone, the loudspeaker, the interface and their settings",
}


class DescriptionDialog(Dialog):
    """Edits the three texts that a project keeps for its report."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Describe the calibration")
        self._session = session
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(560, 380)
        self.entries = {subject: QPlainTextEdit() for subject in _HINTS}
        self.problem, self.save = Notice(), button("Save", self._save, primary=True)
        entries = form()
        for subject, text in description(session.open_calibration).items():
            entry = self.entries[subject]
            entry.setPlainText(text)
            entry.setPlaceholderText(_HINTS[subject])
            entry.setTabChangesFocus(True)
            entry.textChanged.connect(self._check_length)
            entries.addRow(subject.capitalize(), entry)
        self.entries["operator"].setMaximumHeight(52)
        layout = column(self)
        layout.setContentsMargins(16, 16, 16, GAP)
        layout.addWidget(label("These texts are kept in the project, and printed in its report.", "muted"))
        layout.addLayout(entries)
        layout.addWidget(self.problem)
        layout.addLayout(row(None, button("Cancel", self.reject), self.save))
        session.opened.connect(self.reject)

    def _check_length(self) -> None:
        fits = all(len(entry.toPlainText()) <= LONGEST_TEXT for entry in self.entries.values())
        self.problem.say("" if fits else f"Keep each text to {LONGEST_TEXT:,} characters.", "bad")
        self.save.setEnabled(fits)

    def _save(self) -> None:
        texts = {subject: entry.toPlainText() for subject, entry in self.entries.items()}
        self._session.edit(lambda calibration: describe(calibration, **texts))
        self.accept()
