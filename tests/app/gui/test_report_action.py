from solomic_app.gui.report_action import report_action
from support.plots import save_as
from support.window import settle


def test_the_menu_writes_the_report_only_for_a_current_model(
    qtbot, window, session, project_copy, tmp_path, monkeypatch
):
    action = report_action(session, window)
    assert not action.isEnabled()
    session.adopt(project_copy)
    save_as(monkeypatch, tmp_path / "report.pdf")
    action.trigger()
    settle(qtbot, session)
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")

    session.edit(lambda calibration: calibration.exclude([1]))
    settle(qtbot, session)
    assert not action.isEnabled()
