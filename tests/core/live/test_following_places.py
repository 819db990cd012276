from itertools import groupby

import numpy as np
import pytest
from scipy.signal import resample_poly

from solomic import Calibration, Estimate, Recording, Rejection
from solomic.live import follow
from solomic.live.encoder import KEPT_SECONDS, StreamEncoder
from solomic.live.place_tracker import PlaceScores, PlaceTracker
from solomic.models.places.recogniser import PlaceMatch
from solomic.network import architecture
from solomic.network.inference import Encoding
from solomic.simulation.living_room import ELSEWHERE, GUEST, RATE, talk
from support.living_room import fan, hiss, recorded, said


@pytest.fixture
def model(places_path):
    with Calibration.open(places_path, read_only=True) as calibration:
        return calibration.model


def test_the_name_holds_between_words_and_follows_a_new_talker(model):
    parts = [talk(spot, 3, GUEST, seed).samples for seed, spot in enumerate(["sofa", "door", ELSEWHERE], 1)]
    readings = list(follow(model, [recorded(*parts, hiss(2))]))
    names = {one.time: one.place for one in readings}
    assert max(len(one.sounding) for one in readings) == 1
    assert [name for name, _ in groupby(names.values()) if name] == ["sofa", "door"]
    assert (names[3.0], names[4.5], names[6.0], names[8.5], names[11.0]) == ("sofa", "door", "door", None, None)


def test_a_talker_is_named_under_a_fan_as_loud(model):
    scene = np.concatenate([hiss(2), said("sofa")]) + fan("desk", 6, 0.03)
    assert {one.sounding for one in follow(model, [recorded(scene)], speech_only=True)} == {(), ("sofa",)}


def test_no_step_is_encoded_twice_and_none_in_a_quiet_room(model, monkeypatch):
    encoded, trunk = [], architecture.trunk
    monkeypatch.setattr(architecture, "trunk", lambda layers, x: encoded.append(len(x)) or trunk(layers, x))
    list(follow(model, [recorded(hiss(5))], speech_only=True))
    assert not encoded
    list(follow(model, [recorded(said("sofa", 3))]))
    assert 50 < sum(encoded) <= 60


@pytest.mark.parametrize("rate", [16_000, 11_025])
def test_a_stream_is_encoded_like_a_file_in_its_loudest_channel(rate):
    speech = resample_poly(np.concatenate([hiss(2), said("door", 2)]), rate, RATE)
    stream, encoder = Recording(np.c_[0 * speech, speech], rate), StreamEncoder()
    for end in np.round(np.arange(1, 41) * rate / 10).astype(int):
        encoder.hear(stream.part(max(end - round(KEPT_SECONDS * rate), 0), end))
        heard = encoder.latest(30) if end > 3 * rate else None
    whole = Encoding.of(speech[round(0.025 * rate) :, 0], rate)[47:77]
    ripples = [one.ripples(np.ones((1, 30))).mean[0] for one in (heard, whole)]
    assert encoder.channel == 1 and np.corrcoef(ripples)[0, 1] > 0.98


def scores(activity, log_odds, overlap=False):
    odds = np.array(log_odds, float)
    return PlaceScores(np.array(activity), PlaceMatch(int(odds.argmax()), 0 * odds, None, odds + 2, odds), overlap)


def shown(*ticks):
    tracker, unknown = PlaceTracker(("desk", "door")), Estimate.rejected(Rejection.ELSEWHERE)
    heard = (unknown if one else Estimate(quiet=True) for one in ticks)
    return [tracker.update(tick / 10, *both) for tick, both in enumerate(zip(heard, ticks, strict=True), 1)]


def test_a_place_needs_both_judges_to_appear_and_less_to_stay():
    only_detected, only_recognised = scores([0.9, 0], [-1, -9]), scores([0.2, 0], [5, -9])
    assert [one.rejection for one in shown(only_detected, only_recognised)] == [Rejection.ELSEWHERE] * 2
    assert shown(scores([0.9, 0], [5, -9]), *[only_detected] * 30)[-1].place == "desk"
    assert shown(scores([0.9, 0], [5, -9]), *[only_recognised] * 12)[-1].place is None


def test_a_name_outlasts_a_breath_and_a_pause_ends_in_quiet():
    estimates = shown(scores([0.9, 0], [5, -9]), *[None] * 22)
    assert estimates[19].place == "desk" and estimates[-1].state == "quiet"


def test_two_places_sound_only_in_an_overlap_and_the_stronger_is_the_place():
    assert shown(scores([0.7, 0.9], [3, 3]))[-1].sounding == ("door",)
    both = shown(scores([0.7, 0.9], [3, 4], overlap=True))[-1]
    assert (both.place, both.sounding) == ("door", ("door", "desk"))
    hidden = scores([0.7, 0.9], [-9, 9], overlap=True)
    assert shown(hidden)[-1].sounding == ("door",)
    assert shown(scores([0.9, 0], [5, -9]), *[hidden] * 30)[-1].sounding == ("door", "desk")
