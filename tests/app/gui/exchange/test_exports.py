from PySide6.QtWidgets import QFileDialog, QMessageBox

from solomic import Calibration
from solomic_app.gui.exchange.exports import export_actions
from support.plots import save_as


def test_actions_follow_the_project(window, session, project_copy):
    actions = export_actions(session, window)
    assert not any(action.isEnabled() for action in actions)
    session.adopt(project_copy)
    assert all(action.isEnabled() for action in actions)
    project_copy.exclude([1])
    session.refresh()
    assert [action.isEnabled() for action in actions] == [True, False, False, True]


def test_a_copy_of_the_open_project_is_saved(qtbot, window, session, project_copy, tmp_path, monkeypatch):
    assert not window.menus.save_copy.isEnabled()
    session.adopt(project_copy)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "backup"), ""))
    window.menus.save_copy.trigger()
    qtbot.waitUntil(lambda: not session.jobs.running, timeout=30_000)
    with Calibration.open(tmp_path / "backup.h5") as copy:
        assert copy.status.contents == session.project.status.contents


def test_a_file_is_overwritten_only_after_asking(qtbot, window, session, project_copy, tmp_path, monkeypatch):
    def press(text):
        return lambda box: next(button for button in box.buttons() if text in button.text()).click()

    session.adopt(project_copy)
    takes, _, embedding, _ = export_actions(session, window)
    save_as(monkeypatch, tmp_path / "takes.csv")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    (tmp_path / "takes.csv").write_text("mine")
    for action, pressed, begins in [
        (embedding, "Cancel", "mine"),
        (embedding, "Overwrite", "take,"),
        (takes, "Cancel", "take,"),
        (takes, "Overwrite", "file,"),
    ]:
        monkeypatch.setattr(QMessageBox, "exec", press(pressed))
        action.trigger()
        qtbot.waitUntil(lambda: not session.jobs.running, timeout=30_000)
        assert (tmp_path / "takes.csv").read_text(encoding="utf-8-sig").startswith(begins)
