"""Records the takes of a plan. The project is its only memory, so a run resumes at the exact take."""

import math
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
import soundfile

from solomic.calibration import Calibration
from solomic.capture.checks import level_jump
from solomic.capture.motion_recorder import MotionRecorder
from solomic.capture.readiness import microphone_warning, why_unrecordable
from solomic.capture.rig import Rig, sleep
from solomic.capture.stepping import Stepping, next_trajectory
from solomic.capture.taking import excluded_for, record_take
from solomic.data.faults import Fault
from solomic.data.plan import Plan, Stop
from solomic.data.take import Labels, Recording, Take
from solomic.errors import Cancelled, DeviceError, InputError, ProjectError
from solomic.messages.recording import fault_text

MOST_FAULTS = 3
_TICK_SECONDS = 0.1
_RETRY_SECONDS = 1.0

RunPhase = Literal["countdown", "moving", "recording", "stored", "reconnecting", "saving"]


@dataclass(frozen=True)
class RunState:
    """What a run is doing at the moment, for the window or the terminal to show."""

    phase: RunPhase
    stop: Stop
    message: str
    share: float = 0.0  # of this phase
    level_db: float | None = None  # while recording
    take: Take | None = None  # once stored; `excluded` and `reason` are its verdict
    seconds_left: float = 0.0  # of the whole plan


@dataclass(frozen=True)
class RunEnding:
    """Why `Run.record` has returned."""

    kind: Literal["finished", "waiting", "paused", "faults"]
    message: str
    routine: bool = False  # the message only says where the plan stands


class _Ended(Exception):
    def __init__(self, ending: RunEnding) -> None:
        self.ending = ending


