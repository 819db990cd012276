"""A position to type: one number for each axis."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from solomic.space import Position, Space
from solomic_app.gui.widgets import NumberBox, row, tooltip


class PositionBox(QWidget):
    entered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes = [NumberBox() for _ in range(3)]
        self._count = 1
        layout = row(*self.boxes, spacing=4)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.setFocusProxy(self.boxes[0])

    def set_space(self, space: Space) -> None:
        self._count = len(space)
        for index, box in enumerate(self.boxes):
            box.setVisible(index < len(space))
            box.setFixedWidth(90 if len(space) == 1 else 74)
            box.setButtonSymbols(NumberBox.ButtonSymbols.NoButtons)
        for box, axis in zip(self.boxes, space.axes, strict=False):
            box.set_unit(axis.unit)
            box.setSingleStep(1 if axis.unit == "°" else 0.01)
            box.setAccessibleName(axis.label)
            box.setToolTip(tooltip(axis.label))

    def position(self) -> Position:
        return tuple(box.value() for box in self.boxes[: self._count])

    def show_position(self, position: Position) -> None:
        for box, value in zip(self.boxes, position, strict=False):
            box.setValue(value)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A box passes Enter on once it has read its text."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        else:
            super().keyPressEvent(event)
