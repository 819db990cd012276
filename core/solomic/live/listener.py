"""Listens for as long as it is wanted: through a lost microphone, a pause, and changes to the project."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from solomic.calibration import Calibration
from solomic.data.take import Recording
from solomic.errors import DeviceError, InputError
from solomic.live.following import Follower, Moment
from solomic.live.inputs import AudioInput
from solomic.live.presence import DayLog, Occupancy
from solomic.live.speech import RecentSpeech, SpeechSegment
from solomic.live.watching import WatchedProject
from solomic.outputs import Outputs, OutputSettings, saved_settings
from solomic.progress import Report
from solomic.results.estimate import Estimate
from solomic.results.model import AnyModel
from solomic.results.reading import Reading

RETRY_SECONDS = 2.0
# No microphone gives exact zeros for this long while it hears.
MUTED_SECONDS = 2.0
_LOOK_SECONDS = 1.0
_MUTED = (
    "The microphone gives only zeros: it is muted, or Solomic may not use it. "
    "Unmute it, allow it in the system's privacy settings, and turn off any noise gate."
)
_MOVED = (
    "For a long time much was heard and hardly anything recognised. If the microphone has moved, put it back or "
    "record again."
)
_TELEVISION = " If a television or a radio is talking, teach its place and ignore it."


class Listener:
    """`readings` blocks. All else may be called from any thread.

    Without `outputs`, a real microphone sends where the user's settings say, and any other source nowhere.
    `options` are members of the project's `ListeningOptions`, for this listener alone.
    """

    def __init__(
        self,
        calibration: Calibration,
        source: AudioInput,
        report: Report,
        outputs: OutputSettings | None = None,
        day: DayLog | None = None,
        **options: Any,
    ) -> None:
        if source.channels not in (None, wanted := calibration.model.channels):
            raise InputError(
                f"The project was recorded with {wanted} channel(s), and {source.channels} are chosen. "
                "Choose the same input channels."
            )
        if outputs is None:
            outputs = saved_settings(calibration, report) if source.kind == "microphone" else OutputSettings()
        self.outputs, self.day = outputs, day or DayLog()
        self.on_speech: list[Callable[[SpeechSegment], None]] = []  # called on the listening thread, for each segment
        self.on_tick: list[Callable[[float], None]] = []  # and about once a second, with the time
        self._project = WatchedProject(calibration, options, outputs.mqtt_name or calibration.path.stem)
        self._source, self._report = source, report
        self._occupancy, self._speech = Occupancy(), RecentSpeech()
        self._stopped, self._paused, self._woken = False, False, threading.Event()
        self._time, self._clock, self._looked = 0.0, time.monotonic(), 0.0
        self._started = datetime.now().astimezone()
        self._problem: str | None = None

    @property
    def model(self) -> AnyModel:
        return self._project.model

    def last_speech(self, seconds: float = 10) -> Recording | None:
        """The latest talk within the last minute."""
        return self._speech.last(seconds)

    @property
    def is_paused(self) -> bool:
        return self._paused

    def pause(self, paused: bool = True) -> None:
        """Close the microphone, and forget the sound that is in memory."""
        if paused != self._paused:
            self._paused = paused
            self._woken.set()
            self._report("Listening is paused." if paused else "Listening goes on.", False)

    def resume(self) -> None:
        self.pause(False)

    def stop(self) -> None:
        self._stopped = True
        self._woken.set()

    def readings(self) -> Generator[Reading, None, None]:
        """Until `stop`, or the end of a file. Times run on through a gap.

        A device that fails before the first reading raises, since that is a mistake in the set-up.
        """
        project = self._project
        with Outputs(self.outputs, project.subject, self._report, self.pause) as outputs, closing(self._run()) as run:
            for reading in run:
                outputs.send(reading, project.subject)
                yield reading
                if self._time - self._looked >= _LOOK_SECONDS:
                    self._looked = self._time
                    for hook in self.on_tick:
                        hook(self._time)
                    self._take_up_changes()

    def _run(self) -> Generator[Reading, None, None]:
        while not self._stopped:
            self._woken.clear()
            if self._paused and self._source.reopens:
                yield self._gap(None)
            else:
                try:
                    if (yield from self._listen()):
                        return
                    continue
                except DeviceError as error:
                    if not self._time:
                        raise
                    yield self._gap(str(error))
            if not self._stopped:
                self._woken.wait(RETRY_SECONDS)

    def _listen(self) -> Generator[Reading, None, bool]:
        """Ends with whether the sound has, and not just this stretch of listening."""
        source, follower = self._source, Follower(self.model)
        start, zeros, sounded = self._time and self._now(), 0.0, time.monotonic()
        self._speech = RecentSpeech()
        with closing(source.open()) as blocks:
            for block in blocks:
                if self._stopped or (self._paused and source.reopens):
                    return False
                if block.samples.any():
                    zeros, sounded = 0.0, time.monotonic()
                zeros += block.seconds
                # A pipe may as well carry a file's silence, which comes faster than it lasts.
                is_live = source.reopens or (source.kind == "pipe" and time.monotonic() - sounded > zeros / 2)
                is_muted = is_live and zeros > MUTED_SECONDS + block.seconds
                follower.model, follower.speech_only = self.model, not self._project.options.any_sound
                for moment in follower.hear(block, keep_up=source.kind != "file"):
                    self._time, self._clock = round(start + (moment.estimate.time or 0), 1), time.monotonic()
                    yield self._gap(None) if self._paused else self._gap(_MUTED) if is_muted else self._read(moment)
        return True

    def _now(self) -> float:
        return round(self._time + time.monotonic() - self._clock, 1)

    def _gap(self, problem: str | None) -> Reading:
        """There is no sound: for that problem, or for a pause."""
        self._time, self._clock, self._speech = max(self._now(), 0.1), time.monotonic(), RecentSpeech()
        if problem and not self._problem:
            self._problem = problem
            self._report(f"{problem} Solomic goes on listening as soon as the sound is back.", True)
        estimate = Estimate(reason=problem or "Listening is paused.", failed=bool(problem), time=self._time)
        presence = self._occupancy.presence(self._time, self._project.options.hold_seconds, None)
        return Reading(estimate, presence, paused=not problem)

    def _read(self, moment: Moment) -> Reading:
        if self._problem and moment.heard.samples.any():
            self._problem = None
            self._report("The sound is back.", False)
        estimate, occupancy, ignored = replace(moment.estimate, time=self._time), self._occupancy, None
        place = estimate.place
        is_real = self._source.kind == "microphone"
        when = datetime.now().astimezone() if is_real else self._started + timedelta(seconds=self._time)
        if place in self._project.ignored:
            ignored, why = place, f"The sound comes from “{place}”, which is ignored."
            estimate = replace(estimate, place=None, probability=None, quiet=True, reason=why)
        elif place and place not in self._project.subject.places:
            why = "The sound comes from a place that was removed or merged. Train the project again."
            estimate, place = replace(estimate, place=None, probability=None, reason=why), None
        if moment.step:
            seemed_moved = occupancy.moved
            occupancy.count(moment.estimate.state == "ok")
            if occupancy.moved != seemed_moved:
                news = _MOVED + _TELEVISION * self.model.space.is_places
                self._report(news if occupancy.moved else "The room is recognised again.", occupancy.moved)
            if estimate.place:
                occupancy.hear(estimate.place, self._time, when)
            if self.model.space.is_places and not ignored:
                self.day.add(when, estimate.place)
        if speech := self._speech.add(when, moment.step, place):
            for hook in self.on_speech:
                hook(speech)
        presence = occupancy.presence(self._time, self._project.options.hold_seconds, estimate.place)
        return Reading(estimate, presence, moment.heard, ignored)

    def _take_up_changes(self) -> None:
        project, before = self._project, self.model.take_ids
        if (names := project.look()) is None:
            return
        if not np.array_equal(before, self.model.take_ids) or any(old != new for old, new in names.items()):
            self._report("The project has changed, and listening follows it.", False)
        self.day.rename(names)
        self._occupancy.keep({old: new for old, new in names.items() if new in project.subject.places})
