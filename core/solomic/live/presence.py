"""What is remembered of the answers: who was where, the day's turns, and whether the room is still recognised."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from solomic.data.turn import Turn
from solomic.live.gate import STEP_SECONDS
from solomic.results.reading import Presence

DAY_SECONDS = 86_400
_SAME_TURN_SECONDS = 3.0
# Sound of no place that is shorter than this is only the start of a turn, before its name is known.
_LEAST_UNKNOWN_SECONDS = 2.0
# The microphone seems moved when next to nothing is known of this much sound, and no longer when a fair share is.
MOVED_SECONDS = 1_200
_MOVED_BELOW, _MENDED_ABOVE, _MENDED_SECONDS = 0.1, 0.3, 120


class DayLog:
    """The turns of the last 24 hours, in seconds from `began`. One day may serve one listener after another."""

    def __init__(self) -> None:
        self.began = datetime.now().astimezone()
        self._turns: deque[Turn] = deque()

    @property
    def turns(self) -> list[Turn]:
        return [turn for turn in list(self._turns) if turn.place or turn.seconds >= _LEAST_UNKNOWN_SECONDS]

    def add(self, when: datetime, place: str | None) -> None:
        """Add a step of sound that ends at `when`."""
        turns, end = self._turns, (when - self.began).total_seconds()
        start, last = max(end - STEP_SECONDS, 0), turns[-1] if turns else None
        goes_on = last and 0 <= end - last.end <= _SAME_TURN_SECONDS
        if last and goes_on and last.place == place:
            turns[-1] = replace(last, end=end)
        elif last and last.place is None and last.seconds < _LEAST_UNKNOWN_SECONDS:
            turns[-1] = Turn(last.start if goes_on else start, end, place)
        else:
            turns.append(Turn(max(start, last.end) if last and goes_on else start, end, place))
        while turns[0].end < end - DAY_SECONDS:
            turns.popleft()

    def rename(self, names: Mapping[str, str]) -> None:
        """Give the turns their places' new names."""
        self._turns = deque(replace(turn, place=names.get(turn.place or "", turn.place)) for turn in self._turns)


class Occupancy:
    """When each place was last heard, and whether the room is still recognised."""

    def __init__(self) -> None:
        self._heard: dict[str, tuple[float, datetime]] = {}  # by the listener's time and the clock; the latest last
        self._known: deque[bool] = deque(maxlen=round(MOVED_SECONDS / STEP_SECONDS))
        self._steps, self.moved = 0, False

    def hear(self, place: str, time: float, when: datetime) -> None:
        """Note talk at a place, by the listener's time and by the clock."""
        self._heard.pop(place, None)
        self._heard[place] = (time, when)

    def empty(self) -> None:
        """Make every place unoccupied. The last one stays the last."""
        self._heard = {place: (-math.inf, when) for place, (_, when) in self._heard.items()}

    def count(self, is_known: bool) -> None:
        """Count a step of sound, with an answer or without, towards `moved`."""
        self._known.append(is_known)
        self._steps += 1
        if self._steps % 100 == 0 and len(known := list(self._known)) == self._known.maxlen:
            if not self.moved:
                self.moved = sum(known) < _MOVED_BELOW * len(known)
            elif sum(latest := known[-round(_MENDED_SECONDS / STEP_SECONDS) :]) > _MENDED_ABOVE * len(latest):
                self.moved = False
                self._known.clear()

    def keep(self, names: Mapping[str, str]) -> None:
        """Keep only these places, each under its new name."""
        heard, self._heard = self._heard, {}
        for place, times in heard.items():
            if place in names:
                self.hear(names[place], *times)

    def presence(self, time: float, hold_seconds: float, shown: str | None) -> Presence:
        """The places heard within the hold time, and the one that is `shown` now."""
        occupied = sorted(name for name, (at, _) in self._heard.items() if time - at <= hold_seconds or name == shown)
        last = next(reversed(self._heard), None)
        return Presence(last, self._heard[last][1] if last else None, tuple(occupied), self.moved)
