"""Typing a position, and changing the selected takes, for the table and the plots alike."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from solomic.data import Position, Space
from solomic.showing import counted
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import GAP, Dialog, NumberBox, button, column, label, row, tooltip


def toggle_excluded(session: Session) -> None:
    """Exclude the selected takes, or include them again if all are excluded."""
    chosen = session.selection
    in_use = [take_id for take_id in chosen if not session.project.take(take_id).excluded]
    session.edit(lambda calibration: calibration.exclude(in_use) if in_use else calibration.include(chosen))


def relabel(session: Session, take_ids: tuple[int, ...], position: Position) -> None:
    """Give these takes another position, as one edit."""
    session.edit(lambda calibration: calibration.relabel(dict.fromkeys(take_ids, position)))


def ask_relabel(session: Session, parent: QWidget) -> Dialog:
    """Ask for the selected takes' new position, in a box that blocks nothing."""
    chosen, space = session.selection, session.project.space
    dialog = Dialog(parent, "Relabel")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    layout = column(dialog)
    layout.setContentsMargins(16, 16, 16, GAP)
    layout.addWidget(label(f"The {', '.join(axis.title for axis in space.axes)} of {counted(len(chosen), 'take')}:"))
    box = PositionBox()
    layout.addLayout(row(box, None))
    layout.addLayout(row(None, button("Cancel", dialog.reject), button("Relabel", dialog.accept, primary=True)))
    box.set_space(space)
    box.show_position(session.project.take(chosen[0]).position or ())
    box.entered.connect(dialog.accept)
    dialog.accepted.connect(lambda: relabel(session, chosen, box.position()))
    session.opened.connect(dialog.reject)
    dialog.show()
    return dialog


class PositionBox(QWidget):
    """An entry for a position, with one number for each axis."""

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
        """Emit `entered` on Enter, which a box passes on once it has read its text."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        else:
            super().keyPressEvent(event)
