"""What a project keeps of its recordings, and how their timelines are corrected."""

import shutil
from dataclasses import replace

import h5py
import numpy as np
import pytest
import soundfile
from scipy import signal

from solomic import Calibration, InputError, ProjectError, Turn, export_small_copy
from solomic.data.timeline import Doubt
from solomic.data.turn_algebra import consolidated, single_talk, utterances
from solomic.simulation.living_room import GUEST
from support.meetings import RATE, agreement
from support.released import released


def spans(found):
    return [(round(turn.start, 2), round(turn.end, 2), turn.place) for turn in found.timeline]


def test_no_audio_is_kept_and_the_project_is_smaller_than_an_mp3_of_it(empty, meeting, tmp_path):
    soundfile.write(tmp_path / "talk.wav", signal.resample_poly(meeting[1].samples, 3, 1), 3 * RATE)
    found = empty.discover(tmp_path / "talk.wav")
    with pytest.raises(ProjectError, match="no audio"):
        empty.audio(empty.takes[0])
    empty.close()
    with h5py.File(empty.path) as file:
        assert not len(file.get("audio", ())) and not len(file.get("pauses", ()))
        assert max(rows.size for rows in file["spectra"].values()) <= 4 * 801
    assert empty.path.stat().st_size < 16_000 * found.seconds


def test_playing_reads_the_original_and_finds_it_again_after_a_move(empty, meeting, tmp_path):
    (folder := tmp_path / "recordings").mkdir()
    found = empty.discover(path := shutil.copy(meeting[0], folder))
    assert np.allclose(empty.discovered_sound(1, 2).samples, meeting[1].samples[RATE : 2 * RATE], atol=1e-4)
    moved = shutil.move(path, folder / "renamed.wav")
    with pytest.raises(InputError, match=r"meeting\.wav has been moved"):
        empty.discovered_sound(1, 2)

    empty.reassign_turn(found.turns[0], "door")
    empty.split_turn(empty.discovery.turns[1], 8)
    empty.reassign_turn(empty.discovery.turns[1], "guest")
    empty.rename_place("guest", "Eve")
    corrected, takes = spans(empty.discovery), len(empty.takes)
    assert empty.discovery.places[:2] == ("door", "Eve") and "Eve" not in empty.status.places
    assert spans(empty.discover(moved)) == corrected and len(empty.takes) == takes
    assert empty.discovered_sound(1, 2).seconds == 1 and empty.status.model == "current"


def test_a_small_copy_takes_more_recordings(discovered, table, tmp_path):
    export_small_copy(discovered, tmp_path / "small.h5")
    sound, turns = table.meeting([0, 3, 1, 3, 0, 3], voices=[GUEST])
    with Calibration.open(tmp_path / "small.h5") as small:
        assert agreement(small.discover(sound).turns, turns, "1234") > 0.9
        assert small.locate(table.talk(3, 3)).place == "4"


def test_each_recording_keeps_its_corrected_timeline_through_renames_and_merges(discovered, table):
    discovered.reassign_turn(discovered.discovery.turns[1], None)
    first = spans(discovered.discovery)
    discovered.discover(table.meeting([0, 1, 0, 1])[0])
    assert [one.number for one in discovered.discoveries] == [1, 2] and spans(discovered.discoveries[0]) == first

    discovered.rename_place("1", "Anna")
    discovered.rename_place("2", "Anna")
    assert [one.places for one in discovered.discoveries] == [("Anna", "3"), ("Anna",)]
    discovered.undo()
    discovered.remove_place("2")
    assert [one.places for one in discovered.discoveries] == [("Anna", "3"), ("Anna",)]
    discovered.trim_turn(discovered.discoveries[0].turns[0], start=1)
    discovered.restore_place("2")
    discovered.close()
    with Calibration.open(discovered.path, read_only=True) as again:
        assert [set(one.places) for one in again.discoveries] == [{"Anna", "2", "3"}, {"Anna", "2"}]
        assert spans(again.discoveries[0])[:2] == [(1, first[0][1], "Anna"), first[1]]


