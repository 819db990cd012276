"""Reads audio files, and the sound of videos.

Channels and audio tracks are numbered from 1, as on a recorder's panel. Frames count on the clock that a player shows,
so they include the gaps in which a video has no sound.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from solomic import limits
from solomic.data.take import Recording
from solomic.errors import InputError
from solomic.io.decoder import AudioTrack, Decoder, decoding
from solomic.showing import some_of

SUFFIXES = (
    *(".wav", ".bwf", ".rf64", ".w64", ".flac", ".aif", ".aiff", ".aifc", ".caf", ".au", ".wv"),
    *(".ogg", ".oga", ".opus", ".mp3", ".m4a", ".mp4", ".aac", ".3gp", ".amr", ".webm", ".mka", ".wma"),
    *(".mov", ".m4v", ".mkv", ".ts", ".mts", ".m2ts", ".avi", ".flv", ".mpg", ".mpeg", ".wmv", ".ogv", ".mxf"),
)
ChannelNumbers = Sequence[int] | None
"""The channels to use, counted from 1, or None for all."""
Audio = str | Path | Sequence[str | Path]
"""A file; or one file for each microphone, whose channels stand side by side."""


@dataclass(frozen=True)
class AudioInfo:
    """What is known of an audio file once it has been read to its end."""

    rate: int
    frames: int
    channels: int
    gaps: tuple[tuple[float, float], ...] = ()  # in which it has no sound, from and to, in seconds
    remark: str = ""  # on its gaps, its damage and its other audio tracks
    has_restarted: bool = False  # its timestamps start again, as where two clips were joined

    @property
    def seconds(self) -> float:
        return self.frames / self.rate


def audio_info(path: Audio, channels: ChannelNumbers = None, audio_track: int | None = None) -> AudioInfo:
    """Return a file's rate, length and gaps. It is decoded once for that, since a header may state a wrong length."""
    with _opened(path, channels, audio_track) as files:
        return replace(_scan(first := files.paths[0], audio_track, _version(first)), channels=len(files.columns))


def audio_tracks(path: str | Path) -> Sequence[AudioTrack]:
    """Return the audio tracks among which one can choose: none if the file has only one."""
    with _opened(path, (1,), None) as files:
        return files.decoders[0].tracks


def stated_seconds(path: Audio, audio_track: int | None = None) -> float:
    """Return the length that a file's header states, which takes no time, or 0 if it states none."""
    with _opened(path, (1,), audio_track) as files:
        return files.decoders[0].stated_frames / files.rate


def read_audio(
    path: Audio,
    channels: ChannelNumbers = None,
    span: tuple[int, int] | None = None,
    audio_track: int | None = None,
    *,
    skip_gaps: bool = False,
) -> Recording:
    """Read an audio file, or the sound of a video, into memory.

    Parameters
    ----------
    path : str or Path, or a sequence of them
        The file. Several files are the microphones of one recording, and their channels stand side by side.
    channels : sequence of int, optional
        The channels to keep, counted from 1, in this order. By default all.
    span : (int, int), optional
        The first frame to read and the one after the last, counted from 0. By default the whole file.
    audio_track : int, optional
        Which of a video's audio tracks to read, counted from 1. By default the one that a player plays.
    skip_gaps : bool, default False
        Leave out the times in which a video has no sound. By default they are silence, so that frame ``n`` is what a
        player plays at ``n / rate`` seconds.

    Returns
    -------
    Recording
        Its ``samples`` are float32 of shape (frames, channels), with full scale at 1. Its ``remark`` says if the file
        was cut off, has gaps or has other audio tracks.

    Raises
    ------
    InputError
        If the file is missing or holds no audio, lacks a channel or the track, or if more than 300 s are asked for.

    Examples
    --------
    >>> import numpy as np, soundfile
    >>> soundfile.write("stereo.wav", np.zeros((16000, 2)), 16000)
    >>> recording = read_audio("stereo.wav", channels=[2], span=(4000, 12000))
    >>> recording.samples.shape, recording.rate, recording.seconds
    ((8000, 1), 16000, 0.5)
    """
    with _opened(path, channels, audio_track, span[0] if span else 0) as files:
        first = files.decoders[0]
        start, stop = span or (0, first.stated_frames)
        limits.check_audio(stop - start, files.rate, len(files.columns))
        most = int(min(limits.MAX_SECONDS * files.rate, limits.MAX_SAMPLES / len(files.columns)))
        recording = files.read(stop - start if span else most + 1, is_part=bool(span))
        if recording.frames > most:
            limits.check_audio(_frames_in(first), files.rate, len(files.columns))
        if not (skip_gaps and first.gaps):
            return recording
        is_sound = np.ones(recording.frames, bool)
        for gap in first.gaps:
            is_sound[slice(*(max(frame - start, 0) for frame in gap))] = False
        return Recording(recording.samples[is_sound], recording.rate, recording.remark)


