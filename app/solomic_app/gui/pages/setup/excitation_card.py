"""What the loudspeaker plays."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog

from solomic.capture import LOUDEST_DB, QUIETEST_DB, Excitation
from solomic_app.gui import memory
from solomic_app.gui.widgets import Card, ComboBox, ElidedLabel, NumberBox, button, field_label, form, label, row

_KINDS = {"white": "White noise", "pink": "Pink noise", "file": "A file", "external": "External source"}


class ExcitationCard(Card):
    """Chooses the excitation signal and its level."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__("Excitation")
        self._file = ""
        self.kind = ComboBox()
        self.kind.setAccessibleName("Sound")
        self.level = NumberBox(Excitation.level_db, QUIETEST_DB, LOUDEST_DB, "dBFS", decimals=1)
        self.level.setKeyboardTracking(False)  # or "-2" would be set on the way to "-26"
        self.level.setAccessibleName("Level")
        self.file_name = ElidedLabel(role="muted")
        self.external = label("Solomic plays nothing. Keep your source sounding steadily.", "muted", wrap=True)
        self._fields = form()
        self._file_row = row(button("Choose…", self._choose_file), self.file_name)
        self._file_row.setStretchFactor(self.file_name, 1)
        self._fields.addRow(field_label("Sound"), row(self.kind, None))
        self._fields.addRow(field_label("File"), self._file_row)
        self._fields.addRow(field_label("Level"), row(self.level, None))
        self.body.addLayout(self._fields)
        self.body.addWidget(self.external)
        self.kind.currentIndexChanged.connect(self._kind_chosen)
        self.level.valueChanged.connect(self.edited)

    def read(self) -> Excitation:
        return Excitation(self.kind.value(), self.level.value(), self._file)

    def show_excitation(self, excitation: Excitation) -> None:
        self._file = excitation.file
        self.kind.offer([(text, kind) for kind, text in _KINDS.items()], excitation.kind)
        self.level.set_silently(excitation.level_db)
        self.file_name.setText(Path(excitation.file).name)
        self._fields.setRowVisible(1, excitation.kind == "file")
        self._fields.setRowVisible(2, excitation.kind != "external")
        self.external.setVisible(excitation.kind == "external")

    def _kind_chosen(self) -> None:
        self._choose_file() if self.kind.value() == "file" and not self._file else self.edited.emit()

    def _choose_file(self) -> None:
        chosen, _ = QFileDialog.getOpenFileName(self, "The sound to play", self._file or str(memory.usual_folder()))
        if chosen:
            self._file = chosen
            memory.remember_folder(Path(chosen).parent)
        self.edited.emit()
