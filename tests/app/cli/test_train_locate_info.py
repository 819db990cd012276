import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from solomic import Calibration
from solomic_app.cli import COMMANDS, main
from support import rooms
from support.videos import write_video
from support.virtual_room import heard_at


@pytest.fixture(scope="module")
def query(tmp_path_factory):
    path, recording = tmp_path_factory.mktemp("queries") / "a.wav", heard_at(23.4)
    soundfile.write(path, recording.samples, recording.rate)
    return path


def run(capsys, *arguments):
    status = main([str(argument) for argument in arguments])
    return status, *capsys.readouterr()


def test_locate_answers_every_file_in_order_and_fails_for_an_unreadable_one(capsys, trained_path, query, tmp_path):
    soundfile.write(tmp_path / "silence.wav", np.zeros(8000), 8000)
    (tmp_path / "text.wav").write_text("no sound")
    files = [tmp_path / "text.wav", query, tmp_path / "silence.wav", tmp_path / "missing.wav"]
    status, out, _ = run(capsys, "locate", trained_path, *files, "--json")
    answers = [json.loads(line) for line in out.splitlines()]
    assert status == 1
    assert [(a["file"], a["status"]) for a in answers] == list(
        zip(map(str, files), ["error", "ok", "unknown", "error"], strict=True)
    )
    found = answers[1]
    assert found["interval"]["azimuth_deg"][0] < 23.4 < found["interval"]["azimuth_deg"][1]
    assert found["diffusion"]["position"]["azimuth_deg"] == pytest.approx(23.4, abs=1)
    assert found["temperature_change_c"] == pytest.approx(0, abs=0.3)
    assert (answers[2]["position"], answers[2]["reason"]) == (None, "The recording is silent.")


