import pytest
from PySide6.QtCore import QPointF, Qt

from solomic import Calibration, Plan
from solomic.capture.devices import DeviceName
from solomic.capture.preferences import Preferences
from solomic.data.space import Space
from solomic_app.gui import equipment
from solomic_app.gui.project_actions import create_project
from solomic_app.gui.steps import Step
from support import pulse
from support.virtual_room import AZIMUTH, quick_rig
from support.window import click, open_planned, press, settle, tone, type_in, until

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def page(session, window, tmp_path):
    """10° to 13°, stepping by key."""
    open_planned(session, tmp_path)
    window.show_step(Step.RECORD)
    page = window.page(Step.RECORD)
    page.panel.stepping.mode.choose("key")
    return page


@pytest.fixture
def trained(qtbot, session, window, project_copy):
    session.adopt(project_copy)
    session.equipment.choose(session.equipment.preferences, quick_rig(seed=5))
    window.show_step(Step.RECORD)
    settle(qtbot, session)
    return window.page(Step.RECORD)


def record(qtbot, window):
    press(window, Qt.Key.Key_Space)
    settle(qtbot, window.session)


def stored(session):
    return [(take.position[0], take.excluded) for take in session.project.takes]


def states(page):
    return [cell.state for cell in page.map.cells.values()]


def test_one_key_records_the_position_shown(qtbot, session, window, page):
    assert page.panel.position.text() == "10°"
    record(qtbot, window)
    assert stored(session) == [(10, False)]
    assert page.panel.position.text() == "11°"
    assert tone(page.panel.verdict) == "good"
    assert window.steps.states[Step.RECORD].text == "1 of 4 stops"


def test_skip_and_redo(qtbot, session, window, page):
    record(qtbot, window)
    click(page.panel.skip)
    settle(qtbot, session)
    assert window.steps.states[Step.RECORD].text == "1 of 3 stops"
    click(page.panel.redo)
    settle(qtbot, session)
    assert states(page) == ["excluded", "skipped", "to record", "to record"]
    record(qtbot, window)
    assert stored(session) == [(10, True), (10, False)]
    assert page.panel.position.text() == "12°"


def test_any_typed_angle_is_recorded_and_a_planned_one_is_ticked_off(qtbot, session, page):
    for text in ("47,5", "12"):
        type_in(page.panel.typed.boxes[0], text)
        settle(qtbot, session)
    assert stored(session) == [(47.5, False), (12, False)]
    assert [stop.position[0] for stop in session.status.remaining] == [10, 11, 13]
    assert page.panel.position.text() == "10°"


def test_three_bad_takes_pause_the_run_and_it_resumes(qtbot, session, window, page):
    page.panel.stepping.mode.choose("turntable")
    session.equipment.virtual.faults.extend([None, "bang", "bang", "bang"])
    record(qtbot, window)
    assert "3 bad takes in a row" in page.panel.verdict.text()
    assert states(page)[:2] == ["recorded", "excluded"]
    record(qtbot, window)
    assert states(page) == ["recorded"] * 4


@pytest.mark.parametrize(("key", "news"), [(Qt.Key.Key_Space, "Paused"), (Qt.Key.Key_Escape, "Stopped")])
def test_a_timed_run_is_paused_or_stopped_and_nothing_else_ends_it(qtbot, session, window, page, key, news):
    page.panel.stepping.mode.choose("timer")
    type_in(page.panel.stepping.wait, "600")
    press(window, Qt.Key.Key_Space)
    until(qtbot, lambda: page.panel.recorder.state and page.panel.recorder.state.phase == "countdown")
    assert page.panel.position.text() == "11°"

    press(window, Qt.Key.Key_N, CONTROL)
    session.equipment.play(session.open_calibration, session.project.take(1))
    window.show_step(Step.PROJECT)
    assert not window.page(Step.PROJECT).editor.isEnabled()
    window.show_step(Step.RECORD)
    assert session.equipment.is_held

    press(window, key)
    settle(qtbot, session)
    assert page.panel.verdict.text().startswith(news)
    assert stored(session) == [(10, False)]


def test_simulated_and_real_takes_are_not_mixed(qtbot, session, window, page):
    record(qtbot, window)
    session.equipment.choose(Preferences(DeviceName("Interface", "ALSA"), DeviceName("Interface", "ALSA")))
    assert "from the virtual room" in page.panel.verdict.text()
    assert not page.panel.record.isEnabled()


def test_a_cell_of_a_floor_map_is_picked_to_record_next(qtbot, session, window, tmp_path):
    open_planned(session, tmp_path, [(4, 4.2, 0.1), (1, 1.1, 0.1)], space=Space.of(["x_m", "y_m"]))
    window.show_step(Step.RECORD)
    page = window.page(Step.RECORD)
    settle(qtbot, session)
    qtbot.wait(10)
    points = [QPointF(x, y) for x in range(0, 400, 5) for y in range(0, page.map.height(), 5)]
    top_right = max(filter(page.map.cell_at, points), key=lambda point: point.x() - point.y())
    qtbot.mouseDClick(page.map, Qt.MouseButton.LeftButton, pos=top_right.toPoint())
    assert page.panel.position.text() == "x 4.2 m, y 1.1 m"