def test_analysing_anew_leaves_a_corrected_timeline_listed(discovered):
    discovered.remove_turn(discovered.discovery.turns[0])
    corrected = spans(discovered.discovery)
    found = discovered.discover(discovered.discovery, places=2)
    assert (found.number, len(found.places), str(found.count)) == (2, 2, "2")
    assert spans(discovered.discoveries[0]) == corrected
    discovered.erase_batch(1)
    assert [one.number for one in discovered.discoveries] == [2]


def test_erased_audio_stays_erased_through_corrections_and_the_next_recording(empty, meeting, table):
    turn = empty.discover(meeting[0], keep_audio=True).turns[0]
    empty.erase_audio()
    empty.split_turn(turn, 2.5)
    empty.reassign_turn(empty.discovery.turns[0], "door")
    assert empty.discover(table.meeting([2, 1, 2])[0]).places == ("3", "2")
    assert "door" in empty.status.places and not any(take.has_audio for take in empty.takes)


def test_turns_are_split_given_away_and_trimmed_into_an_overlap_and_each_step_is_undone(discovered):
    states, takes = [spans(discovered.discovery)], discovered.status.usable
    (start, end, _), (_, second_end, _) = states[0][:2]
    for correct in (
        lambda turns: discovered.split_turn(turns[0], 2),
        lambda turns: discovered.reassign_turn(turns[0], "3"),
        lambda turns: discovered.trim_turn(turns[2], start=4),
        lambda turns: discovered.trim_turn(turns[0], start=-5, end=1.5),
    ):
        correct(discovered.discovery.turns)
        states.append(spans(discovered.discovery))
    assert states[1][:2] == [(start, 2, "1"), (2, end, "1")]
    assert states[-1][:3] == [(0, 1.5, "3"), (2, end, "1"), (4, second_end, "2")] and states[-1][3:] == states[0][2:]
    assert discovered.takes[0].excluded, "it now holds the talk of three seats"
    assert sum(discovered.discovery.shares.values()) == pytest.approx(1)
    for state in states[-2::-1]:
        discovered.undo()
        assert spans(discovered.discovery) == state
    assert discovered.status.usable == takes and discovered.status.model == "current"


def test_takes_follow_their_turn_and_the_model_then_doubts_a_wrong_correction(discovered):
    assert not discovered.discovery.doubts
    discovered.reassign_turn(turn := discovered.discovery.turns[3], "2")
    assert [take.place for take in discovered.takes[:4]] == ["1", "2", "1", "1"]
    discovered.train()
    (doubt,) = discovered.discovery.doubts
    assert (doubt.kind, doubt.names, doubt.numbers) == (Doubt.SEAT_MIXED, ("2",), (turn.start,))


def test_seats_that_are_not_apart_are_doubted_until_they_are_merged(empty, meeting):
    found = empty.discover(meeting[1], places=5)
    assert {doubt.kind for doubt in found.doubts} & {Doubt.SEATS_ALIKE, Doubt.SEAT_MIXED, Doubt.SEAT_UNRECOGNISED}
    for place in found.places:
        own = [turn for turn in found.turns if turn.place == place]
        seat = max(range(3), key=lambda seat: agreement(own, meeting[2], {**dict.fromkeys(range(3), ""), seat: place}))
        empty.rename_place(place, f"seat {seat}")
    empty.train()
    assert [doubt.kind for doubt in empty.discovery.doubts if doubt.kind is not Doubt.FEWER_SEATS] == []


def test_corrections_in_a_second_file_are_on_its_own_clock_and_stay_within_it(empty, meeting, tmp_path):
    for name, samples in zip("ab", np.array_split(meeting[1].samples, 2), strict=True):
        soundfile.write(tmp_path / f"{name}.wav", samples, RATE)
    turn = next(turn for turn in empty.discover(tmp_path).turns if turn.file.endswith("b.wav"))
    empty.trim_turn(turn, -3, 2)
    assert replace(turn, start=0, end=2) in empty.discovery.turns


