"""From a training set to a model."""

from collections.abc import Callable
from typing import Any

from solomic.method.model import Model
from solomic.method.settings import Settings
from solomic.method.training_set import TrainingSet
from solomic.progress import Progress, silent

Watch = Callable[[Any], None]


def train(data: TrainingSet, settings: Settings, progress: Progress = silent, watch: Watch | None = None) -> Model:
    return Model(data.space, settings, 1, data.ids, None)
