import json
from dataclasses import replace

import numpy as np
import soundfile

from solomic import Calibration
from solomic.simulation.examples import EXAMPLES
from solomic.simulation.meeting import Meeting
from solomic_app.cli import main
from support.meetings import RATE, Table


def test_from_a_recording_to_places_that_grow_and_forget(tmp_path, monkeypatch, capsys):
    def run(*arguments):
        assert main(arguments) == 0
        printed = capsys.readouterr().out
        return json.loads(printed.splitlines()[-1]) if "--json" in arguments else printed

    monkeypatch.chdir(tmp_path)
    table = Table(seed=1)
    soundfile.write("talk.wav", table.meeting([0, 1, 2] * 3)[0].samples, RATE)
    found = run("discover", "room.h5", "talk.wav", "--json", "--turns", "talk.txt")
    assert [(place["name"], place["new"]) for place in found["places"]] == [("1", True), ("2", True), ("3", True)]
    assert [turn["place"] for turn in found["turns"]] == list("123" * 3)
    assert found["turns"][0].keys() == {"file", "start_s", "end_s", "place"} and found["turns"][0]["file"] == "talk.wav"
    assert len((tmp_path / "talk.txt").read_text().splitlines()) == 9
    again = run("discover", "room.h5", "talk.wav")
    assert "3 places" in again and "not a person" in again and "--anew" in again
    assert len(run("discover", "room.h5", "talk.wav", "--places", "1-2", "--json")["places"]) == 2
    assert "with audio" in run("discover", "room.h5", "talk.wav", "--anew", "--keep-audio")

    assert [one["files"] for one in run("info", "room.h5", "--json")["recordings"]] == [["talk.wav"]]
    assert "Recording 1: talk.wav" in run("info", "room.h5")

    soundfile.write("day.wav", table.talk(1, 8).samples, RATE)
    run("listen", "room.h5", "--file", "day.wav", "--learn", "--changes")
    assert [place["learned_seconds"] > 0 for place in run("places", "room.h5", "--json")["places"]] == [0, 1, 0]
    assert "learned" not in run("places", "room.h5", "--forget")
    assert main(["places", "room.h5", "--name-spot", "1", "hall"]) == 1
    assert "No spot 1 is offered" in capsys.readouterr().err


def test_a_refusal_leaves_no_project(tmp_path, capsys):
    soundfile.write(tmp_path / "silence.wav", np.zeros(10 * RATE), RATE)
    assert main(["discover", str(tmp_path / "room.h5"), str(tmp_path / "silence.wav")]) == 1
    assert "too little talk" in capsys.readouterr().err
    assert not (tmp_path / "room.h5").exists()


def test_the_example_and_the_demo_find_seats(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(EXAMPLES, "meeting", replace(EXAMPLES["meeting"], experiment=Meeting(40)))
    (tmp_path / "m.wav").write_text("mine")
    assert main(["example", "meeting", str(tmp_path / "m.h5")]) == 0
    with Calibration.open(tmp_path / "m.h5") as project:
        assert project.discovery.files[0].name == "m-2.wav" and (tmp_path / "m.wav").read_text() == "mine"
    assert main(["demo", "--meeting", "--terminal", "--seed", "1", "--output", str(tmp_path)]) == 0
    assert "at place 1" in capsys.readouterr().out
    assert (tmp_path / "solomic-demo" / "timeline.png").exists()
