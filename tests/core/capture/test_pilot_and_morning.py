from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from solomic import Calibration, InputError, Plan
from solomic.capture.morning_check import MorningCheck, PlaceCheck
from solomic.capture.pilot import Pilot
from solomic.capture.run import Run
from solomic.capture.stepping import Stepping, top_up
from solomic.data.faults import DriftCause
from solomic.data.space import Space
from solomic.simulation.acoustics import Room
from solomic.simulation.living_room import SPOTS, LivingRoom
from solomic.simulation.virtual_rig import AZIMUTH
from support.virtual_room import heard_at, quick_rig


def record(scratch, rig, where=None):
    """`where` gives the arm's real angle for a label."""
    if where:
        move = rig.move
        rig.move = lambda position, _: move({"azimuth_deg": where(position["azimuth_deg"])})
    assert Run(scratch.calibration, rig).record(Stepping("turntable")).kind == "finished"


@pytest.fixture
def planned(tmp_path):
    with Calibration.create(tmp_path / "room.h5") as calibration:
        calibration.set_plan(Plan.grid(AZIMUTH, [(0, 59, 1)], 8, 10))
        yield calibration


def test_the_pilot_is_short_and_allows_a_coarser_step_for_a_coarser_answer(planned, virtual_rig):
    with Pilot(planned) as pilot:
        plan = pilot.calibration.plan
        assert Stepping("turntable").duration(len(plan), plan.seconds) < 150
        with pytest.raises(InputError, match="not complete"):
            pilot.result(1)
        record(pilot, virtual_rig)
        impossible, fine, coarse = (pilot.result(wanted) for wanted in (0.01, 0.4, 5))
    assert impossible.learnable and impossible.step is None
    assert fine.steps == (1, 2, 4, 8) and 1 <= fine.step < coarse.step
    assert f"is {len(coarse.plan)} takes, where the plan has 480" in coarse.verdict
    error = fine.errors[fine.steps.index(fine.step)]
    assert error <= 0.4 and f"up to {AZIMUTH.format_distance(error)}," in fine.verdict
    assert not planned.takes and not pilot.calibration.path.exists()


def test_the_pilot_says_when_sound_and_label_have_nothing_in_common(planned, virtual_rig):
    with Pilot(planned) as pilot:
        record(pilot, virtual_rig, where=lambda label: virtual_rig.rng.uniform(0, 360))
        result = pilot.result(5)
    assert not result.learnable and result.step is None


@pytest.mark.parametrize(
    ("names", "ranges"),
    [(["azimuth_deg"], [(350, 380, 2)]), (["azimuth_deg"], [(0, 355, 5)]), (["x_m", "y_m"], [(1, 1, 1), (1, 3, 0.1)])],
)
def test_the_pilot_stays_inside_the_plan(tmp_path, names, ranges):
    with Calibration.create(tmp_path / "room.h5", names) as calibration:
        calibration.set_plan(Plan.grid(Space.of(names), ranges, 1, 1))
        with Pilot(calibration) as pilot:
            positions = np.array(pilot.calibration.plan.positions)
    offsets = calibration.space.difference(positions, np.mean(np.array(ranges)[:, :2], axis=1))
    assert len(positions) >= 11 and (np.abs(offsets) <= np.ptp(np.array(ranges)[:, :2], axis=1) / 2 + 1e-9).all()


@pytest.mark.parametrize(
    ("names", "ranges", "step", "lines"),
    [
        (["azimuth_deg"], [(59, 30, 1)], 8, [[59, 54, 46, 38, 30]]),
        (["azimuth_deg"], [(350, 380, 2)], 10, [[350, 360, 370, 380]]),
        (["azimuth_deg"], [(0, 358, 2)], 90, [[0, 90, 180, 270]]),
        (["azimuth_deg"], [(0, 8, 4)], 2, [[0, 2, 4, 6, 8]]),
        (["x_m", "y_m"], [(0, 0.8, 0.1), (1, 1.5, 0.1)], 0.4, [[0, 0.4, 0.8], [1, 1.4, 1.5]]),
        (["azimuth_deg", "distance_m"], [(0, 8, 1), (1, 1.2, 0.1)], 4, [[0, 4, 8], [1, 1.1, 1.2]]),
    ],
)
def test_a_plan_at_another_step_covers_the_same_region(names, ranges, step, lines):
    space = Space.of(names)
    plan = Plan.grid(space, ranges, 3, 5).at_step(space, step, space.axes[0].unit)
    assert plan == Plan(tuple(position[::-1] for position in product(*lines[::-1])), 1, 5)


