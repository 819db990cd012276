"""The answer to one recording, or to one moment of a stream."""

from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal

import numpy as np

from solomic.features.temperature import WARMER_C
from solomic.showing import short_repr

State = Literal["ok", "unknown", "quiet", "error"]
# A smaller offset is within what a tape measure and a loudspeaker's size leave open.
_NOTABLE_OFFSET_M = 0.03
# From here on nothing of the calibrated echoes is left, so one offset sounds like another.
_FAR_OFFSET_M = 0.5


class Rejection(Enum):
    """Why a match is no answer, and the sentence that says so."""

    UNUSABLE = "The calibration cannot tell its positions apart. Training names the cause."
    WEAK = (
        "The match is too weak: the source is outside the calibrated region or far beside it, the room has changed, "
        "or the sound is too faint, short or narrow in band."
    )
    BETWEEN = "The sound is from none of the calibrated positions, and they are too far apart to interpolate."
    FOREIGN = "The sound fits no calibrated position. Without echoes to go by, the source must be the calibrated one."
    MIRROR = "Only some of the echoes match, as they do at a calibrated position's mirror image about the microphone."
    TEMPERATURE = f"The temperature has changed by {WARMER_C[-1]:g} °C or more. Let it return, or calibrate again."
    OUTSIDE = "The source is outside the calibrated region."
    AMBIGUOUS = "The match is ambiguous: two places explain the sound about equally well."
    ELSEWHERE = "The sound is from none of the places, or is too faint, short or narrow in band to tell."
    BACKGROUND = "The sound is one that ran in the background while the takes were recorded."
    HUM = "The sound is only hiss, hum or steady tones, which tell nothing about a place."


@dataclass(frozen=True)
class DiffusionEstimate:
    """The papers' own estimate."""

    position: dict[str, float] | None  # None if no take is labelled
    embedding: tuple[float, ...]  # the coordinates that the estimate uses, in order
    coordinates: tuple[float, ...]  # ψ₁, ψ₂, …: every coordinate that the model keeps, for plots

    def __repr__(self) -> str:
        return short_repr(self)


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


@dataclass(frozen=True, eq=False)
class LikelihoodMap:
    """How well each place explains a recording, on a regular grid over the calibrated region's bounds."""

    grid: tuple[np.ndarray, ...]  # the unwrapped values along each axis
    log_likelihood: np.ndarray  # one dimension for each axis; 0 at the best place, NaN outside the region

    def __repr__(self) -> str:
        return short_repr(self)
