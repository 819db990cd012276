"""Runs a program of the user's, and ends it together with whatever it has started."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

_BRAKING_SECONDS = 2.0
_CREATE_SUSPENDED = 4


def command_for(program: str) -> list[str] | None:
    """What starts the program, or None if nothing does. A Python script that cannot start itself is given to Python."""
    is_script = program.lower().endswith(".py") and Path(program).is_file()
    if (found := shutil.which(program)) and not (is_script and sys.platform == "win32"):
        return [str(Path(found).absolute())]
    own = None if getattr(sys, "frozen", False) else sys.executable
    python = shutil.which("py") or own or shutil.which("python3") or shutil.which("python")
    return [python, str(Path(program).absolute())] if is_script and python else None


if sys.platform == "win32":

    @contextmanager
    def running(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen]:
        """Children join their parent's job, so the program must not run before it is in one."""
        kernel, handle = ctypes.WinDLL("kernel32"), ctypes.c_void_p
        kernel.CreateJobObjectW.restype = handle
        process = subprocess.Popen(command, creationflags=_CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW, **options)
        job, own = handle(kernel.CreateJobObjectW(None, None)), handle(process._handle)  # type: ignore[attr-defined]
        try:
            kernel.AssignProcessToJobObject(job, own)
            ctypes.WinDLL("ntdll").NtResumeProcess(own)
            yield process
        finally:
            if process.poll() is None:
                kernel.TerminateJobObject(job, 1)
                process.kill()
                process.wait()
            kernel.CloseHandle(job)

else:

    @contextmanager
    def running(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen]:
        """Run a program within the context, and end it and its children on leaving."""
        process = subprocess.Popen(command, start_new_session=True, **options)
        try:
            yield process
        finally:
            if process.poll() is None:
                # Ask first, so that it can halt a motor.
                with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(process.pid, signal.SIGTERM)
                    process.wait(_BRAKING_SECONDS)
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
