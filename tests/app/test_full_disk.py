"""A full temporary folder gives a message."""

import tempfile
from pathlib import Path

import pytest

from solomic import Estimate, InputError, ProjectError
from solomic.data.space import Space
from solomic.project.project import Project
from solomic_app.cli import main
from solomic_app.gui.pages.localize.log import AnswerLog

FULL = Path("/dev/full")


@pytest.fixture
def full(monkeypatch):
    if not FULL.exists():
        pytest.skip("needs /dev/full")
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: FULL.open("r+b"))


def test_listening_goes_on_and_only_its_export_fails(full):
    log = AnswerLog(Space.of("azimuth_deg"))
    for second in range(2_000):
        log.add(Estimate(time=second))
    assert log.track().answers[-1].time == 1_999
    with pytest.raises(InputError, match="TMPDIR"):
        log.rows()
    log.close()


def test_the_demo_does_not_wait_for_room(tmp_path, monkeypatch, capsys):
    def refuse(*_):
        raise ProjectError("The disk is full.")

    monkeypatch.setattr(Project, "store", refuse)
    assert main(["demo", "--terminal", "--output", str(tmp_path)]) == 1
    assert "TMPDIR" in capsys.readouterr().err


def test_the_demo_without_a_temporary_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    assert main(["demo", "--terminal", "--output", str(tmp_path)]) == 1
    assert "TMPDIR" in capsys.readouterr().err
