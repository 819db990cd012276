import h5py

from solomic import Calibration
from solomic_app.gui.exchange.import_dialog import import_recordings
from solomic_app.gui.pages.record.batch_table import BatchDialog
from solomic_app.gui.plots.inspection import Inspection
from solomic_app.gui.steps import Step
from support.released import released
from support.virtual_room import quick_rig
from support.window import click, settle, until


def test_a_stale_model_is_trained_and_listens_in_one_click(qtbot, window, session, project_copy):
    project_copy.exclude(range(9, 63))
    session.adopt(project_copy)
    session.equipment.choose(session.equipment.preferences, quick_rig())
    window.show_step(Step.LOCALIZE)
    click(window.page(Step.LOCALIZE).train_and_listen)
    until(qtbot, lambda: window.step == Step.LOCALIZE and window.page(Step.LOCALIZE).answer)
    assert project_copy.status.model == "current"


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


def test_a_batch_that_disagrees_is_named_and_left_out_in_one_click(qtbot, window, session, two_microphones):
    session.adopt(two_microphones)
    window.show_step(Step.RECORD)
    page = window.page(Step.RECORD)
    page.tabs.setCurrentWidget(batches := page.batches)
    settle(qtbot, session)
    assert "Batch 2 disagrees with batch 1" in window.findings.notice.text()
    assert batches.view.topLevelItem(1).text(3) == "Disagrees with batch 1"
    assert set(Inspection.of_model(two_microphones, two_microphones.model).plotted.quantities["batch"].values) == {
        1,
        2,
    }
    for act, state in [
        (window.findings.correct, "4 takes, excluded"),
        (batches.exclude, "4 takes"),
        (batches.undo_import, "4 takes, import undone"),
    ]:
        click(act)
        settle(qtbot, session)
        assert batches.view.topLevelItem(1).text(2) == state
    assert not window.findings.isVisible() and not batches.undo_import.isEnabled()


def test_the_batches_of_places_are_in_the_edit_menu(qtbot, window, session, places_copy):
    session.adopt(places_copy)
    window.menus.batches.trigger()
    click(window.findChild(BatchDialog).table.exclude)
    settle(qtbot, session)
    assert not session.status.usable
    session.adopt(None)
    assert not any(dialog.isVisible() for dialog in window.findChildren(BatchDialog))


def test_a_batch_and_the_audio_are_erased_once_the_user_agrees(qtbot, window, session, two_microphones, monkeypatch):
    session.adopt(two_microphones)
    window.menus.batches.trigger()
    table = window.findChild(BatchDialog).table
    table.view.setCurrentItem(table.view.topLevelItem(1))
    for is_agreed in (False, True):
        monkeypatch.setattr("solomic_app.gui.erasing.agrees", lambda *_, answer=is_agreed: answer)
        table.erase_batch.trigger()
        settle(qtbot, session)
        assert session.status.batches[1].erased == is_agreed
    assert not table.erase.isEnabled() and not window.menus.undo.isEnabled()
    window.menus.erase.trigger()
    settle(qtbot, session)
    assert not any(take.has_audio for take in session.project.takes) and not window.menus.erase.isEnabled()
    for step in (Step.RECORD, Step.TRAIN):
        window.show_step(step)
        settle(qtbot, session)
    assert session.current_model


def test_an_older_project_is_trained_without_being_rewritten_until_it_is_changed(qtbot, window, session, tmp_path):
    with h5py.File(path := released("format-3-places-small", tmp_path), "r+") as file:
        del file["model"]
    before, said = path.read_bytes(), []
    session.notified.connect(lambda text, _: said.append(text))
    session.open(path)
    until(qtbot, lambda: session.current_model and not session.jobs.running)
    assert path.read_bytes() == before
    session.edit(lambda home: home.ignore_place("sofa"))
    settle(qtbot, session)
    assert said[-1] == session.project.upgrade_notice != ""
    assert Calibration.open(path, read_only=True).status.model == "current"


def test_looking_at_a_stale_project_of_places_writes_nothing(qtbot, window, session, places_copy):
    places_copy.remove_place("door")
    places_copy.project.start_batch("quiet.wav", "it had nothing new", places_copy.simulation)
    places_copy.close()
    before = (path := places_copy.path).read_bytes()
    session.open(path)
    until(qtbot, lambda: session.current_model and not session.jobs.running)
    for step in (Step.TEACH, Step.LISTEN):
        window.show_step(step)
        settle(qtbot, session)
    assert path.read_bytes() == before and session.status.run
    session.edit(lambda home: home.ignore_place("sofa"))
    settle(qtbot, session)
    saved = Calibration.open(path, read_only=True)
    assert saved.status.model == "current" and saved.project.run_embedding(saved.status.run)
