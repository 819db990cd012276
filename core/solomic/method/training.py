"""From a training set to a model."""

from dataclasses import replace
from functools import partial

import numpy as np

from solomic import limits
from solomic.errors import ModelError
from solomic.method import diffusion
from solomic.method.alignment import aligned
from solomic.method.channels import Channels
from solomic.method.coordinates import fitting
from solomic.method.coordinates.localizer import CoordinateLocalizer
from solomic.method.coordinates.nearest_neighbours import NearestNeighbours
from solomic.method.coordinates.survey import survey
from solomic.method.coordinates.validation import Validation
from solomic.method.diffusion import DiffusionMap, Watch
from solomic.method.model import Model
from solomic.method.numerics import single_threaded
from solomic.method.places.model import PlaceModel
from solomic.method.settings import Settings
from solomic.method.stand_in import StandIn
from solomic.method.training_set import TrainingSet
from solomic.progress import Progress, between, silent

MIN_POSITIONS = 3
AnyModel = Model | PlaceModel


@single_threaded()
def train_any(
    data: TrainingSet, settings: Settings, progress: Progress = silent, watch: Watch | None = None
) -> AnyModel:
    """A model of the kind that the takes' space calls for."""
    if not data.space.is_places:
        return train(data, settings, progress, watch)
    channels, data = prepared(data)
    return PlaceModel.fit(data, channels, settings, progress)


@single_threaded()
def train(data: TrainingSet, settings: Settings, progress: Progress = silent, watch: Watch | None = None) -> Model:
    labelled = _count_positions(data)
    limits.check_size(len(data), labelled)
    if data.labelled.all():
        _require_positions(labelled)
    channels, data = prepared(data)
    diffusion_map = diffusion.fit(data, settings, between(progress, 0, 0.5), watch)
    localizer = _localizer(data, diffusion_map, between(progress, 0.5, 1))
    stand_in = None
    if localizer and data.labelled.all():
        stand_in = StandIn.choose(localizer.measured, diffusion_map.held_out_rmse, partial(_nearest_neighbours, data))
    if localizer and stand_in:
        localizer = replace(localizer, validation=replace(localizer.measured, rmse=stand_in.rmse))
    return Model(data.space, settings, channels, data.ids, diffusion_map, localizer, stand_in)


def prepared(data: TrainingSet) -> tuple[Channels, TrainingSet]:
    """The takes as every estimator sees them: without channels that add nothing, and at one temperature."""
    channels = Channels.of_all(data)
    return channels, aligned(data.mapped(lambda _, spectra: channels.select(spectra)))


@single_threaded()
def validate(data: TrainingSet) -> Validation:
    """The held-out figures of the final answer alone."""
    _require_positions(_count_positions(data))
    return fitting.fit(prepared(data)[1]).measured


def _localizer(data: TrainingSet, diffusion_map: DiffusionMap, progress: Progress) -> CoordinateLocalizer | None:
    """Labels that the embedding gave are far less exact than the user's, so they are used only if they do better."""
    pinning, given = diffusion_map.pinning_rmse, None
    if _count_positions(data) >= MIN_POSITIONS:
        given = fitting.fit(data, between(progress, 0, 0.5 if pinning else 1))
    if pinning is None or (given and given.measured.interpolates and given.measured.rmse <= 2 * pinning):
        return given
    spread = np.where(data.labelled, data.label_spread, pinning)
    pinned = replace(data, positions=diffusion_map.positions, label_spread=spread)
    if _count_positions(pinned) < MIN_POSITIONS:
        return given
    guessed = fitting.fit(pinned, between(progress, 0.5, 1))
    does_better = not given or (guessed.measured.interpolates and guessed.measured.rmse < given.measured.rmse)
    return guessed if does_better else given


def _nearest_neighbours(data: TrainingSet) -> NearestNeighbours:
    return survey(data.exactly_labelled(), silent).nearest_neighbours


def _count_positions(data: TrainingSet) -> int:
    positions = data.exact_positions
    return len(data.space.group(np.unique(positions[~np.isnan(positions).any(1)], axis=0))[0])


def _require_positions(count: int) -> None:
    if count < MIN_POSITIONS:
        raise ModelError(
            f"Too few positions: the takes cover {count}, and training needs at least {MIN_POSITIONS}. "
            "Record or import more."
        )
