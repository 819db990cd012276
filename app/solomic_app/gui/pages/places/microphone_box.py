"""The microphone by name. The system's own is chosen, until the user chooses another."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QWidget

from solomic import SolomicError
from solomic.io import parse_channels
from solomic.simulation import LivingRoom
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import (
    ComboBox,
    field_label,
    label,
    link,
    row,
    tooltip,
)

_VIRTUAL = "virtual"


class MicrophoneBox(QWidget):
    """One line in which the microphone and its channels are chosen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.devices, self.channels = ComboBox(), QLineEdit()
        self.devices.setAccessibleName("Microphone")
        self.devices.setPlaceholderText("Looking for one…")
        self.channels.setAccessibleName("The microphone's channels")
        self.channels.setToolTip(tooltip("One channel is enough. For several microphones: 1, 2"))
        self.channels.setFixedWidth(52)
        self._caption, self.rescan = label("channel", "muted"), link("Rescan", session.equipment.scan)
        layout = row(field_label("Microphone"), self.devices, self._caption, self.channels, self.rescan)
        layout.setStretchFactor(self.devices, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.devices.activated.connect(self._apply)
        self.channels.editingFinished.connect(self._apply)

    def refresh(self) -> None:
        session, equipment = self._session, self._session.equipment
        if not equipment.virtual:
            equipment.find_microphone()
        chosen = equipment.preferences
        # Real and simulated takes do not mix, and a temporary project would lose real ones.
        is_simulated = bool(session.temporary or (equipment.virtual and session.project.takes))
        choices: list[tuple[str, object]] = [] if is_simulated else [*equipment.choices("input")]
        if equipment.virtual or not session.project.takes:
            choices.append(("Simulated living room", _VIRTUAL))
        self.devices.offer(choices, _VIRTUAL if equipment.virtual else chosen.input)
        self.devices.setPlaceholderText("Looking for one…" if equipment.connected is None else "Choose…")
        self.channels.setText(", ".join(map(str, chosen.input_channels)))
        inputs = max((one.inputs for one in equipment.connected or () if one.key == chosen.input), default=1)
        for part in (self._caption, self.channels):
            part.setVisible(not equipment.virtual and (inputs > 1 or chosen.input_channels != (1,)))
        self.rescan.setVisible(not is_simulated)

    def _apply(self) -> None:
        equipment, device = self._session.equipment, self.devices.value()
        if device == _VIRTUAL:
            equipment.choose(equipment.preferences, LivingRoom())
            return
        try:
            chosen = replace(equipment.preferences, input=device, input_channels=parse_channels(self.channels.text()))
            if chosen != equipment.preferences or equipment.virtual:
                equipment.choose(chosen)
                chosen.save()
        except SolomicError as error:
            self._session.notify(str(error), "bad")
            self.refresh()
