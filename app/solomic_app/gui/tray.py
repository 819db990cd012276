"""Closing the window while it listens: it goes to the tray where there is one, and otherwise asks."""

from PySide6.QtWidgets import QMenu, QMessageBox, QSystemTrayIcon, QWidget

from solomic_app.gui.session import Session


class Tray(QSystemTrayIcon):
    """The icon in the system's tray, which stands in for the window while it listens unseen."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window.windowIcon(), window)
        self._session, self._window = session, window
        menu = QMenu(window)
        menu.addAction("Show Solomic", self.restore)
        menu.addAction("Stop listening and quit", lambda: session.may_close() and window.close())
        self.setContextMenu(menu)
        self.activated.connect(lambda why: self.restore() if why != self.ActivationReason.Context else None)
        session.listening.changed.connect(self._follow)
        session.notified.connect(self._pass_on)

    def keeps_listening(self) -> bool:
        """Hide the window in the tray, or ask, if it is listening. Returns whether it must not close."""
        if not self._session.listening.is_wanted:
            return False
        if self.isSystemTrayAvailable():
            self.show()
            self._window.hide()
            self._follow()
            self.showMessage("Solomic goes on listening", "Click its icon to bring the window back.")
            return True
        box = QMessageBox(QMessageBox.Icon.Question, "Stop listening?", "", parent=self._window)
        box.setText("Solomic is listening. If you close it, Home Assistant and other receivers get no more answers.")
        stop = box.addButton("Stop and close", QMessageBox.ButtonRole.DestructiveRole)
        box.setDefaultButton(box.addButton("Keep listening", QMessageBox.ButtonRole.RejectRole))
        box.exec()
        box.deleteLater()
        return box.clickedButton() is not stop

    def restore(self) -> None:
        self._window.show()
        self._window.activateWindow()
        self.hide()

    def _follow(self) -> None:
        """Show the state in the tooltip. If listening ends by itself, the window comes back with the reason."""
        listening = self._session.listening
        self.setToolTip(f"Solomic: {listening.state.value}" if listening.state else "Solomic")
        if self.isVisible() and not listening.is_wanted:
            self.restore()

    def _pass_on(self, text: str, tone: str) -> None:
        if self.isVisible() and tone in ("warning", "bad"):
            # Linux desktops read a notification as markup, and it may hold a place's name.
            self.showMessage("Solomic", text.replace("<", "‹").replace(">", "›"), self.MessageIcon.Warning)
