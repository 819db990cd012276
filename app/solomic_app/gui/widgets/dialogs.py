"""The base of every dialog, and the question before a harmful act."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QMessageBox,
    QPushButton,
    QWidget,
)


class Dialog(QDialog):
    """A dialog in which Enter presses the `primary` button, unless the user has moved to another.

    Left alone, Qt lets Enter press the first button, or whichever the keyboard's focus happened to fall on.
    """

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)

    def setVisible(self, visible: bool) -> None:
        if visible:
            self._choose_default_button()
        super().setVisible(visible)

    def _choose_default_button(self) -> None:
        buttons = [one for one in self.findChildren(QPushButton) if one.window() is self]
        if primary := next((one for one in buttons if one.property("primary")), None):
            primary.setDefault(True)
        else:
            for one in buttons:
                one.setAutoDefault(False)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Keep the focus of a control that was disabled or hidden from falling on the next, which may be Cancel."""
        focused = self.focusWidget()
        if focused and not (focused.isEnabled() and focused.isVisible()):
            self.setFocus()
            return True
        return super().focusNextPrevChild(forwards)


def agrees(parent: QWidget, title: str, text: str, answer: str) -> bool:
    """Ask before something that may do harm. Cancel is the default."""
    box = QMessageBox(QMessageBox.Icon.Warning, title, text, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    agree = box.addButton(answer, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    box.deleteLater()
    return box.clickedButton() is agree
