from dataclasses import replace

import numpy as np
import pytest

from solomic import PLACES, Calibration, InputError, Recording, Settings, export_small_copy, limits
from solomic.features.alignment import session_temperatures
from solomic.features.spectra import analyse
from solomic.features.training_set import TrainingSet
from solomic.models.rejection import Rejection
from solomic.simulation.living_room import ELSEWHERE, GUEST, RATE, ROOM, SEATS, TEACHER, talk
from solomic.training.batches import disagreements
from solomic.training.train import train_any
from solomic.validation.confusion import Confusion
from solomic.validation.findings import Mistake
from solomic.validation.metrics import PlaceProblem
from support import rooms


@pytest.fixture(scope="module")
def model(places_path):
    with Calibration.open(places_path, read_only=True) as calibration:
        return calibration.model


def shares(model, room=ROOM):
    truths = [*SEATS] * 4
    answers = [model.locate(talk(seat, 3, GUEST, seed, room)).place for seed, seat in enumerate(truths, 100)]
    return Confusion.of(truths, answers, model.places)


@pytest.mark.parametrize("celsius", [20, 24])
def test_another_voice_is_given_its_place(model, celsius):
    found = shares(model, replace(ROOM, celsius=celsius))
    assert found.right >= 0.6 and found.wrong <= 0.05


def test_an_answer_has_a_probability_and_no_position(model):
    answer = model.locate(talk("door", 3, GUEST, 7)).to_json()
    assert (answer["status"], answer["place"], answer["position"], answer["interval"]) == ("ok", "door", None, None)
    assert 0.5 < answer["probability"] <= 1


def test_elsewhere_hiss_hum_and_silence_are_no_place(model):
    rng, time = np.random.default_rng(0), np.arange(2 * RATE) / RATE
    away = [model.locate(talk(ELSEWHERE, 2, GUEST, seed)) for seed in range(12)]
    assert sum(answer.place is not None for answer in away) <= 1
    for _ in range(5):
        assert model.locate(Recording(1e-3 * rng.standard_normal(len(time)), RATE)).rejection is Rejection.HUM
    for mains, hiss in ((50, 1e-4), (60, 1e-4), (49.8, 3e-3), (60, 1e-2)):
        hum = sum(rng.random() / k * np.sin(2 * np.pi * mains * k * time + k**2) for k in range(1, 20))
        assert (
            model.locate(Recording(0.01 * hum + hiss * rng.standard_normal(len(time)), RATE)).rejection is Rejection.HUM
        )
    assert model.locate(Recording(np.zeros(RATE), RATE)).state == "quiet"


def test_the_embedding_parts_the_places_without_knowing_them(model):
    points, places = model.embedding.coordinates[:, : len(SEATS) - 1], model.embedded_places
    nearest = np.argsort(np.linalg.norm(points[:, None] - points, axis=-1))[:, 1]
    assert (places[nearest] == places).mean() > 0.85


def test_one_seat_under_two_names_is_the_worst_pair_until_merged(places_copy):
    assert places_copy.model.validation.single_takes and places_copy.model.validation.is_good
    places_copy.project.keep(simulation="")
    places_copy.add(talk("sofa", 45, TEACHER, 50), "couch")
    tested = places_copy.train().validation
    assert tested.confused_pair == ("sofa", "couch") and tested.problem is PlaceProblem.CONFUSED
    places_copy.rename_place("couch", "sofa")
    assert places_copy.project.undo_name == "Merge places" and places_copy.status.model == "stale"
    assert places_copy.train().validation.is_good and len(places_copy.status.places["sofa"].takes) == 2
    places_copy.undo()
    assert "couch" in places_copy.status.places


def test_a_renamed_place_needs_no_training(places_copy):
    places_copy.rename_place("door", "hall")
    assert places_copy.locate(talk("door", 3, GUEST, 7)).place == "hall"
    with Calibration.open(places_copy.path, read_only=True) as again:
        assert "hall" in again.model.validation.confusion.names
    places_copy.undo()
    assert places_copy.locate(talk("door", 3, GUEST, 7)).place == "door"


def test_a_take_under_the_wrong_name_is_found_and_moved(places_copy):
    places_copy.project.keep(simulation="")
    places_copy.add(talk("sofa", 20, TEACHER, 50), "desk")
    walk = [talk(seat, 8, TEACHER, 51).samples for seat in ("desk", "door", "sofa")]
    places_copy.add(Recording(np.concatenate(walk), RATE), "sofa")
    assert places_copy.train().validation.confused_pair is None
    assert places_copy.verdict().cause.value == "wrong_labels"
    moved, wandered = places_copy.audit()
    assert moved.message == f"Take {len(SEATS) + 1} is named “desk”, but sounds like “sofa”. Move it?"
    assert wandered.take_ids == (len(SEATS) + 2,) and wandered.mistake is Mistake.SEVERAL_PLACES
    places_copy.correct(moved, wandered)
    assert [(take.place, take.excluded) for take in places_copy.takes[-2:]] == [("sofa", False), ("sofa", True)]
    assert places_copy.train().validation.is_good
    assert places_copy.runs[-1].right > places_copy.runs[-2].right


