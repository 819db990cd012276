"""The field near one place, from the calibrated positions around it. Far ones add nothing but cost."""

import numpy as np

from solomic.method.field.field import Field, Question
from solomic.method.field.process import correlation, distances

_NEIGHBOURS = {1: 10, 2: 24, 3: 40}
# A cell's noise is free, but starts from the expected one with the weight of this many coefficients.
_PRIOR_WEIGHT = 4.0
_GAIN_SPREAD = 0.15


class Patch:
    def __init__(self, field: Field, question: Question, centre: np.ndarray, without: np.ndarray) -> None:
        self._field, self._question = field, question
        near = field.region.nearest(centre, _NEIGHBOURS[int(field.region.varying.sum())] + len(without))
        near = near[~np.isin(near, without)]
        self._points = field.points[near]
        self._patterns = field.patterns[near] * question.heard
        covariance = correlation(distances(self._points, self._points) / field.process.length[:, None, None])
        self._inverse = np.linalg.inv(covariance + field.process.nugget[:, None, None] * np.eye(len(near)))
        self._gram = np.array(
            [cell @ cell.T for cell in np.split(self._patterns, field.layout.starts[1:], axis=1)], float
        )

    def _weights(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each neighbour's weight (cells, positions, neighbours), and the variance left (cells, positions)."""
        process = self._field.process
        apart = distances(self._field.region.points(positions), self._points)
        shared = correlation(apart / process.length[:, None, None])
        weights = shared @ self._inverse
        explained = np.einsum("cpk,cpk->cp", weights, shared)
        return weights, process.variance[:, None] * np.maximum(1 + process.nugget[:, None] - explained, 0)

    def scores(self, pattern: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """(cells, positions): the log likelihood ratio of each position against no position in particular."""
        return self._ratio(*self._products(pattern, positions))

    def misfit(self, pattern: np.ndarray, position: np.ndarray) -> np.ndarray:
        """For each cell, its residual over the one that a steady noise source at this position would leave."""
        energy, match, expected, unexplained = self._products(pattern, position[None])
        usual = np.maximum(self._question.sizes, 1) * (unexplained[:, 0] + self._question.scatter)
        return (energy - 2 * match + expected)[:, 0] / usual

    def expected_scores(self, position: np.ndarray) -> np.ndarray:
        """For each cell, the score that a steady noise source at this position would get on average."""
        process, scatter = self._field.process, self._question.scatter
        left = self._weights(position[None])[1][:, 0]
        return 0.5 * self._question.sizes * np.log((process.total_variance + scatter) / (left + scatter))

    def _products(self, pattern: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, ...]:
        layout = self._field.layout
        weights, unexplained = self._weights(positions)
        match = (weights @ layout.per_cell(self._patterns * pattern).T[..., None])[..., 0]
        expected = np.einsum("cpk,cpk->cp", weights @ self._gram, weights)
        return layout.per_cell(np.square(pattern))[:, None], match, expected, unexplained

    def scores_by_pattern(self, patterns: np.ndarray, position: np.ndarray) -> np.ndarray:
        """(cells, patterns): as `scores`, for several patterns at one position."""
        layout = self._field.layout
        weights, unexplained = self._weights(position[None])
        predicted = (layout.per_coefficient(weights[:, 0].T) * self._patterns).sum(0).astype(np.float32)
        energy, match = (layout.per_cell(patterns * other).T for other in (patterns, predicted))
        return self._ratio(energy, match, layout.per_cell(np.square(predicted))[:, None], unexplained)

    def _ratio(
        self, energy: np.ndarray, match: np.ndarray, expected: np.ndarray, unexplained: np.ndarray
    ) -> np.ndarray:
        """From ‖q‖², q·μ, ‖μ‖² and the predictive variance, with Student's t for each cell's unknown noise."""
        process, scatter = self._field.process, self._question.scatter
        sizes = self._question.sizes[:, None]
        noise = np.maximum(energy - 2 * match + expected, 0) / np.maximum(sizes, 1) + 1e-12
        # A second source fills the dips of the spectrum and so weakens the pattern by an unknown gain.
        stiffness = noise / _GAIN_SPREAD**2
        trust = 1 / (noise + _GAIN_SPREAD**2 * expected)
        common = np.clip(((trust * match).sum(0) + GG**-2) / ((trust * expected).sum(0) + GG**-2), 0, GMAX)
        gain = np.clip((match + stiffness * common) / (expected + stiffness), 0, 2)
        residual = np.maximum(energy - 2 * gain * match + gain**2 * expected, 0) + stiffness * (gain - common) ** 2

        def student(residual: np.ndarray, variance: np.ndarray) -> np.ndarray:
            prior = _PRIOR_WEIGHT * variance
            return 0.5 * (_PRIOR_WEIGHT * np.log(prior) - (sizes + _PRIOR_WEIGHT) * np.log(prior + residual))

        anywhere = process.total_variance[:, None] + scatter
        return (
            student(residual, unexplained + scatter)
            - student(energy, anywhere)
            - 0.5 * ((common - 1) / GG) ** 2 / len(sizes)
        )


GMAX = 2.0
GG = 0.3
