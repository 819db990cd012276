"""The best guess for one recording, with all that the checks and the interval need."""

from dataclasses import dataclass

import numpy as np

from solomic.method.coordinates.search import Peak
from solomic.method.coordinates.terms.term import Support
from solomic.method.estimate import Estimate
from solomic.method.localizer import Rejection
from solomic.region import Region

# The temperature is reported only if the sound pins it down this well.
_TEMPERATURE_KNOWN_C = 1.5
_CLOSE_M = 0.12


@dataclass(frozen=True, eq=False)
class PositionMatch:
    region: Region
    peak: Peak
    spread: np.ndarray  # the posterior's, with the peaks close by
    lead: float  # in nats, over the peaks elsewhere
    support: Support  # of all terms together
    offset_m: float | None  # None without echoes to tell it
    half_widths: np.ndarray  # of the 90% interval
    rejection: Rejection | None = None

    @property
    def position(self) -> np.ndarray:
        return self.peak.position

    @property
    def at_a_position(self) -> bool:
        """Whether a calibrated position is as likely a place as any, with the source close to it."""
        nearest = self.region.positions[self.region.nearest(self.position, 1)[0]]
        apart = np.abs(self.region.space.difference(self.position, nearest))
        return bool((apart <= self.half_widths + 1e-9).all()) and (self.offset_m or 0) < _CLOSE_M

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
