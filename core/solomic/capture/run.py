"""Works through a plan. The project is its only memory, so a run resumes at the exact take."""

import math
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import soundfile

from solomic.calibration import Calibration
from solomic.capture.checks import Fault, level_jump
from solomic.capture.devices import without_port
from solomic.capture.rig import Rig, sleep
from solomic.capture.taking import EXTRA_SECONDS, judged, record_take
from solomic.errors import Cancelled, DeviceError, InputError, ProjectError
from solomic.plan import Plan, Stop
from solomic.take import Labels, Recording, Take

MOST_FAULTS = 3
_TICK_SECONDS = 0.1
_RETRY_SECONDS = 1.0
# What a person or a turntable roughly needs between two takes, until a run has shown its pace.
_MOVE_SECONDS = 4.0

Phase = Literal["countdown", "moving", "recording", "stored", "reconnecting", "saving"]


@dataclass(frozen=True)
class Stepping:
    mode: Literal["key", "timer", "turntable"] = "key"
    wait: float = 0.0  # by timer: the seconds between takes, in which the source is moved
    delay: float = 0.0  # by timer or turntable: the seconds before the first take, to leave the room

    def __post_init__(self) -> None:
        if not all(0 <= seconds <= 86_400 for seconds in (self.wait, self.delay)):
            raise InputError("A waiting time lasts from 0 to 86,400 s.")

    def duration(self, takes: int, seconds: float) -> float:
        """About how long that many takes need."""
        return takes * (seconds + EXTRA_SECONDS + (self.wait if self.mode == "timer" else _MOVE_SECONDS))


@dataclass(frozen=True)
class RunState:
    phase: Phase
    stop: Stop
    message: str
    share: float = 0.0  # of this phase
    level_db: float | None = None  # while recording
    take: Take | None = None  # once stored; `excluded` and `reason` are its verdict
    seconds_left: float = 0.0  # of the whole plan


@dataclass(frozen=True)
class Ending:
    kind: Literal["finished", "waiting", "paused", "faults"]
    message: str


class _Ended(Exception):
    def __init__(self, ending: Ending) -> None:
        self.ending = ending


