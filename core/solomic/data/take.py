"""Sound with its sample rate, and what a project knows about a stored take."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from enum import Flag
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from solomic import limits
from solomic.data.space import Position, Space
from solomic.errors import InputError
from solomic.showing import short_repr

SILENCE_DB = -120.0
# What simulated a project's takes is this or an example's name. For real takes it is "".
VIRTUAL_ROOM = "virtual-room"
# Float files may be scaled like 32-bit integers. Far beyond that, powers overflow float32.
_LARGEST_SAMPLE = 2.0**32


@dataclass(frozen=True, eq=False, init=False)
class Recording:
    """Samples with their sample rate.

    Parameters
    ----------
    samples : array_like, shape (frames,) or (frames, channels)
        Floats have full scale at 1. Integers are scaled by their type's full scale.
    rate : float
        In Hz, from 8,000 to 192,000.
    remark : str, optional
        What was wrong with its file. Answers and takes carry it on.

    Attributes
    ----------
    samples : ndarray of float32, shape (frames, channels)
    rate : int

    Raises
    ------
    InputError
        If the samples are not finite real numbers, or the rate or the number of channels (up to 8) is out of range.

    Examples
    --------
    >>> recording = solomic.Recording(np.zeros((24_000, 2)), 48_000)
    >>> recording.seconds, recording.channels
    (0.5, 2)
    """

    samples: np.ndarray
    rate: int
    remark: str = ""  # what was wrong with its file

    def __init__(self, samples: ArrayLike, rate: float, remark: str = "") -> None:
        given = np.asarray(samples)
        if given.ndim not in (1, 2) or given.dtype.kind not in "iuf":
            raise InputError("Samples must be an array of real numbers: frames, or frames by channels.")
        columns = given[:, None] if given.ndim == 1 else given
        limits.check_format(rate, columns.shape[1])
        columns = columns if given.dtype.kind == "f" else _scaled(columns)
        peak = max(float(columns.max(initial=0)), -float(columns.min(initial=0)))
        if not np.isfinite(peak):
            raise InputError("The recording holds samples that are not numbers. Record or export it again.")
        if peak > _LARGEST_SAMPLE:
            raise InputError(f"The recording's samples reach {peak:.0e}, where full scale is 1. Export it again.")
        floats = np.ascontiguousarray(columns, np.float32)
        vars(self).update(samples=floats, rate=round(rate), remark=remark)

    def __repr__(self) -> str:
        return short_repr(self, "seconds", "channels", "rate")

    @classmethod
    def accepted(cls, samples: np.ndarray, rate: int) -> "Recording":
        """Wrap samples that were checked before, such as a stored take's, without checking them again."""
        recording = cls.__new__(cls)
        vars(recording).update(samples=samples, rate=rate)
        return recording

    @property
    def frames(self) -> int:
        return len(self.samples)

    @property
    def channels(self) -> int:
        return self.samples.shape[1]

    @property
    def seconds(self) -> float:
        return self.frames / self.rate

    @property
    def channel_levels_db(self) -> np.ndarray:
        """Each channel's RMS level relative to full scale, without any constant offset."""
        if not self.frames:
            return np.full(self.channels, -200.0)
        powers = [float((channel - channel[0]).var()) for channel in self.samples.T]
        return 10 * np.log10(np.maximum(powers, 1e-20))

    @property
    def level_db(self) -> float:
        """The loudest channel's level."""
        return float(self.channel_levels_db.max())

    def part(self, start: int, stop: int) -> "Recording":
        """Cut out the frames from `start` up to `stop`, without copying them."""
        return Recording.accepted(self.samples[start:stop], self.rate)

    def digest(self) -> str:
        """Hash the sound, so that equal sound is recognised whichever file held it."""
        digest = hashlib.sha256(f"{self.rate} {self.channels} ".encode())
        digest.update(self.samples.reshape(-1).data)
        return digest.hexdigest()


def _scaled(integers: np.ndarray) -> np.ndarray:
    """Return integer samples with their type's full scale at 1. Unsigned ones lie about their middle, as in WAV."""
    if integers.itemsize == 8 and 0 < max(int(integers.max(initial=0)), -int(integers.min(initial=0))) <= 2**32:
        raise InputError(
            "The samples are 64-bit integers, and so small that they would be silence. Give them their own type, "
            "as with astype(numpy.int16), or give floats with full scale at 1."
        )
    return integers / 2.0 ** (8 * integers.itemsize - 1) - (integers.dtype.kind == "u")


