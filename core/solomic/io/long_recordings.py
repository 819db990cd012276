"""Reads recordings of any length, a block or a span at a time, on one time axis that runs through all their files."""

import hashlib
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from solomic import limits
from solomic.data.take import Recording, now
from solomic.data.timeline import SoundFile
from solomic.errors import InputError
from solomic.io.audio import Audio, ChannelNumbers, audio_info, read_audio, read_blocks, stated_seconds
from solomic.io.cutting import file_time
from solomic.io.joining import MicrophoneTags, joined_name, microphone_groups
from solomic.io.listing import list_recordings
from solomic.progress import Progress

Sounds = Audio | Recording
"""Files and folders, or samples."""


@dataclass(frozen=True)
class LongRecordings:
    """Audio files one after another, or one recording that was given as samples."""

    files: tuple[SoundFile, ...]
    samples: Recording | None = None  # of the one that has no path
    folder: Path | None = None  # where a file that has moved may be

    @classmethod
    def of(
        cls, sounds: Sounds, channels: ChannelNumbers, join: MicrophoneTags, audio_track: int | None, progress: Progress
    ) -> "LongRecordings":
        """Look at each file, and refuse those that are too long or differ in their channels."""
        if isinstance(sounds, Recording):
            limits.check_discovery(sounds.seconds)
            file = SoundFile("The recording", (), 0, None, sounds.rate, now(), 0.0, sounds.seconds, sounds.digest())
            return cls((file,), sounds)
        given = [Path(sounds)] if isinstance(sounds, str | os.PathLike) else list(map(Path, sounds))
        if not given:
            raise InputError("No file was given. Choose an audio file.")
        paths = list(dict.fromkeys(path.absolute() for path in list_recordings(given).paths))
        groups = microphone_groups(list(map(str, paths)), join)
        files, start, counts = list[SoundFile](), 0.0, set[int]()
        for done, group in enumerate(groups):
            progress("Reading", done / len(groups))
            own = [paths[index] for index in group]
            limits.check_discovery(start + stated_seconds(own, audio_track))
            info, name = audio_info(own, channels, audio_track), joined_name([path.name for path in own])
            limits.check_discovery(start + info.seconds)
            if len(counts := counts | {info.channels}) > 1:
                raise InputError(
                    f"{name} has {info.channels} channel(s), unlike {files[0].name}. Give only recordings of the same "
                    "microphones, or choose the same channels of each."
                )
            facts = (own[0].stat().st_size, tuple(channels or ()) or None, info.rate, file_time(own[0]))
            files.append(SoundFile(name, tuple(map(str, own)), *facts, start, info.seconds, _digest(own), audio_track))
            start += info.seconds
        return cls(tuple(files))

    def select(self, columns: Sequence[int]) -> "LongRecordings":
        """Keep some of the channels, counted from 0."""
        chosen = tuple((self.files[0].channels or range(1, max(columns) + 2))[column] for column in columns)
        samples = self.samples and Recording(self.samples.samples[:, columns], self.samples.rate)
        return replace(self, files=tuple(replace(file, channels=chosen) for file in self.files), samples=samples)

    def blocks(self, file: SoundFile, seconds: float) -> Iterator[Recording]:
        """Read a whole file, so many seconds at a time."""
        if file.paths:
            return read_blocks(self._found(file), seconds, file.channels, file.audio_track)
        return (self.read(file, n * seconds, (n + 1) * seconds) for n in range(math.ceil(file.seconds / seconds)))

    def read(self, file: SoundFile, start: float, end: float) -> Recording:
        """Read a span of the time axis, as far as it lies in this file."""
        first, last = (round(min(max(time - file.start, 0), file.seconds) * file.rate) for time in (start, end))
        if file.paths:
            return read_audio(self._found(file), file.channels, (first, last), file.audio_track)
        if not self.samples:
            raise InputError("That recording was given as samples, which the project does not keep. Discover it again.")
        return self.samples.part(first, last)

    def _found(self, file: SoundFile) -> Sequence[Path]:
        if _is_there(found := where_now(file, self.folder or Path())):
            return list(map(Path, found.paths))
        raise InputError(
            f"{file.path} has been moved or changed, and the project has no copy of it. Put it back or beside the "
            "project, or add it again from where it is now: its timeline and your corrections stay."
        )


def where_now(file: SoundFile, folder: Path) -> SoundFile:
    """Return a file with its paths in `folder` if it has moved there, and otherwise as it is.

    A stored path on another computer is not looked at, since that would connect to it.
    """
    moved = replace(file, paths=tuple(str(folder.absolute() / PureWindowsPath(path).name) for path in file.paths))
    has_moved = _is_there(moved) and (file.paths[0].replace("\\", "/").startswith("//") or not _is_there(file))
    return moved if has_moved else file


def _is_there(file: SoundFile) -> bool:
    return bool(file.paths) and os.path.isfile(file.path) and file.path.stat().st_size == file.size  # noqa: PTH113


def _digest(paths: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
