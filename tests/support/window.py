"""Using the window as a person would."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from solomic import Plan
from solomic_app.gui.project_actions import create_project
from support.virtual_room import AZIMUTH, quick_rig

PATIENCE_MS = 60_000


def click(button):
    assert button.isVisible() and button.isEnabled()
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def tone(notice):
    """Whether a message that is showing is "good", "info", "warning" or "bad"."""
    return notice.property("tone") if notice.text() else None


def type_in(entry, text):
    """Replace an entry's text, and press Enter."""
    entry.setFocus()
    entry.selectAll()
    QTest.keyClicks(entry, text)
    QTest.keyClick(entry, Qt.Key.Key_Return)


def press(window, key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(window.windowHandle(), key, modifier)


def answer_file_dialogs(monkeypatch, path):
    for name in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_, **__: (str(path), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: ([str(path)], ""))


def until(qtbot, condition):
    qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)


def settle(qtbot, session):
    until(qtbot, lambda: not session.jobs.running)


def open_planned(session, folder, ranges=((10, 13, 1),), passes=1, space=AZIMUTH):
    """A new project with a short plan, in a quick virtual room."""
    session.adopt(create_project(folder / "planned.h5", space, Plan.grid(space, ranges, passes, seconds=1)))
    session.equipment.choose(session.equipment.preferences, quick_rig(space))
    return session.open_calibration
