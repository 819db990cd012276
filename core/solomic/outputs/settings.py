"""Where the answers go. It is kept in the user's settings, so that opening a project never sends anything."""

from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote, urlsplit

from solomic.calibration import Calibration
from solomic.capture.user_settings import load_settings, save_settings
from solomic.errors import InputError, SolomicError
from solomic.progress import Report

_FILE = "outputs.json"
_MQTT_PORTS = {"mqtt": 1883, "mqtts": 8883}
LAST_ADM_OBJECT = 1024


@dataclass(frozen=True)
class Address:
    """A receiver's address. Its error messages never repeat what was typed, which may hold a password."""

    host: str
    port: int
    user: str = ""
    tls: bool = False

    @classmethod
    def of_osc(cls, text: str) -> "Address":
        mistake = "The OSC address cannot be read. Give the receiver's host and port, such as 127.0.0.1:9000."
        scheme, user, host, port = _split(text, mistake)
        if scheme not in ("", "udp", "osc.udp") or user or not port:
            raise InputError(mistake)
        return cls(host, port)

    @classmethod
    def of_mqtt(cls, text: str) -> "Address":
        mistake = "The MQTT address cannot be read. Give it as HOST, USER@HOST:PORT, or mqtts://USER@HOST for TLS."
        scheme, user, host, port = _split(text, mistake)
        # What is meant for the TLS port must not be sent in the clear.
        scheme = scheme or ("mqtts" if port == _MQTT_PORTS["mqtts"] else "mqtt")
        if scheme not in _MQTT_PORTS:
            raise InputError(mistake)
        return cls(host, port or _MQTT_PORTS[scheme], user, scheme == "mqtts")

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'mqtts://' * self.tls}{quote(self.user, safe='@') + '@' if self.user else ''}{host}:{self.port}"


def _split(text: str, mistake: str) -> tuple[str, str, str, int | None]:
    """The scheme, user, host and port."""
    text = text.strip()
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        host, port = parts.hostname or "", parts.port
        host.encode("idna")
    except ValueError:
        raise InputError(mistake) from None
    if parts.query or parts.fragment:
        raise InputError(mistake)
    if parts.password is not None:
        raise InputError("Leave the password out of the address, where others could read it, and enter it separately.")
    if not host or not host.isprintable() or " " in host or port == 0 or parts.path.strip("/"):
        raise InputError(mistake)
    return parts.scheme, unquote(parts.username or ""), host, port


@dataclass(frozen=True)
class OutputSettings:
    """The receivers of the readings."""

    osc: Address | None = None
    adm_object: int | None = None  # speak ADM-OSC, and move this object
    clockwise: bool = False  # the labels' azimuths grow to the right, against ADM's
    mqtt: Address | None = None
    mqtt_name: str = ""  # only in the settings of version 0.1, until `saved_settings` hands it to a project

    def __post_init__(self) -> None:
        if self.adm_object is not None and not 1 <= self.adm_object <= LAST_ADM_OBJECT:
            raise InputError(f"Give the number of an ADM object, from 1 to {LAST_ADM_OBJECT}.")

    @property
    def summary(self) -> str:
        """Such as 'OSC to hub:9000'; empty if nothing is switched on."""
        receivers = {"ADM-OSC" if self.adm_object else "OSC": self.osc, "MQTT": self.mqtt}
        return " and ".join(f"{protocol} to {address}" for protocol, address in receivers.items() if address)

    @classmethod
    def load(cls) -> "OutputSettings":
        return load_settings(_FILE, cls)

    def save(self) -> None:
        save_settings(_FILE, self)


def saved_settings(calibration: Calibration, report: Report | None = None) -> OutputSettings:
    """The user's settings, for this project. With `report`, those that cannot be read are told of, and send nothing.

    Version 0.1 kept one MQTT name for all projects. It moves into the first that is open for changes.
    """
    try:
        settings = OutputSettings.load()
    except InputError as error:
        if not report:
            raise
        report(str(error), True)
        return OutputSettings()
    project = calibration.project
    if settings.mqtt_name and not (project.listening.name or project.read_only):
        with suppress(SolomicError):  # It then moves on another day.
            project.set_listening(name=settings.mqtt_name)
            (settings := replace(settings, mqtt_name="")).save()
    return settings
