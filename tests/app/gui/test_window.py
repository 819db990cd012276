import pytest
import soundfile
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog

from solomic import Calibration
from solomic_app.gui import crash, memory, theme
from solomic_app.gui.manual import manual_groups
from solomic_app.gui.pages.base import Page
from solomic_app.gui.session import Session
from solomic_app.gui.steps import POSITION_STEPS, Step
from solomic_app.gui.window import Window
from solomic_resources import manual_folder
from support.plots import save_as
from support.virtual_room import heard_at
from support.window import answer_file_dialogs, click, open_planned, press, settle, tone, type_in, until


def locate_file(qtbot, window, monkeypatch, path):
    page = window.page(Step.LOCALIZE)
    until(qtbot, page.open.isVisible)
    answer_file_dialogs(monkeypatch, path)
    click(page.open)
    settle(qtbot, window.session)
    (answer,) = page.table.rows.answers
    return answer.position


def test_from_a_new_project_to_a_located_source_and_again_after_reopening(qtbot, window, tmp_path, monkeypatch):
    session, query = window.session, tmp_path / "query.wav"
    soundfile.write(query, (heard := heard_at(21.4)).samples, heard.rate)

    click(window.page(Step.START).positions)
    project = window.page(Step.PROJECT)
    for box, text in zip(project.editor.rows[0].boxes, ("12", "30", "1"), strict=True):
        type_in(box, text)
    type_in(project.editor.passes, "1")
    type_in(project.editor.seconds, "1,5")
    megabytes = float(project.editor.metrics["on disk"].value.text().removesuffix(" MB"))
    answer_file_dialogs(monkeypatch, tmp_path / "lab")
    click(project.create_project)

    setup = window.page(Step.SETUP)
    assert window.step == Step.SETUP
    qtbot.keyClick(setup.devices.rooms, Qt.Key.Key_Down)
    click(setup.test)
    until(qtbot, setup.verdict.text)
    assert tone(setup.verdict) == "good"
    until(qtbot, lambda: "noise floor" in session.project.setup.get("Set-up test", ""))  # for the report
    click(window.next)

    assert window.steps.states[Step.RECORD].text == "0 of 19 stops"
    press(window, Qt.Key.Key_Space)
    until(qtbot, lambda: window.steps.states[Step.RECORD].mark == "done")
    settle(qtbot, session)
    assert session.project.path.stat().st_size / 1e6 == pytest.approx(megabytes, rel=0.2)
    click(window.next)

    click(window.page(Step.TRAIN).button)
    until(qtbot, lambda: window.steps.states[Step.TRAIN].mark == "done")
    click(window.next)

    found = locate_file(qtbot, window, monkeypatch, query)
    assert found == pytest.approx({"azimuth_deg": 21.4}, abs=0.4)
    window.close()

    again = Window(Session())
    qtbot.addWidget(again)
    again.show()
    answer_file_dialogs(monkeypatch, tmp_path / "lab.h5")
    click(again.sidebar.open)
    until(qtbot, lambda: again.step == Step.LOCALIZE)
    assert locate_file(qtbot, again, monkeypatch, query) == found


def test_a_fresh_start_is_one_click_from_listening(qtbot, session, project_copy):
    project_copy.close()
    memory.remember_project(project_copy.path)
    window = Window(session)
    qtbot.addWidget(window)
    window.show()
    until(qtbot, window.page(Step.START).listen.isVisible)
    click(window.page(Step.START).listen)
    until(qtbot, lambda: window.step == Step.LOCALIZE and window.page(Step.LOCALIZE).answer)
    assert session.equipment.is_busy


def test_a_project_reopens_at_its_first_unfinished_step(qtbot, session, window, project_copy, tmp_path):
    def step_after_opening(calibration):
        calibration.close()
        session.adopt(None)
        session.open(calibration.path)
        until(qtbot, lambda: session.calibration)
        return window.step

    assert step_after_opening(Calibration.create(tmp_path / "empty.h5")) == Step.PROJECT
    assert step_after_opening(open_planned(session, tmp_path)) == Step.SETUP
    project_copy.exclude([3])
    assert step_after_opening(project_copy) == Step.RECORD
    session.project.set_plan(None)
    assert step_after_opening(session.open_calibration) == Step.TRAIN
    assert window.steps.states[Step.TRAIN].mark == "attention"


def test_a_project_that_another_instance_holds_opens_read_only(qtbot, session, window, project_copy):
    session.open(project_copy.path)
    until(qtbot, lambda: session.calibration)
    assert window.step == Step.LOCALIZE
    assert "is open already" in window.banner.text()
    assert "read-only" in window.windowTitle()
    window.show_step(Step.RECORD)
    assert not window.page(Step.RECORD).panel.record_here.isEnabled()


def test_a_foreign_file_is_refused_and_the_open_project_stays(qtbot, session, window, tmp_path):
    calibration = open_planned(session, tmp_path)
    (tmp_path / "notes.h5").write_text("not a project")
    session.open(tmp_path / "notes.h5")
    until(qtbot, window.banner.text)
    assert "not a Solomic project" in window.banner.text()
    assert session.calibration is calibration


