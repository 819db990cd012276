import csv
import secrets
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QCloseEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from solomic import Calibration, DeviceError, Estimate, Plan
from solomic.capture.rig import record_query
from solomic.data.space import Space
from solomic.models.diffusion import Caveat
from solomic.simulation.examples import EXAMPLES, create, systems
from solomic.simulation.examples.experiments import Stops
from solomic_app.gui import theme
from solomic_app.gui.listening import ListeningState
from solomic_app.gui.steps import Step
from support.plots import LEFT, PLAIN, click_at, colourful, inside_axes, near, save_as, show_page
from support.receivers import PASSWORD
from support.virtual_room import RATE, heard_at, quick_rig, recorded_project
from support.window import click, press, settle, tone, type_in, until


@pytest.fixture
def show(qtbot, window, monkeypatch):
    return lambda calibration: show_page(qtbot, window, monkeypatch, calibration, Step.LOCALIZE)


@pytest.fixture
def page(show, project_copy):
    return show(project_copy)


def write(path, recording):
    soundfile.write(path, recording.samples, recording.rate, "FLOAT")
    return path


def exported(qtbot, page, path, monkeypatch):
    save_as(monkeypatch, path)
    click(page.export)
    settle(qtbot, page.session)
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def found(page, position, within):
    answer = page.answer
    return answer and answer.position and np.abs(np.subtract([*answer.position.values()], position)).max() < within


def test_one_click_finds_the_hidden_source_and_follows_it(qtbot, page, window, tmp_path, monkeypatch):
    display = page.display
    click(page.listen)
    until(qtbot, lambda: found(page, page.hidden.truth, 0.5))
    page.hidden.sliders[0].setValue(750)
    assert page.hidden.truth == (32.5,)
    until(qtbot, lambda: found(page, 32.5, 0.4) and display.likelihood.marks)

    assert display.readout.large.text() == f"{page.answer.position['azimuth_deg']:.2f}°"
    facts = {name: fact.text() for name, fact in display.readout.facts.items()}
    assert facts["True position"] == "32.50°" and facts["90% interval"].startswith("± ")
    assert facts["Diffusion map"] == f"{page.answer.diffusion.position['azimuth_deg']:.2f}°"
    assert -60 < page.meter.levels_db[0] < -20
    for plot in (display.dial, display.likelihood, display.embedding, display.track):
        until(qtbot, lambda plot=plot: near(inside_axes(plot), theme.LIGHT.accent).sum() > 3)

    press(window, Qt.Key.Key_Escape)
    assert page.session.equipment.is_busy, "Esc stops sound, and this makes none"
    click(page.listen)
    settle(qtbot, page.session)
    assert page.listen.text() == "Listen"
    rows = exported(qtbot, page, tmp_path / "live.csv", monkeypatch)
    assert np.diff([float(row["time_s"]) for row in rows]) == pytest.approx(0.1)
    assert float(rows[-1]["azimuth_deg"]) == pytest.approx(float(rows[-1]["azimuth_deg_true"]), abs=0.6)


def test_unknown_and_quiet_show_no_position(qtbot, page):
    readout = page.display.readout
    click(page.listen)
    until(qtbot, lambda: found(page, page.hidden.truth, 0.5))
    page.hidden.move_to({"azimuth_deg": 120})
    until(qtbot, lambda: readout.large.text() == "Unknown" and "outside" in readout.reason.text())
    assert not readout.facts["90% interval"].isVisible()
    assert not len(page.display.dial._estimate.points)

    page.hidden.sounding.click()
    until(qtbot, lambda: readout.large.text() == "Quiet")
    click(page.noise)  # from the loudspeaker on the arm
    page.session.equipment.virtual.move({"azimuth_deg": 20})
    until(qtbot, lambda: found(page, 20, 0.7))


def test_an_offset_is_shown_with_the_answer(page):
    readout, beside = page.display.readout, Estimate({"azimuth_deg": 20.0}, offset=0.11)
    readout.show_answer(page.model.region, beside, "")
    assert readout.offset.isVisible() and readout.offset.text() == "about 10 cm beside the calibrated positions"
    readout.show_answer(page.model.region, replace(beside, offset=0.02), "")
    assert readout.offset.text() == ""


def test_a_mirror_direction_is_shown_beside_the_answer(qtbot, page):
    answer, dial = Estimate({"azimuth_deg": 21.0}, mirror={"azimuth_deg": 159.0}, file="missing.wav"), page.display.dial
    page.table.add(answer)
    assert page.readout.large.text() == page.table.rows.index(0, 1).data() == "21.00° or 159.00°"
    front, back = dial._estimate.points[0], dial._mirror.points[0]
    assert np.degrees(np.arccos(front @ back)) == pytest.approx(159 - 21), "the dial is then true to scale"
    assert dial.box.viewRect().contains(QPointF(*back))


