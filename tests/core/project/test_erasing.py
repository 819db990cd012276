"""What is erased or forgotten is gone from the file's bytes, and a small copy never had it."""

import re
import stat
import sys
from dataclasses import replace

import h5py
import numpy as np
import pytest

from solomic import Calibration, Cancelled, InputError, ProjectError, export_small_copy
from solomic.project import system
from support.released import released


def holds(path, *arrays):
    """Whether the file has a telling part of any of these arrays. Spectra are stored in chunks, so a short one."""
    content = path.read_bytes()
    return any(np.ravel(array)[len(np.ravel(array)) // 3 :][:48].tobytes() in content for array in arrays)


def stored(path, *names):
    with h5py.File(path, locking=False) as file:
        return [file[name][()] for name in names]


@pytest.fixture
def home(tmp_path):
    with Calibration.open(released("format-3-places", tmp_path)) as home:
        yield home


def test_without_its_audio_a_project_answers_as_before_and_takes_more(home):
    query, audio = home.audio(home.takes[3]), stored(home.path, "audio/000001", "audio/000007")
    before, learned = home.locate(query), home.learned_seconds
    home.erase_audio(3)
    assert holds(home.path, audio[0]) and not holds(home.path, audio[1])
    home.erase_audio()
    assert not holds(home.path, *audio) and list(home.path.parent.iterdir()) == [home.path]
    with Calibration.open(home.path, read_only=True) as again:
        assert (again.locate(query), again.learned_seconds) == (before, learned)
        assert again.status.contents == home.status.contents
        with pytest.raises(ProjectError, match="was erased"):
            again.audio(again.takes[0])
    home.add(query.part(0, 30_000), "desk")
    assert home.train() and home.audio(home.takes[-1]).frames == 30_000


def test_an_erased_batch_leaves_no_sound_name_model_or_learned_talk_behind(home):
    home.rename_place("desk", "Schreibtisch")
    home.include_batch(3)
    home.train()
    audio, spectra, power, places = stored(
        home.path, "audio/000002", "spectra/000002", "learned/power", "learned/places"
    )
    of_desk, ripple = power[places == home.takes[1].place_id], home.model.recogniser.ripples[0]
    assert all(holds(home.path, array) for array in (audio, spectra[0], of_desk[0], ripple))
    home.erase_batch(1)
    assert not holds(home.path, audio, spectra[0], *of_desk, ripple)
    assert not re.search(rb"Schreibtisch|desk|home\.csv|home/\d|kept as a question", home.path.read_bytes())
    assert (home.model.places, home.project.undo_name, len(home.runs)) == (("Sessel", "sofa"), None, 1)
    assert [take.erased for take in home.takes] == [True] * 4 + [False] * 3
    for act in (lambda: home.include_batch(1), lambda: home.include([2]), lambda: home.move_takes([2], "sofa")):
        with pytest.raises(InputError, match="erased"):
            act()


def test_an_erased_meeting_takes_its_timeline_along(tmp_path):
    with Calibration.open(released("format-3-meeting", tmp_path)) as meeting:
        meeting.rename_place("2", "Chen")
        meeting.undo_import()
        meeting.erase_batch(1)
        assert (meeting.discoveries, meeting.status.model) == ((), "none")
    assert not re.search(rb"interviews|meeting\.wav|Chen|Ana", meeting.path.read_bytes())
    assert meeting.path.stat().st_size < 50_000


def test_forgetting_removes_the_bytes_of_earlier_states_too(home):
    power, times = stored(home.path, "learned/power", "learned/times")
    home.learn([home.audio(home.takes[0]).part(0, 48_000)])
    home.forget_learned()
    home.undo()
    content = home.path.read_bytes()
    assert not holds(home.path, *power) and not any(time.tobytes() in content for time in times)
    assert not home.has_learned and home.model.places


def test_a_project_in_memory_can_be_erased(home):
    copy = Calibration.from_files(None, home.path)
    copy.erase_audio()
    assert not any(take.has_audio for take in copy.takes) and copy.train()


@pytest.mark.parametrize("mishap", ["cancel", "no rename"])
def test_erasing_that_fails_leaves_the_project_whole_and_open(home, monkeypatch, mishap):
    def cancel(_, share):
        if mishap == "cancel" and share > 0.3:
            raise Cancelled

    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    before = home.path.read_bytes()
    with monkeypatch.context() as patch, pytest.raises((Cancelled, ProjectError)):
        patch.setattr(type(home.path), "replace", refuse)
        patch.setattr(system, "_PAUSES", ())
        home.erase_audio(progress=cancel)
    assert home.path.read_bytes() == before and list(home.path.parent.iterdir()) == [home.path]
    home.annotate([1], "still open")
    assert home.audio(home.takes[0])


@pytest.mark.skipif(sys.platform == "win32", reason="links and modes")
def test_the_new_file_keeps_its_link_its_mode_and_its_lock_and_a_reader_is_told(home):
    home.close()
    home.path.chmod(0o600)
    (link := home.path.with_name("link.h5")).symlink_to(home.path)
    home.path.with_name(home.path.name + "-draft").write_text("left by a kill")
    with Calibration.open(link, read_only=True) as reader, Calibration.open(link) as writer:
        writer.erase_audio()
        with pytest.raises(ProjectError, match="open already"):
            Calibration.open(home.path)
        with pytest.raises(ProjectError, match="Open it again"):
            reader.audio(reader.takes[0])
    assert link.is_symlink() and stat.S_IMODE(home.path.stat().st_mode) == 0o600
    assert set(home.path.parent.iterdir()) == {home.path, link}


@pytest.mark.parametrize("name", ["format-3-places", "format-3-meeting"])
def test_a_small_copy_has_no_learned_talk_times_of_day_or_names_of_files(name, tmp_path):
    with Calibration.open(released(name, tmp_path), read_only=True) as original:
        export_small_copy(original, small := tmp_path / "small.h5")
        query = original.audio(original.takes[0])
    assert not re.search(rb"\d{4}-\d\d-\d\dT\d\d:|interviews|\.wav|\.csv", small.read_bytes())
    with h5py.File(small) as file:
        assert not {"learned", "discovery", "audio"} & set(file)
    with Calibration.open(small) as copy:
        assert copy.locate(query).place == original.takes[0].place and copy.train()


def test_a_small_copy_does_not_name_the_file_of_a_recording_in_motion(project_copy, tmp_path):
    project = project_copy.project
    project.amend(replace(take, stretch=f"clients/way.wav #{take.id // 4}") for take in project.takes)
    project.set_model(project.stored_model, project.status.usable)
    export_small_copy(project_copy, small := tmp_path / "small.h5")
    assert b"way.wav" not in small.read_bytes()
    with Calibration.open(small) as copy:
        assert copy.model and copy.project.run_embedding(copy.status.run)
        assert len({take.stretch for take in copy.takes}) == len({take.stretch for take in project.takes})
