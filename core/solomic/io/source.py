"""What is read from labelled files before anything is stored, and what must be asked first."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from solomic.data.space import Space
from solomic.data.take import Incoming, Take
from solomic.errors import InputError
from solomic.showing import Records, counted, short_repr, some_of

OWN_PATTERN = "a pattern of your own, such as spk_{azimuth}_take{pass}"


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """Each field is also an option of `solomic import`. What is None is taken from the files, or asked about."""

    axes: tuple[str, ...] | None = None  # the columns or coordinates that make a position
    channels: tuple[int, ...] | None = None  # counted from 1
    join: tuple[str, ...] | None = None  # what tells apart the files of one take's microphones: ("mic1", "mic2")
    kind: Literal["recordings", "responses"] | None = None  # of the audio files that no column marks
    pattern: str | None = None  # of file names, such as "spk_{azimuth}_take{pass}"
    place: str | None = None  # the named place that all the audio files are from
    hyphen: Literal["minus", "separator"] | None = None  # in names such as spk_deg-30
    negative: str | None = None  # the word that makes a name's position negative, such as "left"
    varying: Literal["ignore"] | None = None  # what becomes of other text that differs between names
    others: Literal["skip", "unlabelled"] | None = None  # what becomes of files whose names hold no position
    length_unit: Literal["m", "cm", "mm"] | None = None  # of lengths that state none
    angle_unit: Literal["deg", "rad"] | None = None
    decimal: Literal["point", "comma"] | None = None  # what the mark in 1,250 or 1.250 is
    sheet: str | None = None
    audio: str | None = None  # the recording that a label file belongs to
    label: str | None = None  # the column or the tier that holds the labels
    labelled_by: Literal["files", "names"] | None = None  # in a folder that has both label files and telling names
    time_unit: Literal["s", "ms", "samples"] | None = None  # of times that state none
    jumps: Literal["real", "faults"] | None = None  # what the jumps in a log are

    def __repr__(self) -> str:
        return short_repr(self)


@dataclass(frozen=True)
class Choice:
    """One answer to a question: a value for one of the `ImportOptions`."""

    text: str
    option: str
    value: str | tuple[str, ...]

    @property
    def argument(self) -> str:
        """As typed on the command line."""
        return f"--{self.option.replace('_', '-')}={shlex.quote(self.typed)}"

    @property
    def typed(self) -> str:
        return self.value if isinstance(self.value, str) else ",".join(self.value)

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


def ask_about_others(unread: str, these: str, options: ImportOptions, further: Sequence[Choice] = ()) -> None:
    """`unread` says which files or stretches have no label that can be read."""
    if not options.others:
        choices = [Choice("leave out", "others", "skip"), Choice("import with no label", "others", "unlabelled")]
        raise Question(f"{unread}. What should become of such {these}?", [*choices, *further])


class LeftOut(NamedTuple):
    name: str
    why: str


@dataclass(frozen=True)
class Source:
    """Recordings with their labels, ready to be previewed and then stored."""

    space: Space
    items: tuple[Incoming, ...]
    remarks: tuple[str, ...] = ()  # what was left out, converted or assumed
    from_names: bool = False  # labels read from file names deserve a look before they are stored
    left_out: tuple[LeftOut, ...] = ()
    name: str = "files"  # by which the project remembers the import
    simulation: str = ""  # what simulated the recordings, if another project says so

    def __repr__(self) -> str:
        return f"<Source {self.name}: {self.summary()}>"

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
        if places := [item.labels.place for item in self.items if item.labels.place]:
            text += f" at {counted(len(set(places)), 'place')}: {some_of(list(dict.fromkeys(places)), 10)}"
        unlabelled = len(self.items) - len(positions) - len(places)
        return text + (f"; {unlabelled:,} with no label." if unlabelled else ".")

    def records(self) -> Records:
        """A row for each recording that would be stored."""
        return [item.labels.record(self.space) for item in self.items]

    def remarks_on(self, takes: Sequence[Take]) -> list[str]:
        """What came to light only as these takes were stored, and went into their notes."""
        given = {item.labels.note for item in self.items}
        return [f"{take.source}: {take.note}" for take in takes if take.note not in given]


def left_out_remarks(left_out: Sequence[LeftOut]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, why in left_out:
        by_reason.setdefault(why, []).append(name)
    return [f"Left out ({why}): {some_of(names, 10)}." for why, names in by_reason.items()]
