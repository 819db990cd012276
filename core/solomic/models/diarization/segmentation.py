"""Turns the steps in which seats speak into spans of time, and those into turns."""

from collections.abc import Sequence

import numpy as np

from solomic.data.timeline import SoundFile, file_index
from solomic.data.turn import Turn
from solomic.data.turn_algebra import consolidated, single_talk
from solomic.network.frames import STEP_SECONDS

# A longer pause ends a turn.
_LONGEST_PAUSE_SECONDS = 1.3
# Less is a slip of the network: of a seat, and of talk from no seat.
_SHORTEST_SECONDS, _SHORTEST_UNNAMED_SECONDS = 0.2, 0.6


def spans(starts: np.ndarray, flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (spans, 2) times of the runs in (rows, steps) flags, and the row of each. None crosses a gap in time."""
    goes_on = flags[:, :-1] & flags[:, 1:] & np.isclose(np.diff(starts), STEP_SECONDS)
    rows, first = np.nonzero(flags & ~np.pad(goes_on, ((0, 0), (1, 0))))
    last = np.nonzero(flags & ~np.pad(goes_on, ((0, 0), (0, 1))))[1]
    return np.c_[starts[first], starts[last] + STEP_SECONDS], rows


def turns(files: Sequence[SoundFile], times: np.ndarray, names: np.ndarray) -> tuple[Turn, ...]:
    """Join the spans of each name across short pauses. Those without a name count only where no seat has a turn."""
    joined = [turn for name in dict.fromkeys(names) for turn in _joined(files, times[names == name], name)]
    named = [turn for turn in joined if turn.place and turn.seconds >= _SHORTEST_SECONDS]
    apart = single_talk(consolidated([*named, *(turn for turn in joined if not turn.place)]))
    unnamed = [turn for turn in apart if not turn.place and turn.seconds >= _SHORTEST_UNNAMED_SECONDS]
    return consolidated([*named, *unnamed])


def _joined(files: Sequence[SoundFile], times: np.ndarray, name: str | None) -> list[Turn]:
    times, found = times[times[:, 0].argsort()], list[Turn]()
    for file, own in ((file, times[file_index(files, times[:, 0]) == index]) for index, file in enumerate(files)):
        starts, ends = own[:, 0], np.minimum(np.maximum.accumulate(own[:, 1]), file.end)
        is_first = starts - np.r_[-np.inf, ends[:-1]] > _LONGEST_PAUSE_SECONDS
        joined = np.c_[starts[is_first], ends[np.roll(is_first, -1)]].round(6)
        found += (Turn(start, end, name) for start, end in joined.tolist())
    return found
