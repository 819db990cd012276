import json
import shutil
import subprocess

import pytest

from solomic import Calibration, InputError, describe, description
from solomic_app.cli import main


def test_a_description_reaches_info_and_the_report_and_keeps_the_model(qapp, trained_path, tmp_path, capsys):
    path = str(shutil.copy(trained_path, tmp_path))
    assert main(["describe", path, "--room", "Lab <2>\nwith a door", "--operator", "Zoë", "--equipment", "old"]) == 0
    assert main(["describe", path, "--equipment", ""]) == 0
    assert capsys.readouterr().out.endswith("Room: Lab <2> with a door\nOperator: Zoë\n")
    assert main(["info", path, "--json"]) == 0
    info = json.loads(capsys.readouterr().out)
    assert info["description"] == {"room": "Lab <2>\nwith a door", "operator": "Zoë", "equipment": ""}
    assert info["model"] == "current"

    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    assert main(["report", path, str(tmp_path / "report.pdf")]) == 0
    text = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], encoding="utf-8")
    assert "Lab <2>" in text and "Zoë" in text and "Virtual microphone" in text


def test_a_text_past_the_limit_changes_nothing(tmp_path):
    with Calibration.create(tmp_path / "room.h5") as calibration:
        with pytest.raises(InputError, match="Keep it to 10,000"):
            describe(calibration, operator="me", room="x" * 10_001)
        assert not any(description(calibration).values())
