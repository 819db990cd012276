import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from solomic import Calibration, description
from solomic.results.findings import Finding
from solomic.validation.findings import Mislabel, Mistake
from solomic_app.gui.exchange.description_dialog import DescriptionDialog
from solomic_app.gui.label_audit import LabelAudit
from solomic_app.gui.steps import POSITION_STEPS, Step
from support.plots import show_page
from support.window import answer_file_dialogs, click, press, settle, until

Button = QMessageBox.StandardButton


def test_back_and_next_stay_on_a_full_hd_screen_at_double_scale(qtbot, window, project_copy, monkeypatch):
    show_page(qtbot, window, monkeypatch, project_copy, Step.TRAIN)
    window.resize(944, 460)
    doubts = [
        Finding(Mislabel(Mistake.WRONG_POSITION, (number,), (10.0,), ((20.0,),)), project_copy.space)
        for number in (1, 2)
    ]
    monkeypatch.setattr(LabelAudit, "findings", doubts)
    for step in POSITION_STEPS:
        window.show_step(step)
        page = window.page(step)
        until(qtbot, lambda page=page: page.height() >= page.minimumSizeHint().height())
        assert window.size().toTuple() == (944, 460) and window.minimumSizeHint().height() < 460
        turn = window.next if window.next.isVisible() else window.back
        assert window.rect().contains(QRect(turn.mapTo(window, QPoint()), turn.size()))


@pytest.mark.parametrize(
    ("answer", "closed", "saved"),
    [(Button.Cancel, False, False), (Button.Discard, True, False), (Button.Save, True, True)],
)
def test_a_new_project_asks_before_it_discards_a_virtual_one(
    session, window, project_copy, tmp_path, monkeypatch, answer, closed, saved
):
    session.adopt(project_copy, temporary=True)
    monkeypatch.setattr(QMessageBox, "question", lambda *_: answer)
    answer_file_dialogs(monkeypatch, tmp_path / "kept.h5")
    press(window, Qt.Key.Key_N, Qt.KeyboardModifier.ControlModifier)
    assert (session.calibration is None, (tmp_path / "kept.h5").exists()) == (closed, saved)
    if saved:
        with Calibration.open(tmp_path / "kept.h5") as kept:
            assert kept.status.model == "current" and len(kept.takes) == 62


def test_a_virtual_project_that_could_not_be_saved_stays_open(session, window, project_copy, tmp_path, monkeypatch):
    session.adopt(project_copy, temporary=True)
    monkeypatch.setattr(QMessageBox, "question", lambda *_: Button.Save)
    answer_file_dialogs(monkeypatch, tmp_path / "gone" / "kept.h5")
    assert not session.adopt(None) and "cannot be written" in window.banner.text()
    monkeypatch.setattr(QMessageBox, "question", lambda *_: Button.Cancel)
    QApplication.sendEvent(window.windowHandle(), QCloseEvent())  # as the window manager does
    assert window.isVisible() and session.calibration is project_copy


def test_the_calibration_is_described_on_the_project_page(qtbot, session, window, project_copy):
    session.adopt(project_copy)
    window.show_step(Step.PROJECT)
    click(window.page(Step.PROJECT).describe)
    dialog = window.findChild(DescriptionDialog)
    dialog.entries["operator"].setPlainText("A. Tester")
    click(dialog.save)
    settle(qtbot, session)
    assert description(project_copy) == {"room": "", "operator": "A. Tester", "equipment": ""}
