import numpy as np
import pytest

from solomic import PLACES, Calibration, Cancelled, InputError, Recording
from solomic.capture.teaching import TOP_UP_SECONDS, TeachingPhase, teach
from solomic.simulation.living_room import LivingRoom


@pytest.fixture
def home(tmp_path):
    with Calibration.create(tmp_path / "home.h5", PLACES) as calibration:
        yield calibration


@pytest.fixture
def room():
    rig = LivingRoom(seed=0, paced=False)
    rig.sit("sofa")
    return rig


def test_pauses_do_not_count_and_the_walk_is_not_recorded(home, room):
    lessons = []

    def watch(lesson):
        lessons.append(lesson)
        if (wanted := None if 4 < room.clock < 10 else "sofa") != room.spot:
            room.sit(wanted)

    take = teach(home, room, " Küche ", watch, delay=1, seconds=6)
    assert (take.place, take.position, take.sound_seconds) == ("Küche", None, 6)
    assert 12 <= take.seconds == pytest.approx(room.clock - 1, abs=0.2)
    assert {lesson.phase for lesson in lessons} == {TeachingPhase.WALKING, TeachingPhase.SOUNDING, TeachingPhase.SILENT}
    assert not home.status.places["Küche"].has_enough and "Loudspeaker" not in home.project.setup


def test_an_empty_room_is_not_stored(home, room):
    room.sit(None)
    with pytest.raises(InputError, match="Hardly anything was heard"):
        teach(home, room, "sofa", delay=0)
    assert not home.takes


def test_stopping_keeps_what_was_heard_and_a_full_place_asks_for_a_top_up(places_copy, room):
    def watch(lesson):
        assert lesson.wanted_seconds == TOP_UP_SECONDS
        if lesson.sound_seconds >= 4:
            room.stop()

    with pytest.raises(Cancelled):
        teach(places_copy, room, "sofa", watch, delay=0)
    assert [take.pass_number for take in places_copy.status.places["sofa"].takes] == [1, 2]


def test_a_carried_loudspeaker_counts_against_the_quiet_before_it(home, room):
    def stream(play=False):
        while True:
            yield Recording((0.05 if play else 1e-3) * rng.standard_normal(1600), room.rate)

    rng, room.stream = np.random.default_rng(0), stream
    assert teach(home, room, "desk", delay=1, seconds=5, play=True).seconds == 5


def test_another_microphone_is_questioned(places_copy):
    places_copy.project.set_setup({"Microphone": "Yeti"})
    room, takes = LivingRoom(seed=1, paced=False), len(places_copy.takes)
    places_copy.project.keep(simulation=room.simulation)
    room.sit("sofa")
    with pytest.raises(InputError, match="recorded with Yeti, and now Virtual microphone"):
        teach(places_copy, room, "sofa", delay=0, seconds=3)
    assert teach(places_copy, room, "sofa", delay=0, seconds=3, accepts_microphone=True).id == takes + 1
