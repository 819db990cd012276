"""From a training set to a model."""

import numpy as np

from solomic import limits
from solomic.errors import ModelError
from solomic.method import diffusion
from solomic.method.diffusion import Watch
from solomic.method.field.confidence import Confidence
from solomic.method.field.field import Field
from solomic.method.field.survey import survey
from solomic.method.model import Model
from solomic.method.settings import Settings
from solomic.method.threads import single_threaded
from solomic.method.training_set import TrainingSet
from solomic.method.validation import Validation, hold_out
from solomic.progress import Progress, between, silent

MIN_POSITIONS = 3


@single_threaded()
def train(data: TrainingSet, settings: Settings, progress: Progress = silent, watch: Watch | None = None) -> Model:
    labelled = _count_positions(data, data.positions)
    limits.check_size(len(data), labelled)
    if data.labelled.all():
        _require_positions(labelled)
    diffusion_map = diffusion.fit(data, settings, between(progress, 0, 0.55), watch)
    # Estimated labels are far less exact than given ones, so they are used only where they are the calibration.
    pinned = diffusion_map.pinning_rmse is not None and (~data.labelled).sum() > labelled
    positions = diffusion_map.positions if pinned else data.exact_positions
    channels = len(next(data.read(1)).power)
    if _count_positions(data, positions) < MIN_POSITIONS:
        return Model(data.space, settings, channels, data.ids, diffusion_map, None, None, None)
    label_error = (diffusion_map.pinning_rmse or 0.0) if pinned else 0.0
    fitted = _fit_field(data, positions, label_error, between(progress, 0.55, 1))
    return Model(data.space, settings, channels, data.ids, diffusion_map, *fitted)


@single_threaded()
def validate(data: TrainingSet) -> Validation:
    """The held-out figures of the default estimator alone."""
    _require_positions(_count_positions(data, data.positions))
    return _fit_field(data, data.positions, 0.0, silent)[2]


def _fit_field(
    data: TrainingSet, positions: np.ndarray, label_error: float, progress: Progress
) -> tuple[Field, Confidence, Validation]:
    surveyed = survey(data, positions, between(progress, 0, 0.3))
    field = Field.fit(surveyed.region, surveyed.channels, data.rate, surveyed.patterns, surveyed.noise)
    return field, *hold_out(field, surveyed, label_error, between(progress, 0.4, 1))


def _count_positions(data: TrainingSet, positions: np.ndarray) -> int:
    return len(data.space.group(np.unique(positions[~np.isnan(positions).any(1)], axis=0))[0])


def _require_positions(count: int) -> None:
    if count < MIN_POSITIONS:
        raise ModelError(
            f"Too few positions: the takes cover {count}, and training needs at least {MIN_POSITIONS}. "
            "Record or import more."
        )
