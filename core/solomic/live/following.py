"""Cuts a stream into ticks of a tenth of a second, and gives an answer for each."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from solomic import limits
from solomic.data.take import Recording
from solomic.live.encoder import KEPT_SECONDS, TICK_SECONDS, StreamEncoder
from solomic.live.inputs import file_blocks
from solomic.live.readers import LocatedWindow, PlaceReader, PositionReader, Reader
from solomic.progress import Progress, silent
from solomic.results.estimate import Estimate
from solomic.results.model import AnyModel, PlaceModel

READINGS_PER_SECOND = round(1 / TICK_SECONDS)
_BACKLOG_SECONDS = 0.25


class Follower:
    """Locates a stream ten times a second.

    Its `model` and `speech_only` may be changed between blocks. Positions always follow any sound.
    """

    def __init__(self, model: AnyModel, speech_only: bool = False) -> None:
        self.model, self.speech_only = model, speech_only
        self._encoder = StreamEncoder()
        self._reader = self._reader_for(model)
        self._buffer, self._filled = np.empty((0, 1), np.float32), 0
        self._frames, self._tick = 0, 1

    def hear(self, block: Recording, keep_up: bool = False) -> Iterator[LocatedWindow]:
        """Take a block of any length, and locate each window that ends in it.

        With `keep_up`, a backlog is passed over, so that a slow computer stays current.
        """
        if self._reader.model is not self.model:
            self._reader = self._reader_for(self.model, self._reader)
        longest = round(KEPT_SECONDS * block.rate)
        recent, self._frames = self._appended(block.samples, longest), self._frames + block.frames
        while (behind := self._frames - round(self._tick * block.rate / READINGS_PER_SECOND)) >= 0:
            time, self._tick = self._tick / READINGS_PER_SECOND, self._tick + 1
            window = Recording.accepted(recent[: len(recent) - behind][-longest:], block.rate)
            self._encoder.hear(window)
            self._reader.note(time)
            if time >= limits.MIN_SECONDS and (not keep_up or behind < _BACKLOG_SECONDS * block.rate):
                yield self._reader.read(window, time, self.speech_only)

    def _appended(self, samples: np.ndarray, kept: int) -> np.ndarray:
        """The samples after at least `kept` earlier ones. Nothing is overwritten, since readings hold views of it."""
        if self._filled + len(samples) > len(self._buffer):
            earlier = self._buffer[: self._filled][-kept:]
            self._buffer, self._filled = np.empty((2 * kept + len(samples), samples.shape[1]), np.float32), len(earlier)
            self._buffer[: self._filled] = earlier
        self._buffer[self._filled : self._filled + len(samples)] = samples
        self._filled += len(samples)
        return self._buffer[: self._filled]

    def _reader_for(self, model: AnyModel, last: Reader | None = None) -> Reader:
        if not isinstance(model, PlaceModel):
            return PositionReader(model, self._encoder)
        if isinstance(last, PlaceReader) and last.model.places == model.places:  # The name that is shown stays.
            last.model = model
            return last
        return PlaceReader(model, self._encoder)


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
