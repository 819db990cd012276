"""What every kind of output is given, and what it must do."""

from dataclasses import dataclass
from typing import Protocol

from solomic.data.region import Region
from solomic.results.reading import Reading


@dataclass(frozen=True)
class Subject:
    """What the answers are about: coordinates in a region, or named places."""

    name: str
    region: Region | None = None
    places: tuple[str, ...] = ()
    may_mirror: bool = False  # several microphones may hear two directions alike


class Refused(Exception):
    """The receiver is there, and trying again soon will not help. The message names the cause and the remedy."""


class Switch(Protocol):
    """What Home Assistant's Listening switch works. It is called from a link's thread."""

    def pause(self) -> None: ...

    def resume(self) -> None: ...

    def stay_paused(self) -> None:
        """The broker remembers that an earlier run was switched off."""


class Link(Protocol):
    """A connection to one receiver. Its calls come from one thread, may block, and raise `OSError` or `Refused`."""

    title: str  # for messages, such as "the MQTT broker at hub:1883"

    def open(self) -> None: ...

    def send(self, reading: Reading, subject: Subject) -> None: ...

    def tend(self) -> None:
        """Keep the connection alive, and raise if it is not."""

    def close(self) -> None:
        """Follows every `open`, also one that failed, and raises nothing."""

    def test(self) -> str:
        """Try the receiver without changing what it shows, and say how that went. It needs no `open`."""
