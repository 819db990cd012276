"""Each cause of a take's being out of use is independent, and undo takes back the last act and no other."""

import random

import pytest

from solomic import PLACES, Calibration, Exclusion, Geometry, InputError, ModelError, Recording, describe, description
from support.lab_files import RATE, noise

NAMES = ["sofa", "desk", "sofa", "desk"]


def sound(seed):
    return Recording(noise(seed), RATE)


@pytest.fixture
def home():
    home = Calibration.from_files(None, [(sound(0), NAMES[0]), (sound(1), NAMES[1])])
    home.import_files([(sound(2), NAMES[2]), (sound(3), NAMES[3])])
    return home


def test_any_sequence_of_acts_leaves_each_cause_as_its_own_last_act_set_it(home):
    rng, out = random.Random(0), set()
    acts = {
        "take": (range(1, 5), lambda number: home.exclude([number]), lambda number: home.include([number])),
        "batch": ((1, 2), home.exclude_batch, home.include_batch),
        "place": (("sofa", "desk"), home.remove_place, home.restore_place),
    }
    for _ in range(60):
        kind = rng.choice(list(acts))
        subjects, leave_out, bring_back = acts[kind]
        subject = rng.choice(subjects)
        (bring_back if (kind, subject) in out else leave_out)(subject)
        out ^= {(kind, subject)}
        causes = [{("take", take.id), ("batch", take.batch), ("place", take.place)} & out for take in home.takes]
        assert [{cause.name.lower() for cause in take.exclusions} for take in home.takes] == [
            {kind for kind, _ in own} for own in causes
        ]
        assert [take.excluded for take in home.takes] == list(map(bool, causes))


def test_a_place_that_was_removed_meanwhile_does_not_come_back_with_its_import(home):
    home.undo_import(2)
    home.remove_place("sofa")
    home.include_batch(2)
    assert [take.id for take in home.status.usable] == [2, 4]
    home.undo_import(2)
    home.restore_place("sofa")
    assert [take.exclusions for take in home.takes[::2]] == [Exclusion.NONE, Exclusion.WITHDRAWN]


def test_a_take_keeps_its_first_reason_and_include_names_what_else_holds_it_back(home):
    home.exclude([2], "the door was open")
    home.exclude([2, 3])
    home.exclude_batch(1)
    assert home.takes[1].reason == "the door was open"
    home.include([2])
    assert home.takes[1].exclusions is Exclusion.BATCH
    with pytest.raises(InputError, match="Include batch 1"):
        home.include([2])


@pytest.mark.parametrize(
    "act",
    [
        lambda home: home.add(sound(9), "desk"),
        lambda home: home.add(sound(1), "desk"),  # which it has already
        lambda home: home.import_files([(sound(1), "desk")]),
        lambda home: describe(home, room="Den"),
        lambda home: home.rename_place("desk", "desk"),
        lambda home: home.ignore_place("desk", False),
    ],
)
def test_undo_takes_back_the_last_act_and_no_earlier_one(home, act):
    home.rename_place("sofa", "couch")
    before = home.status.usable
    act(home)
    after = home.status.usable, description(home)
    home.undo()
    assert home.status.usable == before and not description(home)["room"]
    home.redo()
    assert (home.status.usable, description(home)) == after


def test_undoing_a_description_keeps_what_the_rig_has_noted_since(home):
    describe(home, room="Den")
    home.project.set_setup({**home.project.setup, "Microphone": "USB"})
    home.undo()
    assert home.project.setup == {"Microphone": "USB"}


def test_a_training_that_fails_saves_none_of_its_options():
    room = Calibration.create(None)
    with pytest.raises(ModelError):
        room.train(geometry=Geometry(arm_m=2))
    assert room.status.contents.geometry == Geometry() and room.project.undo_name is None
    with pytest.raises(InputError, match="named places"):
        Calibration.create(None, PLACES).train(geometry=Geometry(arm_m=2))


@pytest.mark.parametrize(
    "act",
    [
        lambda room: room.train(),
        lambda room: room.train(room.project.settings),
        lambda room: room.answer_with(room.project.settings.answer_with),
        lambda room: room.set_plan(room.plan),
        lambda room: room.set_geometry(room.status.contents.geometry),
    ],
)
def test_a_call_that_changes_nothing_is_still_what_undo_takes_back(project_copy, act):
    project_copy.annotate([1], "a note")
    act(project_copy)
    project_copy.undo()
    assert (project_copy.takes[0].note, project_copy.status.model) == ("a note", "current")


def test_a_training_that_only_catches_up_with_an_edit_is_no_step_and_no_change_writes_nothing(project_copy):
    project_copy.set_plan(project_copy.plan)
    project_copy.undo()
    assert not project_copy.project.was_changed
    project_copy.exclude([3])
    project_copy.train()
    project_copy.undo()
    assert not project_copy.takes[2].excluded
