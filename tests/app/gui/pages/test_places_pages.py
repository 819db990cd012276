import csv
import shutil
import subprocess

import pytest
import soundfile
from PySide6.QtWidgets import QInputDialog

from solomic.capture.devices import DeviceName
from solomic.capture.preferences import Preferences
from solomic.simulation.living_room import GUEST, RATE, talk
from solomic_app.cli import main
from solomic_app.gui.steps import Step
from support.window import answer_file_dialogs, click, settle, type_in, until


def test_from_a_new_project_to_a_trained_one_by_voice(qtbot, window, session, project_copy, monkeypatch, tmp_path):
    session.adopt(project_copy)
    for step in Step:  # The pages of positions then exist, and must put up with places.
        window.show_step(step)
    session.adopt(None)
    answer_file_dialogs(monkeypatch, tmp_path / "home.h5")
    click(window.page(Step.PROJECT).create_places)
    assert window.step == Step.SETUP and session.project.space.is_places
    window.page(Step.SETUP).devices.rooms.choose(True)
    window.show_step(Step.RECORD)
    page = window.page(Step.RECORD)
    assert not page.record.isEnabled()
    for name, seat in (("<b>Sofa</b>", "sofa"), ("door", "door")):
        page.seat.choose(seat)
        type_in(page.name, name)
        until(qtbot, lambda name=name: f"“{name}” has enough" in page.message.text())
    window.show_step(Step.TRAIN)
    page = window.page(Step.TRAIN)
    click(page.button)
    until(qtbot, lambda: page.model)
    assert page.confusion.data.names == ("<b>Sofa</b>", "door") and "single take" in page.caution.text()
    assert page.figures["Held out: right"].value.text().endswith("%")
    assert page.grade.isVisible() and page.grade.text() == session.project.verdict().grade.title


def test_a_microphone_is_all_that_has_to_be_chosen(window, session, places_copy):
    session.adopt(places_copy)
    session.equipment.choose(Preferences(input=DeviceName("Laptop", "ALSA")))
    assert session.can_record and not session.equipment.can_record


def test_places_are_renamed_merged_removed_and_restored(qtbot, window, session, places_copy, monkeypatch):
    session.adopt(places_copy)
    window.show_step(Step.RECORD)
    listed = window.page(Step.RECORD).places

    def act(index, button):
        listed.tree.setCurrentItem(listed.tree.topLevelItem(index))
        click(button)
        settle(qtbot, session)
        return list(places_copy.status.places)

    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("Küche", True))
    monkeypatch.setattr(QInputDialog, "getItem", lambda *_, **__: ("sofa", True))
    assert act(3, listed.rename) == ["sofa", "armchair", "desk", "Küche", "door"]
    assert act(1, listed.merge) == ["sofa", "desk", "Küche", "door"]
    assert act(3, listed.remove) == ["sofa", "desk", "Küche"] and listed.tree.topLevelItem(3).text(1) == "removed"
    assert act(3, listed.remove)[-1] == "door"


def test_listening_lights_the_talkers_tile_and_files_get_names(
    qtbot, window, session, places_copy, monkeypatch, tmp_path
):
    session.adopt(places_copy)
    page = window.page(Step.LOCALIZE)
    until(qtbot, lambda: page.model)
    session.equipment.virtual.paced = False
    page.hidden.spot.choose("door")
    click(page.listen)
    until(qtbot, lambda: page.display.tiles.lit == "door" and page.display.readout.large.text() == "door")
    click(page.listen)
    monkeypatch.setattr("solomic_app.gui.pages.localize.page.ask_where", lambda *_: tmp_path / "heard.csv")
    click(page.export)
    settle(qtbot, session)
    rows = list(csv.DictReader((tmp_path / "heard.csv").read_text("utf-8-sig").splitlines()))
    assert ("door", "door") in {(row["place"], row["place_true"]) for row in rows}

    soundfile.write(tmp_path / "a.wav", talk("door", 3, GUEST, 7).samples, RATE)
    page.locate_files([tmp_path / "a.wav"])
    until(qtbot, lambda: page.display.tiles.probabilities.get("door", 0) > 0.5)
    assert page.display.table.rows.index(0, 1).data() == "door"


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
    assert "<i>desk</i> & co" in text and "Held out: right" in text
