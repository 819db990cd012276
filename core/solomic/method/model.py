"""A trained model: the diffusion map, the field that sharpens its estimate, and how well both did."""

from dataclasses import dataclass

import numpy as np

from solomic.method.estimate import Estimate, LikelihoodMap
from solomic.method.settings import Settings
from solomic.method.validation import Validation
from solomic.space import Space
from solomic.take import Recording

# Raised whenever models must be trained again; stored ones then count as stale.
METHOD_VERSION = 1


@dataclass(frozen=True, eq=False)
class Model:
    space: Space
    settings: Settings
    channels: int
    take_ids: np.ndarray  # one for each row of the training set
    validation: Validation | None  # None if no take is labelled

    def locate(self, recording: Recording) -> Estimate:
        raise NotImplementedError

    def likelihood(self, recording: Recording) -> LikelihoodMap | None:
        raise NotImplementedError
