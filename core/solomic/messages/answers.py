"""The sentences about one answer: why it is unknown, and how far beside the calibration its source is."""

from solomic import limits
from solomic.features.channels import Channels
from solomic.features.temperature import WARMER_C
from solomic.models.rejection import Rejection
from solomic.showing import counted

# A smaller offset is within what a tape measure and a loudspeaker's size leave open.
_NOTABLE_OFFSET_M = 0.03
# From here on nothing of the calibrated echoes is left, so one offset sounds like another.
_FAR_OFFSET_M = 0.5

REASONS = {
    Rejection.TOO_SHORT: "The sound is too short to tell where it is from.",
    Rejection.SILENT: "The recording is silent.",
    Rejection.CHANNELS: "The recording's channels do not match the calibration's.",
    Rejection.UNLABELLED: "Too few takes have labels to name a position. Label some, and train again.",
    Rejection.UNUSABLE: "The calibration cannot tell its positions apart. Training names the cause.",
    Rejection.HUM: "The sound is only hiss, hum or steady tones, which tell nothing about a place.",
    Rejection.WEAK: (
        "The match is too weak: the source is outside the calibrated region or far beside it, the room has changed, "
        "or the sound is too faint, short or narrow in band."
    ),
    Rejection.BETWEEN: "The sound is from none of the calibrated positions, and they are too far apart to interpolate.",
    Rejection.FOREIGN: (
        "The sound fits no calibrated position. With no echoes, only the calibration's own sound is located."
    ),
    Rejection.MIRROR: (
        "Only some of the echoes match, as they do at a calibrated position's mirror image about the microphone."
    ),
    Rejection.TEMPERATURE: (
        f"The temperature has changed by {WARMER_C[-1]:g} °C or more. Let it return, or calibrate again."
    ),
    Rejection.OUTSIDE: "The source is outside the calibrated region.",
    Rejection.AMBIGUOUS: "The match is ambiguous: two places explain the sound about equally well.",
    Rejection.CONTRADICTED: (
        "The diffusion map puts the source far from where the Gaussian process finds it. The map may hold only for "
        "the calibration's own sound: use that, or let the Gaussian process answer."
    ),
    Rejection.NEAR: "The sound is from near a place, but not clearly from it.",
    Rejection.NOT_SPEECH: "The sound is not speech, and matches no place.",
    Rejection.TOO_FAINT: "The speech is too faint to tell where it is from.",
    Rejection.ELSEWHERE: "The speech is from nowhere that was taught.",
    Rejection.BACKGROUND: "This is a background sound that was also heard while the takes were recorded.",
}


def too_short(seconds: float) -> str:
    """`Rejection.TOO_SHORT`, with the recording's length."""
    return f"The recording is too short, at {seconds:.2g} s. Give at least {limits.MIN_SECONDS:g} s."


def near(place: str) -> str:
    """`Rejection.NEAR`, with the place."""
    return f"The sound is from near “{place}”, but not clearly from there."


def other_channels(given: Channels, wanted: int) -> str:
    """`Rejection.CHANNELS`, with the recording's channels and the number that the model uses."""
    remedy = "Choose the channels of" if len(given.used) > wanted else "Record with all of"
    has = ", but ".join(filter(None, [counted(given.count, "channel"), unused_channels(given)]))
    return f"The recording has {has}, and the calibration has {wanted}. {remedy} the calibrated microphones."


def unused_channels(channels: Channels) -> str:
    """Why some channels add nothing, such as 'channel 2 is a copy of channel 1'. Empty if all are used."""
    silent = [f"channel {channel + 1} is silent" for channel in channels.silent]
    copies = [f"channel {channel + 1} is a copy of channel {channel}" for channel in channels.copies]
    return " and ".join(silent + copies)


def offset_remark(offset_m: float) -> str:
    """Such as 'about 15 cm beside the calibrated positions', rounded because it is rough. Empty if it is small."""
    if offset_m < _NOTABLE_OFFSET_M:
        return ""
    if offset_m >= _FAR_OFFSET_M:
        return "far beside the calibrated positions"
    step_cm = 1 if offset_m < 0.1 else 5
    return f"about {step_cm * round(100 * offset_m / step_cm)} cm beside the calibrated positions"
