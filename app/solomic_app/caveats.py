"""When the diffusion map should not be taken at face value, for the window, the report and the command alike."""

import numpy as np

from solomic import Model
from solomic.models.diffusion import Embedding
from solomic.validation.metrics import USABLE_SHARE

NO_GAP = "The eigenvalues are all alike, so there is no gap, and they suggest no number of dimensions."
# Eigenvalues are alike if −log λ grows by less than this from the first to the last.
_ALIKE = 1.1


def has_no_gap(embedding: Embedding) -> bool:
    """Say whether the eigenvalues are too alike to suggest a number of dimensions."""
    rates = -np.log(embedding.eigenvalues[1:])
    return embedding.connected and len(rates) > 1 and bool(rates[-1] < _ALIKE * rates[0])


def map_caveat(model: Model) -> str:
    """Word the warning that goes with the diffusion map's estimate, or "" if it holds for any sound."""
    error, tested = model.diffusion.held_out_rmse, model.validation
    if model.embedding.connected and tested and error and error >= USABLE_SHARE * tested.chance_rmse:
        return f"The diffusion map is only a guess: it was {model.space.format_distance(error)} off in training."
    return model.diffusion.caveat or ""