class Run:
    """Records the open stops of a plan with a rig, checks each take, and stores it.

    `record` blocks and reports to `watch`. `pause`, `mark` and `stop` are for other threads.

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
        self._recorder: MotionRecorder | None = None

    def pause(self) -> None:
        """End the run once the take in progress is stored, or in motion the pass."""
        self._paused.set()

    def mark(self) -> None:
        """Note that a source that is moved by hand is passing the mark that is shown."""
        if recorder := self._recorder:
            recorder.mark()

    def stop(self) -> None:
        """End sound and motion at once. `record` raises `Cancelled`."""
        self._stopped.set()
        self.rig.stop()

    def record(self, stepping: Stepping | None = None, at: Stop | None = None) -> RunEnding:
        """Record, and say why it has ended.

        By key, the next stop or pass; otherwise all that remain. With `at`, only that stop, planned or not.
        """
        self._paused.clear()
        self._stopped.clear()
        self._stepping, self._has_heard = stepping or Stepping(), False
        try:
            if self.unsaved:
                self._save()
                return self._ending()
            self._prepare([at] if at else self.calibration.status.remaining)
            if self._stepping.continuous and not at:
                return self._record_in_motion()
            self._record_stops(at)
            return self._ending()
        except _Ended as ended:
            return ended.ending
        except BaseException:
            self.rig.stop()
            raise

    def _prepare(self, stops: list[Stop]) -> None:
        """Refuse now what would otherwise fail an hour into the run."""
        calibration, rig, space = self.calibration, self.rig, self.calibration.space
        if error := why_unrecordable(calibration, rig):
            raise error
        if not stops and not calibration.plan:
            raise InputError("The project has no plan. Enter one, or give a position.")
        if self._stepping.continuous and rig.excitation.kind == "file":
            raise InputError("A source in motion needs steady noise, not a file. Choose white or pink noise.")
        positions = [space.position(position) for position in dict.fromkeys(stop.position for stop in stops)]
        if self._stepping.mode == "turntable":
            if not rig.moves:
                raise InputError("No turntable is set up. Choose its program, or step by key or by timer.")
            if not set(rig.moves) <= set(space.names):
                raise InputError("A turntable needs a project with an azimuth. Step by key or by timer.")
            for position in positions:
                rig.check_reach(space.named(position))
        if not self.accepts_microphone and (warning := microphone_warning(calibration, rig)):
            self.accepts_microphone = True
            raise _Ended(RunEnding("paused", warning))

    def _record_stops(self, at: Stop | None) -> None:
        """For each stop: wait, move the source, and record until a take is good."""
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

    def _record_in_motion(self) -> RunEnding:
        calibration, by_hand, remarks = self.calibration, self._stepping.by_marks, []
        delay = 0 if by_hand else self._stepping.delay
        while trajectory := next_trajectory(calibration, self._stepping):
            remaining = calibration.status.remaining
            if not by_hand and not trajectory.axes <= set(self.rig.moves):
                raise InputError("The turntable turns the azimuth only. Move the source along this plan by hand.")
            self._stop = Stop(trajectory.at(0), trajectory.pass_number)
            self._count_down(delay)
            self._report("moving", "Starting")
            calibration.project.set_setup({**calibration.project.setup, **self.rig.describe()})
            self._recorder = recorder = MotionRecorder(calibration, self.rig, trajectory, self._report_motion)
            outcome = recorder.record(by_hand, self._stepping.marks)
            for take in recorder.takes:
                self._stop = Stop(take.position or trajectory.at(0), trajectory.pass_number)
                self._report("stored", take.reason or f"Good, {take.level_db:.0f} dBFS", 1, take=take)
            if not outcome.is_whole:
                return RunEnding("faults", outcome.remark)
            remarks.append(outcome.remark)
            if len(calibration.status.remaining) >= len(remaining):
                return RunEnding(
                    "faults",
                    f"The recording covered none of the stops that are still to record. {outcome.remark}".strip(),
                )
            if by_hand:
                break
            delay = 0
        ending, said = self._ending(), " ".join(filter(None, dict.fromkeys(remarks)))
        return RunEnding(ending.kind, said) if said else ending

    def _report_motion(self, stop: Stop, message: str, share: float, level_db: float | None) -> None:
        self._stop = stop
        self._report("recording", message, share, level_db)

    def _next(self, at: Stop | None) -> Stop | None:
        return at or next(iter(self.calibration.status.remaining), None)

    def _ending(self) -> RunEnding:
        if stop := self._next(None):
            return RunEnding("waiting", f"Next: {self.calibration.space.format(stop.position)}.", routine=True)
        message = "The plan is complete." if self.calibration.plan else "The take is stored."
        return RunEnding("finished", message, routine=True)

    def _wait_for_hands(self, previous: Stop, stop: Stop) -> None:
        axes = zip(self.calibration.space.axes, previous.position, stop.position, strict=True)
        by_hand = [(axis, new) for axis, old, new in axes if old != new and axis.name not in self.rig.moves]
        if by_hand:
            settings = " and ".join(f"the {axis.title} to {axis.format(value)}" for axis, value in by_hand)
            raise _Ended(RunEnding("waiting", f"Set {settings} by hand, then go on."))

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
            raise _Ended(RunEnding("paused", f"Paused. {self._ending().message}"))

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
                message = "Recording again: do not move the source" if attempt else "Recording"
                if not (fault := self._record_once(message)):
                    return
                problem = fault_text(fault)
                if self._stepping.mode == "timer" and attempt + 1 < MOST_FAULTS:
                    # Whoever moves the source when the noise ends needs the time to move it back.
                    self._count_down(self._stepping.wait, "The same position again")
            except DeviceError as error:
                if not self._has_heard or not self._reconnect_seconds:
                    raise
                self._reconnect(error)
                problem = str(error)
        raise _Ended(RunEnding("faults", f"Paused after {MOST_FAULTS} bad takes in a row. {problem}"))

    def _record_once(self, message: str) -> Fault | None:
        """Play the excitation, check the take, and store it. A faulty one is stored as excluded."""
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
        labels = checked.labels(stop.position, stop.pass_number, source)
        self.unsaved = (checked.recording, excluded_for(labels, fault))
        self._save()
        return fault

    def _save(self) -> None:
        while self.unsaved:
            try:
                self.calibration.project.set_setup({**self.calibration.project.setup, **self.rig.describe()})
                take = self.calibration.project.store(*self.unsaved, self.rig.simulation)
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
            raise _Ended(RunEnding("waiting", f"The device is back. {self._ending().message}"))
        self._count_down(max(self._stepping.delay, self._stepping.wait))

    @property
    def _seconds(self) -> float:
        return self.calibration.plan.seconds if self.calibration.plan else Plan.seconds

    def _report(
        self, phase: RunPhase, message: str, share: float = 0, level_db: float | None = None, take: Take | None = None
    ) -> None:
        pace = self._stepping.duration(1, self._seconds, len(plan.positions) if (plan := self.calibration.plan) else 1)
        if self._paces and not self._stepping.continuous:
            pace = float(np.median(self._paces[-20:]))
        left = pace * len(self.calibration.status.remaining)
        self._watch(RunState(phase, self._stop, message, share, level_db, take, left))
        sleep(self._stopped, 0)


def _rescue(recording: Recording, labels: Labels) -> str:
    """Write a take to the temporary folder, which is often on another disk or in memory, and give its path."""
    descriptor, path = tempfile.mkstemp(".wav", "solomic-take-")
    soundfile.write(
        descriptor,
        recording.part(*labels.steady or (0, recording.frames)).samples,
        recording.rate,
        "FLOAT",
        format="WAV",
    )
    return path
