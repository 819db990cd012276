import os
import re
import subprocess
import sys
from shutil import which

import pytest
from PySide6.QtGui import QImage

from solomic_app.cli import demo, main
from support.plots import colourful, pixels


def without_display(*arguments, folder):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-c", "import sys; from solomic_app.cli import main; sys.exit(main())", *arguments]
    return subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True, timeout=300)


def test_the_report_needs_no_display_and_says_what_a_supervisor_asks(project_copy, tmp_path):
    project_copy.exclude([5], "a <b>door</b> slammed")
    project_copy.annotate([9], "x" * 5000)
    project_copy.relabel({14: 35})
    model = project_copy.train()
    ran = without_display("report", str(project_copy.path), "report.pdf", folder=tmp_path)
    assert ran.returncode == 0, ran.stderr
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")

    if not which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    text = " ".join(subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], text=True).split())
    for expected in (
        model.space.format_distance(model.validation.rmse),
        "How the error was measured",
        "Virtual microphone",
        "61 takes at 31 positions",
        "a <b>door</b> slammed",
        "Take 14 is labelled 35°",
        "Eigenvalues",
        "Embedding",
        f"{model.diffusion.epsilon:.3g} (tuned)",
    ):
        assert expected in text


def test_the_report_overwrites_nothing_unasked(qapp, trained_path, tmp_path, capsys):
    path = tmp_path / "report.pdf"
    path.write_text("mine")
    assert main(["report", str(trained_path), str(path)]) == 1
    assert "--overwrite" in capsys.readouterr().err and path.read_text() == "mine"
    assert main(["report", str(trained_path), str(trained_path), "--overwrite"]) == 1
    assert "does not end in .pdf" in capsys.readouterr().err
    assert main(["report", str(trained_path), str(path), "--overwrite"]) == 0
    assert path.read_bytes().startswith(b"%PDF")


def test_a_stale_model_gets_no_report(project_copy, tmp_path, capsys):
    project_copy.exclude([1])
    assert main(["report", str(project_copy.path), str(tmp_path / "report.pdf")]) == 1
    assert "out of date" in capsys.readouterr().err and not (tmp_path / "report.pdf").exists()


def test_the_demo_runs_in_the_terminal_without_a_display(tmp_path):
    (tmp_path / "solomic-demo").mkdir()
    ran = without_display("demo", "--seed", "1", *["--terminal"] * (sys.platform != "linux"), folder=tmp_path)
    assert ran.returncode == 0, ran.stderr
    pairs = re.findall(r"^ *([\d.]+)° +([\d.]+)°", ran.stdout, re.MULTILINE)
    assert len(pairs) == 6 and all(abs(float(true) - float(found)) < 0.5 for true, found in pairs)
    assert re.search(r"120\.00° +unknown", ran.stdout)
    pictures = list((tmp_path / "solomic-demo-2").iterdir())
    assert len(pictures) == 7 and all(colourful(pixels(QImage(path))[150:]) > 300 for path in pictures)


def test_a_command_has_letters_to_draw_with():
    code = (
        "from solomic_app.gui.plots.export import start_without_display\n"
        "from PySide6.QtGui import QFont, QFontMetrics\n"
        "start_without_display()\n"
        "width = QFontMetrics(QFont()).horizontalAdvance\n"
        "assert width('iiii') < width('WWWW')"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_demo_opens_the_window_on_a_display(monkeypatch):
    opened = []
    monkeypatch.setattr(demo, "has_display", lambda: True)
    monkeypatch.setattr(demo, "open_wizard", lambda project, demo, example: opened.append((project, demo)) or 0)
    assert main(["demo"]) == 0 and opened == [(None, True)]
