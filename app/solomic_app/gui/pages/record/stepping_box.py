"""How a run gets from one position to the next."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from solomic import Calibration, InputError
from solomic.capture import LONGEST_PASS_SECONDS, SHORTEST_PASS_SECONDS, Rig, Stepping, straight_line
from solomic_app.gui import memory
from solomic_app.gui.widgets import ComboBox, NumberBox, column, form, label, tooltip

_DEFAULT_SECONDS = {"wait": 8.0, "delay": 10.0, "continuous": 60.0}


class SteppingBox(QWidget):
    """The entries that make a `Stepping`: by key, timer or turntable, with stops or in motion."""

    changed = Signal()

    def __init__(self, offers_motion: bool) -> None:
        super().__init__()
        self._offered: tuple[bool, bool] | None = None
        self._is_virtual = False
        self.mode = ComboBox()
        self.wait, self.delay = self._seconds_box("wait"), self._seconds_box("delay")
        self.wait.setToolTip(tooltip("Time to move the source and step back"))
        self.delay.setToolTip(tooltip("Time to leave the room"))
        self._offers_motion, self._is_in_line = offers_motion, False
        self.moving = QCheckBox("In motion")
        self.moving.setToolTip(tooltip("Record while the source moves slowly along the plan, without stopping"))
        self.pass_seconds = self._seconds_box("continuous", SHORTEST_PASS_SECONDS, LONGEST_PASS_SECONDS)
        self.pass_seconds.setToolTip(tooltip("From one end of the plan to the other. About 3 cm a second is good."))
        self.marks = NumberBox(0, 0, 360, decimals=2)
        self.marks.setSpecialValueText("automatic")
        self.marks.setToolTip(
            tooltip("The distance between the marks at which you press Space. By default it is about 10 s of travel.")
        )
        self.marks.setKeyboardTracking(False)
        self._fields = form()
        self._fields.addRow(label("Stepping", "muted"), self.mode)
        self._fields.addRow("", self.moving)
        self.mode.setAccessibleName("Stepping")
        for title, entry in (
            ("Start after", self.delay),
            ("Between takes", self.wait),
            ("One pass takes", self.pass_seconds),
            ("A mark every", self.marks),
        ):
            self._fields.addRow(label(title, "muted"), entry)
            entry.setAccessibleName(title)
        column(self).addLayout(self._fields)
        for signal in (self.mode.currentIndexChanged, self.moving.toggled):
            signal.connect(self._arrange)
            signal.connect(self.changed)

    def _seconds_box(self, name: str, lowest: float = 0, highest: float = 3600) -> NumberBox:
        stored = memory.settings().value(name, _DEFAULT_SECONDS[name], float)
        box = NumberBox(stored if isinstance(stored, float) else 0, lowest, highest, "s", decimals=1)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(lambda seconds: memory.settings().setValue(name, seconds))
        box.valueChanged.connect(self.changed)
        return box

    def offer_for(self, rig: Rig | None, calibration: Calibration, is_virtual: bool) -> None:
        """Offer the ways of stepping that this rig and plan allow, and prefer a turntable."""
        space, self._is_in_line = calibration.space, self._offers_motion and _is_in_line(calibration)
        turns = rig is not None and bool(rig.moves) and set(rig.moves) <= set(space.names)
        if self._offered != (turns, is_virtual):
            self._offered, self._is_virtual = (turns, is_virtual), is_virtual
            modes = ["key", "timer"] + ["turntable"] * turns
            self.mode.offer([(f"By {mode}", mode) for mode in modes], "turntable" if turns else "key")
        self._arrange()

    def stepping(self) -> Stepping:
        by_stops = Stepping(
            self.mode.value() or "key", self.wait.value(), 0 if self._is_virtual else self.delay.value()
        )
        if not (self._can_move and self.moving.isChecked()):
            return by_stops
        marks = (self.marks.value() or None) if by_stops.mode == "key" else None
        return replace(by_stops, continuous=self.pass_seconds.value(), marks=marks)

    @property
    def _can_move(self) -> bool:
        return self._is_in_line and self.mode.value() != "timer"

    def _arrange(self) -> None:
        stepping = self.stepping()
        self._fields.setRowVisible(self.moving, self._can_move)
        self._fields.setRowVisible(self.delay, stepping.mode != "key" and not self._is_virtual)
        self._fields.setRowVisible(self.wait, stepping.mode == "timer")
        self._fields.setRowVisible(self.pass_seconds, bool(stepping.continuous))
        self._fields.setRowVisible(self.marks, stepping.by_marks)


def _is_in_line(calibration: Calibration) -> bool:
    try:
        return calibration.plan is not None and bool(len(straight_line(calibration.space, calibration.plan)))
    except InputError:
        return False
