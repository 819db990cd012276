"""The fitted numbers that turn the correlation of two ripples into a true log likelihood ratio (LLR).

As in speaker verification (Brümmer and du Preez 2006), they minimise the cross-entropy on simulated talk from taught
places and from elsewhere, and in simulated meetings.
`python -m solomic.network_training.calibrate` prints them for the packaged network.
"""

from typing import NamedTuple


class ScoreCalibration(NamedTuple):
    """The parameters of `Similarity.llr`, and of a place's LLR."""

    gain: float  # the correlation of two reliable ripples from the very same spot
    looks: float  # how many independent observations a coefficient is worth
    reach_m: float  # the largest offset between two ripples of one place
    bias: float  # in nats, added to a place's LLR


FITTED = ScoreCalibration(gain=0.73, looks=0.67, reach_m=0.25, bias=1.04)
# The log odds that two groups of a meeting's talk are from one seat: a weight for each cue of `merging.Groups.pairs`.
ONE_SEAT_WEIGHTS = (3.6, 1.5, 2.4, 2.1, 1.1, 1.6, 0.8, -1.3, 1.1, -2.0, -1.3, 2.2, 1.1, -4.7, -5.4, 1.3, -7.9)
