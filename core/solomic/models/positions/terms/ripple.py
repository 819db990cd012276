"""The likelihood term of the room's ripple, which serves any ordinary room."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.features.cepstrum import Subbands
from solomic.features.position_features import PositionFeatures
from solomic.features.query import Query
from solomic.features.ripple import band_reliability, extract_ripple
from solomic.features.temperature import WARMER_C
from solomic.models.gp import LENGTH_M_HZ, ripple_correlation
from solomic.models.positions.terms.field import Field
from solomic.models.positions.terms.lengths import Lengths
from solomic.models.positions.terms.nuisance import ALL_CONDITIONS, Nuisance, conditions, log_warming_prior
from solomic.models.positions.terms.term import FREEDOM, SEEDS, Seed, Support, best_positions, student
from solomic.numerics import log_sum

# Seeds are sought for a source a third of a step from a calibrated position, and 15 cm farther off. Where positions
# are few they are far apart, and seeds are sought for a source right at one too, also in a changed room.
_SCREENED = conditions({0.0: 0.5, 0.15: 0.5}, {(0.75, np.inf): 1.0})
_SCREENED_AT_POSITIONS = conditions({0.0: 1.0}, {(0.75, np.inf): 0.5, (0.9, 0.015): 0.5})
_FEW_POSITIONS = 300
_SCREENED_C = WARMER_C[::2]
# A mirror image shares half of the echo paths. Its gain is about 0.3 where echoes drown the direct sound, and twice
# that in a dead room, whose few echoes may be the shared ones. By the variance of the latest echoes:
_MIRROR_GAINS = {0.04: 0.6, 0.3: 0.33}
# The scatter of steady noise is better known, so what is left unexplained tells the offset too.
_STEADY_FREEDOM = 12.0
# Prior log odds, for steady sound or not. A loudspeaker on the arm passes through the mirror images, a mouth seldom.
_MIRROR_ODDS = {True: 1.0, False: -3.0}
# In simulated and measured rooms, a sub-band's gain strays this far from a smooth profile.
_GAIN_SPREAD = 0.25


@dataclass(frozen=True, eq=False)
class Ripple:
    """Compares a query's ripple with the field's, which fades with the offset and with a changed room.

    In each sub-band, the query is the prediction times a gain, plus noise of unknown variance.
    """

    field: Field

    @classmethod
    def fit(cls, training: PositionFeatures, chosen: np.ndarray) -> "Ripple":
        """Fit the field of the `chosen` sub-bands."""
        subbands, region = training.layout.subbands.select(chosen), training.region
        mean = training.features[:, subbands.columns].mean(0)
        features = extract_ripple(training.features[:, subbands.columns], subbands, mean)
        lengths = Lengths.of_ripple(region, subbands, features, training.noise[chosen])
        return cls(Field(region, subbands, mean, features, lengths, training.neighbours))

    @cached_property
    def metres_per_point(self) -> float:
        """The scale of the region's `points`, from the fitted lengths. For an angle it tells the arm's length."""
        subbands = self.field.subbands
        return LENGTH_M_HZ / float(np.median((self.field.lengths.length[0] * subbands.hertz)[subbands.echoes]))

    @cached_property
    def variance(self) -> float:
        """The variance of a usual coefficient of the echoes."""
        return float(np.median(self.field.variance[self.field.subbands.echoes & self.field.subbands.has_source]))

    def seeds(self, query: Query, earlier: Sequence[Seed]) -> list[Seed]:
        """Propose the calibrated positions whose matched filters respond most.

        Only the channels' mean is tried at every temperature.
        """
        field, subbands = self.field, self.field.subbands
        count = int(subbands.has_source.sum())
        own, split = subbands.select(subbands.has_source), int(subbands.sizes[:count].sum())
        warmed = extract_ripple(query.mean_features(_SCREENED_C)[:, own.columns], own, field.mean[:split])
        observed = subbands.per_subband(np.square(self._features(query, 0.0))) / np.maximum(field.sizes(query), 1)
        gains = self._screened_gains * self._reliability(query, self._mean_energy)
        left = np.maximum(observed - np.square(gains) * field.variance, 0.3 * observed + query.noise_variance)
        weights = (gains / left * (field.sizes(query) > 0) / self._softening).astype(np.float32)
        scores = np.array([self._filtered(warmed, own, weight[:count]) for weight in weights])
        scores += log_warming_prior(_SCREENED_C)[:, None].astype(np.float32)
        temperatures = scores.argmax(1)
        scores = scores.max(1) - 0.5 * (weights * gains).astype(np.float32) @ field.energies.T
        if count < len(subbands):
            warmer = float(_SCREENED_C[temperatures.flat[scores.argmax()]])
            rest = self._features(query, warmer) * subbands.per_coefficient(weights)
            scores += rest[:, split:] @ field.features[:, split:].T
        return [
            Seed(
                field.region.positions[index], reach, float(_SCREENED_C[temperatures[scores[:, index].argmax(), index]])
            )
            for index, reach in best_positions(field.region, scores.max(0), query, SEEDS)
        ]

    def log_likelihood(self, query: Query, positions: np.ndarray, nuisance: Nuisance) -> np.ndarray:
        return self._by_subband(query, positions, nuisance).sum(1)

    def support(self, query: Query, position: np.ndarray, nuisance: Nuisance) -> Support:
        """The LLR of the echoes alone, and that of the position's mirror image."""

        def llr(table: Nuisance) -> float:
            table = table.at(nuisance.warmer_c)
            by_subband = self._by_subband(query, position[None], table)[:, self.field.subbands.echoes]
            return float(log_sum(by_subband.sum((1, 2)) + table.log_prior))

        here = llr(ALL_CONDITIONS)
        mirror_llr = llr(self._mirrored) - here + _MIRROR_ODDS[query.spectra.steady]
        # Microphones that stand close together hear much the same echoes, and the same chance matches.
        return Support(llr=here / len(query.spectra.power), mirror_llr=mirror_llr)

    @cached_property
    def _mirrored(self) -> Nuisance:
        """The conditions under which a mirror image matches."""
        late = np.median(self.field.variance[(self.field.subbands.quefrency >= 0.04) & self.field.subbands.has_source])
        gains = np.interp(late, list(_MIRROR_GAINS), list(_MIRROR_GAINS.values())) * np.array([0.7, 1, 1.35])
        return conditions({0.0: 0.6, 0.03: 0.2, 0.07: 0.2}, {(gain, np.inf): 1 / 3 for gain in gains})

    @cached_property
    def _softening(self) -> np.ndarray:
        """For each sub-band, how many of its coefficients make one independent look. A lone early echo fills many."""
        subbands, features = self.field.subbands, self.field.features[:: max(1, len(self.field.features) // 100)]
        kurtosis = subbands.mean_square(np.square(features)) / (np.square(subbands.mean_square(features)) + 1e-30)
        gaussian = 3 * subbands.sizes / (subbands.sizes + 2)
        return np.where(subbands.echoes, np.clip(1.1 * kurtosis.mean(0) / gaussian, 1, 3), 3)

    @cached_property
    def _delays(self) -> np.ndarray:
        """About the middle quefrency of each sub-band."""
        return 1.6 * self.field.subbands.quefrency

    @cached_property
    def _screened_gains(self) -> np.ndarray:
        region = self.field.region
        gains = self._kept(_SCREENED, 0.35 * region.step)
        return gains if len(region.positions) > _FEW_POSITIONS else np.r_[gains, self._kept(_SCREENED_AT_POSITIONS)]

    @cached_property
    def _mean_energy(self) -> np.ndarray:
        return self.field.energies.mean(0)

    def _kept(self, nuisance: Nuisance, along: float = 0.0) -> np.ndarray:
        """The share of the predicted ripple that is left `along` the region from its place: (conditions, sub-bands)."""
        apart = np.hypot(nuisance.offset_m / self.metres_per_point, along)
        return ripple_correlation(apart[:, None] / self.field.lengths.length) * nuisance.surviving(self._delays)

    def _filtered(self, warmed: np.ndarray, subbands: Subbands, weights: np.ndarray) -> np.ndarray:
        """The matched filters' outputs, (temperatures, positions). The highest bands hardly count, and are cut off."""
        stop = subbands.spans[np.flatnonzero(weights >= 0.02 * weights.max())[-1]].stop
        return (warmed * subbands.per_coefficient(weights))[:, :stop] @ self.field.features[:, :stop].T

    def _features(self, query: Query, warmer_c: float) -> np.ndarray:
        field = self.field
        observed = query.available[field.subbands.columns]
        return query.keep(
            (self, warmer_c),
            lambda: extract_ripple(
                query.features(warmer_c)[field.subbands.columns], field.subbands, field.mean * observed
            ),
        )

    def _reliability(self, query: Query, expected: np.ndarray) -> np.ndarray:
        field = self.field
        scatter = field.sizes(query) * query.noise_variance * field.subbands.has_source
        return band_reliability(
            field.subbands, field.subbands.per_subband(np.square(self._features(query, 0.0))) - scatter, expected
        )

    def _by_subband(self, query: Query, positions: np.ndarray, nuisance: Nuisance) -> np.ndarray:
        """The LLRs, (conditions, sub-bands, positions), with each sub-band's gain near its expected value."""
        field, local = self.field, self.field.near(query, positions)
        features = self._features(query, nuisance.warmer_c)
        match, predicted, variance = local.products(features, positions)
        reliability = query.keep((self, local), lambda: self._reliability(query, local.energy))
        kept = self._kept(nuisance)

        def column(values: np.ndarray) -> np.ndarray:
            return values[..., None].astype(np.float32)

        sizes, energy = column(field.sizes(query)), column(field.subbands.per_subband(np.square(features)))
        anywhere = column(reliability * field.variance + query.noise_variance)
        gain, slack = column(reliability * kept), column(np.square(_GAIN_SPREAD * reliability) * kept)
        explained = column(reliability * np.square(kept)) * np.maximum(column(field.variance) - variance, 0)
        freedom = _STEADY_FREEDOM if query.spectra.steady else FREEDOM
        pull = match - gain * predicted
        residual = np.maximum(energy - gain * (match + pull), 0)
        noise = (residual + freedom * (anywhere - explained)) / (sizes + freedom)
        total = noise + slack * predicted
        residual = np.maximum(residual - slack * np.square(pull) / total, 0)
        ratio = student(residual, sizes, anywhere - explained, freedom) - student(energy, sizes, anywhere, freedom)
        return (ratio - 0.5 * np.log(total / noise)) / column(self._softening)
