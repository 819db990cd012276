"""Changes to the selected takes, for the table and the plots alike."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from solomic.exchange.source import counted
from solomic.space import Position
from solomic_app.gui.pages.position_box import PositionBox
from solomic_app.gui.session import Session
from solomic_app.gui.widgets import GAP, button, column, label, row


def toggle_excluded(session: Session) -> None:
    """Exclude the selected takes, or include them again if all are excluded."""
    chosen = session.selection
    in_use = [take_id for take_id in chosen if not session.project.take(take_id).excluded]
    session.edit(lambda calibration: calibration.exclude(in_use) if in_use else calibration.include(chosen))


def relabel(session: Session, take_ids: tuple[int, ...], position: Position) -> None:
    session.edit(lambda calibration: calibration.relabel(dict.fromkeys(take_ids, position)))


def ask_relabel(session: Session, parent: QWidget) -> QDialog:
    """Ask for the selected takes' new position, in a box that blocks nothing."""
    chosen, space = session.selection, session.project.space
    dialog = QDialog(parent)
    dialog.setWindowTitle("Relabel")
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
