"""What a user may override in training. None means that training chooses."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    epsilon: float | None = None
    band_hz: tuple[float, float] | None = None