def now() -> str:
    """Return the present time in UTC, as ISO 8601."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Exclusion(Flag):
    """The causes of a take's being out of use, as flags. Each is set and lifted on its own.

    The values are stored in project files.

    Examples
    --------
    >>> room = solomic.Calibration.from_files(None, takes)
    >>> room.exclude([1], "a bang")
    >>> room.exclude_batch(1)
    >>> room.include_batch(1)
    >>> room.takes[0].exclusions is solomic.Exclusion.TAKE
    True
    """

    NONE = 0
    TAKE = 1  # the take itself is excluded, for its `own_reason`
    BATCH = 2  # its batch is excluded
    PLACE = 4  # its place is removed
    WITHDRAWN = 8  # importing or adding it was undone, so its sound may be added again


_REASONS = {
    Exclusion.BATCH: "its batch was left out",
    Exclusion.PLACE: "its place was removed",
    Exclusion.WITHDRAWN: "its import was undone",
}


@dataclass(frozen=True, kw_only=True)
class Labels:
    """What is said about a recording, as opposed to what is heard in it."""

    position: Position | None
    pass_number: int = 0  # from 1; 0 asks for the position's next pass
    time: str = field(default_factory=now)  # ISO 8601
    source: str = ""  # the file's name, or the microphone's
    is_response: bool = False  # an impulse response, not a recording of a source
    cloud: str = ""  # takes that share this name are slightly perturbed repeats of the first of them
    steady: tuple[int, int] | None = None  # the frames to analyse; None for all
    noise: str = ""  # how to make again the noise that was played in those frames; "" if that is not known
    exclusions: Exclusion = Exclusion.NONE
    own_reason: str = ""  # in the user's or a check's words, with `Exclusion.TAKE`
    note: str = ""
    stretch: str = ""  # neighbouring takes of a recording in motion share this name, and are held out together
    travel: float = 0.0  # how far the source moved during the take, in the space's unit
    label_spread: float = 0.0  # the position's standard deviation, in that unit; 0 if nothing is known of it
    batch: int = 0  # from 1 once it is stored; before that, it only tells apart the batches of one import
    place: str = ""  # in a project of places, whose takes have no position
    sound_seconds: float = 0.0  # of a place's take, without its pauses; 0 asks for it to be measured
    learned: bool = False  # it joined its place by its sound, and nobody said that it belongs there

    def __repr__(self) -> str:
        return short_repr(self)

    @property
    def excluded(self) -> bool:
        """Whether it is out of use, for any cause."""
        return bool(self.exclusions)

    @property
    def reason(self) -> str:
        """The first cause of its being out of use, in words. It is "" for a take in use."""
        return self.own_reason or next((_REASONS[cause] for cause in self.exclusions if cause in _REASONS), "")

    def excluding(self, reason: str) -> Self:
        """Return it excluded for a reason of its own. One that has such a reason already keeps that."""
        return replace(self.marked(Exclusion.TAKE), own_reason=self.own_reason or reason)

    def marked(self, cause: Exclusion) -> Self:
        """Return it with this cause of exclusion set."""
        return replace(self, exclusions=self.exclusions | cause)

    def lifted(self, cause: Exclusion) -> Self:
        """Return it without this cause of exclusion. Any other still holds."""
        own_reason = "" if Exclusion.TAKE in cause else self.own_reason
        return replace(self, exclusions=self.exclusions & ~cause, own_reason=own_reason)

    def site(self, space: Space) -> str | Position | None:
        """Return a key that is equal for labels of the same position or place, and None without a label."""
        return self.place or (self.position and space.key(self.position))

    def cells(self, space: Space) -> Sequence[str | float | None]:
        """Return the label as a cell for each axis."""
        return self.position or [self.place or None] * len(space)

    def record(self, space: Space) -> dict[str, object]:
        """Return it as a row of a table."""
        label = dict(zip(space.names, self.cells(space), strict=True))
        facts = {name: getattr(self, name) for name in ("time", "source", "is_response", "excluded", "reason", "note")}
        return {**label, "pass": self.pass_number or None, **facts, **label}  # An axis may be called "time".

    def where(self, space: Space) -> str:
        """Word the label: the place's name, or the position with its units."""
        return self.place or space.format(self.position)


AnyLabels = TypeVar("AnyLabels", bound=Labels)


@dataclass(frozen=True, kw_only=True)
class Take(Labels):
    """A stored recording's row in the project. `Calibration.audio` reads its sound.

    Attributes
    ----------
    id, batch, pass_number : int
        Each from 1.
    position : tuple of float or None
        A number for each axis, in that axis's unit. None for an unlabelled take, and in a project of places.
    place : str
        Its place's name, or "".
    time, source, note : str
        When it was recorded (ISO 8601), from which file or microphone, and the user's note.
    excluded : bool
        Whether it is out of use. `exclusions` has the causes, and `reason` words the first.
    rate, frames, channels : int
        Of the audio, with the rate in Hz.
    level_db, peak : float
        The loudest channel's RMS level in dBFS, and the largest sample with full scale at 1.
    has_audio : bool
        False if only its spectra are stored.
    erased : bool
        True for the blank row that an erased take leaves.
    """

    id: int
    rate: int
    frames: int
    channels: int
    level_db: float
    peak: float
    digest: str
    has_audio: bool = True  # otherwise only its spectra are stored
    place_id: int = 0  # the identity of its place, which outlasts a new name; 0 without a place
    audio_erased: bool = False  # it had audio once
    erased: bool = False  # nothing but this blank row is left, so that later takes keep their ids

    def __repr__(self) -> str:
        return short_repr(self, "id", "place" if self.place else "position", "seconds", *["reason"] * self.excluded)

    @property
    def withdrawn(self) -> bool:
        """Whether importing or adding it was undone."""
        return Exclusion.WITHDRAWN in self.exclusions

    @property
    def seconds(self) -> float:
        return self.frames / self.rate

    @property
    def steady_seconds(self) -> float:
        """The length of the part that is analysed."""
        start, stop = self.steady or (0, self.frames)
        return (min(stop, self.frames) - start) / self.rate


@dataclass(frozen=True)
class Incoming:
    """A recording to import. It is loaded only when its turn comes."""

    labels: Labels
    load: Callable[[], Recording] = field(repr=False)
    keep_audio: bool = True  # or else only the few spectra that a model of places needs
    ripples: Callable[[Recording, int], Any] | None = field(
        default=None, repr=False
    )  # for `analyse`, if they are known