def test_a_plan_at_another_step_keeps_its_holes():
    space = Space.of(["x_m", "y_m"])
    whole = Plan.grid(space, [(0, 0.8, 0.1)] * 2, 1, 5).positions
    plan = Plan(tuple(position for position in whole if position != (0.4, 0.4))).at_step(space, 0.4, "m")
    assert len(plan) == 8 and (0.4, 0.4) not in plan.positions


def test_a_warmer_morning_passes_and_the_change_is_reported(trained_project, virtual_rig):
    virtual_rig.celsius += 3
    with MorningCheck(trained_project) as check:
        record(check, virtual_rig)
        result = check.result()
    assert result.passed and len({one.position for one in result.positions}) == 3
    assert result.temperature_change_c == pytest.approx(3, abs=0.5)
    assert abs(result.bias["azimuth_deg"]) < 0.2 and result.offset < 0.01


def test_a_slipped_scale_fails_with_its_bias(trained_project, virtual_rig):
    with MorningCheck(trained_project) as check:
        record(check, virtual_rig, where=lambda label: label + 1.5)
        result = check.result()
    assert not result.passed and result.cause is DriftCause.ZERO_SLIPPED
    assert result.bias["azimuth_deg"] == pytest.approx(1.5, abs=0.25)


@pytest.mark.parametrize("move", [(0.03, 0, 0), (0, 0, 0.03), (0.06, 0.08, 0)])
def test_a_moved_microphone_fails_and_is_named(trained_project, virtual_rig, move):
    """The virtual arm turns about the microphone, so it is held in its old place."""
    point, moved = quick_rig()._point, tuple(np.add(virtual_rig.room.microphones[0], move))
    virtual_rig.room, virtual_rig._point = replace(virtual_rig.room, microphones=(moved,)), point
    with MorningCheck(trained_project) as check:
        record(check, virtual_rig)
        result = check.result()
    assert not result.passed and result.cause is DriftCause.MICROPHONE_MOVED
    assert result.offset == pytest.approx(np.linalg.norm(move), rel=0.5)


def test_a_check_is_kept_and_marked_once_the_model_changes(project_copy, virtual_rig):
    with MorningCheck(project_copy) as check:
        record(check, virtual_rig)
        check.keep(result := check.result(), project_copy)
        with Calibration.create(project_copy.path.with_name("real.h5")) as real, pytest.raises(InputError):
            check.keep(result, real)
    contents = Calibration.open(project_copy.path, read_only=True).status.contents
    [kept] = contents.checks
    assert kept.passed and kept.verdict == result.verdict and project_copy.status.model == "current"
    assert "changed" not in kept.dated(contents.model_digest) and "changed" in kept.dated("another model")


def test_another_room_fails(trained_project):
    with MorningCheck(trained_project) as check:
        record(check, quick_rig(room=Room((7, 6.5, 3), microphones=((3.3, 2.5, 1.6),))))
        result = check.result()
    assert not result.passed and "top-up" in result.verdict


def test_a_top_up_is_one_more_pass(project_copy):
    top_up(project_copy)
    remaining = project_copy.status.remaining
    assert len(remaining) == 31 and {stop.pass_number for stop in remaining} == {3}
    project_copy.undo()
    assert not project_copy.status.remaining


def test_imported_takes_can_be_topped_up(tmp_path):
    with Calibration.create(tmp_path / "room.h5") as calibration:
        for seed, angle in enumerate((12, 10, 10)):
            calibration.add(heard_at(angle, seed=seed), angle)
        top_up(calibration)
        assert [(*stop.position, stop.pass_number) for stop in calibration.status.remaining] == [(10, 3), (12, 3)]


@pytest.mark.parametrize("metres", [0, 0.6])
def test_places_are_checked_for_a_moved_microphone(places_copy, metres):
    room = LivingRoom(seed=1, paced=False)
    room.room = replace(room.room, microphones=(tuple(np.add(room.room.microphones[0], [metres, 0, 0])),))
    with PlaceCheck(places_copy) as check:
        for place in check.places:
            room.hide(SPOTS[place])
            check.record(room, place, lambda _: None, delay=0)
        check.keep(result := check.result(), places_copy)
    assert result.passed == (not metres)
    assert len(places_copy.takes) == 5 and places_copy.status.contents.checks[-1].verdict == result.verdict
