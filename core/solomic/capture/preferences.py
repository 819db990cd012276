"""The user's equipment. It is kept in their settings and never in a project, so a project names no program to run."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import platformdirs

from solomic import limits
from solomic.capture.devices import DeviceName
from solomic.capture.excitation import Excitation
from solomic.capture.turntable import TurntableSettings
from solomic.errors import InputError
from solomic.project import codec

T = TypeVar("T")
_FILE = "equipment.json"


def settings_folder() -> Path:
    return Path(os.environ.get("SOLOMIC_SETTINGS") or platformdirs.user_config_dir("solomic", appauthor=False))


def load_settings(name: str, kind: type[T]) -> T:
    """The dataclass in one of the settings' files, or its defaults if there is no such file."""
    file = settings_folder() / name
    try:
        return codec.from_json(file.read_bytes(), kind) or kind()
    except FileNotFoundError:
        return kind()
    except (OSError, ValueError, TypeError, KeyError, AttributeError, InputError) as error:
        raise InputError(f"The settings in {file} cannot be used ({error}). Mend or delete the file.") from None


def save_settings(name: str, settings: object) -> None:
    file = settings_folder() / name
    draft = file.with_suffix(f".{os.getpid()}")
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(codec.to_json(settings), encoding="utf-8")
        draft.replace(file)
    except OSError as error:
        raise InputError(f"The settings cannot be saved in {draft.parent}: {error.strerror}.") from None


@dataclass(frozen=True)
class Preferences:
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
