"""Cuts a stream into overlapping windows, locates each, and steadies the answers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from solomic import limits
from solomic.errors import InputError
from solomic.exchange.audio import audio_info, read_blocks
from solomic.live.place_tracker import PlaceTracker
from solomic.live.tracker import Tracker
from solomic.method.estimate import Estimate
from solomic.method.model import Model
from solomic.method.places.model import PlaceModel
from solomic.method.training import AnyModel
from solomic.progress import Progress, silent
from solomic.take import Recording

READINGS_PER_SECOND = 10
# The short window follows a moving source. The long one is tried where that is too little, as with speech.
SHORT_SECONDS = 0.5
LONG_SECONDS = 1.5
# A place is named from a few syllables, and a new talker has to fill most of the window.
PLACE_SECONDS = 1.0
# What cannot be located counts as quiet if it is this much below the last sound that could, or at first this faint.
_QUIETER_DB = 15.0
_QUIET_DB = -55.0
_BACKLOG_SECONDS = 0.25
_FILE_BLOCK_SECONDS = 5.0


def follow(model: AnyModel, blocks: Iterable[Recording], keep_up: bool = False) -> Iterator[Estimate]:
    """Blocks may have any length. With `keep_up`, a backlog is passed over, so a slow computer stays current."""
    return (estimate for estimate, _ in follow_windows(model, blocks, keep_up))


def follow_windows(
    model: AnyModel, blocks: Iterable[Recording], keep_up: bool = False
) -> Iterator[tuple[Estimate, Recording]]:
    """Each estimate with the window of sound that it rests on."""
    reader = _PlaceReader(model) if isinstance(model, PlaceModel) else _PositionReader(model)
    recent: np.ndarray | None = None
    frames, tick = 0, int(np.ceil(limits.MIN_SECONDS * READINGS_PER_SECOND))
    for block in blocks:
        longest = round(LONG_SECONDS * block.rate)
        recent = block.samples if recent is None else np.concatenate([recent[-longest:], block.samples])
        frames += block.frames
        while (behind := frames - round(tick * block.rate / READINGS_PER_SECOND)) >= 0:
            if not keep_up or behind < _BACKLOG_SECONDS * block.rate:
                window = Recording(recent[: len(recent) - behind][-longest:], block.rate)
                yield reader.read(window, tick / READINGS_PER_SECOND)
            tick += 1


def follow_file(
    model: AnyModel, path: str | Path, progress: Progress = silent, channels: tuple[int, ...] | None = None
) -> Iterator[Estimate]:
    """The track through a file of any length, which is read a few seconds at a time."""
    seconds, time = audio_info(Path(path)).seconds, None
    for estimate in follow(model, read_blocks(Path(path), _FILE_BLOCK_SECONDS, channels)):
        progress("Tracking", min((time := estimate.time or 0) / seconds, 1))
        yield replace(estimate, file=str(path))
    if time is None:
        raise InputError(f"{path} lasts only {seconds:.2g} s, too short for a track. Locate it instead.")


def _latest(window: Recording, seconds: float) -> Recording:
    return window.part(max(window.frames - round(seconds * window.rate), 0), window.frames)


class _Reader:
    _quiet_db = _QUIET_DB

    def _judged(self, estimate: Estimate, heard: Recording, level_db: float) -> Estimate:
        """Marked as quiet if there is no answer and little sound."""
        if estimate.state == "ok":
            self._quiet_db = heard.level_db - _QUIETER_DB
        elif estimate.quiet or level_db < self._quiet_db:
            estimate = replace(estimate, quiet=True, reason="There is too little sound to locate.")
        return replace(estimate, level_db=level_db)


class _PlaceReader(_Reader):
    def __init__(self, model: PlaceModel) -> None:
        self._model, self._tracker = model, PlaceTracker()

    def read(self, window: Recording, time: float) -> tuple[Estimate, Recording]:
        heard = _latest(window, PLACE_SECONDS)
        estimate, guess = self._model.guess(heard)
        estimate = self._judged(estimate, heard, _latest(window, SHORT_SECONDS).level_db)
        return self._tracker.update(time, replace(estimate, time=time), guess), heard


class _PositionReader(_Reader):
    def __init__(self, model: Model) -> None:
        self._model, self._tracker = model, Tracker(model.region) if model.region else None

    def read(self, window: Recording, time: float) -> tuple[Estimate, Recording]:
        heard = _latest(window, SHORT_SECONDS)
        estimate, level_db = self._model.locate(heard), heard.level_db
        if estimate.state != "ok" and heard.frames < window.frames and window.level_db > self._quiet_db:
            longer = self._model.locate(window)
            if longer.state == "ok":
                estimate, heard = longer, window
        estimate = replace(self._judged(estimate, heard, level_db), time=time, raw_position=estimate.position)
        return self._steadied(estimate, time, heard.seconds) if estimate.state == "ok" else estimate, heard

    def _steadied(self, estimate: Estimate, time: float, seconds: float) -> Estimate:
        if not self._tracker:
            return estimate
        if track := self._tracker.update(time, seconds, estimate):
            return replace(estimate, position=track[0], interval=track[1])
        return replace(estimate, position=None, interval=None, reason="The latest answers contradict each other.")
