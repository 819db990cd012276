"""Positions as ADM-OSC 1.0, which spatial-audio renderers understand.

ADM's azimuth is 0° ahead and positive to the left, from −180° to 180°, as in a SOFA file. Its x runs to the right, y to
the front and z up. Its lengths have no unit: a distance lies between 0 and 1, and x, y and z between −1 and 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from solomic.method.estimate import Estimate
from solomic.region import Region
from solomic.space import CARTESIAN_AXES, POLAR_AXES

Message = tuple[str, Sequence[str | float]]


@dataclass(frozen=True)
class AdmObject:
    number: int
    region: Region
    clockwise: bool

    def messages(self, estimate: Estimate) -> list[Message]:
        """Without a position nothing is sent, and the object stays where it is."""
        if not estimate.position:
            return []
        if estimate.position.keys() & POLAR_AXES:
            return [(f"/adm/obj/{self.number}/aed", self._polar(estimate.position))]
        return [(f"/adm/obj/{self.number}/xyz", self._cartesian(estimate.position))]

    def _polar(self, position: dict[str, float]) -> list[float]:
        """The farthest calibrated distance is 1."""
        azimuth = position.get("azimuth_deg", 0.0) * (-1 if self.clockwise else 1)
        elevation = _signed(position.get("elevation_deg", 0.0))
        if abs(elevation) > 90:  # An arc over the head comes down behind it.
            azimuth, elevation = azimuth + 180, _signed(180 - elevation)
        farthest = self.region.space.named(self.region.bounds[1]).get("distance_m", 0)
        distance = position["distance_m"] / farthest if farthest > 0 else 1
        return [_signed(azimuth), elevation, float(np.clip(distance, 0, 1))]

    def _cartesian(self, position: dict[str, float]) -> list[float]:
        """The floor plan as the window draws it, centred, with its longest side from −1 to 1 and its shape kept."""
        space, bounds = self.region.space, self.region.bounds
        scaled = space.named((space.position(position) - bounds.mean(0)) / (np.ptp(bounds, axis=0).max() / 2))
        return [float(np.clip(scaled.get(name, 0), -1, 1)) for name in CARTESIAN_AXES]


def _signed(degrees: float) -> float:
    return float((degrees + 180) % 360 - 180)
