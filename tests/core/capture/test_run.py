import tempfile
import threading
import time
from contextlib import nullcontext
from pathlib import Path

import pytest
import soundfile

from solomic import Calibration, Cancelled, DeviceError, InputError, Plan, ProjectError
from solomic.capture import run as run_module
from solomic.capture.excitation import Excitation
from solomic.capture.run import Run
from solomic.capture.stepping import Stepping, redo_take, skip_stop
from solomic.data.plan import Stop
from solomic.data.space import Space
from solomic.simulation.acoustics import Room
from solomic.simulation.virtual_rig import AZIMUTH
from support.virtual_room import AlteredRig, quick_rig

TABLE = Stepping("turntable")


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(run_module, "_RETRY_SECONDS", 0)
    with Calibration.create(tmp_path / "room.h5") as calibration:
        calibration.set_plan(Plan.grid(AZIMUTH, [(10, 12, 1)], passes=2, seconds=1))
        yield calibration


def visited(project):
    return [(*take.position, take.pass_number) for take in project.status.usable]


def test_a_key_records_one_take_and_a_reopened_project_goes_on(project, virtual_rig):
    ending = Run(project, virtual_rig).record()
    assert (ending.kind, ending.message) == ("waiting", "Next: 11°.")
    project.close()
    with Calibration.open(project.path) as reopened:
        assert Run(reopened, virtual_rig).record(TABLE).kind == "finished"
        assert visited(reopened) == [(10, 1), (11, 1), (12, 1), (10, 2), (11, 2), (12, 2)]
        assert reopened.project.setup["Excitation"] == "white noise at -26 dBFS"


def test_a_bad_take_is_kept_and_redone_and_three_pause_the_run(project, virtual_rig):
    virtual_rig.faults.extend(["bang", "clipping", None, *["dead loudspeaker"] * 3])
    run = Run(project, virtual_rig)
    ending = run.record(TABLE)
    assert ending.kind == "faults" and "loudspeaker is not heard" in ending.message
    assert [take.reason[:4] for take in project.takes] == ["Bang", "Clip", "", "Too ", "Too ", "Too "]
    assert project.audio(project.takes[1]).samples.max() == 1
    assert run.record(TABLE).kind == "finished" and len(visited(project)) == 6


def test_a_turned_knob_pauses_the_run_and_going_on_accepts_it(project):
    gain = 1
    run = Run(project, AlteredRig(lambda heard: gain * heard))
    run.record()
    gain = 0.4
    assert "dB against take 1" in run.record(TABLE).message
    assert run.record(TABLE).kind == "finished" and len(project.takes) == 9


def test_a_level_changed_in_the_set_up_is_no_jump(project, virtual_rig):
    Run(project, virtual_rig).record()
    virtual_rig.excitation = Excitation(level_db=-14)
    assert Run(project, virtual_rig).record(TABLE).kind == "finished" and len(project.takes) == 6


def test_skip_redo_and_a_typed_angle(project, virtual_rig):
    run = Run(project, virtual_rig)
    skip_stop(project)
    run.record()
    assert redo_take(project) == project.status.remaining[0] == Stop((11,), 1)
    run.record()
    run.record(at=Stop((47.5,), 0))
    assert visited(project) == [(11, 1), (47.5, 1)]
    assert project.status.remaining[0] == Stop((12,), 1)


def test_pause_finishes_the_take_and_stop_drops_it(project, virtual_rig):
    for act, expected in (("pause", 1), ("stop", 1)):
        run = Run(project, virtual_rig, lambda state, act=act: state.level_db and getattr(run, act)())  # noqa: B023
        with pytest.raises(Cancelled) if act == "stop" else nullcontext():
            assert run.record(TABLE).kind == "paused"
        assert len(project.takes) == expected


def test_the_timer_waits_first_for_the_room_to_be_left(project, virtual_rig):
    states, start = [], time.monotonic()
    Run(project, virtual_rig, states.append).record(Stepping("timer", wait=0.1, delay=0.3))
    assert time.monotonic() - start >= 0.3 + 5 * 0.1
    assert [state.stop.position[0] for state in states if state.phase == "countdown"] == [
        10,
        10,
        10,
        11,
        12,
        10,
        11,
        12,
    ]
    assert states[0].seconds_left > 6 and states[-1].seconds_left == 0


