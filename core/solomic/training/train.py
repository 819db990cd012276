"""Training from top to bottom: read the feature table, fit the models, hold out, and audit the labels."""

from dataclasses import replace

import numpy as np

from solomic import limits
from solomic.errors import ModelError
from solomic.features.alignment import prepared
from solomic.features.table import FeatureTable, position_features, site_segments
from solomic.features.training_set import TrainingSet
from solomic.models import diffusion
from solomic.models.diffusion import DiffusionMap, Watch
from solomic.models.diffusion.embedding import embed_unit_vectors
from solomic.models.places.recogniser import Recogniser
from solomic.models.settings import Settings
from solomic.numerics import evenly, single_threaded
from solomic.progress import Progress, between, silent
from solomic.results.model import AnyModel, Model, PlaceModel
from solomic.training.positions import MIN_POSITIONS, fit_localizer
from solomic.validation import places
from solomic.validation.audit.labels import obstacle
from solomic.validation.audit.shifts import wrong_labels
from solomic.validation.findings import Obstacle
from solomic.validation.metrics import Validation
from solomic.validation.positions import Fitted

# Cost: the eigenproblem takes a tenth of a second.
_MOST_EMBEDDED = 600


def train_any(
    data: TrainingSet, settings: Settings, progress: Progress = silent, watch: Watch | None = None
) -> AnyModel:
    """Train a model of the kind that the takes' labels call for: of positions, or of places."""
    return _train_places(data, settings, progress) if data.space.is_places else train(data, settings, progress, watch)


@single_threaded()
def train(data: TrainingSet, settings: Settings, progress: Progress = silent, watch: Watch | None = None) -> Model:
    """Train a model of positions. `watch` is shown the diffusion map's tuning as it goes."""
    count = _count_positions(data)
    limits.check_size(len(data), count)
    if data.labelled.all() and count < MIN_POSITIONS:
        raise ModelError(
            f"Too few positions: the takes cover {count}, and training needs at least {MIN_POSITIONS}. "
            "Record or import more."
        )
    channels, data = prepared(data)
    request = diffusion.graph_request(data, settings)
    table = FeatureTable.read(data, between(progress, 0, 0.25), request)
    diffusion_map = diffusion.fit_table(table, request.sites, settings, between(progress, 0.25, 0.55), watch)
    table = replace(table, graph={})  # That is most of the table's memory.
    model = Model(data.space, settings, channels, data.ids, (), diffusion_map, audit_obstacle=Obstacle.FEW_LABELS)
    if not (fitted := _best_fit(table, diffusion_map, between(progress, 0.55, 0.9))):
        return model
    training, unchecked = fitted.training, obstacle(fitted, data)
    disturbed, backgrounds = training.disturbed, None
    if disturbed:
        backgrounds = Recogniser.fit(site_segments(training.data, training.site_of_take))
    return replace(
        model,
        disturbed=tuple(dict.fromkeys(fitted.disturbed + disturbed)),
        localizer=fitted.localizer,
        validation=fitted.validation,
        mislabels=() if unchecked else wrong_labels(fitted, between(progress, 0.9, 1)),
        audit_obstacle=unchecked,
        backgrounds=backgrounds,
    )


@single_threaded()
def _train_places(data: TrainingSet, settings: Settings, progress: Progress) -> PlaceModel:
    """Train a model of places. Of the settings, only ε counts, and only for the embedding."""
    names = data.named_sites()[0]
    limits.check_places(len(names))
    if not names:
        raise ModelError("No take has the name of a place. Teach or import one first.")
    channels, data = prepared(data)
    segments = FeatureTable.read(data, between(progress, 0, 0.3)).segments
    assert segments
    recogniser = Recogniser.fit(segments)
    validation = places.validate(recogniser, segments, names, data, between(progress, 0.3, 1))
    shown = evenly(len(segments), _MOST_EMBEDDED)
    embedding = embed_unit_vectors(recogniser.similarity.points(recogniser.ripples[shown]), settings.epsilon)
    return PlaceModel(
        *(data.space, settings, channels, data.ids, recogniser.disturbed),
        *(recogniser, validation, embedding, shown, data.ids[segments.rows[shown]]),
    )


@single_threaded()
def validate(data: TrainingSet) -> Validation:
    """Fit and test a localizer alone, without the diffusion map and the audits."""
    return fit_localizer(position_features(prepared(data)[1])).validation


def _best_fit(table: FeatureTable, diffusion_map: DiffusionMap, progress: Progress) -> Fitted | None:
    """Fit the localizer to the user's labels, or to those that the embedding inferred if they do better.

    Inferred labels are far less exact. None if neither kind covers enough positions.
    """
    data, inferred_rmse, given = table.data, diffusion_map.inferred_label_rmse, None
    if table.positions and _count_positions(data) >= MIN_POSITIONS:
        given = fit_localizer(table.positions, between(progress, 0, 0.5 if inferred_rmse else 1))
    if inferred_rmse is None or (given and given.validation.is_good and given.validation.rmse <= 2 * inferred_rmse):
        return given
    spread = np.where(data.labelled, data.label_spread, inferred_rmse)
    inferred = replace(data, positions=diffusion_map.positions, label_spread=spread)
    if _count_positions(inferred) < MIN_POSITIONS:
        return given
    guessed = fit_localizer(position_features(inferred, between(progress, 0.5, 0.6)), between(progress, 0.6, 1))
    does_better = not given or (guessed.validation.interpolates and guessed.validation.rmse < given.validation.rmse)
    return guessed if does_better else given


def _count_positions(data: TrainingSet) -> int:
    positions = data.exact_positions
    return len(data.space.group(np.unique(positions[~np.isnan(positions).any(1)], axis=0))[0])
