from PySide6.QtCore import Qt

from solomic_app.gui.steps import Step
from support.window import open_planned, press, settle, until


def test_space_starts_a_pass_by_hand_and_then_marks_it(qtbot, session, window, tmp_path):
    open_planned(session, tmp_path)
    window.show_step(Step.RECORD)
    page, rig = window.page(Step.RECORD), session.equipment.virtual
    panel, rig.paced = page.panel, True
    panel.stepping.mode.choose("key")
    panel.stepping.moving.click()
    panel.stepping.pass_seconds.setValue(5)
    assert (panel.phase.text(), panel.position.text()) == ("Start from", "10°")
    panel.stepping.marks.setValue(3)
    press(window, Qt.Key.Key_Space)
    until(qtbot, lambda: panel.position.text() == "13°")
    assert panel.record.text() == "Mark  (Space)" and "Press Space" in panel.phase.text()
    until(qtbot, rig.movement.arrived)
    press(window, Qt.Key.Key_Space)
    settle(qtbot, session)
    assert panel.recorder.next_stop is None
    assert [cell.state for cell in page.map.cells.values()] == ["recorded"] * 4
