"""What a listener says at one moment: the answer, and who has been where."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from solomic.method.estimate import Estimate
from solomic.take import Recording

STATUSES = ("ok", "unknown", "quiet", "error", "paused")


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
    estimate: Estimate
    presence: Presence = field(default_factory=Presence)
    heard: Recording | None = None  # the window of sound that the estimate rests on
    ignored: str | None = None  # the ignored place that sounds, which the estimate does not name
    paused: bool = False

    @property
    def status(self) -> str:
        return "paused" if self.paused else self.estimate.status

    @property
    def gist(self) -> tuple[object, ...]:
        """All that counts as a change, but for the position."""
        now = self.presence
        return self.status, self.estimate.place, bool(self.estimate.mirror), now.last_place, now.occupied, now.moved

    def to_json(self) -> dict[str, Any]:
        return self.estimate.to_json() | {"status": self.status, "ignored": self.ignored} | self.presence.to_json()
