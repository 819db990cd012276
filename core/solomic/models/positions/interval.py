"""The 90% interval: the posterior's spread as held-out positions scale it, a floor, and a share of the offset."""

from dataclasses import dataclass, replace

import numpy as np

from solomic.data.region import Region

Z90 = 1.645
FEWEST_ANSWERS = 5
# A move of the microphone in a random direction on the floor has this share along one axis, RMS.
_OFFSET_SHARE = 0.5
# In steps: at most this much of the held-out error is put down to inexact stops.
_LARGEST_FLOOR = 0.12
# Of the posterior's spread: what held-out positions may set.
_INFLATION_RANGE = (1.2, 4.0)
# If too few of them were found.
_UNMEASURED_INFLATION = 2.0
# In metres: how exactly a source is put on a mark by hand.
_BY_HAND_M = 0.01


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """Turns a posterior's spread into the half widths of a 90% interval that covers the held-out errors."""

    inflation: float  # of the posterior's spread
    floor: np.ndarray  # for each axis, the error that no length of recording removes
    overconfidence: float = 1.0  # how many times too large held-out positions showed the log likelihoods to be

    @classmethod
    def unmeasured(cls, region: Region, metres_per_point: float = 0.0) -> "ErrorModel":
        """A cautious model, for when too few held-out positions were found."""
        metres = metres_per_point * region.scales(region.positions[0])
        floor = np.divide(_BY_HAND_M, metres, out=0 * metres, where=metres > 0)
        return cls(_UNMEASURED_INFLATION, np.minimum(floor, _LARGEST_FLOOR * region.steps))

    @classmethod
    def fit(cls, region: Region, errors: np.ndarray, spreads: np.ndarray, metres_per_point: float) -> "ErrorModel":
        """Fit the inflation and the floor to the (answers, axes) errors and spreads of held-out positions."""
        if len(errors) < FEWEST_ANSWERS:
            return cls.unmeasured(region, metres_per_point)
        floor = np.minimum(np.quantile(errors, 0.9, axis=0) / Z90, _LARGEST_FLOOR * region.steps)
        floor = np.sqrt(np.maximum(np.square(floor) - np.square(np.median(spreads, axis=0)) / 4, np.square(floor / 4)))
        # Echo tracks are so sharp that a few held-out positions can miss what the stops' own inexactness costs.
        floor = np.hypot(floor, np.minimum(cls.unmeasured(region, metres_per_point).floor, region.steps / 40))
        needed = np.sqrt(np.maximum(np.square(errors / Z90) - np.square(floor), 0)) / (spreads + 1e-12)
        inflation = np.clip(np.quantile(needed[:, region.varying], 0.9), *_INFLATION_RANGE)
        return cls(float(inflation), floor, float(inflation / _INFLATION_RANGE[0]) ** 2)

    def with_floor(self, error: np.ndarray) -> "ErrorModel":
        """Add an independent error, such as that of the labels, to the floor."""
        return replace(self, floor=np.hypot(self.floor, error))

    def half_widths(self, spread: np.ndarray, shift: np.ndarray) -> np.ndarray:
        """On each axis, 1.645 · √[(inflation · spread)² + floor² + (shift / 2)²].

        `shift` is how far along each axis the offset reaches. A moved microphone shifts the answer by that.
        """
        parts = (self.inflation * spread, self.floor, _OFFSET_SHARE * shift)
        return Z90 * np.sqrt(sum(np.square(part) for part in parts))
