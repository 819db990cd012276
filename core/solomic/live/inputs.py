"""Where a listener's sound comes from: a rig, a file, a pipe or the network."""

import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO, Literal

from solomic import limits
from solomic.capture.rig import Rig
from solomic.data.take import Recording
from solomic.errors import InputError
from solomic.io.audio import Channels, audio_info, read_blocks
from solomic.live.streams import Stream, pipe_blocks
from solomic.progress import Progress, silent

Blocks = Generator[Recording, None, None]

_FILE_BLOCK_SECONDS = 5.0


@dataclass(frozen=True)
class AudioInput:
    kind: Literal["microphone", "simulation", "file", "pipe"]  # a network stream is a microphone
    open: Callable[[], Blocks]  # closing what it gives closes the device; a lost one raises `DeviceError`
    channels: int | None = None  # if it is known before it is opened

    @property
    def reopens(self) -> bool:
        return self.kind in ("microphone", "simulation")

    @classmethod
    def of_rig(cls, rig: Rig, play: bool = False) -> "AudioInput":
        """With `play`, the rig's loudspeaker sounds."""
        return cls("simulation" if rig.simulation else "microphone", lambda: rig.stream(play), rig.channels)

    @classmethod
    def of_file(
        cls, path: Path, channels: Channels = None, real_time: bool = False, progress: Progress = silent
    ) -> "AudioInput":
        return cls("file", partial(_file_blocks, path, channels, real_time, progress))

    @classmethod
    def of_pipe(cls, pipe: BinaryIO, channels: Channels = None) -> "AudioInput":
        return cls("pipe", partial(pipe_blocks, pipe, channels))

    @classmethod
    def of_stream(cls, url: str, channels: Channels = None) -> "AudioInput":
        return cls("microphone", partial(Stream.at(url).blocks, channels))


def _file_blocks(path: Path, channels: Channels, real_time: bool, progress: Progress) -> Blocks:
    seconds, done, start = audio_info(path).seconds, 0.0, time.monotonic()
    if seconds < limits.MIN_SECONDS + 0.05:
        raise InputError(f"{path} lasts only {seconds:.2g} s, too short for a track. Locate it instead.")
    for block in read_blocks(path, 0.1 if real_time else _FILE_BLOCK_SECONDS, channels):
        done += block.seconds
        if real_time:
            time.sleep(max(start + done - time.monotonic(), 0))
        yield block
        progress("Tracking", min(done / seconds, 1))
