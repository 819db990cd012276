"""The field near one place, from the calibrated positions around it, and how well it explains a recording."""

import numpy as np

from solomic.method.field.field import Field, Question
from solomic.method.field.process import correlation, distances, local_correlation

# A cell's noise is free, but starts from the expected one with the weight of this many coefficients.
_PRIOR_WEIGHT = 5.0
# A second source fills the spectrum's dips, and so weakens its ripple: in all cells by an unknown gain around 1,
# and in each by a little more or less.
_COMMON_GAIN_SPREAD = 0.3
_CELL_GAIN_SPREAD = 0.15
# A weaker pattern than this is no longer the source's: it is what a place nearby shares with it.
_CREDIBLE_GAINS = np.linspace(0.4, 1.2, 5)
# A local process has a mean of its own, which a constant in its kernel leaves free.
_FREE_MEAN = 100.0


class Patch:
    """Arrays by cell cover the field's telling cells only."""

    def __init__(self, field: Field, question: Question, centre: np.ndarray, without: np.ndarray) -> None:
        self._field, self._scatter, self._heard = field, question.scatter, question.heard
        cells, layout = field.telling, field.layout
        self._sizes, self._echoes = question.sizes[cells], layout.echoes[cells]
        self._anywhere = field.process.total_variance[cells]
        process = field.local.at(field.region.points(centre)) if field.local else field.process
        # Single precision is twice as fast, and enough unless a constant makes the kernel nearly singular.
        self._precision: type[np.floating] = np.float64 if field.dry else np.float32
        self._constant = _FREE_MEAN if field.dry else 0.0
        self._length = process.length[cells, None, None].astype(self._precision)
        self._nugget, self._variance = (
            np.maximum(process.nugget[cells], 0 if field.dry else 1e-3),
            process.variance[cells],
        )

        near = field.region.nearest(centre, field.neighbours + len(without))
        near = near[~np.isin(near, without)][: field.neighbours]
        self._points = field.region.own_points[near]
        self._patterns = (field.patterns[near] * question.heard).astype(self._precision)
        covariance = self._kernel(self._points) + self._nugget[:, None, None] * np.eye(len(near))
        self._inverse = np.linalg.inv(covariance).astype(self._precision)
        spans = zip(layout.starts[cells], (layout.starts + layout.sizes)[cells], strict=True)
        self._gram = np.array([part @ part.T for part in (self._patterns[:, start:stop] for start, stop in spans)])

    def scores(self, pattern: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """For each position, the log likelihood ratio against no position in particular."""
        return self._ratio(*self._products(pattern, positions))

    def scores_by_pattern(self, patterns: np.ndarray, position: np.ndarray) -> np.ndarray:
        """As `scores`, for several patterns at one position."""
        layout = self._field.layout
        weights, unexplained = self._weights(position[None])
        by_cell = np.zeros((len(self._points), len(layout.starts)))
        by_cell[:, self._field.telling] = weights[:, 0].T
        predicted = (layout.per_coefficient(by_cell) * self._patterns).sum(0, keepdims=True).astype(np.float32)
        energy, match, expected = map(self._per_cell, (np.square(patterns), patterns * predicted, np.square(predicted)))
        return self._ratio(energy, match, expected, unexplained)

    def evidence(self, pattern: np.ndarray, position: np.ndarray) -> float:
        """The log likelihood ratio of the echoes alone: against another place here, or another room, if that is less.

        Another place has the field's mean and nothing more. Another room lacks the mean too.
        """
        mean = self._field.mean * self._heard
        energy, match, expected, _ = self._products(pattern, position[None])
        mean_energy, mean_match, _, _ = self._products(mean, position[None])
        shared = self._per_cell((pattern * mean)[None])
        with_mean = (
            energy + 2 * shared + mean_energy,
            match + shared + mean_match + mean_energy,
            expected + 2 * mean_match + mean_energy,
        )
        return min(self._evidence(energy, match, expected), self._evidence(*with_mean))

    def _evidence(self, energy: np.ndarray, match: np.ndarray, expected: np.ndarray) -> float:
        residual = np.maximum(energy - 2 * _CREDIBLE_GAINS * match + _CREDIBLE_GAINS**2 * expected, 0)
        return float(
            0.5 * ((self._sizes * self._echoes) @ np.log((np.maximum(energy, 0) + 1e-9) / (residual + 1e-9))).max()
        )

    def twin_evidence(self, pattern: np.ndarray, position: np.ndarray) -> float:
        """What a source at this place's mirror image could reach.

        In a box-shaped room, a place mirrored about the microphone has half of its echo paths in common with the
        original, and their ripples correlate by 0.25 to 0.5. A source beside another as loud keeps little more. The
        depth of the ripple tells the two apart: the second source fills its dips, and the mirror image does not.
        """
        depths = (
            self._per_cell(np.square(pattern[None]))[:, 0] / np.maximum(self._sizes, 1) - self._scatter
        ) / self._anywhere
        counted = self._echoes & (self._sizes > 0)
        lone_noise = counted.any() and abs(np.median(depths[counted]) - 1) < 0.25
        # In a dead room the few echoes that count are the first ones, of which the mirror image shares more than half.
        deadness = np.interp(self._field.late_variance, [0.05, 0.5], [1.35, 1])
        return self.expected_evidence(position, float(deadness) * (0.62 if lone_noise else 0.42))

    def expected_evidence(self, position: np.ndarray, likeness: float = 1.0) -> float:
        """What steady noise would reach on average, from a place whose echoes correlate so much with this one's."""
        left = self._weights(position[None])[1][:, 0]
        explained = np.maximum(self._anywhere - left, 0) / (self._anywhere + self._scatter)
        return float(-0.5 * (self._sizes * np.log1p(-(likeness**2) * explained))[self._echoes].sum())

    def misfit(self, pattern: np.ndarray, position: np.ndarray) -> float:
        """The worst cell's residual, over the one that steady noise from this position would leave."""
        energy, match, expected, unexplained = self._products(pattern, position[None])
        ratios = (energy - 2 * match + expected) / (np.maximum(self._sizes, 1)[:, None] * (unexplained + self._scatter))
        return float(ratios.max())

    def _per_cell(self, values: np.ndarray) -> np.ndarray:
        """From (rows, coefficients) to sums (cells, rows)."""
        return self._field.layout.per_cell(values).T[self._field.telling]

    def _kernel(self, points: np.ndarray) -> np.ndarray:
        apart = distances(points, self._points).astype(self._precision) / self._length
        return local_correlation(apart) + self._constant if self._field.dry else correlation(apart)

    def _weights(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each neighbour's weight (cells, positions, neighbours), and the variance left (cells, positions)."""
        shared = self._kernel(self._field.region.points(positions))
        weights = shared @ self._inverse
        left = np.maximum(1 + self._constant - np.einsum("cpk,cpk->cp", weights, shared), 0)
        return weights, self._variance[:, None] * (left + self._nugget[:, None])

    def _products(self, pattern: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, ...]:
        """‖q‖², q·μ, ‖μ‖² and the predictive variance, by cell and position, for the pattern q and prediction μ."""
        weights, unexplained = self._weights(positions)
        match = (weights @ self._per_cell(self._patterns * pattern)[..., None])[..., 0]
        expected = np.einsum("cpk,cpk->cp", weights @ self._gram, weights)
        return self._per_cell(np.square(pattern[None], dtype=float)), match, expected, unexplained

    def _ratio(
        self, energy: np.ndarray, match: np.ndarray, expected: np.ndarray, unexplained: np.ndarray
    ) -> np.ndarray:
        """Student's t for each cell, whose noise is unknown, with the gains at their most probable values."""
        sizes, scatter = self._sizes[:, None], self._scatter
        residual = np.maximum(energy - 2 * match + expected, 0)
        surprise: np.ndarray | float = 0.0
        if not self._field.dry:  # Without ripple, a gain would only trade against position.
            noise = residual / np.maximum(sizes, 1) + 1e-12
            trust, stiffness = 1 / (noise + _CELL_GAIN_SPREAD**2 * expected), noise / _CELL_GAIN_SPREAD**2
            pull = _COMMON_GAIN_SPREAD**-2
            common = np.clip(((trust * match).sum(0) + pull) / ((trust * expected).sum(0) + pull), 0, 2)
            gain = np.clip((match + stiffness * common) / (expected + stiffness), 0, 2)
            residual = np.maximum(energy - 2 * gain * match + gain**2 * expected, 0) + stiffness * (gain - common) ** 2
            surprise = 0.5 * pull * (common - 1) ** 2

        def student(residual: np.ndarray, variance: np.ndarray) -> np.ndarray:
            prior = _PRIOR_WEIGHT * (variance + scatter)
            return 0.5 * (_PRIOR_WEIGHT * np.log(prior) - (sizes + _PRIOR_WEIGHT) * np.log(prior + residual)).sum(0)

        return student(residual, unexplained) - student(energy, self._anywhere[:, None]) - surprise