def test_the_timer_gives_time_to_move_back_before_a_redo(project, virtual_rig):
    states = []
    virtual_rig.faults.append("bang")
    Run(project, virtual_rig, states.append).record(Stepping("timer", wait=0.01))
    first = next(state for state in states if state.phase == "countdown")
    assert (first.stop.position, first.message) == ((10,), "The same position again in 1 s")


def test_stop_from_another_thread_ends_a_long_wait(project, virtual_rig):
    run = Run(project, virtual_rig, lambda state: threading.Thread(target=run.stop).start())
    with pytest.raises(Cancelled):
        run.record(Stepping("timer", delay=3600))


def test_a_stop_skipped_during_its_countdown_is_not_recorded(project, virtual_rig):
    def watch(state):
        if state.phase == "countdown" and state.stop == project.status.remaining[0] == Stop((11,), 1):
            skip_stop(project)

    Run(project, virtual_rig, watch).record(Stepping("timer", wait=0.01))
    assert visited(project)[:2] == [(10, 1), (12, 1)]


def test_a_lost_device_is_awaited_or_ends_the_run(project, virtual_rig):
    virtual_rig.faults.extend([None, "unplugged", None, "unplugged"])
    with pytest.raises(DeviceError, match="unplugged"):
        Run(project, virtual_rig, reconnect_seconds=0).record(TABLE)
    phases = []
    assert Run(project, virtual_rig, lambda state: phases.append(state.phase)).record(TABLE).kind == "finished"
    assert "reconnecting" in phases and len(project.takes) == 6


@pytest.fixture
def disk(project, monkeypatch):
    """Set `full` to refuse every take."""
    store = project.project.store

    def store_if_there_is_room(*take):
        if store_if_there_is_room.full:
            raise ProjectError("The disk is full.")
        return store(*take)

    store_if_there_is_room.full = True
    monkeypatch.setattr(project.project, "store", store_if_there_is_room)
    return store_if_there_is_room


def test_a_take_waits_for_a_full_disk(project, virtual_rig, disk):
    kept = []

    def free_space(state):
        if state.phase == "saving":
            kept.append(run.unsaved[0].digest())
            disk.full = len(kept) < 3

    run = Run(project, virtual_rig, free_space)
    run.record()
    assert [take.digest for take in project.takes] * 3 == kept


def test_stopping_on_a_full_disk_keeps_the_take(project, virtual_rig, disk, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    run = Run(project, virtual_rig, lambda state: state.phase == "saving" and run.stop())
    with pytest.raises(ProjectError, match="take at 10° was put into") as refusal:
        run.record()
    assert soundfile.info(Path(str(refusal.value).split(" into ")[1][:-1])).duration == 1
    digest, disk.full = run.unsaved[0].digest(), False
    run.record()
    assert [take.digest for take in project.takes] == [digest]


def test_an_axis_without_a_motor_is_left_to_the_user(tmp_path):
    space = Space(("azimuth_deg", "elevation_deg"))
    rig = quick_rig(space)
    rig.moves = ("azimuth_deg",)
    with Calibration.create(tmp_path / "sector.h5", space.names) as project:
        project.set_plan(Plan.grid(space, [(0, 2, 2), (0, 5, 5)], 1, 1))
        assert Run(project, rig).record(TABLE).message == "Set the elevation to 5° by hand, then go on."
        assert len(project.takes) == 2
        assert Run(project, rig).record(TABLE).kind == "finished"


def test_what_would_fail_later_is_refused_before_any_take(tmp_path):
    with Calibration.create(tmp_path / "line.h5", "x_m") as project:
        rig = quick_rig(project.space)
        with pytest.raises(InputError, match="no plan"):
            Run(project, rig).record()
        project.set_plan(Plan.grid(project.space, [(4, 7, 1)], 1, 1))
        with pytest.raises(InputError, match="6 m is outside"):
            Run(project, rig).record(TABLE)
        rig.moves = ()
        with pytest.raises(InputError, match="No turntable"):
            Run(project, rig).record(TABLE)
        assert not project.takes


def test_other_equipment_is_not_mixed_in_silently(project, virtual_rig):
    Run(project, virtual_rig).record()
    with pytest.raises(InputError, match="same input channels"):
        Run(project, quick_rig(room=Room(microphones=((1, 1, 1), (2, 2, 1))))).record()
    virtual_rig.name = "Webcam"
    run = Run(project, virtual_rig)
    assert "recorded with Virtual microphone, and now Webcam" in run.record().message and len(project.takes) == 1
    run.record()
    assert len(project.takes) == 2
