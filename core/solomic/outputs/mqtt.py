"""The state on an MQTT broker, published when it changes, and Home Assistant's switch."""

import hashlib
import json
import secrets
import time
from collections.abc import Iterable
from contextlib import closing, suppress

from solomic.outputs.broker import Connection
from solomic.outputs.home_assistant import HOME_ASSISTANT_STATUS, Topics, announcements
from solomic.outputs.link import Refused, Subject, Switch
from solomic.outputs.settings import Address
from solomic.progress import Report
from solomic.results.reading import Changes, Reading

ROLL_CALL_SECONDS = 1.5
# A broker drops what its access list forbids without a word, so each message is expected back.
ECHO_SECONDS = 10.0
# While someone talks, the probability and the time are renewed: when the first has moved, and anyway.
_PROBABILITY_STEP, _PROBABILITY_SECONDS, _TALK_SECONDS = 0.05, 5.0, 60.0
_STATE_KEYS = (
    *("status", "rejection", "reason", "place", "sounding", "probability", "position", "interval", "mirror", "offset"),
    *("last_place", "last_heard", "occupied", "microphone_moved"),
)
_REMOVING_SECONDS = 0.5
_CALL, _ANSWER = "Who is there?", "Here."


class MqttLink:
    """Publishes the readings to an MQTT broker as a Home Assistant device, and passes its switch on.

    Everything is retained, and published anew on each connection: a restarted broker may have forgotten it.
    """

    def __init__(self, address: Address, name: str, report: Report, switch: Switch | None) -> None:
        """Prepare a link. Without a `switch` it can only be tested, or remove the device."""
        self.title = f"the MQTT broker at {address}"
        self._address, self._topics, self._report, self._switch = address, Topics(name), report, switch
        self._token, self._has_spoken, self._has_complained = secrets.token_hex(8), False, False
        self._connection = Connection(address)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._retained: dict[str, str] = {}  # what the broker holds in this device's topics
        self._unechoed: dict[str, float] = {}  # topics whose message has not come back yet, and since when
        self._wanted: dict[str, str] = {}
        self._changes = Changes()
        self._subject: Subject | None = None
        self._told: Reading | None = None

    def open(self) -> None:
        topics = self._topics
        self._start_afresh()
        with closing(Connection(self._address)) as connection:
            left = self._claim(connection)
        if self._switch and not self._has_spoken and left.get(topics.listening) == "OFF":
            self._switch.stay_paused()
        # With one id for one name the broker ends a dead connection now, whose will would else say "offline" later.
        self._connection = Connection(self._address, f"solomic{hashlib.sha256(topics.node.encode()).hexdigest()[:16]}")
        self._connection.open(*topics.all, HOME_ASSISTANT_STATUS, will=(topics.availability, "offline"))
        # What an earlier run left is written again, or removed.
        self._retained = dict.fromkeys(_retained(self._connection), "?") | {topics.listener: self._token}
        self._has_spoken = True
        self._connection.publish(topics.listener, self._token)

    def _claim(self, connection: Connection) -> dict[str, str]:
        """Refuse a name that a living listener has. Gives what the broker retains under it."""
        topics = self._topics
        connection.open(*topics.all)
        left = _retained(connection)
        if left.get(topics.listener, self._token) != self._token:
            connection.publish(topics.roll_call, _CALL, retain=False)
            if connection.wait(lambda: (topics.roll_call, _ANSWER, False) in connection.inbox, ROLL_CALL_SECONDS):
                raise Refused(
                    f"Another Solomic is already listening as “{topics.name}” on {self.title}, so this one leaves "
                    "that name alone. Stop the other, or give this project another name for MQTT."
                )
        return left

    def send(self, reading: Reading, subject: Subject) -> None:
        if subject.name != self._topics.name:
            self._clear(self._connection, self._retained)
            self._connection.close()
            self._topics = Topics(subject.name)
            self.open()
        topics, is_news = self._topics, self._changes.is_news(reading) or self._has_aged(reading)
        if not is_news and subject == self._subject:
            return
        if self._told and self._told.estimate.place not in (None, *subject.places):
            # Home Assistant's Place sensor fails if it loses the option that it shows.
            self._publish_only(self._wanted | {topics.state: json.dumps(_state(reading) | {"place": None})})
        self._subject, self._told = subject, reading
        wanted = {topic: json.dumps(entity) for topic, entity in announcements(topics, subject).items()}
        wanted[topics.state] = json.dumps(_state(reading))
        wanted |= {topics.occupancy(place): _on_or_off(place in reading.presence.occupied) for place in subject.places}
        wanted |= {topics.listening: _on_or_off(not reading.paused), topics.listener: self._token}
        # Also without a microphone: Home Assistant would hide the error and lock the switch of an offline device.
        wanted[topics.availability] = "online"
        self._publish_only(wanted)

    def _has_aged(self, reading: Reading) -> bool:
        before, now = self._told and self._told.estimate, reading.estimate
        if not before or before.probability is None or now.probability is None:
            return False
        has_moved = abs(now.probability - before.probability) >= _PROBABILITY_STEP
        return (now.time or 0) - (before.time or 0) >= (_PROBABILITY_SECONDS if has_moved else _TALK_SECONDS)

    def _publish_only(self, wanted: dict[str, str]) -> None:
        """Make the broker hold these and nothing else of the device. An empty message removes a sensor."""
        for topic, payload in (dict.fromkeys(sorted(self._retained.keys() - wanted.keys()), "") | wanted).items():
            if self._retained.get(topic) != payload:
                self._connection.publish(topic, payload)
                self._unechoed.setdefault(topic, time.monotonic())
        self._wanted, self._retained = wanted, dict(wanted)

    def tend(self) -> None:
        connection, topics = self._connection, self._topics
        connection.step()
        while connection.inbox:
            topic, payload, is_retained = connection.inbox.pop(0)
            self._unechoed.pop(topic, None)
            if (topic, payload) == (topics.roll_call, _CALL):
                connection.publish(topic, _ANSWER, retain=False)
            elif self._switch and (topic, payload, is_retained) == (topics.switch, "OFF", False):
                self._switch.pause()
            elif self._switch and (topic, payload, is_retained) == (topics.switch, "ON", False):
                self._switch.resume()
            elif (topic, payload, is_retained) == (HOME_ASSISTANT_STATUS, "online", False):
                self._retained = {}
                self._publish_only(self._wanted)
            connection.step()
        overdue = [topic for topic, since in self._unechoed.items() if time.monotonic() - since > ECHO_SECONDS]
        if overdue and not self._has_complained:
            self._has_complained = True
            self._report(self._dropped(overdue[0]), True)

    def close(self) -> None:
        connection, topics = self._connection, self._topics
        with suppress(OSError):
            if connection.is_open:
                connection.publish(topics.listener, "")
                if self._wanted:
                    connection.publish(topics.availability, "offline")
        connection.close()

    def test(self) -> str:
        with closing(Connection(self._address)) as connection:
            connection.open(*self._topics.tests)
            for topic in self._topics.tests:
                connection.inbox.clear()
                connection.publish(topic, self._token, retain=False)
                if not connection.wait(lambda: bool(connection.inbox), ROLL_CALL_SECONDS):
                    raise Refused(self._dropped(topic))
        return f"Solomic has logged in to {self.title}, which passes its messages on."

    def remove_device(self) -> int:
        """Clear the device's topics, and give their number."""
        with closing(Connection(self._address)) as connection:
            self._clear(connection, found := self._claim(connection))
        with closing(Connection(self._address)) as check:
            check.open(*self._topics.all)
            if left := _retained(check):
                raise Refused(self._dropped(min(left)))
        return len(found)

    def _clear(self, connection: Connection, topics: Iterable[str]) -> None:
        """Empty the topics, sensors first. Home Assistant logs errors if their state goes before they do."""
        for topic in sorted(topics):
            if topic == self._topics.state:
                connection.wait(lambda: False, _REMOVING_SECONDS)
            connection.publish(topic, "")

    def _dropped(self, topic: str) -> str:
        return (
            f"What Solomic sends to {topic} does not come back from {self.title}, which may be dropping it. "
            "Let this user read and write solomic/# and homeassistant/#."
        )


def _state(reading: Reading) -> dict[str, object]:
    answer = reading.to_json()
    return {key: answer[key] for key in _STATE_KEYS}


def _retained(connection: Connection) -> dict[str, str]:
    found, connection.inbox = connection.inbox, []
    return {topic: payload for topic, payload, is_retained in found if is_retained and topic != HOME_ASSISTANT_STATUS}


def _on_or_off(is_on: bool) -> str:
    return "ON" if is_on else "OFF"
