"""Against a real Mosquitto."""

import json
import re
import signal
import socket
import ssl
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from solomic import DeviceError, Estimate, Rejection
from solomic.data.region import Region
from solomic.data.space import Space
from solomic.outputs import Address, OutputSettings, Subject, mqtt, passwords, remove_device, sending, try_outputs
from solomic.outputs.home_assistant import Topics
from solomic.results.reading import Presence, Reading
from support.receivers import LOOPBACK, PASSWORD, USER, Sender, eventually

ROOM = Subject("room", places=("sofa", "desk"))
SOFA, DESK = Estimate(place="sofa", probability=0.9), Estimate(place="desk", probability=0.8)
QUIET = Estimate(quiet=True)


@pytest.fixture
def settings(broker):
    passwords.use_password(address := Address.of_mqtt(broker.address), PASSWORD)
    return OutputSettings(mqtt=address)


@pytest.fixture
def connect(settings, monkeypatch):
    monkeypatch.setattr(sending, "RETRY_SECONDS", 0.02)
    return lambda subject=ROOM: Sender(settings, subject)


def has_ended(broker, times=1):
    return eventually(lambda: broker.payloads("/availability").count("offline") == times)


def test_places_are_discovered_and_published_when_they_change(broker, connect):
    noon = datetime(2030, 1, 1, 12, tzinfo=UTC)
    with connect() as to:
        to.send(SOFA, replace(SOFA, probability=0.7), DESK, DESK, Reading(QUIET, Presence("desk", noon, ("desk",))))
    has_ended(broker)
    assert [(one["status"], one["place"]) for one in broker.states] == [("ok", "sofa"), ("ok", "desk"), ("quiet", None)]
    assert (broker.states[-1]["last_place"], broker.states[-1]["last_heard"]) == ("desk", "2030-01-01T12:00:00+00:00")
    entities, retained = {one["name"]: one for one in broker.sensors.values()}, broker.retained()
    assert entities.keys() == {
        *("Status", "Reason", "Place", "Probability", "Last place", "Last heard", "Microphone moved", "Listening"),
        *("sofa", "desk"),
    }
    assert len({one["unique_id"] for one in entities.values()}) == len(entities)
    assert (entities["Place"]["options"], entities["desk"]["device_class"]) == (["sofa", "desk"], "occupancy")
    assert [retained[entities[name]["state_topic"]] for name in ("sofa", "desk", "Listening")] == ["OFF", "ON", "ON"]
    assert retained[entities["Place"]["availability_topic"]] == "offline" and not to.news


def test_a_second_talker_and_a_lasting_reason_are_news(broker, connect):
    alone, both = replace(SOFA, sounding=("sofa",)), replace(SOFA, sounding=("sofa", "desk"))
    elsewhere, short = Estimate.rejected(Rejection.ELSEWHERE), Estimate.rejected(Rejection.TOO_SHORT)
    with connect() as to:
        to.send(alone, both, both, short, elsewhere, short, *[elsewhere] * 3)
    has_ended(broker)
    assert [(one["sounding"], one["rejection"]) for one in broker.states] == [
        *((["sofa"], None), (["sofa", "desk"], None), ([], "too_short"), ([], "elsewhere"))
    ]
    assert broker.states[-1]["reason"] == elsewhere.reason


def test_the_probability_follows_a_talker_without_a_flood(broker, connect):
    with connect() as to:
        to.send(*(replace(SOFA, probability=value) for value in np.linspace(0.6, 1, 21).tolist()))
    has_ended(broker)
    assert [state["probability"] for state in broker.states] == pytest.approx([0.6, 0.7, 0.8, 0.9, 1])


def test_a_position_at_rest_is_no_news_and_a_move_or_a_mirror_is(broker, connect):
    def at(angle):
        return Estimate({"azimuth_deg": angle}, {"azimuth_deg": ((angle - 0.5) % 360, (angle + 0.5) % 360)})

    with connect(Subject("room", Region(Space.of("azimuth_deg"), np.arange(0.0, 360, 10)[:, None]), (), True)) as to:
        to.send(at(359.8), at(0.6), Estimate(), at(359.1), at(2), replace(at(2), mirror={"azimuth_deg": 178}))
        to.send(QUIET, QUIET, QUIET)
    has_ended(broker)
    assert [(state["position"] or {}).get("azimuth_deg") for state in broker.states] == [359.8, 2, 2, None]
    assert broker.states[2]["mirror"] == {"azimuth_deg": 178}
    assert broker.sensors["homeassistant/sensor/solomic_room/mirror_1/config"]["unit_of_measurement"] == "°"


