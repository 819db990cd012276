"""The options of an import, and the error that asks for one where files can be read in two ways."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from solomic.errors import InputError
from solomic.showing import short_repr

OWN_PATTERN = "a pattern of your own, such as spk_{azimuth}_take{pass}"


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """How to read labelled files. Each field is also an option of `solomic import`.

    What is left at None is taken from the files or, where they leave it open, asked for by a `Question`.

    Parameters
    ----------
    axes : tuple of str, optional
        The columns or coordinates that make a position, such as ``("x_m", "y_m")``.
    channels : tuple of int, optional
        The channels to use, counted from 1.
    audio_track : int, optional
        Which of a video's audio tracks to use, counted from 1.
    join : tuple of str, optional
        What tells apart the files of one take's microphones, such as ``("mic1", "mic2")``.
    kind : {"recordings", "responses"}, optional
        Whether the audio files that no column marks are impulse responses.
    pattern : str, optional
        Where file names or labels hold the position or the place, such as ``"spk_{azimuth}_take{pass}"``.
    place : str, optional
        The named place that all the audio files are from.
    hyphen : {"minus", "separator"}, optional
        What the hyphen is in names such as spk_deg-30.
    letter_p : {"pass", "point"}, optional
        What the p is in names such as az30p1.
    negative : str, optional
        The word that makes a name's position negative, such as "left".
    varying : {"ignore"}, optional
        What becomes of other text that differs between names.
    others : {"skip", "unlabelled"}, optional
        What becomes of files and stretches whose label cannot be read.
    length_unit : {"m", "cm", "mm"}, optional
        The unit of lengths that state none.
    angle_unit : {"deg", "rad"}, optional
        The unit of angles that state none.
    decimal : {"point", "comma"}, optional
        The decimal mark, for numbers such as 1,250.
    sheet : str, optional
        The sheet of a workbook that is the manifest.
    audio : str, optional
        The recording that a label file belongs to.
    label : str, optional
        The column or the tier that holds the labels. With "*", each tier is a place.
    labelled_by : {"files", "names"}, optional
        What counts in a folder that has both label files and names that could be labels.
    time_unit : {"s", "ms", "samples"}, optional
        The unit of times that state none.
    jumps : {"real", "faults"}, optional
        Whether the source made the jumps in a tracker's log.

    Examples
    --------
    >>> ImportOptions(channels=(1, 3), length_unit="cm").channels
    (1, 3)
    """

    axes: tuple[str, ...] | None = None
    channels: tuple[int, ...] | None = None
    audio_track: int | None = None
    join: tuple[str, ...] | None = None
    kind: Literal["recordings", "responses"] | None = None
    pattern: str | None = None
    place: str | None = None
    hyphen: Literal["minus", "separator"] | None = None
    letter_p: Literal["pass", "point"] | None = None
    negative: str | None = None
    varying: Literal["ignore"] | None = None
    others: Literal["skip", "unlabelled"] | None = None
    length_unit: Literal["m", "cm", "mm"] | None = None
    angle_unit: Literal["deg", "rad"] | None = None
    decimal: Literal["point", "comma"] | None = None
    sheet: str | None = None
    audio: str | None = None
    label: str | None = None
    labelled_by: Literal["files", "names"] | None = None
    time_unit: Literal["s", "ms", "samples"] | None = None
    jumps: Literal["real", "faults"] | None = None

    def __repr__(self) -> str:
        return short_repr(self)


@dataclass(frozen=True)
class Choice:
    """One answer to a `Question`: a value for one of the `ImportOptions`, with a text that describes it."""

    text: str
    option: str
    value: str | tuple[str, ...]

    @property
    def argument(self) -> str:
        """The answer as an option of the command, such as `--hyphen=minus`."""
        return f"--{self.option.replace('_', '-')}={shlex.quote(self.typed)}"

    @property
    def typed(self) -> str:
        """The value as one would type it into a field."""
        return self.value if isinstance(self.value, str) else ",".join(self.value)

    def apply(self, options: ImportOptions) -> ImportOptions:
        """Return the options with this answer filled in."""
        change: dict[str, Any] = {self.option: self.value}
        return replace(options, **change)


class Question(InputError):
    """The error raised when files can be read in more than one way. Nothing is guessed: a choice settles it.

    Attributes
    ----------
    text : str
        What is open.
    choices : tuple
        The answers. Each has a ``text``, the ``option`` and ``value`` that it sets, and ``apply(options)``, which
        returns the `ImportOptions` to try again with.
    takes_pattern : bool
        Whether a ``pattern`` of one's own would settle it too.

    Examples
    --------
    >>> import numpy as np, soundfile
    >>> from solomic import read_source
    >>> soundfile.write("spk_deg-30.wav", np.zeros(8000), 8000)
    >>> try:
    ...     read_source("spk_deg-30.wav")
    ... except Question as question:
    ...     choices = question.choices
    >>> [(choice.option, choice.value) for choice in choices]
    [('hyphen', 'minus'), ('hyphen', 'separator')]
    >>> read_source("spk_deg-30.wav", choices[0].apply(ImportOptions())).records()[0]["azimuth_deg"]
    -30.0
    """

    def __init__(self, text: str, choices: Sequence[Choice], takes_pattern: bool = False) -> None:
        lines = [f"  {choice.argument}  {choice.text}" for choice in choices]
        if takes_pattern:
            lines.append(f"  --pattern=PATTERN  {OWN_PATTERN}; or list the files in a manifest")
        super().__init__("\n".join([text, *lines]))
        self.text, self.choices, self.takes_pattern = text, tuple(choices), takes_pattern


def ask_about_others(unread: str, these: str, options: ImportOptions, further: Sequence[Choice] = ()) -> None:
    """Ask what becomes of the files or stretches that have no readable label, unless the options say."""
    if not options.others:
        choices = [Choice("leave out", "others", "skip"), Choice("import with no label", "others", "unlabelled")]
        raise Question(f"{unread}. What should become of such {these}?", [*choices, *further])
