"""The likelihood term of the spectrum's smooth shape, for an anechoic room or a system that is no room."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from solomic.data.region import Region
from solomic.features.cepstrum import Component, Subbands
from solomic.features.position_features import INFORMATIVE_SHARE, PositionFeatures
from solomic.features.query import Query
from solomic.models.gp import ripple_correlation
from solomic.models.positions.terms.field import Field
from solomic.models.positions.terms.lengths import Lengths
from solomic.models.positions.terms.nuisance import Nuisance
from solomic.models.positions.terms.term import FREEDOM, SEEDS, SOFTENING, Seed, Support, best_positions, student

# In units of the expected variance: the least misfit that is refused, and its ratio to that of held-out takes.
_LEAST_MISFIT, _MISFIT_MARGIN = 10.0, 3.0
_FOREIGN_MISFIT = 4.0
# In nats.
_LEAST_FIT = 2.5
_SMOOTH = 0.9
# The ratio of squared distances within which two positions cannot be told apart.
_LOOK_ALIKE = 1.3
# A sub-band that varies less is lost in the noise of any query.
_LEAST_VARIANCE = 0.01
# Once cleaned, a sub-band is informative if it holds this many times the noise of one coefficient.
_INFORMATIVE_ENERGY = 3.0


@dataclass(frozen=True, eq=False)
class Envelope:
    """Compares a query's envelope with the field's.

    Another source has an envelope of its own. It is then located by the components in which it cancels.
    """

    field: Field
    worst_misfit: float = np.inf

    @classmethod
    def fit(cls, training: PositionFeatures, chosen: np.ndarray) -> "Envelope":
        """Fit the field of those `chosen` sub-bands that depend on the position, and measure its usual misfit."""
        region, subbands, noise = training.region, training.layout.subbands, training.noise
        mean = training.features.mean(0)
        features, share = training.features - mean, np.where(chosen, training.informative_shares, -np.inf)
        share[training.variance < min(_LEAST_VARIANCE, training.variance[chosen].max())] = -np.inf
        chosen = share >= min(INFORMATIVE_SHARE, share.max())
        shared = _shared_with_neighbours(region, subbands, features)
        if shared[chosen].max() > _SMOOTH:  # Then what changes from step to step only drowns what can be interpolated.
            chosen &= shared >= INFORMATIVE_SHARE
        if not region.space.is_room:
            features, chosen = _cleaned(
                subbands, features, float(np.median(noise[subbands.has_source])), len(region.space)
            )
            noise = 0 * noise
        subbands, noise = subbands.select(chosen), noise[chosen]
        features = features[:, subbands.columns]
        # Where one step changes the envelope by less than its noise, it takes more neighbours to show a slope.
        first = subbands.select(np.arange(len(subbands)) == 0)
        overall = Lengths.of_ripple(region, first, features[:, : first.sizes[0]], noise[:1])
        crowded = 1 - ripple_correlation(region.step / overall.length[0, 0]) < overall.nugget[0, 0]
        neighbours = training.neighbours * (3 if crowded and not region.space.is_room else 1)
        lengths = Lengths.of_envelope(region, subbands, features, noise, neighbours)
        term = cls(Field(region, subbands, mean[subbands.columns], features, lengths, neighbours))
        truths = region.positions[training.folds.asked]
        sampled = range(0, len(truths), max(1, len(truths) // 40))
        misfits = [term._misfit(training.query(number), truths[number], 0.0) for number in sampled]
        return replace(term, worst_misfit=max(_LEAST_MISFIT, _MISFIT_MARGIN * float(np.quantile(misfits, 0.95))))

    def seeds(self, query: Query, earlier: Sequence[Seed]) -> list[Seed]:
        region, similarity = self.field.region, self._screen(query)[0]
        best = best_positions(region, similarity - similarity.max(), query, 2 * SEEDS - 1)
        return [Seed(region.positions[index], reach) for index, reach in best]

    def log_likelihood(self, query: Query, positions: np.ndarray, nuisance: Nuisance) -> np.ndarray:
        field, sizes = self.field, self.field.sizes(query)[:, None]
        energy, residual, variance = self._residuals(query, positions, nuisance.warmer_c)
        anywhere, freedom = field.variance[:, None] + query.noise_variance, FREEDOM
        ratios = student(residual, sizes, variance, freedom) - student(energy, sizes, anywhere, freedom)
        return (self._counted(query) @ ratios)[None] / SOFTENING

    def support(self, query: Query, position: np.ndarray, nuisance: Nuisance) -> Support:
        """Support a position only if the envelope fits as well as the takes' did, since envelopes agree by chance."""
        misfit = self._misfit(query, position, nuisance.warmer_c) / self.worst_misfit
        fits = misfit <= 1 and self.log_likelihood(query, position[None], nuisance)[0, 0] >= _LEAST_FIT
        widening = max(1.0, _MISFIT_MARGIN * min(misfit, 3)) ** 0.5
        # Microphones in free air hear only a delay. A head between them shades one side.
        two_sided = bool((self.field.subbands.component[self._counted(query) > 0] == Component.COHERENCE).all())
        look_alike = self._has_look_alike(query, position)
        return Support(np.inf if fits else 0.0, look_alike=look_alike, two_sided=two_sided and fits, widening=widening)

    def _has_look_alike(self, query: Query, position: np.ndarray) -> bool:
        """Tell whether a far position fits nearly as well as the best, in the sub-bands where the source cancels.

        Two ears hear all of the median plane alike. What differs there is the interpolation's error, which is no
        noise, and which the likelihood takes for certain knowledge.
        """
        similarity, counted = self._screen(query)
        if counted.all():
            return False
        region, coefficients = self.field.region, self.field.sizes(query) @ (counted * self._weights)
        alike = similarity >= similarity.max() - coefficients * np.log(_LOOK_ALIKE) / (2 * SOFTENING)
        return bool(
            np.linalg.norm(region.own_points[alike] - region.points(position), axis=1).max() > 2.5 * region.step
        )

    @cached_property
    def _weights(self) -> np.ndarray:
        """How much each sub-band counts in a comparison with the calibrated positions themselves."""
        shared = _shared_with_neighbours(self.field.region, self.field.subbands, self.field.features)
        return 0.1 / np.clip(1 - shared, 0.03, 1)

    def _between(self, row: int) -> np.ndarray:
        """For each sub-band, the largest variance of a coefficient between a calibrated position and its neighbours."""
        region, features = self.field.region, self.field.features
        near = region.nearest(region.positions[row], 1 + 2 * int(region.varying.sum()))
        return self.field.subbands.mean_square(features[near] - features[row]).max(0)

    def _features(self, query: Query, warmer_c: float) -> np.ndarray:
        columns = self.field.subbands.columns
        return (query.features(warmer_c)[columns] - self.field.mean) * query.available[columns]

    def _distances(self, query: Query) -> np.ndarray:
        """The squared distances from the query to the calibrated positions, as (positions, sub-bands)."""
        field, features = self.field, self._features(query, 0.0)
        known, observed = field.features, query.available[field.subbands.columns]
        match = np.transpose([known[:, span] @ features[span] for span in field.subbands.spans])
        energies = field.energies if observed.all() else field.subbands.per_subband(np.square(known) * observed)
        return np.maximum(field.subbands.per_subband(np.square(features)) - 2 * match + energies, 0)

    def _similarity(self, query: Query, distances: np.ndarray, counted: np.ndarray) -> np.ndarray:
        """A rough log likelihood of each position."""
        sizes = self.field.sizes(query)
        return (
            -0.5
            * np.log(distances + 0.01 * sizes * self.field.variance + 1e-9)
            @ (sizes * counted * self._weights)
            / SOFTENING
        )

    def _screen(self, query: Query) -> tuple[np.ndarray, np.ndarray]:
        """Each calibrated position's similarity, and the sub-bands that count.

        The sub-bands with the source in them do not count if that is unlike the closest calibrated one.
        """

        def screen() -> tuple[np.ndarray, np.ndarray]:
            field, distances = self.field, self._distances(query)
            own = field.subbands.has_source
            similarity = self._similarity(query, distances, own)
            similarity[list(query.held_out)] = -np.inf
            closest = int(similarity.argmax())
            expected = np.maximum(field.sizes(query), 1) * (self._between(closest) + query.noise_variance)
            counted = 1.0 - own * ((distances[closest] / expected)[own].max(initial=0) > _FOREIGN_MISFIT)
            similarity = self._similarity(query, distances, counted)
            similarity[list(query.held_out)] = -np.inf
            return similarity, counted

        return query.keep((self, "screen"), screen)

    def _counted(self, query: Query) -> np.ndarray:
        return self._screen(query)[1]

    def _residuals(self, query: Query, positions: np.ndarray, warmer_c: float) -> tuple[np.ndarray, ...]:
        """By sub-band: the query's energy, its squared residual at each position, and the variance expected there."""
        features = self._features(query, warmer_c)
        match, predicted, variance = self.field.near(query, positions).products(features, positions)
        energy = self.field.subbands.per_subband(np.square(features, dtype=float))[:, None]
        return energy, np.maximum(energy - 2 * match + predicted, 0), variance + query.noise_variance

    def _misfit(self, query: Query, position: np.ndarray, warmer_c: float) -> float:
        """The residual over the one that steady noise from this position would leave, in the worst sub-band.

        Where the source cancels, the worst few are passed over: they may be bands that the sound leaves empty.
        """
        _, residual, variance = self._residuals(query, position[None], warmer_c)
        ratios = (residual / variance)[:, 0] / np.maximum(self.field.sizes(query), 1)
        counted, own = self._counted(query) > 0, self.field.subbands.has_source
        found = [np.quantile(ratios[part], share) for part, share in ((counted & own, 1), (~own, 0.8)) if part.any()]
        return float(max(found, default=np.inf))


