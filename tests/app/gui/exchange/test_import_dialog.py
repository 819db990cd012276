import pytest
import soundfile
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QPushButton

from solomic import Calibration
from solomic_app.gui.exchange.audio_tracks import ask_audio_track
from solomic_app.gui.exchange.import_dialog import import_recordings
from support.lab_files import RATE, decaying, noise, write_manifest, write_noises
from support.videos import write_video


@pytest.fixture
def settle(qtbot, session):
    return lambda: qtbot.waitUntil(lambda: not session.jobs.running)


def cells(dialog):
    model = dialog.preview.model()
    return [[model.index(row, at).data() for at in range(model.columnCount())] for row in range(model.rowCount())]


def answer(dialog, text):
    next(choice for choice in dialog.choices.findChildren(QPushButton) if text in choice.text()).click()


def test_from_a_question_through_the_preview_to_a_new_project(window, session, settle, tmp_path, monkeypatch):
    folder, path = write_noises(tmp_path / "lab", "<b>deg-10.wav", "<b>deg-30.wav"), tmp_path / "room.h5"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(path), ""))
    dialog = import_recordings(session, window, [folder])
    settle()
    assert "hyphen" in dialog.notice.text()
    assert not dialog.go.isEnabled()
    answer(dialog, "is -30")
    settle()
    assert cells(dialog) == [["<b>deg-10.wav", "-10", "automatic", ""], ["<b>deg-30.wav", "-30", "automatic", ""]]
    assert "The first has 1 channel." in dialog.summary.text()
    assert not path.exists()
    dialog.go.click()
    settle()
    assert session.project.path == path
    assert [take.position for take in session.project.takes] == [(-10,), (-30,)]


def test_microphones_are_joined_and_what_is_amiss_is_said(qtbot, window, session, settle, tmp_path):
    folder = write_noises(tmp_path / "lab", "az5_mic1.wav", "az5_mic2.wav")
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes()[:-100])
    (folder / "notes.txt").write_bytes(b"Monday")
    session.adopt(Calibration.create(tmp_path / "room.h5"))
    dialog = import_recordings(session, window, [folder])
    settle()
    answer(dialog, "are microphones")
    settle()
    assert dialog.join.text() == "mic1,mic2"
    assert cells(dialog) == [
        ["az5_mic1.wav + az5_mic2.wav", "5", "automatic", ""],
        ["notes.txt", "–", "–", "left out: not named as an audio file"],
    ]
    with qtbot.waitSignal(session.notified) as said:
        dialog.go.click()
    assert "az5_mic2.wav: The file is cut off" in said.args[0]
    assert [(take.channels, "cut off" in take.note) for take in session.project.takes] == [(2, True)]


def test_a_late_question_and_a_choice_of_channels(qtbot, window, session, settle, tmp_path):
    write_noises(tmp_path, "a.wav", channels=2)
    soundfile.write(tmp_path / "b.wav", decaying(), RATE)
    session.adopt(Calibration.create(tmp_path / "room.h5"))
    dialog = import_recordings(session, window, [write_manifest(tmp_path, "file,azimuth\na.wav,0\nb.wav,5\n")])
    settle()
    for typed, expected in (("3", "It has 2 channel(s)"), ("1", "")):
        dialog.channels.clear()
        qtbot.keyClicks(dialog.channels, typed)
        assert not dialog.go.isEnabled()
        qtbot.keyClick(dialog.channels, Qt.Key.Key_Return)
        settle()
        assert expected in dialog.notice.text()
    dialog.go.click()
    settle()
    assert "b.wav looks like an impulse response" in dialog.notice.text()
    assert session.project.takes == ()
    answer(dialog, "recordings")
    settle()
    dialog.go.click()
    settle()
    assert [take.channels for take in session.project.takes] == [1, 1]


@pytest.fixture
def two_tracks(tmp_path):
    tracks = ([(0, gain * noise(seconds=1, rate=16000)[:, 0])] for gain in (1, 0.1))
    return write_video(tmp_path / "az10.mkv", 1, *tracks, titles=["Desktop", "Room"])


def test_another_audio_track_is_named_and_imported(window, session, settle, tmp_path, two_tracks):
    session.adopt(Calibration.create(tmp_path / "room.h5"))
    dialog = import_recordings(session, window, [two_tracks])
    settle()
    assert "Room" in dialog.summary.text()
    dialog.audio_track.setValue(2)
    settle()
    dialog.go.click()
    settle()
    assert [round(take.level_db) for take in session.open_calibration.takes] == [-40]


def test_the_audio_track_is_asked_for_only_if_there_are_several(window, tmp_path, two_tracks, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getItem", lambda *given: (next(n for n in given[3] if "Room" in n), True))
    assert ask_audio_track(window, [two_tracks]) == (2, True)
    assert ask_audio_track(window, [write_noises(tmp_path, "a.wav") / "a.wav"]) == (None, True)
    assert ask_audio_track(window, [tmp_path]) == (None, True)


def test_cancel_stops_an_import_and_adds_nothing(window, session, settle, tmp_path):
    folder = write_noises(tmp_path / "lab", *(f"az{angle}.wav" for angle in range(100)))
    session.adopt(Calibration.create(tmp_path / "room.h5"))
    dialog = import_recordings(session, window, [folder])
    settle()
    dialog.go.click()
    dialog.reject()
    settle()
    assert session.project.takes == ()
    assert dialog.isVisible()
    assert dialog.go.isEnabled()
