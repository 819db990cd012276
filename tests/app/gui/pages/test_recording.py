import csv
import shutil
import time
from datetime import datetime

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QCursor, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from solomic.simulation.living_room import ELSEWHERE, GUEST, RATE, talk
from solomic_app.gui.pages.places import player
from solomic_app.gui.report.sheet import Sheet
from solomic_app.gui.steps import Step
from support.meetings import Table
from support.plots import LEFT, PLAIN, click_at, drag_through, frame_region, move_mouse, save_as, spot
from support.window import answer_file_dialogs, click, press, settle, type_in, until

TURN_SECONDS = 5.5  # with its pause


@pytest.fixture(scope="module")
def meeting(tmp_path_factory):
    path = tmp_path_factory.mktemp("meeting") / "meeting.wav"
    heard, _ = Table(seed=1).meeting([0, 1, 2, 0, 2, 1, 0, 1, 2])
    soundfile.write(path, heard.samples, heard.rate)
    return path


def drop(qtbot, window, path):
    QCursor.setPos(0, 0)
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(path)])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dragged, LEFT, PLAIN))
    until(qtbot, window.banner.text)
    settle(qtbot, window.session)


@pytest.fixture
def page(qtbot, window, meeting, tmp_path):
    drop(qtbot, window, shutil.copy(meeting, tmp_path))
    assert window.step is Step.DISCOVER and window.session.project.path == tmp_path / "meeting.h5"
    return window.page(Step.DISCOVER)


@pytest.fixture
def played(monkeypatch):
    """What would have gone to the loudspeaker."""
    parts = []
    monkeypatch.setattr(player, "play_parts", lambda given, tell: parts.extend(given))
    return parts


def heard(page):
    """The timeline's place in the middle of each of the first three turns."""
    middles, turns = (np.arange(3) + 0.5) * TURN_SECONDS, page.timeline.plot.data.turns
    return [min(turns, key=lambda turn: max(turn.start - at, at - turn.end)).place for at in middles]


