"""The JSON files that hold the user's own settings, apart from any project."""

import os
from pathlib import Path
from typing import TypeVar

import platformdirs

from solomic.errors import InputError
from solomic.project import codec

T = TypeVar("T")


def settings_folder() -> Path:
    """The folder of the user's settings, which `SOLOMIC_SETTINGS` may name."""
    return Path(os.environ.get("SOLOMIC_SETTINGS") or platformdirs.user_config_dir("solomic", appauthor=False))


def load_settings(name: str, kind: type[T]) -> T:
    """Read the dataclass in one of the settings' files, or its defaults if there is no such file."""
    file = settings_folder() / name
    try:
        return codec.from_json(file.read_bytes(), kind) or kind()
    except FileNotFoundError:
        return kind()
    except (OSError, ValueError, TypeError, KeyError, AttributeError, InputError) as error:
        raise InputError(f"The settings in {file} cannot be used ({error}). Correct or delete the file.") from None


def save_settings(name: str, settings: object) -> None:
    """Replace one of the settings' files with a dataclass, in one step."""
    file = settings_folder() / name
    draft = file.with_suffix(f".{os.getpid()}")
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(codec.to_json(settings), encoding="utf-8")
        draft.replace(file)
    except OSError as error:
        raise InputError(f"The settings cannot be saved in {draft.parent}: {error.strerror}.") from None
