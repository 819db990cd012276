"""From a training set to a model."""

from dataclasses import replace

import numpy as np

from solomic import limits
from solomic.errors import ModelError
from solomic.features.alignment import prepared
from solomic.features.segments import Segments
from solomic.features.training_set import TrainingSet
from solomic.models import diffusion
from solomic.models.diffusion import DiffusionMap, Watch
from solomic.models.diffusion.embedding import embed_unit_vectors
from solomic.models.places.recogniser import Recogniser
from solomic.models.settings import Settings
from solomic.numerics import evenly, single_threaded
from solomic.progress import Progress, between, silent
from solomic.results.model import AnyModel, Model, PlaceModel
from solomic.training import positions
from solomic.training.positions import MIN_POSITIONS, Fitted
from solomic.validation import places
from solomic.validation.audit.labels import obstacle
from solomic.validation.audit.shifts import wrong_labels
from solomic.validation.metrics import Validation

# Cost: the eigenproblem takes a tenth of a second.
_MOST_EMBEDDED = 600
# Up to 16.5 kHz: all that training reads of a room, with the margin for temperature.
_KEPT_BINS = 3_300


def train_any(
    data: TrainingSet, settings: Settings, progress: Progress = silent, watch: Watch | None = None
) -> AnyModel:
    """A model of the kind that the takes' labels call for."""
    return _train_places(data, settings, progress) if data.space.is_places else train(data, settings, progress, watch)


@single_threaded()
def train(data: TrainingSet, settings: Settings, progress: Progress = silent, watch: Watch | None = None) -> Model:
    count = _count_positions(data)
    limits.check_size(len(data), count)
    if data.labelled.all() and count < MIN_POSITIONS:
        raise ModelError(
            f"Too few positions: the takes cover {count}, and training needs at least {MIN_POSITIONS}. "
            "Record or import more."
        )
    channels, data = prepared(data.kept(_KEPT_BINS))
    diffusion_map = diffusion.fit(data, settings, between(progress, 0, 0.45), watch)
    model = Model(data.space, settings, channels, data.ids, (), diffusion_map, unchecked=obstacle(None, data))
    if not (fitted := _best_fit(data, diffusion_map, between(progress, 0.45, 0.9))):
        return model
    training, unchecked = fitted.training, obstacle(fitted, data)
    disturbed, backgrounds = training.disturbed, None
    if disturbed:
        backgrounds = Recogniser.fit(Segments.of(training.data, training.site_of_take, silent))
    return replace(
        model,
        disturbed=tuple(dict.fromkeys(fitted.disturbed + disturbed)),
        localizer=fitted.localizer,
        validation=fitted.validation,
        findings=() if unchecked else wrong_labels(fitted, between(progress, 0.9, 1)),
        unchecked=unchecked,
        backgrounds=backgrounds,
    )


@single_threaded()
def _train_places(data: TrainingSet, settings: Settings, progress: Progress) -> PlaceModel:
    """Of the settings, only ε counts, and only for the embedding."""
    names, site_of_take = data.named_sites()
    limits.check_places(len(names))
    if not names:
        raise ModelError("No take has the name of a place. Teach or import one first.")
    channels, data = prepared(data)
    segments = Segments.of(data, site_of_take, between(progress, 0, 0.3))
    recogniser = Recogniser.fit(segments)
    validation = places.validate(recogniser, segments, names, data.ids, between(progress, 0.3, 1))
    shown = evenly(len(segments), _MOST_EMBEDDED)
    embedding = embed_unit_vectors(recogniser.similarity.points(recogniser.ripples[shown]), settings.epsilon)
    return PlaceModel(
        *(data.space, settings, channels, data.ids, recogniser.disturbed),
        *(recogniser, validation, embedding, shown, data.ids[segments.rows[shown]]),
    )


@single_threaded()
def validate(data: TrainingSet) -> Validation:
    """The held-out figures of the final answer alone."""
    return positions.fit(prepared(data)[1]).validation


def _best_fit(data: TrainingSet, diffusion_map: DiffusionMap, progress: Progress) -> Fitted | None:
    """Labels that the embedding gave are far less exact than the user's, so they are used only if they do better."""
    inferred_rmse, given = diffusion_map.inferred_label_rmse, None
    if _count_positions(data) >= MIN_POSITIONS:
        given = positions.fit(data, between(progress, 0, 0.5 if inferred_rmse else 1))
    if inferred_rmse is None or (given and given.validation.is_good and given.validation.rmse <= 2 * inferred_rmse):
        return given
    spread = np.where(data.labelled, data.label_spread, inferred_rmse)
    inferred = replace(data, positions=diffusion_map.positions, label_spread=spread)
    if _count_positions(inferred) < MIN_POSITIONS:
        return given
    guessed = positions.fit(inferred, between(progress, 0.5, 1))
    does_better = not given or (guessed.validation.interpolates and guessed.validation.rmse < given.validation.rmse)
    return guessed if does_better else given


def _count_positions(data: TrainingSet) -> int:
    positions = data.exact_positions
    return len(data.space.group(np.unique(positions[~np.isnan(positions).any(1)], axis=0))[0])
