"""The smooth shape of the spectrum, where echoes say little: in an anechoic room, or of a system that is no room."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from solomic.data.region import Region
from solomic.features.cepstrum import Blocks, Component
from solomic.features.query import Query
from solomic.models.gp import ripple_correlation
from solomic.models.positions.terms.field import Field
from solomic.models.positions.terms.lengths import Lengths
from solomic.models.positions.terms.nuisance import Nuisance
from solomic.models.positions.terms.term import FREEDOM, SEEDS, SOFTENING, Seed, Support, best_positions, student
from solomic.models.survey import INFORMATIVE_SHARE, Survey

# In units of the expected variance: the least misfit that is refused, and its ratio to that of held-out takes.
_LEAST_MISFIT, _MISFIT_MARGIN = 10.0, 3.0
_FOREIGN_MISFIT = 4.0
# In nats.
_LEAST_FIT = 2.5
_SMOOTH = 0.9
# The ratio of squared distances within which two positions cannot be told apart.
_LOOK_ALIKE = 1.3
# A block that varies less is lost in the noise of any question.
_LEAST_VARIANCE = 0.01
# Once cleaned, a block is informative if it holds this many times the noise of one coefficient.
_INFORMATIVE_ENERGY = 3.0


@dataclass(frozen=True, eq=False)
class Envelope:
    """Another source has an envelope of its own. It is then located by the components in which it cancels."""

    field: Field
    worst_misfit: float = np.inf

    @classmethod
    def fit(cls, survey: Survey, chosen: np.ndarray) -> "Envelope":
        """Of the chosen blocks, it keeps those that depend on the position."""
        region, blocks, noise = survey.region, survey.layout.blocks, survey.noise
        mean = survey.features.mean(0)
        features, share = survey.features - mean, np.where(chosen, survey.informative_shares, -np.inf)
        share[survey.variance < min(_LEAST_VARIANCE, survey.variance[chosen].max())] = -np.inf
        chosen = share >= min(INFORMATIVE_SHARE, share.max())
        shared = _shared_with_neighbours(region, blocks, features)
        if shared[chosen].max() > _SMOOTH:  # Then what changes from step to step only drowns what can be interpolated.
            chosen &= shared >= INFORMATIVE_SHARE
        if not region.space.is_room:
            features, chosen = _cleaned(blocks, features, float(np.median(noise[blocks.has_source])), len(region.space))
            noise = 0 * noise
        blocks, noise = blocks.select(chosen), noise[chosen]
        features = features[:, blocks.columns]
        # Where one step changes the envelope by less than its noise, it takes more neighbours to show a slope.
        first = blocks.select(np.arange(len(blocks)) == 0)
        overall = Lengths.of_ripple(region, first, features[:, : first.sizes[0]], noise[:1])
        crowded = 1 - ripple_correlation(region.step / overall.length[0, 0]) < overall.nugget[0, 0]
        neighbours = survey.neighbours * (3 if crowded and not region.space.is_room else 1)
        lengths = Lengths.of_envelope(region, blocks, features, noise, neighbours)
        term = cls(Field(region, blocks, mean[blocks.columns], features, lengths, neighbours))
        probes = survey.probes[:: max(1, len(survey.probes) // 40)]
        misfits = [term._misfit(survey.query(probe), region.positions[probe.position], 0.0) for probe in probes]
        return replace(term, worst_misfit=max(_LEAST_MISFIT, _MISFIT_MARGIN * float(np.quantile(misfits, 0.95))))

    def seeds(self, query: Query, earlier: Sequence[Seed]) -> list[Seed]:
        region, likeness = self.field.region, self._screen(query)[0]
        best = best_positions(region, likeness - likeness.max(), query, 2 * SEEDS - 1)
        return [Seed(region.positions[index], reach) for index, reach in best]

    def log_likelihood(self, query: Query, positions: np.ndarray, nuisance: Nuisance) -> np.ndarray:
        field, sizes = self.field, self.field.sizes(query)[:, None]
        energy, residual, variance = self._residuals(query, positions, nuisance.warmer_c)
        anywhere, freedom = field.variance[:, None] + query.noise_variance, FREEDOM
        ratios = student(residual, sizes, variance, freedom) - student(energy, sizes, anywhere, freedom)
        return (self._counted(query) @ ratios)[None] / SOFTENING

    def support(self, query: Query, position: np.ndarray, nuisance: Nuisance) -> Support:
        """Envelopes resemble each other by chance, so one counts only if it fits as well as the takes did."""
        misfit = self._misfit(query, position, nuisance.warmer_c) / self.worst_misfit
        fits = misfit <= 1 and self.log_likelihood(query, position[None], nuisance)[0, 0] >= _LEAST_FIT
        widening = max(1.0, _MISFIT_MARGIN * min(misfit, 3)) ** 0.5
        # Microphones in free air hear only a delay. A head between them shades one side.
        two_sided = bool((self.field.blocks.component[self._counted(query) > 0] == Component.COHERENCE).all())
        look_alike = self._has_look_alike(query, position)
        return Support(np.inf if fits else 0.0, look_alike=look_alike, two_sided=two_sided and fits, widening=widening)

    def _has_look_alike(self, query: Query, position: np.ndarray) -> bool:
        """Whether, the source aside, a position far from this one sounds nearly as alike as any.

        Two ears hear all of the median plane alike. What differs there is the interpolation's error, which is no
        noise, and which the likelihood takes for certain knowledge.
        """
        likeness, counted = self._screen(query)
        if counted.all():
            return False
        region, coefficients = self.field.region, self.field.sizes(query) @ (counted * self._weights)
        alike = likeness >= likeness.max() - coefficients * np.log(_LOOK_ALIKE) / (2 * SOFTENING)
        return bool(
            np.linalg.norm(region.own_points[alike] - region.points(position), axis=1).max() > 2.5 * region.step
        )

    @cached_property
    def _weights(self) -> np.ndarray:
        """How much each block counts in a comparison with the calibrated positions themselves."""
        shared = _shared_with_neighbours(self.field.region, self.field.blocks, self.field.features)
        return 0.1 / np.clip(1 - shared, 0.03, 1)

    def _between(self, row: int) -> np.ndarray:
        """For each block, the largest variance of a coefficient between a calibrated position and its neighbours."""
        region, features = self.field.region, self.field.features
        near = region.nearest(region.positions[row], 1 + 2 * int(region.varying.sum()))
        return self.field.blocks.mean_square(features[near] - features[row]).max(0)

    def _features(self, query: Query, warmer_c: float) -> np.ndarray:
        columns = self.field.blocks.columns
        return (query.features(warmer_c)[columns] - self.field.mean) * query.heard[columns]

    def _distances(self, query: Query) -> np.ndarray:
        """(positions, blocks): squared, from the query to calibrated positions."""
        field, features = self.field, self._features(query, 0.0)
        known, heard = field.features, query.heard[field.blocks.columns]
        match = np.transpose([known[:, span] @ features[span] for span in field.blocks.spans])
        energies = field.energies if heard.all() else field.blocks.per_block(np.square(known) * heard)
        return np.maximum(field.blocks.per_block(np.square(features)) - 2 * match + energies, 0)

    def _likeness(self, query: Query, distances: np.ndarray, counted: np.ndarray) -> np.ndarray:
        """A rough log likelihood of each position."""
        sizes = self.field.sizes(query)
        return (
            -0.5
            * np.log(distances + 0.01 * sizes * self.field.variance + 1e-9)
            @ (sizes * counted * self._weights)
            / SOFTENING
        )

    def _screen(self, query: Query) -> tuple[np.ndarray, np.ndarray]:
        """Each calibrated position's likeness, and the blocks that count.

        The blocks with the source in them do not count if that is unlike the closest calibrated one.
        """

        def screen() -> tuple[np.ndarray, np.ndarray]:
            field, distances = self.field, self._distances(query)
            own = field.blocks.has_source
            likeness = self._likeness(query, distances, own)
            likeness[list(query.held_out)] = -np.inf
            closest = int(likeness.argmax())
            expected = np.maximum(field.sizes(query), 1) * (self._between(closest) + query.noise_variance)
            counted = 1.0 - own * ((distances[closest] / expected)[own].max(initial=0) > _FOREIGN_MISFIT)
            likeness = self._likeness(query, distances, counted)
            likeness[list(query.held_out)] = -np.inf
            return likeness, counted

        return query.keep((self, "screen"), screen)

    def _counted(self, query: Query) -> np.ndarray:
        return self._screen(query)[1]

    def _residuals(self, query: Query, positions: np.ndarray, warmer_c: float) -> tuple[np.ndarray, ...]:
        """By block: the query's energy and, by position too, its squared residual and the variance expected of that."""
        features = self._features(query, warmer_c)
        match, predicted, variance = self.field.near(query, positions).products(features, positions)
        energy = self.field.blocks.per_block(np.square(features, dtype=float))[:, None]
        return energy, np.maximum(energy - 2 * match + predicted, 0), variance + query.noise_variance

    def _misfit(self, query: Query, position: np.ndarray, warmer_c: float) -> float:
        """The residual over the one that steady noise from this position would leave, in the worst block.

        Where the source cancels, the worst few are passed over: they may be bands that the sound leaves empty.
        """
        _, residual, variance = self._residuals(query, position[None], warmer_c)
        ratios = (residual / variance)[:, 0] / np.maximum(self.field.sizes(query), 1)
        counted, own = self._counted(query) > 0, self.field.blocks.has_source
        found = [np.quantile(ratios[part], share) for part, share in ((counted & own, 1), (~own, 0.8)) if part.any()]
        return float(max(found, default=np.inf))


