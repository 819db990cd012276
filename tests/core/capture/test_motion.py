import sys
import time

import numpy as np
import pytest

from solomic import Cancelled, DeviceError, InputError, Plan
from solomic.capture.morning_check import positions_to_check
from solomic.capture.preferences import Preferences
from solomic.capture.run import Run
from solomic.capture.sound_card import SoundCard
from solomic.capture.stepping import Stepping, next_trajectory, top_up
from solomic.capture.trajectory import Trajectory
from solomic.capture.turntable import TurntableSettings
from solomic.data.space import Space
from solomic.simulation.acoustics import Room
from solomic.simulation.faults import Quirks
from solomic.simulation.virtual_rig import AZIMUTH
from support.motion import WatchedRig, project_for, record_by_hand
from support.virtual_room import RATE, heard_at

# Its responses are short, and so quick to compute.
ROOM = Room(t60=0.2)
TURNING = Stepping("turntable", continuous=10)


def rig_in_room(space=AZIMUTH, **options):
    return WatchedRig(space, RATE, seed=0, **{"room": ROOM} | options)


def test_one_turn_is_a_calibration_and_a_bang_costs_only_its_second(tmp_path):
    def bang(samples, seconds):
        return samples * (8 if 7.3 < seconds < 7.42 else 1)

    rig = rig_in_room(room=Room(), alter=bang, quirks=Quirks((1, 2), -36, 200))
    with project_for(tmp_path / "room.h5", rig, (355, 365, 1)) as project:
        ending = Run(project, rig).record(TURNING)
        assert ending.kind == "finished" and "seconds are left out" in ending.message
        assert len(project.takes) - len(project.status.usable) in (2, 4) and not project.status.remaining
        assert rig.label_errors(project).max() < 0.06
        assert len({take.stretch for take in project.takes}) in (7, 8)
        labelled = project.takes
        project.undo()
        assert all(take.withdrawn for take in project.takes)
        project.redo()
        assert project.takes == labelled
        found = project.train().locate(heard_at(2.3)).position["azimuth_deg"]
        summary = " ".join(project.model.summary())
        assert set(positions_to_check(project)[0]) < set(project.plan.positions)
        project.set_plan(None)
        top_up(project)
        assert all(angle == round(angle) for (angle,) in project.plan.positions)
    assert AZIMUTH.distance([found], [2.3]) < 0.15
    assert "more slowly" in summary and "whole stretch" in summary and "step" not in summary


def test_a_silent_turntable_is_timed_by_ear(tmp_path):
    rig = rig_in_room()
    rig.prints_angles = False
    with project_for(tmp_path / "room.h5", rig, (10, 20, 1)) as project:
        assert "constant speed" in Run(project, rig).record(TURNING).message
        assert rig.label_errors(project).max() < 0.3


def test_a_line_is_recorded_by_hand_with_honest_spreads(tmp_path):
    rig, shown = rig_in_room(Space.of("x_m")), []
    with project_for(tmp_path / "line.h5", rig, (4.6, 4, 0.05)) as project:
        ending = record_by_hand(project, rig, 16, 0.3, [2 / 3, 1], watch=lambda state: shown.append(state.stop))
        assert ending.kind == "finished" and ending.routine
        errors, spreads = rig.label_errors(project), np.array([take.label_spread for take in project.takes])
    assert list(dict.fromkeys(stop.position[0] for stop in shown))[:3] == [4.6, 4.2, 4]
    assert np.sqrt(np.mean(errors**2)) < 0.025 and (errors < 3 * spreads).all() and spreads.max() < 0.04


def test_a_missed_mark_is_heard_and_its_labels_are_withdrawn(tmp_path):
    rig = rig_in_room()
    with project_for(tmp_path / "room.h5", rig, (0, 20, 1)) as project:
        ending = record_by_hand(project, rig, 20, 4, [0.2, 0.4, 0.8, 1])
        assert ending.kind == "faults" and "a mark after 8° was missed" in ending.message
        assert rig.label_errors(project).max() < 0.7 and project.status.remaining[0].position[0] > 7


