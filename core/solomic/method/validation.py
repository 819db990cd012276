"""How well a model finds positions that it was not given."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Validation:
    """Each tested position was removed with all its takes, and then located from a short part of one of them."""

    positions: np.ndarray  # (tested, axes)
    errors: np.ndarray  # (tested,), in the space's unit
    on_boundary: np.ndarray  # (tested,): finding these again is extrapolation
    rmse: float  # of the default estimator, inside the boundary
    boundary_rmse: float | None
    neighbours_rmse: float  # of plain nearest neighbours on the same questions
    spacing: float
    interpolates: bool  # False if the calibration can only recognise its own positions
    advice: str  # a sentence on whether a finer step would help
