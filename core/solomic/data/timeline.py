"""The plain values that describe a diarized recording: its files, its embedding, and the remarks on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import numpy as np

from solomic import limits
from solomic.errors import InputError


@dataclass(frozen=True)
class SoundFile:
    """One audio file, placed on the time axis that runs through all the files of a recording."""

    name: str
    paths: tuple[str, ...]  # one for each microphone, or one for all; none if it was given as samples
    size: int  # of the first path, in bytes
    channels: tuple[int, ...] | None
    rate: int
    time: str  # ISO 8601, of its end
    start: float  # on the time axis, in seconds
    seconds: float
    digest: str = ""  # of its bytes, by which it is known under another name; format 3 kept none
    audio_track: int | None = None  # of a video, from 1; None for the one that a player plays

    @property
    def path(self) -> Path:
        return Path(self.paths[0] if self.paths else self.name)

    @property
    def end(self) -> float:
        return self.start + self.seconds

    def is_same_sound(self, other: "SoundFile") -> bool:
        """Whether the two are the same channels of the same file, wherever each lies."""
        identity = ("digest",) if self.digest and other.digest else ("name", "size", "time")
        return all(getattr(self, fact) == getattr(other, fact) for fact in (*identity, "channels", "audio_track"))


def file_index(files: Sequence[SoundFile], times: np.ndarray | float) -> np.ndarray:
    """For each time on the axis, the index of the file that holds it."""
    return np.maximum(np.searchsorted([file.start for file in files], np.add(times, 1e-6)) - 1, 0)


def file_at(files: Sequence[SoundFile], time: float) -> SoundFile:
    """The file that holds a time on the axis."""
    return files[int(file_index(files, time))]


@dataclass(frozen=True)
class SeatCount:
    """How many seats a recording is said to hold. The defaults say nothing."""

    least: int = 0
    most: int = limits.MAX_PLACES

    @classmethod
    def of(cls, given: int | str | tuple[int, int] | None) -> "SeatCount":
        """Read a number, a pair of the least and the most, or a text such as '4' or '3-5'. None leaves it open."""
        if given is None:
            return cls()
        words = ("-".join(map(str, given)) if isinstance(given, tuple | list) else str(given)).replace("–", "-")
        ends = [int(end) if end.strip().isdecimal() and len(end) < 9 else 0 for end in words.split("-")]
        if len(ends) > 2 or not 1 <= ends[0] <= ends[-1] <= limits.MAX_PLACES:
            raise InputError(
                f"The number of places is “{words[:20]}”. Give 1 to {limits.MAX_PLACES}, or a range such as 3-5, or "
                "leave it open."
            )
        return cls(ends[0], ends[-1])

    @property
    def is_given(self) -> bool:
        return self.least > 0

    def __str__(self) -> str:
        return "-".join(map(str, dict.fromkeys((self.least, self.most)))) if self.is_given else ""


class Doubt(Enum):
    """A reason not to trust a timeline. The comments say what a `Remark` of that kind holds."""

    QUOTED = "quoted"  # names: words from elsewhere, such as the decoder's on a file that is cut off
    NO_KNOWN_PLACE = "no_known_place"
    FEWER_SEATS = "fewer_seats"  # numbers: the seats found, and the least that were asked for
    MICROPHONE_MOVED = "microphone_moved"  # numbers: when, in seconds on the time axis
    SEATS_ALIKE = "seats_alike"  # names: the two
    SEAT_UNRECOGNISED = "seat_unrecognised"  # names: the seat whose held-out talk is often not named
    SEAT_MIXED = "seat_mixed"  # names: the seat, some of whose talk sounds like another's


@dataclass(frozen=True)
class Remark:
    """A doubt about a timeline, with its particulars. `solomic.messages` puts it into words."""

    kind: Doubt
    numbers: tuple[float, ...] = ()
    names: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class TalkEmbedding:
    """The diffusion map of a recording's windows of talk. Of a long recording, only a sample of them is embedded."""

    eigenvalues: np.ndarray  # from λ₀ = 1
    coordinates: np.ndarray  # (points, coordinates)
    window_times: np.ndarray  # (windows,): the middle of each, in rising order on the time axis
    step_seconds: float  # for which each window speaks
    embedded: np.ndarray  # (points,): the window that each point is
    nearest: np.ndarray  # (windows,): the point that each is most like
