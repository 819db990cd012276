"""Cuts a stream into overlapping windows, locates each, and steadies the answers."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from solomic import limits
from solomic.data.take import Recording
from solomic.live.gate import STEP_SECONDS, Gate
from solomic.live.inputs import file_blocks
from solomic.live.tracker import PlaceTracker, Tracker
from solomic.progress import Progress, silent
from solomic.results.estimate import Estimate
from solomic.results.model import AnyModel, Model, PlaceModel

READINGS_PER_SECOND = round(1 / STEP_SECONDS)
# The short window follows a moving source. The long one is tried where that is too little, as with speech.
SHORT_SECONDS = 0.5
LONG_SECONDS = 1.5
# A place is named from a few syllables, and a new talker has to fill most of the window.
PLACE_SECONDS = 1.0
# What cannot be located counts as quiet if it is this much below the last sound that could, or at first this faint.
_QUIETER_DB = 15.0
_QUIET_DB = -55.0
# While a quiet room stays as it is, it is located only this often.
_IDLE_SECONDS = 2.0
_BACKLOG_SECONDS = 0.25
_TOO_FAINT, _NO_SPEECH = "There is too little sound to locate.", "Nobody is speaking."


@dataclass(frozen=True, slots=True)
class LocatedWindow:
    """One window of a stream, with its smoothed estimate."""

    estimate: Estimate
    heard: Recording  # the window that it rests on
    step: Recording | None  # the last tenth of a second, if that is speech, or with any sound above the room's noise


class Follower:
    """Locates a stream ten times a second.

    Its `model` and `speech_only` may be changed between blocks. Positions always follow any sound.
    """

    def __init__(self, model: AnyModel, speech_only: bool = False) -> None:
        self.model, self.speech_only = model, speech_only
        self._reader, self._gate = _reader_for(model), Gate()
        self._recent: np.ndarray | None = None
        self._frames, self._tick = 0, 1
        self._stirred = 0.0  # when something last stood out or was located
        self._located = -math.inf

    def hear(self, block: Recording, keep_up: bool = False) -> Iterator[LocatedWindow]:
        """Take a block of any length, and locate each window that ends in it.

        With `keep_up`, a backlog is passed over, so that a slow computer stays current.
        """
        if self._reader.model is not self.model:
            self._reader = _reader_for(self.model, self._reader)
        speech_only = self.speech_only and self._reader.may_wait_for_speech
        longest = round(LONG_SECONDS * block.rate)
        recent = block.samples if self._recent is None else np.concatenate([self._recent[-longest:], block.samples])
        self._recent, self._frames = recent, self._frames + block.frames
        while (behind := self._frames - round(self._tick * block.rate / READINGS_PER_SECOND)) >= 0:
            time, self._tick = self._tick / READINGS_PER_SECOND, self._tick + 1
            window = Recording.accepted(recent[: len(recent) - behind][-longest:], block.rate)
            step = _latest(window, STEP_SECONDS) if self._gate.passes(window, time, speech_only) else None
            if time >= limits.MIN_SECONDS and (not keep_up or behind < _BACKLOG_SECONDS * block.rate):
                yield (self._read_speech if speech_only else self._read)(window, step, time)

    def _read_speech(self, window: Recording, step: Recording | None, time: float) -> LocatedWindow:
        level_db = (latest := _latest(window, SHORT_SECONDS if step else STEP_SECONDS)).level_db
        if not step or (speech := self._gate.speech(PLACE_SECONDS, window.rate)).seconds < limits.MIN_SECONDS:
            return LocatedWindow(self._reader.rest(level_db, time, _NO_SPEECH), latest, step)
        return LocatedWindow(*self._reader.read(speech, level_db, time), step)

    def _read(self, window: Recording, step: Recording | None, time: float) -> LocatedWindow:
        reader, level_db = self._reader, (latest := _latest(window, SHORT_SECONDS)).level_db
        self._stirred = time if step else self._stirred
        if time - self._stirred > LONG_SECONDS and time - self._located < _IDLE_SECONDS:
            return LocatedWindow(reader.rest(level_db, time, _TOO_FAINT), latest, None)
        estimate, heard = reader.read(window, level_db, time)
        self._located, self._stirred = time, self._stirred if estimate.state == "quiet" else time
        return LocatedWindow(
            estimate, heard, step or (_latest(window, STEP_SECONDS) if reader.named_at == time else None)
        )


def follow(model: AnyModel, blocks: Iterable[Recording], speech_only: bool = False) -> Iterator[Estimate]:
    """Give ten smoothed estimates for each second of the blocks."""
    follower = Follower(model, speech_only)
    return (located.estimate for block in blocks for located in follower.hear(block))


def follow_file(
    model: AnyModel,
    path: str | Path,
    progress: Progress = silent,
    channels: tuple[int, ...] | None = None,
    audio_track: int | None = None,
) -> Iterator[Estimate]:
    """The track of any sound through a file of any length, which is read a few seconds at a time."""
    for estimate in follow(model, file_blocks(Path(path), channels, progress=progress, audio_track=audio_track)):
        yield replace(estimate, file=str(path))


def _latest(window: Recording, seconds: float) -> Recording:
    return window.part(max(window.frames - round(seconds * window.rate), 0), window.frames)


class _Reader:
    may_wait_for_speech = False
    _quiet_db = _QUIET_DB
    named_at = -math.inf  # when a window last had a place of its own

    def rest(self, level_db: float, time: float, reason: str) -> Estimate:
        """The answer where there is nothing to locate."""
        return Estimate(reason=reason, level_db=level_db, quiet=True, time=time)

    def _judged(self, estimate: Estimate, heard: Recording, level_db: float, time: float) -> Estimate:
        """Marked as quiet if there is no answer and little sound."""
        if estimate.state == "ok":
            self._quiet_db = heard.level_db - _QUIETER_DB
        elif estimate.quiet or level_db < self._quiet_db:
            estimate = replace(estimate, quiet=True, reason=_TOO_FAINT)
        return replace(estimate, level_db=level_db, time=time)


class _PlaceReader(_Reader):
    may_wait_for_speech = True

    def __init__(self, model: PlaceModel) -> None:
        self.model, self._tracker = model, PlaceTracker()

    def read(self, window: Recording, level_db: float, time: float) -> tuple[Estimate, Recording]:
        heard = _latest(window, PLACE_SECONDS)
        estimate, guess = self.model.guess(heard)
        self.named_at = time if estimate.place else self.named_at
        estimate = self._judged(estimate, heard, level_db, time)
        return self._tracker.update(
            time, estimate, self.model.places[guess.site] if guess and guess.llr[guess.site] > 0 else None
        ), heard

    def rest(self, level_db: float, time: float, reason: str) -> Estimate:
        return self._tracker.update(time, super().rest(level_db, time, reason))


class _PositionReader(_Reader):
    def __init__(self, model: Model) -> None:
        self.model, self._tracker = model, Tracker(model.region) if model.region else None

    def read(self, window: Recording, level_db: float, time: float) -> tuple[Estimate, Recording]:
        heard = _latest(window, SHORT_SECONDS)
        estimate = self.model.locate(heard)
        if estimate.state != "ok" and heard.frames < window.frames and window.level_db > self._quiet_db:
            longer = self.model.locate(window)
            if longer.state == "ok":
                estimate, heard = longer, window
        estimate = replace(self._judged(estimate, heard, level_db, time), raw_position=estimate.position)
        if self._tracker and estimate.state == "ok":
            estimate = self._tracker.update(time, heard.seconds, estimate)
        return estimate, heard


def _reader_for(model: AnyModel, last: _Reader | None = None) -> _PlaceReader | _PositionReader:
    if not isinstance(model, PlaceModel):
        return _PositionReader(model)
    if isinstance(last, _PlaceReader) and last.model.places == model.places:  # The name that is shown stays.
        last.model = model
        return last
    return _PlaceReader(model)
