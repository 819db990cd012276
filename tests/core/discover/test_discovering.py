import numpy as np
import pytest
import soundfile
from scipy import signal

from solomic import Calibration, Cancelled, InputError, Recording, Turn, limits
from solomic.data.timeline import Doubt
from solomic.io.turns import write_turns
from solomic.models.diarization import embedding, reading
from solomic.network_training import sounds
from solomic.simulation.living_room import GUEST, RATE, TEACHER
from solomic.simulation.voice import Voice
from support.meetings import ORDER, VOICES, Table, agreement


def test_seats_are_numbered_as_they_appear_and_the_project_answers(discovered, meeting, table):
    found = discovered.discovery
    assert found.places == found.new == ("1", "2", "3") and not found.remarks
    assert agreement(found.turns, meeting[2], "123") > 0.9
    assert list(found.shares.values()) == pytest.approx([1 / 3] * 3, abs=0.05)
    assert [discovered.locate(table.talk(seat, 3, GUEST)).place for seat in range(4)] == ["1", "2", "3", None]
    assert {take.batch for take in discovered.takes} == {1}
    # Three clusters: two eigenvalues near 1 after the trivial one, and then a drop.
    assert np.diff(found.eigenvalues).argmin() == 2


def test_it_finds_where_and_not_who(empty, table):
    sound, turns = table.meeting(ORDER, voices=[TEACHER])
    assert agreement(empty.discover(sound).turns, turns, "123") > 0.9
    empty.undo()
    assert empty.discover(table.meeting([0] * 8, voices=[TEACHER, GUEST])[0]).places == ("1",)


@pytest.mark.parametrize(("given", "count"), [(2, 2), ((2, 5), 3), ("4 – 6", 4)])
def test_a_given_number_or_range_is_heeded_also_on_a_rerun(discovered, meeting, given, count):
    for number, name in zip("123", names := ("Anna", "Ben", "Chen"), strict=True):
        discovered.rename_place(number, name)
    found = discovered.discover(meeting[0], places=given)
    assert len(found.places) == count and set(found.places) == set(discovered.status.places)
    assert agreement(found.turns, meeting[2], names) > 0.6, "the seats keep their names"
    assert discovered.discoveries == (found,) and discovered.status.model == "current"
    discovered.undo()
    assert discovered.discovery.places == tuple(discovered.status.places) == names


def test_a_given_number_also_bounds_the_known_places(discovered, table):
    sound, _ = table.meeting([0, 1, 0, 1, 2, 0, 1])
    assert discovered.discover(sound, places=2).places == ("1", "2")


@pytest.mark.parametrize("given", [0, -1, 101, "5-3", "3-4-5", "three", "", 2.5, (0, 3)])
def test_a_number_that_makes_no_sense_is_refused(empty, meeting, given):
    with pytest.raises(InputError, match="Give 1 to 100"):
        empty.discover(meeting[0], places=given)


def test_a_fan_that_starts_is_no_place(empty, table):
    sound, turns = table.meeting(ORDER)
    samples = np.pad(sound.samples, ((0, 12 * RATE), (0, 0)))
    samples[25 * RATE :] += 0.3 * table.fan(len(samples) - 25 * RATE)
    found = empty.discover(Recording(samples, RATE))
    assert found.places == ("1", "2", "3")
    assert agreement(found.turns, turns, "123") > 0.9
    assert found.timeline[-1].end < turns[-1].end + 1


@pytest.mark.parametrize("given", [None, 5, "4-6"])
def test_seats_with_three_seconds_of_talk_are_kept_apart(empty, given):
    sound, turns = Table(seed=4).meeting(range(5), seconds=3)
    found = empty.discover(sound, places=given)
    assert len(found.places) == 5 and agreement(found.turns, turns, "12345") > 0.85


def test_two_who_talk_at_once_both_have_a_turn(empty, table):
    sound, turns = table.meeting([0, 1, 0, 1], seconds=6)
    interjection = table.heard(1, 3, VOICES[1])
    sound.samples[round(14.5 * RATE) :][: len(interjection)] += interjection
    found = empty.discover(sound)
    assert found.places == ("1", "2") and agreement(found.turns, turns, "12") > 0.9
    assert agreement(found.turns, [Turn(14.5, 17.5, 1)], "12") > 0.6


