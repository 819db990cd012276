"""Decodes one audio track of a file into samples on a player's clock, and notices whether they were all there.

FFmpeg decodes it, but for the few kinds that only libsndfile reads rightly.
"""

import io
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
import soundfile

from solomic.errors import InputError, raise_if_memory_is_short
from solomic.io.clock import TOLERANCE_SECONDS, PlayerClock

if TYPE_CHECKING:
    from av import AudioFrame, AudioStream
    from av.container import InputContainer

# FFmpeg's names of the formats that are read. No playlists: they would open other files, or the network.
_TIMED_FORMATS = ("mov", "matroska", "mpegts", "mpeg", "avi", "asf", "flv", "mxf", "ogg", "flac")
_COUNTED_FORMATS = (  # which hold no timestamps
    *("wav", "w64", "aiff", "caf", "mp3", "aac", "amr", "wv"),
    *("au", "avr", "epaf", "ircam", "nistsphere", "pvf", "voc"),
)
_JOINABLE_FORMATS = ("mpegts", "mpeg", "ogg")  # in which one clip may follow another, with timestamps of its own
_WAV_OPTIONS = {
    # FFmpeg otherwise searches the whole of a 16-bit WAV for compressed sound, which costs ten times the reading.
    "max_probe_packets": "1",
    # A cut WAV shows only as a short packet, so packets must not end where a disk's blocks do.
    "max_size": "32749",
}
_SAMPLE_TYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}
_PADDING_SECONDS = 0.25  # that the stated length of packed sound may include
_PREROLL_FRAMES = 2**17  # for a lossy decoder to settle after a seek; longer than any packet
_SKIP_MANUAL = 1 << 29  # AV_CODEC_FLAG2_SKIP_MANUAL
_BLOCK_FRAMES = 2**14
_TAIL_BYTES = 4096  # Less than this after the stated end is no sound worth having.
_SURROUND = (3, 5, 6, 7, 8)  # the numbers of channels that Ogg's standard puts in an order of its own
_LONGEST_OGG_PAGE = 65_307
_LONGEST_GAP_SECONDS = 3_600.0  # in a file that does not state its length


@dataclass(frozen=True)
class AudioTrack:
    """One of the audio tracks of a file, as a player's menu lists it."""

    number: int  # from 1
    channels: int
    title: str
    is_default: bool

    def __str__(self) -> str:
        facts = [self.title and f"“{self.title}”", {0: "", 1: "mono"}.get(self.channels, f"{self.channels} channels")]
        return f"{self.number} ({said})" if (said := ", ".join(filter(None, facts))) else str(self.number)


class Decoder(ABC):
    """Reads an open file's samples from start to end."""

    tracks: Sequence[AudioTrack] = ()  # of a file that has several
    may_restart = False  # whether its format lets the timestamps start again, which makes a seek by time unsafe
    rate: int
    channels: int
    stated_frames = 0  # by the header; 0 if it states none
    position = 0  # the next frame to be read
    caveat = ""  # about what the file means, though it is whole
    _padding = 0.0
    _damaged = _ended = _lacks_end = False
    _clock: PlayerClock | None = None
    _blocks: Iterator[np.ndarray]
    _pending = np.empty((0, 0), np.float32)

    @property
    def is_whole(self) -> bool:
        """Whether nothing was damaged or missing, as far as the file has been read."""
        is_short = self._lacks_end or self.position + self._padding < self.stated_frames
        return not self._damaged and not (self._ended and is_short)

    @property
    def gaps(self) -> Sequence[tuple[int, int]]:
        """The frames so far, from and to, for which the file has no sound."""
        return self._clock.gaps if self._clock else ()

    @property
    def has_restarted(self) -> bool:
        """Whether the file's timestamps have started again so far."""
        return bool(self._clock and self._clock.has_restarted)

    def read(self, frames: int) -> Iterator[np.ndarray]:
        """Yield the next frames, or as many as are left, in blocks of float32 (frames, channels)."""
        while frames > 0:
            if not len(self._pending):
                if (block := next(self._blocks, None)) is None:
                    self._ended = True
                    return
                self._pending = block
            part, self._pending = self._pending[:frames], self._pending[frames:]
            self.position += len(part)
            frames -= len(part)
            yield part

    def seek_near(self, frame: int) -> bool:
        """Jump to shortly before a frame, if it is far off. After False the decoder is of no more use."""
        return frame <= 2 * _PREROLL_FRAMES or self._seek_before(frame)

    def skip_to(self, frame: int) -> None:
        """Decode up to a frame, and discard the sound."""
        for _ in self.read(frame - self.position):
            pass

    def _note_damage(self, error: Exception) -> None:
        if not self._damaged:
            raise_if_memory_is_short(error)
        self._damaged = True

    @abstractmethod
    def _seek_before(self, frame: int) -> bool:
        """Set `position` and `_blocks`, and say whether that worked."""