def test_an_answer_says_when_the_diffusion_map_does_not_hold(page, project_copy, monkeypatch):
    def remark():
        page.show_model(project_copy.model)
        page.show_file(Estimate({"azimuth_deg": 21.0}, file="missing.wav"))
        return page.readout.offset.text()

    diffusion = type(project_copy.model.diffusion)
    monkeypatch.setattr(diffusion, "caveat", None)
    assert remark() == ""
    monkeypatch.setattr(diffusion, "caveat", Caveat.OWN_SOUND_ONLY)
    assert "not for speech" in remark() and page.readout.offset.isVisible()
    monkeypatch.setattr(diffusion, "held_out_rmse", 35.0)
    assert "only a guess: it was 35° off" in remark()


def test_the_page_fits_a_small_screen(page, window):
    assert window.size().toTuple() == (1280, 720)


def test_a_click_on_the_dial_moves_the_source(page):
    dial = page.display.dial
    click_at(dial, *dial.project(np.array([[33.0]]))[0])
    assert page.hidden.truth[0] == pytest.approx(33, abs=0.3)


def test_listening_goes_on_on_other_steps_and_comes_back_after_other_sound(qtbot, page, window, session):
    listening = session.listening
    listening._returning.setInterval(0)
    click(page.listen)
    until(qtbot, lambda: page.answer)
    window.show_step(Step.TRAIN)
    assert session.equipment.virtual.hidden_position is None, "a take must not hear the hidden source"
    session.edit(lambda calibration: calibration.annotate([1], "a note"))
    until(qtbot, lambda: listening.reading.status == "quiet")
    assert window.steps.states[Step.LOCALIZE].text == "listening"

    listening.listener.pause()
    playing = session.equipment.with_sound("Playing", lambda job: job.cancelling.wait())
    until(qtbot, lambda: listening.state is ListeningState.WAITING_FOR_DEVICES)
    playing.cancel()
    until(qtbot, lambda: listening.state is ListeningState.PAUSED and listening.reading)
    window.show_step(Step.LOCALIZE)
    click(page.listen)
    until(qtbot, lambda: listening.state is ListeningState.LISTENING)

    session.edit(lambda calibration: calibration.exclude([1]))
    until(qtbot, lambda: session.status.model == "stale" and not session.is_saving)
    assert listening.is_on and page.display.isVisible()
    listening.restart()
    until(qtbot, lambda: listening.state is ListeningState.WAITING_FOR_TRAINING)
    click(page.listen)
    assert page.empty.isVisible() and not page.display.isVisible()


def test_closing_while_listening_goes_to_the_tray_or_asks(qtbot, page, window, session, monkeypatch):
    def close(answer):
        def choose(box):
            next(button for button in box.buttons() if button.text() == answer).click()

        monkeypatch.setattr(QMessageBox, "exec", choose)
        QApplication.sendEvent(window.windowHandle(), QCloseEvent())  # as the window manager does

    click(page.listen)
    close("Keep listening")
    assert window.isVisible() and session.listening.is_on
    with monkeypatch.context() as desktop:
        desktop.setattr(window.tray, "isSystemTrayAvailable", lambda: True)
        close("nothing is asked")
    assert window.tray.isVisible() and not window.isVisible() and session.listening.is_on
    window.tray.contextMenu().actions()[0].trigger()
    close("Stop and close")
    assert not window.isVisible() and not session.calibration


def test_a_lost_microphone_is_named(qtbot, page, window, monkeypatch):
    def broken(play):
        raise DeviceError("The microphone was unplugged.")

    monkeypatch.setattr(page.session.equipment.virtual, "stream", broken)
    click(page.listen)
    settle(qtbot, page.session)
    assert window.banner.text() == "The microphone was unplugged." and page.listen.text() == "Listen"


def test_listening_goes_on_when_the_microphone_is_back(qtbot, page, window, monkeypatch):
    rig, plugged = page.session.equipment.virtual, [True]
    stream = rig.stream

    def unreliable(play):
        yield from takewhile(lambda _: plugged, stream(play))
        raise DeviceError("The microphone was unplugged.")

    monkeypatch.setattr(rig, "stream", unreliable)
    monkeypatch.setattr("solomic.live.listener.RETRY_SECONDS", 0.02)
    click(page.listen)
    until(qtbot, lambda: page.answer)
    plugged.clear()
    until(qtbot, lambda: page.display.readout.large.text() == "No input" and "unplugged" in window.banner.text())
    plugged.append(True)
    until(qtbot, lambda: found(page, page.hidden.truth, 0.5))
    assert tone(window.banner) == "good"


