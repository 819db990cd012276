"""A motorised turntable, driven by an external program that is given the angle and exits on arrival."""

import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass
from math import isfinite
from typing import Literal

from solomic.capture.program import command_for, running
from solomic.capture.rig import sleep
from solomic.errors import DeviceError, InputError
from solomic.progress import Progress

_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class TurntableSettings:
    program: str
    arguments: tuple[str, ...] = ()  # they come before the angle
    time_limit: float = 120.0  # seconds for one move
    lowest: float = -185.0  # degrees; the table is never sent beyond these
    highest: float = 185.0
    settle: float = 2.0  # seconds for the arm to stop swinging
    approach: Literal["increasing", "decreasing"] = "increasing"
    run_up: float = 2.0  # degrees of travel in that direction before each stop, to take up backlash

    def __post_init__(self) -> None:
        if not self.program:
            raise InputError("Choose the program that moves the turntable.")
        if not all(map(isfinite, (self.time_limit, self.lowest, self.highest, self.settle, self.run_up))):
            raise InputError("The turntable's limits and times must be ordinary numbers.")
        if self.lowest >= self.highest:
            raise InputError("The turntable's lowest angle must be below its highest.")
        if self.time_limit <= 0 or min(self.settle, self.run_up) < 0:
            raise InputError("The turntable needs a time limit above zero, and no negative settling time or run-up.")
        if self.approach not in ("increasing", "decreasing"):
            raise InputError(f"The turntable's approach is increasing or decreasing, not {self.approach}.")


class Turntable:
    def __init__(self, settings: TurntableSettings) -> None:
        self._settings = settings
        self._direction = 1 if settings.approach == "increasing" else -1
        self._angle: float | None = None  # unknown at first, and after a move that did not finish

    def target(self, azimuth: float) -> float:
        """The table's angle for a label: the label itself, or whole turns away if only that is within the limits."""
        settings = self._settings
        for angle in (azimuth + 360 * turns for turns in (0, -1, 1, -2, 2)):
            if all(settings.lowest <= end <= settings.highest for end in (angle, self._start_of_run_up(angle))):
                return angle
        raise InputError(
            f"The turntable cannot reach {azimuth:g}° with its run-up of {settings.run_up:g}° between "
            f"{settings.lowest:g}° and {settings.highest:g}°. Change the plan, the limits or the run-up."
        )

    def turn(self, azimuth: float, stopped: threading.Event, progress: Progress) -> None:
        angle, previous = self.target(azimuth), self._angle
        if angle == previous:
            return
        self._angle = None
        if self._settings.run_up and (previous is None or (angle - previous) * self._direction < 0):
            self._send(self._start_of_run_up(angle), stopped, progress)
        self._send(angle, stopped, progress)
        sleep(stopped, self._settings.settle)
        self._angle = angle

    def forget(self) -> None:
        """Somebody may have turned the table since."""
        self._angle = None

    def _start_of_run_up(self, angle: float) -> float:
        return angle - self._direction * self._settings.run_up

    def _send(self, angle: float, stopped: threading.Event, progress: Progress) -> None:
        settings = self._settings
        command = [
            *(command_for(settings.program) or [settings.program]),
            *settings.arguments,
            f"{round(angle, 6):z.10g}",
        ]
        progress("Turning", 0)
        sleep(stopped, 0)
        with tempfile.TemporaryFile("w+", errors="replace") as said, ExitStack() as stack:
            try:
                process = stack.enter_context(running(command, stdin=subprocess.DEVNULL, stdout=said, stderr=said))
            except OSError as error:
                raise DeviceError(
                    f"The turntable's program {settings.program} cannot be started: {error.strerror}. Choose it again."
                ) from None
            deadline = time.monotonic() + settings.time_limit
            while process.poll() is None:
                progress("Turning", 0)
                sleep(stopped, _POLL_SECONDS)
                if time.monotonic() > deadline:
                    raise DeviceError(
                        f"The turntable did not reach {angle:g}° within {settings.time_limit:g} s. "
                        "Check that it is free to turn, or raise the time limit."
                    )
            if process.returncode:
                said.seek(0)
                last_words = said.read().strip().rpartition("\n")[2][:200] or f"exit status {process.returncode}"
                raise DeviceError(f"The turntable failed on its way to {angle:g}° ({last_words}). Check it and go on.")
