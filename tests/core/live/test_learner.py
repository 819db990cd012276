"""Talk that a listener has not saved yet is neither lost with a locked project, nor kept through a Forget."""

import pytest

from solomic import Calibration, ProjectError, Recording
from solomic.live import AudioInput, Learner, Listener, learner
from solomic.project import left_over
from solomic.simulation.living_room import RATE
from support.living_room import said


@pytest.fixture(autouse=True)
def no_patience(monkeypatch):
    monkeypatch.setattr(learner, "_LAST_SAVE_SECONDS", 0)


def having_heard(calibration, place):
    """A learner with talk from that place waiting."""
    samples = said(place, 8)
    blocks = (Recording(samples[at : at + 800], RATE) for at in range(0, len(samples), 800))
    listener = Listener(calibration, AudioInput("file", lambda: blocks), print)
    learning = Learner(calibration, listener, print)
    learning.enabled = True
    list(listener.readings())
    return learning


def beside(calibration):
    return Calibration.open(calibration.path, read_only=True)


def test_talk_waits_beside_a_locked_project_until_the_next_learning(places_copy):
    with pytest.raises(ProjectError, match="waits in"):
        having_heard(beside(places_copy), "sofa").close()
    places_copy.path.with_name("home.h5-learned-cut.npz").write_bytes(b"PK\3\4")
    having_heard(places_copy, "door").close()
    assert set(places_copy.learned_seconds) == {"sofa", "door"}
    assert [path.name for path in left_over.files(places_copy.path)] == ["home.h5-learned-cut.npz"]


def test_talk_that_cannot_be_kept_anywhere_is_not_lost_in_silence(places_copy, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(left_over, "write", refuse)
    with pytest.raises(ProjectError, match="is lost"):
        having_heard(beside(places_copy), "sofa").close()


def test_forget_reaches_talk_in_any_listener_and_beside_the_project_but_not_later_talk(places_copy):
    own, other, ended = (having_heard(one, "sofa") for one in (places_copy, *map(beside, [places_copy] * 2)))
    with pytest.raises(ProjectError):
        ended.close()
    assert places_copy.has_learned
    places_copy.forget_learned()
    own.close()
    other.close()
    assert not places_copy.has_learned and list(places_copy.path.parent.iterdir()) == [places_copy.path]
    having_heard(places_copy, "door").close()
    assert list(places_copy.learned_seconds) == ["door"]
