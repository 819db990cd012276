import time
from itertools import combinations, islice

import numpy as np
import pyroomacoustics as pra
import pytest
from scipy import fft

from solomic import Cancelled, InputError, Plan
from solomic.capture.rig import record_query
from solomic.data.space import CARTESIAN_AXES, POLAR_AXES, Space
from solomic.simulation.acoustics import Room
from solomic.simulation.virtual_rig import VirtualRig, demo_plan
from solomic.simulation.voice import Voice
from support.virtual_room import RATE, heard_at, quick_rig, recorded_project

SOURCE = (4.2, 4.4, 1.3)


def test_the_response_is_that_of_pyroomacoustics():
    room = Room(loudspeaker_hz=None, celsius=24)
    absorption, order = pra.inverse_sabine(room.t60, room.size)
    reference = pra.ShoeBox(room.size, fs=RATE, materials=pra.Material(absorption), max_order=order)
    reference.set_sound_speed(room.sound_speed)
    reference.add_source(SOURCE)
    reference.add_microphone(room.microphones[0])
    reference.compute_rir()
    ours = room.response(SOURCE, RATE)[:, 0]
    theirs = reference.rir[0][0][pra.constants.get("frac_delay_length") // 2 :][: len(ours)]
    ours, theirs = (fft.rfft(response, RATE)[200:6000] for response in (ours, theirs))
    assert np.linalg.norm(ours - theirs) < 0.02 * np.linalg.norm(theirs)


def test_the_room_rings_at_least_as_long_as_its_t60_says():
    decay = np.cumsum(Room().response(SOURCE, RATE)[::-1, 0] ** 2)[::-1]
    start, stop = (np.argmax(decay < decay[0] * 10 ** (-db / 10)) / RATE for db in (5, 25))
    assert 0.28 < 3 * (stop - start) < 0.5


@pytest.mark.parametrize(
    "names",
    [names for axes in (POLAR_AXES, CARTESIAN_AXES) for count in (1, 2, 3) for names in combinations(axes, count)],
)
def test_every_demo_plan_lies_inside_the_room(names):
    space = Space(names)
    rig, plan = VirtualRig(space), demo_plan(space)
    assert 80 <= len(plan) <= 130
    for position in plan.positions:
        rig.check_reach(space.named(position))


def test_a_floor_can_be_calibrated(tmp_path):
    space = Space(("x_m", "y_m"))
    plan = Plan.grid(space, [(4, 4.32, 0.08), (1.2, 1.52, 0.08)], 1, 1)
    with recorded_project(tmp_path / "floor.h5", plan, space) as calibration:
        found = calibration.train().locate(heard_at((4.13, 1.39), space=space)).position
    assert space.distance(space.position(found), (4.13, 1.39)) < 0.02


def test_places_and_axes_that_it_does_not_have_are_refused():
    with pytest.raises(InputError, match="angles and lengths only"):
        VirtualRig(Space(("pole",)))
    with pytest.raises(InputError, match="outside the virtual room"):
        VirtualRig(Space(("elevation_deg",))).hide(80)


def test_a_paced_stream_keeps_to_the_clock_and_a_new_one_stops_it():
    rig, start = VirtualRig(rate=RATE), time.monotonic()
    stream = rig.stream()
    assert sum(block.seconds for block in islice(stream, 6)) <= time.monotonic() - start + 0.02
    next(rig.stream())
    with pytest.raises(Cancelled):
        next(stream)


@pytest.mark.parametrize(
    ("names", "position", "point"),
    [(["azimuth_deg"], 0, (4.45, 3.3, 1.1)), (["x_m", "y_m"], (4, 2), (4, 2, 1.55))],
    ids=["inside an arc", "above a floor"],
)
def test_an_offset_leaves_the_axes_at_right_angles(names, position, point):
    rig = quick_rig(Space.of(names), seed=1)
    rig.offset_m = 0.15
    rig.hide(position)
    assert record_query(rig, 0.5).samples == pytest.approx(
        heard_at(point, 0.5, Space(CARTESIAN_AXES)).samples, abs=1e-4
    )


def test_the_hidden_source_can_start_talking_in_mid_stream(virtual_rig):
    virtual_rig.hide(20)
    stream = virtual_rig.stream()
    noise = [block.level_db for block in islice(stream, 20)]
    virtual_rig.voice = Voice()
    speech = [block.level_db for block in islice(stream, 100)]
    assert np.ptp(noise) < 3 and np.ptp(speech) > 20
