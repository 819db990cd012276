"""Starts the window, and runs it until it is closed."""

import gc
import signal
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from solomic import SolomicError
from solomic.capture.preferences import Preferences
from solomic_app.gui import memory, theme
from solomic_app.gui.project_actions import open_demo
from solomic_app.gui.session import Session
from solomic_app.gui.window import Window


def _collect_garbage() -> None:
    """As Python would, but on the event loop: a widget that a job's thread happens to collect crashes Qt."""
    due = [count > threshold for count, threshold in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    if due[0]:
        gc.collect(2 if all(due) else int(due[1]))


def run(path: Path | None, demo: bool = False) -> int:
    application = QApplication(["solomic"])
    application.setApplicationName("Solomic")
    application.setDesktopFileName("solomic")
    theme.apply(memory.theme_choice())
    session = Session()
    window = Window(session)
    window.errors.install()
    window.show()
    try:
        session.equip(Preferences.load())
    except SolomicError as error:
        session.notify(str(error), "bad")
    if demo:
        open_demo(session)
    elif path:
        session.open(path)

    gc.freeze()
    gc.disable()
    # The timer also lets Python see signals, which it cannot while Qt waits for events.
    housekeeping = QTimer(interval=250)
    housekeeping.timeout.connect(_collect_garbage)
    housekeeping.start()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
    return application.exec()
