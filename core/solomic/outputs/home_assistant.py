"""The MQTT topics, and the messages from which Home Assistant makes a device of them.

Users' names appear only as JSON strings: never in a template, which Home Assistant runs, and never raw in a topic.
"""

import re
import zlib
from typing import Any

from solomic.models.rejection import Rejection
from solomic.outputs.link import Subject
from solomic.results.reading import STATUSES

HOME_ASSISTANT_STATUS = "homeassistant/status"
# Home Assistant reads these states as "no value", so a place of such a name gets a suffix there.
_RESERVED = ["None", "unknown", "unavailable"]
_SUFFIX = " (place)"

Entity = dict[str, Any]


class Topics:
    """The MQTT topics of the device of one name."""

    def __init__(self, name: str) -> None:
        """A checksum tells apart names that lose characters, since discovery allows only a few."""
        plain = _plain(name)
        self.name, self.node = name, plain if plain == name.replace(" ", "_") else f"{plain}-{_checksum(name)}"
        self.device, self._own = f"solomic_{self.node}", f"solomic/{self.node}"
        self.state, self.availability = f"{self._own}/state", f"{self._own}/availability"
        self.listening, self.switch = f"{self._own}/listening", f"{self._own}/listening/set"
        # Who has the name, and where a newcomer asks whether that one is still alive.
        self.listener, self.roll_call = f"{self._own}/listener", f"{self._own}/roll_call"
        self.all = (f"{self._own}/#", f"homeassistant/+/{self.device}/+/config")
        self.tests = (f"{self._own}/test", f"homeassistant/sensor/{self.device}/status/test")

    def occupancy(self, place: str) -> str:
        return f"{self._own}/occupied/{_key(place)}"


def announcements(topics: Topics, subject: Subject) -> dict[str, Entity]:
    """Each entity's configuration, by the topic to publish it on."""
    shared = {
        "state_topic": topics.state,
        "availability_topic": topics.availability,
        "device": {"identifiers": [topics.device], "name": f"Solomic {topics.name}", "model": "Solomic"},
        "origin": {"name": "Solomic"},
    }
    moved = "{{ 'ON' if value_json.microphone_moved else 'OFF' }}"
    binary = {"moved": {"name": "Microphone moved", "value_template": moved, "device_class": "problem"}} | {
        f"at_{_key(place)}": {"name": place, "state_topic": topics.occupancy(place), "device_class": "occupancy"}
        for place in subject.places
    }
    switch = {"name": "Listening", "state_topic": topics.listening, "command_topic": topics.switch}
    kinds = {"sensor": _sensors(subject), "binary_sensor": binary, "switch": {"listening": switch}}
    return {
        f"homeassistant/{kind}/{topics.device}/{key}/config": shared | entity | {"unique_id": f"{topics.device}_{key}"}
        for kind, entities in kinds.items()
        for key, entity in entities.items()
    }


def _sensors(subject: Subject) -> dict[str, Entity]:
    sensors = {"status": _choice("Status", "{{ value_json.status }}", list(STATUSES))}
    sensors["rejection"] = _choice("Reason", "{{ value_json.rejection }}", [one.value for one in Rejection])
    if subject.places:
        options = [place + _SUFFIX * (place in _RESERVED) for place in subject.places]
        sensors["place"] = _choice("Place", _place("place"), options)
        sensors["last_place"] = {"name": "Last place", "value_template": _place("last_place")}
        percent = "{{ None if value_json.probability is none else (100 * value_json.probability) | round }}"
        sensors["probability"] = _number("Probability", percent, "%")
        time = "{{ value_json.last_heard }}"
        sensors["last_heard"] = {"name": "Last heard", "value_template": time, "device_class": "timestamp"}
    for index, axis in enumerate(subject.region.space.axes if subject.region else ()):
        sensors[f"axis_{index + 1}"] = _number(axis.title, _coordinate("position", index), axis.unit)
        if subject.may_mirror and axis.wraps:
            sensors[f"mirror_{index + 1}"] = _number(f"{axis.title} mirror", _coordinate("mirror", index), axis.unit)
    return sensors


def _place(key: str) -> str:
    return f"{{{{ value_json.{key} }}}}{{{{ {_SUFFIX!r} if value_json.{key} in {_RESERVED} else '' }}}}"


def _coordinate(key: str, index: int) -> str:
    return f"{{{{ (value_json.{key}.values() | list)[{index}] if value_json.{key} else None }}}}"


def _choice(name: str, template: str, options: list[str]) -> Entity:
    return {"name": name, "value_template": template, "device_class": "enum", "options": options}


def _number(name: str, template: str, unit: str) -> Entity:
    sensor = {"name": name, "value_template": template, "suggested_display_precision": {"%": 0, "°": 1}.get(unit, 2)}
    return sensor | ({"unit_of_measurement": unit} if unit else {})


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "", name.replace(" ", "_"))[:64]


def _checksum(name: str) -> str:
    return f"{zlib.crc32(name.encode(errors='replace')):08x}"


def _key(place: str) -> str:
    """Unlike a device's node it keeps “a b” and “a_b” apart, since one project may have both."""
    return place if _plain(place) == place else f"{_plain(place)}-{_checksum(place)}"
