"""The MQTT topics, and the messages from which Home Assistant makes sensors of them.

Users' names appear only as JSON strings: never in a template, which Home Assistant runs, and never raw in a topic.
"""

import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from solomic.outputs.link import Subject

# Home Assistant reads these states as "no value", so a place of such a name gets a suffix there.
_RESERVED = ["None", "unknown", "unavailable"]
_SUFFIX = " (place)"
_PLACE_TEMPLATE = f"{{{{ value_json.place }}}}{{{{ {_SUFFIX!r} if value_json.place in {_RESERVED} else '' }}}}"


@dataclass(frozen=True)
class Topics:
    name: str

    @cached_property
    def node(self) -> str:
        """The name in the characters that discovery allows. A checksum tells apart names that lose some."""
        spaced = self.name.replace(" ", "_")
        plain = re.sub(r"[^A-Za-z0-9_-]", "", spaced)[:64]
        return plain if plain == spaced else f"{plain}-{zlib.crc32(self.name.encode(errors='replace')):08x}"

    @property
    def state(self) -> str:
        return f"solomic/{self.node}/state"

    @property
    def availability(self) -> str:
        return f"solomic/{self.node}/availability"


def announcements(topics: Topics, subject: Subject) -> dict[str, dict[str, Any]]:
    """Each sensor's configuration, by the topic to publish it on."""
    device = f"solomic_{topics.node}"
    shared = {
        "state_topic": topics.state,
        "availability_topic": topics.availability,
        "device": {"identifiers": [device], "name": f"Solomic {topics.name}", "model": "Solomic"},
        "origin": {"name": "Solomic"},
    }
    return {
        f"homeassistant/sensor/{device}/{key}/config": sensor | shared | {"unique_id": f"{device}_{key}"}
        for key, sensor in _sensors(subject).items()
    }


def _sensors(subject: Subject) -> dict[str, dict[str, Any]]:
    sensors = {"status": _choice("Status", "{{ value_json.status }}", ["ok", "unknown", "quiet", "error"])}
    if subject.places:
        options = [place + _SUFFIX * (place in _RESERVED) for place in subject.places]
        sensors["place"] = _choice("Place", _PLACE_TEMPLATE, options)
        percent = "{{ None if value_json.probability is none else (100 * value_json.probability) | round }}"
        sensors["probability"] = _number("Probability", percent, "%")
    for index, axis in enumerate(subject.region.space.axes if subject.region else ()):
        value = f"{{{{ (value_json.position.values() | list)[{index}] if value_json.position else None }}}}"
        sensors[f"axis_{index + 1}"] = _number(axis.title, value, axis.unit)
    return sensors


def _choice(name: str, template: str, options: list[str]) -> dict[str, Any]:
    return {"name": name, "value_template": template, "device_class": "enum", "options": options}


def _number(name: str, template: str, unit: str) -> dict[str, Any]:
    sensor = {"name": name, "value_template": template, "suggested_display_precision": {"%": 0, "°": 1}.get(unit, 2)}
    return sensor | ({"unit_of_measurement": unit} if unit else {})
