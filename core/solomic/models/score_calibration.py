"""The fitted numbers that turn the correlation of two ripples into a true log likelihood ratio (LLR).

As in speaker verification (Brümmer and du Preez 2006), they minimise the cross-entropy on simulated talk from taught
places and from elsewhere. `python -m solomic.network_training.calibrate` prints them for the packaged network.
"""

from typing import NamedTuple


class ScoreCalibration(NamedTuple):
    """The parameters of `Similarity.llr`, and of a place's LLR."""

    gain: float  # the correlation of two reliable ripples from the very same spot
    looks: float  # how many independent observations a coefficient is worth
    reach_m: float  # the largest offset between two ripples of one place
    bias: float  # in nats, added to a place's LLR


FITTED = ScoreCalibration(gain=0.75, looks=0.69, reach_m=0.26, bias=1.04)
