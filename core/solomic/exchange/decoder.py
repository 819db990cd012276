"""One audio file through FFmpeg: its samples in order, and whether they were all there."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import soundfile

from solomic.errors import InputError

if TYPE_CHECKING:
    from av import AudioFrame
    from av.container import InputContainer

_OPTIONS = {
    # No playlists: they would open other files, or the network.
    "format_whitelist": "wav,w64,flac,aiff,caf,ogg,mp3,mov,aac,matroska,asf,amr,wv,au,"
    "avr,epaf,ircam,nistsphere,pvf,voc",
    # FFmpeg otherwise searches the whole of a 16-bit WAV for compressed sound, which costs ten times the reading.
    "max_probe_packets": "1",
    # A cut WAV shows only as a short packet, so packets must not end where a disk's blocks do.
    "max_size": "32749",
}
_SAMPLE_TYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}
_PADDING_FRAMES = 4096  # that a lossy file's stated length may include
_PREROLL_FRAMES = 2**17  # for a lossy decoder to settle after a seek; longer than any packet


class Decoder:
    def __init__(self, container: "InputContainer") -> None:
        if not container.streams.audio or not container.streams.audio[0].codec_context:
            raise _unreadable("it holds no sound of a known kind")
        self._container, self._stream = container, container.streams.audio[0]
        self._damaged = self._ended = False
        frames = self._decode()
        first, codec = next(frames, None), self._stream.codec_context
        if first is None and (self._damaged or not codec.name.startswith("pcm") or not codec.sample_rate):
            raise _unreadable("no sound could be decoded")
        # Only a decoded frame tells a lossy file's true rate. An exported take may have none.
        self.rate, self.channels = (first or codec).sample_rate, (first or codec).layout.nb_channels
        self.position = 0  # the next frame to be read
        self._origin = (first and first.time) or 0.0
        self._frames: Iterator[AudioFrame] = chain([first] if first else [], frames)
        self._pending = np.empty((0, self.channels), np.float32)

    @property
    def stated_frames(self) -> int:
        """By the header. 0 if there is none, or FFmpeg only extrapolates it from the first bit rate."""
        stream, kind = self._stream, self._container.format.name
        if kind == "aac" or (kind == "mp3" and not stream.start_time) or not stream.time_base:
            return 0
        return round((stream.duration or 0) * stream.time_base * self.rate)

    @property
    def is_whole(self) -> bool:
        """As far as it has been read."""
        padding = _PADDING_FRAMES if self._stream.codec_context.codec.lossy else 0
        return not self._damaged and not (self._ended and self.position + padding < self.stated_frames)

    def pieces(self, frames: int) -> Iterator[np.ndarray]:
        """The next frames, or as many as are left, as float32 (frames, channels)."""
        while frames > 0:
            if not len(self._pending):
                if (frame := next(self._frames, None)) is None:
                    self._ended = True
                    return
                self._pending = self._samples(frame)
            piece, self._pending = self._pending[:frames], self._pending[frames:]
            self.position += len(piece)
            frames -= len(piece)
            yield piece

    def skip_to(self, frame: int) -> None:
        if frame > 2 * _PREROLL_FRAMES and self._stream.time_base:
            second = self._origin + (frame - _PREROLL_FRAMES) / self.rate
            self._container.seek(int(second / self._stream.time_base), stream=self._stream)
            self._frames, self._pending = self._decode(), self._pending[:0]
            next(self._frames, None)  # The first frame after a seek may carry its neighbour's time.
            if landed := next(self._frames, None):
                self.position = round(((landed.time or 0.0) - self._origin) * self.rate)
                self._pending = self._samples(landed)
            self._damaged = False  # A seek can land within a packet.
        for _ in self.pieces(frame - self.position):
            pass

    def _decode(self) -> Iterator["AudioFrame"]:
        from av import FFmpegError

        try:
            for packet in self._container.demux(self._stream):
                self._damaged |= packet.is_corrupt
                try:
                    yield from packet.decode()
                except FFmpegError:
                    self._damaged = True
        except FFmpegError:
            self._damaged = True

    def _samples(self, frame: "AudioFrame") -> np.ndarray:
        if (frame.sample_rate, frame.layout.nb_channels) != (self.rate, self.channels):
            raise _unreadable("its sample rate or its channels change on the way")
        kind = np.dtype(_SAMPLE_TYPES[frame.format.name.removesuffix("p")])
        samples = np.empty((frame.samples, self.channels), np.float32)
        targets = samples.T if frame.format.is_planar else samples.reshape(1, -1)
        with np.errstate(over="ignore"):
            for target, plane in zip(targets, frame.planes, strict=False):
                target[:] = np.frombuffer(memoryview(plane), kind, len(target))
        if kind.kind == "u":
            samples -= 128
        if kind.kind != "f":
            samples *= 2.0 ** (1 - 8 * kind.itemsize)
        return samples


@contextmanager
def decoding(path: Path) -> Iterator[Decoder]:
    import av  # Here, so that commands that read no audio file do not load FFmpeg.

    if not path.stat().st_size:
        raise _unreadable("it is empty")
    try:
        with (
            path.open("rb") as file,
            av.open(_little_endian(file), "r", container_options=_OPTIONS, metadata_errors="ignore") as container,
        ):
            yield Decoder(container)
    except (av.FFmpegError, OSError, soundfile.LibsndfileError):
        raise _unreadable("it is damaged, unfinished or of an unknown format") from None


def _little_endian(file: io.BufferedReader) -> BinaryIO:
    """FFmpeg takes the samples of a big-endian WAV for little-endian ones, and would give noise without a word."""
    if not file.peek(4).startswith(b"RIFX"):
        return file
    soundfile.write(turned := io.BytesIO(), *soundfile.read(file, dtype="float32"), "FLOAT", format="WAV")
    turned.seek(0)
    return turned


def _unreadable(cause: str) -> InputError:
    return InputError(f"It cannot be read as audio: {cause}. Save it again as WAV or FLAC, with 16 to 32 bits.")
