"""The microphone and the loudspeaker, by name."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from solomic import DeviceError, SolomicError
from solomic.capture import devices
from solomic.capture.devices import Device, DeviceName, Direction
from solomic.capture.preferences import Preferences
from solomic.exchange.audio import parse_channels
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
    edited = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__("Devices")
        self._session = session
        self._connected: list[Device] | None = None
        self._scan_error = ""
        self.rooms = ComboBox()
        self.rooms.setAccessibleName("Sound card or virtual room")
        self.rescan = button("Rescan", self.scan, tip="Look for devices again")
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
        session.opened.connect(lambda: self.rescan.setEnabled(True))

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
        session, chosen = self._session, self._session.equipment.preferences
        self.rooms.offer([("Sound card", False), ("Virtual room", True)], session.equipment.virtual is not None)
        has_room = session.has_places or bool(session.calibration and session.calibration.space.is_room)
        self.rooms.setVisible(has_room and not session.temporary)
        for part in (self._fields, self.rescan):
            part.setVisible(not session.equipment.virtual)
        self.virtual_room.setVisible(bool(session.equipment.virtual))
        if virtual := session.equipment.virtual:
            source = "A talker" if session.has_places else "A loudspeaker on a turntable"
            self.virtual_room.setText(
                f"The room is {virtual.describe()['Room']}. {source} and a microphone are "
                "simulated with it. Nothing is played or recorded through your sound card."
            )
            self.problem.say("")
            return
        if self._connected is None and self.rescan.isEnabled() and not session.equipment.is_held:
            self.scan()
        missing = [self._offer(self.input, chosen.input, "input"), self._offer(self.output, chosen.output, "output")]
        if session.has_places:  # They need no loudspeaker.
            missing[1] = ""
        self.problem.say(self._scan_error or " ".join(filter(None, missing)), "warning")
        lacking = any(problem and name for problem, name in zip(missing, (chosen.input, chosen.output), strict=True))
        session.equipment.device_is_missing = lacking
        self.rate.offer([(f"{rate / 1000:g} kHz", rate) for rate in sorted({*_RATES, chosen.rate})], chosen.rate)
        self.input_channels.setText(", ".join(map(str, chosen.input_channels)))
        self.output_channel.set_silently(chosen.output_channel)

    def _offer(self, box: ComboBox, chosen: DeviceName | None, direction: Direction) -> str:
        """A chosen device that is missing stays chosen. Gives what is wrong with it."""
        offered = [device for device in self._connected or () if device.channels(direction)]
        if direction == "output" and (source := self.input.value()):  # One of another host API cannot play beside it.
            offered = [device for device in offered if device.host_api == source.host_api] or offered
        choices = {device.key: device.label for device in offered}
        problem = "" if choices or self._connected is None else f"No {direction} was found. Connect one, then Rescan."
        if chosen:
            try:
                choices.pop(devices.find(self._connected or (), chosen, direction).key, None)
            except DeviceError as error:
                problem = "" if self._connected is None else str(error)
            choices[chosen] = chosen.label + (" (missing)" if problem else "")
        box.offer(sorted(((text, name) for name, text in choices.items()), key=lambda choice: choice[0]), chosen)
        return problem

    def scan(self) -> None:
        def found(connected: list[Device], error: str = "") -> None:
            self._connected, self._scan_error = connected, error

        def failed(error: SolomicError) -> None:
            found([], str(error))

        def finished() -> None:
            self.rescan.setEnabled(True)
            self.refresh()  # first, so that the step list hears of a missing device
            self._session.equipment.changed.emit()

        # In turn with the level meter, since a device that is open is missing from some scans.
        job = self._session.equipment.with_sound("Scanning", lambda job: devices.scan(), found, failed, finished)
        self.rescan.setEnabled(job is None)
