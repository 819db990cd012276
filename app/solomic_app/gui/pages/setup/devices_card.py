"""The microphone and the loudspeaker, by name."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from solomic.capture import Preferences
from solomic.io import parse_channels
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import (
    Card,
    ComboBox,
    Notice,
    NumberBox,
    button,
    column,
    field_label,
    form,
    label,
    row,
    tooltip,
)

_RATES = (16_000, 32_000, 44_100, 48_000, 88_200, 96_000, 192_000)


class DevicesCard(Card):
    """Chooses the sound card or the virtual room, the devices, their channels and the sample rate."""

    edited = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__("Devices")
        self._session = session
        self.rooms = ComboBox()
        self.rooms.setAccessibleName("Sound card or virtual room")
        self.rescan = button("Rescan", session.equipment.scan, tip="Look for devices again")
        self.input, self.output, self.rate = ComboBox(), ComboBox(), ComboBox()
        self.input_channels = QLineEdit()
        self.input_channels.setToolTip(tooltip("One channel is enough. For several microphones: 1, 2"))
        self.output_channel = NumberBox(1, 1, 256, decimals=0)
        self.output_channel.setKeyboardTracking(False)
        self.output_channel.setToolTip(tooltip("The other outputs stay silent."))
        self.problem = Notice()
        self.virtual_room = label(role="muted", wrap=True)

        self._fields = QWidget()
        fields = form()
        column(self._fields).addLayout(fields)
        for title, device, channel in (
            ("Microphone", self.input, self.input_channels),
            ("Loudspeaker", self.output, self.output_channel),
        ):
            channel.setFixedWidth(62)
            channel.setAccessibleName(f"{title} channel")
            device.setAccessibleName(title)
            device.setPlaceholderText("Choose…")
            line = row(device, label("channel", "muted"), channel)
            line.setStretchFactor(device, 1)
            fields.addRow(field_label(title), line)
        fields.addRow(field_label("Sample rate"), row(self.rate, None))
        self.rate.setAccessibleName("Sample rate")
        self.header.addWidget(self.rooms)
        self.header.addWidget(self.rescan)
        for part in (self._fields, self.virtual_room, self.problem):
            self.body.addWidget(part)
        for box in (self.input, self.output, self.rate):
            box.currentIndexChanged.connect(self.edited)
        self.input_channels.editingFinished.connect(self.edited)
        self.output_channel.valueChanged.connect(self.edited)

    def read(self, preferences: Preferences) -> Preferences:
        return replace(
            preferences,
            input=self.input.value(),
            output=self.output.value(),
            input_channels=parse_channels(self.input_channels.text()),
            output_channel=int(self.output_channel.value()),
            rate=self.rate.value(),
        )

    def refresh(self) -> None:
        session, equipment, chosen = self._session, self._session.equipment, self._session.equipment.preferences
        self.rooms.offer([("Sound card", False), ("Virtual room", True)], equipment.virtual is not None)
        self.rooms.setVisible(session.project.space.is_room and not session.temporary)
        for part in (self._fields, self.rescan):
            part.setVisible(not equipment.virtual)
        self.virtual_room.setVisible(bool(equipment.virtual))
        if virtual := equipment.virtual:
            self.virtual_room.setText(
                f"The room is {virtual.describe()['Room']}, with a microphone and a loudspeaker on a turntable. "
                "Your sound card is not used."
            )
            self.problem.say("")
            return
        if equipment.connected is None:
            equipment.scan()
        self.input.offer(equipment.choices("input"), chosen.input)
        self.output.offer(equipment.choices("output"), chosen.output)
        problems = dict.fromkeys([equipment.problem("input"), equipment.problem("output")])
        self.problem.say(" ".join(problems).strip(), "warning")
        self.rate.offer([(f"{rate / 1000:g} kHz", rate) for rate in sorted({*_RATES, chosen.rate})], chosen.rate)
        self.input_channels.setText(", ".join(map(str, chosen.input_channels)))
        self.output_channel.set_silently(chosen.output_channel)