def _shared_with_neighbours(region: Region, blocks: Blocks, features: np.ndarray) -> np.ndarray:
    """For each block, the correlation of centred features between a position and the nearest other."""
    rows = np.arange(0, len(features), max(1, len(features) // 60))
    others = [region.nearest(region.positions[row], 2)[-1] for row in rows]
    apart = blocks.mean_square(features[rows] - features[others]).mean(0)
    return 1 - apart / (2 * blocks.mean_square(features[rows]).mean(0) + 1e-12)


def _cleaned(blocks: Blocks, features: np.ndarray, noise: float, parameters: int) -> tuple[np.ndarray, np.ndarray]:
    """The features without the components that noise alone would give, and the blocks in which something is left.

    A plain parameter, such as a wall's reflection, may change a few coefficients of a block and drown among the rest.
    """
    left, values, right = np.linalg.svd(features, full_matrices=False)
    rank = max(parameters, int((values > 1.15 * np.sqrt(noise) * np.sqrt(features.shape).sum()).sum()))
    envelope = blocks.hertz == 0
    cleaned = np.where(blocks.per_coefficient(envelope), features, (left[:, :rank] * values[:rank]) @ right[:rank])
    # Each component that is kept still carries one position's worth of noise.
    energy = blocks.per_block(cleaned.var(0) - 1.5 * noise * rank / len(cleaned))
    return cleaned, (energy >= _INFORMATIVE_ENERGY * noise) | envelope
