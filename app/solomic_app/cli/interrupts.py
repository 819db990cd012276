"""Makes Ctrl+C count at any moment. Python raises it at whatever line is running, and not every line can bear that."""

import signal
import sys
import threading
import time
from types import FrameType
from typing import Any, Self

_RETRY_SECONDS = 0.05
_CLEAN_UP_SECONDS = 2.0
# An import that is cut short fails as another error, and Qt's can crash.
_FRAGILE = ("importlib._bootstrap", "shiboken", "PySide6", "pyqtgraph")


def _press_again() -> None:
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:  # Only a signal to the main thread itself wakes it from a wait.
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


class Interrupts:
    """A context in which Ctrl+C raises KeyboardInterrupt at the next line that is safe, and sets `happened`.

    If `for_good`, a Ctrl+C afterwards is ignored: the work is done, and the process is ending.
    """

    def __init__(self, for_good: bool) -> None:
        self.happened = False
        self._for_good, self._raised_at = for_good, -float("inf")
        self._retry: threading.Timer | None = None

    def __enter__(self) -> Self:
        self._outermost = sys._getframe(1)
        self._handler, self._unraisable = signal.getsignal(signal.SIGINT), sys.unraisablehook
        self._active = callable(self._handler) and threading.current_thread() is threading.main_thread()
        if self._active:
            sys.unraisablehook = self._catch_swallowed
            signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __exit__(self, *_: object) -> None:
        if self._active:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            sys.unraisablehook = self._unraisable
            if self._retry:
                self._retry.cancel()
                self._retry.join()
            if not self._for_good:
                signal.signal(signal.SIGINT, self._handler)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        self.happened = True
        if time.monotonic() < self._raised_at + _CLEAN_UP_SECONDS:
            return  # A second press must not cut short the stopping of a motor, or a rollback.
        while frame and frame is not self._outermost:
            if str(frame.f_globals.get("__name__")).startswith((*_FRAGILE, __name__)):
                self._try_again()
                return
            frame = frame.f_back
        self._raised_at = time.monotonic()
        raise KeyboardInterrupt

    def _catch_swallowed(self, unraisable: Any) -> None:
        """Repeat an interrupt that Python dropped because it came while an object was being freed."""
        if isinstance(unraisable.exc_value, KeyboardInterrupt):
            self._raised_at = -float("inf")
            self._try_again()
        else:
            self._unraisable(unraisable)

    def _try_again(self) -> None:
        if self._retry:
            self._retry.cancel()
        self._retry = threading.Timer(_RETRY_SECONDS, _press_again)
        self._retry.start()
