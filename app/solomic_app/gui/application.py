"""Starts the window, and runs it until it is closed."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from solomic import Cancelled, SolomicError
from solomic.capture import Preferences
from solomic_app.gui import memory, theme
from solomic_app.gui.project_actions import open_demo, open_example
from solomic_app.gui.session import Session
from solomic_app.gui.window import Window

# Painting gives up the interpreter at every call into Qt, and waits this long to get it back from a busy job.
_SWITCH_SECONDS = 0.0002


class _Collector:
    """Runs the garbage collector on the event loop, since Qt crashes if a job's thread frees a widget."""

    def __init__(self) -> None:
        gc.disable()
        self._modules = 0

    def collect(self) -> None:
        due = [count > threshold for count, threshold in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if self._modules != len(sys.modules):  # What imports make stays for good, and is slow to search.
            self._modules = len(sys.modules)
            gc.freeze()
        elif due[0]:
            gc.collect(2 if all(due) else int(due[1]))


def run(path: Path | None, demo: bool = False, example: str = "") -> int:
    """Show the window until it is closed, and return the exit status.

    It opens the project at `path`, or with `demo` a temporary one: the `example`, or else the virtual room.
    """
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: signals.append(number))
    collector = _Collector()
    sys.setswitchinterval(_SWITCH_SECONDS)
    application = QApplication(["solomic"])
    application.setApplicationName("Solomic")
    application.setDesktopFileName("solomic")
    theme.apply(memory.theme_choice())
    session = Session()
    if path and not demo:
        session.open(path)
    window = Window(session)
    window.errors.install()
    application.setQuitOnLastWindowClosed(False)  # It may listen on in the tray.
    window.closed.connect(lambda: application.exit())
    window.show()
    try:
        session.equipment.choose(Preferences.load())
    except SolomicError as error:
        session.notify(str(error), "bad")
    if demo:
        open_example(session, example) if example else open_demo(session)

    # The timer also lets Python see signals, which it cannot while Qt waits for events.
    housekeeping = QTimer(interval=250)
    housekeeping.timeout.connect(collector.collect)
    housekeeping.start()
    housekeeping.timeout.connect(lambda: signals and window.close())
    status = application.exec()
    if signal.SIGINT in signals:
        raise Cancelled
    return status
