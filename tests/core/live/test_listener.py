from contextlib import closing
from itertools import groupby, islice

import numpy as np
import pytest

from solomic import Calibration, DeviceError, Recording
from solomic.live import AudioInput, Listener, presence
from solomic.live import listener as listening
from solomic.outputs import Address, OutputSettings
from solomic.simulation.living_room import ELSEWHERE, GUEST, RATE
from support.living_room import fan, hiss, said
from support.receivers import PASSWORD, eventually


def source(*parts, kind="file"):
    samples = np.concatenate(parts)
    return AudioInput(kind, lambda: (Recording(samples[at : at + 800], RATE) for at in range(0, len(samples), 800)))


def hear(project, *parts, kind="file", **options):
    news = []
    listener = Listener(project, source(*parts, kind=kind), lambda *one: news.append(one), **options)
    return listener, list(listener.readings()), news


def names(readings):
    return [name for name, _ in groupby(reading.estimate.place for reading in readings) if name]


def test_a_fan_is_nobody_unless_any_sound_is_asked_for(places_copy):
    talker = np.concatenate([hiss(3), said("sofa"), hiss(3), said("sofa", 3)])
    scene = talker + fan("desk", 13, 0.3 * said("sofa").std())
    assert set(names(hear(places_copy, scene)[1])) == {"sofa"}
    assert "desk" in names(hear(places_copy, scene[: 3 * RATE], any_sound=True)[1])


def test_a_burst_of_noise_is_no_speech_and_a_faint_guest_is(places_copy):
    assert not names(hear(places_copy, hiss(1), fan("desk", 2, 0.02))[1])
    assert names(hear(places_copy, 0.01 * said("door", voice=GUEST))[1]) == ["door"]


def test_presence_outlasts_the_talk_by_the_hold_time(places_copy):
    places_copy.project.set_listening(hold_seconds=8)
    listener, readings, _ = hear(places_copy, said("sofa"), said("door"), hiss(10))
    at = {reading.estimate.time: reading for reading in readings}
    assert [at[time].presence.occupied for time in (3.0, 11.0, 15.0, 18.0)] == [
        *(("sofa",), ("door", "sofa"), ("door",), ())
    ]
    last = readings[-1].to_json()
    assert (last["status"], last["place"], last["last_place"]) == ("quiet", None, "door")
    assert (readings[-1].presence.last_heard - listener.day.began).total_seconds() == pytest.approx(8, abs=1)
    turns = [(turn.place, turn.start, turn.end) for turn in listener.day.turns]
    assert [turn[0] for turn in turns] == ["sofa", "door"]
    assert np.array([turn[1:] for turn in turns]) == pytest.approx(np.array([[0, 4], [4, 8]]), abs=1.5)


def test_two_who_talk_at_once_are_both_present_and_teach_nothing(places_copy):
    both = said("sofa", 6) + said("door", 6, GUEST)
    listener, segments = Listener(places_copy, source(hiss(1), both, hiss(1)), print), []
    listener.on_speech.append(segments.append)
    readings = list(listener.readings())
    assert sum(set(one.to_json()["sounding"]) == {"sofa", "door"} for one in readings) > 20
    assert readings[-1].presence.occupied == ("door", "sofa")
    longest = [
        max((one for one in listener.day.turns if one.place == place), key=lambda one: one.seconds)
        for place in ("sofa", "door")
    ]
    assert min(turn.end for turn in longest) - max(turn.start for turn in longest) > 1
    assert sum(segment.sound.seconds for segment in segments) < 1


def test_an_ignored_place_is_recognised_and_never_present(places_copy):
    places_copy.ignore_place("desk")
    places_copy.rename_place("desk", "television")
    places_copy.train()
    listener, readings, _ = hear(places_copy, said("sofa"), hiss(3), said("desk"))
    assert names(readings) == ["sofa"] and [turn.place for turn in listener.day.turns] == ["sofa"]
    assert (readings[-1].ignored, readings[-1].status, readings[-1].presence.occupied) == (
        *("television", "quiet", ("sofa",)),
    )


def test_each_segment_of_speech_is_handed_on_once_and_the_latest_talk_is_at_hand(places_copy):
    listener, segments = Listener(places_copy, source(said("sofa"), hiss(5), said("door", 3), hiss(1)), print), []
    listener.on_speech.append(segments.append)
    list(listener.readings())
    assert 4 < sum(segment.sound.seconds for segment in segments) <= 7 and segments[-1].place == "door"
    assert places_copy.locate(last := listener.last_speech()).place == "door" and last.seconds <= 3


def test_much_talk_of_which_nothing_is_known_means_a_moved_microphone(places_copy, monkeypatch):
    monkeypatch.setattr(presence, "MOVED_SECONDS", 8)
    monkeypatch.setattr(presence, "_MENDED_SECONDS", 4)
    _, readings, news = hear(places_copy, hiss(20), said(ELSEWHERE, 14), said("sofa", 14))
    assert [moved for moved, _ in groupby(one.presence.moved for one in readings)] == [False, True, False]
    assert not readings[250].presence.moved and [is_problem for _, is_problem in news] == [True, False]


def test_a_muted_microphone_is_an_error_and_a_silent_file_is_not(places_copy):
    parts = hiss(1), np.zeros((4 * RATE, 1)), hiss(1)
    _, readings, news = hear(places_copy, *parts, kind="microphone")
    assert [status for status, _ in groupby(one.status for one in readings)] == ["quiet", "error", "quiet"]
    assert "muted" in news[0][0] and [is_problem for _, is_problem in news] == [True, False]
    assert {one.status for one in hear(places_copy, *parts)[1]} == {"quiet"}


