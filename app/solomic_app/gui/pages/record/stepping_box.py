"""How a run gets from one position to the next."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from solomic.capture.rig import Rig
from solomic.capture.run import Stepping
from solomic.space import Space
from solomic_app.gui import memory
from solomic_app.gui.widgets import ComboBox, NumberBox, column, form, label, tooltip

_DEFAULT_SECONDS = {"wait": 8.0, "delay": 10.0}


class SteppingBox(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._offered: tuple[bool, bool] | None = None
        self._is_virtual = False
        self.mode = ComboBox()
        self.wait, self.delay = self._seconds_box("wait"), self._seconds_box("delay")
        self.wait.setToolTip(tooltip("Time to move the source and step back"))
        self.delay.setToolTip(tooltip("Time to leave the room"))
        self._fields = form()
        for title, entry in (("Stepping", self.mode), ("Start after", self.delay), ("Between takes", self.wait)):
            self._fields.addRow(label(title, "muted"), entry)
            entry.setAccessibleName(title)
        column(self).addLayout(self._fields)
        self.mode.currentIndexChanged.connect(self._arrange)
        self.mode.currentIndexChanged.connect(self.changed)

    def _seconds_box(self, name: str) -> NumberBox:
        stored = memory.settings().value(name, _DEFAULT_SECONDS[name], float)
        box = NumberBox(stored if isinstance(stored, float) else 0, 0, 3600, "s", decimals=1)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(lambda seconds: memory.settings().setValue(name, seconds))
        box.valueChanged.connect(self.changed)
        return box

    def offer_for(self, rig: Rig | None, space: Space, is_virtual: bool) -> None:
        """A turntable, if there is one, is what one wants to step by."""
        turns = rig is not None and bool(rig.moves) and set(rig.moves) <= set(space.names)
        if self._offered != (turns, is_virtual):
            self._offered, self._is_virtual = (turns, is_virtual), is_virtual
            modes = ["key", "timer"] + ["turntable"] * turns
            self.mode.offer([(f"By {mode}", mode) for mode in modes], "turntable" if turns else "key")
            self._arrange()

    def stepping(self) -> Stepping:
        return Stepping(self.mode.value() or "key", self.wait.value(), 0 if self._is_virtual else self.delay.value())

    def _arrange(self) -> None:
        self._fields.setRowVisible(self.delay, self.mode.value() != "key" and not self._is_virtual)
        self._fields.setRowVisible(self.wait, self.mode.value() == "timer")
