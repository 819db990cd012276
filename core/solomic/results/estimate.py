"""The answer to one recording, or to one moment of a stream."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from solomic.messages import answers
from solomic.models.match import DiffusionEstimate
from solomic.models.places.recogniser import PlaceMatch
from solomic.models.positions.checks import PositionMatch
from solomic.models.rejection import Rejection
from solomic.showing import short_repr

State = Literal["ok", "unknown", "quiet", "error"]


@dataclass(frozen=True, slots=True)
class Estimate:
    """The answer to one recording: a position with its 90% interval, a named place, or the reason for neither.

    Positions are dictionaries by the axis' name, in its unit: degrees or metres.

    Attributes
    ----------
    status : {"ok", "unknown", "quiet", "error"}
        Only a stream is ever quiet.
    position : dict of str to float, or None
        In a stream it is steadied, and carried forward to `time`.
    interval : dict of str to (float, float), or None
        The low and the high end on each axis.
    place : str or None
    probability : float or None
        Of the place.
    sounding : tuple of str
        In a stream: every place that sounds now. The first is `place`, the strongest.
    rejection : Rejection or None
        Why the model gave no answer. None for an answer, and where the model did not refuse: a file could not be read,
        or a stream is quiet or has not settled.
    reason : str or None
        A sentence, unless the status is "ok".
    mirror : dict of str to float, or None
        A second position that fits as well, across a line of microphones.
    offset : float or None
        How far beside the calibrated positions the source is, in metres.
    temperature_change_c : float or None
        Since the calibration; None where the sound does not tell.
    diffusion : DiffusionEstimate or None
        The diffusion map's own `position`, and the recording's `embedding`.
    level_db : float or None
        The recording's level in dBFS.
    remark : str or None
        What was amiss with the recording, whatever the answer.

    Examples
    --------
    >>> estimate = room.locate("unknown.wav")  # noise from 23.4°
    >>> estimate.status, round(estimate.position["azimuth_deg"])
    ('ok', 23)
    >>> low, high = estimate.interval["azimuth_deg"]
    >>> low < 23.4 < high
    True
    """

    position: dict[str, float] | None = None
    interval: dict[str, tuple[float, float]] | None = None
    reason: str | None = None
    temperature_change_c: float | None = None
    diffusion: DiffusionEstimate | None = None
    level_db: float | None = None
    place: str | None = None
    probability: float | None = None
    offset: float | None = None
    quiet: bool = False  # there was nothing to hear
    failed: bool = False  # the file or the microphone could not be read
    file: str | None = None
    time: float | None = None  # in a stream: seconds from its start
    raw_position: dict[str, float] | None = None  # in a stream: that of the latest window alone
    truth: dict[str, float] | None = None  # where a simulation or a label knows it
    remark: str | None = None
    true_place: str | None = None  # where a simulation or a label knows it
    mirror: dict[str, float] | None = None
    rejection: Rejection | None = None
    sounding: tuple[str, ...] = ()

    @classmethod
    def rejected(cls, rejection: Rejection, reason: str | None = None, level_db: float | None = None) -> "Estimate":
        """An unknown answer, with the rejection's usual sentence unless `reason` is a more exact one."""
        reason = reason or answers.REASONS[rejection]
        return cls(rejection=rejection, reason=reason, level_db=level_db, quiet=rejection is Rejection.SILENT)

    @classmethod
    def of_position(cls, match: PositionMatch) -> "Estimate":
        """The answer that a localizer's match gives, in the terms of the labels."""
        if match.rejection:
            return cls.rejected(match.rejection)
        region, space = match.region, match.region.space
        low, position, high = region.as_labelled(match.position + np.outer([-1, 0, 1], match.half_widths)).tolist()
        return cls(
            position=space.named(position),
            interval=dict(zip(space.names, zip(low, high, strict=True), strict=True)),
            mirror=None if match.mirror is None else space.named(region.as_labelled(match.mirror)),
            temperature_change_c=match.warmer_c,
            offset=match.offset_m,
        )

    @classmethod
    def of_place(cls, match: PlaceMatch, names: Sequence[str]) -> "Estimate":
        """The answer that a recogniser's match gives, with `names` for its sites."""
        if match.rejection is Rejection.NEAR:
            return cls.rejected(match.rejection, answers.near(names[match.site]))
        if match.rejection:
            return cls.rejected(match.rejection)
        return cls(place=names[match.site], probability=match.probability)

    def __repr__(self) -> str:
        return short_repr(self)

    @property
    def state(self) -> State:
        """Whether there is an answer, and if not whether the sound was unknown, quiet or unreadable."""
        if self.position is not None or self.place is not None:
            return "ok"
        return "error" if self.failed else "quiet" if self.quiet else "unknown"

    @property
    def status(self) -> State:
        """The state as programs are told it: a pause in a stream is quiet, and a silent recording is unknown."""
        return "unknown" if self.state == "quiet" and self.time is None else self.state

    @property
    def interval_ends(self) -> tuple[dict[str, float] | None, dict[str, float] | None]:
        """The interval's low and high corner."""
        if not self.interval:
            return None, None
        ends = self.interval.items()
        return {name: low for name, (low, _) in ends}, {name: high for name, (_, high) in ends}

    @property
    def diffusion_position(self) -> dict[str, float] | None:
        return self.diffusion.position if self.diffusion else None

    @property
    def offset_remark(self) -> str:
        """The offset in words. Empty unless there is an answer with an offset worth telling."""
        return answers.offset_remark(self.offset) if self.state == "ok" and self.offset is not None else ""

    def to_json(self) -> dict[str, Any]:
        """The answer as `solomic locate --json` prints it."""
        diffusion = self.diffusion and {"position": self.diffusion.position, "embedding": self.diffusion.embedding}
        answer = {
            "status": self.status,
            "reason": self.reason,
            "remark": self.remark,
            "position": self.position,
            "interval": self.interval,
            "mirror": self.mirror,
            "offset": self.offset,
            "place": self.place,
            "probability": self.probability,
            "temperature_change_c": self.temperature_change_c,
            "level_db": self.level_db,
            "diffusion": diffusion,
        }
        return answer if self.time is None else {"time": self.time, **answer, "raw_position": self.raw_position}
