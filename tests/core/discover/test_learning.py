import shutil
from datetime import datetime, timedelta

import numpy as np
import pytest
import soundfile

import solomic
from solomic import PLACES, Calibration, InputError, ProjectError, learning
from solomic.live import AudioInput, Learner, Listener
from solomic.models.places import memory
from support.meetings import RATE, VOICES, Table

MORNING = datetime(2025, 3, 1, 8).astimezone()
NAMES = ("sofa", "desk", "door")


def hours(count, first=0):
    return [MORNING + timedelta(hours=first + number) for number in range(count)]


@pytest.fixture
def table():
    return Table(seed=4)


@pytest.fixture(scope="module")
def taught_path(tmp_path_factory):
    table = Table(seed=4)
    with Calibration.create(tmp_path_factory.mktemp("home") / "home.h5", PLACES) as home:
        for seat, name in enumerate(NAMES):
            home.add(table.talk(seat, 30, VOICES[1]), name)
        home.train()
    return home.path


@pytest.fixture
def home(taught_path, tmp_path):
    with Calibration.open(shutil.copy(taught_path, tmp_path)) as home:
        yield home


def towards(table, seat, metres):
    way = table.seats[seat] - table.seats[0]
    return metres * way / np.linalg.norm(way)


def test_renaming_a_place_keeps_what_was_learned_apart_from_what_was_taught(home, table):
    taught = len(home.model.recogniser.sites)
    home.learn(table.talk(0, 6) for _ in range(3))
    grown = len(home.model.recogniser.sites)
    home.rename_place("sofa", "couch")
    assert len(home.model.recogniser.sites) == grown > taught
    home.forget_learned()
    assert len(home.model.recogniser.sites) == taught


def test_a_place_grows_but_never_creeps_and_one_step_forgets(home, table):
    steps = np.arange(0.05, 0.95, 0.05)
    near, far = (table.talk(0, 3, off=towards(table, 3, metres)) for metres in (0.22, 0.8))
    before, takes = home.model.likelihood(near)["sofa"], home.takes
    for _ in range(2):
        home.learn(table.talk(0, 6, off=towards(table, 3, metres)) for metres in steps)
    assert home.locate(near).place == "sofa" and home.model.likelihood(near)["sofa"] > before
    assert home.locate(far).place is None
    assert home.takes == takes and list(home.learned_seconds) == ["sofa"]
    home.rename_place("sofa", "couch")
    home.train()
    with Calibration.open(home.path, read_only=True) as reopened:
        assert reopened.learned_seconds == {"couch": home.learned_seconds["couch"]}
    home.forget_learned()
    assert not home.learned_seconds and home.model.likelihood(near)["couch"] == pytest.approx(before)
    home.undo()
    assert not home.learned_seconds


def test_whoever_walks_teaches_nothing(home, table):
    home.learn(table.talk(0, 5, to=seat) for seat in (1, 2, 3))
    assert home.project.attachment("learned", memory.Memory) is None


def test_the_size_levels_off(home, table, monkeypatch):
    monkeypatch.setattr(memory, "PER_PLACE", 3)
    monkeypatch.setattr(memory, "MOST_STRAYS", 3)
    sizes, sounds = [], [table.talk(seat, 4) for seat in (0, 0, 3, 4)]
    for day in range(10):
        home.learn(sounds, hours(4, 24 * day))
        sizes.append(home.path.stat().st_size)
    assert home.project.attachment("learned", memory.Memory).power.shape == (6, 1, 801)
    assert sizes[-1] <= sizes[3] + 4096


def test_a_spot_that_keeps_being_used_is_offered_to_name_or_ignore(home, table, tmp_path):
    home.learn([table.talk(3, 5) for _ in range(6)], [MORNING - timedelta(seconds=10 * n) for n in range(6, 0, -1)])
    assert not home.offers  # One visit is no habit.
    home.learn([table.talk(3 + number % 2, 5) for number in range(12)], hours(12, 1))
    kitchen, television = home.offers
    assert television.times == tuple(hours(12, 1)[1::2])
    home.ignore_offer(television)
    home.learn([table.talk(4, 5) for _ in range(6)], hours(6, 24))
    assert home.offers == (kitchen,)
    home.name_offer(kitchen, "kitchen")
    assert not home.offers and home.locate(table.talk(3, 3, VOICES[2])).place == "kitchen"
    with pytest.raises(InputError, match="no longer offered"):
        home.name_offer(kitchen, "again")
    with pytest.raises(ProjectError, match="no audio"):
        home.audio(home.takes[-1])
    home.project.save_copy(tmp_path / "copy.h5")
    assert len(solomic.export_takes(home, tmp_path / "takes").read_text().splitlines()) == 1 + len(NAMES)
    home.undo()
    assert home.offers == (kitchen,) and home.model.places == NAMES


