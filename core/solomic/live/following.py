"""Cuts a stream into overlapping windows, locates each, and steadies the answers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from solomic import limits
from solomic.errors import InputError
from solomic.exchange.audio import audio_info, read_blocks
from solomic.live.tracker import Tracker
from solomic.method.estimate import Estimate
from solomic.method.model import Model
from solomic.progress import Progress, silent
from solomic.take import Recording

READINGS_PER_SECOND = 10
# The short window follows a moving source. The long one is tried where that is too little, as with speech.
SHORT_SECONDS = 0.5
LONG_SECONDS = 1.5
# What cannot be located counts as quiet if it is this much below the last sound that could, or at first this faint.
_QUIETER_DB = 15.0
_QUIET_DB = -55.0
_BACKLOG_SECONDS = 0.25
_FILE_BLOCK_SECONDS = 5.0


@dataclass(frozen=True)
class Reading:
    """Where the source is at `time`, in seconds from the stream's start."""

    time: float
    state: Literal["ok", "unknown", "quiet"]
    position: dict[str, float] | None  # steadied, and carried forward to `time`
    interval: dict[str, tuple[float, float]] | None
    reason: str | None
    level_db: float
    estimate: Estimate  # of the latest window alone
    heard: Recording | None = field(default=None, compare=False, repr=False)  # that window; drop it to keep readings

    def to_json(self) -> dict[str, Any]:
        return {
            "time": self.time,
            **self.estimate.to_json(),
            "status": self.state,
            "reason": self.reason,
            "position": self.position,
            "interval": self.interval,
            "level_db": self.level_db,
            "raw_position": self.estimate.position,
        }


def follow(model: Model, blocks: Iterable[Recording], keep_up: bool = False) -> Iterator[Reading]:
    """Blocks may have any length. With `keep_up`, a backlog is passed over, so a slow computer stays current."""
    reader = _Reader(model)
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
    model: Model, path: str | Path, progress: Progress = silent, channels: tuple[int, ...] | None = None
) -> Iterator[Reading]:
    """The track through a file of any length, which is read a few seconds at a time."""
    seconds, time = audio_info(Path(path)).seconds, None
    for reading in follow(model, read_blocks(Path(path), _FILE_BLOCK_SECONDS, channels)):
        progress("Tracking", min((time := reading.time) / seconds, 1))
        yield reading
    if time is None:
        raise InputError(f"{path} lasts only {seconds:.2g} s, too short for a track. Locate it instead.")


class _Reader:
    def __init__(self, model: Model) -> None:
        self._model, self._tracker = model, Tracker(model.region) if model.region else None
        self._quiet_db = _QUIET_DB

    def read(self, window: Recording, time: float) -> Reading:
        heard = window.part(max(window.frames - round(SHORT_SECONDS * window.rate), 0), window.frames)
        estimate, level_db = self._model.locate(heard), heard.level_db
        if not estimate.position and heard.frames < window.frames and window.level_db > self._quiet_db:
            longer = self._model.locate(window)
            if longer.position:
                estimate, heard = longer, window
        reading = Reading(time, "unknown", None, None, estimate.reason, level_db, estimate, heard)
        if not estimate.position or not self._tracker:
            quiet = estimate.quiet or level_db < self._quiet_db
            return replace(reading, state="quiet", reason="There is too little sound to locate.") if quiet else reading
        self._quiet_db = heard.level_db - _QUIETER_DB
        if track := self._tracker.update(time, heard.seconds, estimate):
            return replace(reading, state="ok", position=track[0], interval=track[1])
        return replace(reading, reason="The latest answers contradict each other.")
