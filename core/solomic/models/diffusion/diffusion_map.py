"""The diffusion map of a project's takes: 2012's Algorithm 1, with the band and the features tuned beside ε."""

from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

import numpy as np

from solomic.features.graph_features import GraphRequest
from solomic.features.graph_sites import Sites
from solomic.features.spectra import Spectra
from solomic.features.table import FeatureTable
from solomic.features.training_set import TrainingSet
from solomic.models.diffusion.algorithm import normalised
from solomic.models.diffusion.band_kernel import BandKernel
from solomic.models.diffusion.criteria import CrossValidator
from solomic.models.diffusion.embedding import Eigenbasis, Embedder, Embedding
from solomic.models.diffusion.features import Band, FeatureMap
from solomic.models.diffusion.interpolation import Interpolator
from solomic.models.diffusion.kernel import DiffusionKernel
from solomic.models.diffusion.ripple import RippleMap
from solomic.models.diffusion.tuning import Candidates, GridSearch, Sweep, Tuning, Watch
from solomic.models.match import DiffusionEstimate
from solomic.models.settings import Settings
from solomic.numerics import evenly, single_threaded
from solomic.progress import Progress, between, silent
from solomic.showing import short_repr

_MOST_SHOWN_POINTS = 5000


class Caveat(Enum):
    """Why a diffusion map should not be taken at face value."""

    FALLEN_APART = "fallen_apart"  # its graph is not connected
    SPEECH_LESS_EXACT = "speech_less_exact"  # speech is placed by a second map, of the ripple
    OWN_SOUND_ONLY = "own_sound_only"  # its features include the source


@dataclass(frozen=True, eq=False)
class ByRipple:
    """A second map of the same references, for speech where the first one's features include the source."""

    feature_map: FeatureMap | RippleMap
    kernel: DiffusionKernel
    basis: Eigenbasis
    interpolator: Interpolator
    half_widths: np.ndarray | None


@dataclass(frozen=True, eq=False)
class DiffusionMap:
    """The embedding of a project's takes, which also places new recordings in it and estimates their position.

    A "row" is always a row of the training set.
    """

    rows: np.ndarray  # the embedded takes: all but the perturbed repeats
    positions: np.ndarray  # (takes, axes): each take's label, or its inferred one, or NaN
    features: np.ndarray  # (embedded takes, features)
    embedding: Embedding
    sweep: Sweep
    needed: int  # how many eigenvectors the axes call for
    boundary_rmse: float | None
    half_widths: np.ndarray | None  # (axes,): of the 90% interval, from the held-out errors; None with too few labels
    inferred_label_rmse: float | None  # of the positions given to unlabelled takes; None if there are none

    feature_map: FeatureMap | RippleMap
    embedder: Embedder
    basis: Eigenbasis
    interpolator: Interpolator | None
    validator: CrossValidator
    queries: np.ndarray  # (excerpts, features): what the validator asks for
    reference_rows: np.ndarray
    cloud_rows: np.ndarray
    cloud_points: np.ndarray
    by_ripple: ByRipple | None

    def __repr__(self) -> str:
        return short_repr(self, "embedding")

    @property
    def epsilon(self) -> float:
        return self.embedding.epsilon

    @property
    def held_out_rmse(self) -> float | None:
        """The RMS error of held-out positions inside the boundary, in the space's unit; None without labels."""
        return self.embedding.rmse

    @property
    def band_hz(self) -> tuple[float, float]:
        return self.feature_map.band_hz

    @property
    def feature_kind(self) -> str:
        return self.feature_map.settings.features

    @property
    def chosen_settings(self) -> dict[str, object]:
        """The value in use for each setting that may be left to training; None or 0 where it plays no part."""
        basis = self.feature_map.basis
        return {
            "epsilon": float(self.epsilon),
            "band_hz": self.band_hz,
            "features": self.feature_kind,
            "components": None if basis is None else basis.shape[-1],
            "cloud_rank": int((self.embedder.kernel.clouds.variances > 0).sum(1).max()),
            "eigenvectors": tuple(column + 1 for column in self.embedding.used),
            "neighbours": self.interpolator.neighbours if self.interpolator else None,
        }

    @property
    def caveat(self) -> Caveat | None:
        """Why the map should not be taken at face value."""
        if not self.embedding.connected:
            return Caveat.FALLEN_APART
        if self.by_ripple:
            return Caveat.SPEECH_LESS_EXACT
        if self.feature_kind != "ripple" and self.interpolator and self.interpolator.region.space.is_room:
            return Caveat.OWN_SOUND_ONLY
        return None

    def extend(self, spectra: Spectra) -> DiffusionEstimate:
        """Embed a new recording, and interpolate its position."""
        other = self._other_map(spectra)
        feature_map, kernel = (other.feature_map, other.kernel) if other else (self.feature_map, self.embedder.kernel)
        distances, basis = kernel.distances(feature_map.of(spectra)[None]), (other or self).basis
        # Both maps have the same references, so either one's affinities place a recording in this embedding.
        coordinates = self.basis.extend(distances * self.basis.epsilon / basis.epsilon)
        used, position = coordinates[:, list(self.basis.used)], None
        if interpolator := (other or self).interpolator:
            found = interpolator(basis.extend(distances)[:, list(basis.used)])
            position = interpolator.region.space.named(interpolator.region.as_labelled(found))
        return DiffusionEstimate(position, tuple(used[0].tolist()), tuple(coordinates[0].tolist()))

    def half_widths_for(self, spectra: Spectra) -> np.ndarray | None:
        """Return the `half_widths` of the map that places this kind of sound."""
        return (self._other_map(spectra) or self).half_widths

    def _other_map(self, spectra: Spectra) -> ByRipple | None:
        return None if spectra.steady else self.by_ripple

    @cached_property
    def _distances(self) -> np.ndarray:
        return self.embedder.kernel.distances(self.features)

    @cached_property
    def _query_distances(self) -> np.ndarray:
        return self.validator.distances(self.embedder.kernel, self.queries)

    @single_threaded()
    def preview(self, epsilon: float) -> "DiffusionMap":
        """Return a map that embeds and answers as training with this ε would make it.

        It has no clouds, and keeps this one's `boundary_rmse` and inferred positions.
        """
        basis, held_out = self.embedder.at(epsilon), self._query_distances
        return replace(
            self,
            embedding=basis.embedding(self._distances, self.validator.rmse(held_out, basis)),
            basis=basis,
            interpolator=self.validator.interpolator(basis)[0],
            half_widths=self.validator.half_widths(held_out, basis),
            cloud_rows=self.cloud_rows[:0],
            cloud_points=self.cloud_points[:0],
        )

    def affinity(self) -> tuple[np.ndarray, np.ndarray]:
        """Return a row that stands for each reference, and W between the references, ordered by their positions."""
        positions = self.positions[self.reference_rows]
        if self.interpolator:
            positions = self.interpolator.region.unwrap(positions)
        order = np.lexsort([self.reference_rows, *positions.T[::-1]])
        return self.reference_rows[order], normalised(self.embedder.kernel.matrix(self.epsilon))[np.ix_(order, order)]

    def cloud_coordinates(self) -> tuple[np.ndarray, np.ndarray]:
        """Return a few thousand of the clouds' points: the row that each belongs to, and its coordinates."""
        return self.cloud_rows, self.cloud_points

    def neighbours(self, row: int, count: int = 5) -> np.ndarray:
        """Return the rows nearest to an embedded row in the coordinates that the estimate uses, nearest first."""
        used = self.embedding.coordinates[:, list(self.embedding.used)]
        order = self.rows[np.argsort(np.square(used - used[self.rows == row]).sum(1), kind="stable")]
        return order[order != row][:count]


