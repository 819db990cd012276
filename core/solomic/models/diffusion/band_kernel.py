"""The features, clouds and kernel of a project's takes in one band, which is one candidate of the tuning."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from solomic.features.graph_features import GraphFeatures
from solomic.features.graph_sites import Sites
from solomic.models.diffusion.clouds import Clouds
from solomic.models.diffusion.embedding import Eigenbasis, Embedder, Embedding, cosines, guide_from
from solomic.models.diffusion.features import COMPONENTS, Band, FeatureMap
from solomic.models.diffusion.kernel import DiffusionKernel
from solomic.models.diffusion.ripple import RIPPLE_COMPONENTS, RippleMap
from solomic.models.settings import Settings

_MOST_COMPONENTS = 80


@dataclass(frozen=True, eq=False)
class BandKernel:
    """The takes' features in one band, and the embedder of their kernel."""

    feature_map: FeatureMap | RippleMap
    takes: np.ndarray  # (embedded takes, features)
    points: Callable[[], np.ndarray]  # (points of clouds, features); most bands never need them
    point_rows: np.ndarray
    queries: np.ndarray  # (excerpts, features)
    embedder: Embedder

    @classmethod
    def of(cls, band: Band, kind: str, measured: GraphFeatures, sites: Sites, settings: Settings) -> "BandKernel":
        columns = measured.extractor.columns(band)
        references = measured.sites[: sites.references, ..., columns]
        decided = replace(settings, features=kind, components=settings.components or _components(sites, kind))
        feature_map = measured.extractor.feature_map(decided, band, references, measured.typical)
        takes, centres, queries = (
            feature_map.project(some[..., columns]) for some in (measured.takes, measured.sites, measured.queries)
        )
        points = cache(lambda: feature_map.project(measured.points[..., columns]))
        has_repeats = len(sites.rows) < len(sites.of_take)
        if kind == "ripple" and (settings.metric, settings.kernel, has_repeats) == ("floor", "product", False):
            # A cloud of slices holds only noise, by which the ripple is weighted already.
            clouds = Clouds.of_unit_vectors(centres[: sites.references])
        else:
            clouds = Clouds.fit(centres[: sites.references], points(), sites.of_take[measured.point_rows], settings)
        kernel = DiffusionKernel.fit(clouds, centres, sites.places, settings)
        embedder = Embedder.of(kernel, _guide(sites, centres), settings)
        return cls(feature_map, takes, points, measured.point_rows, queries, embedder)

    def embed(self, basis: Eigenbasis, rmse: float | None = None) -> Embedding:
        return basis.embedding(self.embedder.kernel.distances(self.takes), rmse)


def _components(sites: Sites, kind: str) -> int:
    """Choose how many principal components to keep.

    In too few, a long path through a room crosses itself. Elsewhere, more would only add noise.
    """
    if kind == "ripple":
        return RIPPLE_COMPONENTS
    is_path = sites.dimensions == 1 and sites.well_labelled
    return int(np.clip(sites.references // 2, COMPONENTS, _MOST_COMPONENTS)) if is_path else COMPONENTS


def _guide(sites: Sites, features: np.ndarray) -> np.ndarray:
    """Return the eigenvectors that the labels would have as features; without labels, the first features."""
    if sites.region is None or not sites.well_labelled:
        return guide_from(features, sites.needed)
    region, columns = sites.region, []
    for axis, values, low, high in zip(region.space.axes, region.unwrap(sites.labels).T, *region.bounds, strict=True):
        if axis.wraps and region.closed:
            columns += [np.cos(np.radians(values)), np.sin(np.radians(values))]
        elif high - low > 1e-9:
            columns.append(cosines(values))
    return np.nan_to_num(np.transpose(columns))
