"""Echo tracks in the virtual room, without the cost of a whole training."""

from functools import cache

import numpy as np

from solomic.data.space import Space
from solomic.features.table import position_features
from solomic.models.positions.terms.tracks import EchoTracks
from solomic.results.echo_map import EchoMap
from support.rooms import training_set

FLOOR = Space.of(["x_m", "y_m"])
GRID = np.array([(x, y) for y in np.linspace(0.6, 2.2, 5) for x in np.linspace(2.9, 4.5, 5)])


def found_tracks(data):
    return EchoTracks.fit(position_features(data), data.geometry, 2.0).tracks


@cache
def floor_echoes():
    """Of a floor calibrated every 40 cm, with no geometry entered."""
    data = training_set(GRID, np.c_[GRID, np.full(len(GRID), 1.4)], FLOOR, seconds=2)
    return EchoMap.of(data, found_tracks(data))