def test_the_keyboard_walks_through_the_steps(session, window, tmp_path):
    press(window, Qt.Key.Key_3, Qt.KeyboardModifier.ControlModifier)
    assert window.step == Step.START
    open_planned(session, tmp_path)
    press(window, Qt.Key.Key_3, Qt.KeyboardModifier.ControlModifier)
    assert window.step == Step.RECORD
    press(window, Qt.Key.Key_Left, Qt.KeyboardModifier.AltModifier)
    assert window.step == Step.SETUP
    press(window, Qt.Key.Key_Right, Qt.KeyboardModifier.AltModifier)
    assert window.step == Step.RECORD


def test_tab_goes_through_the_page_and_then_the_footer(session, window, tmp_path):
    open_planned(session, tmp_path)
    window.show_step(Step.RECORD)
    page, visited = window.page(Step.RECORD), []
    assert page.panel.record.hasFocus()
    window.steps.setFocus()
    while not window.next.hasFocus():
        press(window, Qt.Key.Key_Tab)
        visited.append(window.focusWidget())
    assert visited[1:3] == [page.tabs.tabBar(), page.panel.record]
    assert visited[-3:] == [page.panel.record_here, window.back, window.next]


def test_escape_stops_the_sound_from_inside_a_dialog(qtbot, session, window):
    job = session.equipment.with_sound("Playing", lambda job: job.cancelling.wait())
    dialog = QDialog(window, modal=True)
    dialog.show()
    dialog.activateWindow()
    until(qtbot, lambda: QGuiApplication.focusWindow() is dialog.windowHandle())
    press(dialog, Qt.Key.Key_Escape)
    assert job.cancelling.is_set()
    assert not dialog.isVisible()


def test_the_theme_is_switched_and_remembered(window):
    window.menus.themes["dark"].trigger()
    assert window.grab().toImage().pixelColor(100, 600).name() == theme.DARK.surface
    assert memory.theme_choice() == "dark"


def test_f1_opens_the_manual_at_the_current_step(session, window, tmp_path):
    open_planned(session, tmp_path)
    for number, step in enumerate(POSITION_STEPS, 1):
        window.show_step(step)
        window.menus.help.trigger()
        assert window.menus.help_window.reader.textCursor().block().text() == f"{number} {step.value}"


def test_the_manual_lists_every_page_in_its_group_and_can_be_searched(window):
    press(window, Qt.Key.Key_F1)
    manual, groups = window.menus.help_window, manual_groups()
    assert list(groups) == ["Start", "How-to", "Reference", "Method"]
    pages = sorted(page.name for page in manual_folder().glob("*.md"))
    assert sorted(name for group in groups.values() for name in group) == pages
    manual.search.setText("MORNING check")
    assert "morning check" in manual.reader.textCursor().block().text().lower() and manual.reader.extraSelections()
    manual.search.setText("xylophone")
    assert [manual.contents.item(0).text(), manual.contents.count()] == ["Nothing was found.", 1]


def test_an_unexpected_error_is_logged_and_blocks_nothing(qtbot, session, window, tmp_path):
    calibration = open_planned(session, tmp_path)
    window.errors.catch(ZeroDivisionError, ZeroDivisionError("by the test"), None)
    until(qtbot, window.errors.dialog.isVisible)
    assert str(crash.log_path()) in window.errors.dialog.text()
    assert "ZeroDivisionError: by the test" in crash.log_path().read_text()
    assert not window.errors.dialog.isModal()
    assert session.calibration is calibration


def test_the_file_menu_offers_exports_and_the_report_of_a_current_model(
    qtbot, session, window, project_copy, tmp_path, monkeypatch
):
    assert not window.menus.report.isEnabled()
    session.adopt(project_copy)
    assert all(action.isEnabled() for action in window.menus.exports.actions())
    save_as(monkeypatch, tmp_path / "report.pdf")
    window.menus.report.trigger()
    settle(qtbot, session)
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    session.edit(lambda calibration: calibration.exclude([1]))
    settle(qtbot, session)
    assert not window.menus.report.isEnabled()


def test_a_message_moves_nothing_and_is_wholly_readable(qtbot, window):
    def places():
        qtbot.wait(10)
        return [part.geometry() for part in (window.page(Step.PROJECT).parentWidget(), window.back)]

    window.show_step(Step.PROJECT)
    before, banner = places(), window.banner
    window.session.notify("The file cannot be read. " * 7, "bad")
    assert places() == before
    assert banner.isVisible() and not any(banner.geometry().intersects(place) for place in before)

    window.session.notify("The file cannot be read. " * 40, "bad")
    assert places() == before
    assert banner.height() >= banner.heightForWidth(banner.width())
    assert banner.parentWidget().rect().contains(banner.geometry())


def test_a_project_that_fails_to_open_at_the_start_leaves_the_first_step(qtbot, session, tmp_path):
    session.open(tmp_path / "missing.h5")
    window = Window(session)
    qtbot.addWidget(window)
    window.show()
    until(qtbot, lambda: any(page.isVisible() for page in window.findChildren(Page)))
    assert window.page(Step.START).isVisible() and "missing.h5" in window.banner.text()


def test_file_dialogs_start_in_the_last_folder_or_else_the_working_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert memory.usual_folder() == tmp_path
    (used := tmp_path / "used").mkdir()
    memory.remember_project(used / "room.h5")
    assert memory.usual_folder() == used
    used.rmdir()
    assert memory.usual_folder() == tmp_path
