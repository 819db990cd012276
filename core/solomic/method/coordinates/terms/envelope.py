"""The smooth shape of the spectrum, where echoes say little: in an anechoic room, or of a system that is no room."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from solomic.method.cepstrum import Blocks
from solomic.method.coordinates.constants import EMPIRICAL
from solomic.method.coordinates.field import Field
from solomic.method.coordinates.nuisance import Nuisance, log_warming_prior
from solomic.method.coordinates.process import fit_local_processes, fit_process, ripple_correlation
from solomic.method.coordinates.survey import Survey
from solomic.method.coordinates.terms.term import Seed, Support, best_positions, student
from solomic.method.query import Query
from solomic.method.temperature import WARMER_C

# In units of the expected variance: the least misfit that is refused, and its ratio to that of held-out takes.
_LEAST_MISFIT, _MISFIT_MARGIN = 10.0, 3.0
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
        region, blocks, noise = survey.region, survey.layout.blocks, np.median(survey.noise, axis=0)
        mean = survey.features.mean(0)
        features, share = survey.features - mean, np.where(chosen, survey.informative_shares, -np.inf)
        chosen = share >= min(EMPIRICAL.informative_share, share.max())
        if not region.space.is_room:
            features, chosen = _cleaned(blocks, features, float(np.median(noise[blocks.has_source])), len(region.space))
            noise = 0 * noise
        blocks, noise = blocks.select(chosen), noise[chosen]
        features = features[:, blocks.columns]
        # Where one step changes the envelope by less than its noise, it takes more neighbours to show a slope.
        first = blocks.select(np.arange(len(blocks)) == 0)
        overall = fit_process(region, first, features[:, : first.sizes[0]], noise[:1])
        crowded = 1 - ripple_correlation(region.step / overall.length[0, 0]) < overall.nugget[0, 0]
        neighbours = survey.neighbours * (3 if crowded else 1)
        process = fit_local_processes(region, blocks, features, noise, neighbours)
        alike = np.zeros((len(features), len(blocks)), np.float32)
        term = cls(Field(region, blocks, mean[blocks.columns], features, process, alike, neighbours))
        probes = survey.probes[:: max(1, len(survey.probes) // 40)]
        misfits = [term._misfit(survey.query(probe), region.positions[probe.position], 0.0) for probe in probes]
        return replace(term, worst_misfit=max(_LEAST_MISFIT, _MISFIT_MARGIN * float(np.quantile(misfits, 0.95))))

    def seeds(self, query: Query, earlier: Sequence[Seed]) -> list[Seed]:
        field, blocks = self.field, self.field.blocks
        residuals, warmer = self._nearest(query)
        floor = self._between + field.sizes(query) * 1e-9
        scores = -0.5 * np.log(residuals + floor) @ (field.sizes(query) * self._counted(query)) / EMPIRICAL.softening
        best = best_positions(field.region, scores - scores.min(), query, 2 * EMPIRICAL.seeds if len(blocks) else 0)
        return [Seed(field.region.positions[index], reach, warmer) for index, reach in best]

    def log_likelihood(self, query: Query, positions: np.ndarray, nuisance: Nuisance) -> np.ndarray:
        field, sizes = self.field, self.field.sizes(query)[:, None]
        energy, residual, variance = self._residuals(query, positions, nuisance.warmer_c)
        ratios = student(residual, sizes, variance) - student(
            energy, sizes, field.variance[:, None] + query.noise_variance
        )
        return (self._counted(query) @ ratios)[None] / EMPIRICAL.softening

    def support(self, query: Query, position: np.ndarray, nuisance: Nuisance) -> Support:
        """Envelopes resemble each other by chance, so one counts only if it fits as well as the takes did."""
        misfit = self._misfit(query, position, nuisance.warmer_c) / self.worst_misfit
        fits = misfit <= 1 and self.log_likelihood(query, position[None], nuisance)[0, 0] >= EMPIRICAL.lead
        return Support(evidence=np.inf if fits else 0.0, widening=max(1.0, _MISFIT_MARGIN * min(misfit, 3)) ** 0.5)

    @cached_property
    def _between(self) -> np.ndarray:
        """For each block, the largest variance of a coefficient between neighbouring positions."""
        region, features = self.field.region, self.field.features
        rows = np.arange(0, len(features), max(1, len(features) // 100))
        others = [region.nearest(region.positions[row], 2)[-1] for row in rows]
        return self.field.blocks.mean_square(features[rows] - features[others]).max(0) + 1e-9

    def _features(self, query: Query, warmer_c: float) -> np.ndarray:
        columns = self.field.blocks.columns
        return (query.features(warmer_c)[columns] - self.field.mean) * query.heard[columns]

    def _nearest(self, query: Query) -> tuple[np.ndarray, float]:
        """(positions, blocks): the squared distance to each calibrated position, at the temperature that fits best."""

        def at(warmer_c: float) -> np.ndarray:
            field, features = self.field, self._features(query, warmer_c)
            match = np.transpose([field.features[:, span] @ features[span] for span in field.blocks.spans])
            heard = query.heard[field.blocks.columns]
            energies = field.energies if heard.all() else field.blocks.per_block(np.square(field.features) * heard)
            return np.maximum(field.blocks.per_block(np.square(features)) - 2 * match + energies, 0)

        def best() -> tuple[np.ndarray, float]:
            tried = {
                float(warmer): at(float(warmer))
                for warmer in (WARMER_C[::15] if self.field.region.space.is_room else [0])
            }
            sizes, floor = self.field.sizes(query), self._between
            warmer = max(tried, key=lambda w: -0.25 * (np.log(tried[w] + floor) @ sizes).min() + log_warming_prior(w))
            return tried[warmer], warmer

        return query.keep((self, "nearest"), best)

    def _counted(self, query: Query) -> np.ndarray:
        """1 for each block, but 0 for those with the source in them if that is unlike every calibrated one."""

        def count() -> np.ndarray:
            field, own = self.field, self.field.blocks.has_source
            expected = np.maximum(field.sizes(query), 1) * (self._between + query.noise_variance)
            misfits = (self._nearest(query)[0] / expected)[:, own].max(1, initial=0)
            return np.where(own & (misfits.min() > self.worst_misfit), 0.0, 1.0)

        return query.keep((self, "counted"), count)

    def _residuals(self, query: Query, positions: np.ndarray, warmer_c: float) -> tuple[np.ndarray, ...]:
        """By block: the query's energy and, by position too, its squared residual and the variance expected of that."""
        features = self._features(query, warmer_c)
        match, predicted, variance = self.field.near(query, positions).products(features, positions)
        energy = self.field.blocks.per_block(np.square(features, dtype=float))[:, None]
        return energy, np.maximum(energy - 2 * match + predicted, 0), variance + query.noise_variance

    def _misfit(self, query: Query, position: np.ndarray, warmer_c: float) -> float:
        """The worst block's residual, over the one that steady noise from this position would leave."""
        _, residual, variance = self._residuals(query, position[None], warmer_c)
        ratios = (residual / variance)[:, 0] / np.maximum(self.field.sizes(query), 1)
        counted = self._counted(query) > 0
        return float(ratios[counted].max()) if counted.any() else np.inf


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
