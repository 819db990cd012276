"""From a place in the embedding to a position, by way of its neighbours there."""

from dataclasses import dataclass

import numpy as np

from solomic.method.numerics import squared_distances
from solomic.region import Region

_TINY = 1e-30
# A plane is followed this many standard deviations of its neighbours from their centre, and no further.
_REACH = 2.0


def neighbour_weights(
    queries: np.ndarray, anchors: np.ndarray, count: int, linear: bool, barred: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's nearest anchors, (queries, count), and weights for them that sum to 1.

    `barred` marks, for each query, the anchors that it may not use.
    """
    distances = squared_distances(queries, anchors)
    if barred is not None:
        distances[barred] = np.inf
    count = max(1, min(count, len(anchors) - (0 if barred is None else int(barred.sum(1).max()))))
    near = np.argpartition(distances, count - 1, axis=1)[:, :count]
    distances = np.take_along_axis(distances, near, axis=1)
    # 2011 eq. 11 divides a squared distance by a distance. Squaring both makes it free of the embedding's scale.
    scale = distances.mean(1, keepdims=True) if linear else distances.min(1, keepdims=True)
    weights = np.exp(-distances / (scale + _TINY))
    weights /= weights.sum(1, keepdims=True)
    return near, _through_plane(queries, anchors[near], weights) if linear else weights


def _through_plane(queries: np.ndarray, neighbours: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weights of a local linear fit. A weighted mean sticks to the nearest anchor, and shuns the boundary."""
    centre = np.einsum("qk,qku->qu", weights, neighbours)
    offsets = neighbours - centre[:, None]
    scatter = (offsets * weights[..., None]).mT @ offsets
    ridge = 0.01 * np.trace(scatter, axis1=1, axis2=2) + _TINY
    slope = np.linalg.solve(scatter + ridge[:, None, None] * np.eye(queries.shape[1]), (queries - centre)[..., None])
    tilt = (offsets @ slope)[..., 0]
    reach = np.sqrt((weights * tilt**2).sum(1, keepdims=True))
    return weights * (1 + tilt / np.maximum(reach / _REACH, 1))


@dataclass(frozen=True, eq=False)
class Interpolator:
    """2011 eq. 12 between the sites whose position is known. Angles average on the circle."""

    region: Region
    anchors: np.ndarray  # (anchors, used coordinates)
    positions: np.ndarray  # (anchors, axes)
    neighbours: int
    linear: bool

    def __call__(self, coordinates: np.ndarray, barred: np.ndarray | None = None) -> np.ndarray:
        near, weights = neighbour_weights(coordinates, self.anchors, self.neighbours, self.linear, barred)
        return self.region.space.mean(self.positions[near], weights)
