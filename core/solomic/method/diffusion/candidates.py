"""What tuning tries: bands, kinds of features in each, and values of ε."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from solomic.errors import ModelError
from solomic.method.diffusion.features import Band, FeatureExtractor
from solomic.method.diffusion.readings import Extractor
from solomic.method.diffusion.ripple import RIPPLE_TOP_HZ, RippleExtractor
from solomic.method.diffusion.sites import Sites
from solomic.method.features.spectra import BIN_HZ, TOP_HZ, usable_bins
from solomic.method.settings import CHOICES, NARROWEST_BAND_HZ, Settings
from solomic.method.training_set import TrainingSet

KINDS = CHOICES["features"][1:]
MANY_REFERENCES = 128

_LOWEST_HZ = 100.0
_TOPS_HZ = (250.0, 350.0, 500.0, 700.0, 1000.0, 1400.0, 2000.0, 2800.0, 4000.0, 8000.0, 16_000.0)
_ENVELOPE_FROM_HZ = 2000.0
# In a band that ends lower, a voice's harmonics are much of the ripple.
_RIPPLE_FROM_HZ = 1400.0


@dataclass(frozen=True)
class Candidates:
    kinds: dict[Band, tuple[str, ...]]  # from the narrowest band
    fixed: Band | None  # the user's band, cut to what the features reach

    @classmethod
    def of(cls, settings: Settings, data: TrainingSet, sites: Sites) -> Self:
        """Above some frequency, which falls as the step grows, neighbours are no more alike than distant positions."""
        highest = RIPPLE_TOP_HZ if settings.features == "ripple" else min(TOP_HZ, data.rate / 2 // BIN_HZ * BIN_HZ)
        fixed = _cut(settings.band_hz, highest, settings.features) if settings.band_hz else None
        bands = {(_LOWEST_HZ, min(top, highest, usable_bins(data.rate) * BIN_HZ)) for top in _TOPS_HZ}
        if settings.features == "ripple":
            bands = {band for band in bands if band[1] >= _RIPPLE_FROM_HZ}
        if not data.space.is_room:  # A system other than a room may have no loudspeaker, and show at the very ends.
            bands.add((0.0, highest))
        if fixed:
            too_slow_for_a_mere_plot = settings.references == "takes" or settings.kernel == "direct"
            bands = {fixed} if too_slow_for_a_mere_plot else bands | {fixed}
        ordered = sorted(bands, key=lambda band: band[::-1])
        return cls({band: _kinds(band, settings, data, sites) for band in ordered}, fixed)

    def extractors(self, settings: Settings, channels: int) -> dict[str, Extractor]:
        """For each kind that is tried."""
        of_power, ripple = FeatureExtractor(settings, list(self.kinds)), RippleExtractor(channels)
        return {kind: ripple if kind == "ripple" else of_power for kinds in self.kinds.values() for kind in kinds}


def candidate_epsilons(references: int) -> np.ndarray:
    """The closer the references lie, the more of them a good kernel spans, and the more each ε costs."""
    return 2.0 ** (np.linspace(-4, 6, 16) if references <= MANY_REFERENCES else np.arange(-3, 11))


def _cut(band: Band, highest: float, kind: str) -> Band:
    low, high = band[0], min(band[1], highest)
    if high - low < NARROWEST_BAND_HZ:
        ending = "the ripple ends" if kind == "ripple" else "the takes end"
        raise ModelError(f"The band starts at {low:g} Hz, and {ending} at {highest:g} Hz. Choose a lower band.")
    return low, high


def _kinds(band: Band, settings: Settings, data: TrainingSet, sites: Sites) -> tuple[str, ...]:
    """The envelope tells where a room's fine structure does not: between coarse steps, or around a head.

    The validation error cannot compare kinds, since smooth features are easy to restore from any neighbours.
    """
    if settings.features != "automatic":
        return (settings.features,)
    if not sites.well_labelled:
        return ("spectrum",)
    shows_ripple = max(2 * band[0], _RIPPLE_FROM_HZ) <= band[1] <= RIPPLE_TOP_HZ
    worth_trying = {
        "ripple": shows_ripple and data.space.is_room and not settings.keep_level,
        "spectrum": True,
        "envelope": band[1] >= _ENVELOPE_FROM_HZ,
    }
    return tuple(kind for kind, is_worth in worth_trying.items() if is_worth)
