"""The field: the calibrated cepstra of some sub-bands, and their prediction at any position by Gaussian processes."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from solomic.data.region import Region
from solomic.features.cepstrum import Subbands
from solomic.features.query import Query
from solomic.models.gp import matern, ripple_correlation
from solomic.models.positions.terms.lengths import Lengths
from solomic.numerics import distances

# A local process has a mean of its own, which a constant in its kernel leaves free.
_FREE_MEAN = 100.0


class Products(NamedTuple):
    """All that a likelihood needs of a query's features q and the prediction μ, each as (sub-bands, positions)."""

    match: np.ndarray  # q·μ
    predicted: np.ndarray  # ‖μ‖²
    variance: np.ndarray  # of one coefficient around μ


@dataclass(frozen=True, eq=False)
class Field:
    """The features of some sub-bands at the calibrated positions, with the kernel's parameters for each."""

    region: Region
    subbands: Subbands
    mean: np.ndarray  # (coefficients,): what all positions share, the loudspeaker and the microphone included
    features: np.ndarray  # (positions, coefficients), without that mean
    lengths: Lengths
    neighbours: int

    @cached_property
    def energies(self) -> np.ndarray:
        """The squared norm of each sub-band, as (positions, sub-bands)."""
        return self.subbands.per_subband(np.square(self.features))

    @cached_property
    def variance(self) -> np.ndarray:
        """For each sub-band, the variance of a coefficient at no position in particular."""
        return self.energies.sum(0) / ((len(self.energies) - 1) * self.subbands.sizes) + 1e-12

    def sizes(self, query: Query) -> np.ndarray:
        """How many coefficients of each sub-band the query has."""
        return query.keep(
            (self, "sizes"), lambda: self.subbands.per_subband(query.available[self.subbands.columns] * 1.0)
        )

    def near(self, query: Query, positions: np.ndarray) -> "LocalGP":
        """The predictor for some positions that lie close together."""
        middle = positions.mean(0)
        centre = query.keep((self.region.space, middle.tobytes()), lambda: int(self.region.nearest(middle, 1)[0]))
        return query.keep(
            (self, centre), lambda: self._local(centre, query.held_out, query.available[self.subbands.columns])
        )

    def _local(self, centre: int, held_out: tuple[int, ...], observed: np.ndarray) -> "LocalGP":
        return self._predictors(centre, held_out, observed.tobytes())

    @cached_property
    def _predictors(self):  # type: ignore[no-untyped-def]
        """Listening asks for the same few again and again."""
        return lru_cache(16)(
            lambda centre, held_out, observed: LocalGP(self, centre, held_out, np.frombuffer(observed, bool))
        )


class LocalGP:
    """A Gaussian process on the calibrated positions around one of them. Farther ones would add only cost."""

    def __init__(self, field: Field, centre: int, held_out: tuple[int, ...], observed: np.ndarray) -> None:
        region, lengths = field.region, field.lengths
        self._region, self._subbands, self._local = region, field.subbands, lengths.local
        row = distances(region.own_points[centre, None], lengths.anchors).argmin()
        # Single precision is twice as fast, and enough unless a constant makes the kernel nearly singular.
        self._precision: type[np.floating] = np.float64 if lengths.local else np.float32
        distinct, self._length_of = np.unique(lengths.length[row], return_inverse=True)
        self._length = distinct[:, None, None].astype(self._precision)
        self._nugget = np.maximum(lengths.nugget[row], 0 if lengths.local else 1e-3)
        self._variance = lengths.variance[row]

        near = region.nearest(region.positions[centre], field.neighbours + len(held_out))
        near = near[~np.isin(near, held_out)][: field.neighbours]
        self._points = region.own_points[near]
        self._features = (field.features[near] * observed).astype(self._precision)
        diagonal = self._nugget[:, None, None] * np.eye(len(near))
        self._k_inv = np.linalg.inv(self._kernel(self._points) + diagonal).astype(self._precision)
        self._gram = np.array([part @ part.T for part in (self._features[:, span] for span in field.subbands.spans)])
        self.energy = np.einsum("bkk->b", self._gram) / len(near)  # of each sub-band, around here
        self._latest: tuple[bytes, np.ndarray, np.ndarray, np.ndarray] | None = None

    def products(self, features: np.ndarray, positions: np.ndarray) -> Products:
        """Compare a query's features with the prediction at each of these positions."""
        latest = self._latest
        if latest is None or latest[0] != positions.tobytes():
            self._latest = latest = (positions.tobytes(), *self._predict(positions))
        _, weights, predicted, variance = latest
        match = weights @ self._subbands.per_subband(self._features * features).T[..., None]
        return Products(match[..., 0], predicted, variance)

    def _predict(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each neighbour's weight (sub-bands, positions, neighbours), and the products that need no query."""
        k_star = self._kernel(self._region.points(positions))
        weights = k_star @ self._k_inv  # Rasmussen and Williams, eq. 2.25
        left = np.maximum(1 + _FREE_MEAN * self._local - np.einsum("bpk,bpk->bp", weights, k_star), 0)
        variance = self._variance[:, None] * (left + self._nugget[:, None])
        return weights, np.einsum("bpk,bpk->bp", weights @ self._gram, weights), variance.astype(self._precision)

    def _kernel(self, points: np.ndarray) -> np.ndarray:
        apart = distances(points, self._points).astype(self._precision) / self._length
        return (matern(apart) + _FREE_MEAN if self._local else ripple_correlation(apart))[self._length_of]
