"""What outputs are sent to in the tests: an OSC socket, and a private Mosquitto. Both are on loopback."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import replace
from itertools import count

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from pythonosc.osc_message import OscMessage

from solomic.outputs import Outputs
from solomic.results.reading import Reading

LOOPBACK = "127.0.0.1"
USER, PASSWORD = "anna", "s3cret: ü@"


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)
    return result


class Sender(Outputs):
    """Takes plain estimates too, a second apart, and keeps what it is told."""

    def __init__(self, settings, subject):
        self.subject, self.news, self.pauses, self._times = subject, [], [], count(1)
        super().__init__(settings, subject, lambda *one: self.news.append(one), self)

    def pause(self):
        self.pauses.append(True)

    def resume(self):
        self.pauses.append(False)

    stay_paused = pause

    def send(self, *readings):
        for one in readings:
            one = one if isinstance(one, Reading) else Reading(one)
            super().send(replace(one, estimate=replace(one.estimate, time=next(self._times))), self.subject)


class OscReceiver:
    def __init__(self, port=0):
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind((LOOPBACK, port))
        self._socket.setblocking(False)
        self.port = self._socket.getsockname()[1]
        self.address = f"{LOOPBACK}:{self.port}"
        self._messages = []

    def values(self, address=None):
        """The arguments of all messages to an address so far; without one, the addresses."""
        with suppress(BlockingIOError):
            while True:
                self._messages.append(OscMessage(self._socket.recv(65_536)))
        if address is None:
            return {message.address for message in self._messages}
        return [message.params for message in self._messages if message.address == address]

    def close(self):
        self._socket.close()


class Broker:
    """It wants a password, and keeps nothing over a restart."""

    def __init__(self, folder):
        self._program = shutil.which("mosquitto", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
        if not self._program:
            pytest.skip("Mosquitto is not installed")
        with socket.create_server((LOOPBACK, 0)) as unused:
            self.port = unused.getsockname()[1]
        self.address = f"{USER}@{LOOPBACK}:{self.port}"
        self.configuration, logins = folder / "mosquitto.conf", folder / "logins"
        subprocess.run(["mosquitto_passwd", "-b", "-c", logins, USER, PASSWORD], check=True, capture_output=True)
        self.configuration.write_text(
            f"user {getpass.getuser()}\npassword_file {logins}\nlistener {self.port} {LOOPBACK}\n", encoding="utf-8"
        )
        self.process, self.messages, self._retained = None, [], {}

    def start(self):
        """Also subscribes to everything."""
        self.process = subprocess.Popen([self._program, "-c", self.configuration], stderr=subprocess.DEVNULL)
        self.messages, subscribed = [], []
        self._client = client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        client.username_pw_set(USER, PASSWORD)
        client.on_connect = lambda *_: client.subscribe("#")
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.on_message = self._receive

        def connected():
            with suppress(ConnectionError):
                return client.connect(LOOPBACK, self.port) == 0

        eventually(connected)
        client.loop_start()
        eventually(lambda: subscribed)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self._client.loop_stop()
            self.process = None

    def publish(self, topic, payload, retain=False):
        self._client.publish(topic, payload, retain=retain)

    def restart_with(self, configuration):
        with self.configuration.open("a", encoding="utf-8") as file:
            file.write(configuration + "\n")
        self.stop()
        self.start()

    def payloads(self, ending):
        return [payload for topic, payload in self.messages if topic.endswith(ending)]

    @property
    def states(self):
        return [json.loads(payload) for payload in self.payloads("/state") if payload]

    @property
    def sensors(self):
        return {topic: json.loads(payload) for topic, payload in self.messages if topic.endswith("/config") and payload}

    def retained(self):
        """What a subscriber that comes now is told."""
        self._retained, ends = {}, len(self.payloads("end"))
        self._client.subscribe("#")
        self._client.publish("end", "end")
        eventually(lambda: len(self.payloads("end")) > ends)
        return self._retained

    def _receive(self, _client, _data, message):
        if message.retain:
            self._retained[message.topic] = message.payload.decode()
        else:
            self.messages.append((message.topic, message.payload.decode()))
