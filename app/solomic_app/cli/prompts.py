"""Questions on a terminal. They go to standard error, so that standard output stays the result."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from solomic import Cancelled, InputError

_POLL_SECONDS = 0.01


def can_ask() -> bool:
    """Say whether a person is at the terminal to answer."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def read_answer(prompt: str) -> str:
    """Show a prompt, and return the line that is typed."""
    print(prompt, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def confirm(question: str) -> bool:
    """Ask a question whose default answer is no."""
    return read_answer(f"{question} [y/N] ").lower() in ("y", "yes")


def check_overwrite(path: Path, allowed: bool, others: int = 0) -> None:
    """Go on only if `path` is new, --overwrite was given, or the user agrees. `others` are at stake too."""
    if allowed or not path.exists():
        return
    exists = f"{path} and {others:,} more of the files exist already." if others else f"{path} exists already."
    if not can_ask():
        raise InputError(f"{exists} Choose another name, or add --overwrite.")
    if not confirm(f"{exists} Overwrite?"):
        raise Cancelled


@contextmanager
def on_space(pressed: Callable[[], object]) -> Iterator[None]:
    """Call `pressed` on another thread whenever Space or Enter is typed within the context."""
    done = threading.Event()

    def watch(typed: Callable[[], str]) -> None:
        while not done.is_set():
            if set(typed()) & set(" \r\n"):
                pressed()

    with _single_keys() as typed:
        thread = threading.Thread(target=watch, args=(typed,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()


@contextmanager
def _single_keys() -> Iterator[Callable[[], str]]:
    """Read the terminal key by key. Yields a function that waits a moment for what is typed."""
    if sys.platform == "win32":
        import msvcrt

        def typed() -> str:
            time.sleep(_POLL_SECONDS)
            return msvcrt.getwch() if msvcrt.kbhit() else ""

        yield typed
    else:
        import select
        import termios
        import tty

        def typed() -> str:
            is_ready = select.select([sys.stdin], [], [], _POLL_SECONDS)[0]
            return os.read(sys.stdin.fileno(), 64).decode(errors="replace") if is_ready else ""

        before = termios.tcgetattr(sys.stdin)
        tty.setcbreak(sys.stdin)
        try:
            yield typed
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)