def read_blocks(
    path: Audio, seconds: float, channels: ChannelNumbers = None, audio_track: int | None = None
) -> Iterator[Recording]:
    """Yield a file of any length in blocks. The last may be shorter, and its remark speaks for the whole file."""
    with _opened(path, channels, audio_track) as files:
        frames = max(1, round(seconds * files.rate))
        block = files.read(frames)
        while block.frames:
            following = files.read(frames)
            # That a file is cut off shows only when there is no more to read.
            yield block if following.frames else Recording(block.samples, block.rate, following.remark)
            block = following


def parse_channels(text: str) -> tuple[int, ...]:
    """Read channel numbers as they are typed: '1,3' gives (1, 3)."""
    words = text.replace(",", " ").split()
    if not words or not all(word.isdecimal() and len(word) < 5 for word in words):
        raise InputError(f"'{text}' names no channels. Give their numbers, counted from 1, such as 1 or 1,2.")
    return tuple(map(int, words))


def channel_columns(channels: ChannelNumbers, available: int) -> list[int]:
    """Return the indexes, from 0, of the chosen channels among the available ones."""
    if channels is None:
        return list(range(available))
    if not all(1 <= channel <= available for channel in channels) or len(set(channels)) < len(channels):
        chosen = ",".join(map(str, channels))
        raise InputError(f"It has {available} channel(s), counted from 1. Choose each once from those, not {chosen}.")
    return [channel - 1 for channel in channels]