def test_locate_takes_a_folder_and_says_what_is_amiss_in_it(capsys, trained_path, query, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/cut.wav").write_bytes(query.read_bytes()[:-1001])
    (tmp_path / "notes.txt").write_bytes(b"Monday")
    samples, rate = soundfile.read(query)
    soundfile.write(tmp_path / "huge.wav", samples * 1e29, rate, "FLOAT")
    soundfile.write(tmp_path / "loud.wav", samples / np.abs(samples).max() * 2**31, rate, "FLOAT")
    status, out, error = run(capsys, "locate", trained_path, tmp_path, "--json")
    huge, loud, cut = map(json.loads, out.splitlines())
    assert (status, huge["status"], loud["remark"], cut["file"]) == (1, "error", None, str(tmp_path / "sub/cut.wav"))
    assert [answer["position"]["azimuth_deg"] for answer in (loud, cut)] == pytest.approx([23.4, 23.4], abs=0.5)
    assert "cut off" in cut["remark"]
    assert "notes.txt" in error


def test_locate_joins_a_file_for_each_microphone(capsys, trained_path, query, tmp_path):
    samples, rate = soundfile.read(query)
    soundfile.write(tmp_path / "a_mic1.wav", 0 * samples, rate)
    soundfile.write(tmp_path / "a_mic2.wav", samples, rate)
    out = run(capsys, "locate", trained_path, tmp_path, "--join", "mic1,mic2", "--channels", "2")[1]
    assert out.startswith(f"{tmp_path / 'a_mic1.wav'} + {tmp_path / 'a_mic2.wav'}: azimuth 23.")


def test_locate_and_info_work_in_words_while_the_project_is_open(capsys, project_copy, query):
    assert "a.wav: azimuth 23." in run(capsys, "locate", project_copy.path, query)[1]
    project_copy.annotate([1], "red \x1b[31m")
    out = run(capsys, "info", project_copy.path, "--takes")[1]
    assert all(words in out for words in ("62 at 31 positions", "from 10° to 40°", "Held-out error", "red ?[31m"))
    assert "is open already" in run(capsys, "train", project_copy.path)[2]


def test_a_stale_model_is_refused_until_training(capsys, project_copy, query):
    project_copy.exclude([5])
    project_copy.close()
    path = project_copy.path
    described = json.loads(run(capsys, "info", path, "--json")[1])
    assert (described["axes"], described["model"]) == (["azimuth_deg"], "stale")
    assert described["takes"][32].items() >= {"id": 33, "position": {"azimuth_deg": 11}, "pass": 2}.items()
    status, out, error = run(capsys, "locate", path, query, "--json")
    assert (status, out, "out of date" in error) == (1, "", True)
    trained = json.loads(run(capsys, "train", path, "--json", "--epsilon", "2.5")[1])
    assert (trained["epsilon"], trained["eigenvalues"][0]) == (2.5, pytest.approx(1))
    assert 0 < trained["held_out_rmse"] < 0.4
    assert run(capsys, "locate", path, query)[0] == 0


def test_a_missing_project_is_named(capsys, tmp_path):
    assert run(capsys, "info", tmp_path / "no.h5")[::2] == (
        1,
        f"solomic: There is no project at {tmp_path / 'no.h5'}. Check the name, or create it first.\n",
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(capsys, command):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: solomic {command}")


def test_analysis_needs_neither_qt_nor_portaudio(project_copy, query):
    project_copy.close()
    manifest = query.with_name("takes.csv")
    manifest.write_text("file,azimuth_deg\na.wav,23.4\n")
    script = (
        "import sys\n"
        "sys.modules.update(dict.fromkeys(['PySide6', 'sounddevice', 'pyqtgraph', 'scipy.signal']))\n"
        "from solomic_app.cli import main\n"
        "project, manifest, query = sys.argv[1:]\n"
        "steps = ['import', project + '.h5', manifest], ['train', project], ['locate', project, query]\n"
        "steps += (['info', project],)\n"
        "sys.exit(any(map(main, steps)))"
    )
    subprocess.run([sys.executable, "-c", script, project_copy.path, manifest, query], check=True)


def test_train_says_when_the_step_is_too_coarse_for_the_diffusion_map(capsys, tmp_path):
    rng = np.random.default_rng(1)
    with Calibration.create(tmp_path / "coarse.h5", axes="azimuth_deg") as coarse:
        for angle in range(0, 360, 60):
            coarse.add(rooms.heard(rooms.on_arm(angle), rng, 1), angle)
    assert "The diffusion map is only a guess" in run(capsys, "train", tmp_path / "coarse.h5")[1]


def test_train_leads_with_the_verdict_names_a_broken_graph_and_returns_to_a_run(capsys, project_copy):
    project_copy.relabel({6: 33})
    project_copy.close()
    quick = ("--band", "100:2000", "--references", "takes", "--features", "spectrum")
    _, out, _ = run(capsys, "train", project_copy.path, *quick, "--epsilon", "0.002")
    assert out.splitlines()[1].startswith(("Coarse. Take 6 is labelled 33°", "Not usable. Take 6 is labelled 33°"))
    assert "fallen apart" in out and "the gap comes" not in out and "finer step" not in out and "--correct" in out

    info = json.loads(run(capsys, "info", project_copy.path, "--json")[1])
    assert (info["training"]["cause"], info["training"]["graph_connected"]) == ("wrong_labels", False)
    assert [(one["run"], one["settings"]["epsilon"]) for one in info["runs"]] == [(1, None), (2, 0.002)]
    again = json.loads(run(capsys, "train", project_copy.path, "--run", 1, "--json")[1])
    assert again["graph_connected"] and again["band_hz"] != [100, 2000]
    assert "There is no run 9" in run(capsys, "train", project_copy.path, "--run", 9)[2]


def test_a_model_that_is_not_usable_gets_its_cause_and_no_more(capsys, stuck_path, tmp_path):
    _, out, _ = run(capsys, "train", shutil.copy(stuck_path, tmp_path))
    assert out.splitlines()[1].startswith("Not usable. The positions all sound alike")
    assert "Eigenvalues" not in out and "solomic" not in out


def test_locate_follows_a_video_s_clock_on_the_chosen_track(capsys, trained_path, tmp_path):
    room = [(time, heard_at(angle, 2).samples[:, 0]) for time, angle in ((1, 15), (6, 32.5))]
    video = write_video(tmp_path / "walk.mkv", 9, [(0, np.zeros(16_000))], room)
    out = run(capsys, "locate", trained_path, video, "--turns", tmp_path / "a.csv", "--audio-track", 2, "--json")[1]
    found = [(turn["start_s"], turn["end_s"], turn["position"]["azimuth_deg"]) for turn in json.loads(out)["turns"]]
    np.testing.assert_allclose(found, [(1, 3, 15), (6, 8, 32.5)], atol=0.2)
    out = run(capsys, "listen", trained_path, "--file", video, "--audio-track", 2, "--play", "--json")[1]
    assert {int(one["time"]) for one in map(json.loads, out.splitlines()) if one["position"]} >= {2, 7}


def test_locate_writes_turns_that_evaluate_reads_again(capsys, trained_path, tmp_path):
    parts = [heard_at(15, 3).samples, np.zeros((48_000, 1)), heard_at(32.5, 2).samples]
    soundfile.write(walk := tmp_path / "walk.wav", np.concatenate(parts), 16_000)
    status, out, _ = run(capsys, "locate", trained_path, walk, "--turns", tmp_path / "turns.txt", "--json")
    answer = json.loads(out)
    found = [(turn["start_s"], turn["end_s"], turn["position"]["azimuth_deg"]) for turn in answer["turns"]]
    assert (status, answer["position"]["azimuth_deg"]) == (0, pytest.approx(15, abs=0.2))
    np.testing.assert_allclose(found, [(0, 3, 15), (6, 8, 32.5)], atol=0.3)
    tested = json.loads(run(capsys, "evaluate", trained_path, tmp_path / "turns.txt", "--json")[1])
    assert (tested["recordings"], tested["rmse"] < 0.2) == (2, True)
    for name, words in (("turns.txt", "exists already"), ("turns.doc", "is not known"), ("no/turns.csv", "no folder")):
        assert words in run(capsys, "locate", trained_path, walk, "--turns", tmp_path / name)[2]
