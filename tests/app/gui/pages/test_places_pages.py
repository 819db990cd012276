import csv
import shutil
import subprocess
from datetime import datetime

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QInputDialog, QMessageBox

from solomic import PLACES, Calibration
from solomic.capture.devices import Device, DeviceName
from solomic.capture.preferences import Preferences
from solomic.data.take import Labels
from solomic.live.presence import Occupancy
from solomic.results.reading import Presence
from solomic.simulation.living_room import RATE, TEACHER, talk
from solomic_app.cli import main
from solomic_app.gui.listening import ListeningState
from solomic_app.gui.pages.places import player
from solomic_app.gui.plots import export
from solomic_app.gui.plots.places import PlaceEigenvaluePlot, PlaceMap
from solomic_app.gui.steps import POSITION_STEPS, Step
from support.plots import click_at, save_as
from support.window import answer_file_dialogs, click, settle, tone, type_in, until


def test_from_a_new_project_to_a_trained_one_by_voice(qtbot, window, session, project_copy, monkeypatch, tmp_path):
    session.adopt(project_copy)
    for step in POSITION_STEPS:  # The pages of positions then exist, and must put up with places.
        window.show_step(step)
    session.adopt(None)
    answer_file_dialogs(monkeypatch, tmp_path / "home.h5")
    click(window.page(Step.START).places)
    assert list(window.steps.states) == [Step.TEACH, Step.LISTEN] and window.step == Step.TEACH
    page = window.page(Step.TEACH)
    until(qtbot, lambda: "No microphone was found" in page.message.text())
    qtbot.keyClick(page.microphone.devices, Qt.Key.Key_Down)
    assert not page.record.isEnabled()
    passages = set()
    for name, seat in (("<b>Sofa</b>", "sofa"), ("door", "door")):
        passages.add(page.text_to_read.text())
        page.seat.choose(seat)
        type_in(page.name, name)
        until(qtbot, lambda name=name: session.current_model and name in session.current_model.places)
        assert tone(page.message) == "good" and name in page.message.text()
    settle(qtbot, session)
    assert len(passages) == 2 and session.status.model == "current", "it trained by itself"
    assert f"{datetime.now():%Y}-" in page.places.tree.topLevelItem(0).child(0).text(0)
    assert page.details.confusion.data.names == ("<b>Sofa</b>", "door") and not page.details.isVisible()
    assert (
        page.verdict.grade.isVisible() and page.verdict.grade.text() == session.open_calibration.verdict().grade.title
    )

    page.places.tree.setFocus()
    click(page.places.ignore)
    settle(qtbot, session)
    assert [name for name, place in session.status.places.items() if place.ignored] == ["door"], "the one just taught"
    click(page.places.ignore)
    settle(qtbot, session)

    click(page.check)
    settle(qtbot, session)
    assert page.message.text() == session.status.contents.checks[0].verdict and len(session.project.takes) == 2
    click(page.try_other)
    settle(qtbot, session)
    assert "named correctly" in page.message.text() and len(session.status.contents.checks) == 1


def test_the_systems_microphone_is_chosen_already_and_another_is_asked_about(
    qtbot, window, session, connected, tmp_path, monkeypatch
):
    connected += [Device("Webcam", "ALSA", 1, 0, 48_000), Device("Laptop", "ALSA", 1, 0, 48_000, default_input=True)]
    session.adopt(Calibration.create(tmp_path / "home.h5", PLACES))
    page = window.page(Step.TEACH)
    settle(qtbot, session)
    assert page.microphone.devices.value() == Preferences.load().input == DeviceName("Laptop", "ALSA")

    asked = []
    session.open_calibration.add(talk("sofa", 4, TEACHER, 1), "sofa")
    session.project.set_setup({"Microphone": "Webcam"})
    monkeypatch.setattr(QMessageBox, "exec", lambda box: asked.append(box.text()))
    type_in(page.name, "desk")
    assert "recorded with Webcam" in asked[0] and not session.equipment.is_busy


@pytest.mark.parametrize(
    ("eigenvalues", "is_claimed"), [((0.99, 0.98, 0.4, 0.3), True), ((0.9, 0.5, 0.45, 0.4), False)]
)
def test_the_eigenvalues_caption_names_only_a_drop_that_is_there(qapp, eigenvalues, is_claimed):
    segments = PlaceMap(("a", "b", "c"), np.arange(3), np.eye(3), np.array(eigenvalues), ("take", np.arange(3)))
    with export.unseen(PlaceEigenvaluePlot, segments) as plot:
        for title, expected in ((None, is_claimed), ("", False)):
            copy = plot.on_paper(QSize(400, 300), title=title)
            assert ("follows number 2" in copy.heading.remark) == expected
            copy.discard()


def test_places_are_renamed_merged_removed_and_restored(qtbot, window, session, places_copy, monkeypatch):
    session.adopt(places_copy)
    window.show_step(Step.TEACH)
    listed = window.page(Step.TEACH).places

    def act(index, button):
        listed.tree.setCurrentItem(listed.tree.topLevelItem(index))
        click(button)
        settle(qtbot, session)
        return list(places_copy.status.places)

    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("Küche", True))
    monkeypatch.setattr(QInputDialog, "getItem", lambda *_, **__: ("sofa", True))
    with monkeypatch.context() as untrained:
        untrained.setattr(Calibration, "train", None)
        assert act(3, listed.rename) == ["sofa", "armchair", "desk", "Küche", "door"]
    assert "Küche" in session.current_model.places
    assert [item.text(0) for item in listed.tree.selectedItems()] == ["Küche"]
    assert act(1, listed.merge) == ["sofa", "desk", "Küche", "door"]
    assert act(3, listed.remove) == ["sofa", "desk", "Küche"] and listed.tree.topLevelItem(3).text(1) == "removed"
    assert act(3, listed.remove)[-1] == "door"