def check_readable(path: Path) -> None:
    """Raise an `InputError` that says why, unless the path is a file that can be opened."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a device, not a file. Choose a file.")
        path.open("rb").close()
    except (FileNotFoundError, ValueError):
        raise InputError(f"There is no file {path}. Check the name.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check its name and permissions.") from None


class _Files:
    """The open files of one recording, read side by side."""

    def __init__(self, paths: list[Path], decoders: list[Decoder], channels: ChannelNumbers, track: int | None) -> None:
        self._track = track
        self.paths, self.decoders, self.rate = paths, decoders, decoders[0].rate
        if any(decoder.rate != self.rate for decoder in decoders):
            raise InputError("They differ in sample rate. Join only files that one device recorded together.")
        self.columns = channel_columns(channels, sum(decoder.channels for decoder in decoders))
        limits.check_format(self.rate, len(self.columns))

    def read(self, frames: int, is_part: bool = False) -> Recording:
        parts, wanted, offset = [], sorted(self.columns), 0
        for decoder in self.decoders:
            own = [column - offset for column in wanted if 0 <= column - offset < decoder.channels]
            parts.append(_gather(decoder, frames, own))
            offset += decoder.channels
        if len(set(map(len, parts))) > 1:
            ends = " and ".join(f"{decoder.position:,}" for decoder in self.decoders)
            raise InputError(
                f"They differ in length ({ends} frames), so they may not be in step. "
                "Join only files that one device recorded together, cut alike."
            )
        samples = parts.pop() if len(parts) == 1 else np.hstack(parts)
        parts.clear()
        if wanted != self.columns:
            samples = samples.take(np.searchsorted(wanted, self.columns), axis=1)
        remarks = (_damage(decoder) if is_part else _remark(decoder, self._track) for decoder in self.decoders)
        return Recording(samples, self.rate, next(filter(None, remarks), ""))


def _damage(decoder: Decoder) -> str:
    if decoder.is_whole:
        return decoder.caveat
    seconds = decoder.position / decoder.rate
    return f"The file is cut off, damaged or was never finished; {seconds:.2f} s of it could be read."


def _remark(decoder: Decoder, track: int | None) -> str:
    """Say what a user should know of a file, as far as it has been read."""
    remarks = [_damage(decoder)]
    if decoder.gaps:
        spans = [f"{start / decoder.rate:.1f} to {stop / decoder.rate:.1f} s" for start, stop in decoder.gaps[:3]]
        more = f", and {len(decoder.gaps) - 3:,} more times" if len(decoder.gaps) > 3 else ""
        remarks.append(f"It has no sound from {', '.join(spans)}{more}.")
    if decoder.has_restarted:
        remarks.append("Its clock starts again on the way, so its times count on from clip to clip.")
    if decoder.tracks and track is None:
        played = next(one for one in decoder.tracks if one.is_default)
        others = some_of([str(one) for one in decoder.tracks if one is not played], 8)
        remarks.append(f"Its audio track {played} was read. You can choose another: {others}.")
    return " ".join(filter(None, remarks))


def _gather(decoder: Decoder, frames: int, columns: list[int]) -> np.ndarray:
    """Read frames into one growing buffer, so that two channels of a 64-channel file cost the memory of two."""
    buffer, start = bytearray(), decoder.position
    for block in decoder.read(frames):
        buffer += (block if len(columns) == decoder.channels else block[:, columns]).tobytes()
    return np.frombuffer(buffer, np.float32).reshape(decoder.position - start, len(columns))


@contextmanager
def _opened(audio: Audio, channels: ChannelNumbers, track: int | None, start: int = 0) -> Iterator[_Files]:
    paths = [Path(audio)] if isinstance(audio, str | os.PathLike) else list(map(Path, audio))
    if not paths:
        raise InputError("No file was given. Choose an audio file.")
    for path in paths:
        check_readable(path)
    try:
        with ExitStack() as stack:
            decoders = []
            for path in paths:
                blamed = str(path)
                near = start if start and _can_seek(path, track, _version(path)) else 0
                decoders.append(stack.enter_context(decoding(path, track, near)))
                decoders[-1].skip_to(start)
            blamed = " + ".join(map(str, paths))
            yield _Files(paths, decoders, channels, track)
    except InputError as error:
        raise InputError(f"{blamed}: {error}") from None


def _version(path: Path) -> tuple[int, int]:
    """Return what changes with a file's contents, as a key for the caches."""
    stat = path.stat()
    return stat.st_size, stat.st_mtime_ns


@lru_cache(64)
def _scan(path: Path, track: int | None, version: tuple[int, int]) -> AudioInfo:
    with decoding(path, track) as decoder:
        frames, rate = _frames_in(decoder), decoder.rate
        gaps = tuple((start / rate, stop / rate) for start, stop in decoder.gaps)
        return AudioInfo(rate, frames, decoder.channels, gaps, _remark(decoder, track), decoder.has_restarted)


@lru_cache(64)
def _can_seek(path: Path, track: int | None, version: tuple[int, int]) -> bool:
    """Whether each timestamp means one moment of the file."""
    with decoding(path, track) as decoder:
        return not (decoder.may_restart and _scan(path, track, version).has_restarted)


def _frames_in(decoder: Decoder) -> int:
    return decoder.position + sum(map(len, decoder.read(sys.maxsize)))
