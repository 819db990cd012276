import pytest

from solomic import Calibration
from solomic_app.gui.exchange import import_recordings
from solomic_app.gui.steps import Step
from support.virtual_room import quick_rig
from support.window import click, settle, until


@pytest.mark.parametrize(("step", "name"), [(Step.LOCALIZE, "train_and_listen"), (Step.PROJECT, "listen")])
def test_a_stale_model_is_trained_and_listens_in_one_click(qtbot, window, session, project_copy, step, name):
    project_copy.exclude(range(9, 63))
    session.adopt(project_copy)
    session.equipment.choose(session.equipment.preferences, quick_rig())
    window.show_step(step)
    offer = getattr(window.page(step), name)
    assert offer.text() == "Train and listen"
    click(offer)
    until(qtbot, lambda: window.step == Step.LOCALIZE and window.page(Step.LOCALIZE).answer)
    assert project_copy.status.model == "current"
    window.page(Step.LOCALIZE).stop_listening()


def test_another_project_is_imported_and_undo_takes_it_back(qtbot, window, session, trained_path, tmp_path):
    session.adopt(Calibration.create(tmp_path / "merged.h5"))
    dialog = import_recordings(session, window, [trained_path])
    settle(qtbot, session)
    click(dialog.go)
    settle(qtbot, session)
    assert len(session.status.usable) == 62 and window.menus.undo.text() == "&Undo import"
    window.menus.undo.trigger()
    settle(qtbot, session)
    assert not session.status.usable and len(session.project.takes) == 62
