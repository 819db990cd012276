"""Work in a temporary project is never lost without a question."""

import time

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from solomic import Calibration, Plan
from solomic_app.gui import memory, project_actions
from solomic_app.gui.steps import Step
from support.window import answer_file_dialogs, press, settle, until

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def kept(tmp_path, monkeypatch):
    """The file that the user names when asked."""
    answer_file_dialogs(monkeypatch, tmp_path / "kept.h5")
    return tmp_path / "kept.h5"


def slowly_exclude_a_take(calibration):
    time.sleep(0.3)
    calibration.exclude([1])


@pytest.mark.parametrize("keys", [CONTROL, CONTROL | SHIFT], ids=["save", "save a copy"])
def test_after_saving_the_work_goes_on_in_the_saved_file(qtbot, session, window, project_copy, kept, keys):
    session.adopt(project_copy, temporary=True)
    window.show_step(Step.RECORD)
    session.edit(slowly_exclude_a_take)
    press(window, Qt.Key.Key_S, keys)
    assert (session.project.path, session.temporary, window.step) == (kept, False, Step.RECORD)
    assert memory.recent_projects() == [kept] and window.windowTitle().startswith("kept.h5 –")
    session.edit(lambda calibration: calibration.exclude([2]))
    window.close()
    with Calibration.open(kept) as saved:
        assert [take.id for take in saved.takes if take.excluded] == [1, 2]


def test_saving_waits_for_the_training(qtbot, session, window, places_copy, kept):
    places_copy.exclude([1])
    session.adopt(places_copy, temporary=True)
    assert session.training
    press(window, Qt.Key.Key_S, CONTROL)
    until(qtbot, lambda: not session.temporary)
    assert session.status.model == "current" and session.project.path == kept


def test_listening_goes_on_after_saving(qtbot, session, window, project_copy, kept):
    session.adopt(project_copy, temporary=True)
    session.listening_requested.emit()
    until(qtbot, lambda: session.listening.reading)
    press(window, Qt.Key.Key_S, CONTROL)
    until(qtbot, lambda: session.listening.reading)
    assert session.project.path == kept and session.listening.is_on


def test_any_other_project_is_saved_already(qtbot, session, window, project_copy, kept):
    session.adopt(project_copy)
    press(window, Qt.Key.Key_S, CONTROL)
    settle(qtbot, session)
    assert session.calibration is project_copy and not kept.exists()
    assert str(project_copy.path) in window.banner.text()


def test_an_edited_plan_is_worth_the_question(qtbot, session, window, kept, monkeypatch):
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Save)
    project_actions.open_demo(session)
    assert session.adopt(None) and not kept.exists()
    project_actions.open_demo(session)
    plan = Plan.grid(session.project.space, [(10, 14, 2)], 1, 1)
    session.edit(lambda calibration: calibration.set_plan(plan))
    assert session.adopt(None)
    with Calibration.open(kept) as saved:
        assert saved.plan == plan
