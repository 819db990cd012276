"""The devices are mocked: the sound card is a virtual room."""

import pytest

from solomic.capture.devices import Device
from solomic.capture.preferences import Preferences
from solomic_app.gui import equipment
from solomic_app.gui.steps import Step
from support.virtual_room import quick_rig
from support.window import answer_file_dialogs, click, open_planned, tone, type_in, until

INTERFACE, LAPTOP = Device("Interface", "ALSA", 4, 2, 48_000), Device("Laptop", "ALSA", 1, 2, 48_000)


@pytest.fixture
def page(qtbot, session, window, connected, tmp_path, monkeypatch):
    def sound_card(preferences):
        rig = quick_rig()
        rig.paced, rig.excitation = True, preferences.excitation
        return rig

    monkeypatch.setattr(equipment, "SoundCard", sound_card)
    connected += [INTERFACE, LAPTOP]
    open_planned(session, tmp_path)
    session.equipment.choose(Preferences())
    page = window.page(Step.SETUP)
    until(qtbot, lambda: page.devices.input.count() == 2)
    return page


def choose_interface(page):
    page.devices.input.choose(INTERFACE.key)
    page.devices.output.choose(INTERFACE.key)


def test_nothing_is_chosen_for_the_user(session, page):
    assert session.equipment.rig is None
    assert page.devices.input.value() is page.devices.output.value() is None
    assert not page.test.isEnabled()


def test_choices_are_remembered_by_name(page):
    choose_interface(page)
    type_in(page.devices.input_channels, "2, 3")
    type_in(page.devices.output_channel, "2")
    page.excitation.kind.choose("pink")
    type_in(page.excitation.level, "-30")
    saved = Preferences.load()
    assert (saved.input, saved.input_channels, saved.output_channel) == (INTERFACE.key, (2, 3), 2)
    assert saved.excitation.description == "pink noise at -30 dBFS"


def test_a_missing_device_stays_chosen_until_it_is_back(qtbot, window, page, connected):
    choose_interface(page)
    connected.remove(INTERFACE)
    click(page.devices.rescan)
    until(qtbot, page.devices.problem.text)
    assert page.devices.input.currentText() == "Interface [ALSA] (missing)"
    assert Preferences.load().input == INTERFACE.key
    assert window.steps.states[Step.SETUP].mark == "attention"
    connected.append(INTERFACE)
    click(page.devices.rescan)
    until(qtbot, lambda: window.steps.states[Step.SETUP].mark == "done")


def test_a_bad_entry_is_explained_and_taken_back(page):
    type_in(page.devices.input_channels, "1, 1")
    assert "named twice" in page.problem.text()
    assert page.devices.input_channels.text() == "1"


def test_the_meter_runs_only_while_the_page_is_shown(qtbot, session, window, page):
    choose_interface(page)
    until(qtbot, lambda: page.monitor.meter.levels_db)
    assert page.monitor.meter.levels_db == pytest.approx([-64], abs=1)
    until(qtbot, lambda: page.monitor.sound.analysis)
    assert page.monitor.sound.spectrogram.isVisible()
    window.show_step(Step.PROJECT)
    assert not session.equipment.is_busy


def test_the_verdict_is_withdrawn_when_the_set_up_changes(qtbot, page):
    choose_interface(page)
    type_in(page.excitation.level, "-60")
    click(page.test)
    until(qtbot, page.verdict.text)
    assert tone(page.verdict) == "bad"
    type_in(page.excitation.level, "-26")
    assert not page.verdict.isVisible()
    click(page.test)
    until(qtbot, page.verdict.text)
    assert page.verdict.text().startswith("Ready")
    sound = page.monitor.sound
    until(qtbot, lambda: sound.response.data)
    assert sound.response.isVisible() and page.monitor.source.value() == "test"
    floor = sound.spectrum.data.floor_db
    page.monitor.source.choose("live")
    page.monitor.source.activated.emit(0)
    until(qtbot, lambda: sound.analysis and not sound.analysis.response)
    assert not sound.response.isVisible() and sound.spectrum.data.floor_db is floor


def test_a_file_to_play_must_be_chosen(page, monkeypatch):
    answer_file_dialogs(monkeypatch, "")
    page.excitation.kind.choose("file")
    assert page.excitation.kind.value() == "white"


def test_the_turntable_goes_into_the_settings_and_not_the_project(session, page):
    type_in(page.turntable.program, "turn-table")
    click(page.turntable.details.toggle)
    type_in(page.turntable.arguments, r'--port "C:\my port" -v')
    type_in(page.turntable.numbers["highest"], "90")
    saved = Preferences.load().turntable
    assert (saved.program, saved.arguments, saved.highest) == ("turn-table", ("--port", r"C:\my port", "-v"), 90)
    assert b"turn-table" not in session.project.path.read_bytes()
