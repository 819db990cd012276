"""A few labels give the whole embedding real units (2012 §IV-B)."""

import numpy as np

from solomic.method.numerics import squared_distances
from solomic.region import Region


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
