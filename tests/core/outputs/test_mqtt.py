"""Against a real Mosquitto."""

import json
import re
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest

from solomic import Estimate
from solomic.outputs import Address, Outputs, OutputSettings, Subject, mqtt, passwords, sending
from solomic.outputs.discovery import Topics
from solomic.region import Region
from solomic.space import Space
from support.receivers import LOOPBACK, PASSWORD, USER, eventually

ROOM = Subject("room", places=("sofa", "desk"))
SOFA, DESK = Estimate(place="sofa", probability=0.9), Estimate(place="desk", probability=0.8)


@pytest.fixture
def news():
    return []


@pytest.fixture
def connect(broker, news, monkeypatch):
    monkeypatch.setattr(sending, "RETRY_SECONDS", 0.02)

    def outputs(subject=ROOM, password=PASSWORD, address=broker.address):
        passwords.use(Address.of_mqtt(address), password)
        return Outputs(OutputSettings(mqtt=Address.of_mqtt(address)), subject, lambda text, _: news.append(text))

    return outputs


def test_places_are_discovered_and_published_when_they_change(broker, connect, news):
    with connect() as to:
        for estimate in (SOFA, Estimate(place="sofa", probability=0.7), DESK, DESK, Estimate(quiet=True, time=1)):
            to.send(estimate)
    eventually(lambda: broker.payloads("/availability") == ["online", "offline"])
    assert [(one["status"], one["place"]) for one in broker.states] == [("ok", "sofa"), ("ok", "desk"), ("quiet", None)]
    place = broker.sensors["homeassistant/sensor/solomic_room/place/config"]
    assert (place["device_class"], place["options"]) == ("enum", ["sofa", "desk"])
    assert len({sensor["unique_id"] for sensor in broker.sensors.values()}) == 3
    retained = broker.retained()
    assert retained.keys() == {*broker.sensors, place["state_topic"], place["availability_topic"]}
    assert retained[place["availability_topic"]] == "offline" and not news


def test_a_position_is_published_when_it_leaves_its_interval(broker, connect):
    circle = Subject("room", Region(Space.of("azimuth_deg"), np.arange(0.0, 360, 10)[:, None]))
    with connect(circle) as to:
        for angle in (359.8, 0.1, 359.5, 2.0, 2.3):
            to.send(Estimate({"azimuth_deg": angle}, {"azimuth_deg": ((angle - 0.5) % 360, (angle + 0.5) % 360)}))
    eventually(lambda: "offline" in broker.payloads("/availability"))
    assert [state["position"]["azimuth_deg"] for state in broker.states] == [359.8, 2.0]
    assert broker.sensors["homeassistant/sensor/solomic_room/axis_1/config"]["unit_of_measurement"] == "°"


def test_names_stay_text(broker, connect):
    name = 'a/#+ "{{ 7*7 }}" 客厅\0'
    with connect(Subject(name, Region(Space.of(name[:-1]), np.arange(3.0)[:, None]), (name, "None"))) as to:
        to.send(Estimate(place=name))
    assert eventually(lambda: broker.states)[0]["place"] == name
    assert all(re.fullmatch(r"[\w/-]+", topic, re.ASCII) for topic, _ in broker.messages)
    assert not any("7*7" in sensor["value_template"] for sensor in broker.sensors.values())
    assert [name, "None (place)"] in [sensor.get("options") for sensor in broker.sensors.values()]
    assert Topics("客厅").node != Topics("厨房").node and Topics("Living room").node == "Living_room"


def test_a_lost_microphone_makes_the_sensors_unavailable(broker, connect):
    with connect() as to:
        for estimate in (SOFA, Estimate(failed=True), Estimate(failed=True), SOFA):
            to.send(estimate)
        eventually(lambda: broker.payloads("/availability") == ["online", "offline", "online"])


def test_a_restarted_broker_is_told_everything_again(broker, connect, news):
    with connect() as to:
        to.send(SOFA)
        eventually(lambda: broker.states)
        broker.stop()
        eventually(lambda: news)
        broker.start()
        eventually(lambda: to.send(SOFA) or broker.retained().get("solomic/room/availability") == "online")
        retained = broker.retained()
    assert len(retained) == 5 and json.loads(retained["solomic/room/state"])["place"] == "sofa"
    assert len(news) == 1 and "cannot reach the MQTT broker" in news[0]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_a_frozen_broker_is_reported_once_and_then_told_the_present(broker, connect, news, monkeypatch):
    monkeypatch.setattr(mqtt, "PATIENCE_SECONDS", 0.2)
    broker.process.send_signal(signal.SIGSTOP)
    with connect() as to:
        eventually(lambda: to.send(SOFA) or news)
        to.send(DESK)
        broker.process.send_signal(signal.SIGCONT)
        assert eventually(lambda: to.send(DESK) or broker.states)[0]["place"] == "desk"
    assert len(news) == 1


def test_a_crash_leaves_the_sensors_unavailable(broker, monkeypatch):
    monkeypatch.setenv(passwords.VARIABLE, PASSWORD)
    link = mqtt.MqttLink(Address.of_mqtt(broker.address), "room", ROOM)
    link.open()
    link.send(SOFA)
    link._client.socket().shutdown(socket.SHUT_RDWR)
    eventually(lambda: broker.payloads("/availability") == ["online", "offline"])
    link.close()


def test_a_wrong_password_is_named_and_not_shown(broker, connect, news):
    with connect(password="mistyped") as to:
        to.send(SOFA)
        eventually(lambda: news)
    assert len(news) == 1 and "cannot log in" in news[0] and "mistyped" not in news[0] and not broker.messages


def test_tls_needs_a_trusted_certificate(broker, connect, news, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -addext"
    names = f"subjectAltName=IP:{LOOPBACK}"
    subprocess.run([*request.split(), names, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    with broker.configuration.open("a", encoding="utf-8") as file:
        file.write(f"listener {port} {LOOPBACK}\ncertfile {certificate}\nkeyfile {key}\n")
    broker.stop()
    broker.start()
    address = f"mqtts://{USER}@{LOOPBACK}:{port}"
    with connect(address=address):
        assert "is not trusted" in eventually(lambda: news)[0]
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with connect(address=address) as to:
        to.send(SOFA)
        assert eventually(lambda: broker.states)[0]["place"] == "sofa"
