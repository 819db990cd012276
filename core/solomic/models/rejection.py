"""Why an answer is "unknown".

Each reason is decided in one of five places, which the comments below name, and is put into words in
`messages/answers.py`. The manual's page on the method gives the thresholds.
"""

from enum import Enum


class Rejection(Enum):
    """The reason why a recording got no position and no place: the `rejection` of an `Estimate`.

    Programs should test this, and show `Estimate.reason`, whose wording may change.
    """

    # Before any model is asked: results/model.py.
    TOO_SHORT = "too_short"
    SILENT = "silent"
    CHANNELS = "channels"  # it has another number of live channels than the takes
    UNLABELLED = "unlabelled"  # too few takes have labels to name a position

    # Positions: `Localizer.match` in positions/localizer.py.
    UNUSABLE = "unusable"  # training found a `CalibrationDefect`
    HUM = "hum"  # hum or hiss, which has not crossed the room; for places too

    # Positions: `PositionMatch.rejection_under` in positions/checks.py.
    WEAK = "weak"  # the LLR is under the threshold
    BETWEEN = "between"  # likewise, where the positions are too far apart to interpolate
    FOREIGN = "foreign"  # likewise, where there are no echoes and the source's own envelope must match
    MIRROR = "mirror"  # a calibrated position's mirror image in the room explains the sound better
    TEMPERATURE = "temperature"  # the best change of temperature is at the end of those that are tried
    OUTSIDE = "outside"  # the best position lies beyond the calibrated ones
    AMBIGUOUS = "ambiguous"  # a second position fits about as well; for places too

    # Positions, where the diffusion map answers: `answered_by_map` in positions/checks.py.
    CONTRADICTED = "contradicted"  # the Gaussian process finds the source far outside the map's interval

    # Places: `Recogniser.match` in places/recogniser.py.
    NEAR = "near"  # the sound speaks for a place, but not enough
    NOT_SPEECH = "not_speech"  # it speaks for none, and is no speech
    TOO_FAINT = "too_faint"  # likewise, and the room hardly shows in it. A word or two are TOO_SHORT
    ELSEWHERE = "elsewhere"  # it is clear speech, and speaks for no place
    BACKGROUND = "background"  # it matches what filled the takes' pauses, such as a television; for positions too