def test_the_table_edits_takes_and_every_edit_is_undone(qtbot, session, window, trained, project_copy):
    before, table = project_copy.takes, trained.table
    trained.tabs.setCurrentIndex(1)
    table.view.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    table.view.selectRow(0)
    assert session.selection == (31,)
    type_in(table.position.boxes[0], "41")
    type_in(table.note, "=door <b>open</b>")
    click(table.exclude)
    settle(qtbot, session)
    take = project_copy.project.take(31)
    assert (take.position, take.note, take.excluded) == ((41,), "=door <b>open</b>", True)
    assert table.exclude.text() == "Include"
    table.filter.setCurrentIndex(1)
    assert table.model.rowCount() == 1

    for _ in range(3):
        window.menus.undo.trigger()
    settle(qtbot, session)
    assert project_copy.takes == before
    assert window.steps.states[Step.TRAIN].mark == "done"
    window.menus.redo.trigger()
    settle(qtbot, session)
    assert project_copy.project.take(31).position == (41,)


def test_a_take_selected_elsewhere_is_heard_and_retaken(qtbot, session, window, trained, project_copy, monkeypatch):
    played = []
    monkeypatch.setattr(equipment, "play_back", lambda recording, progress: played.append(recording.digest()))
    session.select([40])
    trained.tabs.setCurrentIndex(1)
    assert [index.row() for index in trained.table.view.selectionModel().selectedRows()] == [39]
    click(trained.table.play)
    settle(qtbot, session)
    assert played == [project_copy.project.take(40).digest]
    click(trained.table.retake)
    settle(qtbot, session)
    assert trained.panel.position.text() == "18°"
    record(qtbot, window)
    assert project_copy.project.take(40).excluded
    assert (project_copy.takes[-1].position, project_copy.takes[-1].pass_number) == ((18,), 2)


def test_a_wrong_label_is_found_after_training_and_corrected_with_one_click(
    qtbot, session, window, trained, project_copy
):
    project_copy.relabel({25: 23})
    project_copy.train()
    before = trained.geometry()
    session.refresh()
    until(qtbot, window.findings.isVisible)
    qtbot.wait(20)
    assert trained.geometry() == before
    assert "labelled 23°, sounds like 34°" in window.findings.notice.text()
    click(window.findings.correct)
    settle(qtbot, session)
    assert project_copy.project.take(25).position == (34,)
    assert not window.findings.isVisible()


def run_trial(qtbot, window, page, tab):
    page.tabs.setCurrentWidget(tab)
    click(tab.start)
    until(qtbot, tab.panel.isVisible)
    record(qtbot, window)
    return tab.verdict.text()


def test_the_pilot_gives_one_figure_and_a_button_for_its_step(qtbot, session, window, trained, project_copy):
    run_trial(qtbot, window, trained, trained.pilot)
    assert tone(trained.pilot.verdict) == "good"
    pilot = trained.pilot
    pilot.wanted.setValue(3)
    settle(qtbot, session)
    assert [bar.name for bar in pilot.bars.bars] == ["1°", "2°", "4°"]
    assert f"At a step of 4°, expect an error of up to {pilot.bars.bars[-1].text}," in pilot.verdict.text()
    assert len(project_copy.plan) == 62 and project_copy.project.setup["Pilot"].endswith(pilot.verdict.text())
    click(pilot.apply)
    settle(qtbot, session)
    assert [angle for (angle,) in project_copy.plan.positions] == [*range(10, 40, 4), 40]
    assert project_copy.status.model == "current"


def test_the_morning_check_reports_warmth_and_offers_a_top_up(qtbot, session, window, trained, project_copy):
    session.equipment.virtual.celsius += 3
    verdict = run_trial(qtbot, window, trained, trained.morning)
    assert verdict.startswith("Passed")
    assert "temperature has changed by +" in verdict
    assert len(trained.morning.plot.data.checked) == 3
    click(trained.morning.top_up)
    settle(qtbot, session)
    assert [check.verdict for check in session.status.contents.checks] == [verdict]
    assert trained.panel.phase.text().endswith("pass 3 of 3")


def test_the_morning_check_needs_a_model(qtbot, page):
    page.tabs.setCurrentWidget(page.morning)
    click(page.morning.start)
    until(qtbot, page.morning.verdict.text)
    assert "no model yet" in page.morning.verdict.text()


def test_a_frozen_sound_server_hangs_neither_the_window_nor_its_exit(qtbot, session, window, tmp_path, monkeypatch):
    """Through real PortAudio."""
    server = pulse.SoundServer()
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    try:
        server.start()
        session.equipment.choose(pulse.PREFERENCES)
        session.adopt(create_project(tmp_path / "real.h5", AZIMUTH, Plan.listed(AZIMUTH, [[20], [21]], 1, 1)))
        panel = window.page(Step.RECORD).panel
        record(qtbot, window)
        press(window, Qt.Key.Key_Space)
        until(qtbot, lambda: panel.meter.levels_db)
        server.freeze()
        until(qtbot, lambda: panel.phase.property("tone") == "bad")
        job = panel.recorder.job
        window.close()
        assert job.ended.is_set()
    finally:
        server.remove()
    with Calibration.open(tmp_path / "real.h5") as reopened:
        assert [take.position for take in reopened.status.usable] == [(20,)]


def test_a_selected_take_shows_its_sound_or_says_that_it_has_none(qtbot, session, trained):
    trained.tabs.setCurrentWidget(trained.table)
    sound = trained.table.sound
    assert sound.empty.isVisible()
    session.select([1])
    session.select([2])
    settle(qtbot, session)
    assert sound.waveform.data.highest.max() == session.open_calibration.audio(session.project.take(2)).samples.max()
    assert all(plot.isVisible() for plot in (sound.waveform, sound.spectrogram, sound.spectrum, sound.response))
    session.select([1, 2])
    assert sound.empty.isVisible()

    session.project.erase_audio()
    session.select([1])
    settle(qtbot, session)
    assert sound.empty.isVisible() and "audio" in sound.empty.text.text()
