"""Reads the one timeline that format 3 kept in /discovery: a group for each window of sound, named by its takes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from solomic.data.take import Take
from solomic.data.timeline import Doubt, Remark, SoundFile, TalkEmbedding, file_index
from solomic.data.turn import Turn

ATTACHMENT = "discovery"
# As that format had them, whatever the algorithm uses today: a window's length, and the gap that ends a turn.
_STEP_SECONDS, _LONGEST_GAP_SECONDS = 0.4, 1.7


@dataclass(frozen=True, eq=False)
class Grouping:
    """The stored /discovery/grouping."""

    groups: np.ndarray  # (windows,): from 0, or -1
    embedded: np.ndarray
    nearest: np.ndarray
    eigenvalues: np.ndarray
    coordinates: np.ndarray


@dataclass(frozen=True, eq=False)
class Stored:
    """The stored /discovery."""

    files: tuple[SoundFile, ...]
    starts: np.ndarray  # (windows,)
    grouping: Grouping
    names: tuple[str | None, ...]  # of the groups when they were stored
    new: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    batch: int = 0
    takes: tuple[tuple[int, int, int], ...] = ()  # each one's id, and its windows from and before
    anchors: tuple[tuple[int, ...], ...] = ()  # for each group, the takes whose place gives it its name

    @property
    def doubts(self) -> tuple[Remark, ...]:
        return tuple(Remark(Doubt.QUOTED, names=(text,)) for text in self.remarks)

    @cached_property
    def embedding(self) -> TalkEmbedding:
        stored, middles = self.grouping, self.starts + _STEP_SECONDS / 2
        return TalkEmbedding(
            stored.eigenvalues, stored.coordinates, middles, _STEP_SECONDS, stored.embedded, stored.nearest
        )

    def span(self, first: int, stop: int) -> tuple[float, float]:
        """The start and the end of a run of windows."""
        return float(self.starts[first]), float(self.starts[stop - 1]) + _STEP_SECONDS

    def turns(self, takes: Sequence[Take]) -> list[Turn]:
        """The runs of windows, each under the name that most of its group's takes have now."""
        names = [_name([takes[number - 1] for number in ids]) for ids in self.anchors]
        places = np.array([*names, None], object)[self.grouping.groups]
        is_cut = (np.diff(self.starts) > _LONGEST_GAP_SECONDS) | (np.diff(file_index(self.files, self.starts)) > 0)
        cuts = np.flatnonzero(is_cut | (places[1:] != places[:-1])) + 1
        return [Turn(*self.span(first, stop), places[first]) for first, stop in pairwise([0, *cuts, len(places)])]


def _name(anchors: Sequence[Take]) -> str | None:
    """Excluded takes name a group only if it has no others, so that a removed place can be restored."""
    usable = [take for take in anchors if not take.excluded]
    return Counter(take.place for take in usable or anchors).most_common(1)[0][0] if anchors else None
