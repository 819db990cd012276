"""What is remembered of the answers: who was where, the day's turns, and whether the room is still recognised."""

import math
import threading
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from solomic.data.turn import Turn
from solomic.live.encoder import TICK_SECONDS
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
        self._turns: deque[Turn] = deque()  # by their ends
        self._open = 0  # how many of the last turns the latest tick was part of
        self._lock = threading.Lock()  # The window reads while the listener adds.

    @property
    def turns(self) -> list[Turn]:
        with self._lock:
            kept = [turn for turn in self._turns if turn.place or turn.seconds >= _LEAST_UNKNOWN_SECONDS]
        return sorted(kept, key=lambda turn: turn.start)

    def add(self, when: datetime, places: Sequence[str]) -> None:
        """Add a tick of sound that ends at `when`, from these places or from none. Their turns may overlap."""
        with self._lock:
            self._add((when - self.began).total_seconds(), places)

    def _add(self, end: float, places: Sequence[str]) -> None:
        turns = self._turns
        latest = [turns.pop() for _ in range(self._open)][::-1]
        going_on = {turn.place: turn for turn in latest if 0 <= end - turn.end <= _SAME_TURN_SECONDS}
        start = max(end - TICK_SECONDS, 0, *(turn.end for turn in going_on.values()))
        if places and latest and latest[0].place is None and latest[0].seconds < _LEAST_UNKNOWN_SECONDS:
            start, latest = latest[0].start if going_on else start, []
        current = [
            Turn(going_on[place].start if place in going_on else start, end, place) for place in places or (None,)
        ]
        turns.extend(turn for turn in latest if turn.place not in going_on or turn.place not in (places or (None,)))
        turns.extend(current)
        self._open = len(current)
        while turns[0].end < end - DAY_SECONDS:
            turns.popleft()

    def rename(self, names: Mapping[str, str]) -> None:
        """Give the turns their places' new names."""
        self._turns = deque(replace(turn, place=names.get(turn.place or "", turn.place)) for turn in self._turns)


class Occupancy:
    """When each place was last heard, and whether the room is still recognised."""

    def __init__(self) -> None:
        self._heard: dict[str, tuple[float, datetime]] = {}  # by the listener's time and the clock; the latest last
        self._known: deque[bool] = deque(maxlen=round(MOVED_SECONDS / TICK_SECONDS))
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
            elif sum(latest := known[-round(_MENDED_SECONDS / TICK_SECONDS) :]) > _MENDED_ABOVE * len(latest):
                self.moved = False
                self._known.clear()

    def keep(self, names: Mapping[str, str]) -> None:
        """Keep only these places, each under its new name."""
        heard, self._heard = self._heard, {}
        for place, times in heard.items():
            if place in names:
                self.hear(names[place], *times)

    def presence(self, time: float, hold_seconds: float, shown: Collection[str]) -> Presence:
        """The places heard within the hold time, and those that are `shown` now."""
        occupied = sorted(name for name, (at, _) in self._heard.items() if time - at <= hold_seconds or name in shown)
        last = next(reversed(self._heard), None)
        return Presence(last, self._heard[last][1] if last else None, tuple(occupied), self.moved)