def test_typed_outputs_get_the_answers_while_listening(qtbot, page, broker, osc_receiver, kept_passwords):
    click(page.listen)
    user, host = broker.address.split("@")
    dialog = page.ask_outputs()
    dialog.osc.setText("9000")
    click(dialog.save)
    assert "host and port" in dialog.problem.text() and dialog.isVisible()
    for entry, text in (
        (dialog.osc, osc_receiver.address),
        (dialog.mqtt, host),
        (dialog.user, user),
        (dialog.password, PASSWORD),
    ):
        entry.setText(text)
    assert PASSWORD not in dialog.password.displayText()
    for password, expected in (("wrong", "bad"), (PASSWORD, "good")):
        dialog.password.setText(password)
        click(dialog.test)
        until(qtbot, dialog.test.isEnabled)
        assert tone(dialog.problem) == expected
    assert not broker.states and not kept_passwords
    dialog.simulated.click()
    click(dialog.save)
    until(qtbot, lambda: osc_receiver.values("/solomic/position") and any(one["position"] for one in broker.states))
    assert osc_receiver.values("/solomic/position")[-1] == pytest.approx(page.hidden.truth, abs=1)
    click(page.listen)
    until(qtbot, lambda: broker.payloads("/availability") == ["online", "offline"] and kept_passwords)

    again = page.ask_outputs()
    assert (again.mqtt.text(), again.user.text(), again.password.text()) == (host, user, "")


@pytest.mark.parametrize("beside_the_track", [False, True])
def test_the_table_shows_a_reason_whole(qtbot, page, beside_the_track):
    table, reason = page.display.table, "No calibrated position explains the sound, as it is somewhere else. " * 3
    page.locate_files([Path("missing.wav")])
    settle(qtbot, page.session)
    page.display.arrange(table=True, track=beside_the_track, scrubber=False)
    table.add(Estimate(reason=reason, file="a.wav"))
    qtbot.wait(50)
    table.scrollToBottom()
    qtbot.wait(50)
    cell = table.visualRect(table.rows.index(1, 2))
    needed = table.fontMetrics().boundingRect(cell, Qt.TextFlag.TextWordWrap, reason)
    assert table.rows.index(1, 2).data() == reason
    assert cell.right() <= table.viewport().width() and needed.height() <= cell.height()


def test_dropped_files_fill_a_table_that_exports(qtbot, page, project_copy, tmp_path, monkeypatch):
    folder = tmp_path / "clips"
    folder.mkdir()
    for name, angle in (("a.wav", 15.5), ("b <i>.wav", 31.2)):
        write(folder / name, heard_at(angle))
    soundfile.write(folder / "c.wav", np.zeros(RATE), RATE)
    (folder / "d.wav").write_text("not audio")
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(folder)])
    page.window().dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dragged, LEFT, PLAIN))
    until(qtbot, lambda: page.paths)
    settle(qtbot, page.session)

    page.display.table.selectRow(1)
    settle(qtbot, page.session)
    expected = project_copy.locate(folder / "b <i>.wav").position["azimuth_deg"]
    assert page.display.readout.large.text() == f"{expected:.2f}°"
    assert page.display.readout.source.text() == "b <i>.wav"
    likelihood = page.display.likelihood.marks
    assert likelihood.grid[0][np.nanargmax(likelihood.log_likelihood)] == pytest.approx(31.2, abs=0.5)

    rows = exported(qtbot, page, tmp_path / "files.csv", monkeypatch)
    assert [row["status"] for row in rows] == ["ok", "ok", "quiet", "error"]
    assert float(rows[1]["azimuth_deg"]) == expected
    assert float(rows[0]["azimuth_deg_low"]) < float(rows[0]["azimuth_deg"]) < float(rows[0]["azimuth_deg_high"])
    assert "cannot be read as audio" in rows[3]["reason"]


def test_a_recorders_other_channel_can_be_chosen(qtbot, page, tmp_path):
    soundfile.write(tmp_path / "two.wav", np.hstack([heard_at(14).samples, heard_at(27.5).samples]), RATE)
    page.locate_files([tmp_path / "two.wav"])
    settle(qtbot, page.session)
    assert "channel" in page.display.readout.reason.text()
    type_in(page.channels, "2")
    settle(qtbot, page.session)
    assert page.table.rows.answers[0].position["azimuth_deg"] == pytest.approx(27.5, abs=0.5)


