"""Audio files in. Channels are numbered from 1, as on a recorder's panel."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from solomic import limits
from solomic.errors import InputError
from solomic.take import Recording

SUFFIXES = (".wav", ".bwf", ".rf64", ".w64", ".flac", ".aif", ".aiff", ".aifc", ".caf", ".ogg", ".oga", ".opus", ".mp3")
Channels = Sequence[int] | None
_BLOCK_FRAMES = 2**16


@dataclass(frozen=True)
class AudioInfo:
    """What a file's header says, for the chosen channels."""

    rate: int
    frames: int
    channels: int

    @property
    def seconds(self) -> float:
        return self.frames / self.rate


def audio_info(path: str | Path, channels: Channels = None) -> AudioInfo:
    with _opened(path, channels) as (file, columns):
        return AudioInfo(file.samplerate, file.frames, len(columns))


def read_audio(path: str | Path, channels: Channels = None, span: tuple[int, int] | None = None) -> Recording:
    """A file, or the frames of `span`, as one take or one question."""
    with _opened(path, channels) as (file, columns):
        start, stop = span or (0, file.frames)
        limits.check_audio(stop - start, file.samplerate, len(columns))
        if start:
            file.seek(start)
        return _read(file, stop - start, columns)


def read_blocks(path: str | Path, seconds: float, channels: Channels = None) -> Iterator[Recording]:
    """A file of any length, one block after another. The last may be shorter."""
    with _opened(path, channels) as (file, columns):
        while (block := _read(file, max(1, round(seconds * file.samplerate)), columns)).frames:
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


@contextmanager
def _opened(path: str | Path, channels: Channels) -> Iterator[tuple[soundfile.SoundFile, list[int]]]:
    check_readable(Path(path))
    try:
        # As bytes, a name that is not valid in the system's encoding opens too.
        file = soundfile.SoundFile(str(path) if sys.platform == "win32" else os.fsencode(path))
    except (soundfile.LibsndfileError, TypeError) as error:
        raise _unreadable(path, error) from None
    try:
        with file:
            columns = channel_columns(channels, file.channels)
            limits.check_format(file.samplerate, len(columns))
            yield file, columns
    except soundfile.LibsndfileError as error:
        raise _unreadable(path, error) from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _unreadable(path: str | Path, error: Exception) -> InputError:
    cause = getattr(error, "error_string", "it has no header") if Path(path).stat().st_size else "it is empty"
    return InputError(
        f"{path} cannot be read as audio ({cause.removeprefix('Error : ').rstrip('.')}). "
        "Save it again as WAV, FLAC, AIFF or Ogg, with 16 to 32 bits."
    )


def _read(file: soundfile.SoundFile, frames: int, columns: list[int]) -> Recording:
    if columns == list(range(file.channels)):
        return Recording(file.read(frames, "float32", always_2d=True), file.samplerate)
    # In blocks, so that two channels of a 64-track file cost the memory of two.
    sizes = [min(_BLOCK_FRAMES, frames - start) for start in range(0, frames or 1, _BLOCK_FRAMES)]
    blocks = [file.read(size, "float32", always_2d=True)[:, columns] for size in sizes]
    return Recording(np.concatenate(blocks), file.samplerate)
