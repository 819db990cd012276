"""A motorised turntable, driven by an external program that is given the angle and exits on arrival."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from typing import Literal

from solomic.capture.program import command_for, running
from solomic.capture.rig import Movement, sleep
from solomic.errors import DeviceError, InputError, using_temporary_folder
from solomic.progress import Progress, silent

_POLL_SECONDS = 0.01
# A number that the program prints is no angle if it lies this far outside the way, in shares of it.
_OVERSHOOT = 0.05


@dataclass(frozen=True)
class TurntableSettings:
    """The program that moves the turntable, and the table's limits."""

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
    """Sends the table to angles, always arriving from one side so that backlash does not shift the labels."""

    def __init__(self, settings: TurntableSettings) -> None:
        self._settings = settings
        self._direction = 1 if settings.approach == "increasing" else -1
        self._angle: float | None = None  # unknown at first, and after a move that did not finish

    def target(self, azimuth: float, onward: float = 0) -> float:
        """The table's angle for a label: the label itself, or whole turns away if only that is within the limits.

        From there it must be able to turn `onward` without stopping.
        """
        settings = self._settings
        if settings.run_up and onward * self._direction < 0:
            raise InputError(
                f"The plan runs against the turntable's {settings.approach} approach, so backlash would shift the "
                "labels. Reverse the plan or the approach."
            )
        for angle in (azimuth + 360 * turns for turns in (0, -1, 1, -2, 2)):
            ends = (self._start_of_run_up(angle), angle, angle + onward)
            if settings.lowest <= min(ends) and max(ends) <= settings.highest:
                return angle
        goal = f"{azimuth:g}°" + f" and turn on to {azimuth + onward:g}°" * bool(onward)
        raise InputError(
            f"The turntable cannot reach {goal} with its run-up of {settings.run_up:g}° between "
            f"{settings.lowest:g}° and {settings.highest:g}°. Change the plan, the limits or the run-up."
        )

    def turn(self, azimuth: float, stopped: threading.Event, progress: Progress) -> None:
        self._arrive(self.target(azimuth), stopped, progress)

    @contextmanager
    def travel(self, start: float, end: float, seconds: float, stopped: threading.Event) -> Iterator[Movement]:
        """Go to the start. The `Movement` then runs the program once, to the end, on a thread of its own."""
        first = self.target(start, end - start)
        self._arrive(first, stopped, silent)
        self._angle = None

        def run() -> float:
            self._send(first + end - start, stopped, silent, seconds, read)
            return time.monotonic()

        def read(line: str) -> None:
            with suppress(ValueError):
                if abs((share := (float(line) - first) / (end - start)) - 0.5) < 0.5 + _OVERSHOOT:
                    travel.readings.append((time.monotonic(), share))

        with ThreadPoolExecutor(1) as pool:
            travel = _Turning(lambda: pool.submit(run))
            try:
                yield travel
            finally:
                stopped.set()

    def _arrive(self, angle: float, stopped: threading.Event, progress: Progress) -> None:
        previous, self._angle = self._angle, None
        if angle != previous:
            if self._settings.run_up and (previous is None or (angle - previous) * self._direction < 0):
                self._send(self._start_of_run_up(angle), stopped, progress)
            self._send(angle, stopped, progress)
            sleep(stopped, self._settings.settle)
        self._angle = angle

    def forget(self) -> None:
        """Forget the table's angle, since somebody may have turned it."""
        self._angle = None

    def _start_of_run_up(self, angle: float) -> float:
        return angle - self._direction * self._settings.run_up

    def _send(
        self,
        angle: float,
        stopped: threading.Event,
        progress: Progress,
        seconds: float = 0,
        read: Callable[[str], object] = str,
    ) -> None:
        """Run the program for one move.

        `seconds` is how long the move should take, if that matters. `read` gets each line as it is printed.
        """
        settings = self._settings
        command = [
            *(command_for(settings.program) or [settings.program]),
            *settings.arguments,
            f"{round(angle, 6):z.10g}",
        ]
        variables = os.environ | {"PYTHONUNBUFFERED": "1"} | ({"SOLOMIC_SECONDS": f"{seconds:g}"} if seconds else {})
        progress("Turning", 0)
        sleep(stopped, 0)
        with ExitStack() as stack:
            # A file and not a pipe, which could be neither polled on Windows nor left to a child that lives on.
            with using_temporary_folder():
                path = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))) / "output"
                output, said = stack.enter_context(path.open("wb")), stack.enter_context(path.open(errors="replace"))
            try:
                streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
                process = stack.enter_context(running(command, env=variables, **streams))
            except OSError as error:
                raise DeviceError(
                    f"The turntable's program {settings.program} cannot be started: {error.strerror}. Choose it again."
                ) from None
            limit, began, unfinished = settings.time_limit + seconds, time.monotonic(), ""
            while process.poll() is None:
                progress("Turning", 0)
                sleep(stopped, _POLL_SECONDS)
                *lines, unfinished = (unfinished + said.read()).split("\n")
                for line in lines:
                    read(line)
                if time.monotonic() > began + limit:
                    raise DeviceError(
                        f"The turntable did not reach {angle:g}° within {limit:g} s. "
                        "Check that it is free to turn, or raise the time limit."
                    )
            if process.returncode:
                said.seek(0)
                last_words = said.read().strip().rpartition("\n")[2][:200] or f"exit status {process.returncode}"
                raise DeviceError(f"The turntable failed on its way to {angle:g}° ({last_words}). Check it and go on.")


class _Turning(Movement):
    def __init__(self, start: Callable[[], Future[float]]) -> None:
        super().__init__(time.monotonic)
        self._start = start
        self._run: Future[float] | None = None

    def go(self) -> None:
        super().go()
        self._run = self._start()

    def arrived(self) -> float | None:
        return self._run.result() if self._run and self._run.done() else None
