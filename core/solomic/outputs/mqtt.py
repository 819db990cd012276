"""The state on an MQTT broker, published when it changes."""

import json
import secrets
import ssl
import time
from collections.abc import Callable
from contextlib import suppress

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from solomic.method.estimate import Estimate
from solomic.outputs import passwords
from solomic.outputs.discovery import Topics, announcements
from solomic.outputs.link import Refused, Subject
from solomic.outputs.settings import Address
from solomic.space import Axis

KEEPALIVE_SECONDS = 15
PATIENCE_SECONDS = 5.0
_STATE_KEYS = ("status", "place", "probability", "position", "interval", "offset")


class MqttLink:
    """Everything is retained, and published anew on each connection: a restarted broker may have forgotten it.

    Each message is written out before the next is taken, so a slow broker builds no queue.
    """

    def __init__(self, broker: Address, name: str, subject: Subject) -> None:
        self.title = f"the MQTT broker at {broker}"
        self._broker, self._topics, self._subject = broker, Topics(name), subject
        # The same on every connection, so that the broker ends a dead one, whose will would else say "offline" later.
        self._client_id = f"solomic{secrets.token_hex(8)}"
        self._published: Estimate | None = None
        self._answer: ReasonCode | None = None

    def open(self) -> None:
        broker, self._published, self._answer = self._broker, None, None
        self._client = client = Client(CallbackAPIVersion.VERSION2, self._client_id, reconnect_on_failure=False)
        client.on_connect = lambda _client, _data, _flags, answer, _properties: setattr(self, "_answer", answer)
        client.will_set(self._topics.availability, "offline", retain=True)
        if broker.user:
            client.username_pw_set(broker.user, passwords.find(broker))
        if broker.tls:
            client.tls_set_context(ssl.create_default_context())
        try:
            client.connect(broker.host, broker.port, KEEPALIVE_SECONDS)
        except ssl.SSLCertVerificationError as error:
            raise Refused(
                f"The certificate of {self.title} is not trusted ({error.verify_message}). "
                "Use the host name that it was made for, or name its authority's file in SSL_CERT_FILE."
            ) from None
        self._run_until(client.is_connected)

    def send(self, estimate: Estimate) -> None:
        before = self._published
        if before and not _has_changed(before, estimate):
            return
        self._published = estimate
        if not before:
            for topic, sensor in announcements(self._topics, self._subject).items():
                self._publish(topic, json.dumps(sensor))
        answer = estimate.to_json()
        self._publish(self._topics.state, json.dumps({key: answer[key] for key in _STATE_KEYS}))
        if not before or before.failed != estimate.failed:
            self._publish(self._topics.availability, "offline" if estimate.failed else "online")

    def tend(self) -> None:
        self._step(0)

    def close(self) -> None:
        with suppress(OSError):
            if self._published and self._client.is_connected():
                self._publish(self._topics.availability, "offline")
            self._client.disconnect()
        if connection := self._client.socket():
            connection.close()

    def _publish(self, topic: str, payload: str) -> None:
        if self._client.publish(topic, payload, retain=True).rc:
            raise ConnectionError
        self._run_until(lambda: not self._client.want_write())

    def _run_until(self, done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not done():
            if time.monotonic() > deadline:
                raise TimeoutError
            self._step(0.1)

    def _step(self, seconds: float) -> None:
        try:
            failed = self._client.loop(seconds)
        except Exception as error:  # What answers on that port may be no broker at all.
            raise ConnectionError from error
        if self._answer in ("Bad user name or password", "Not authorized"):
            raise Refused(
                f"Solomic cannot log in to {self.title}. Give the address as USER@HOST, and check the password."
            )
        if failed:
            raise ConnectionError


def _has_changed(before: Estimate, now: Estimate) -> bool:
    """A position counts as changed once it has left the interval that was published with the last."""
    if (before.status, before.place) != (now.status, now.place):
        return True
    if not before.interval or not now.position:
        return before.position != now.position
    for name, (low, high) in before.interval.items():
        value = now.position[name]
        if not ((value - low) % 360 <= (high - low) % 360 if Axis(name).wraps else low <= value <= high):
            return True
    return False