def test_a_misnamed_take_is_moved_in_one_click_and_earlier_runs_stay(qtbot, window, session, places_copy):
    places_copy.project.store(talk("sofa", 20, TEACHER, 5), Labels(position=None, place="door"), places_copy.simulation)
    session.adopt(places_copy)
    until(qtbot, window.findings.isVisible)
    assert "sounds like “sofa”" in window.findings.notice.text() and window.findings.correct.text() == "Move it"
    click(window.findings.correct)
    settle(qtbot, session)
    page = window.page(Step.TEACH)
    assert places_copy.takes[-1].place == "sofa" and not window.findings.isVisible()

    runs = page.details.runs
    runs.setCurrentIndex(runs.count() - 1)
    runs.activated.emit(runs.currentIndex())
    settle(qtbot, session)
    assert runs.count() == 3 and set(page.details.map.embedding.data.origin[1]) == {1, 2, 3, 4, 5}


def test_a_coarse_model_is_called_so_before_its_step_is_visited(window, session, places_copy):
    places_copy.project.store(talk("sofa", 20, TEACHER, 5), Labels(position=None, place="door"), places_copy.simulation)
    places_copy.train()
    session.adopt(places_copy)
    assert window.steps.states[Step.TEACH].text == "model is coarse"


def test_listening_lights_the_talkers_tile_and_draws_the_day(
    qtbot, window, session, places_copy, monkeypatch, tmp_path
):
    session.adopt(places_copy)
    page = window.page(Step.LISTEN)
    until(qtbot, lambda: page.model)
    session.equipment.virtual.paced = False
    page.talker.spot.choose("door")
    click(page.listen)
    until(qtbot, lambda: page.tiles.lit == ("door",) and page.timeline.export.isEnabled())
    assert page.readout.large.text() == "door" and page.tiles.probabilities["door"] > 0.5

    with monkeypatch.context() as deaf:  # as after twenty minutes of sound without a name
        deaf.setattr(Occupancy, "presence", lambda *_: Presence(moved=True))
        until(qtbot, page.moved.isVisible)
        assert session.listening.state is ListeningState.MICROPHONE_MOVED
        assert window.steps.states[Step.LISTEN].mark == "attention"

    page.speech_only.click()
    window.show_step(Step.TEACH)
    listed = window.page(Step.TEACH).places
    listed.tree.setCurrentItem(listed.tree.topLevelItem(4))
    click(listed.ignore)
    until(qtbot, lambda: session.listening.reading.ignored == "door")
    assert places_copy.project.listening.any_sound
    window.show_step(Step.LISTEN)
    dialog = page.ask_outputs()
    assert dialog.hold.isVisible() and not dialog.adm.isVisible()
    dialog.hold.setValue(45)
    click(dialog.save)
    click(page.listen)
    settle(qtbot, session)
    assert places_copy.project.listening.hold_seconds == 45

    save_as(monkeypatch, tmp_path / "day.csv")
    click(page.timeline.export)
    rows = list(csv.DictReader((tmp_path / "day.csv").read_text("utf-8-sig").splitlines()))
    (start, *_) = (datetime.fromisoformat(row["start"]) for row in rows if row["place"] == "door")
    assert abs((datetime.now().astimezone() - start).total_seconds()) < 300


def test_a_long_file_gets_a_timeline_that_plays_and_zooms(qtbot, window, session, places_copy, monkeypatch, tmp_path):
    played = []
    monkeypatch.setattr(player, "play_parts", lambda parts, tell: played.extend(parts))
    soundfile.write(tmp_path / "a.wav", np.vstack([talk(at, 6, TEACHER, 7).samples for at in ("door", "sofa")]), RATE)
    session.adopt(places_copy)
    page = window.page(Step.LISTEN)
    until(qtbot, lambda: page.model)
    page.locate_files([tmp_path / "a.wav"])
    settle(qtbot, session)
    plot = page.timeline.plot
    door, sofa = (max(plot.data.lanes[name], key=lambda turn: turn.seconds) for name in ("door", "sofa"))
    assert door.end <= 7 and sofa.start >= 5 and page.table.rows.index(0, 1).data() in ("door", "sofa")
    click_at(plot, (sofa.start + sofa.end) / 2, -list(plot.data.lanes).index("sofa"))
    settle(qtbot, session)
    assert [one.seconds for one in played] == pytest.approx([sofa.seconds], abs=0.01)
    click(page.timeline.zoom_in)
    left, right = plot.box.viewRange()[0]
    assert right - left == pytest.approx(6) and left < plot.playhead < right


def test_the_report_and_the_figures_keep_names_as_text(qapp, places_copy, tmp_path):
    places_copy.rename_place("desk", "<i>desk</i> & co")
    places_copy.train()
    places_copy.close()
    path = str(places_copy.path)
    assert main(["export", path, "--figures", str(tmp_path), "--format", "csv"]) == 0
    assert "<i>desk</i> & co," in (tmp_path / "confusion.csv").read_text("utf-8-sig")
    assert main(["report", path, str(tmp_path / "report.pdf")]) == 0
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    text = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], encoding="utf-8")
    assert "<i>desk</i> & co" in text and "Unknown" in text
