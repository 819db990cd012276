"""Recordings of any length on one time axis, read a block or a stretch at a time."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from solomic import limits
from solomic.data.take import Recording, now
from solomic.errors import InputError
from solomic.io.audio import Audio, Channels, audio_info, read_audio, read_blocks, stated_seconds
from solomic.io.cutting import file_time
from solomic.io.joining import Marks, joined_name, microphone_groups
from solomic.io.listing import list_recordings
from solomic.models.diarization.discovery import SoundFile
from solomic.progress import Progress

Sounds = Audio | Recording
"""Files and folders, or samples."""


@dataclass(frozen=True)
class LongRecordings:
    files: tuple[SoundFile, ...]
    samples: Recording | None = None  # of the one that has no path
    folder: Path | None = None  # where a file that has moved may be

    @classmethod
    def of(cls, sounds: Sounds, channels: Channels, join: Marks, progress: Progress) -> "LongRecordings":
        if isinstance(sounds, Recording):
            limits.check_discovery(sounds.seconds)
            return cls((SoundFile("The recording", (), 0, None, sounds.rate, now(), 0.0, sounds.seconds),), sounds)
        given = [Path(sounds)] if isinstance(sounds, str | os.PathLike) else list(map(Path, sounds))
        if not given:
            raise InputError("No file was given. Choose an audio file.")
        paths = list(dict.fromkeys(path.absolute() for path in list_recordings(given).paths))
        groups, files, start, counts = (
            microphone_groups(list(map(str, paths)), join),
            list[SoundFile](),
            0.0,
            set[int](),
        )
        for done, group in enumerate(groups):
            progress("Reading", done / len(groups))
            own = [paths[index] for index in group]
            limits.check_discovery(start + stated_seconds(own))
            info, name = audio_info(own, channels), joined_name([path.name for path in own])
            limits.check_discovery(start + info.seconds)
            if len(counts := counts | {info.channels}) > 1:
                raise InputError(
                    f"{name} has {info.channels} channel(s), unlike {files[0].name}. Give only recordings of the same "
                    "microphones, or choose the same channels of each."
                )
            facts = (own[0].stat().st_size, tuple(channels or ()) or None, info.rate, file_time(own[0]))
            files.append(SoundFile(name, tuple(map(str, own)), *facts, start, info.seconds))
            start += info.seconds
        return cls(tuple(files))

    @property
    def name(self) -> str:
        return self.files[0].name + (f" and {len(self.files) - 1:,} more" if len(self.files) > 1 else "")

    def select(self, columns: Sequence[int]) -> "LongRecordings":
        """With some of the channels, counted from 0."""
        chosen = tuple((self.files[0].channels or range(1, max(columns) + 2))[column] for column in columns)
        samples = self.samples and Recording(self.samples.samples[:, columns], self.samples.rate)
        return replace(self, files=tuple(replace(file, channels=chosen) for file in self.files), samples=samples)

    def blocks(self, file: SoundFile, seconds: float) -> Iterator[Recording]:
        if file.paths:
            return read_blocks(file.paths, seconds, file.channels)
        return (self.read(file, n * seconds, (n + 1) * seconds) for n in range(math.ceil(file.seconds / seconds)))

    def read(self, file: SoundFile, start: float, end: float) -> Recording:
        """The times are on the one axis."""
        first, last = (round(min(max(time - file.start, 0), file.seconds) * file.rate) for time in (start, end))
        if file.paths:
            return read_audio(self._found(file), file.channels, (first, last))
        if not self.samples or self.samples.seconds != file.seconds:
            raise InputError("That recording was given as samples, which the project does not keep. Discover it again.")
        return self.samples.part(first, last)

    def _found(self, file: SoundFile) -> Sequence[Path]:
        paths = list(map(Path, file.paths))
        for tried in (paths, [(self.folder or Path()) / path.name for path in paths]):
            if os.path.isfile(tried[0]) and tried[0].stat().st_size == file.size:  # noqa: PTH113
                return tried
        raise InputError(f"{file.path} has been moved or changed. Put it back, or beside the project.")