def test_music_is_no_place_and_no_talk(empty, table):
    sound, turns = table.meeting([0, 1, 0, 1])
    music = signal.resample_poly(sounds.music(np.random.default_rng(0), 3 * RATE), 4, 1)
    played = table.room.record(table.room.play(music, table.seats[4]))
    found = empty.discover(Recording(np.r_[sound.samples, played.samples], RATE))
    assert found.places == ("1", "2")
    assert sum(turn.seconds for turn in found.timeline if turn.start > turns[-1].end) < 2


def test_talk_in_passing_is_a_turn_without_a_place(empty):
    table = Table(seed=0)  # Its own, so that earlier tests cannot change the draw. The manual says how often it fails.
    sound, _ = table.meeting([0, 1, 0, 1])
    walk = table.talk(3, 4, GUEST, to=4)
    found = empty.discover(Recording(np.r_[sound.samples, walk.samples], RATE))
    assert found.places == ("1", "2")
    assert agreement(found.turns, [Turn(sound.seconds, sound.seconds + 4, 0)], [None]) > 0.5


def test_a_talker_who_sits_differently_later_stays_one_seat(empty, table):
    parts = [
        table.talk(seat, 5, VOICES[seat], off=(0.15 * (seat == 0 and later), 0, 0))
        for later in (0, 1)
        for seat in (0, 1, 0)
    ]
    found = empty.discover(Recording(np.concatenate([part.samples for part in parts]), RATE))
    assert found.places == ("1", "2") and not found.remarks


def test_a_pushed_microphone_is_dated_and_the_seats_are_joined(empty):
    table = Table(seed=1)
    before, turns = table.meeting(ORDER[:6])
    table.room.capsules[:, 0] += 0.3
    after, later = table.meeting(ORDER[:6])
    turns += [Turn(turn.start + before.seconds, turn.end + before.seconds, turn.place) for turn in later]
    found = empty.discover(Recording(np.r_[before.samples, after.samples], RATE))
    assert found.doubts[0].kind is Doubt.MICROPHONE_MOVED and "moved at 0:3" in found.remarks[0]
    assert found.doubts[0].numbers[0] == pytest.approx(before.seconds, abs=2)
    assert agreement(found.turns, turns, "123") > 0.9


def test_several_microphones_in_files_of_their_own(empty, tmp_path):
    sound, turns = Table(seed=2, microphones=2).meeting(ORDER[:6])
    for name, channel in zip("LR", sound.samples.T, strict=True):
        soundfile.write(tmp_path / f"talk-{name}.flac", signal.resample_poly(channel, 441, 320), 22_050)
    found = empty.discover(list(tmp_path.glob("*.flac")), join=["L", "R"])
    assert agreement(found.turns, turns, "123") > 0.9
    assert empty.model.channels == 2


def test_a_long_recording_keeps_its_seats_through_stretches_and_follows_a_loop(empty, meeting, monkeypatch):
    monkeypatch.setattr(embedding, "_MOST_EMBEDDED", 80)
    monkeypatch.setattr(reading, "_STRETCH_BLOCKS", 1)
    found = empty.discover(meeting[1])
    assert len(found.coordinates) == 80 and agreement(found.turns, meeting[2], "123") > 0.9
    empty.name_points(np.flatnonzero(np.array(found.labels) == "2"), "x")
    assert agreement(empty.discovery.turns, meeting[2], "1x3") > 0.9


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("headsets", "holds no room"),
        ("walker", "nobody in it keeps still"),
        ("silence", "too little"),
        ("fan", "too little"),
    ],
)
def test_what_holds_no_places_says_why_and_stores_nothing(empty, table, kind, words):
    rng = np.random.default_rng(0)
    dry = np.concatenate([0.02 * Voice.from_seed(seed % 3).speak(5, RATE, rng) for seed in range(3)])
    samples = {"headsets": dry + 1e-4 * rng.standard_normal(len(dry)), "silence": 0 * dry, "fan": table.fan(len(dry))}
    if kind == "walker":
        samples[kind] = np.concatenate([table.talk(seat, 4, to=seat + 1).samples for seat in range(4)])
    with pytest.raises(InputError, match=words):
        empty.discover(Recording(samples[kind], RATE))
    assert not empty.takes and empty.discovery is None


