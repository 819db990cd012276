"""What is read from labelled files before anything is stored, and what must be asked first."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from solomic.errors import InputError
from solomic.showing import short_repr

OWN_PATTERN = "a pattern of your own, such as spk_{azimuth}_take{pass}"


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """Each field is also an option of `solomic import`. What is None is taken from the files, or asked about."""

    axes: tuple[str, ...] | None = None  # the columns or coordinates that make a position
    channels: tuple[int, ...] | None = None  # counted from 1
    audio_track: int | None = None  # of a video, counted from 1
    join: tuple[str, ...] | None = None  # what tells apart the files of one take's microphones: ("mic1", "mic2")
    kind: Literal["recordings", "responses"] | None = None  # of the audio files that no column marks
    pattern: str | None = None  # of file names, such as "spk_{azimuth}_take{pass}"
    place: str | None = None  # the named place that all the audio files are from
    hyphen: Literal["minus", "separator"] | None = None  # in names such as spk_deg-30
    letter_p: Literal["pass", "point"] | None = None  # in names such as az30p1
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
