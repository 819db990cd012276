"""What is read from a manifest, a folder or a SOFA file before anything is stored, and what must be asked first."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from solomic.errors import InputError
from solomic.space import Space
from solomic.take import Incoming

OWN_PATTERN = "a pattern of your own, such as spk_{azimuth}_take{pass}"


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """Each field is also an option of `solomic import`. What is None is taken from the files, or asked about."""

    axes: tuple[str, ...] | None = None  # the columns or coordinates that make a position
    channels: tuple[int, ...] | None = None  # counted from 1
    kind: Literal["recordings", "responses"] | None = None  # of the audio files that no column marks
    pattern: str | None = None  # of file names, such as "spk_{azimuth}_take{pass}"
    hyphen: Literal["minus", "separator"] | None = None  # in names such as spk_deg-30
    others: Literal["skip", "unlabelled"] | None = None  # what becomes of files whose names hold no position
    length_unit: Literal["m", "cm", "mm"] | None = None  # of lengths that state none
    angle_unit: Literal["deg", "rad"] | None = None
    decimal: Literal["point", "comma"] | None = None  # what the mark in 1,250 or 1.250 is
    sheet: str | None = None


@dataclass(frozen=True)
class Choice:
    """One answer to a question: a value for one of the `ImportOptions`."""

    text: str
    option: str
    value: str

    @property
    def argument(self) -> str:
        """As typed on the command line."""
        return f"--{self.option.replace('_', '-')}={shlex.quote(self.value)}"

    def apply(self, options: ImportOptions) -> ImportOptions:
        change: dict[str, Any] = {self.option: self.value}
        return replace(options, **change)


class Question(InputError):
    """The files can be read in more than one way. Nothing is guessed: one of the choices settles it."""

    def __init__(self, text: str, choices: Sequence[Choice], takes_pattern: bool = False) -> None:
        lines = [f"  {choice.argument}  {choice.text}" for choice in choices]
        if takes_pattern:
            lines.append(f"  --pattern=PATTERN  {OWN_PATTERN}; or list the files in a manifest")
        super().__init__("\n".join([text, *lines]))
        self.text, self.choices, self.takes_pattern = text, tuple(choices), takes_pattern


@dataclass(frozen=True)
class Source:
    """Recordings with their labels, ready to be previewed and then stored."""

    space: Space
    items: tuple[Incoming, ...]
    remarks: tuple[str, ...] = ()  # what was left out, converted or assumed
    from_names: bool = False  # labels read from file names deserve a look before they are stored

    def summary(self) -> str:
        positions = [item.labels.position for item in self.items if item.labels.position]
        responses = all(item.labels.is_response for item in self.items)
        text = counted(len(self.items), "impulse response" if responses else "recording")
        if positions:
            ranges = [
                f"{axis.title} {axis.format(min(values))}"
                + (f" to {axis.format(max(values))}" if max(values) > min(values) else "")
                for axis, values in zip(self.space.axes, zip(*positions, strict=True), strict=True)
            ]
            text += f" at {counted(len(set(map(self.space.key, set(positions)))), 'position')}: {', '.join(ranges)}"
        unlabelled = len(self.items) - len(positions)
        return text + (f"; {unlabelled:,} with no label." if unlabelled else ".")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