def test_a_dropped_recording_shows_its_seats_which_light_up_and_play(qtbot, page, window, session, played):
    timeline, embedding = page.timeline.plot, page.map.embedding
    assert not embedding.isVisible() and not window.next.isVisible() and not page.remarks.isVisible()
    assert window.steps.states[Step.DISCOVER].mark == "done" and not any(
        take.has_audio for take in session.project.takes
    )
    click(page.show_map)
    assert heard(page) == ["1", "2", "3"] and session.status.model == "current"
    assert [int(row.share.text().split("%")[0]) for row in page.seats.rows] == pytest.approx([33] * 3, abs=8)

    turn = timeline.data.lanes["2"][0]
    frame_region(timeline)
    move_mouse(timeline, spot(timeline, (turn.start + turn.end) / 2, -1))
    assert [row.property("lit") for row in page.seats.rows] == [False, True, False]
    assert {page.found.labels[dot] for dot in embedding.marks.segments} == {"2"}
    click_at(timeline, (turn.start + turn.end) / 2, -1)
    settle(qtbot, session)
    assert [one.seconds for one in played] == pytest.approx([turn.seconds], abs=0.01)

    dots = np.flatnonzero(np.array(page.found.labels) == "3")
    move_mouse(embedding, spot(embedding, *embedding.points[dots[len(dots) // 2]]))
    assert timeline.marks.place == timeline.marks.turn.place == "3"

    played.clear()
    QTest.mouseClick(page.seats.rows[2], LEFT)
    settle(qtbot, session)
    assert sum(one.seconds for one in played) == pytest.approx(page.found.seconds_by_place["3"], abs=0.01)


def test_playing_goes_on_from_the_playhead_until_it_is_paused(qtbot, page, window, session, monkeypatch, tmp_path):
    def play_for_ever(parts, tell):
        played.append(sum(part.seconds for part in parts))
        while True:
            tell(7.0)
            time.sleep(0.01)

    played, plot = [], page.timeline.plot
    monkeypatch.setattr(player, "play_parts", play_for_ever)
    click_at(plot, 10, -3)  # in the empty lane of no place
    start = plot.playhead
    assert start == pytest.approx(10, abs=0.1) and not page.timeline.player.is_playing
    press(window, Qt.Key.Key_Space)
    until(qtbot, lambda: plot.playhead == start + 7)
    press(window, Qt.Key.Key_Space)
    settle(qtbot, session)
    assert plot.playhead == start + 7 and played == pytest.approx([page.found.seconds - start], abs=0.01)

    (tmp_path / "meeting.wav").rename(tmp_path / "gone.wav")
    click(page.timeline.play_button)
    until(qtbot, lambda: "has been moved" in window.banner.text())


def test_turns_are_corrected_by_keyboard_and_mouse_and_undone(qtbot, page, window, session, played):
    def first_turns(*keys):
        for key in keys:
            press(window, *key if isinstance(key, tuple) else (key,))
        settle(qtbot, session)
        return [(round(turn.start), round(turn.end), turn.place) for turn in page.found.timeline[:3]]

    key, plot, found = Qt.Key, page.timeline.plot, first_turns()
    later = (key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    end, second = found[0][1], found[1]
    assert first_turns(key.Key_Right, later, later, key.Key_S, key.Key_Down, key.Key_Down) == [
        (0, 2, "1"),
        (2, end, "3"),
        second,
    ]
    assert first_turns(later, key.Key_I, key.Key_0)[1] == (3, end, None)
    assert first_turns(key.Key_Delete)[:2] == [(0, 2, "1"), second]
    assert list(plot.data.lanes) == ["1", "2", "3", None]

    drag_through(plot, [(1, 0), (1, -1), (1, -2)])
    assert first_turns()[0] == (0, 2, "3") and list(plot.data.lanes) == ["1", "2", "3", None]
    drag_through(plot, [(plot.selected.end, -2), (5, -2), (8, -2)])
    assert first_turns()[:2] == [(0, 8, "3"), second], "the two overlap"
    QTest.mouseClick(plot.view.viewport(), Qt.MouseButton.RightButton, PLAIN, spot(plot, 4, -2))
    assert page.editor.menu.isVisible()
    page.editor.menu.actions()[1].trigger()
    page.editor.menu.close()
    assert first_turns()[:2] == [(0, 4, "3"), (4, 8, "3")]

    while session.project.undo_name:
        click(page.undo)
        settle(qtbot, session)
    assert first_turns() == found and session.status.model == "current"


def test_a_number_of_people_a_second_recording_and_reopening(qtbot, page, window, session, tmp_path):
    page.keep_audio.click()
    type_in(page.people, "2")
    settle(qtbot, session)
    assert len(page.found.places) == 2 and all(take.has_audio for take in session.status.usable)
    type_in(page.people, "5-6")  # more than there are
    settle(qtbot, session)
    assert page.remarks.isVisible() and window.steps.states[Step.DISCOVER].mark == "attention"
    page.people.clear()
    click(page.again)
    settle(qtbot, session)
    assert len(names := heard(page)) == len(set(names)) == len(page.found.places) and not page.remarks.isVisible()

    soundfile.write(tmp_path / "tuesday.wav", Table(seed=1).meeting([2, 1, 2, 1], 4)[0].samples, RATE)
    page.take_files([tmp_path / "tuesday.wav"])
    settle(qtbot, session)
    assert (page.found.name, page.recordings.count()) == ("tuesday.wav", 2)
    session.adopt(None)
    session.open(tmp_path / "meeting.h5")
    until(qtbot, lambda: window.step is Step.DISCOVER and page.found)
    page.recordings.setFocus()
    press(window, Qt.Key.Key_Up)
    assert page.found.name == "meeting.wav" and heard(page) == names


def test_places_are_named_merged_split_by_a_loop_and_exported(qtbot, page, window, session, tmp_path, monkeypatch):
    def after(act, *arguments):
        act(*arguments)
        settle(qtbot, session)
        return heard(page)

    assert after(type_in, page.seats.rows[0].name, "<b>Ann") == ["<b>Ann", "2", "3"]
    assert (
        after(type_in, page.seats.rows[1].name, " ") == ["<b>Ann", "2", "3"] and page.seats.rows[1].name.text() == "2"
    )
    click(page.show_map)
    embedding = page.map.embedding
    frame_region(embedding)
    own = embedding.points[np.array(page.found.labels) == "3"]
    assert after(page.seats.rows[2].others.actions()[1].trigger) == ["<b>Ann", "2", "2"]

    (left, right), (bottom, top) = np.percentile(own, [5, 95], axis=0).T + np.outer(
        np.ptp(embedding.points, axis=0), [-0.04, 0.04]
    )
    drag_through(embedding, [(left, bottom), (left, top), (right, top), (right, bottom)])
    assert after(type_in, page.loop_name, "door") == ["<b>Ann", "2", "door"]
    assert set(session.current_model.places) == {"<b>Ann", "2", "door"}, "it trained again by itself"

    save_as(monkeypatch, tmp_path / "turns.csv")
    click(page.timeline.export)
    rows = list(csv.DictReader((tmp_path / "turns.csv").read_text("utf-8-sig").splitlines()))
    assert {(row["file"], row["place"]) for row in rows} == {("meeting.wav", name) for name in ("<b>Ann", "2", "door")}
    (tmp_path / "words.srt").write_text("1\n00:00:12,000 --> 00:00:15,000\nIs it open?\n")
    answer_file_dialogs(monkeypatch, tmp_path / "words.srt")
    save_as(monkeypatch, tmp_path / "named.txt")
    click(page.timeline.transcript)
    assert (tmp_path / "named.txt").read_text().strip() == "[0:12] door: Is it open?"

    titles = []
    monkeypatch.setattr(Sheet, "title", lambda sheet, title, line: titles.append(title))
    save_as(monkeypatch, tmp_path / "report.pdf")
    after(click, page.report)
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF") and titles == ["Meeting report"]
    assert after(click, page.undo) == ["<b>Ann", "2", "2"]


def test_a_recording_without_places_leaves_no_project(qtbot, window, tmp_path):
    soundfile.write(tmp_path / "silence.wav", np.zeros(3 * RATE), RATE)
    drop(qtbot, window, tmp_path / "silence.wav")
    assert "too little talk" in window.banner.text() and window.step is Step.START
    assert [path.name for path in tmp_path.iterdir()] == ["silence.wav"]


def test_an_unknown_spot_is_taught_while_listening(qtbot, window, session, places_copy, monkeypatch):
    session.adopt(places_copy)
    page = window.page(Step.LISTEN)
    until(qtbot, lambda: page.model)
    session.equipment.virtual.paced = False
    page.talker.spot.choose(ELSEWHERE)
    click(page.listen)
    until(qtbot, lambda: page.learning.teach_spot.isVisible() and page.answer.time > 8)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("rug", True))
    click(page.learning.teach_spot)
    until(qtbot, lambda: "rug" in page.tiles.claims and "rug" in session.listening.listener.model.places)

    page.talker.spot.choose("desk")
    until(qtbot, lambda: page.tiles.lit == ("desk",))
    click(page.tiles.claims["desk"])
    until(qtbot, lambda: len(places_copy.status.places["desk"].takes) == 2)
    assert window.step is Step.LISTEN and session.listening.is_on


def test_learning_is_off_until_chosen_and_can_be_forgotten(qtbot, window, session, places_copy, monkeypatch):
    monkeypatch.setattr("solomic.live.learner._SAVE_SECONDS", 5.0)
    session.adopt(places_copy)
    page = window.page(Step.LISTEN)
    until(qtbot, lambda: page.model)
    session.equipment.virtual.paced = False
    for is_chosen in (False, True):
        click(page.listen)
        until(qtbot, lambda: page.answer and page.answer.time > 12)
        if is_chosen:  # The talker moves at random, and not all talk is kept.
            until(qtbot, page.learning.forget.isVisible)
        click(page.listen)
        settle(qtbot, session)
        assert page.learning.forget.isVisible() == is_chosen
        page.learning.switch.click()
    monkeypatch.setattr("solomic_app.gui.pages.places.learning.agrees", lambda *_: True)
    click(page.learning.forget)
    settle(qtbot, session)
    assert not page.learning.forget.isVisible() and not any(places_copy.learned_seconds.values())


def test_a_spot_that_keeps_being_used_is_named_or_ignored(qtbot, window, session, places_copy, monkeypatch):
    times = [datetime(2026, 3, 2, hour) for hour in range(9, 15)]
    places_copy.learn([talk(ELSEWHERE, 6, GUEST, 1)] * len(times), times)
    session.adopt(places_copy)
    learning = window.page(Step.LISTEN).learning
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("rug", True))
    for answer, is_named in ((learning.name_offer, True), (learning.ignore_offer, False)):
        until(qtbot, lambda: "Mon 14:00" in learning.offer.text())
        click(answer)
        settle(qtbot, session)
        assert not learning.offer.isVisible() and ("rug" in session.current_model.places) == is_named
        window.menus.undo.trigger()