class _FFmpeg(Decoder):
    def __init__(self, container: "InputContainer", track: int | None) -> None:
        self._container, streams = container, container.streams.audio
        if not (known := [stream for stream in streams if stream.codec_context]):
            raise _unreadable("it holds no sound of a known kind")
        default = max(known, key=lambda stream: bool(stream.disposition & stream.disposition.default))
        tracks = [_described(stream, number, stream is default) for number, stream in enumerate(streams, 1)]
        _check_track(track, tracks)
        self._stream = streams[track - 1] if track else default
        if not self._stream.codec_context:
            raise _unreadable(f"its audio track {track} is of an unknown kind")
        self.tracks = tracks if len(tracks) > 1 else ()
        self.format, self.codec = container.format.name.partition(",")[0], self._stream.codec_context.name
        self.may_restart = self.format in _JOINABLE_FORMATS
        self.first_byte: int | None = None  # of the sound
        frames, codec = self._decode(), self._stream.codec_context
        if (self.format, self.codec) == ("caf", "alac"):  # Its last packet has no padding, which FFmpeg would trim.
            codec.flags2 |= _SKIP_MANUAL
        first = next(frames, None)
        if first is None and (self._damaged or not self.is_pcm or not codec.sample_rate):
            raise _unreadable("no sound could be decoded")
        # Only a decoded frame tells a lossy file's true rate. An exported take may have none.
        self.rate, self.channels = (first or codec).sample_rate, (first or codec).layout.nb_channels
        self._origin = (first and first.time) or 0.0
        if self.format in _TIMED_FORMATS and container.start_time is not None:
            began = container.start_time / 1e6
            self._origin = began if self._origin - began > TOLERANCE_SECONDS else self._origin
        self._go_on_with(chain([first] if first else [], frames))
        self.stated_frames = round(self._stated_seconds() * self.rate)
        is_exact = (self.is_pcm or self.codec == "flac") and self.format != "matroska"
        self._padding = 0 if is_exact else _PADDING_SECONDS * self.rate

    @property
    def is_pcm(self) -> bool:
        return self.codec.startswith("pcm")

    @property
    def tags(self) -> str:
        return " ".join(self._stream.metadata.values())

    def _stated_seconds(self) -> float:
        """Return the sound's length by the header, or 0 where FFmpeg only estimates it from the first bit rate."""
        stream, container = self._stream, self._container
        if self.format == "matroska":
            if clock := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
                return float(np.polyval(list(map(float, clock.groups())), 60)) - self._origin
            is_stated = container.duration and not stream.duration and len(container.streams) == 1
            return (container.duration or 0) / 1e6 - self._origin if is_stated else 0
        if self.format in ("aac", "avi", "mpegts", "mpeg", "flv") or (self.format == "mp3" and not stream.start_time):
            return 0
        if self.format == "asf" and len(container.streams) > 1:  # It states only the length of the longest.
            return 0
        return float((stream.duration or 0) * (stream.time_base or 0))

    def _picture_seconds(self) -> float:
        """Return when the picture ends on a player's clock, or 0 for a file without one."""
        pictures = [one for one in self._container.streams.video if not one.disposition & one.disposition.attached_pic]
        if not pictures:
            return 0
        if (first := pictures[0]).duration and first.time_base:
            return float(((first.start_time or 0) + first.duration) * first.time_base) - self._origin
        return (self._container.duration or 0) / 1e6 - self._origin

    def _go_on_with(self, frames: Iterator["AudioFrame"]) -> None:
        if self.format in _TIMED_FORMATS:
            longest_gap = max((self._container.duration or 0) / 1e6, _LONGEST_GAP_SECONDS)
            self._clock = PlayerClock(self.rate, self.channels, self._origin, longest_gap, self.position)
            self._blocks = self._on_clock(frames, self._clock)
        else:
            self._blocks = map(self._samples, frames)

    def _on_clock(self, frames: Iterator["AudioFrame"], clock: PlayerClock) -> Iterator[np.ndarray]:
        for frame in frames:
            yield from clock.place(self._samples(frame), frame.time)
        is_cut = self._damaged or clock.position + self._padding < self.stated_frames
        unheard = self._picture_seconds() - clock.position / self.rate
        if _PADDING_SECONDS < unheard < 24 * _LONGEST_GAP_SECONDS and not (is_cut or clock.has_restarted):
            yield from clock.silence(unheard)

    def _seek_before(self, frame: int) -> bool:
        from av import FFmpegError

        # A seek may land late, as in a camera's stream or in a dropout. It is then made again from further back.
        for target in (frame - _PREROLL_FRAMES, frame - 4 * _PREROLL_FRAMES, frame - 32 * _PREROLL_FRAMES):
            if target <= 0:
                break
            second = self._origin + target / self.rate
            with suppress(FFmpegError):
                self._container.seek(int(second / (self._stream.time_base or 1)), stream=self._stream)
                frames = self._decode()
                next(frames, None)  # The first frame after a seek may carry its neighbour's time.
                if (landed := next(frames, None)) and landed.time is not None:
                    self.position = round((landed.time - self._origin) * self.rate)
                    if self.position <= frame:
                        self._go_on_with(chain([landed], frames))
                        self._damaged = False  # A seek can land within a packet.
                        return True
        return False

    def _decode(self) -> Iterator["AudioFrame"]:
        from av import FFmpegError

        try:
            for packet in self._container.demux(self._stream):
                self._damaged |= packet.is_corrupt
                if self.first_byte is None:
                    self.first_byte = packet.pos
                try:
                    yield from packet.decode()
                except FFmpegError as error:
                    self._note_damage(error)
        except FFmpegError as error:
            self._note_damage(error)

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


