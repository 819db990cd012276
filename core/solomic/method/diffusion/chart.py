"""One band's view of the takes: their features, clouds and kernel."""

from dataclasses import dataclass, replace

import numpy as np

from solomic.method.diffusion.clouds import Clouds
from solomic.method.diffusion.embedding import Eigenbasis, Embedder, Embedding
from solomic.method.diffusion.features import COMPONENTS, Band, FeatureMap, Meter
from solomic.method.diffusion.kernel import Kernel
from solomic.method.diffusion.sites import Sites
from solomic.method.diffusion.survey import Survey
from solomic.method.settings import Settings

_MOST_COMPONENTS = 80


@dataclass(frozen=True, eq=False)
class Chart:
    feature_map: FeatureMap
    takes: np.ndarray  # (embedded takes, features)
    points: np.ndarray  # (points of clouds, features)
    questions: np.ndarray  # (excerpts, features)
    embedder: Embedder

    @classmethod
    def of(cls, band: Band, kind: str, survey: Survey, sites: Sites, meter: Meter, settings: Settings) -> "Chart":
        columns = meter.columns(band)
        references = survey.sites[: sites.references, :, columns]
        decided = replace(settings, features=kind, components=settings.components or _components(sites))
        feature_map = FeatureMap.fit(decided, band, meter, references, survey.typical)
        takes, centres, points, questions = (
            feature_map.project(readings[..., columns])
            for readings in (survey.takes, survey.sites, survey.points, survey.questions)
        )
        clouds = Clouds.fit(centres[: sites.references], points, sites.of_take[survey.point_rows], settings)
        kernel = Kernel.fit(clouds, centres, sites.places, settings)
        fixed = tuple(number - 1 for number in settings.eigenvectors) if settings.eigenvectors else None
        return cls(feature_map, takes, points, questions, Embedder(kernel, _guide(sites, centres), fixed))

    def embed(self, basis: Eigenbasis) -> Embedding:
        return basis.embedding(self.embedder.kernel.distances(self.takes))


def _components(sites: Sites) -> int:
    """In too few components, a long path through a room crosses itself. Elsewhere, more would only add noise."""
    is_path = sites.dimensions == 1 and sites.well_labelled
    return int(np.clip(sites.references // 2, COMPONENTS, _MOST_COMPONENTS)) if is_path else COMPONENTS


def _guide(sites: Sites, features: np.ndarray) -> np.ndarray:
    """The eigenvectors that the labels would have if they were the features; without labels, the first features."""
    guide = np.zeros((len(sites), sites.needed))
    if sites.region is None or not sites.well_labelled:
        leading = features[:, : sites.needed]
        guide[:, : leading.shape[1]] = leading / np.maximum(np.abs(leading).max(0), 1e-30)
        return guide
    region, columns = sites.region, []
    for axis, values, low, high in zip(region.space.axes, region.unwrap(sites.labels).T, *region.bounds, strict=True):
        if axis.wraps and region.closed:
            columns += [np.cos(np.radians(values)), np.sin(np.radians(values))]
        elif high - low > 1e-9:
            columns.append(-np.cos(np.pi * (values - low) / (high - low)))
    return np.nan_to_num(np.transpose(columns))
