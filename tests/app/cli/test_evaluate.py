import json
import subprocess
from shutil import which

import pytest

from solomic_app.cli import main
from support.virtual_room import labelled_files


@pytest.fixture
def evaluate(two_microphones_path, tmp_path, capsys):
    manifest = labelled_files(tmp_path / "test", [22.4, 26.7, 120], seed=90)

    def run(*arguments):
        return main(["evaluate", str(two_microphones_path), str(manifest), *map(str, arguments)]), *capsys.readouterr()

    return run


def test_one_object_and_every_export(qapp, evaluate, tmp_path):
    table, figure, report = (tmp_path / name for name in ("out.csv", "out.svg", "out.pdf"))
    status, out, _ = evaluate("--json", "--csv", table, "--figure", figure, "--report", report)
    result = json.loads(out)
    assert status == 0 and result["answered"] == pytest.approx(2 / 3) and result["rmse"] < 0.3
    assert result["worst"][-1]["file"] == "2.wav" and len(table.read_text("utf-8-sig").splitlines()) == 4
    assert "true azimuth" in figure.read_text("utf-8")
    if which("pdftotext"):
        text = " ".join(subprocess.check_output(["pdftotext", report, "-"], text=True, encoding="utf-8").split())
        assert "3 recordings from test.csv" in text and "At 120°, unknown" in text
        assert "4 takes; imported from friday.csv" in text and "Batch 2 disagrees with batch 1" in text


def test_an_unreadable_file_is_named_and_the_manifest_is_never_overwritten(evaluate, tmp_path):
    (tmp_path / "test" / "1.wav").write_bytes(b"no sound")
    status, out, _ = evaluate()
    assert status == 1 and "Answered: 50%" in out and "1.wav: At 26.7°, error" in out
    assert "named twice" in evaluate("--csv", tmp_path / "test" / "test.csv", "--overwrite")[2]
