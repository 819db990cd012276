"""What every kind of output is given, and what it must do."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from solomic.method.estimate import Estimate
from solomic.method.places.model import PlaceModel
from solomic.method.training import AnyModel
from solomic.region import Region


@dataclass(frozen=True)
class Subject:
    """What the answers are about: coordinates in a region, or named places."""

    name: str
    region: Region | None = None
    places: tuple[str, ...] = ()

    @classmethod
    def of(cls, project: Path, model: AnyModel) -> "Subject":
        if isinstance(model, PlaceModel):
            return cls(project.stem, places=model.places)
        return cls(project.stem, model.region)


class Refused(Exception):
    """The receiver is there, and trying again soon will not help. The message names the cause and the remedy."""


class Link(Protocol):
    """A connection to one receiver. Its calls come from one thread, may block, and raise `OSError` or `Refused`."""

    title: str  # for messages, such as "the MQTT broker at hub:1883"

    def open(self) -> None: ...

    def send(self, estimate: Estimate) -> None: ...

    def tend(self) -> None:
        """Keep the connection alive, and raise if it is not."""

    def close(self) -> None:
        """Follows every `open`, also one that failed, and raises nothing."""