class _Libsndfile(Decoder):
    def __init__(self, file: soundfile.SoundFile) -> None:
        self._file, self.rate, self.channels = file, file.samplerate, file.channels
        self._blocks = self._read()

    def _read(self) -> Iterator[np.ndarray]:
        try:
            while len(block := self._file.read(_BLOCK_FRAMES, "float32", always_2d=True)):
                yield block
        except soundfile.LibsndfileError as error:
            self._note_damage(error)

    def _seek_before(self, frame: int) -> bool:
        self.position = self._file.seek(min(frame - _PREROLL_FRAMES, self._file.frames))
        return True


class _Input(io.FileIO):
    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """Seek without raising: a damaged file sends FFmpeg to wild offsets, and PyAV would print a traceback."""
        try:
            return super().seek(offset, whence)
        except OSError:
            return -1


@contextmanager
def decoding(path: Path, track: int | None = None, near: int = 0) -> Iterator[Decoder]:
    """Open one audio track of a file, by default the one that a player plays, at or before the frame `near`."""
    import av  # Here, so that commands that read no audio file do not load FFmpeg.

    if not path.stat().st_size:
        raise _unreadable("it is empty")
    try:
        with ExitStack() as stack:
            decoder = _decoder(path, track, stack)
            yield decoder if decoder.seek_near(near) else _decoder(path, track, stack)
    except (av.FFmpegError, OSError, soundfile.LibsndfileError) as error:
        raise_if_memory_is_short(error)
        raise _unreadable("it is damaged, unfinished or of an unknown format") from None


