"""`record`, `check` and `listen`, in the virtual room."""

import io
import json
import sys

import pytest
import soundfile

from solomic import Calibration
from solomic.capture.preferences import Preferences
from solomic_app.cli import main, prompts
from support.virtual_room import RATE, heard_at

VIRTUAL = ["--virtual", "--rate", str(RATE)]


@pytest.fixture
def solomic(capsys):
    def run(*arguments):
        return main(list(map(str, arguments))), *capsys.readouterr()

    return run


def stops(path):
    with Calibration.open(path, read_only=True) as calibration:
        return [(*take.position, take.pass_number) for take in calibration.status.usable]


def test_record_creates_resumes_and_tops_up(solomic, tmp_path):
    project = tmp_path / "room.h5"
    status, out, _ = solomic("record", project, "--plan", "-5:5:10", "--seconds", 1, "--wait", 0, "--json", *VIRTUAL)
    assert status == 0 and [json.loads(line)["position"]["azimuth_deg"] for line in out.splitlines()] == [-5, 5]
    assert "0 of 2 stops" in solomic("record", project, "--plan", "-5:5:10", *VIRTUAL)[2]
    assert "complete: 4 takes" in solomic("record", project, "--passes", 2, *VIRTUAL)[1]
    solomic("record", project, "--top-up", *VIRTUAL)
    assert stops(project) == [(angle, number) for number in (1, 2, 3) for angle in (-5, 5)]


def test_record_takes_lists_on_several_axes(solomic, tmp_path):
    solomic("record", tmp_path / "a.h5", "--axes", "x_m,y_m", "--positions", "4,1", "4.5,2", "--seconds", 1, *VIRTUAL)
    assert stops(tmp_path / "a.h5") == [(4, 1, 1), (4.5, 2, 1)]


def test_record_steps_by_key(solomic, tmp_path, monkeypatch):
    monkeypatch.setattr(prompts, "can_ask", lambda: True)
    monkeypatch.setattr(sys, "stdin", io.StringIO("\ns\nten\n33.5°\n\nr\n\n"))
    status, _, err = solomic("record", tmp_path / "a.h5", "--plan", "0:5:1", "--seconds", 1, *VIRTUAL, "--key")
    assert status == 130 and '"ten" is no position' in err
    assert stops(tmp_path / "a.h5") == [(0, 1), (33.5, 1), (2, 1)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--plan", "0-59", *VIRTUAL], "FROM:TO:STEP"),
        (["--plan", "0:59:0", *VIRTUAL], "not zero"),
        (["--plan", "0:1e9:1", *VIRTUAL], "a project holds"),
        (["--plan", "0:5:1", "--seconds", "0.1", *VIRTUAL], "lasts 1 to 120 s"),
        (["--plan", "0:5:1", "--level", "0", *VIRTUAL], "-70 to -12"),
        (["--plan", "0:5:1", "--wait", "-1"], "waiting time"),
        (["--plan", "0:5:1", "--wait", "1"], "Add --input NAME"),
        (["--plan", "0:5:1"], "Add --wait SECONDS"),
        (VIRTUAL, "has no plan yet"),
    ],
)
def test_a_wrong_request_creates_no_project(solomic, tmp_path, arguments, message):
    status, _, err = solomic("record", tmp_path / "a.h5", *arguments)
    assert status == 1 and message in err and not (tmp_path / "a.h5").exists()


def test_the_pilot_stores_the_plan_and_no_take(solomic, tmp_path):
    status, out, _ = solomic("record", tmp_path / "a.h5", "--plan", "0:12:1", "--pilot", 1, "--json", *VIRTUAL)
    assert status == 0 and json.loads(out)["step"] >= 2 and not stops(tmp_path / "a.h5")


def test_the_pilot_s_step_is_applied_when_asked(solomic, tmp_path):
    arguments = ("record", tmp_path / "a.h5", "--plan", "0:12:1", "--passes", 3, "--apply", *VIRTUAL)
    assert "Add --pilot" in solomic(*arguments)[2]
    status, out, _ = solomic(*arguments, "--pilot", 2)
    with Calibration.open(tmp_path / "a.h5") as calibration:
        assert status == 0 and "is 7 takes, where the plan has 39" in out and len(calibration.plan) == 7


def test_the_turntable_is_kept_in_the_settings_only(solomic):
    assert "Add --save" in solomic("devices", "--program", sys.executable)[2]
    assert solomic("devices", "--save", "--program", sys.executable, "--limits", -90, 90)[0] == 0
    solomic("devices", "--save", "--settle", 5)
    table = Preferences.load().turntable
    assert (table.program, table.lowest, table.settle) == (sys.executable, -90, 5)
    solomic("devices", "--save", "--program", "")
    assert Preferences.load().turntable is None


def test_check_lists_finds_and_corrects(solomic, project_copy):
    project_copy.relabel({25: 43})
    project_copy.exclude([2], "A door.")
    project_copy.close()
    status, out, _ = solomic("check", project_copy.path)
    assert status == 1 and "Take 2 at 11° is excluded. A door." in out and "out of date" in out

    solomic("train", project_copy.path)
    status, out, _ = solomic("check", project_copy.path, "--json")
    (finding,) = json.loads(out)["findings"]
    assert status == 1 and (finding["take_ids"], finding["positions"]) == ([25], [{"azimuth_deg": 34}])
    assert solomic("check", project_copy.path, "--correct")[0] == 0
    assert (34, 1) in stops(project_copy.path)
    assert solomic("check", project_copy.path)[0] == 0


def test_the_morning_check_is_kept_with_its_date_and_changes_nothing_else(solomic, project_copy):
    path = project_copy.path
    assert "is not kept" in solomic("check", path, *VIRTUAL)[2]  # while another writer has the project
    project_copy.close()
    status, out, _ = solomic("check", path, "--json", *VIRTUAL)
    result = json.loads(out)
    # The stops are random, so one may be further off than is allowed.
    assert status == (not result["passed"])
    assert [one["error"] < 0.7 for one in result["positions"]] == [True] * 3
    info = json.loads(solomic("info", path, "--json")[1])
    assert (info["model"], len(info["takes"])) == ("current", 62)
    assert [(one["verdict"], one["model_changed"]) for one in info["morning_checks"]] == [(result["verdict"], False)]
    with Calibration.open(path) as calibration:
        calibration.exclude(range(9, 63))
        calibration.train()
    assert f"(the model has changed since): {result['verdict']}" in solomic("info", path)[1]


def test_listen_follows_a_file(solomic, trained_path, tmp_path):
    soundfile.write(tmp_path / "a.wav", heard_at(22.6, seconds=2).samples, RATE)
    status, out, _ = solomic("listen", trained_path, "--file", tmp_path / "a.wav", "--seconds", 1, "--json")
    lines = list(map(json.loads, out.splitlines()))
    assert status == 0 and [line["time"] for line in lines] == pytest.approx([0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1])
    assert lines[-1]["position"]["azimuth_deg"] == pytest.approx(22.6, abs=0.3)
    assert "azimuth 22." in solomic("listen", trained_path, "--file", tmp_path / "a.wav", "--seconds", 0.5)[1]


def test_the_virtual_room_adds_nothing_to_real_takes(tmp_path, capsys):
    with Calibration.create(tmp_path / "real.h5") as calibration:
        calibration.add(heard_at(15), 15)
    before = calibration.path.read_bytes()
    assert main(["record", str(calibration.path), "--virtual", "--plan", "0:5:1"]) == 1
    assert "are real" in capsys.readouterr().err
    assert calibration.path.read_bytes() == before
