"""What was found in some recordings: a place for each moment of sound, and the diffusion map behind that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from solomic.data.turn import Turn
from solomic.models.diarization.groups import Grouping
from solomic.models.diarization.windows import STEP_SECONDS
from solomic.showing import Records, short_repr

# A longer pause ends a turn, and a stretch.
_LONGEST_PAUSE_SECONDS = 1.3
_LONGEST_STRETCH_SECONDS = 12.0


@dataclass(frozen=True)
class SoundFile:
    """One recording, on the time axis that runs through all of them."""

    name: str
    paths: tuple[str, ...]  # one for each microphone, or one for all; none if it was given as samples
    size: int  # of the first, in bytes
    channels: tuple[int, ...] | None
    rate: int
    time: str  # ISO 8601
    start: float
    seconds: float

    @property
    def path(self) -> Path:
        return Path(self.paths[0] if self.paths else self.name)


@dataclass(frozen=True, eq=False, repr=False)
class Discovery:
    files: tuple[SoundFile, ...]
    starts: np.ndarray  # (windows,): of the step that each speaks for
    grouping: Grouping
    names: tuple[str | None, ...]  # of each group
    new: tuple[str, ...] = ()  # the places that nothing but this run has taught
    remarks: tuple[str, ...] = ()
    batch: int = 0  # of its takes, if it has any
    takes: tuple[tuple[int, int, int], ...] = ()  # each one's id, and its windows from and before
    anchors: tuple[tuple[int, ...], ...] = ()  # for each group, the takes whose place gives it its name

    def __repr__(self) -> str:
        return short_repr(self, "seconds", "places")

    @property
    def seconds(self) -> float:
        return self.files[-1].start + self.files[-1].seconds

    @cached_property
    def window_names(self) -> np.ndarray:
        """(windows,): each one's place, or None."""
        return np.array([*self.names, None], object)[self.grouping.groups]

    @cached_property
    def places(self) -> tuple[str, ...]:
        """In the order of their first appearance."""
        return tuple(filter(None, dict.fromkeys(self.window_names)))

    @cached_property
    def timeline(self) -> tuple[Turn, ...]:
        """On the one time axis. Sound that fits no place has turns too."""
        return tuple(Turn(*self.span(rows), self.window_names[rows.start]) for rows in self._runs(self.window_names))

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        """The named ones, each with its file and the times in that."""
        named = ((turn, self.file_at(turn.start)) for turn in self.timeline if turn.place)
        return tuple(
            Turn(turn.start - file.start, turn.end - file.start, turn.place, " + ".join(file.paths))
            for turn, file in named
        )

    @cached_property
    def seconds_by_place(self) -> dict[str, float]:
        seconds = dict.fromkeys(self.places, 0.0)
        for turn in self.turns:
            seconds[turn.label] += turn.seconds
        return seconds

    @cached_property
    def shares(self) -> dict[str, float]:
        """Of all the sound. What is left fits no place."""
        total = sum(turn.seconds for turn in self.timeline)
        return {name: seconds / total for name, seconds in self.seconds_by_place.items()}

    @property
    def eigenvalues(self) -> np.ndarray:
        return self.grouping.eigenvalues

    @property
    def coordinates(self) -> np.ndarray:
        """(points, coordinates): ψ₁, ψ₂, … of the embedded windows."""
        return self.grouping.coordinates

    @property
    def times(self) -> np.ndarray:
        return self.starts[self.grouping.embedded] + STEP_SECONDS / 2

    @property
    def labels(self) -> tuple[str | None, ...]:
        return tuple(self.window_names[self.grouping.embedded])

    def to_json(self) -> dict[str, object]:
        places = [
            {"name": name, "seconds": round(seconds, 1), "share": round(self.shares[name], 4), "new": name in self.new}
            for name, seconds in self.seconds_by_place.items()
        ]
        return {"places": places, "turns": self.records(), "remarks": self.remarks}

    def records(self) -> Records:
        """A row for each turn."""
        return [turn.to_json() for turn in self.turns]

    def file_at(self, time: float) -> SoundFile:
        return self.files[max(int(self._file_index(time)), 0)]

    def span(self, rows: slice) -> tuple[float, float]:
        return float(self.starts[rows.start]), float(self.starts[rows.stop - 1]) + STEP_SECONDS

    def stretches(self) -> list[slice]:
        """Rows of one group, without a long pause, and short enough for a head to keep fairly still."""
        found: list[slice] = []
        for rows in self._runs(self.grouping.groups):
            start, end = self.span(rows)
            parts = min(int(np.ceil((end - start) / _LONGEST_STRETCH_SECONDS)), rows.stop - rows.start)
            found += (
                slice(*ends) for ends in pairwise(np.linspace(rows.start, rows.stop, parts + 1, dtype=int).tolist())
            )
        return found

    def named(self, window_names: Sequence[str | None] | np.ndarray) -> "Discovery":
        """With one group for each of these names."""
        names = tuple(filter(None, dict.fromkeys(window_names)))
        number = {name: index for index, name in enumerate(names)}
        groups = np.array([number.get(name or "", -1) for name in window_names], np.int16)
        return replace(self, names=names, grouping=replace(self.grouping, groups=groups))

    def with_points_named(self, points: np.ndarray, name: str | None) -> "Discovery":
        """A window that is not embedded follows its likest, if most of the windows around it do."""
        grouping = self.grouping
        chosen = np.isin(grouping.nearest, points)
        for rows in self._runs(self.window_names):
            around = [np.convolve(flags, np.ones(5))[2:-2] for flags in (chosen[rows], ~chosen[rows])]
            chosen[rows] = around[0] > around[1]
        chosen[grouping.embedded] = np.isin(np.arange(len(grouping.embedded)), points)
        return self.named(np.where(chosen, np.array(name, object), self.window_names))

    def _file_index(self, times: np.ndarray | float) -> np.ndarray:
        return np.searchsorted([file.start for file in self.files], np.add(times, 1e-6)) - 1

    def _runs(self, labels: np.ndarray) -> Iterator[slice]:
        paused = np.diff(self.starts) > STEP_SECONDS + _LONGEST_PAUSE_SECONDS
        cuts = np.flatnonzero(paused | (labels[1:] != labels[:-1]) | (np.diff(self._file_index(self.starts)) > 0)) + 1
        return (slice(*ends) for ends in pairwise([0, *cuts.tolist(), len(labels)]))
