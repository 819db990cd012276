"""Sending readings to other programs by OSC, ADM-OSC and MQTT. No audio is ever sent.

Each protocol is a `Link` (link.py), which `Outputs` (sending.py) serves on a thread of its own.
"""

from solomic.outputs.link import Subject
from solomic.outputs.passwords import (
    MQTT_PASSWORD_VARIABLE,
    PASSWORD_NOT_KEPT,
    find_password,
    keep_password,
    require_user,
    use_password,
)
from solomic.outputs.sending import Outputs, remove_device, try_outputs
from solomic.outputs.settings import LAST_ADM_OBJECT, Address, OutputSettings, saved_settings

__all__ = [
    "LAST_ADM_OBJECT",
    "MQTT_PASSWORD_VARIABLE",
    "PASSWORD_NOT_KEPT",
    "Address",
    "OutputSettings",
    "Outputs",
    "Subject",
    "find_password",
    "keep_password",
    "remove_device",
    "require_user",
    "saved_settings",
    "try_outputs",
    "use_password",
]
