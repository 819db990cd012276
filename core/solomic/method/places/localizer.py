"""The localizer for named places."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from solomic.method.estimate import Estimate
from solomic.method.features.query import Query
from solomic.method.features.spectra import Spectra
from solomic.method.localizer import Localizer, Rejection
from solomic.method.numerics import log_sum
from solomic.method.places.constants import EMPIRICAL
from solomic.method.places.noise import is_hum_or_hiss
from solomic.method.places.pieces import Pieces, place_layout
from solomic.method.places.signatures import Signatures


@dataclass(frozen=True)
class PlaceMatch:
    place: str
    probabilities: Mapping[str, float]  # of every place; what is left is that of elsewhere
    rival: str  # the next place
    rejection: Rejection | None
    leans: bool  # the sound speaks for the place at all, which is enough to go on showing its name

    @property
    def probability(self) -> float:
        return self.probabilities[self.place]

    def estimate(self) -> Estimate:
        if self.rejection:
            return Estimate(reason=self.rejection.value)
        return Estimate(place=self.place, probability=self.probability)


@dataclass(frozen=True, eq=False)
class PlaceLocalizer(Localizer):
    names: tuple[str, ...]
    channels: int
    signatures: Signatures

    @classmethod
    def fit(cls, pieces: Pieces, used: np.ndarray | slice = slice(None)) -> "PlaceLocalizer":
        """The pieces that are `used` must include one of every place."""
        channels = len(pieces.spectra[0].power)
        signatures = Signatures.fit(place_layout(channels), pieces.features[used], pieces.places[used])
        return cls(pieces.names, channels, signatures)

    def match(self, spectra: Spectra, rate: int) -> PlaceMatch:
        """Every sample rate has the bands that count."""
        layout = place_layout(self.channels)
        spectra = spectra.cut(layout.bins)
        evidence = self.signatures.evidence(Query(layout, spectra))
        best, rival = np.argsort(-evidence)[:2]
        elsewhere = np.log(max(EMPIRICAL.elsewhere_places, EMPIRICAL.elsewhere_share * len(self.names)))
        rejection = None
        if is_hum_or_hiss(spectra):
            rejection = Rejection.HUM
        elif not evidence[best] > elsewhere:
            rejection = Rejection.ELSEWHERE
        elif evidence[best] - evidence[rival] < EMPIRICAL.lead:
            rejection = Rejection.AMBIGUOUS
        leans = bool(evidence[best] > EMPIRICAL.leaning) and rejection is not Rejection.HUM
        shares = np.exp(evidence - log_sum(np.append(evidence, elsewhere))).tolist()
        return PlaceMatch(
            self.names[best], dict(zip(self.names, shares, strict=True)), self.names[rival], rejection, leans
        )
