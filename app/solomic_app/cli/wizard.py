"""`solomic [PROJECT]` opens the window, or says why it cannot."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from solomic import Calibration, SolomicError
from solomic.errors import explain

_WITHOUT_WINDOW = "Recording, training and locating also work without a window: see `solomic --help`."
_REMEDY = "Install the system libraries that docs/install.md lists."


def has_display() -> bool:
    """Whether there is a screen for a person to see the window on."""
    if os.environ.get("QT_QPA_PLATFORM", "").startswith(("offscreen", "minimal")):
        return False
    return sys.platform in ("win32", "darwin") or any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    )


@contextmanager
def needing_qt() -> Iterator[None]:
    """Turn a failed import of Qt, usually from a missing system library, into a message with the remedy."""
    try:
        yield
    except ImportError as error:
        if isinstance(error, ModuleNotFoundError) and explain(error):  # which names the package
            raise
        raise SolomicError(f"Qt cannot be loaded ({error}). {_REMEDY} {_WITHOUT_WINDOW}") from None


def open_wizard(project: str | Path | None, demo: bool = False, example: str = "") -> int:
    """Run the window on a project, on none, or with `demo` on a temporary one: the turntable, or the `example`."""
    path = None if project is None else Path(project)
    if path:
        Calibration.open(path, read_only=True).close()  # A bad project is refused on the terminal.
    if not has_display() and not os.environ.get("QT_QPA_PLATFORM"):
        raise SolomicError(f"There is no display to open the window on. {_WITHOUT_WINDOW}")
    with needing_qt():
        from PySide6.QtCore import qInstallMessageHandler

        from solomic_app.gui.application import run
    qInstallMessageHandler(_print_qt_message)
    return run(path, demo, example)


def _print_qt_message(kind: Any, context: Any, message: str) -> None:
    """Print Qt's message, and exit with a remedy where Qt is about to abort for want of a display.

    Qt's own text blames one library, whichever is missing.
    """
    if "no Qt platform plugin could be initialized" in message:
        print(
            "solomic: The window cannot be opened: the display does not answer, or a system library is missing. "
            f"{_REMEDY} {_WITHOUT_WINDOW}",
            file=sys.stderr,
            flush=True,
        )
        os._exit(1)
    if context.category != "qt.qpa.plugin":
        print(message, file=sys.stderr)
