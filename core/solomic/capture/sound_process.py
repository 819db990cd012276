"""Starts the PortAudio process, watches over it, and kills it when it hangs."""

import pickle
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any, Self

from solomic.capture import portaudio
from solomic.capture.rig import sleep
from solomic.errors import DeviceError

_POLL_SECONDS, _REPLY_POLL_SECONDS = 0.02, 0.15
_CLOSING_SECONDS = 1.0
# A minute of blocks or more. A listener that stalls for longer loses sound, instead of filling the memory.
_MOST_UNREAD = 3_000


class DeviceFailure(Exception):
    """What went wrong, in PortAudio's words or the watchdog's. The caller knows which device it was."""


class SoundProcess:
    """A child process that talks to PortAudio.

    No call here waits on the process without a time limit: the pipes are served by threads.
    """

    def __init__(self, stopped: threading.Event | None = None) -> None:
        # A bundle has no interpreter to call, only the `solomic` command.
        arguments = ["devices", "--serve"] if getattr(sys, "frozen", False) else ["-P", portaudio.__file__]
        self._process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._stopped = stopped or threading.Event()
        self._requests: queue.SimpleQueue = queue.SimpleQueue()
        self._replies: queue.SimpleQueue = queue.SimpleQueue()
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._write, self._read)]
        for thread in self._threads:
            thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_CLOSING_SECONDS)
        self._process.kill()
        with suppress(subprocess.TimeoutExpired):  # A process stuck in a driver outlasts even a kill.
            self._process.wait(_CLOSING_SECONDS)
        for thread in self._threads:
            thread.join(_CLOSING_SECONDS)

    def request(self, **request: Any) -> None:
        """Send the one request that a process serves, or after that a `sound` to be played next."""
        self._requests.put(request)

    @property
    def has_reply(self) -> bool:
        return not self._replies.empty()

    def reply(self, patience: float) -> Any:
        """Wait up to `patience` seconds for the next reply. Raises `DeviceFailure` if it is an error or late."""
        # Polls are counted instead of reading the clock, so that time spent suspended is not held against the device.
        for _ in range(round(patience / _REPLY_POLL_SECONDS)):
            try:
                kind, value = self._replies.get(timeout=_REPLY_POLL_SECONDS)
            except queue.Empty:
                continue
            finally:
                sleep(self._stopped, 0)
            if kind == "missing":
                raise DeviceError(f"{value}. Install PortAudio to record (on Debian, the package libportaudio2).")
            if kind == "error":
                raise DeviceFailure(value)
            return value
        raise DeviceFailure(f"no answer for {patience:g} s")

    def _write(self) -> None:
        """Closing the pipe ends the sound, whatever the thread that asked for it is doing."""
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while not self._stopped.wait(_POLL_SECONDS):
                if not self._requests.empty():
                    pickle.dump(self._requests.get(), pipe)
                    pipe.flush()

    def _read(self) -> None:
        assert self._process.stdout
        with suppress(OSError, EOFError, pickle.UnpicklingError), self._process.stdout as pipe:
            while True:
                kind, value = pickle.load(pipe)
                if kind != "block" or self._replies.qsize() < _MOST_UNREAD:
                    self._replies.put((kind, value))
        self._replies.put(("error", "the sound driver quit"))
