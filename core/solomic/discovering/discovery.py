"""A stored recording's timeline as users see it: under the present names of its places, with their corrections."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from solomic.data.timeline import Remark, SeatCount, SoundFile, TalkEmbedding, file_at
from solomic.data.turn import Turn
from solomic.data.turn_algebra import turn_index_at
from solomic.io.joining import JOINT
from solomic.messages.timelines import files_text, remark_text
from solomic.showing import Records, short_repr


@dataclass(frozen=True, eq=False, repr=False)
class Discovery:
    """Which seat talks when in one recording, and the diffusion map behind that.

    `Calibration.discover` makes one, and `Calibration.discoveries` lists those that a project keeps. It is a snapshot:
    after a rename or a correction, ask the calibration for it again. Files that were given in one call are one
    recording, whose time axis runs through them all. Times are in seconds.

    Attributes
    ----------
    number : int
        The recording's number in its project, from 1.
    name : str
        The name of its first file, and how many more it has.
    files : tuple of SoundFile
        Each with its `name`, its `paths`, and its `start` on the time axis. A file that has moved to the project's
        folder has its path there.
    places : tuple of str
        The seats that talk, in the order of their first turns.
    new : tuple of str
        The places that the project knows from this recording alone.
    turns : tuple of Turn
        By their starts, each with its `file` and the times within that. Turns of different seats may overlap, and
        talk from no seat has None for its `place`.
    timeline : tuple of Turn
        The same turns, on the time axis.
    shares : dict of str to float
        Each seat's share of the time of all turns. What is left to 1 is from no seat.
    remarks : tuple of str
        Reasons not to trust the timeline, as sentences. `doubts` has them as values.
    coordinates : ndarray of shape (points, coordinates)
        The diffusion coordinates ψ₁, ψ₂, … of up to 1,200 windows of talk, which have `times` and `labels`.
    eigenvalues : ndarray
        Those of the diffusion map, from λ₀ = 1.
    count : SeatCount
        The `least` and the `most` seats that it was told to find.
    batch : int
        The batch of the takes that were cut from it, by which it is undone or erased.
    keeps_audio : bool
        Whether those takes are stored with their audio.
    is_corrected : bool
        Whether a user has changed its turns.

    Examples
    --------
    >>> import solomic
    >>> from solomic.simulation.meeting import Meeting
    >>> sound, _ = Meeting(40).heard(seed=1)
    >>> with solomic.Calibration.create(None, solomic.PLACES) as calibration:
    ...     first = calibration.discover(sound).turns[0]
    ...     calibration.rename_place(first.place, "Anna")
    ...     calibration.discovery.turns[0].place
    'Anna'
    """

    number: int
    files: tuple[SoundFile, ...]
    timeline: tuple[Turn, ...]
    embedding: TalkEmbedding
    doubts: tuple[Remark, ...]
    new: tuple[str, ...]
    count: SeatCount
    batch: int
    keeps_audio: bool
    is_corrected: bool

    def __repr__(self) -> str:
        return short_repr(self, "number", "name", "seconds", "places")

    @property
    def name(self) -> str:
        return files_text(self.files)

    @property
    def seconds(self) -> float:
        """The length of the time axis."""
        return self.files[-1].end

    @cached_property
    def places(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(turn.place for turn in self.timeline if turn.place))

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        in_files = ((turn, file_at(self.files, turn.start)) for turn in self.timeline)
        return tuple(
            replace(
                turn, start=max(turn.start - file.start, 0.0), end=turn.end - file.start, file=JOINT.join(file.paths)
            )
            for turn, file in in_files
        )

    @cached_property
    def seconds_by_place(self) -> dict[str, float]:
        """How long each seat talks."""
        seconds = dict.fromkeys(self.places, 0.0)
        for turn in self.timeline:
            if turn.place:
                seconds[turn.place] += turn.seconds
        return seconds

    @cached_property
    def unnamed_seconds(self) -> float:
        """How long the talk from no seat lasts."""
        return sum(turn.seconds for turn in self.timeline if not turn.place)

    @cached_property
    def shares(self) -> dict[str, float]:
        total = sum(turn.seconds for turn in self.timeline)
        return {name: seconds / total for name, seconds in self.seconds_by_place.items()}

    @property
    def remarks(self) -> tuple[str, ...]:
        return tuple(map(remark_text, self.doubts))

    @property
    def eigenvalues(self) -> np.ndarray:
        return self.embedding.eigenvalues

    @property
    def coordinates(self) -> np.ndarray:
        return self.embedding.coordinates

    @cached_property
    def times(self) -> np.ndarray:
        """The time of each row of `coordinates`, on the time axis."""
        return self.embedding.window_times[self.embedding.embedded]

    @cached_property
    def labels(self) -> tuple[str | None, ...]:
        """The place of each row of `coordinates`: that of the turn which holds its time, or None."""
        places = [*(turn.place for turn in self.timeline), None]
        return tuple(places[index] for index in turn_index_at(self.timeline, self.times))

    def is_same_sound(self, files: Sequence[SoundFile]) -> bool:
        """Whether it consists of just these files, wherever they lie."""
        return len(files) == len(self.files) and all(map(SoundFile.is_same_sound, self.files, files))

    def records(self) -> Records:
        """A row for each turn, with its `file`, `start_s`, `end_s` and `place`."""
        return [turn.to_json() for turn in self.turns]

    def to_json(self) -> dict[str, object]:
        """The `places`, the `turns` and the `remarks`, as `solomic discover --json` prints them."""
        places = [
            {"name": name, "seconds": round(seconds, 1), "share": round(self.shares[name], 4), "new": name in self.new}
            for name, seconds in self.seconds_by_place.items()
        ]
        return {"recording": self.number, "places": places, "turns": self.records(), "remarks": self.remarks}