def _decoder(path: Path, track: int | None, stack: ExitStack) -> Decoder:
    import av

    def ffmpeg(options: dict[str, str], kind: str | None = None) -> _FFmpeg:
        # PyAV 19 takes tags in any encoding as they come, and no longer has the argument.
        lenient: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
        file = stack.enter_context(_Input(path))
        return _FFmpeg(stack.enter_context(av.open(file, "r", kind, container_options=options, **lenient)), track)

    def libsndfile() -> _Libsndfile:
        return _Libsndfile(stack.enter_context(soundfile.SoundFile(stack.enter_context(path.open("rb")))))

    with path.open("rb") as file:
        head = file.read(28)
        if head.startswith(b"RIFX"):  # FFmpeg takes its samples for little-endian ones, and gives noise.
            _check_track(track, [AudioTrack(1, 0, "", True)])
            return libsndfile()
        formats = ",".join(_TIMED_FORMATS + _COUNTED_FORMATS)
        found = ffmpeg({"format_whitelist": formats} | (_WAV_OPTIONS if b"WAVE" in head.upper() else {}))
        found._lacks_end = found.format == "ogg" and not _has_last_ogg_page(file)
        if _goes_on(found, file):
            raw = {"sample_rate": found.rate, "ch_layout": f"{found.channels}c", "skip_initial_bytes": found.first_byte}
            found = ffmpeg({name: str(value) for name, value in raw.items()}, found.codec.removeprefix("pcm_"))
            found.caveat = "The file's header was never finished. It was read to its end."
    if found.format == "ogg" and found.channels in _SURROUND and found.codec in ("vorbis", "opus"):
        # libsndfile and SoX store the channels as they come. Only libsndfile writes Opus without naming itself.
        if re.search("libsndfile|SoX", found.tags) or (found.codec == "opus" and not found.tags):
            as_stored = libsndfile()
            as_stored._lacks_end = found._lacks_end
            return as_stored
        if not re.search("Lav[cf]|opusenc|oggenc", found.tags):
            found.caveat = "Programs order Ogg's channels in two ways. Check their order, or use FLAC."
    elif found.codec.startswith("adpcm") and found.format in _COUNTED_FORMATS:  # in which FFmpeg cannot seek
        with suppress(soundfile.LibsndfileError):
            better = libsndfile()
            better.stated_frames, better._padding = found.stated_frames, found._padding
            return better
    return found


def _described(stream: "AudioStream", number: int, is_default: bool) -> AudioTrack:
    tags = {name.lower(): value for name, value in stream.metadata.items()}
    # MP4 keeps a title in the handler's name, where most programs put only their own.
    handler = "" if re.search("(?i)handler|core media", tags.get("handler_name", "")) else tags.get("handler_name")
    title = tags.get("title") or tags.get("name") or handler or tags.get("language", "").removeprefix("und")
    channels = stream.codec_context.layout.nb_channels if stream.codec_context else 0
    return AudioTrack(number, channels, title[:60], is_default)


def _check_track(track: int | None, tracks: Sequence[AudioTrack]) -> None:
    if track is not None and not 1 <= track <= len(tracks):
        raise InputError(f"It has no audio track {track}. Choose among: {', '.join(map(str, tracks))}.")


def _has_last_ogg_page(file: BinaryIO) -> bool:
    """Whether the last page is complete and marked as the last (RFC 3533). Ogg states no length to compare with."""
    file.seek(max(file.seek(0, os.SEEK_END) - 2 * _LONGEST_OGG_PAGE, 0))
    page = b"OggS\0" + file.read().rpartition(b"OggS\0")[2]
    if len(page) < 27:
        return False
    segments, is_last = page[26], bool(page[5] & 4)
    return is_last and len(page) >= 27 + segments + sum(page[27 : 27 + segments])


def _goes_on(found: _FFmpeg, file: BinaryIO) -> bool:
    """Whether plain samples follow the stated end, as when a recorder lost power after it last updated the header."""
    bits = re.fullmatch(r"pcm_(?:[suf](\d+)(?:[lb]e)?|alaw|mulaw)", found.codec)
    if not (bits and found.format in ("wav", "w64", "aiff", "caf", "au") and found.stated_frames and found.first_byte):
        return False
    end = found.first_byte + found.stated_frames * found.channels * int(bits[1] or 8) // 8
    left = file.seek(0, os.SEEK_END) - end
    file.seek(end)
    if left < _TAIL_BYTES or not (tail := file.read(_TAIL_BYTES).lstrip(b"\0")):
        return False
    # What rightly follows is a tag, or a chunk: four letters and a size that fits.
    sizes = [tail[16:24]] if found.format == "w64" else [tail[4:8], tail[4:8][::-1]]
    is_chunk = re.match(rb"[A-Za-z_(][ -~]{3}", tail) and any(int.from_bytes(size, "little") <= left for size in sizes)
    return not (is_chunk or tail.startswith((b"ID3", b"TAG", b"APETAGEX")))


def _unreadable(cause: str) -> InputError:
    return InputError(f"It cannot be read as audio: {cause}. Save it again as WAV or FLAC, with 16 to 32 bits.")
