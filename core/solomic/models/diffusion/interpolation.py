"""From a place in the embedding to a position: by its labelled neighbours, or by a few pins (2012 §IV-B)."""

from dataclasses import dataclass

import numpy as np

from solomic.data.region import Region
from solomic.numerics import squared_distances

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


def straightened(coordinates: np.ndarray) -> np.ndarray:
    """Undo the eigenvectors' cosine distortion (2011 §3.4): each column then runs evenly from 0 to 1."""
    low, span = coordinates.min(0), np.ptp(coordinates, axis=0)
    return np.arccos(1 - 2 * (coordinates - low) / np.where(span > 0, span, 1)) / np.pi


def pin(region: Region, coordinates: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, float]:
    """A position for each site from (sites, used) coordinates and labels that are mostly NaN, and its error.

    The error is that of finding each labelled position again without its label, which doubles the gap there.
    """
    known = np.flatnonzero(~np.isnan(labels).any(1))
    places, place_of = region.space.group(labels[known])
    straight = coordinates if region.closed else straightened(coordinates)
    pins = np.array([straight[known[place_of == place]].mean(0) for place in range(len(places))])
    inner = np.flatnonzero(~Region(region.space, places).on_boundary)
    tested = inner if len(inner) else np.arange(len(places))
    found = [
        _spline(region, np.delete(pins, place, 0), np.delete(places, place, 0), pins[[place]])[0] for place in tested
    ]
    rmse = float(np.sqrt(np.mean(region.space.distance(found, places[tested]) ** 2)))
    return np.where(np.isnan(labels), _spline(region, pins, places, straight), labels), rmse


def _spline(region: Region, pins: np.ndarray, places: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """A plane plus cones through the pins: on a line, that joins them straight and goes on at their mean slope."""
    values = region.unwrap(places)
    if region.closed:
        column = region.space.names.index("azimuth_deg")
        values = values.astype(complex)
        values[:, column] = np.exp(1j * np.radians(places[:, column]))

    def terms(points: np.ndarray) -> np.ndarray:
        return np.hstack([np.sqrt(squared_distances(points, pins)), np.ones((len(points), 1)), points - pins.mean(0)])

    at_pins = terms(pins)
    plane = at_pins[:, len(pins) :].T
    system = np.vstack([at_pins, np.hstack([plane, np.zeros((len(plane), len(plane)))])])
    found = terms(queries) @ np.linalg.lstsq(system, np.pad(values, ((0, len(plane)), (0, 0))), rcond=1e-6)[0]
    if region.closed:
        found[:, column] = np.angle(found[:, column], deg=True)
    return found.real
