"""What the models find in one recording."""

from dataclasses import dataclass

import numpy as np

from solomic.showing import short_repr


@dataclass(frozen=True)
class DiffusionEstimate:
    """The papers' own estimate."""

    position: dict[str, float] | None  # None if no take is labelled
    embedding: tuple[float, ...]  # the coordinates that the estimate uses, in order
    coordinates: tuple[float, ...]  # ψ₁, ψ₂, …: every coordinate that the model keeps, for plots

    def __repr__(self) -> str:
        return short_repr(self)


@dataclass(frozen=True, eq=False)
class LikelihoodMap:
    """How well each place explains a recording, on a regular grid over the calibrated region's bounds."""

    grid: tuple[np.ndarray, ...]  # the unwrapped values along each axis
    log_likelihood: np.ndarray  # one dimension for each axis; 0 at the best place, NaN outside the region

    def __repr__(self) -> str:
        return short_repr(self)
