"""The program that moves a motorised turntable, and the limits that protect its cable."""

from dataclasses import asdict

from PySide6.QtCore import QProcess, Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit

from solomic.capture import TurntableSettings
from solomic_app.gui.widgets import Card, ComboBox, Folded, NumberBox, button, field_label, form, label, row, tooltip


class TurntableCard(Card):
    """Edits the `TurntableSettings`."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__("Turntable")
        self.program, self.arguments = QLineEdit(), QLineEdit()
        self.program.setPlaceholderText("none: move by hand")
        self.program.setToolTip(
            tooltip("Your program gets the angle as its last argument, and must exit when the table has arrived.")
        )
        self.arguments.setPlaceholderText("put before the angle")
        self.approach = ComboBox()
        self.numbers = {
            "lowest": NumberBox(0, -3600, 3600, "°"),
            "highest": NumberBox(0, -3600, 3600, "°"),
            "run_up": NumberBox(0, 0, 180, "°"),
            "settle": NumberBox(0, 0, 600, "s"),
            "time_limit": NumberBox(1, 1, 3600, "s"),
        }
        lowest, highest, run_up, settle, time_limit = self.numbers.values()
        first, rest = form(), form()
        first.addRow(field_label("Program"), row(self.program, button("Choose…", self._choose_program)))
        rest.addRow(field_label("Arguments"), self.arguments)
        rest.addRow(field_label("Travel from"), row(lowest, label("to", "muted"), highest, None))
        rest.addRow(field_label("Approach"), row(self.approach, label("run-up", "muted"), run_up, None))
        rest.addRow(field_label("Wait to settle"), row(settle, label("time limit", "muted"), time_limit, None))
        self.details = Folded("Travel limits and timing")
        self.details.body.addLayout(rest)
        self.body.addLayout(first)
        self.body.addWidget(self.details)
        for name, entry in (("Program", self.program), ("Arguments", self.arguments)):
            entry.setAccessibleName(name)
            entry.editingFinished.connect(self.edited)
        for name, box in self.numbers.items():
            box.setAccessibleName(name.replace("_", " "))
            box.setKeyboardTracking(False)
            box.valueChanged.connect(self.edited)
        self.approach.currentIndexChanged.connect(self.edited)

    def read(self) -> TurntableSettings | None:
        if not (program := self.program.text().strip()):
            return None
        arguments = tuple(QProcess.splitCommand(self.arguments.text()))
        numbers = {name: box.value() for name, box in self.numbers.items()}
        return TurntableSettings(program, arguments, approach=self.approach.value(), **numbers)

    def show_settings(self, settings: TurntableSettings | None) -> None:
        values = asdict(settings or TurntableSettings("none"))
        self.program.setText(settings.program if settings else "")
        self.arguments.setText(" ".join(map(_quoted, values["arguments"])))
        self.approach.offer([(way, way) for way in ("increasing", "decreasing")], values["approach"])
        for name, box in self.numbers.items():
            box.set_silently(values[name])
        self.details.setEnabled(settings is not None)

    def _choose_program(self) -> None:
        chosen, _ = QFileDialog.getOpenFileName(self, "The program that moves the turntable", self.program.text())
        if chosen:
            self.program.setText(chosen)
            self.details.toggle.setChecked(True)
            self.edited.emit()


def _quoted(argument: str) -> str:
    """Quote an argument so that `QProcess.splitCommand` reads it back."""
    escaped = argument.replace('"', '"""')
    return f'"{escaped}"' if any(letter.isspace() for letter in argument) else escaped
