"""The similarity of two segments, and from it the log likelihood ratio (LLR) that they come from one spot."""

from dataclasses import dataclass, replace

import numpy as np

from solomic.features.cepstrum import Layout, Subbands
from solomic.features.ripple import band_reliability, extract_ripple, limit_outliers
from solomic.models.gp import LENGTH_M_HZ, ripple_correlation
from solomic.models.score_calibration import FITTED, ScoreCalibration
from solomic.network import frames
from solomic.numerics import log_sum

# An LLR is averaged over so many evenly spaced offsets.
_OFFSETS = 7
_TINY = np.float32(1e-12)


@dataclass(frozen=True, eq=False)
class Similarity:
    """Compares segments by their ripples: the echoes' sub-bands, without what all sites share, at unit power.

    Only the network's bands count. A head's own movements leave little above them.
    """

    subbands: Subbands
    shared: np.ndarray  # (coefficients,): the microphone, a teacher's voice, a hum
    sharing: np.ndarray  # (sub-bands,): how much of `shared` is really shared, and not the ripple of a few spots
    usual_energy: np.ndarray  # (sub-bands,): of a segment, without what is shared

    @classmethod
    def fit(cls, layout: Layout, features: np.ndarray, sites: np.ndarray | None = None) -> "Similarity":
        """Learn what all sites share from (segments, coefficients) cepstra. Without `sites`, each is its own."""
        is_estimated = layout.subbands.hertz < frames.BINS.stop / frames.FRAME_SECONDS
        subbands = layout.subbands.select(layout.subbands.echoes & is_estimated)
        means = echoes = features[:, subbands.columns]
        if sites is not None:
            means = np.array([echoes[sites == site].mean(0) for site in np.unique(sites)])
        shared, sharing = means.mean(0), np.zeros(len(subbands), np.float32)
        if len(means) > 1:
            by_chance = subbands.per_subband(means.var(0, ddof=1)) / len(means)
            sharing = np.clip(1 - by_chance / (subbands.per_subband(np.square(shared)) + _TINY), 0, 1)
        unscaled = cls(subbands, shared, sharing, sharing)
        return replace(unscaled, usual_energy=subbands.per_subband(np.square(unscaled._own(features))).mean(0) + _TINY)

    def ripples(self, features: np.ndarray) -> np.ndarray:
        """Turn cepstra in the whole layout into normalised ripples, (..., coefficients of the echoes)."""
        return limit_outliers(self._own(features), self.subbands)

    def reliability(self, features: np.ndarray, noise_variance: np.ndarray | float) -> np.ndarray:
        """How far each sub-band of these cepstra can be trusted: (..., sub-bands), from 0 to 1.

        It is less in a band that the sound leaves empty, and in a sub-band that its pitch swells.
        """
        subbands, energy = self.subbands, self.subbands.per_subband(np.square(self._own(features)))
        excess = energy - np.multiply.outer(noise_variance, subbands.sizes * subbands.has_source)
        unswollen = np.sqrt(np.minimum(self.usual_energy / (energy + _TINY), 1))
        return np.sqrt(band_reliability(subbands, excess, self.usual_energy) * unswollen)

    def correlations(self, ripples: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The correlation of each ripple with each other in each sub-band, as (ripples, others, sub-bands)."""
        products = [ripples[:, span] @ others[:, span].T for span in self.subbands.spans]
        return np.stack(products, -1) / self.subbands.sizes.astype(np.float32)

    def llr(
        self,
        correlations: np.ndarray,
        reliability: np.ndarray | float = 1.0,
        calibration: ScoreCalibration = FITTED,
        offset_m: float | None = None,
    ) -> np.ndarray:
        """The LLR in nats that two ripples are from one spot and not unrelated, from (..., others, sub-bands).

        It is the ratio of a bivariate normal with the correlation ρ to one with none, averaged over the offsets:

        Σ n [−½ log(1 − ρ²) + (ρ r − ρ²) / (1 − ρ²)] over the sub-bands, which have n coefficients and correlate by r
        where ρ is expected. `reliability` is (..., sub-bands), and the result (..., others). `offset_m` asks for
        that one offset alone.
        """
        offsets_m = np.linspace(0, calibration.reach_m, _OFFSETS) if offset_m is None else np.array([offset_m])
        fading = ripple_correlation(np.outer(offsets_m, self.subbands.hertz) / LENGTH_M_HZ)
        rho = (calibration.gain * fading * np.atleast_1d(reliability)[..., None, :]).astype(correlations.dtype)
        looks, left = (calibration.looks * self.subbands.sizes).astype(rho.dtype), 1 - np.square(rho)
        constant = (-0.5 * np.log(left) - np.square(rho) / left) @ looks
        ratios = correlations @ (looks * rho / left).mT + constant[..., None, :]
        return log_sum(ratios, -1) - np.log(len(offsets_m))

    def points(self, ripples: np.ndarray, corner_hz: float = 900.0) -> np.ndarray:
        """Turn ripples into unit vectors whose products are correlations. Bands above the corner count less."""
        weights = (1 + np.square(self.subbands.hertz / corner_hz)) ** -0.5
        points = ripples * self.subbands.per_coefficient(weights.astype(np.float32))
        return points / (np.linalg.norm(points, axis=-1, keepdims=True) + _TINY)

    def _own(self, features: np.ndarray) -> np.ndarray:
        return extract_ripple(features[..., self.subbands.columns], self.subbands, self.shared, sharing=self.sharing)
