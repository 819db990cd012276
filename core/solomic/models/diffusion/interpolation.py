"""From coordinates in the embedding to a position: by labelled neighbours, or from a few labels (2012 §IV-B)."""

from dataclasses import dataclass

import numpy as np

from solomic.data.region import Region
from solomic.models.diffusion.algorithm import gaussian_weights, nearest_neighbours, straightened
from solomic.numerics import squared_distances

_TINY = 1e-30
# A plane is followed this many standard deviations of its neighbours from their centre, and no further.
_REACH = 2.0


def neighbour_weights(
    queries: np.ndarray, anchors: np.ndarray, count: int, linear: bool, barred: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each query's nearest anchors (queries, count), and weights for them that sum to 1.

    The weights are the papers' Gaussian ones, or with `linear` those of a plane through the neighbours. `barred` marks,
    for each query, the anchors that it may not use.
    """
    near, distances = nearest_neighbours(queries, anchors, count, barred)
    if not linear:
        return near, gaussian_weights(distances, distances.min(1, keepdims=True))
    return near, _through_plane(queries, anchors[near], gaussian_weights(distances, distances.mean(1, keepdims=True)))


def usual_neighbours(dimensions: int) -> int:
    """Return how many neighbours surround a point well, in an embedding of so many dimensions."""
    return (4, 10, 20)[min(dimensions, 3) - 1]


def _through_plane(queries: np.ndarray, neighbours: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the weights of a local linear fit. A mean sticks to the nearest anchor, and shuns the boundary."""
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
    """Turns coordinates into a position, between anchors: sites of known position. Angles average on the circle."""

    region: Region
    anchors: np.ndarray  # (anchors, used coordinates)
    positions: np.ndarray  # (anchors, axes)
    neighbours: int
    linear: bool

    def __call__(self, coordinates: np.ndarray, barred: np.ndarray | None = None) -> np.ndarray:
        near, weights = neighbour_weights(coordinates, self.anchors, self.neighbours, self.linear, barred)
        return self.region.space.mean(self.positions[near], weights)


def propagate_labels(region: Region, coordinates: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, float]:
    """Label every site from a few labelled ones (semi-supervised labelling), and measure the RMS error of that.

    Takes (sites, used) coordinates and (sites, axes) labels that are mostly NaN. The error is that of finding each
    labelled position again without its label, which doubles the gap there.
    """
    known = np.flatnonzero(~np.isnan(labels).any(1))
    positions, position_of = region.space.group(labels[known])
    straight = coordinates if region.closed else straightened(coordinates)
    knots = np.array([straight[known[position_of == index]].mean(0) for index in range(len(positions))])
    inner = np.flatnonzero(~Region(region.space, positions).on_boundary)
    tested = inner if len(inner) else np.arange(len(positions))
    found = [
        _spline(region, np.delete(knots, index, 0), np.delete(positions, index, 0), knots[[index]])[0]
        for index in tested
    ]
    rmse = float(np.sqrt(np.mean(region.space.distance(found, positions[tested]) ** 2)))
    return np.where(np.isnan(labels), _spline(region, knots, positions, straight), labels), rmse


def _spline(region: Region, knots: np.ndarray, positions: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Interpolate by a plane plus cones. On a line, that joins the knots straight and goes on at their mean slope."""
    values = region.unwrap(positions)
    if region.closed:
        column = region.space.names.index("azimuth_deg")
        values = values.astype(complex)
        values[:, column] = np.exp(1j * np.radians(positions[:, column]))

    def terms(points: np.ndarray) -> np.ndarray:
        return np.hstack([np.sqrt(squared_distances(points, knots)), np.ones((len(points), 1)), points - knots.mean(0)])

    at_knots = terms(knots)
    plane = at_knots[:, len(knots) :].T
    system = np.vstack([at_knots, np.hstack([plane, np.zeros((len(plane), len(plane)))])])
    found = terms(queries) @ np.linalg.lstsq(system, np.pad(values, ((0, len(plane)), (0, 0))), rcond=1e-6)[0]
    if region.closed:
        found[:, column] = np.angle(found[:, column], deg=True)
    return found.real
