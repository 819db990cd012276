"""What the user may know of the rig: the arm's length, the microphone's place, and that nothing is behind it."""

from PySide6.QtWidgets import QCheckBox, QLineEdit

from solomic import Geometry, InputError
from solomic.data import has_arm, has_own_origin
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import Card, Notice, label, row, tooltip

_ABOUT_ARM = "From the microphone to the loudspeaker. It helps Solomic to follow echoes and find walls."
_ABOUT_PLACE = "It helps Solomic to follow echoes. On an axis that the plan lacks, measure from the loudspeaker."
_ABOUT_MIRROR = "Microphones in a line hear front and back alike. Tick this to always get the side that you calibrated."


class GeometryCard(Card):
    """Edits the project's `Geometry`. An empty entry means that nothing is known."""

    def __init__(self, session: Session) -> None:
        super().__init__("Geometry (optional)")
        self._session = session
        self._shown: Geometry | None = None
        self.arm, self.microphone = (
            self._entry("Arm length", "unknown"),
            [self._entry(f"Microphone {name}", name) for name in "xyz"],
        )
        self._caption, self._hint, self.problem = label(), label(role="muted", wrap=True), Notice()
        self.body.addLayout(row(self._caption, self.arm, *self.microphone, label("m"), None))
        self.body.addWidget(self._hint)
        self.nothing_behind = QCheckBox("Nothing is behind the microphones")
        self.nothing_behind.setToolTip(tooltip(_ABOUT_MIRROR))
        self.nothing_behind.clicked.connect(self._save)
        self.body.addWidget(self.nothing_behind)
        self.body.addWidget(self.problem)

    def _entry(self, name: str, placeholder: str) -> QLineEdit:
        entry = QLineEdit(placeholderText=placeholder)
        entry.setAccessibleName(f"{name} in metres")
        entry.setMaximumWidth(90)
        entry.editingFinished.connect(self._save)
        return entry

    def reset(self) -> None:
        self._shown = None

    def refresh(self) -> None:
        status = self._session.status
        is_arm = bool(status and has_arm(status.contents.space))
        self.setVisible(bool(status and (is_arm or has_own_origin(status.contents.space))))
        if status:
            takes, chosen = status.usable, self._session.equipment.preferences
            microphones = takes[0].channels if takes else len(chosen.input_channels)
            self.nothing_behind.setVisible(is_arm and (microphones > 1 or status.contents.geometry.nothing_behind))
        if not status or status.contents.geometry == self._shown or self._session.is_saving:
            return
        self._shown = geometry = status.contents.geometry
        self.nothing_behind.setChecked(geometry.nothing_behind)
        self._caption.setText("Arm length" if is_arm else "Microphone at")
        self._hint.setText(_ABOUT_ARM if is_arm else _ABOUT_PLACE)
        values = (geometry.arm_m, *(geometry.microphone_m or (None,) * 3))
        for entry, value in zip((self.arm, *self.microphone), values, strict=True):
            entry.setText("" if value is None else f"{value:z.10g}")
            entry.setVisible(is_arm == (entry is self.arm))
        self.problem.say("")

    def _save(self) -> None:
        try:
            arm, x, y, z = map(_number, (self.arm, *self.microphone))
            place = None if x is None or y is None or z is None else (x, y, z)
            geometry = Geometry(arm, place, self.nothing_behind.isChecked())
        except InputError as error:
            self.problem.say(str(error), "bad")
            return
        if geometry.microphone_m is None and {x, y, z} != {None}:
            self.problem.say("Enter x, y and z, or leave all three empty. Until then nothing is saved.", "warning")
            return
        self.problem.say("")
        if geometry != self._shown and self._session.writable:
            self._shown = geometry
            self._session.edit(lambda calibration: calibration.set_geometry(geometry))


def _number(entry: QLineEdit) -> float | None:
    text = entry.text().strip().removesuffix("m").replace(",", ".").replace("−", "-")
    try:
        return float(text) if text else None
    except ValueError:
        raise InputError(f'"{entry.text()}" is not a length. Write metres, as in 1.5.') from None
