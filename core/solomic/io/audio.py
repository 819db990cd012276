"""Audio files in. Channels are numbered from 1, as on a recorder's panel."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from solomic import limits
from solomic.data.take import Recording
from solomic.errors import InputError
from solomic.io.decoder import Decoder, decoding

SUFFIXES = (
    *(".wav", ".bwf", ".rf64", ".w64", ".flac", ".aif", ".aiff", ".aifc", ".caf", ".au", ".wv"),
    *(".ogg", ".oga", ".opus", ".mp3", ".m4a", ".mp4", ".aac", ".3gp", ".amr", ".webm", ".mka", ".wma"),
    *(".mov", ".m4v", ".mkv", ".ts", ".mts", ".m2ts", ".avi"),
)
Channels = Sequence[int] | None
Audio = str | Path | Sequence[str | Path]
"""A file; or one file for each microphone, whose channels stand side by side."""


@dataclass(frozen=True)
class AudioInfo:
    rate: int
    frames: int
    channels: int

    @property
    def seconds(self) -> float:
        return self.frames / self.rate


def audio_info(path: Audio, channels: Channels = None) -> AudioInfo:
    """The frames are counted, since a header may state none or too many. That is done once for each file."""
    with _opened(path, channels) as files:
        stat = files.paths[0].stat()
        return AudioInfo(files.rate, _count(files.paths[0], stat.st_size, stat.st_mtime_ns), len(files.columns))


def stated_seconds(path: Audio) -> float:
    """By the header, which takes no time. 0 if it does not say."""
    with _opened(path, (1,)) as files:
        return files.decoders[0].stated_frames / files.rate


def read_audio(path: Audio, channels: Channels = None, span: tuple[int, int] | None = None) -> Recording:
    """A file, or the frames of `span`, as one take or one question."""
    with _opened(path, channels) as files:
        start, stop = span or (0, files.decoders[0].stated_frames)
        limits.check_audio(stop - start, files.rate, len(files.columns))
        for decoder in files.decoders:
            decoder.skip_to(start)
        most = int(min(limits.MAX_SECONDS * files.rate, limits.MAX_SAMPLES / len(files.columns)))
        recording = files.read(stop - start if span else most + 1)
        if recording.frames > most:
            limits.check_audio(_frames_in(files.decoders[0]), files.rate, len(files.columns))
        return recording


def read_blocks(path: Audio, seconds: float, channels: Channels = None) -> Iterator[Recording]:
    """A file of any length, one block after another. The last may be shorter."""
    with _opened(path, channels) as files:
        while (block := files.read(max(1, round(seconds * files.rate)))).frames:
            yield block


def parse_channels(text: str) -> tuple[int, ...]:
    """'1,3' as (1, 3)."""
    words = text.replace(",", " ").split()
    if not words or not all(word.isdecimal() and len(word) < 5 for word in words):
        raise InputError(f"'{text}' names no channels. Give their numbers, counted from 1, such as 1 or 1,2.")
    return tuple(map(int, words))


def channel_columns(channels: Channels, available: int) -> list[int]:
    """The chosen channels' indexes among the available ones."""
    if channels is None:
        return list(range(available))
    if not all(1 <= channel <= available for channel in channels) or len(set(channels)) < len(channels):
        chosen = ",".join(map(str, channels))
        raise InputError(f"It has {available} channel(s), counted from 1. Choose each once from those, not {chosen}.")
    return [channel - 1 for channel in channels]


def check_readable(path: Path) -> None:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a device, not a file. Choose a file.")
        path.open("rb").close()
    except (FileNotFoundError, ValueError):
        raise InputError(f"There is no file {path}. Check the name.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check its name and permissions.") from None


class _Files:
    def __init__(self, paths: list[Path], decoders: list[Decoder], channels: Channels) -> None:
        self.paths, self.decoders, self.rate = paths, decoders, decoders[0].rate
        if any(decoder.rate != self.rate for decoder in decoders):
            raise InputError("They differ in sample rate. Join only files that one device recorded together.")
        self.columns = channel_columns(channels, sum(decoder.channels for decoder in decoders))
        limits.check_format(self.rate, len(self.columns))

    def read(self, frames: int) -> Recording:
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
        remark = next((decoder.doubt for decoder in self.decoders if decoder.doubt), "")
        if not all(decoder.is_whole for decoder in self.decoders):
            seconds = self.decoders[0].position / self.rate
            remark = f"The file is cut off, damaged or was never finished; {seconds:.2f} s of it could be read."
        return Recording(samples, self.rate, remark)


def _gather(decoder: Decoder, frames: int, columns: list[int]) -> np.ndarray:
    """Piece by piece into one growing buffer, so that two channels of a 64-track file cost the memory of two."""
    buffer, start = bytearray(), decoder.position
    for piece in decoder.pieces(frames):
        buffer += (piece if len(columns) == decoder.channels else piece[:, columns]).tobytes()
    return np.frombuffer(buffer, np.float32).reshape(decoder.position - start, len(columns))


@contextmanager
def _opened(audio: Audio, channels: Channels) -> Iterator[_Files]:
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
                decoders.append(stack.enter_context(decoding(path)))
            blamed = " + ".join(map(str, paths))
            yield _Files(paths, decoders, channels)
    except InputError as error:
        raise InputError(f"{blamed}: {error}") from None


@lru_cache(64)
def _count(path: Path, size: int, modified: int) -> int:
    with decoding(path) as decoder:
        return _frames_in(decoder)


def _frames_in(decoder: Decoder) -> int:
    return decoder.position + sum(map(len, decoder.pieces(sys.maxsize)))
