"""What outputs are sent to in the tests: an OSC socket, and a private Mosquitto. Both are on loopback."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from pythonosc.osc_message import OscMessage

LOOPBACK = "127.0.0.1"
USER, PASSWORD = "anna", "s3cret: ü@"


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)
    return result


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
        with socket.create_server((LOOPBACK, 0)) as probe:
            self.port = probe.getsockname()[1]
        self.address = f"{USER}@{LOOPBACK}:{self.port}"
        self.configuration, logins = folder / "mosquitto.conf", folder / "logins"
        subprocess.run(["mosquitto_passwd", "-b", "-c", logins, USER, PASSWORD], check=True, capture_output=True)
        self.configuration.write_text(
            f"user {getpass.getuser()}\npassword_file {logins}\nlistener {self.port} {LOOPBACK}\n", encoding="utf-8"
        )
        self.process, self.messages = None, []

    def start(self):
        """Also subscribes to everything."""
        self.process = subprocess.Popen([self._program, "-c", self.configuration], stderr=subprocess.DEVNULL)
        self.messages, subscribed = [], []
        self._client = client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        client.username_pw_set(USER, PASSWORD)
        client.on_connect = lambda *_: client.subscribe("#")
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.on_message = lambda _, __, message: self.messages.append((message.topic, message.payload.decode()))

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

    def payloads(self, ending):
        return [payload for topic, payload in self.messages if topic.endswith(ending)]

    @property
    def states(self):
        return [json.loads(payload) for payload in self.payloads("/state")]

    @property
    def sensors(self):
        return {topic: json.loads(payload) for topic, payload in self.messages if topic.endswith("/config")}

    def retained(self):
        """What a subscriber that comes now is told."""
        before, self.messages = self.messages, []
        self._client.subscribe("#")
        self._client.publish("end", "end")
        eventually(lambda: self.payloads("end"))
        retained, self.messages = dict(self.messages[:-1]), before
        return retained
