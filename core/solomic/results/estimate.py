"""The answer to one recording, or to one moment of a stream."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from solomic.models.match import DiffusionEstimate
from solomic.models.places.recogniser import PlaceMatch
from solomic.models.positions.checks import PositionMatch
from solomic.showing import short_repr

State = Literal["ok", "unknown", "quiet", "error"]
# A smaller offset is within what a tape measure and a loudspeaker's size leave open.
_NOTABLE_OFFSET_M = 0.03
# From here on nothing of the calibrated echoes is left, so one offset sounds like another.
_FAR_OFFSET_M = 0.5


@dataclass(frozen=True, slots=True)
class Estimate:
    """A position with its 90% interval, a named place with its probability, or the reason why there is neither."""

    position: dict[str, float] | None = None  # as labelled; in a stream, steadied and carried forward to `time`
    interval: dict[str, tuple[float, float]] | None = None
    reason: str | None = None
    temperature_change_c: float | None = None  # None where the sound does not tell
    diffusion: DiffusionEstimate | None = None
    level_db: float | None = None
    place: str | None = None
    probability: float | None = None  # of the place
    offset: float | None = None  # how far beside the calibrated positions the source is, in metres
    quiet: bool = False  # there was nothing to hear
    failed: bool = False  # the file or the microphone could not be read
    file: str | None = None
    time: float | None = None  # in a stream: seconds from its start
    raw_position: dict[str, float] | None = None  # in a stream: that of the latest window alone
    truth: dict[str, float] | None = None  # where a simulation or a label knows it
    remark: str | None = None  # what was amiss with the recording, whatever the answer
    true_place: str | None = None  # where a simulation or a label knows it
    mirror: dict[str, float] | None = None  # a second position that fits as well, across a line of microphones

    @classmethod
    def of_position(cls, match: PositionMatch) -> "Estimate":
        """The answer that a localizer's match gives, in the terms of the labels."""
        if match.rejection:
            return cls(reason=match.rejection.value)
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
        if match.rejection:
            return cls(reason=match.rejection.value)
        return cls(place=names[match.site], probability=match.probability)

    def __repr__(self) -> str:
        return short_repr(self)

    @property
    def state(self) -> State:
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
        """Empty unless there is an answer with an offset worth telling. It is rough, and is rounded to say so."""
        if self.state != "ok" or self.offset is None or self.offset < _NOTABLE_OFFSET_M:
            return ""
        if self.offset >= _FAR_OFFSET_M:
            return "far beside the calibrated positions"
        step_cm = 1 if self.offset < 0.1 else 5
        return f"about {step_cm * round(100 * self.offset / step_cm)} cm beside the calibrated positions"

    def to_json(self) -> dict[str, Any]:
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
