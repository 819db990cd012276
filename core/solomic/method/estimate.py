"""The answer to one recording."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class DiffusionEstimate:
    """The papers' own estimate."""

    position: dict[str, float] | None  # None if no take is labelled
    embedding: tuple[float, ...]  # the coordinates that the estimate uses, in order
    coordinates: tuple[float, ...]  # ψ₁, ψ₂, …: every coordinate that the model keeps, for plots


@dataclass(frozen=True)
class Estimate:
    """A position with its 90% interval, or the reason why there is none."""

    position: dict[str, float] | None = None
    interval: dict[str, tuple[float, float]] | None = None
    reason: str | None = None
    temperature_change_c: float | None = None  # None where the sound does not tell
    diffusion: DiffusionEstimate | None = None
    level_db: float | None = None
    quiet: bool = False  # unknown because there was nothing to hear

    @property
    def status(self) -> str:
        return "unknown" if self.position is None else "ok"

    def to_json(self) -> dict[str, Any]:
        diffusion = self.diffusion and {"position": self.diffusion.position, "embedding": self.diffusion.embedding}
        return {
            "status": self.status,
            "reason": self.reason,
            "position": self.position,
            "interval": self.interval,
            "temperature_change_c": self.temperature_change_c,
            "level_db": self.level_db,
            "diffusion": diffusion,
        }


@dataclass(frozen=True, eq=False)
class LikelihoodMap:
    """How well each place explains a recording, on a regular grid over the calibrated region's bounds."""

    grid: tuple[np.ndarray, ...]  # the unwrapped values along each axis
    log_likelihood: np.ndarray  # one dimension for each axis; 0 at the best place, NaN outside the region