def test_another_programs_changes_are_taken_up(places_copy):
    reader = Calibration.open(places_copy.path, read_only=True)
    listener = Listener(reader, source(said("sofa", 16)), print)
    readings = listener.readings()
    assert names(islice(readings, 40)) == ["sofa"]
    places_copy.rename_place("sofa", "couch")
    places_copy.train()
    later = list(islice(readings, 50))
    assert names(later)[-1] == "couch" and later[-1].presence.occupied == ("couch",)
    assert {turn.place for turn in listener.day.turns} == {"couch"}
    places_copy.remove_place("couch")
    last = list(readings)[-1]
    assert (last.estimate.place, last.presence.occupied, last.presence.last_place) == (None, (), None)


def test_home_assistants_switch_closes_the_microphone(places_copy, broker, monkeypatch):
    monkeypatch.setattr(listening, "RETRY_SECONDS", 0.01)
    monkeypatch.setenv("SOLOMIC_MQTT_PASSWORD", PASSWORD)
    is_open = []

    def microphone():
        is_open.append(True)
        try:
            yield from source(said("sofa", 2)).open()
            while True:
                yield Recording(hiss(0.05), RATE)
        finally:
            is_open.clear()

    OutputSettings(mqtt=Address.of_mqtt(broker.address)).save()
    assert not Listener(places_copy, AudioInput("simulation", microphone), print).outputs.summary
    listener = Listener(places_copy, AudioInput("microphone", microphone), print)
    with closing(listener.readings()) as readings:
        eventually(lambda: next(readings) and listener.last_speech() and broker.payloads("/availability"))
        broker.publish("solomic/home/listening/set", "OFF")
        eventually(lambda: next(readings).paused and broker.payloads("/listening")[-1] == "OFF")
        assert not is_open and listener.last_speech() is None and broker.states[-1]["status"] == "paused"
        broker.publish("solomic/home/listening/set", "ON")
        eventually(lambda: not next(readings).paused and is_open)
        listener.stop()
        assert len(list(readings)) <= 1 and not is_open


def unplugged():
    raise DeviceError("The microphone is not connected.")


def test_a_pause_outlasts_a_restart_without_any_broker_until_it_is_ended(places_copy):
    def first_status(audio, resume=False):
        listener = Listener(places_copy, audio, print)
        if resume:
            listener.resume()
        with closing(listener.readings()) as readings:
            return next(readings).status

    Listener(places_copy, microphone := source(hiss(1), kind="microphone"), print).pause()
    assert first_status(AudioInput("microphone", unplugged)) == "paused"  # Opening it would raise.
    assert first_status(source(hiss(1))) == "quiet"  # A file has nothing to do with the switch.
    assert [first_status(microphone, resume) for resume in (False, True, False)] == ["paused", "quiet", "quiet"]


def test_a_switch_that_cannot_be_saved_is_reported_and_still_pauses(places_copy, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SOLOMIC_SETTINGS", str(tmp_path / "file" / "settings"))
    problems = []
    microphone = AudioInput("microphone", unplugged)
    listener = Listener(places_copy, microphone, lambda _, bad: problems.append(bad), OutputSettings())
    listener.pause()
    assert listener.is_paused and problems == [True, False]


def test_the_last_place_survives_a_restart_and_is_not_occupied(places_copy):
    before = hear(places_copy, said("door", 3), kind="microphone")[1][-1].presence
    after = hear(places_copy, hiss(1), kind="microphone")[1][0].presence
    assert (after.last_place, after.last_heard, after.occupied) == ("door", before.last_heard, ())
    assert hear(places_copy, hiss(1))[1][0].presence.last_place is None
    places_copy.ignore_place("door")
    assert hear(places_copy, hiss(1), kind="microphone")[1][0].presence.last_place is None


def test_a_microphone_that_is_missing_from_the_start_is_shown_in_home_assistant(places_copy, broker, monkeypatch):
    monkeypatch.setattr(listening, "RETRY_SECONDS", 0.01)
    monkeypatch.setenv("SOLOMIC_MQTT_PASSWORD", PASSWORD)
    microphone, outputs = AudioInput("microphone", unplugged), OutputSettings(mqtt=Address.of_mqtt(broker.address))
    with pytest.raises(DeviceError):
        next(Listener(places_copy, microphone, print).readings())
    with closing(Listener(places_copy, microphone, print, outputs).readings()) as readings:
        eventually(lambda: next(readings) and broker.payloads("/availability"))
        broker.publish("solomic/home/listening/set", "OFF")
        eventually(lambda: next(readings) and len(broker.states) == 2)
        assert [state["status"] for state in broker.states] == ["error", "paused"]
        assert broker.payloads("/availability") == ["online"]
    listener = Listener(places_copy, microphone, print, outputs)
    listener.resume()  # The broker still holds OFF, and the user's word is newer.
    with closing(listener.readings()) as readings:
        assert next(readings).status == "error"


def test_the_name_that_version_0_1_kept_for_all_projects_moves_into_the_first(places_copy, project_copy):
    OutputSettings(mqtt_name="Den").save()
    for project in (places_copy, project_copy):
        Listener(project, source(hiss(1), kind="microphone"), print)
    assert (
        places_copy.project.listening.name,
        project_copy.project.listening.name,
        OutputSettings.load().mqtt_name,
    ) == ("Den", "", "")


def test_a_paused_file_is_passed_over_and_ends(places_copy):
    listener = Listener(places_copy, source(said("sofa", 1)), print)
    listener.pause()
    assert [reading.status for reading in listener.readings()] == ["paused"] * 20


def test_talk_from_elsewhere_stays_unknown_between_its_words(places_copy):
    readings = hear(places_copy, hiss(1), said(ELSEWHERE), hiss(2))[1]
    assert [status for status, _ in groupby(one.status for one in readings)] == ["quiet", "unknown", "quiet"]
