"""Ctrl+C and the machine's refusals end a command with a sentence."""

import os
import signal
import subprocess
import sys
import time

import pytest

from solomic import Calibration
from solomic_app.cli import info, main


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


def while_an_object_is_freed():
    class Freed:
        def __del__(self):
            press_ctrl_c()

    Freed()


def in_a_library_that_raises_its_own_error():
    try:
        press_ctrl_c()
    except KeyboardInterrupt:
        raise RuntimeError from None


@pytest.mark.parametrize("moment", [press_ctrl_c, while_an_object_is_freed, in_a_library_that_raises_its_own_error])
def test_ctrl_c_stops_a_command_and_a_second_lets_it_clean_up(monkeypatch, capsys, moment):
    def run(options):
        try:
            moment()
            time.sleep(20)
            steps.append("went on")
        finally:
            press_ctrl_c()
            steps.append("cleaned up")

    steps = []
    monkeypatch.setattr(info, "run", run)
    assert (main(["info", "room.h5"]), capsys.readouterr().err, steps) == (130, "Stopped.\n", ["cleaned up"])
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_so_it_does_while_numpy_is_being_imported(trained_path):
    code = (
        "import signal, sys\n"
        "def press(event, about):\n"
        "    if event == 'import' and about[0] == 'numpy.linalg': signal.raise_signal(signal.SIGINT)\n"
        "sys.addaudithook(press)\n"
        "from solomic_app.cli import main\n"
        "sys.exit(main())\n"
    )
    ended = subprocess.run([sys.executable, "-c", code, "info", trained_path], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (130, "Stopped.\n")


def test_too_little_memory_is_a_sentence(monkeypatch, capsys):
    monkeypatch.setattr(info, "run", lambda options: bytearray(2**60))
    assert main(["info", "room.h5"]) == 1
    assert "too little memory" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
@pytest.mark.parametrize(
    "line",
    ["info LOOP", "train LOOP", "LOOP", "import LOOP/a.h5 LOOP", "export ROOM --copy LOOP/a.h5", "locate ROOM LOOP"],
)
def test_a_link_to_itself_is_a_sentence(trained_path, tmp_path, capsys, line):
    loop = tmp_path / "loop"
    loop.symlink_to(loop)
    assert main([word.replace("LOOP", str(loop)).replace("ROOM", str(trained_path)) for word in line.split()]) == 1
    assert "loop" in "".join(capsys.readouterr())


def test_a_copy_is_exported_while_the_project_is_open(project_copy, tmp_path):
    assert main(["export", str(project_copy.path), "--copy", str(tmp_path / "backup.h5")]) == 0
    with Calibration.open(tmp_path / "backup.h5") as copy:
        assert copy.status.contents == project_copy.status.contents
        assert copy.locate(copy.audio(copy.project.take(3))) == project_copy.locate(
            project_copy.audio(copy.project.take(3))
        )


def test_pyqtgraph_draws_with_pyside_whatever_the_environment_says():
    code = "import solomic_app.gui, pyqtgraph.Qt; print(pyqtgraph.Qt.QT_LIB)"
    ended = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"PYQTGRAPH_QT_LIB": "PyQt5"}, capture_output=True, text=True
    )
    assert ended.stdout.strip() == "PySide6"
