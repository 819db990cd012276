"""The best guess for one recording, with all that the checks and the interval need."""

from dataclasses import dataclass

import numpy as np

from solomic.method.estimate import Estimate
from solomic.method.localizer import Rejection
from solomic.method.locate.search import Peak
from solomic.method.terms.term import Support
from solomic.region import Region

# The temperature is reported only if the sound pins it down this well.
_TEMPERATURE_KNOWN_C = 1.5


@dataclass(frozen=True, eq=False)
class PositionMatch:
    region: Region
    peak: Peak
    lead: float  # in nats, over the peaks elsewhere
    steady: bool  # whether the sound is noise
    support: Support  # of all terms together
    offset_m: float | None  # None without echoes to tell it
    metres_per_point: float  # the scale of the region's `points`; 0 if nothing tells it
    half_widths: np.ndarray  # of the 90% interval
    rejection: Rejection | None = None

    @property
    def position(self) -> np.ndarray:
        return self.peak.position

    @property
    def spread(self) -> np.ndarray:
        return self.peak.spread

    @property
    def metres_from_a_position(self) -> float:
        """From the nearest calibrated one, the offset included."""
        nearest = self.region.own_points[self.region.nearest(self.position, 1)[0]]
        along = self.metres_per_point * np.linalg.norm(self.region.points(self.position) - nearest)
        return float(np.hypot(along, self.offset_m or 0))

    @property
    def warmer_c(self) -> float | None:
        """Without echoes a stretch resembles a move: it is compensated, and not reported."""
        known = self.offset_m is not None and self.peak.warmer_spread_c < _TEMPERATURE_KNOWN_C
        return self.peak.nuisance.warmer_c if known else None

    def estimate(self) -> Estimate:
        if self.rejection:
            return Estimate(reason=self.rejection.value)
        space = self.region.space
        low, position, high = self.region.as_labelled(self.position + np.outer([-1, 0, 1], self.half_widths)).tolist()
        return Estimate(
            position=space.named(position),
            interval=dict(zip(space.names, zip(low, high, strict=True), strict=True)),
            temperature_change_c=self.warmer_c,
            offset=self.offset_m,
        )
