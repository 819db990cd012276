"""What happens on an error that nobody foresaw: it is logged, the user is told, and the window goes on."""

import logging
import sys
import threading
import traceback
from importlib import metadata
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from solomic.capture import settings_folder
from solomic.errors import explain

_LOG = logging.getLogger("solomic")


def log_path() -> Path:
    """Give the path of the file in which unexpected errors are logged."""
    return settings_folder() / "solomic.log"


class ErrorReporter(QObject):
    """Catches every thread's unhandled exceptions, logs them, and shows a dialog that blocks nothing."""

    refused = Signal(str)  # a SolomicError is a message for the user, wherever it surfaces
    _caught = Signal(object)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.dialog = QMessageBox(QMessageBox.Icon.Critical, "Unexpected error", "", parent=window)
        self.dialog.setTextFormat(Qt.TextFormat.PlainText)
        self.dialog.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.dialog.setStandardButtons(QMessageBox.StandardButton.Close)
        self.dialog.setModal(False)  # a run goes on behind it
        self._caught.connect(self._report, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self.catch
        threading.excepthook = lambda raised: self._caught.emit(raised.exc_value)

    def catch(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        self._caught.emit(error)

    def _report(self, error: BaseException) -> None:
        if message := explain(error):
            self.refused.emit(message)
            return
        try:
            _write_log(error)
            where = f"The details are in the log:\n{log_path()}"
        except OSError as refusal:
            where = f"The log {log_path()} could not be written: {refusal.strerror}."
        if not self.dialog.isVisible():
            self.dialog.setText(
                "Solomic met an error that it did not expect. Your project is intact: every stored take and change "
                f"was saved when it was made.\n\n{where}"
            )
            self.dialog.setDetailedText("".join(traceback.format_exception(error)))
            self.dialog.show()


def _write_log(error: BaseException) -> None:
    log_path().parent.mkdir(parents=True, exist_ok=True)
    handler = RotatingFileHandler(log_path(), maxBytes=1_000_000, backupCount=1, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    _LOG.addHandler(handler)
    try:
        _LOG.error("Solomic %s on %s", metadata.version("solomic"), sys.platform, exc_info=error)
    finally:
        _LOG.removeHandler(handler)
        handler.close()
