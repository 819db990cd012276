"""What a safe save needs from the operating system: locks, syncs, patience, and signals held back."""

import errno
import io
import os
import signal
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

T = TypeVar("T")

# Locks on Windows and on its shares keep readers out too, so they take a byte that no project reaches.
_LOCKED_BYTE = 2**40
_PAUSES = (0.001, 0.004, 0.015, 0.05, 0.15, 0.3, 0.5)  # seconds
_SIGNALS = signal.valid_signals()


def try_lock(file: io.FileIO) -> bool:
    """Hold the file against other writers until it is closed. False if one has it; OSError if nothing can be locked."""
    try:
        _lock(file)
    except OSError as error:
        if error.errno in (errno.EAGAIN, errno.EACCES, errno.EDEADLK):
            return False
        raise
    return True


def _lock(file: io.FileIO) -> None:
    if sys.platform == "win32":
        file.seek(_LOCKED_BYTE)
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # which other HDF5 programs respect too
        if sys.platform == "linux" and _keeps_readers_out(file):  # as it does on an SMB mount
            fcntl.flock(file, fcntl.LOCK_UN)
            one_byte = struct.pack("hhqqi0q", fcntl.F_WRLCK, os.SEEK_SET, _LOCKED_BYTE, 1, 0)
            fcntl.fcntl(file, fcntl.F_OFD_SETLK, one_byte)


def _keeps_readers_out(file: io.FileIO) -> bool:
    try:
        with io.FileIO(file.name) as reader:
            reader.read(1)
    except PermissionError:
        return True
    return False


def sync(descriptor: int) -> None:
    """Return once what was written is on the disk."""
    if sys.platform == "darwin":  # Its fsync lets the drive reorder writes. Not every file system has the full one.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_folder(path: Path) -> None:
    """Make the creation or deletion of `path` durable, where the system can."""
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            sync(folder)
        finally:
            os.close(folder)


def patiently(act: Callable[[], T]) -> T:
    """Retry for a second, as Windows denies access to a file while a virus scanner or a sync client has it open."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return act()
        time.sleep(pause)
    return act()


class _Arrivals(list[int]):
    def __call__(self, number: int, frame: object) -> None:
        self.append(number)


@contextmanager
def holding_signals() -> Iterator[Callable[[], None]]:
    """Put Python's signal handlers off until the end, or until the function that this gives is called.

    Ctrl+C raises at any line, also in the callbacks of HDF5, which then crashes or goes on without the lost write.
    """
    arrived = _Arrivals()
    signals = _SIGNALS if threading.current_thread() is threading.main_thread() else ()  # where handlers run
    # A signal that is held already stays with the outer hold, which knows where it is safe.
    handlers = {
        int(number): handler
        for number in signals
        if callable(handler := signal.getsignal(number)) and not isinstance(handler, _Arrivals)
    }

    def deliver() -> None:
        while arrived:
            number = arrived.pop(0)
            handlers[number](number, None)

    with ExitStack() as restoring:
        restoring.callback(deliver)
        for number, handler in handlers.items():
            restoring.callback(signal.signal, number, handler)
            signal.signal(number, arrived)
        yield deliver
