"""How far a rig has drifted from its calibration, by the answers to recordings at known positions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.data.space import Space
from solomic.models.positions.localizer import Localizer
from solomic.results.estimate import Estimate
from solomic.validation.metrics import ENOUGH_ANSWERED, Validation

# The loudspeaker of an unchanged rig seems up to this far off, however exactly it stops.
_LEAST_OFFSET_M = 0.015
# Allowed where holding out cannot tell how exactly the loudspeaker is placed: that of a careful hand.
_UNMEASURED_SCATTER_M = 0.02
_HELD_OUT_ERRORS = 3
# A bias of this share of the errors explains them.
_COMMON_SHARE = 0.6


@dataclass(frozen=True)
class Tolerance:
    """The error and the offset that an unchanged rig stays within."""

    error: float  # in the space's unit
    offset_m: float

    @classmethod
    def of(cls, localizer: Localizer, tested: Validation, scatter: float = 0.0) -> "Tolerance":
        """Derive the tolerance from a model's held-out figures.

        A loudspeaker that misses its marks along the axes, by the held-out error or `scatter`, misses across them too.
        """
        ripple = localizer.ripple
        metres = ripple.metres_per_point if ripple and localizer.region.space.unit == "°" else 1.0
        error, scatter_m = tested.spacing / 4, _UNMEASURED_SCATTER_M
        if tested.interpolates and tested.answered >= ENOUGH_ANSWERED:
            error = float(np.clip(_HELD_OUT_ERRORS * tested.rmse, error, tested.spacing))
            scatter_m = metres * min(tested.rmse, tested.spacing)
        return cls(error, float(np.hypot(_LEAST_OFFSET_M, 2 * max(scatter_m, metres * scatter))))


@dataclass(frozen=True, eq=False)
class Drift:
    """A model's answers to recordings at known positions, and what their errors have in common."""

    space: Space
    truths: np.ndarray  # (recordings, axes)
    estimates: Sequence[Estimate]

    @cached_property
    def answered(self) -> np.ndarray:
        return np.array([estimate.position is not None for estimate in self.estimates])

    @cached_property
    def _found(self) -> np.ndarray:
        found = [self.space.position(estimate.position) for estimate in self.estimates if estimate.position]
        return np.reshape(found, (-1, len(self.space)))

    @cached_property
    def errors(self) -> np.ndarray:
        """The errors of the answered recordings, in the space's unit."""
        return self.space.distance(self._found, self.truths[self.answered])

    @property
    def bias(self) -> np.ndarray:
        """The mean of found minus true on each axis. At least one recording must have been answered."""
        return np.mean(self.space.difference(self._found, self.truths[self.answered]), axis=0)

    @property
    def scatter(self) -> float:
        """The typical error that is left without the bias."""
        return float(np.median(self.space.distance(self._found - self.bias, self.truths[self.answered])) / 0.67)

    @property
    def is_shift(self) -> bool:
        """Whether the answers are all off the same way."""
        anchor = self.truths[0]
        return bool(self.space.distance(anchor + self.bias, anchor) > _COMMON_SHARE * np.quantile(self.errors, 0.9))

    @property
    def offset_m(self) -> float | None:
        """How far the source seems beside the calibrated positions. A moved microphone reads the same."""
        return _median([estimate.offset for estimate in self.estimates])

    @property
    def temperature_change_c(self) -> float | None:
        return _median([estimate.temperature_change_c for estimate in self.estimates])


def _median(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.median(known)) if known else None
