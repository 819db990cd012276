"""What a listener says at one moment: the answer, and who has been where."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from solomic.data.space import Axis
from solomic.data.take import Recording
from solomic.results.estimate import Estimate

STATUSES = ("ok", "unknown", "quiet", "error", "paused")
# Between words there is no position for a moment, and that is no news.
_LAPSE_SECONDS = 2.0
# A source that comes to rest stays within its last interval, and the new one is news when it is this much narrower.
_SHARPER = 5


@dataclass(frozen=True)
class Presence:
    """What outlasts a pause in the talk."""

    last_place: str | None = None
    last_heard: datetime | None = None
    occupied: tuple[str, ...] = ()  # the places that were heard within the hold time
    moved: bool = False  # for a long time much was heard and nothing known, as after the microphone was moved

    def to_json(self) -> dict[str, Any]:
        return {
            "last_place": self.last_place,
            "last_heard": self.last_heard and self.last_heard.isoformat(timespec="seconds"),
            "occupied": self.occupied,
            "microphone_moved": self.moved,
        }


@dataclass(frozen=True, slots=True)
class Reading:
    """One moment of listening: the estimate, the presence that outlasts it, and the sound that it rests on."""

    estimate: Estimate
    presence: Presence = field(default_factory=Presence)
    heard: Recording | None = None  # the window of sound that the estimate rests on
    ignored: str | None = None  # the ignored place that sounds, which the estimate does not name
    paused: bool = False
    probabilities: Mapping[str, float] = field(default_factory=dict)  # of the places; empty in a quiet room

    @property
    def status(self) -> str:
        return "paused" if self.paused else self.estimate.status

    def to_json(self) -> dict[str, Any]:
        estimate = self.estimate
        own = {
            "status": self.status,
            "rejection": estimate.rejection and estimate.rejection.value,
            "sounding": estimate.sounding,
            "ignored": self.ignored,
        }
        return estimate.to_json() | own | self.presence.to_json()


class Changes:
    """Picks the readings that are news."""

    def __init__(self) -> None:
        self._told: Reading | None = None
        self._confirmed = -math.inf  # when the status and the rejection that were told last held

    def is_news(self, reading: Reading) -> bool:
        told, time = self._told, reading.estimate.time or 0
        if told and (reading.status, reading.estimate.rejection) == (told.status, told.estimate.rejection):
            self._confirmed = time
        if told and not _differs(told, reading, lapse_is_over=time - self._confirmed >= _LAPSE_SECONDS):
            return False
        self._told, self._confirmed = reading, time
        return True


def _differs(told: Reading, now: Reading, lapse_is_over: bool) -> bool:
    before, estimate = told.estimate, now.estimate
    if before.place != estimate.place or replace(told.presence, last_heard=now.presence.last_heard) != now.presence:
        return True
    if set(before.sounding) != set(estimate.sounding):
        return True
    if told.status != now.status:
        return lapse_is_over or now.status not in ("unknown", "quiet") or told.status in ("error", "paused")
    if before.rejection != estimate.rejection:
        return lapse_is_over
    if bool(before.mirror) != bool(estimate.mirror):
        return True
    if not (before.interval and estimate.interval):
        return before.position != estimate.position
    return any(_supersedes(Axis(name), ends, estimate.interval[name]) for name, ends in before.interval.items())


def _supersedes(axis: Axis, old: tuple[float, float], new: tuple[float, float]) -> bool:
    """A tenth of the answers of a source at rest leave any one interval, but two intervals hardly ever part."""
    turn = 360 if axis.wraps else math.inf  # by which a negative distance is an infinite one
    old_width, new_width = ((high - low) % turn for low, high in (old, new))
    are_apart = (new[0] - old[0]) % turn > old_width and (old[0] - new[0]) % turn > new_width
    return are_apart or _SHARPER * new_width < old_width
