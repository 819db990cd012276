"""One connection to an MQTT broker, served by the thread that calls it."""

import secrets
import ssl
import time
from collections.abc import Callable
from contextlib import suppress

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from solomic.outputs import passwords
from solomic.outputs.link import Refused
from solomic.outputs.settings import Address

KEEPALIVE_SECONDS = 15
PATIENCE_SECONDS = 5.0
_LOGIN_REFUSED = (0x86, 0x87)  # MQTT 5's reason codes for a bad password, and for no authorisation


class Connection:
    """A connection to a broker.

    Each message is written out before the next is taken, so a slow broker builds no queue.
    """

    def __init__(self, broker: Address, client_id: str = "") -> None:
        self.inbox: list[tuple[str, str, bool]] = []  # topics with their payloads, and whether they were retained
        self._broker, self._acknowledged = broker, False
        self._answer: ReasonCode | None = None
        self._client = client = Client(
            CallbackAPIVersion.VERSION2, client_id or f"solomic{secrets.token_hex(8)}", reconnect_on_failure=False
        )
        client.on_connect = lambda _client, _data, _flags, answer, _properties: setattr(self, "_answer", answer)
        client.on_subscribe = client.on_unsubscribe = lambda *_: setattr(self, "_acknowledged", True)
        client.on_message = self._receive

    @property
    def is_open(self) -> bool:
        return self._client.is_connected()

    def open(self, *subscriptions: str, will: tuple[str, str] | None = None) -> None:
        """Log in and subscribe. What the broker retains under the subscriptions is then in the `inbox`."""
        broker, client = self._broker, self._client
        if will:
            client.will_set(*will, retain=True)
        if broker.user:
            client.username_pw_set(broker.user, passwords.find_password(broker))
        if broker.tls:
            context = ssl.create_default_context()
            # From Python 3.13 on this refuses the authorities that the usual openssl recipes make.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
            client.tls_set_context(context)
        try:
            client.connect(broker.host, broker.port, KEEPALIVE_SECONDS)
        except ssl.SSLCertVerificationError as error:
            raise Refused(
                f"The certificate of the MQTT broker at {broker} is not trusted ({error.verify_message}). "
                "Use the host name that it was made for, or name its authority's file in SSL_CERT_FILE."
            ) from None
        self._insist(client.is_connected)
        client.subscribe([(topic, 0) for topic in subscriptions])
        self._insist(lambda: self._acknowledged)
        # Nothing marks the last retained message, but the answer to a later request comes after it.
        self._acknowledged = False
        client.unsubscribe("solomic")
        self._insist(lambda: self._acknowledged)

    def publish(self, topic: str, payload: str, retain: bool = True) -> None:
        if self._client.publish(topic, payload, retain=retain).rc:
            raise ConnectionError
        self._insist(lambda: not self._client.want_write())

    def wait(self, done: Callable[[], bool], seconds: float) -> bool:
        """Serve the connection until `done`, and say whether that came about in time."""
        deadline = time.monotonic() + seconds
        while not done():
            if time.monotonic() > deadline:
                return False
            self.step(0.1)
        return True

    def step(self, seconds: float = 0) -> None:
        """Send and receive what is due. Raises if the connection has failed."""
        try:
            failed = self._client.loop(seconds)
        except Exception as error:  # What answers on that port may be no broker at all.
            raise ConnectionError from error
        if self._answer is not None and self._answer.value in _LOGIN_REFUSED:
            raise Refused(f"Solomic cannot log in to the MQTT broker at {self._broker}. Check the user and password.")
        if failed:
            raise ConnectionError

    def close(self) -> None:
        with suppress(OSError):
            if self.is_open:
                # A socket that is closed with messages unread is reset, and the broker loses our last words.
                self._acknowledged = False
                self._client.unsubscribe("solomic")
                self.wait(lambda: self._acknowledged, 1)
            self._client.disconnect()
        if connection := self._client.socket():
            connection.close()

    def _insist(self, done: Callable[[], bool]) -> None:
        if not self.wait(done, PATIENCE_SECONDS):
            raise TimeoutError

    def _receive(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        self.inbox.append((message.topic, message.payload.decode(errors="replace"), bool(message.retain)))
