"""Sound devices, known by name and host API, since their numbers shift whenever one is plugged in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from solomic.capture.portaudio import SERVER_MARK
from solomic.capture.sound_process import DeviceFailure, SoundProcess
from solomic.errors import DeviceError

Direction = Literal["input", "output"]

STARTING_SECONDS = 10.0
WASAPI = "Windows WASAPI"
# Windows lists a device once for each of these, the most suitable first. ASIO appears only if the user asks for it.
_WINDOWS_APIS = ("ASIO", WASAPI, "Windows DirectSound", "MME", "Windows WDM-KS")
_MME_NAME_LENGTH = 31


@dataclass(frozen=True)
class DeviceName:
    """How a device is remembered: by its name and its host API, such as ALSA or WASAPI."""

    name: str
    host_api: str

    @property
    def label(self) -> str:
        return f"{self.name} [{self.host_api}]"

    def same_as(self, other: "DeviceName") -> bool:
        """Whether both name one device, although it may have been plugged in elsewhere."""
        names = [without_port(self.name), without_port(other.name)]
        # MME cuts names short, and a port's number pushes more of them out.
        cut = self.host_api == "MME" and min(len(self.name), len(other.name)) >= _MME_NAME_LENGTH - len("2- ")
        length = min(map(len, names)) if cut and _MME_NAME_LENGTH in (len(self.name), len(other.name)) else None
        return self.host_api == other.host_api and names[0][:length] == names[1][:length]


@dataclass(frozen=True)
class Device:
    """A sound device that a scan has found."""

    name: str
    host_api: str
    inputs: int
    outputs: int
    rate: int  # its default
    index: int = 0  # valid only in the scan that found it
    default_output: bool = False
    default_input: bool = False
    microphone: str = ""  # the sound server's own name for the one behind it

    @property
    def key(self) -> DeviceName:
        return DeviceName(self.name, self.host_api)

    @property
    def label(self) -> str:
        return self.key.label

    def channels(self, direction: Direction) -> int:
        return self.inputs if direction == "input" else self.outputs


def scan_devices() -> list[Device]:
    """List the devices that are connected now."""
    with SoundProcess() as process:
        return devices_of(process)


def devices_of(process: SoundProcess) -> list[Device]:
    """List the devices that a sound process reports as it starts."""
    try:
        found = process.reply(STARTING_SECONDS)
    except DeviceFailure as failure:
        raise DeviceError(f"The sound devices cannot be listed ({failure}). Restart the sound system.") from None
    return [
        Device(
            name=device["name"],
            host_api=device["hostapi"],
            inputs=device["max_input_channels"],
            outputs=device["max_output_channels"],
            rate=round(device["default_samplerate"]),
            index=device["index"],
            default_output=device["default_output"],
            default_input=device["default_input"],
            microphone=device.get("microphone", ""),
        )
        for device in found
    ]


def default_input(devices: Sequence[Device]) -> Device | None:
    """The system's microphone, under a name that will not come to mean another."""
    chosen = next((device for device in devices if device.default_input and device.inputs), None)
    if chosen and chosen.host_api == "MME":
        better = (one for one in devices if one.host_api == WASAPI and one.inputs and one.name.startswith(chosen.name))
        return next(better, chosen)
    return chosen


def find_device(devices: Sequence[Device], wanted: DeviceName, direction: Direction) -> Device:
    """The remembered device, and never another in its place."""
    offered = [device for device in devices if device.channels(direction) and device.host_api == wanted.host_api]
    matches = [device for device in offered if device.name == wanted.name]
    matches = matches or [device for device in offered if device.key.same_as(wanted)]
    if not matches:
        raise DeviceError(
            f"The {direction} {wanted.label} is not connected, or is in use. Connect it, or choose another."
        )
    if len(matches) > 1:
        raise DeviceError(f"{len(matches)} {direction}s are called {wanted.label}. Unplug or rename all but one.")
    return matches[0]


def device_named(devices: Sequence[Device], text: str, direction: Direction, host_api: str = "") -> Device:
    """The device that a typed name means: its label, its name, or a part that only one has.

    Of the entries that Windows has for one device, that of `host_api` is taken, or else the most suitable.
    """
    offered = [device for device in devices if device.channels(direction)]
    matches = [device for device in offered if text in (device.name, device.label)]
    matches = matches or [device for device in offered if text.casefold() in device.label.casefold()]
    if len(direct := [device for device in matches if not device.name.endswith(SERVER_MARK)]) == 1:
        matches = direct
    apis = {device.host_api for device in matches}
    if apis and apis <= set(_WINDOWS_APIS):
        best = next(api for api in (host_api, *_WINDOWS_APIS) if api in apis)
        matches = [device for device in matches if device.host_api == best]
    if len(matches) == 1:
        return matches[0]
    choices = ", ".join(f'"{device.label}"' for device in matches or offered)
    if matches:
        raise DeviceError(f'"{text}" fits several {direction}s. Name one of: {choices}.')
    raise DeviceError(
        f'No {direction} is called "{text}". ' + (f"There are: {choices}." if choices else "Connect one.")
    )


def without_port(name: str) -> str:
    """Take the port's number out of a device's name.

    ALSA and Windows put a number into the name that changes on replugging: "(hw:2,0)", "(2- USB Audio)".
    """
    return re.sub(r"(?<=\(hw:)\d+(?=,)|(?:^|(?<=\())\d+- ", "", name)
