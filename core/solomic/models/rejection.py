"""Why an answer is "unknown"."""

from enum import Enum

from solomic.features.temperature import WARMER_C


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
