"""The user's equipment. It is kept in their settings and never in a project, so a project names no program to run."""

from dataclasses import dataclass, field

from solomic import limits
from solomic.capture.devices import DeviceName
from solomic.capture.excitation import Excitation
from solomic.capture.turntable import TurntableSettings
from solomic.capture.user_settings import load_settings, save_settings
from solomic.errors import InputError

_FILE = "equipment.json"


@dataclass(frozen=True)
class Preferences:
    """The chosen devices, channels, sample rate, excitation and turntable."""

    input: DeviceName | None = None
    output: DeviceName | None = None
    input_channels: tuple[int, ...] = (1,)  # counted from 1
    output_channel: int = 1
    rate: int = 48_000
    excitation: Excitation = field(default_factory=Excitation)
    turntable: TurntableSettings | None = None

    def __post_init__(self) -> None:
        limits.check_format(self.rate, len(self.input_channels))
        if min(*self.input_channels, self.output_channel) < 1:
            raise InputError("Channels are counted from 1.")
        if len(set(self.input_channels)) < len(self.input_channels):
            raise InputError("An input channel is named twice. Name each once.")

    @classmethod
    def load(cls) -> "Preferences":
        return load_settings(_FILE, cls)

    def save(self) -> None:
        save_settings(_FILE, self)