def graph_request(data: TrainingSet, settings: Settings) -> GraphRequest:
    """Say what the feature table must measure for the diffusion map: its sites, and each kind of features to try."""
    sites = Sites.of(data, settings.references)
    return GraphRequest(sites, Candidates.of(settings, data, sites).extractors(settings, data.channels))


def fit(data: TrainingSet, settings: Settings, progress: Progress = silent, watch: Watch | None = None) -> DiffusionMap:
    """Read the takes for a diffusion map alone, and fit it."""
    request = graph_request(data, settings)
    table = FeatureTable.read(data, between(progress, 0, 0.3), request, labelled=False)
    return fit_table(table, request.sites, settings, between(progress, 0.3, 1), watch)


def fit_table(
    table: FeatureTable, sites: Sites, settings: Settings, progress: Progress = silent, watch: Watch | None = None
) -> DiffusionMap:
    """Fit a diffusion map to a table that was read with its `graph_request`.

    The sweep is run whatever is fixed, and a fixed ε does not change the band that is chosen.
    """
    data, measured = table.data, table.graph
    candidates = Candidates.of(settings, data, sites)
    validator = CrossValidator(sites, sites.of_take[next(iter(measured.values())).query_rows], settings)

    def kernel_of(band: Band, kind: str) -> BandKernel:
        return BandKernel.of(band, kind, measured[kind], sites, settings)

    search = GridSearch(candidates, kernel_of, validator)
    for _ in search.run(progress):
        if watch:
            chosen, basis = search.best()
            watch(Tuning(search.sweep, chosen.embed(basis), sites.rows, chosen.feature_map.band_hz))

    chosen, basis = search.best()
    interpolator, rmse = validator.interpolator(basis)
    boundary_rmse, held_out = None, validator.distances(chosen.embedder.kernel, chosen.queries)
    if sites.well_labelled:
        rmse, boundary_rmse = validator.held_out(held_out, basis)
    embedding = chosen.embed(basis, rmse)

    positions, unlabelled = data.positions.copy(), ~data.labelled[sites.rows]
    is_inferred = interpolator is not None and bool(unlabelled.any())
    if interpolator and is_inferred:
        found = interpolator(embedding.coordinates[unlabelled][:, list(basis.used)])
        positions[sites.rows[unlabelled]] = interpolator.region.as_labelled(found)
    shown = evenly(len(chosen.points()), _MOST_SHOWN_POINTS)
    return DiffusionMap(
        rows=sites.rows,
        positions=np.where(np.isnan(positions), positions[data.clouds], positions),
        features=chosen.takes,
        embedding=embedding,
        sweep=search.sweep,
        needed=sites.needed,
        boundary_rmse=boundary_rmse,
        half_widths=validator.half_widths(held_out, basis),
        inferred_label_rmse=rmse if is_inferred else None,
        feature_map=chosen.feature_map,
        embedder=chosen.embedder,
        basis=basis,
        interpolator=interpolator,
        validator=validator,
        queries=chosen.queries,
        reference_rows=sites.first_rows[: sites.references],
        cloud_rows=chosen.point_rows[shown],
        cloud_points=basis.extend(chosen.embedder.kernel.distances(chosen.points()[shown])).astype(np.float32),
        by_ripple=None if chosen.feature_map.settings.features == "ripple" else _by_ripple(search, validator),
    )


def _by_ripple(search: GridSearch, validator: CrossValidator) -> ByRipple | None:
    if not (found := search.best_ripple()):
        return None
    (ripple, basis), kernel = found, found[0].embedder.kernel
    if not (interpolator := validator.interpolator(basis)[0]):
        return None
    half_widths = validator.half_widths(validator.distances(kernel, ripple.queries), basis)
    return ByRipple(ripple.feature_map, kernel, basis, interpolator, half_widths)
