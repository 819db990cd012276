"""What a listener keeps through a restart: that it was switched off, and the last place that it heard.

Both are kept in the user's settings, because listening never writes to a project and a broker may be out of reach.
"""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from solomic.capture.user_settings import load_settings, save_settings, settings_folder
from solomic.errors import InputError
from solomic.results.reading import Presence

# During talk at one place, its time is written only this often, to spare a memory card.
_REWRITE_SECONDS = 60


@dataclass(frozen=True)
class _LastHeard:
    place: str = ""
    time: str = ""  # ISO 8601


class SavedState:
    """The state of listening with one project. The switch is the mere existence of a file, which cannot be damaged."""

    def __init__(self, project: Path) -> None:
        name = f"listening-{hashlib.sha256(os.fsencode(project.resolve())).hexdigest()[:16]}"
        self._off_file, self._last_name = settings_folder() / f"{name}.off", f"{name}.json"
        self._written = Presence()

    @property
    def is_off(self) -> bool:
        return os.path.lexists(self._off_file)

    def save_switch(self, is_off: bool) -> None:
        """Keep the switch's position, also through a power cut. Raises `InputError` if that fails."""
        try:
            if is_off:
                self._off_file.parent.mkdir(parents=True, exist_ok=True)
                with self._off_file.open("wb") as file:
                    os.fsync(file.fileno())
            else:
                self._off_file.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(
                f"The Listening switch cannot be saved in {self._off_file.parent} ({error.strerror}), "
                "so a restart may not find it as it is now. Make that folder writable."
            ) from None

    def last_heard(self) -> tuple[str, datetime] | None:
        """The last place that an earlier run heard, and when."""
        with suppress(InputError, ValueError, TypeError):  # There is none, or a power cut has damaged it.
            last = load_settings(self._last_name, _LastHeard)
            self._written = Presence(last.place, when := datetime.fromisoformat(last.time).astimezone())
            return last.place, when
        return None

    def save_last_heard(self, presence: Presence, is_final: bool = False) -> None:
        """Keep the last place if it has changed, and its time now and then and at the end."""
        old, when = self._written.last_heard, presence.last_heard
        is_aged = old and when and abs((when - old).total_seconds()) > (0 if is_final else _REWRITE_SECONDS)
        if presence.last_place != self._written.last_place or is_aged:
            self._written = presence
            with suppress(InputError):  # Listening matters more than this.
                save_settings(self._last_name, _LastHeard(presence.last_place or "", when.isoformat() if when else ""))
