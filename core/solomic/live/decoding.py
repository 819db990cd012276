"""Decodes endless sound on a thread of its own, so that a sender that stalls cannot hold up the listener."""

import queue
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import Any

import numpy as np

from solomic.data.take import Recording
from solomic.errors import DeviceError
from solomic.io.audio import ChannelNumbers, channel_columns

Frames = Generator[tuple[np.ndarray, int], None, None]
"""Decoded samples as float32 (frames, channels), with their rate."""
Blocks = Generator[Recording | None, None, None]
"""Short blocks of sound, and None a few times a second while the next is awaited."""

# A sender has stalled when no sound has come for this long. A camera may need longer for its first.
STALL_SECONDS, START_SECONDS = 4.0, 8.0
_POLL_SECONDS = 0.2
_BLOCK_SECONDS, _LONGEST_BLOCK_SECONDS = 0.05, 5.0
_MOST_WAITING_FRAMES = 500
_LOW_LATENCY = {"analyzeduration": "200000", "max_probe_packets": "1"}
# No playlists: they would open other addresses.
_FORMATS = "wav,w64,au,caf,flac,ogg,mp3,aac,matroska,mpegts,flv,mov"
# A WAV's header cannot know its length, and its packets must be short.
_WAV = {"ignore_length": "1", "max_size": "1024"}


class NoSound(DeviceError):
    """The sender is there, and its sound has stopped or has not started. That may mend by itself."""


class NoAudioTrack(EOFError):
    """The container has only a picture."""


class DecoderThread:
    """Runs a generator of frames, and hands them on in blocks.

    It watches the sound and not the connection, since a camera's picture can go on without it.
    """

    def __init__(self, frames: Frames) -> None:
        self._waiting: queue.Queue[tuple[np.ndarray, int] | Exception] = queue.Queue(_MOST_WAITING_FRAMES)
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._decode, args=(frames,), name="Decoder", daemon=True)
        self._thread.start()

    def blocks(self, channels: ChannelNumbers) -> Blocks:
        """Give the sound until it ends, and pass on the decoder's errors. After `NoSound` it can be called again.

        A reader that has fallen behind the clock gets all that is waiting in one block, and so can catch up.
        """
        parts: list[np.ndarray] = []
        gathered, due, waited = 0.0, None, 0.0
        while True:
            try:
                frame = self._waiting.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                # Polls are counted, so that time spent suspended is not held against the sender.
                if (waited := waited + _POLL_SECONDS) >= (STALL_SECONDS if due else START_SECONDS):
                    raise NoSound from None
                yield None
                continue
            if isinstance(frame, StopIteration):
                return
            if isinstance(frame, Exception):
                raise frame
            (samples, rate), now, waited = frame, time.monotonic(), 0.0
            parts.append(samples[:, channel_columns(channels, samples.shape[1])])
            gathered, due = gathered + len(samples) / rate, (due or now) + len(samples) / rate
            is_behind = due < now and not self._waiting.empty()
            if gathered >= (_LONGEST_BLOCK_SECONDS if is_behind else _BLOCK_SECONDS):
                block = Recording(np.nan_to_num(np.concatenate(parts), posinf=1, neginf=-1), rate)
                size = block.frames if due < now + gathered else round(2 * _BLOCK_SECONDS * rate)
                yield from (block.part(start, start + size) for start in range(0, block.frames, size))
                parts, gathered = [], 0.0

    def stop(self, seconds: float) -> None:
        """Ask the thread to end after its next frame, and wait up to so long for that."""
        self._stopped.set()
        self._thread.join(seconds)

    def _decode(self, frames: Frames) -> None:
        try:
            with closing(frames):
                for frame in frames:
                    self._hand_on(frame)
                    if self._stopped.is_set():
                        return
            self._hand_on(StopIteration())
        except Exception as error:
            self._hand_on(error)

    def _hand_on(self, item: tuple[np.ndarray, int] | Exception) -> None:
        while not self._stopped.is_set():
            with suppress(queue.Full):
                return self._waiting.put(item, timeout=_POLL_SECONDS)


def frames_of_bytes(read: Callable[[int], bytes]) -> Frames:
    """Decode a container from `read`, which gives what has arrived without waiting for more, and b"" at the end."""
    reader = _Reader(read)
    try:
        yield from frames_of(reader, {"format_whitelist": _FORMATS} | (_WAV if reader.is_wav else {}))
    finally:
        if reader.error:
            raise reader.error from None


def frames_of(source: Any, options: dict[str, str]) -> Frames:
    """Decode the first audio track of an address or a file object. A damaged packet is passed over."""
    import av

    with av.open(source, "r", container_options=_LOW_LATENCY | options) as container:
        if not container.streams.audio:
            raise NoAudioTrack
        track, to_float = container.streams.audio[0], av.AudioResampler("flt")
        for packet in container.demux(track):
            with suppress(av.InvalidDataError):
                for frame in (one for decoded in packet.decode() for one in to_float.resample(decoded)):
                    yield frame.to_ndarray().reshape(frame.samples, -1), frame.sample_rate


class _Reader:
    """The file object that FFmpeg reads. FFmpeg cannot pass on an exception, so `error` keeps it for afterwards."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read, self._start = read, b""
        while len(self._start) < 4 and (more := read(4 - len(self._start))):
            self._start += more
        self.is_wav = self._start in (b"RIFF", b"RF64")
        self.error: Exception | None = None

    def read(self, size: int) -> bytes:
        start, self._start = self._start, b""
        try:
            return b"" if self.error else start or self._read(size)
        except Exception as error:
            self.error = error
            return b""