def test_a_stopped_run_keeps_its_seconds_and_goes_on_from_there(tmp_path):
    rig = rig_in_room()
    with project_for(tmp_path / "room.h5", rig, (0, 10, 1)) as project:
        run = Run(project, rig, lambda state: rig.arm[0] > 6 and rig.movement and run.stop())
        with pytest.raises(Cancelled):
            run.record(TURNING)
        assert project.status.usable[-1].position[0] > 4 and rig.movement is None
        way = next_trajectory(project, TURNING)
        assert 5 <= way.at(0)[0] <= 7 and way.seconds == pytest.approx(10 - way.at(0)[0])
        assert Run(project, rig).record(TURNING).kind == "finished"


def test_the_noise_does_not_repeat_within_a_pass(tmp_path):
    rig = rig_in_room()
    with project_for(tmp_path / "room.h5", rig, (0, 60, 1)) as project:

        def play(sound, loop_from):
            raise Cancelled((len(sound) - loop_from) / RATE)

        rig.play = play
        with pytest.raises(Cancelled) as stopped:
            Run(project, rig).record(Stepping("key", continuous=60))
    assert stopped.value.args[0] > 120


def test_haste_and_a_dead_cable_are_said_in_words(tmp_path):
    rig = rig_in_room()
    with project_for(tmp_path / "room.h5", rig, (0, 40, 1)) as project:
        assert "too fast" in Run(project, rig).record(Stepping("turntable", continuous=5)).message
        assert all(take.label_spread >= take.travel / 4 for take in project.takes)
        project.exclude(take.id for take in project.takes)
        rig.clock, rig.alter = 0, lambda samples, seconds: samples * (seconds < 3)
        ending = Run(project, rig).record(Stepping("turntable", continuous=60))
        assert ending.kind == "faults" and "5 bad seconds in a row. Silence" in ending.message


@pytest.mark.parametrize(
    ("start", "end", "seconds", "marks"),
    [(0, 60, 60, range(0, 61, 10)), (59, 3, 60, [59, 50, 40, 30, 20, 10, 3]), (0, 358, 400, [*range(0, 351, 10), 358])],
)
def test_marks_are_round_and_about_ten_seconds_apart(start, end, seconds, marks):
    plan = Plan.grid(AZIMUTH, [(start, end, 1)], 1, 1)
    way = Trajectory.next_of(AZIMUTH, plan, plan.stops, seconds)
    assert [way.at(share)[0] for share in way.marks(None)] == pytest.approx(marks)


def test_what_cannot_be_recorded_in_motion_is_refused(tmp_path):
    rig = rig_in_room(Space(("x_m", "y_m")))
    with project_for(tmp_path / "floor.h5", rig, (4, 5, 0.5), (1, 2, 0.5)) as project:
        with pytest.raises(InputError, match="one arc or line"):
            Run(project, rig).record(TURNING)
        assert not project.takes


PROGRAM = """
import os, sys, time
print("ready", 115200, sep="\\n")
for angle in range(-8, 10, 4) if "SOLOMIC_SECONDS" in os.environ else ():
    print(angle)
    time.sleep(float(os.environ["SOLOMIC_SECONDS"]) / 5)
sys.exit(sys.argv[1] == "stall" and float(sys.argv[2]) > 0 and "motor stalled")
"""


@pytest.mark.parametrize("mood", ["fine", "stall"])
def test_a_program_s_angles_are_timed_as_it_prints_them(mood):
    table = TurntableSettings(sys.executable, ("-Sc", PROGRAM, mood), settle=0)
    with SoundCard(Preferences(turntable=table)).travel(AZIMUTH.named(350), AZIMUTH.named(370), 0.6, False) as travel:
        travel.go()
        try:
            while not travel.arrived():
                time.sleep(0.02)
        except DeviceError as error:
            assert mood == "stall" and "motor stalled" in str(error)
        else:
            assert mood == "fine"
    times, shares = np.transpose(travel.readings)
    assert shares == pytest.approx([0.1, 0.3, 0.5, 0.7, 0.9]) and np.ptp(times) > 0.2


@pytest.mark.parametrize(("start", "end", "words"), [(0, 358, "turn on to 358°"), (60, 0, "Reverse the plan")])
def test_a_turn_beyond_the_limits_or_against_the_approach_never_starts(start, end, words):
    rig = SoundCard(Preferences(turntable=TurntableSettings("no-such-program")))
    with pytest.raises(InputError, match=words), rig.travel(AZIMUTH.named(start), AZIMUTH.named(end), 60, False):
        pass
