"""The microphone and the walls that echo tracks imply, against those of the virtual room."""

from dataclasses import replace

import numpy as np
import pytest

from solomic import Geometry
from solomic.data.region import Region
from solomic.models.echoes.image_sources import Frame, Tracks
from solomic.models.echoes.walls import room_plan
from solomic.results.echo_map import EchoMap
from support.echoes import FLOOR, GRID, floor_echoes, found_tracks
from support.rooms import AZIMUTH, ROOM, on_arm, training_set

MICROPHONE = (2.6, 3.3, -0.3)


def assert_true_walls(plan, corner):
    """Each marked part lies on one of the room's four walls. `corner` is the room's, in the plan's coordinates."""
    assert plan.walls
    for wall in plan.walls:
        sides = np.array([corner, np.add(corner, ROOM.size[:2])])
        assert np.abs(wall.ends[:, None] - sides).max(0).min() < 0.1


def test_a_floor_shows_its_microphone_and_a_wall_without_being_told():
    echoes = floor_echoes()
    assert [len(line.positions) for line in echoes.lines] == [5] * 5
    assert echoes.room.is_found and echoes.room.microphone == pytest.approx(MICROPHONE[:2], abs=0.1)
    assert_true_walls(echoes.room, (0, 0))


def test_an_arc_shows_a_wall_only_with_its_arm():
    angles = np.arange(0, 181, 15)
    data = training_set(angles, [on_arm(angle) for angle in angles], seconds=2)
    known = replace(data, geometry=Geometry(arm_m=2))
    tracks = found_tracks(known)
    assert_true_walls(EchoMap.of(known, tracks).room, -np.array(ROOM.microphones[0][:2]))
    assert EchoMap.of(data, tracks).room is None
    assert not EchoMap.of(replace(data, geometry=Geometry(arm_m=1)), tracks).room.walls


def plan_of(images, contrast=10, positions=GRID):
    laws = np.array([(x * x + y * y + z * z, -2 * x, -2 * y, 0) for x, y, z in images])
    tracks = Tracks(Frame(FLOOR, np.array(MICROPHONE)), laws)
    return room_plan(Region(FLOOR, positions), Geometry(microphone_m=MICROPHONE), tracks, np.full(len(laws), contrast))


def test_only_a_single_reflection_at_the_microphone_s_height_is_a_wall():
    south, ceiling, corner, twice = (2.6, -3.3, -0.3), (2.6, 3.3, 2.3), (-2.6, -3.3, -0.3), (2.6, -8.7, -0.3)
    high, between = (9.4, 3.3, 2.3), (4.6, 3.3, -0.3)
    [wall] = plan_of([twice, corner, ceiling, south, high, between]).walls
    assert wall.foot == pytest.approx((2.6, 0)) and wall.normal == pytest.approx((0, -1))
    assert wall.ends[:, 1] == pytest.approx(0)
    assert not plan_of([south], contrast=2).walls and not plan_of([south], positions=GRID[:5]).walls


def test_takes_without_labels_have_no_map():
    data = training_set([0, 1, 2], [on_arm(0)] * 3, AZIMUTH, seconds=0.5)
    assert EchoMap.of(replace(data, positions=np.full((3, 1), np.nan)), None) is None
