"""What the checks during recording can find wrong: with a take, with the set-up, and on another day."""

from dataclasses import dataclass
from enum import StrEnum, auto


class FaultKind(StrEnum):
    """Why a take is not fit for training. The comments say what a `Fault`'s `size` then is."""

    SILENCE = auto()
    OVERLOAD = auto()
    FLAT_TOPS = auto()  # clipped before the converter, and so below full scale
    MISSING_SAMPLES = auto()  # seconds of equal samples
    BREAK = auto()  # the sound dips for a moment
    SLIP = auto()  # samples were lost without a gap
    DEVICE_OVERRUN = auto()  # the device itself says that it lost samples
    NOT_HEARD = auto()
    LOW_LEVEL = auto()  # dBFS
    LOW_SNR = auto()  # dB above the background
    BANG = auto()  # dB above the rest of the take
    LEVEL_STEP = auto()  # dB, within the take
    LEVEL_JUMP = auto()  # dB, against an earlier take
    UNLIKE_REPEATS = auto()


@dataclass(frozen=True)
class Fault:
    """What is wrong with one take."""

    kind: FaultKind
    size: float = 0.0
    at_seconds: float = 0.0  # from the start of the take
    against_take: int | None = None
    microphone: int | None = None  # counted from 1, where there are several


class SetupIssue(StrEnum):
    """What the set-up test can remark on. The comments say what a `SetupRemark`'s `values` then are."""

    FAULT = auto()  # in the burst itself
    TRIAL_REFUSED_ONCE = auto()
    TRIAL_REFUSED_TWICE = auto()
    EXTERNAL_SOURCE = auto()  # which leaves some things unmeasured
    COMPRESSION = auto()  # dB by which the gain fell as the sound grew
    EXPANSION = auto()  # dB by which soft sound is too weak
    GAIN_DRIFT = auto()  # dB, and the seconds that it took
    SILENT_BACKGROUND = auto()
    LOST_SAMPLES = auto()
    LOW_SNR = auto()  # dB
    WEAK_OCTAVES = auto()  # their centres in Hz
    LOW_HEADROOM = auto()  # dB


class SetupGrade(StrEnum):
    """How fit the set-up is for recording, from best to worst."""

    GOOD = auto()
    FAIR = auto()
    BAD = auto()


@dataclass(frozen=True)
class SetupRemark:
    """One thing that the set-up test has found."""

    grade: SetupGrade
    issue: SetupIssue
    values: tuple[float, ...] = ()
    fault: Fault | None = None
    microphone: int | None = None  # counted from 1, where there are several


class DriftCause(StrEnum):
    """The likely reason why a morning check has failed."""

    MICROPHONE_MOVED = auto()
    ZERO_SLIPPED = auto()
    ROOM_CHANGED = auto()