def test_the_listener_learns_only_when_told_and_teaches_its_last_seconds(home, table, tmp_path):
    soundfile.write(tmp_path / "day.wav", table.meeting([1, 3], 7, pause=3)[0].samples, RATE)
    for enabled in (False, True):
        listener = Listener(home, AudioInput.of_file(tmp_path / "day.wav"), print, any_sound=True)
        learner = Learner(home, listener, print)
        learner.enabled = enabled
        with pytest.raises(InputError, match="Too little talk"):
            learner.last_talk()
        list(listener.readings())
        learner.close()
        assert list(home.learned_seconds) == ["desk"] * enabled
    home.teach(learner.last_talk(), "window")
    assert home.locate(table.talk(3, 3, VOICES[2])).place == "window"
    assert not home.takes[-1].has_audio


def test_learned_talk_stays_with_its_place_when_the_first_take_moves(table):
    home = Calibration.from_files(
        None, [(table.talk(seat, 20), name) for seat, name in zip((1, 0, 1, 2), ("sofa", *NAMES), strict=True)]
    )
    home.train()
    home.learn(table.talk(0, 6) for _ in range(4))
    learned = home.learned_seconds
    home.move_takes([1], "desk")
    home.train()
    assert list(learned) == ["sofa"] and home.learned_seconds == learned
    assert set(home.model.recogniser.sites[home.model.recogniser.learned]) == {home.model.places.index("sofa")}


def test_talk_that_joined_through_a_take_stops_counting_when_that_take_leaves(home, table):
    home.add(table.talk(3, 30), "sofa")
    home.train()
    home.learn(table.talk(3, 6) for _ in range(4))
    assert home.model.recogniser.learned.any()
    home.move_takes([4], "window")
    home.train()
    assert not home.model.recogniser.learned.any()
    home.undo()
    assert home.train().recogniser.learned.any()


def test_learned_talk_follows_its_place_through_every_edit_and_its_undo(home, table):
    home.learn(table.talk(seat, 6) for seat in (0, 0, 0, 1, 1))
    sofa, desk = (home.learned_seconds[name] for name in NAMES[:2])
    steps = [
        (lambda: home.move_takes([1], "couch"), {"couch": sofa, "desk": desk}),
        (lambda: home.rename_place("couch", "desk"), {"desk": sofa + desk}),
        (lambda: home.rename_place("desk", "door"), {"door": sofa + desk}),
        (lambda: home.remove_place("door"), {}),
        (lambda: home.add(table.talk(3, 4), "door"), {}),  # It is taught anew, perhaps somewhere else.
        (lambda: home.restore_place("door"), {"door": sofa + desk}),
    ]
    seen = [home.learned_seconds]
    for act, expected in steps:
        act()
        assert home.learned_seconds == expected
        seen.append(expected)
    for expected in seen[-2::-1]:
        home.undo()
        assert home.learned_seconds == expected


def test_a_removed_place_keeps_its_learned_talk_while_others_learn(home, table):
    home.learn(table.talk(0, 6) for _ in range(3))
    before = home.learned_seconds["sofa"]
    home.remove_place("sofa")
    home.train()
    home.learn(table.talk(1, 6) for _ in range(3))
    home.restore_place("sofa")
    assert home.learned_seconds["sofa"] == before and home.learned_seconds["desk"]


def test_undo_loses_nothing_that_listening_has_learned_since(home, table):
    home.learn(table.talk(0, 6) for _ in range(3))
    heard = [(time, learning.utterance(home.model, table.talk(1, 6))) for time in (1.0, 2.0, 3.0)]
    learning.learn(home.project, home.model, [pair for pair in heard if pair[1]])
    both = home.learned_seconds
    home.undo()
    assert home.learned_seconds == {"desk": both["desk"]}
    home.redo()
    assert home.learned_seconds == both


def test_a_reader_keeps_the_model_and_the_learned_talk_that_it_opened(home, table):
    home.learn(table.talk(0, 6) for _ in range(3))
    learned = home.learned_seconds
    with Calibration.open(home.path, read_only=True) as reader:
        home.rename_place("door", "hall")
        home.forget_learned()
        assert (reader.model.places, reader.learned_seconds) == (NAMES, learned)


def test_talk_learned_with_one_microphone_outlasts_learning_with_two_and_both_are_forgotten(home, table):
    home.learn(table.talk(0, 6) for _ in range(3))
    with_one, pair = home.learned_seconds, Table(seed=4, microphones=2)
    home.exclude_batch(1)
    home.import_files([(pair.talk(seat, 20), name) for seat, name in enumerate(NAMES[:2])])
    home.train()
    assert not home.learned_seconds
    home.learn(pair.talk(1, 6) for _ in range(3))
    assert list(home.learned_seconds) == ["desk"]
    home.exclude_batch(2)
    home.include_batch(1)
    assert home.learned_seconds == with_one != {}
    home.forget_learned()
    assert not home.has_learned


def test_a_small_copy_does_not_tell_when_anyone_talked(home, table, tmp_path):
    home.learn([table.talk(3, 5) for _ in range(6)], hours(6))
    home.name_offer(home.offers[0], "kitchen")
    assert home.takes[-1].time.startswith("2025-0")
    solomic.export_small_copy(home, small := tmp_path / "small.h5")
    assert b"2025-0" not in small.read_bytes()
    with Calibration.open(small) as copy:
        assert len({take.time for take in copy.takes}) == 1 and copy.model.places == home.model.places