def test_names_stay_text(broker, connect):
    name = 'a/#+ "{{ 7*7 }}" 客厅\0'
    places = (name, "None", "a b", "a_b")
    with connect(Subject(name, Region(Space.of(name[:-1]), np.arange(3.0)[:, None]), places)) as to:
        to.send(Estimate(place=name))
    has_ended(broker)
    assert broker.states[0]["place"] == name
    assert all(re.fullmatch(r"[\w/-]+", topic, re.ASCII) for topic, _ in broker.messages)
    assert not any("7*7" in sensor.get("value_template", "") for sensor in broker.sensors.values())
    assert [name, "None (place)", "a b", "a_b"] in [sensor.get("options") for sensor in broker.sensors.values()]
    assert sum("/occupied/" in topic for topic in broker.retained()) == len(places)
    assert Topics("客厅").node != Topics("厨房").node and Topics("Living room").node == "Living_room"


def test_old_names_leave_nothing_behind_and_the_device_can_be_removed(broker, connect, settings):
    def held(word):
        return [topic for topic in broker.retained() if word in topic]

    with connect() as to:
        to.send(SOFA)
        to.subject = replace(ROOM, places=("couch", "desk"))
        to.send(DESK)
    has_ended(broker)
    assert held("couch") and not held("sofa") and [one["place"] for one in broker.states] == ["sofa", None, "desk"]
    with connect(replace(ROOM, places=("couch",))) as to:
        to.send(QUIET)
        eventually(lambda: len(broker.states) == 4)
        with pytest.raises(DeviceError, match="already listening"):
            remove_device(settings, "room")
        eventually(lambda: not held("desk"))
        to.subject = replace(to.subject, name="den")
        to.send(QUIET)
    has_ended(broker, 2)
    assert held("den") and not held("room")
    assert "was removed" in remove_device(settings, "den") and not broker.retained()
    assert "no device" in remove_device(settings, "den")


def test_a_lost_microphone_shows_as_an_error_and_leaves_the_switch_usable(broker, connect):
    with connect() as to:
        to.send(SOFA, Estimate(failed=True), Estimate(failed=True))
        eventually(lambda: [state["status"] for state in broker.states] == ["ok", "error"])
        broker.publish("solomic/room/listening/set", "OFF")
        assert eventually(lambda: to.pauses) == [True] and broker.payloads("/availability") == ["online"]


def test_home_assistant_switches_and_is_told_everything_when_it_starts(broker, connect):
    broker.publish("solomic/room/listening/set", "OFF", retain=True)  # Left by a script, and no command of today.
    eventually(lambda: broker.messages)
    with connect() as to:
        to.send(SOFA)
        eventually(lambda: broker.payloads("/availability"))
        switch = broker.sensors["homeassistant/switch/solomic_room/listening/config"]["command_topic"]
        for topic, payload in ((switch, "OFF"), (switch, "?"), (switch, "ON"), ("homeassistant/status", "online")):
            broker.publish(topic, payload)
        eventually(lambda: len(broker.payloads("/place/config")) == len(broker.states) == 2)
    assert to.pauses == [True, False]


def test_a_restarted_broker_is_told_everything_again(broker, connect):
    with connect() as to:
        to.send(SOFA)
        before = eventually(lambda: broker.payloads("/availability") and broker.retained())
        broker.stop()
        eventually(lambda: to.news)
        broker.start()
        eventually(lambda: to.send(SOFA) or broker.retained() == before)
    assert len(to.news) == 1 and "cannot reach the MQTT broker" in to.news[0][0]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_a_frozen_broker_is_reported_once_and_then_told_the_present(broker, connect, monkeypatch):
    monkeypatch.setattr("solomic.outputs.broker.PATIENCE_SECONDS", 0.5)
    broker.process.send_signal(signal.SIGSTOP)
    with connect() as to:
        eventually(lambda: to.send(SOFA) or to.news)
        to.send(DESK)
        broker.process.send_signal(signal.SIGCONT)
        assert eventually(lambda: to.send(DESK) or broker.states)[0]["place"] == "desk"
    assert len(to.news) == 1


