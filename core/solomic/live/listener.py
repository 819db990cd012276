"""The listener, which goes on through a lost microphone, a pause, and changes to the project."""

import math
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
from solomic.live.decoding import NoSound
from solomic.live.following import Follower
from solomic.live.inputs import AudioInput
from solomic.live.presence import DayLog, Occupancy
from solomic.live.readers import LocatedWindow
from solomic.live.saved_state import SavedState
from solomic.live.speech import RecentSpeech, SpeechSegment
from solomic.live.streams import LoginRefused
from solomic.live.watching import WatchedProject
from solomic.outputs import Outputs, OutputSettings, saved_settings
from solomic.progress import Report
from solomic.results.estimate import Estimate
from solomic.results.model import AnyModel
from solomic.results.reading import Presence, Reading

RETRY_SECONDS = 2.0
# A camera locks an account whose password keeps being wrong.
LOGIN_RETRY_SECONDS = 30.0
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
_REMOVED = "The sound comes from a place that was removed or merged. Train the project again."
_LEFT_OFF = "Listening was left switched off. Turn it on in Home Assistant, press Resume, or add --resume."


class Listener:
    """Turns an audio input into readings, and sends them to the outputs.

    `readings` blocks. All else may be called from any thread.

    Without `outputs`, a real microphone sends where the user's settings say, and any other input nowhere.
    `options` are members of the project's `ListeningOptions`, for this listener alone.
    With a real microphone or a broker, a pause and the last place outlast the listener (see `SavedState`).
    """

    def __init__(
        self,
        calibration: Calibration,
        audio: AudioInput,
        report: Report,
        outputs: OutputSettings | None = None,
        day: DayLog | None = None,
        **options: Any,
    ) -> None:
        if audio.channels not in (None, wanted := calibration.model.channels):
            raise InputError(
                f"The project was recorded with {wanted} channel(s), and {audio.channels} are chosen. "
                "Choose the same input channels."
            )
        if outputs is None:
            outputs = saved_settings(calibration, report) if audio.kind == "microphone" else OutputSettings()
        self.outputs, self.day = outputs, day or DayLog()
        self.on_speech: list[Callable[[SpeechSegment], None]] = []  # called on the listening thread, for each segment
        self.on_tick: list[Callable[[float], None]] = []  # and about once a second, with the time
        self._project = WatchedProject(calibration, options, outputs.mqtt_name or calibration.path.stem)
        self._audio, self._report = audio, report
        self._occupancy, self._speech = Occupancy(), RecentSpeech()
        self._stopped, self._paused, self._woken = False, False, threading.Event()
        self._time, self._clock, self._looked = 0.0, time.monotonic(), 0.0
        self._started = datetime.now().astimezone()
        self._problem: str | None = None  # why there is no sound
        self._saved = SavedState(calibration.path) if audio.kind == "microphone" or outputs.mqtt else None
        self._was_resumed = False
        if self._saved and (last := self._saved.last_heard()) and last[0] in self._project.subject.places:
            self._occupancy.hear(last[0], -math.inf, last[1])

    @property
    def model(self) -> AnyModel:
        return self._project.model

    def last_speech(self, seconds: float = 10) -> Recording | None:
        """Give up to so much of the latest talk within the last minute."""
        return self._speech.last(seconds)

    @property
    def is_paused(self) -> bool:
        return self._paused

    def pause(self) -> None:
        """Close the microphone and forget the sound that is in memory, until `resume`."""
        if not self._paused:
            self._switch(paused=True)
            self._report("Listening is paused.", False)

    def resume(self) -> None:
        """End a pause, also one that an earlier run has left."""
        was_paused, self._was_resumed = self._paused, True
        self._switch(paused=False)
        if was_paused:
            self._report("Listening goes on.", False)

    def stay_paused(self) -> None:
        """Go on with the pause of an earlier run, unless the user has ended it since."""
        if not (self._paused or self._was_resumed):
            self._switch(paused=True)
            self._report(_LEFT_OFF, False)

    def stop(self) -> None:
        """Make `readings` end."""
        self._stopped = True
        self._woken.set()

    def readings(self) -> Generator[Reading, None, None]:
        """Give about ten readings a second, until `stop` or the end of a file. Times run on through a gap.

        A device that cannot be opened at the start raises, since that is a mistake in the set-up. With a broker it
        gives error readings instead, so that Home Assistant shows what is wrong.
        """
        project, saved = self._project, self._saved
        if saved and saved.is_off:
            self.stay_paused()
        with Outputs(self.outputs, project.subject, self._report, self) as outputs, closing(self._run()) as run:
            try:
                for reading in run:
                    if saved:
                        saved.save_last_heard(reading.presence)
                    outputs.send(reading, project.subject)
                    yield reading
                    if self._time - self._looked >= _LOOK_SECONDS:
                        self._looked = self._time
                        for hook in self.on_tick:
                            hook(self._time)
                        self._take_up_changes()
            finally:
                if saved:
                    saved.save_last_heard(self._presence(), is_final=True)

    def _switch(self, paused: bool) -> None:
        self._paused = paused
        self._woken.set()
        try:
            if self._saved:
                self._saved.save_switch(paused)
        except InputError as error:
            self._report(str(error), True)

    def _run(self) -> Generator[Reading, None, None]:
        """Open the input whenever it is wanted, and give a gap every so often while it is not open."""
        next_try = 0.0
        while not self._stopped:
            self._woken.clear()
            if (self._paused and self._audio.reopens) or time.monotonic() < next_try:
                yield self._gap(self._problem)
            else:
                try:
                    if (yield from self._listen()):
                        return
                    continue
                except DeviceError as error:
                    if not (self._time or self.outputs.mqtt or isinstance(error, NoSound)):
                        raise
                    next_try = time.monotonic() + LOGIN_RETRY_SECONDS * isinstance(error, LoginRefused)
                    yield self._gap(str(error))
            if not self._stopped:
                self._woken.wait(RETRY_SECONDS)

    def _listen(self) -> Generator[Reading, None, bool]:
        """Open the input and follow it. Returns True if the sound has ended, and False at a pause or a stop."""
        audio, follower, start = self._audio, None, 0.0
        zeros, sounded = 0.0, time.monotonic()
        with closing(audio.open()) as blocks:
            for block in blocks:
                if self._stopped or (self._paused and audio.reopens):
                    return False
                if block is None or self._paused:  # The sound is late, or runs on through a pause unheard.
                    if self._paused or self._problem:
                        follower = None
                        yield self._gap(self._problem, block.seconds if block else None)
                    continue
                if not follower:
                    follower, start, self._speech = Follower(self.model), self._time and self._now(), RecentSpeech()
                if block.samples.any():
                    zeros, sounded = 0.0, time.monotonic()
                zeros += block.seconds
                # A pipe may as well carry a file's silence, which comes faster than it lasts.
                is_live = audio.reopens or (audio.kind == "pipe" and time.monotonic() - sounded > zeros / 2)
                is_muted = is_live and zeros > MUTED_SECONDS + block.seconds
                follower.model, follower.speech_only = self.model, not self._project.options.any_sound
                for located in follower.hear(block, keep_up=audio.kind != "file"):
                    self._time, self._clock = round(start + (located.estimate.time or 0), 1), time.monotonic()
                    yield self._gap(_MUTED if is_muted else None) if self._paused or is_muted else self._read(located)
        return True

    def _now(self) -> float:
        return round(self._time + time.monotonic() - self._clock, 1)

    def _gap(self, problem: str | None, seconds: float | None = None) -> Reading:
        """The reading while there is no sound: for a pause, or else for that problem. By default the clock is read."""
        passed = time.monotonic() - self._clock if seconds is None else seconds
        self._time, self._clock, self._speech = max(self._time + passed, 0.1), time.monotonic(), RecentSpeech()
        now = round(self._time, 1)
        if self._paused or not problem:
            return Reading(Estimate(reason="Listening is paused.", time=now), self._presence(), paused=True)
        if not self._problem:
            self._report(f"{problem} Solomic goes on listening as soon as the sound is back.", True)
        self._problem = problem
        self._occupancy.empty()
        return Reading(Estimate(reason=problem, failed=True, time=now), self._presence())

    def _presence(self, shown: tuple[str, ...] = ()) -> Presence:
        return self._occupancy.presence(self._time, self._project.options.hold_seconds, shown)

    def _read(self, located: LocatedWindow) -> Reading:
        """The reading for a window of sound. It also brings the occupancy, the day and the latest talk up to date."""
        if self._problem and located.heard.samples.any():
            self._problem = None
            self._report("The sound is back.", False)
        (estimate, ignored), occupancy = self._of_places_in_use(located), self._occupancy
        is_real = self._audio.kind == "microphone"
        when = datetime.now().astimezone() if is_real else self._started + timedelta(seconds=self._time)
        if located.step:
            seemed_moved = occupancy.moved
            occupancy.count(located.estimate.state == "ok")
            if occupancy.moved != seemed_moved:
                news = _MOVED + _TELEVISION * self.model.space.is_places
                self._report(news if occupancy.moved else "The room is recognised again.", occupancy.moved)
            for place in reversed(estimate.sounding):  # The strongest is the last place.
                occupancy.hear(place, self._time, when)
            if self.model.space.is_places and (estimate.place or not ignored):
                self.day.add(when, estimate.sounding)
        if located.overlap:  # A second talker is noticed late, so the talk just before is in doubt too.
            self._speech = RecentSpeech()
        elif speech := self._speech.add(when, located.step, estimate.place or ignored):
            for hook in self.on_speech:
                hook(speech)
        presence = self._presence(estimate.sounding)
        return Reading(estimate, presence, located.heard, ignored, probabilities=located.probabilities)

    def _of_places_in_use(self, located: LocatedWindow) -> tuple[Estimate, str | None]:
        """The estimate without the places that are ignored or gone, and the ignored place that sounds."""
        heard = located.estimate
        ignored = next((place for place in heard.sounding if place in self._project.ignored), None)
        sounding = tuple(place for place in heard.sounding if place in self._project.subject.places)
        estimate = replace(heard, time=self._time, sounding=sounding)
        if sounding[:1] == heard.sounding[:1]:
            return estimate, ignored
        if sounding:
            return replace(estimate, place=sounding[0], probability=located.probabilities.get(sounding[0])), ignored
        why = f"The sound comes from “{ignored}”, which is ignored." if ignored else _REMOVED
        return replace(estimate, place=None, probability=None, quiet=bool(ignored), reason=why), ignored

    def _take_up_changes(self) -> None:
        project, before = self._project, self.model.take_ids
        if (names := project.look()) is None:
            return
        if not np.array_equal(before, self.model.take_ids) or any(old != new for old, new in names.items()):
            self._report("The places were changed. Listening now uses the new model.", False)
        self.day.rename(names)
        self._occupancy.keep({old: new for old, new in names.items() if new in project.subject.places})
