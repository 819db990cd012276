import io
import json
import sys

import pytest

from solomic import Calibration
from solomic_app.cli import main
from support.lab_files import write_manifest, write_noises


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def type_in(monkeypatch):
    def type_in(*lines):
        monkeypatch.setattr(sys, "stdin", Terminal("".join(f"{line}\n" for line in lines)))
        monkeypatch.setattr(sys, "stderr", Terminal())
        return sys.stderr

    return type_in


def stored(project):
    with Calibration.open(project, read_only=True) as calibration:
        return calibration.takes


def test_importing_creates_the_project_and_doubles_nothing(run, tmp_path):
    write_noises(tmp_path, "a.wav", "b.wav", channels=3)
    project, manifest = tmp_path / "room.h5", write_manifest(tmp_path, "file,a,b\na.wav,1,2\nb.wav,3,4\n")
    status, out, _ = run("import", project, manifest, "--axes", "b,a", "--channels", "2", "--json")
    assert (status, json.loads(out)["added"], json.loads(out)["axes"]) == (0, 2, ["b", "a"])
    assert "left out 2 that it had already" in run("import", project, manifest, "--channels", "2")[1]
    assert [(take.position, take.channels) for take in stored(project)] == [((2, 1), 1), ((4, 3), 1)]

    status, _, err = run("import", project, write_manifest(tmp_path, "file,a,b\na.wav,1,9\n"), "--channels", "2")
    assert status == 1
    assert "the same recording as take 1" in err


def test_a_failed_import_adds_nothing_and_leaves_no_project(run, tmp_path):
    write_noises(tmp_path, "a.wav", "b.wav")
    write_noises(tmp_path, "short.wav", seconds=0.1)
    project, manifest = tmp_path / "room.h5", write_manifest(tmp_path, "file,azimuth_deg\nb.wav,1\nshort.wav,2\n")
    before = set(tmp_path.iterdir())
    status, _, err = run("import", project, manifest)
    assert status == 1
    assert "short.wav: The recording is too short" in err
    assert set(tmp_path.iterdir()) == before

    run("import", project, tmp_path / "a.wav", "--others", "unlabelled")
    assert run("import", project, manifest)[0] == 1
    assert [take.source for take in stored(project)] == ["a.wav"]


def test_a_preview_stores_nothing(run, tmp_path):
    folder = write_noises(tmp_path / "lab", "hor 15 take2.wav")
    assert "hor 15 take2.wav  15°, pass 2" in run("import", tmp_path / "room.h5", folder, "--preview")[1]
    preview = json.loads(run("import", tmp_path / "room.h5", folder, "--preview", "--json")[1])
    assert preview["takes"][0]["position"] == {"azimuth_deg": 15}
    assert not (tmp_path / "room.h5").exists()


def test_without_a_terminal_a_question_names_the_option_that_settles_it(run, tmp_path):
    folder, project = write_noises(tmp_path / "lab", "spk_deg-10.wav", "spk_deg-30.wav"), tmp_path / "room.h5"
    status, _, err = run("import", project, folder)
    assert status == 1
    assert "--hyphen=separator  a separator: the azimuth is 30" in err
    assert run("import", project, folder, "--hyphen=separator")[0] == 0
    assert [take.position for take in stored(project)] == [(10,), (30,)]


def test_on_a_terminal_it_is_asked_and_the_preview_is_confirmed(run, type_in, tmp_path):
    folder, project = write_noises(tmp_path / "lab", "spk_deg-10.wav", "spk_deg-30.wav"), tmp_path / "room.h5"
    type_in("2", "n")
    assert run("import", project, folder)[0] == 130
    assert not project.exists()
    asked = type_in("7", "1", "y")
    assert run("import", project, folder)[0] == 0
    assert "a hyphen could be a minus" in asked.getvalue()
    assert [take.position for take in stored(project)] == [(-10,), (-30,)]


def test_export_asks_before_it_writes_anything(run, type_in, trained_path, tmp_path):
    table, takes = tmp_path / "embedding.csv", tmp_path / "takes"
    table.write_text("mine")
    arguments = ["export", trained_path, "--takes", takes, "--embedding", table]
    status, _, err = run(*arguments)
    assert (status, "--overwrite" in err) == (1, True)
    type_in("")
    assert run(*arguments)[0] == 130
    assert (table.read_text(), takes.exists()) == ("mine", False)
    type_in("y")
    assert json.loads(run(*arguments, "--json")[1]) == {"embedding": str(table), "takes": str(takes / "takes.csv")}
    assert table.read_text().startswith("take,")
    assert run("import", tmp_path / "again.h5", takes)[0] == 0
    assert stored(tmp_path / "again.h5") == stored(trained_path)


def test_export_needs_to_be_told_what(run, trained_path):
    assert "Say what to export" in run("export", trained_path)[2]