def _shared_with_neighbours(region: Region, subbands: Subbands, features: np.ndarray) -> np.ndarray:
    """For each sub-band, the correlation of centred features between a position and the nearest other."""
    rows = np.arange(0, len(features), max(1, len(features) // 60))
    others = [region.nearest(region.positions[row], 2)[-1] for row in rows]
    apart = subbands.mean_square(features[rows] - features[others]).mean(0)
    return 1 - apart / (2 * subbands.mean_square(features[rows]).mean(0) + 1e-12)


def _cleaned(subbands: Subbands, features: np.ndarray, noise: float, parameters: int) -> tuple[np.ndarray, np.ndarray]:
    """The features without the components that noise alone would give, and the sub-bands in which something is left.

    A plain parameter, such as a wall's reflection, may change a few of a sub-band's coefficients and drown in the rest.
    """
    left, values, right = np.linalg.svd(features, full_matrices=False)
    rank = max(parameters, int((values > 1.15 * np.sqrt(noise) * np.sqrt(features.shape).sum()).sum()))
    envelope = subbands.hertz == 0
    cleaned = np.where(subbands.per_coefficient(envelope), features, (left[:, :rank] * values[:rank]) @ right[:rank])
    # Each component that is kept still carries one position's worth of noise.
    energy = subbands.per_subband(cleaned.var(0) - 1.5 * noise * rank / len(cleaned))
    return cleaned, (energy >= _INFORMATIVE_ENERGY * noise) | envelope
