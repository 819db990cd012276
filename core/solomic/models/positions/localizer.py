"""Finds a position on one to three axes, at the calibrated ones or between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from solomic.data.region import Region
from solomic.features.cepstrum import Layout, layout_for
from solomic.features.hum import is_hum_or_hiss
from solomic.features.query import Query
from solomic.features.spectra import Spectra, usable_bins
from solomic.models.match import LikelihoodMap
from solomic.models.positions.checks import LEAD, PositionMatch, Thresholds
from solomic.models.positions.interval import Z90, ErrorModel
from solomic.models.positions.search import OVERHANG, Peak, Search
from solomic.models.positions.terms.direct_path import DirectPath
from solomic.models.positions.terms.envelope import Envelope
from solomic.models.positions.terms.field import Field
from solomic.models.positions.terms.ripple import Ripple
from solomic.models.positions.terms.term import SOFTENING, Support
from solomic.models.positions.terms.tracks import EchoTracks
from solomic.models.rejection import Rejection
from solomic.numerics import log_sum

# In nats: what sound from elsewhere reaches a few times in 100, chance aside.
_LEAST_LLR = 6.5
# In metres: beyond this, only the lowest bands tie a source to a calibrated position.
_SPOT_M = 0.12
# Even with three positions, the search tries about this many.
_FEWEST_SPOTS = 20
AnyTerm = Ripple | Envelope | DirectPath | EchoTracks
T = TypeVar("T")
# In metres, for each share of the gain that is lost. An offset in height leaves the walls' echoes alone, and
# passes for a weaker source: 5 cm cost about half.
_HIDDEN_OFFSET_M = 0.08
# In metres: where the shift levels off, since no one moves a microphone far without noticing.
_LARGEST_SHIFT_M = 0.18


@dataclass(frozen=True, eq=False)
class Localizer:
    """A sum of likelihood terms over the calibrated region, which `match` maximises for a query."""

    region: Region
    channels: int
    rate: int
    terms: tuple[AnyTerm, ...]
    errors: ErrorModel
    thresholds: Thresholds

    @property
    def layout(self) -> Layout:
        return layout_for(self.channels, self.rate, self.region.space.is_room)

    def term(self, kind: type[T]) -> T | None:
        """Its term of that class, or None."""
        return next((term for term in self.terms if isinstance(term, kind)), None)

    @cached_property
    def ripple(self) -> Ripple | None:
        """The ripple's term; None where the takes hold no echoes to speak of."""
        return self.term(Ripple)

    @property
    def field(self) -> Field:
        """The field of the leading term."""
        return next(term.field for term in self.terms if isinstance(term, Ripple | Envelope))

    @property
    def metres_per_point(self) -> float:
        """The scale of the region's `points`; 0 if nothing tells it."""
        if self.region.space.unit == "m":
            return 1.0
        return self.ripple.metres_per_point if self.ripple else 0.0

    def match(self, spectra: Spectra, rate: int, held_out: Sequence[int] = ()) -> PositionMatch:
        """Find the best position, give it an interval, and test it. `held_out` names positions to do without."""
        query, is_room = self._query(spectra, rate, held_out), self.region.space.is_room
        best, *rivals = Search(self.region, self.terms, query, self._overconfidence).peaks()
        support = Support.of_all([term.support(query, best.summit, best.nuisance) for term in self.terms])
        direct = self.term(DirectPath)
        mirror = direct.mirror(best.position) if direct else None
        best, lead, lead_over_mirror = self._among(best, rivals, mirror)
        offset = best.offset_m if self.ripple and is_room else None
        half_widths = self.errors.half_widths(support.widening * best.spread, self._shift(best))
        threshold = _LEAST_LLR + self._chance_llr(best)
        if direct and support.gives_direction and support.llr < threshold:  # Chance has sharpened the peak.
            half_widths = np.maximum(half_widths, Z90 * direct.spread(best.position))
        match = PositionMatch(self.region, best, lead, support, threshold, offset, self.metres_per_point, half_widths)
        if not self.thresholds.usable:
            return replace(match, rejection=Rejection.UNUSABLE)
        if is_room and is_hum_or_hiss(spectra, self.ripple.variance if self.ripple else 0.0):
            return replace(match, rejection=Rejection.HUM)
        if mirror is not None and self._is_two_way(match, mirror, lead_over_mirror):
            match = replace(match, mirror=mirror)
        return replace(match, rejection=match.rejection_under(self.thresholds))

    def likelihood(self, spectra: Spectra, rate: int) -> LikelihoodMap:
        """The posterior over the whole region, for display."""
        return Search(self.region, self.terms, self._query(spectra, rate, ())).map()

    @property
    def _overconfidence(self) -> float:
        """How many times too large the log likelihoods are. Tracks count echoes that the ripple has counted already."""
        has_tracks = self.term(EchoTracks) and self.region.varying.sum() == 1  # On two axes they only corroborate.
        return max(self.errors.overconfidence, 2.0 if has_tracks else 1.0)

    def _query(self, spectra: Spectra, rate: int, held_out: Sequence[int]) -> Query:
        # At another rate, a filter has shaped the top of the band.
        return Query(self.layout, spectra, None if rate == self.rate else usable_bins(min(rate, self.rate)), held_out)

    def _among(self, best: Peak, rivals: list[Peak], mirror: np.ndarray | None) -> tuple[Peak, float, float]:
        """Join the best peak with those within a step, and give their lead over the others and over the mirror's."""
        peaks, difference = [best, *rivals], self.region.space.difference
        positions, reach = [peak.position for peak in peaks], np.maximum(self.region.steps, 4 * best.spread) + 1e-9
        apart = difference(positions, best.position)
        masses = (np.array([peak.log_mass for peak in peaks]) - best.log_mass) / self._overconfidence
        close = (np.abs(apart) <= reach).all(1)
        mirrored = ~close & (mirror is not None and (np.abs(difference(positions, mirror)) <= reach).all(1))
        weights = np.exp(masses / SOFTENING) * close
        middle = np.average(apart, axis=0, weights=np.exp(masses) * close)
        squares = np.square(apart - middle) + np.square([peak.spread for peak in peaks])
        spread = np.sqrt(np.average(squares, axis=0, weights=weights))

        def lead_over(others: np.ndarray) -> float:
            return float(log_sum(masses[close]) - log_sum(masses[others])) if others.any() else np.inf

        joined = replace(best, position=best.position + middle, spread=spread)
        return joined, lead_over(~close & ~mirrored), lead_over(mirrored)

    def _chance_llr(self, peak: Peak) -> float:
        """The LLR that the best of all spots reaches by chance. Between coarse positions lie many spots."""
        region, spots = self.region, float(max(len(self.region.positions), _FEWEST_SPOTS))
        along = np.linalg.norm(region.points(peak.position) - region.own_points, axis=1).min() * self.metres_per_point
        if not self.thresholds.interpolates and np.hypot(along, peak.offset_m) > _SPOT_M:
            extents = np.ptp(region.bounds, axis=0) * region.scales(peak.position) * self.metres_per_point
            spots = max(spots, float(np.prod(np.maximum(extents / _SPOT_M, 1))))
        return max(float(np.log(spots)), self.thresholds.chance_llr)

    def _is_two_way(self, match: PositionMatch, mirror: np.ndarray, lead: float) -> bool:
        """Whether only the delay speaks, which fits the mirror direction as well."""
        region, support = self.region, match.support
        if (np.abs(region.space.difference(mirror, match.position)) <= match.half_widths + 1e-9).all():
            return False
        if self.thresholds.nothing_behind and region.steps_outside(mirror) > OVERHANG:
            return False
        echoes_decide = support.llr >= match.threshold and support.mirror_llr <= 0 and not support.two_sided
        return not echoes_decide or lead < LEAD

    def _shift(self, peak: Peak) -> np.ndarray:
        """How far the offset could have moved the answer, in the unit of each axis that varies."""
        region = self.region
        if not self.ripple:
            return np.zeros(len(region.space))
        # Between coarse stops, a weaker match may also be a place up to half a step farther from the nearest.
        hidden = np.hypot(_HIDDEN_OFFSET_M, self.metres_per_point * region.spacing / 2 * region.space.is_room)
        offset = np.hypot(peak.offset_m, (1 - peak.gain) * hidden)
        offset /= np.hypot(1, offset / _LARGEST_SHIFT_M)
        reach = offset / np.maximum(self.metres_per_point * region.scales(peak.position), 1e-12)
        return np.minimum(reach, np.ptp(region.bounds, axis=0))
