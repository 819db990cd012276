"""The localizer's best guess for one query, and the tests that reject it."""

from dataclasses import dataclass, replace

import numpy as np

from solomic.data.region import Region
from solomic.features.temperature import WARMER_C
from solomic.models.positions.search import OVERHANG, Peak
from solomic.models.positions.terms.term import Support
from solomic.models.rejection import Rejection

# The temperature is reported only if the sound pins it down this well.
_TEMPERATURE_KNOWN_C = 1.5
# In nats: how much likelier than any other place an answer must be.
LEAD = 2.5
# And among positions too far apart to interpolate. There a true match leads by far more, and in a simulated room whose
# walls have changed, one answer in six below this is a position with the same early echoes.
_LEAD_AMONG_SPOTS = 8.0
# In half widths of its interval: the diffusion map seldom misses by more on the sound that it was tested with.
_CONTRADICTION = 3.0
# A wider interval of an azimuth would pass its own other end.
_WIDEST_DEGREES = 179.0


@dataclass(frozen=True)
class Thresholds:
    """What a match is held to, as training found it for this calibration."""

    usable: bool = True
    interpolates: bool = True
    chance_llr: float = 0.0  # what its positions reach for sound from another of them
    nothing_behind: bool = False  # as the user has stated


@dataclass(frozen=True, eq=False)
class PositionMatch:
    """The localizer's best guess for one query, with all that decides whether it is an answer."""

    region: Region
    peak: Peak
    lead: float  # in nats, over the peaks elsewhere
    support: Support  # of all terms together
    threshold: float  # in nats: the LLR that sound from elsewhere seldom reaches
    offset_m: float | None  # None without echoes to tell it
    metres_per_point: float  # the scale of the region's `points`; 0 if nothing tells it
    half_widths: np.ndarray  # of the 90% interval
    mirror: np.ndarray | None = None
    rejection: Rejection | None = None

    @property
    def position(self) -> np.ndarray:
        return self.peak.position

    @property
    def warmer_c(self) -> float | None:
        """How many °C warmer the room is, or None if the sound does not tell.

        Without echoes a stretch resembles a move: it is compensated, and not reported.
        """
        known = self.offset_m is not None and self.peak.warmer_spread_c < _TEMPERATURE_KNOWN_C
        return self.peak.nuisance.warmer_c if known else None

    def rejection_under(self, thresholds: Thresholds) -> Rejection | None:
        """The first test that the match fails, or None if it is an answer."""
        region, support = self.region, self.support
        if not support.gives_direction:
            if support.total < self.threshold:
                if not thresholds.interpolates:
                    return Rejection.BETWEEN
                return Rejection.FOREIGN if self.offset_m is None else Rejection.WEAK
            # On two axes, no source hits the mirror image of a position, and a changed room would pass for one.
            if support.mirror_llr > 0 and region.varying.sum() == 1:
                return Rejection.MIRROR
        if abs(self.warmer_c or 0) >= WARMER_C[-2]:
            return Rejection.TEMPERATURE
        if self._is_outside():
            return Rejection.OUTSIDE
        says_nothing = (self.half_widths >= np.ptp(region.bounds, axis=0) / 2)[region.varying].all()
        leads = self.lead >= (LEAD if thresholds.interpolates else _LEAD_AMONG_SPOTS)
        return Rejection.AMBIGUOUS if says_nothing or not leads or support.look_alike else None

    def answered_by_map(self, position: np.ndarray, half_widths: np.ndarray) -> "PositionMatch":
        """Put the diffusion map's estimate and interval in this match's place. A rejection stays.

        The map gives a position for any sound at all, so it is rejected too where this match contradicts it.
        """
        space, own = self.region.space, [self.position] if self.mirror is None else [self.position, self.mirror]
        nearest, *others = sorted(own, key=lambda one: float(space.distance(one, position)))
        allowed = _CONTRADICTION * half_widths + self.half_widths
        is_far = (np.abs(space.difference(position, nearest)) > allowed)[self.region.varying].any()
        return replace(
            self,
            peak=replace(self.peak, position=position),
            half_widths=np.minimum(half_widths, [_WIDEST_DEGREES if axis.wraps else np.inf for axis in space.axes]),
            mirror=others[0] if others else None,
            rejection=self.rejection or (Rejection.CONTRADICTED if is_far else None),
        )

    def _is_outside(self) -> bool:
        """Whether the position lies beyond the calibration. At its edge, an offset may lie along the axis too."""
        region, overhang = self.region, self.region.overhang(self.position)
        if overhang > 0 and self.offset_m and not self.support.gives_direction:
            overhang += self.offset_m / (self.metres_per_point * region.step)
        uncertain = float(np.linalg.norm(self.half_widths[region.varying] / region.steps[region.varying]))
        return overhang > OVERHANG + min(uncertain, OVERHANG)
