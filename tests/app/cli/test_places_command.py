import json
import re

import pytest
import soundfile

from solomic.data.take import Labels
from solomic.simulation.living_room import GUEST, RATE, TEACHER, talk
from solomic_app.cli import main


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        printed = capsys.readouterr()
        return json.loads(printed.out.splitlines()[-1]) if "--json" in arguments else printed.out + printed.err

    return run


def test_from_an_empty_room_to_a_name(run, tmp_path):
    home, query = tmp_path / "home.h5", tmp_path / "query.wav"
    assert "no “bed”" in run("record", home, "--virtual", "--place", "bed", status=1) and not home.exists()
    said = run("record", home, "--virtual", "--place", "sofa", "door", "--seconds", 8, "--delay", 0)
    assert "8 s of sound, 37 s more needed" in said and "2 places" in said
    assert "--place" in run("record", home, "--virtual", status=1)
    assert "for positions" in run("record", home, "--virtual", "--plan", "0:9:1", status=1)
    assert run("train", home, "--json")["places"] == ["sofa", "door"]
    soundfile.write(query, talk("door", 1, GUEST, 0).samples, RATE)
    assert run("locate", home, query, "--json")["position"] is None


def test_a_wrong_name_is_asked_about_once_and_then_reported_as_corrected(run, capsys, places_copy):
    places_copy.project.store(talk("sofa", 20, TEACHER, 5), Labels(position=None, place="door"), places_copy.simulation)
    places_copy.train()
    places_copy.close()
    assert run("check", places_copy.path, status=1).count("Move it?") == 1
    main(["check", str(places_copy.path), "--correct"])
    said = capsys.readouterr().out
    assert "sounds like “sofa”. Corrected." in said and "Move it?" not in said


def test_every_command_knows_the_places(run, places_copy, tmp_path):
    places_copy.close()
    home, query = places_copy.path, tmp_path / "query.wav"
    soundfile.write(query, talk("door", 3, GUEST, 7).samples, RATE)
    assert "with --merge" in run("places", home, "--rename", "door", "sofa", status=1)
    assert "Place: Tür" in run("places", home, "--rename", "door", "Tür")
    assert ": Tür (" in run("locate", home, query)
    assert run("train", home, "--json")["held_out_right"] > 0.6
    last = run("listen", home, "--file", query, "--json")
    assert (last["place"], last["sounding"], last["rejection"]) == ("Tür", ["Tür"], None)
    assert run("info", home, "--json")["takes"][-1]["place"] == "Tür"
    assert "5 places" in run("info", home, "--takes") and "told apart well" in run("check", home)
    run("export", home, "--embedding", tmp_path / "psi.csv", "--features", tmp_path / "features.mat")
    assert (tmp_path / "psi.csv").read_text("utf-8-sig").splitlines()[-1].startswith("5,1,1,Tür,")
    assert len(run("places", home, "--remove", "desk", "--json")["places"]) == 4
    assert run("places", home, "--restore", "desk", "--json")["model"] == "current"
    assert run("places", home, "--merge", "desk", "table", "--json")["places"][2]["takes"] == [3, 4]


def test_another_person_is_tried_and_nothing_is_kept(run, places_copy, capsys):
    places_copy.close()
    main(["check", str(places_copy.path), "--other-person", "--virtual", "--json"])
    tried = json.loads(capsys.readouterr().out)
    asked, right, wrong, unknown = map(int, re.findall(r"\d+", tried["verdict"]))
    assert len(tried["places"]) == 3 and asked == right + wrong + unknown and right > asked / 2
    assert not run("info", places_copy.path, "--json")["morning_checks"]