def test_after_a_power_cut_the_dead_connection_has_no_last_word_and_a_pause_holds(
    broker, connect, settings, monkeypatch
):
    monkeypatch.setattr(mqtt, "ROLL_CALL_SECONDS", 0.2)
    dead = mqtt.MqttLink(settings.mqtt, "room", print, None)
    dead.open()
    dead.send(Reading(QUIET, paused=True), ROOM)
    eventually(lambda: broker.payloads("/availability"))
    with connect() as to:
        to.send(SOFA)
        eventually(lambda: len(broker.payloads("/availability")) == 3)
        dead._connection._client.socket().close()
        to.send(DESK)
        eventually(lambda: len(broker.states) == 3)
        assert broker.payloads("/availability") == ["online", "offline", "online"] and to.pauses == [True]


def test_a_second_listener_of_one_name_is_told_and_disturbs_nothing(broker, connect):
    with connect() as first:
        first.send(SOFA)
        eventually(lambda: broker.payloads("/availability"))
        with connect() as second:
            second.send(DESK)
            assert "already listening as “room”" in eventually(lambda: second.news)[0][0]
        assert broker.retained()["solomic/room/availability"] == "online"
    assert [state["place"] for state in broker.states] == ["sofa"] and not first.news


def test_a_broker_that_drops_messages_is_noticed(broker, connect, settings, tmp_path, monkeypatch):
    assert [is_problem for _, is_problem in try_outputs(settings, "room")] == [False] and not broker.retained()
    (tmp_path / "access").write_text(f"user {USER}\ntopic readwrite solomic/#\ntopic read homeassistant/#\n")
    broker.restart_with(f"acl_file {tmp_path / 'access'}")
    monkeypatch.setattr(mqtt, "ROLL_CALL_SECONDS", 0.5)
    monkeypatch.setattr(mqtt, "ECHO_SECONDS", 0.5)
    with connect() as to:
        to.send(SOFA)
        told = [*try_outputs(settings, "room"), *eventually(lambda: to.news)]
    assert len(told) == 2 and all(bad and re.search("homeassistant/.* dropping", text) for text, bad in told)


def test_a_wrong_password_is_named_and_not_shown(broker, connect, settings):
    passwords.use_password(settings.mqtt, "mistyped")
    with connect() as to:
        to.send(SOFA)
        ((news, _),) = eventually(lambda: to.news)
    assert "cannot log in" in news and "mistyped" not in news and not broker.messages
    assert try_outputs(settings, "room") == [(news, True)]


def test_tls_needs_a_trusted_authority_which_may_be_home_made(broker, tmp_path, monkeypatch):
    def as_strict_as_python_3_13(create=ssl.create_default_context):
        (context := create()).verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_strict_as_python_3_13)
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
    for more in (
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        f"-subj /CN=hub -CA ca.pem -CAkey ca.key -keyout hub.key -out hub.pem -addext subjectAltName=IP:{LOOPBACK}",
    ):
        subprocess.run([*request.split(), *more.split()], check=True, capture_output=True, cwd=tmp_path)
    with socket.create_server((LOOPBACK, 0)) as unused:
        port = unused.getsockname()[1]
    broker.restart_with(f"listener {port} {LOOPBACK}\ncertfile {tmp_path}/hub.pem\nkeyfile {tmp_path}/hub.key")
    passwords.use_password(address := Address.of_mqtt(f"mqtts://{USER}@{LOOPBACK}:{port}"), PASSWORD)
    assert "is not trusted" in try_outputs(OutputSettings(mqtt=address), "room")[0][0]
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with Sender(OutputSettings(mqtt=address), ROOM) as to:
        to.send(SOFA)
        assert json.loads(eventually(lambda: broker.payloads("/state"))[0])["place"] == "sofa"
