"""Where a listener's sound comes from: a rig, a file, a pipe or the network."""

import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO, Literal

from solomic import limits
from solomic.capture.rig import Rig
from solomic.data.take import Recording
from solomic.errors import InputError
from solomic.io.audio import ChannelNumbers, audio_info, read_blocks
from solomic.live.decoding import Blocks, DecoderThread, NoSound, frames_of_bytes
from solomic.live.streams import Stream
from solomic.progress import Progress, silent

_FILE_BLOCK_SECONDS = 5.0


@dataclass(frozen=True)
class AudioInput:
    """Something that a listener can open for blocks of sound."""

    kind: Literal["microphone", "simulation", "file", "pipe"]  # a network stream is a microphone
    open: Callable[[], Blocks]  # closing what it gives closes the device; a lost one raises `DeviceError`
    channels: int | None = None  # if it is known before it is opened

    @property
    def reopens(self) -> bool:
        """Whether it can be closed for a pause. A file or a pipe runs on, and is passed over."""
        return self.kind in ("microphone", "simulation")

    @classmethod
    def of_rig(cls, rig: Rig, play: bool = False) -> "AudioInput":
        """The rig's microphones. With `play`, its loudspeaker plays the test noise."""
        return cls("simulation" if rig.simulation else "microphone", lambda: rig.stream(play), rig.channels)

    @classmethod
    def of_file(
        cls,
        path: Path,
        channels: ChannelNumbers = None,
        real_time: bool = False,
        progress: Progress = silent,
        audio_track: int | None = None,
    ) -> "AudioInput":
        """A recording of any length, read as fast as it can be or in `real_time`."""
        return cls("file", partial(file_blocks, path, channels, real_time, progress, audio_track))

    @classmethod
    def of_pipe(cls, pipe: BinaryIO, channels: ChannelNumbers = None) -> "AudioInput":
        """A pipe that carries sound with a header. After a stall it is read on from where it stopped."""
        # The unbuffered file gives what has arrived, and has no lock that a waiting thread could hold at exit.
        decoder = cache(lambda: DecoderThread(frames_of_bytes(getattr(pipe, "raw", pipe).read)))
        return cls("pipe", partial(_pipe_blocks, decoder, channels))

    @classmethod
    def of_stream(cls, stream: Stream, channels: ChannelNumbers = None) -> "AudioInput":
        """A camera or a microphone on the network."""
        return cls("microphone", partial(stream.blocks, channels))


def file_blocks(
    path: Path,
    channels: ChannelNumbers,
    real_time: bool = False,
    progress: Progress = silent,
    audio_track: int | None = None,
) -> Generator[Recording, None, None]:
    """Read a file a few seconds at a time, or in `real_time` a tenth of a second at a time."""
    seconds, done, start = audio_info(path, channels, audio_track).seconds, 0.0, time.monotonic()
    if seconds < limits.MIN_SECONDS + 0.05:
        raise InputError(f"{path} lasts only {seconds:.2g} s, too short for a track. Locate it instead.")
    for block in read_blocks(path, 0.1 if real_time else _FILE_BLOCK_SECONDS, channels, audio_track):
        done += block.seconds
        if real_time:
            time.sleep(max(start + done - time.monotonic(), 0))
        yield block
        progress("Tracking", min(done / seconds, 1))


def _pipe_blocks(decoder: Callable[[], DecoderThread], channels: ChannelNumbers) -> Blocks:
    import av

    try:
        yield from decoder().blocks(channels)
    except NoSound:
        raise NoSound("No sound comes through the pipe. Check the program that feeds it.") from None
    except (av.FFmpegError, EOFError, ValueError):
        raise InputError(
            "The pipe carries no sound that Solomic can read. Send it with a header, "
            "as `arecord -f S16_LE -r 16000` and `ffmpeg … -f wav -` do."
        ) from None