def test_files_are_one_room_only_if_they_sound_so(empty, meeting, tmp_path):
    first, second = np.array_split(meeting[1].samples, 2)
    other = 3 * Table(seed=3).meeting(ORDER[:6])[0].samples
    for name, samples in {"a": first, "b": second, "other": other}.items():
        soundfile.write(tmp_path / f"{name}.wav", samples, RATE)
    with pytest.raises(InputError, match=r"a\.wav and other\.wav do not sound like one room"):
        empty.discover(tmp_path)
    found = empty.discover([tmp_path / "a.wav", tmp_path / "b.wav"])
    assert [{turn.place for turn in found.turns if turn.file.endswith(name)} for name in ("a.wav", "b.wav")] == [
        {*"123"}
    ] * 2
    assert max(turn.end for turn in found.turns) <= len(first) / RATE


def test_a_taught_project_gains_takes_and_a_place_as_one_act(discovered, table):
    discovered.rename_place("1", "chair")
    before, (sound, turns) = discovered.status.usable, table.meeting([0, 3, 1, 3, 0, 3], voices=[GUEST])
    twice_saved = Recording(np.tile(sound.samples, 2), RATE)
    found = discovered.discover(twice_saved)
    assert (found.places, found.new) == (("chair", "1", "2"), ("1",))
    assert agreement(found.turns, turns, ["chair", "2", "3", "1"]) > 0.9
    assert {(take.place, take.learned) for take in discovered.project.batch(2).takes} == {
        ("chair", True),
        ("2", True),
        ("1", False),
    }
    discovered.undo()
    assert discovered.status.usable == before and discovered.status.model == "current"
    assert discovered.discovery.places == ("chair", "2", "3")
    discovered.redo()
    discovered.undo_import()
    assert discovered.status.usable == before and discovered.discovery.places == ("chair", "2", "3")


def test_a_run_that_is_stopped_changes_nothing(discovered, table):
    def stop_in_training(stage, share):
        if share >= 0.95:
            raise Cancelled

    before = discovered.status.usable
    with pytest.raises(Cancelled):
        discovered.discover(table.meeting([3, 3, 0])[0], progress=stop_in_training)
    assert discovered.status.usable == before and discovered.status.model == "current"
    assert discovered.discovery.places == ("1", "2", "3")


def test_merging_splitting_and_undo_move_the_timeline_and_the_takes(discovered, meeting, table):
    second = np.flatnonzero(np.array(discovered.discovery.labels) == "2")
    discovered.rename_place("2", "1")
    assert discovered.discovery.places == ("1", "3")
    discovered.name_points(second, "window")
    assert agreement(discovered.discovery.turns, meeting[2], ["1", "window", "3"]) > 0.9
    discovered.train()
    assert [discovered.locate(table.talk(seat, 3, GUEST)).place for seat in (0, 1)] == ["1", "window"]
    discovered.name_points(second, None)
    assert discovered.discovery.places == tuple(discovered.status.places) == ("1", "3")
    for _ in range(3):
        discovered.undo()
    assert discovered.discovery.places == tuple(discovered.status.places) == ("1", "2", "3")


def test_a_loop_inside_a_take_cuts_new_ones_which_hold_audio_if_that_was_asked(empty, meeting):
    found = empty.discover(meeting[0], keep_audio=True)
    empty.name_points(np.flatnonzero(found.times < 3), "start")
    (take,), turn = empty.status.places["start"].takes, empty.discovery.turns[0]
    assert (take.batch, turn.place, empty.takes[0].excluded) == (1, "start", True)
    assert np.array_equal(empty.audio(take).samples, empty.discovered_sound(turn.start, turn.end).samples)


def test_the_turns_import_again_and_a_copy_keeps_the_timeline(discovered, tmp_path):
    write_turns(tmp_path / "turns.rttm", discovered.discovery.turns)
    with Calibration.from_files(tmp_path / "again.h5", tmp_path / "turns.rttm") as again:
        assert tuple(again.status.places) == ("1", "2", "3")
    discovered.project.save_copy(tmp_path / "copy.h5")
    with Calibration.open(tmp_path / "copy.h5") as copy:
        assert copy.discovery.turns == discovered.discovery.turns


def test_limits_and_the_wrong_kind_of_project(empty, meeting, trained_project, monkeypatch):
    with pytest.raises(InputError, match="has positions"):
        trained_project.discover(meeting[0])
    monkeypatch.setattr(limits, "MAX_DISCOVERY_HOURS", 0.01)
    with pytest.raises(InputError, match="in parts"):
        empty.discover(meeting[0])
