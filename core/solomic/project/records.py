"""What a project remembers of how its model fared, and of how it is listened with."""

from dataclasses import dataclass

from solomic import limits
from solomic.errors import InputError
from solomic.messages.projects import check_time

LONGEST_HOLD_SECONDS = 86_400


@dataclass(frozen=True)
class CheckRecord:
    """The outcome of a morning check."""

    time: str  # ISO 8601
    model_digest: str
    passed: bool
    verdict: str

    def dated(self, model_digest: str | None) -> str:
        """Word its time, with a remark if the model has changed since."""
        return check_time(self.time, model_digest == self.model_digest)


@dataclass(frozen=True)
class ListeningOptions:
    """How the project is listened with."""

    name: str = ""  # in MQTT and Home Assistant; "" for the file's
    any_sound: bool = False  # name the place of every sound, and not only of speech
    hold_seconds: float = 300.0  # for which a place stays occupied after the last word

    def __post_init__(self) -> None:
        if not 0 <= self.hold_seconds <= LONGEST_HOLD_SECONDS:
            raise InputError(f"The hold time is {self.hold_seconds:g} s. Give 0 to {LONGEST_HOLD_SECONDS:,} s.")
        if len(self.name) > limits.MAX_NAME_LETTERS:
            raise InputError(f"The name has {len(self.name):,} characters. Keep it to {limits.MAX_NAME_LETTERS}.")