def taught(names, spectra, sessions=None):
    data = TrainingSet.in_memory(PLACES, np.empty((len(names), 0)), list(map(analyse, spectra)), RATE)
    return replace(data, places=np.array(names, object), sessions=np.array(sessions or [1] * len(names)))


def test_a_single_place_is_told_from_elsewhere():
    model = train_any(taught(["sofa"], [talk("sofa", 45, TEACHER, 0)]), Settings())
    assert sum(model.locate(talk("sofa", 3, GUEST, seed)).place == "sofa" for seed in range(8)) >= 5
    elsewhere = [talk(seat, 3, GUEST, seed) for seat in SEATS if seat != "sofa" for seed in range(8)]
    assert sum(model.locate(sound).place == "sofa" for sound in elsewhere) <= 2


def test_a_later_batch_is_aligned_if_warmer_and_named_if_the_microphone_moved():
    moved = replace(ROOM, microphones=(tuple(np.add(ROOM.microphones[0], (0.5, -0.4, 0))),))
    rooms, names, batches = (
        (ROOM, replace(ROOM, celsius=28), moved),
        ["sofa", "desk", "door"] * 3,
        [1] * 3 + [2] * 3 + [3] * 3,
    )
    takes = [talk(name, 20, TEACHER, seed, rooms[seed // 3]) for seed, name in enumerate(names)]
    data = taught(names, takes, batches)
    assert [one.batch for one in disagreements(data, data.sessions)] == [3]
    assert session_temperatures(data)[[0, 3, 6]] == pytest.approx([0, 8, 0], abs=3)


def test_a_fan_that_ran_while_a_place_was_taught_does_not_get_its_name(tmp_path):
    rng = np.random.default_rng(0)

    def fan(seconds):
        return rooms.heard((0.4, 0.5, 0.6), rng, seconds).samples

    def spoken(angle, seconds):
        return rooms.heard(rooms.on_arm(angle), rng, seconds, source=rooms.voice).samples

    with Calibration.create(tmp_path / "home.h5", PLACES) as home:
        for name, angle in {"sofa": 10, "desk": 70, "door": 130}.items():
            home.add(Recording(spoken(angle, 20) + 0.5 * (name == "sofa") * fan(20), RATE), name)
        assert "sounding during the takes at “sofa”," in home.train().remarks[0]
        assert {home.locate(Recording(fan(3), RATE)).place for _ in range(4)} == {None}
        assert {home.locate(Recording(spoken(10, 3), RATE)).place for _ in range(4)} == {"sofa"}


def test_a_small_copy_trains_again_to_the_same_figures(places_copy, tmp_path):
    export_small_copy(places_copy, tmp_path / "small.h5")
    with Calibration.open(tmp_path / "small.h5") as small:
        assert small.space == PLACES
        assert np.array_equal(small.train().validation.confusion.counts, places_copy.model.validation.confusion.counts)


def test_too_short_and_too_many_places_are_named(tmp_path, monkeypatch):
    with Calibration.create(tmp_path / "home.h5", PLACES) as calibration:
        calibration.add(talk("sofa", 3, TEACHER, 0), "sofa")
        calibration.add(talk("desk", 3, TEACHER, 1), "desk")
        tested = calibration.train().validation
        assert tested.confusion.right is None and tested.problem is PlaceProblem.UNTESTED
        with pytest.raises(InputError, match="named places"):
            calibration.add(talk("door", 1, TEACHER, 2), 30)
        monkeypatch.setattr(limits, "MAX_PLACES", 2)
        with pytest.raises(InputError, match="3 places"):
            calibration.add(talk("door", 1, TEACHER, 2), "door")


def test_takes_of_hiss_are_named_as_the_cause(tmp_path):
    rng = np.random.default_rng(0)
    with Calibration.create(tmp_path / "home.h5", PLACES) as calibration:
        for name in ("sofa", "desk"):
            calibration.add(Recording(1e-3 * rng.standard_normal(20 * RATE), RATE), name)
        assert calibration.train().validation.problem is PlaceProblem.NO_ECHOES


def test_a_plain_parameter_may_still_be_called_place(tmp_path):
    Calibration.create(tmp_path / "plain.h5", "place").close()
    with Calibration.open(tmp_path / "plain.h5") as calibration:
        assert not calibration.space.is_places
        with pytest.raises(InputError, match="has positions"):
            calibration.add(talk("door", 1, TEACHER, 2), "door")


def test_the_confusion_table_counts_unknown_and_elsewhere_apart():
    table = Confusion.of(["a", "a", "b", "b", None], ["a", "b", "b", None, "a"], ["a", "b"])
    assert (table.right, table.wrong, table.answered) == (0.5, 0.25, 0.75)
    assert table.worst_pair() == ("a", "b", 0.25)
    assert table.rows() == [["a", 1, 1, 0], ["b", 0, 1, 1], ["(elsewhere)", 1, 0, 0]]
