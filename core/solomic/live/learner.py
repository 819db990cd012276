"""Learning while it listens: gathers talk into utterances, and hands their spectra to the project."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import NamedTuple, cast

from solomic import learning
from solomic.calibration import Calibration
from solomic.data.take import Recording
from solomic.errors import InputError, ProjectBusy, ProjectError, SolomicError
from solomic.features.spectra import Spectra
from solomic.live.listener import Listener
from solomic.live.speech import SpeechSegment, joined
from solomic.progress import Report
from solomic.project import Project
from solomic.results.model import PlaceModel

# An utterance ends with this much talk, or with such a pause.
UTTERANCE_SECONDS, _PAUSE_SECONDS = 8.0, 1.8
# The project is written once a minute at most. While it cannot be, so many utterances wait.
_SAVE_SECONDS, _MOST_WAITING = 60.0, 200
# At the end, a project that is in use is awaited for this long.
_LAST_SAVE_SECONDS = 5.0
_TAUGHT_SECONDS, _LEAST_TAUGHT_SECONDS = 6.0, 1.5


class _Utterance(NamedTuple):
    heard_at: float  # POSIX time. That of `timed` follows a file's clock instead, where a file is listened to.
    timed: tuple[float, Spectra]


class Learner:
    """Lets a project's places grow from the talk that a listener hears.

    It is off until `enabled` is set. Audio stays in memory only until its utterance ends.
    A project that is open read-only is opened for each change, so that other programs can use it in between.
    """

    def __init__(self, calibration: Calibration, listener: Listener, report: Report) -> None:
        calibration.project.require_places("Learning")
        self.enabled = False
        self._calibration, self._listener, self._report = calibration, listener, report
        self._talk: list[SpeechSegment] = []
        self._waiting: deque[_Utterance] = deque(maxlen=_MOST_WAITING)
        self._time = self._heard = self._saved = 0.0  # on the listener's clock
        self._offers, self._lock = 0, threading.RLock()
        self._failure: SolomicError | None = None  # of the last try to save
        self._dropped = 0
        self._talk_heard_at, self._forgotten_at = 0.0, calibration.status.contents.forgotten_at
        listener.on_speech.append(self._hear)
        listener.on_tick.append(self._tick)

    def last_talk(self) -> Recording:
        """Give the last few seconds of talk, for `Calibration.teach`."""
        sound = self._listener.last_speech(_TAUGHT_SECONDS)
        if not sound or sound.seconds < _LEAST_TAUGHT_SECONDS:
            raise InputError("Too little talk was heard in the last minute. Say a sentence there, and try again.")
        return sound

    def close(self) -> None:
        """Save what is waiting, as soon as the project allows, or else leave it beside the project.

        Raises `ProjectError` if any talk has not reached the project.
        """
        self._end_utterance()
        deadline = time.monotonic() + _LAST_SAVE_SECONDS
        self._save()
        while self._waiting and isinstance(self._failure, ProjectBusy) and time.monotonic() < deadline:
            time.sleep(_LAST_SAVE_SECONDS / 10)
            self._save()
        news = [self._leave_over()] if self._waiting else []
        if lost := len(self._waiting) + self._dropped:
            news.append(f"What was learned from {lost} utterance(s) is lost.")
        if any(news):
            raise ProjectError(" ".join(filter(None, [*news, str(self._failure or "")])))

    def _leave_over(self) -> str:
        """Move the waiting talk to a file beside the project, and say so. If that fails, it stays waiting."""
        with suppress(ProjectError), Project.open(self._calibration.path, read_only=True) as project:
            self._drop_forgotten(project)
        with suppress(OSError):
            if self._waiting:
                file = learning.leave_over(self._calibration.path, [one.timed for one in self._waiting])
                self._waiting.clear()
                return f"What was learned is not in the project yet. It waits in {file.name} until Solomic next learns."
        return ""

    def _drop_forgotten(self, project: Project) -> None:
        """Drop the talk from before a new Forget. An old one is passed over, since the clock may have been set back."""
        if (forgotten_at := project.status.contents.forgotten_at) != self._forgotten_at:
            self._forgotten_at, self._dropped = forgotten_at, 0
            self._waiting = deque((one for one in self._waiting if one.heard_at > forgotten_at), _MOST_WAITING)
            if self._talk_heard_at <= forgotten_at:
                self._talk = []

    def _hear(self, speech: SpeechSegment) -> None:
        if not self.enabled:
            return
        if self._talk:
            last = self._talk[-1]
            has_paused = speech.began - last.began > timedelta(seconds=last.sound.seconds + _PAUSE_SECONDS)
            if has_paused or len({last.place, speech.place} - {None}) > 1:
                self._end_utterance()
        if not self._talk:
            self._talk_heard_at = time.time() - speech.sound.seconds
        self._talk.append(speech)
        self._heard = self._time
        if sum(one.sound.seconds for one in self._talk) >= UTTERANCE_SECONDS:
            self._end_utterance()

    def _tick(self, now: float) -> None:
        self._time = now
        if now - self._heard > 3 * _PAUSE_SECONDS:
            self._end_utterance()
        if now - self._saved >= _SAVE_SECONDS:
            self._saved = now
            self._save()

    def _end_utterance(self) -> None:
        with self._lock:
            talk, self._talk = self._talk, []
            model = cast(PlaceModel, self._listener.model)
            if self.enabled and talk and (segment := learning.utterance(model, joined([one.sound for one in talk]))):
                if len(self._waiting) == _MOST_WAITING:
                    if not self._dropped:
                        self._report("The project still cannot be written, so the oldest talk is being lost.", True)
                    self._dropped += 1
                self._waiting.append(_Utterance(self._talk_heard_at, (talk[0].began.timestamp(), segment)))

    def _save(self) -> None:
        with self._lock:
            if not self.enabled:
                self._waiting.clear()
            if not self._waiting:
                return
            try:
                with self._writable() as calibration, (project := calibration.project).exclusively():
                    self._drop_forgotten(project)
                    learning.learn_left_over(project, calibration.place_model)
                    if self._waiting:
                        learning.learn(project, calibration.place_model, [one.timed for one in self._waiting])
                    offers = calibration.offers
            except SolomicError as error:
                if not self._failure:
                    self._report(f"What was learned is not saved yet. {error}", True)
                self._failure = error
                return
            self._waiting.clear()
            if len(offers) > self._offers:
                self._report(f"A spot keeps being used, and can become a place. {offers[-1]}.", False)
            self._offers, self._failure = len(offers), None

    @contextmanager
    def _writable(self) -> Iterator[Calibration]:
        if self._calibration.project.read_only:
            with Calibration.open(self._calibration.path) as calibration:
                yield calibration
        else:
            yield self._calibration