def test_a_long_file_can_be_scrubbed(qtbot, page, tmp_path, monkeypatch):
    rig = quick_rig(seed=2)
    rig.hide(lambda seconds: 15.3 if seconds < 2 else 34.6)
    page.locate_files([write(tmp_path / "long.wav", record_query(rig, 5.5))])
    settle(qtbot, page.session)
    readout = page.display.readout

    page.display.scrubber.setValue(15)
    assert readout.source.text() == "long.wav at 1.5 s"
    assert float(readout.large.text().rstrip("°")) == pytest.approx(15.3, abs=0.5)
    click_at(page.display.track, 5, 25)
    assert float(readout.large.text().rstrip("°")) == pytest.approx(34.6, abs=0.5)
    assert float(exported(qtbot, page, tmp_path / "track.csv", monkeypatch)[-1]["time_s"]) == 5.5


def test_a_floor_plan_shows_two_axes(qtbot, show, tmp_path):
    space = Space(("x_m", "y_m"))
    calibration = recorded_project(
        tmp_path / "floor.h5", Plan.grid(space, [(4, 4.2, 0.05), (1.4, 1.6, 0.05)], 1, 1), space
    )
    calibration.train()
    page = show(calibration)
    click_at(page.display.plan, 4.12, 1.47)
    click(page.listen)
    until(qtbot, lambda: found(page, (4.12, 1.47), 0.02) and page.display.likelihood.marks)
    assert [name for name, _ in page.display.readout.large.lines] == ["x", "y"]
    assert not page.display.dial.isVisible()
    assert colourful(inside_axes(page.display.likelihood)) > 100


def test_without_labels_a_sound_is_placed_on_the_embedding_only(qtbot, show, project_copy, tmp_path):
    project_copy.relabel(dict.fromkeys(range(1, 63)))
    project_copy.train()
    page = show(project_copy)
    page.locate_files([write(tmp_path / "a.wav", heard_at(25))])
    settle(qtbot, page.session)
    assert page.display.readout.large.text() == "Unknown" and "labels" in page.display.readout.reason.text()
    assert len(page.display.embedding._heard.points) == 1


def test_an_untrained_project_says_what_to_do(qtbot, show, window, tmp_path):
    page = show(Calibration.create(tmp_path / "new.h5"))
    assert page.empty.isVisible() and not page.listen.isVisible()


def test_a_small_copy_opened_read_only_localizes(qtbot, show, window, project_copy, tmp_path):
    project_copy.exclude([3])
    project_copy.train()
    project_copy.project.save_small_copy(tmp_path / "small.h5")
    page = show(Calibration.open(tmp_path / "small.h5", read_only=True))
    page.locate_files([write(tmp_path / "a.wav", heard_at(25.5))])
    settle(qtbot, page.session)
    assert page.table.rows.answers[0].position["azimuth_deg"] == pytest.approx(25.5, abs=0.5)
    assert window.banner.text() == ""


def test_a_moving_file_among_others_shows_its_track_rather_than_unknown(qtbot, page, tmp_path):
    rig = quick_rig(seed=2)
    rig.hide(lambda seconds: 15.3 + 5 * seconds)
    moving = write(tmp_path / "moving.wav", record_query(rig, 3))
    page.locate_files([moving, write(tmp_path / "still.wav", heard_at(21.4))])
    settle(qtbot, page.session)
    page.follow(moving)
    settle(qtbot, page.session)
    assert page.display.readout.source.text().startswith("moving.wav at ")
    assert 15 < float(page.display.readout.large.text().rstrip("°")) < 30


def test_the_true_angle_reads_as_the_labels_do(qtbot, show, tmp_path):
    calibration = recorded_project(tmp_path / "back.h5", Plan.grid(Space.of("azimuth_deg"), [(250, 260, 1)], 1, 1))
    calibration.train()
    page = show(calibration)
    page.hidden.move_to({"azimuth_deg": -104})
    click(page.listen)
    until(qtbot, lambda: found(page, (256,), 1))
    assert page.display.readout.facts["True position"].text() == "256.00°"


def test_an_example_offers_a_fresh_recording(qtbot, page, tmp_path, monkeypatch):
    assert not page.fresh.isVisible()
    small = replace(EXAMPLES["two-poles"], experiment=Stops(systems.TWO_POLES, (12, 12), seconds=2, rate=8000))
    monkeypatch.setitem(EXAMPLES, "two-poles", small)
    monkeypatch.setattr(secrets, "randbits", lambda _: 1)
    page.session.adopt(create("two-poles", tmp_path / "poles.h5"))
    settle(qtbot, page.session)
    click(page.fresh)
    settle(qtbot, page.session)
    answer = page.display.plan.marks.answer
    assert answer.position == pytest.approx(answer.truth, abs=0.1)
    assert page.display.readout.facts["Off by"].isVisible()
