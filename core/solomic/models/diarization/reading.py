"""Reads a recording of any length through once, in stretches that fit into memory."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Protocol

import numpy as np

from solomic.data.take import SILENCE_DB, Recording
from solomic.data.timeline import Doubt, Remark, SoundFile, file_index
from solomic.models.diarization.listening import BLOCK_SECONDS, CELL_SECONDS, Stretch, encoded
from solomic.models.diarization.refusals import Obstacle, Refusal
from solomic.progress import Progress

# Cost: a stretch of so many blocks lasts ten minutes, and takes 80 MB.
_STRETCH_BLOCKS = 30


class Sound(Protocol):
    """Audio files of any length, one after another on one time axis."""

    @property
    def files(self) -> tuple[SoundFile, ...]: ...

    def blocks(self, file: SoundFile, seconds: float) -> Iterator[Recording]:
        """Read a whole file, so many seconds at a time."""

    def read(self, file: SoundFile, start: float, end: float) -> Recording:
        """Read a span of the time axis."""


class Reader:
    """Gives one channel to the network, and notes what is known of each file on the way."""

    def __init__(self, sound: Sound, channel: int, progress: Progress) -> None:
        self._sound, self._channel, self._progress = sound, channel, progress
        self._block_count = sum(math.ceil(file.seconds / BLOCK_SECONDS) for file in sound.files)
        self.stretch_count = math.ceil(self._block_count / _STRETCH_BLOCKS)
        self.remarks: list[Remark] = []  # what the decoder had to say
        self.floors_db: list[list[np.ndarray]] = [[] for _ in sound.files]  # of each file's blocks

    def stretches(self) -> Iterator[Stretch]:
        """The sound in stretches of about equal length, without its dead silence. There is at least one."""
        files, blocks = self._sound.files, encoded(self._read(), self._channel)
        length = math.ceil(self._block_count / self.stretch_count)
        for left in reversed(range(self.stretch_count)):
            if not (some := list(islice(blocks, length if left else None))):
                break
            for block in some:
                self.floors_db[int(file_index(files, block.start))].append(block.floor_db)
            yield Stretch(some)
            del some  # or two stretches would be in memory while the next is read
        if not any(self.floors_db):
            raise Refusal(Obstacle.TOO_LITTLE_TALK, files)

    def _read(self) -> Iterator[tuple[float, Recording]]:
        for file in self._sound.files:
            damage = ""
            for number, block in enumerate(self._sound.blocks(file, BLOCK_SECONDS)):
                start, damage = file.start + number * BLOCK_SECONDS, block.remark
                self._progress("Listening through", start / self._sound.files[-1].end)
                if block.seconds >= CELL_SECONDS and block.level_db > SILENCE_DB:
                    yield start, block
            if damage:
                self.remarks.append(Remark(Doubt.QUOTED, names=(file.name, damage)))
