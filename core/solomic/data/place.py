"""Named places, and how much sound a project has of each."""

import unicodedata
from collections.abc import Container, Iterable
from dataclasses import dataclass

from solomic import limits
from solomic.data.take import Take
from solomic.errors import InputError
from solomic.showing import short_repr

# About a minute of talk with its pauses. In that time a head has been in a dozen spots.
ENOUGH_SECONDS = 45.0


def place_name(text: str) -> str:
    """Make a place's name of any text: on one line, and equal for spellings that look the same."""
    name = " ".join(unicodedata.normalize("NFC", text.replace("\0", " ").encode(errors="replace").decode()).split())
    if not name:
        raise InputError("A place needs a name, such as sofa. Type one.")
    if len(name) > limits.MAX_NAME_LETTERS:
        raise InputError(f"The name “{name[:20]}…” has {len(name):,} characters. Keep it to {limits.MAX_NAME_LETTERS}.")
    return name


@dataclass(frozen=True)
class Place:
    """A named spot, such as a seat, with the takes that teach it."""

    name: str
    takes: tuple[Take, ...]  # the usable ones
    ignored: bool = False  # it is recognised, but never counts as presence: a television

    def __repr__(self) -> str:
        return short_repr(self, "name", "takes", "sound_seconds")

    @property
    def id(self) -> int:
        """Its identity, which new takes and learned talk are filed under."""
        return self.takes[0].place_id

    @property
    def sound_seconds(self) -> float:
        """How long its takes sound, without their pauses."""
        return sum(take.sound_seconds for take in self.takes)

    @property
    def has_enough(self) -> bool:
        """Whether it has been taught for long enough to cover a talker's postures."""
        return self.sound_seconds >= ENOUGH_SECONDS


def places_of(takes: Iterable[Take], ignored: Container[str] = ()) -> dict[str, Place]:
    """Group takes into their places, by name, in the order in which they were first recorded."""
    groups: dict[str, list[Take]] = {}
    for take in takes:
        if take.place:
            groups.setdefault(take.place, []).append(take)
    return {name: Place(name, tuple(own), name in ignored) for name, own in groups.items()}
