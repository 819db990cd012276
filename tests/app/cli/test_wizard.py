import os
import subprocess
import sys

import pytest

from solomic_app.cli import main

_CLOSE_WHEN_RECORDING_IS_SHOWN = """
from solomic_app.cli.wizard import open_wizard
from solomic_app.gui.pages.record.page import RecordPage
from PySide6.QtCore import QTimer

def refresh(page):
    if page.session.calibration:
        print(page.session.project.path)
        QTimer.singleShot(0, page.window().close)

RecordPage.refresh = refresh
raise SystemExit(open_wizard(None, demo=True))
"""


@pytest.fixture
def no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    ("word", "message"),
    [("trian", "Did you mean `solomic train`?"), ("xyzzy", "--help"), ("absent.h5", "There is no project")],
)
def test_a_mistyped_word_opens_no_window(capsys, word, message):
    assert main([word]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_is_a_sentence(capsys, no_display):
    assert main([]) == 1
    assert "no display" in capsys.readouterr().err


def test_a_missing_library_is_a_sentence(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "solomic_app.gui.application", None)
    assert main([]) == 1
    assert "Qt cannot be loaded" in capsys.readouterr().err


def test_a_platform_that_qt_cannot_start_is_a_sentence_and_no_abort(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "absent")
    ended = python("from solomic_app.cli import main; main([])")
    assert ended.returncode == 1
    assert ended.stderr.startswith("solomic: The window cannot be opened")


def test_the_demo_opens_on_recording_and_leaves_nothing_behind():
    ended = python(_CLOSE_WHEN_RECORDING_IS_SHOWN)
    assert ended.returncode == 0, ended.stderr
    assert not os.path.lexists(ended.stdout.splitlines()[0])