def test_a_correction_that_cannot_be_made_says_why_and_changes_nothing(discovered):
    found = discovered.discovery
    turn = found.turns[0]
    for words, correct in {
        "cannot be split": lambda: discovered.split_turn(turn, turn.end),
        "no talk": lambda: discovered.trim_turn(turn, 3, 2),
        "would hold": lambda: discovered.trim_turn(turn, end=float("nan")),
        "no such turn": lambda: discovered.reassign_turn(Turn(1, 2, "1"), "2"),
        "needs a name": lambda: discovered.reassign_turn(turn, " "),
        "no recording 7": lambda: discovered.remove_turn(turn, recording=7),
    }.items():
        with pytest.raises(InputError, match=words):
            correct()
    assert discovered.discovery is found


@pytest.mark.parametrize("size", ["", "-small"])
def test_the_timeline_of_format_3_opens_as_it_was_and_migrates_with_its_first_correction(size, tmp_path):
    stored = [(0, 7.2, "Ana"), (7.2, 13.6, "2"), (13.6, 24, "Ana"), (24, 28, "2")]
    before = (path := released(f"format-3-meeting{size}", tmp_path)).read_bytes()
    with Calibration.open(path) as calibration:
        found = calibration.discovery
        assert spans(found) == stored and found.labels == tuple(np.repeat(["Ana", "2"] * 2, [18, 16, 26, 10]))
        assert path.read_bytes() == before
        calibration.rename_place("2", "Ben")
        calibration.undo()
        assert spans(calibration.discovery) == stored
        calibration.reassign_turn(found.turns[3], "Ana")
    with h5py.File(path) as file:
        assert "discovery" not in file
    with Calibration.open(path, read_only=True) as calibration:
        (migrated,) = calibration.discoveries
        assert spans(migrated) == [*stored[:3], (24, 28, "Ana")] and calibration.takes[3].place == "Ana"
        assert migrated.files == found.files and np.array_equal(migrated.coordinates, found.coordinates)


@pytest.mark.parametrize("seed", range(10))
def test_single_talk_is_the_time_in_which_just_one_place_has_turns(seed):
    rng = np.random.default_rng(seed)
    ends = zip(rng.integers(0, 150, 15).tolist(), rng.integers(1, 30, 15).tolist(), strict=True)
    turns = [Turn(start, start + length, [None, "a", "b"][rng.integers(3)]) for start, length in ends]

    def places_at(turns, time):
        return [turn.place for turn in turns if turn.start < time < turn.end]

    joined = consolidated(turns)
    for time in np.arange(180) + 0.501:
        talking = list(set(places_at(turns, time)))
        assert len(places_at(joined, time)) == len(talking)
        assert (
            places_at(single_talk(joined), time) == places_at(utterances(joined), time) == talking * (len(talking) == 1)
        )
    assert all(one.seconds <= 12 for one in utterances(joined))


def test_turns_name_the_file_where_it_is_found(empty, meeting, tmp_path):
    (folder := tmp_path / "recordings").mkdir()
    empty.discover(path := shutil.copy(meeting[0], folder))
    shutil.copy(path, tmp_path)
    assert {turn.file for turn in Calibration.open(empty.path, read_only=True).discovery.turns} == {path}
    shutil.rmtree(folder)
    moved = Calibration.open(empty.path, read_only=True).discovery
    assert {turn.file for turn in moved.turns} == {str(tmp_path / "meeting.wav")}


def test_a_recording_that_adds_no_take_can_be_undone_and_erased(discovered, meeting, tmp_path, monkeypatch):
    monkeypatch.setattr("solomic.discovering.takes._LEARNED_TAKES", 0)
    soundfile.write(again := tmp_path / "secret.flac", meeting[1].samples, RATE)
    usable, found = discovered.status.usable, discovered.discover(again)
    assert discovered.status.usable == usable and (found.number, found.batch) == (2, 2)
    discovered.undo_import()
    assert len(discovered.discoveries) == 1
    discovered.erase_batch(found.batch)
    assert b"secret" not in discovered.path.read_bytes() and discovered.status.model == "current"


def test_a_correction_or_a_run_that_changes_nothing_is_still_what_undo_takes_back(discovered, meeting):
    discovered.rename_place("1", "Ana")
    discovered.reassign_turn(discovered.discovery.turns[0], "Ana")
    discovered.discover(meeting[0])
    for _ in range(2):
        discovered.undo()
        assert "Ana" in discovered.discovery.places
