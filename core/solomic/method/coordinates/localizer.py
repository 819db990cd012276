"""The localizer for one to three axes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from solomic.method.coordinates import checks
from solomic.method.coordinates.constants import EMPIRICAL
from solomic.method.coordinates.interval import ErrorModel
from solomic.method.coordinates.likelihood_map import likelihood_map
from solomic.method.coordinates.match import PositionMatch
from solomic.method.coordinates.validation import Validation
from solomic.method.estimate import LikelihoodMap
from solomic.method.features.cepstrum import Layout, layout_for
from solomic.method.features.query import Query
from solomic.method.features.spectra import Spectra, usable_bins
from solomic.method.localizer import Localizer
from solomic.method.locate.search import Peak, Search
from solomic.method.numerics import log_sum
from solomic.method.terms.direct_path import DirectPath
from solomic.method.terms.echo_tracks import EchoTracks
from solomic.method.terms.envelope import Envelope
from solomic.method.terms.field import Field
from solomic.method.terms.ripple import Ripple
from solomic.method.terms.term import Support
from solomic.region import Region

AnyTerm = Ripple | Envelope | DirectPath | EchoTracks


@dataclass(frozen=True, eq=False)
class CoordinateLocalizer(Localizer):
    region: Region
    channels: int
    rate: int
    terms: tuple[AnyTerm, ...]
    errors: ErrorModel
    standards: checks.Standards
    validation: Validation | None = None  # None only while it is being measured

    @property
    def layout(self) -> Layout:
        return layout_for(self.channels, self.rate, self.region.space.is_room)

    @property
    def measured(self) -> Validation:
        assert self.validation
        return self.validation

    @property
    def field(self) -> Field:
        """That of the leading term."""
        return next(term.field for term in self.terms if isinstance(term, Ripple | Envelope))

    @property
    def ripple(self) -> Ripple | None:
        return next((term for term in self.terms if isinstance(term, Ripple)), None)

    @property
    def metres_per_point(self) -> float:
        """The scale of the region's `points`; 0 if nothing tells it."""
        if self.region.space.unit == "m":
            return 1.0
        return self.ripple.metres_per_point if self.ripple else 0.0

    def match(self, spectra: Spectra, rate: int, held_out: Iterable[int] = ()) -> PositionMatch:
        """`held_out` names calibrated positions to do without."""
        query = self._query(spectra, rate, held_out)
        best, *rivals = Search(self.region, self.terms, query, self.errors.overconfidence).peaks()
        support = _together([term.support(query, best.summit, best.nuisance) for term in self.terms])
        best, lead = self._among(best, rivals)
        offset = best.offset_m if self.ripple and self.region.space.is_room else None
        half_widths = self.errors.half_widths(support.widening * best.spread, self._shift(best, spectra.steady))
        match = PositionMatch(
            self.region, best, lead, spectra.steady, support, offset, self.metres_per_point, half_widths
        )
        return replace(match, rejection=checks.rejection(match, self.standards))

    def likelihood(self, spectra: Spectra, rate: int) -> LikelihoodMap:
        search = Search(self.region, self.terms, self._query(spectra, rate, ()))
        nuisance = search.peaks()[0].nuisance
        return likelihood_map(self.region, lambda positions: search.log_posterior(positions, nuisance))

    def summary(self, diffusion_error: float | None) -> list[str]:
        return self.measured.summary(self.region.space, diffusion_error)

    def _query(self, spectra: Spectra, rate: int, held_out: Iterable[int]) -> Query:
        # At another rate, a filter has shaped the top of the band.
        return Query(self.layout, spectra, None if rate == self.rate else usable_bins(min(rate, self.rate)), held_out)

    def _among(self, best: Peak, rivals: list[Peak]) -> tuple[Peak, float]:
        """The best peak joined with those within a step, and their lead over the others."""
        peaks = [best, *rivals]
        apart = self.region.space.difference([peak.position for peak in peaks], best.position)
        masses = (np.array([peak.log_mass for peak in peaks]) - best.log_mass) / self.errors.overconfidence
        close = (np.abs(apart) <= np.maximum(self.region.steps, 4 * best.spread) + 1e-9).all(1)
        weights = np.exp(masses / EMPIRICAL.softening) * close
        # An unlikely rival widens the interval, but must not drag the answer off its peak.
        middle = np.average(apart, axis=0, weights=np.exp(masses) * close * (masses > -1))
        squares = np.square(apart - middle) + np.square([peak.spread for peak in peaks])
        joined = replace(
            best, position=best.position + middle, spread=np.sqrt(np.average(squares, axis=0, weights=weights))
        )
        return joined, np.inf if close.all() else float(log_sum(masses[close]) - log_sum(masses[~close]))

    def _shift(self, peak: Peak, steady: bool) -> np.ndarray:
        """How far the offset could have moved the answer, in the unit of each axis that varies."""
        region = self.region
        if not self.ripple:
            return np.zeros(len(region.space))
        # Between coarse stops, a weaker match may also be a place up to half a step farther from the nearest.
        hidden = np.hypot(EMPIRICAL.hidden_offset_m, self.metres_per_point * region.spacing / 2 * region.space.is_room)
        offset = np.hypot(peak.possible_offset_m, (1 - peak.gain) * hidden)
        offset /= np.hypot(1, offset / (EMPIRICAL.largest_shift_m if steady else EMPIRICAL.largest_talker_shift_m))
        reach = offset / np.maximum(self.metres_per_point * region.scales(peak.position), 1e-12)
        return np.minimum(reach, region.bounds[1] - region.bounds[0])


def _together(supports: list[Support]) -> Support:
    evidence, corroboration = sum(one.evidence for one in supports), sum(one.corroboration for one in supports)
    return Support(
        evidence=evidence + min(corroboration, EMPIRICAL.most_corroboration * max(evidence, 0)),
        mirror_llr=sum(one.mirror_llr for one in supports),
        gives_direction=any(one.gives_direction for one in supports),
        look_alike=any(one.look_alike for one in supports),
        widening=max(one.widening for one in supports),
    )