class Run:
    """`record` blocks and reports to `watch`. `pause` and `stop` are for other threads.

    A device that is lost in mid-run is awaited for `reconnect_seconds`, a full disk until the run is stopped.
    """

    def __init__(
        self,
        calibration: Calibration,
        rig: Rig,
        watch: Callable[[RunState], None] | None = None,
        reconnect_seconds: float = math.inf,
    ) -> None:
        self.calibration, self.rig = calibration, rig
        self.unsaved: tuple[Recording, Labels] | None = None  # `record` stores it before anything else
        self.accepts_microphone = False  # even if the project names another
        self._watch, self._reconnect_seconds = watch or (lambda state: None), reconnect_seconds
        self._paused, self._stopped = threading.Event(), threading.Event()
        self._stepping, self._stop, self._has_heard = Stepping(), Stop((), 0), False
        self._paces: list[float] = []

    def pause(self) -> None:
        """End the run once the take in progress is stored."""
        self._paused.set()

    def stop(self) -> None:
        """End sound and motion at once. `record` raises `Cancelled`."""
        self._stopped.set()
        self.rig.stop()

    def record(self, stepping: Stepping | None = None, at: Stop | None = None) -> Ending:
        """By key, the next stop; otherwise all that remain. With `at`, only that one, planned or not."""
        self._paused.clear()
        self._stopped.clear()
        self._stepping, self._has_heard = stepping or Stepping(), False
        try:
            if self.unsaved:
                self._save()
                return self._ending()
            self._prepare([at] if at else self.calibration.status.remaining)
            self._work(at)
            return self._ending()
        except _Ended as ended:
            return ended.ending
        except BaseException:
            self.rig.stop()
            raise

    def _prepare(self, stops: list[Stop]) -> None:
        """Refuse now what would otherwise fail an hour into the run."""
        calibration, rig, space = self.calibration, self.rig, self.calibration.space
        if calibration.read_only or not calibration.has_audio:
            raise ProjectError(f"{calibration.path} is read-only or a copy without audio. Record into the original.")
        calibration.check_origin(rig.simulation)
        if not stops and not calibration.plan:
            raise InputError("The project has no plan. Enter one, or give a position.")
        if (usable := calibration.status.usable) and usable[0].channels != rig.channels:
            raise InputError(
                f"The project's takes have {usable[0].channels} channel(s), and {rig.channels} are chosen. "
                "Choose the same input channels as before."
            )
        positions = [space.position(position) for position in dict.fromkeys(stop.position for stop in stops)]
        if self._stepping.mode == "turntable":
            if not rig.moves:
                raise InputError("No turntable is set up. Choose its program, or step by key or by timer.")
            if not set(rig.moves) <= set(space.names):
                raise InputError("A turntable needs a project with an azimuth. Step by key or by timer.")
            for position in positions:
                rig.check_reach(space.named(position))
        before, now = (setup.get("Microphone", "") for setup in (calibration.setup, rig.describe()))
        if usable and before and without_port(before) != without_port(now) and not self.accepts_microphone:
            self.accepts_microphone = True
            warning = f"The takes so far were recorded with {before}, and now {now} is chosen."
            raise _Ended(Ending("paused", f"{warning} Go on only if it is the same microphone in the same place."))

    def _work(self, at: Stop | None) -> None:
        stepping, previous = self._stepping, None
        while stop := self._next(at):
            self._stop, began = stop, time.monotonic()
            if previous and stepping.mode == "turntable":
                self._wait_for_hands(previous, stop)
            if stepping.mode != "key":
                self._count_down(stepping.wait * (stepping.mode == "timer") if previous else stepping.delay)
            if stop != self._next(at):  # It was skipped meanwhile.
                previous = previous and stop
                continue
            self._move()
            self._record_until_good()
            if previous:
                self._paces.append(time.monotonic() - began)
            if at or stepping.mode == "key":
                return
            previous = stop

    def _next(self, at: Stop | None) -> Stop | None:
        return at or next(iter(self.calibration.status.remaining), None)

    def _ending(self) -> Ending:
        if stop := self._next(None):
            return Ending("waiting", f"Next: {self.calibration.space.format(stop.position)}.")
        return Ending("finished", "The plan is complete." if self.calibration.plan else "The take is stored.")

    def _wait_for_hands(self, previous: Stop, stop: Stop) -> None:
        axes = zip(self.calibration.space.axes, previous.position, stop.position, strict=True)
        by_hand = [(axis, new) for axis, old, new in axes if old != new and axis.name not in self.rig.moves]
        if by_hand:
            settings = " and ".join(f"the {axis.title} to {axis.format(value)}" for axis, value in by_hand)
            raise _Ended(Ending("waiting", f"Set {settings} by hand, then go on."))

    def _count_down(self, seconds: float, what: str = "Recording") -> None:
        # Ticks are counted, so that a computer waking from sleep does not record at once.
        ticks = math.ceil(seconds / _TICK_SECONDS)
        for tick in range(ticks):
            self._end_if_paused()
            self._report("countdown", f"{what} in {math.ceil(round(seconds * (1 - tick / ticks), 3))} s", tick / ticks)
            sleep(self._stopped, seconds / ticks)
        self._end_if_paused()

    def _end_if_paused(self) -> None:
        if self._paused.is_set():
            raise _Ended(Ending("paused", f"Paused. {self._ending().message}"))

    def _move(self) -> None:
        position = self.calibration.space.named(self._stop.position)
        if self._stepping.mode == "turntable":
            self._report("moving", "Turning")
            self.rig.move(position, lambda stage, share: self._report("moving", stage, share))
            self._end_if_paused()
        else:
            self.rig.placed(position)

    def _record_until_good(self) -> None:
        for attempt in range(MOST_FAULTS):
            self._end_if_paused()
            try:
                fault: object = self._record_once("Recording again: do not move the source" if attempt else "Recording")
                if fault and self._stepping.mode == "timer" and attempt + 1 < MOST_FAULTS:
                    # Whoever moves the source when the noise ends needs the time to move it back.
                    self._count_down(self._stepping.wait, "The same position again")
            except DeviceError as error:
                if not self._has_heard or not self._reconnect_seconds:
                    raise
                self._reconnect(error)
                fault = error
            if not fault:
                return
        raise _Ended(Ending("faults", f"Paused after {MOST_FAULTS} bad takes in a row. {fault}"))

    def _record_once(self, message: str) -> Fault | None:
        calibration, rig, stop = self.calibration, self.rig, self._stop

        def meter(share: float, level_db: float) -> None:
            self._has_heard = True
            self._report("recording", message, share, level_db)

        self._report("recording", message)
        checked = record_take(rig, self._seconds, meter)
        source, fault = f"{rig.name}, {rig.excitation.description}", checked.fault
        if checked.steady and not fault:
            level_db = checked.recording.part(*checked.steady).level_db
            fault = level_jump(calibration.space, calibration.takes, stop.position, source, level_db)
        labels = Labels(position=stop.position, pass_number=stop.pass_number, source=source, steady=checked.steady)
        self.unsaved = (checked.recording, judged(labels, fault))
        self._save()
        return fault

    def _save(self) -> None:
        while self.unsaved:
            try:
                self.calibration.set_setup({**self.calibration.setup, **self.rig.describe()})
                take = self.calibration.store(*self.unsaved, self.rig.simulation)
            except ProjectError as error:
                self._wait_for_disk(error, *self.unsaved)
            except InputError:
                self.unsaved = None
                raise
            else:
                self.unsaved = None
                self._report("stored", take.reason or f"Good, {take.level_db:.0f} dBFS", 1, take=take)

    def _wait_for_disk(self, error: ProjectError, recording: Recording, labels: Labels) -> None:
        try:
            self._report("saving", f"{error} This one is kept in memory, and is stored as soon as it can be.")
            sleep(self._stopped, _RETRY_SECONDS)
        except (Cancelled, KeyboardInterrupt):
            with suppress(OSError, soundfile.SoundFileError):
                place = self.calibration.space.format(labels.position)
                raise ProjectError(f"{error} The take at {place} was put into {_rescue(recording, labels)}.") from None
            raise

    def _reconnect(self, error: DeviceError) -> None:
        deadline = time.monotonic() + self._reconnect_seconds
        silence = None if self.rig.excitation.kind == "external" else np.zeros(1, np.float32)
        while time.monotonic() < deadline:
            self._report("reconnecting", f"{error} The run goes on when it is back.")
            sleep(self._stopped, _RETRY_SECONDS)
            self._end_if_paused()
            with suppress(DeviceError), closing(self.rig.play(silence)) as blocks:
                next(blocks)
                break
        else:
            raise error
        if self._stepping.mode == "key":
            raise _Ended(Ending("waiting", f"The device is back. {self._ending().message}"))
        self._count_down(max(self._stepping.delay, self._stepping.wait))

    @property
    def _seconds(self) -> float:
        return self.calibration.plan.seconds if self.calibration.plan else Plan.seconds

    def _report(
        self, phase: Phase, message: str, share: float = 0, level_db: float | None = None, take: Take | None = None
    ) -> None:
        pace = float(np.median(self._paces[-20:])) if self._paces else self._stepping.duration(1, self._seconds)
        left = pace * len(self.calibration.status.remaining)
        self._watch(RunState(phase, self._stop, message, share, level_db, take, left))
        sleep(self._stopped, 0)


def skip(calibration: Calibration) -> None:
    """Leave the next stop out of the plan. It can be undone."""
    if calibration.plan and (remaining := calibration.status.remaining):
        calibration.set_plan(replace(calibration.plan, skipped=(*calibration.plan.skipped, remaining[0])), "Skip")


def redo(calibration: Calibration, take: Take | None = None) -> Stop:
    """Exclude a take, by default the last good one, and give its stop. A planned stop is then open again."""
    take = take or next(reversed(calibration.status.usable), None)
    if take is None or take.position is None:
        raise InputError("There is no labelled take to redo.")
    if not take.excluded:
        calibration.exclude([take.id], "Redone at the user's request.")
    return Stop(take.position, take.pass_number)


def _rescue(recording: Recording, labels: Labels) -> str:
    """The temporary folder is often on another disk, or in memory."""
    descriptor, path = tempfile.mkstemp(".wav", "solomic-take-")
    soundfile.write(
        descriptor,
        recording.part(*labels.steady or (0, recording.frames)).samples,
        recording.rate,
        "FLOAT",
        format="WAV",
    )
    return path
