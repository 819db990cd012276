"""How far the floor plan's microphone and walls lie from the true ones, in eight random virtual rooms."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from solomic import Geometry
from solomic.features.table import position_features
from solomic.models.positions.terms.tracks import EchoTracks
from solomic.results.echo_map import EchoMap
from solomic.simulation.acoustics import Room
from support.echoes import FLOOR, GRID
from support.rooms import AZIMUTH, training_set

rng, walls, microphones = np.random.default_rng(5), [], []
for _ in range(8):
    size = rng.uniform([5, 5, 2.4], [8, 7, 3.2])
    microphone = np.r_[rng.uniform(2.2, size[:2] - 2.2), 1.2]
    room = Room(tuple(size), rng.uniform(0.2, 0.35), (tuple(microphone),))
    for angles in (np.arange(0, 61, 6), np.arange(0, 181, 15), None):
        if angles is None:
            labels = GRID - GRID[0] + rng.uniform(0.4, size[:2] - 2)
            points, space, geometry, origin = np.c_[labels, np.full(len(labels), 1.5)], FLOOR, Geometry(), np.zeros(2)
        else:
            labels = rng.uniform(0, 180) + angles
            turn = np.radians(labels)
            points = microphone + 2 * np.c_[np.cos(turn), np.sin(turn), 0 * turn]
            space, geometry, origin = AZIMUTH, Geometry(arm_m=2), microphone[:2]
        data = training_set(labels, points + rng.normal(0, 0.002, points.shape), space, room, seconds=2)
        data = replace(data, geometry=geometry)
        found = EchoTracks.fit(position_features(data), geometry, 2.0)
        if plan := EchoMap.of(data, found and found.tracks).room:
            sides = np.array([-origin, size[:2] - origin])
            walls += [np.abs(wall.ends[:, None] - sides).max(0).min() for wall in plan.walls]
            microphones += [np.linalg.norm(plan.microphone - microphone[:2])] * plan.is_found
print(f"{len(walls)} of 96 walls marked, off by a median of {np.median(walls):.3f} m and at most {max(walls):.3f} m")
print(f"The microphone found on {len(microphones)} of 8 floors, off by at most {max(microphones):.3f} m")
