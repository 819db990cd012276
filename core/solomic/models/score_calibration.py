"""The fitted numbers that turn the correlation of two ripples into a true log likelihood ratio (LLR).

As in speaker verification (Brümmer and du Preez 2006), they minimise the cross-entropy on simulated talk from taught
places and from elsewhere. `python -m solomic.network_training.calibrate` prints them for the packaged network.
"""

from typing import NamedTuple


class ScoreCalibration(NamedTuple):
    """The parameters of `Similarity.llr` and of the recogniser's fusion of its scores."""

    gain: float  # the correlation of two reliable ripples from the very same spot
    looks: float  # how many independent observations a coefficient is worth
    reach_m: float  # the largest offset between two ripples of one place
    beside_m: float  # the offset of another spot in the room, which shares the lowest bands
    beside_weight: float  # this and the next: how much that spot's LLR speaks against the place
    beside_bias: float
    bias: float  # in nats
    lone_bias: float  # more, over the squared number of places: few do not show what the whole room shares


FITTED = ScoreCalibration(
    gain=0.52, looks=1.07, reach_m=0.56, beside_m=0.8, beside_weight=1.08, beside_bias=0.04, bias=-1.09, lone_bias=-1.0
)
