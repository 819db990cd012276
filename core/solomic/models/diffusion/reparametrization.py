"""The 2012 paper's Algorithm 1, run from start to end on plain feature vectors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from solomic.models.diffusion.algorithm import interpolate, validation_error
from solomic.models.diffusion.clouds import Clouds
from solomic.models.diffusion.embedding import Eigenbasis, Embedder, cosines, guide_from
from solomic.models.diffusion.interpolation import neighbour_weights, usual_neighbours
from solomic.models.diffusion.kernel import DiffusionKernel
from solomic.models.diffusion.tuning import best_epsilon, candidate_epsilons
from solomic.models.settings import Settings
from solomic.numerics import rms


@dataclass(frozen=True, eq=False)
class Reparametrization:
    """A diffusion map of m feature vectors, which embeds new ones and estimates their parameters."""

    embedder: Embedder
    labels: np.ndarray | None  # (m, parameters)
    groups: np.ndarray  # (m,): equal for the points of one label, which are held out together
    settings: Settings

    @classmethod
    def fit(
        cls,
        features: np.ndarray,
        labels: np.ndarray | None,
        clouds: np.ndarray | None,
        dimensions: int,
        settings: Settings,
    ) -> "Reparametrization":
        """Train on (m, D) features, with their (m, parameters) labels and (m, repeats, D) clouds if there are any."""
        count = len(features)
        if clouds is None:
            metric = Clouds.euclidean(features)
        else:  # Step 3.
            owners = np.repeat(np.arange(count), clouds.shape[1])
            metric = Clouds.fit(features, clouds.reshape(len(owners), -1), owners, settings)
        groups = np.arange(count)
        if labels is not None and np.ptp(labels, axis=0).any():
            groups = np.unique(labels, axis=0, return_inverse=True)[1].ravel()
        kernel = DiffusionKernel.fit(metric, features, groups, settings)  # Step 4, but for ε.
        guide = guide_from(features - features.mean(0) if labels is None else cosines(labels), dimensions)
        return cls(Embedder.of(kernel, guide, settings), labels, groups, settings)

    def at(self, epsilon: float) -> "Reparametrization":
        """Return the same map with another ε."""
        return replace(self, settings=replace(self.settings, epsilon=epsilon))

    @cached_property
    def basis(self) -> Eigenbasis:
        """The eigenvectors (steps 5 and 6) at the given ε, or else at the one with the least error (step 8)."""
        if self.settings.epsilon:
            return self.embedder.at(self.settings.epsilon)
        errors = self.validation_errors if self.labels is None else self.held_out_errors
        return self.embedder.at(best_epsilon(self.epsilons, errors, self.settings.features))

    @property
    def eigenvectors(self) -> np.ndarray:
        """The training points' own (m, dimensions) coordinates Φ (step 6). `embed` gives them a smoother Ψ."""
        basis = self.basis
        return (basis.vectors * np.sqrt(basis.eigenvalues[1:]))[:, list(basis.used)]

    def embed(self, features: np.ndarray) -> np.ndarray:
        """Return the (n, dimensions) coordinates Ψ of new feature vectors (testing, steps 1 to 3)."""
        return self.basis.extend(self.embedder.kernel.distances(features))[:, list(self.basis.used)]

    def estimate(self, features: np.ndarray) -> np.ndarray:
        """Return the (n, parameters) estimates for new feature vectors (testing, step 4)."""
        assert self.labels is not None
        return interpolate(self.labels, *self._neighbours(self.embed(features), self.basis))

    @property
    def epsilons(self) -> np.ndarray:
        """The values of ε that tuning tries."""
        return candidate_epsilons(len(self.groups))

    @property
    def held_out_errors(self) -> np.ndarray:
        """The RMS error of the held-out labels at each of the `epsilons` (2011 eq. 15)."""
        labels = self.labels
        assert labels is not None
        return np.array(
            [
                rms(np.linalg.norm(interpolate(labels, *found) - labels, axis=1)) if found else np.nan
                for found in self._held_out_neighbours
            ]
        )

    @property
    def validation_errors(self) -> np.ndarray:
        """The error that needs no labels at each of the `epsilons` (step 7)."""
        features = self.embedder.kernel.sites
        return np.array(
            [validation_error(features, features, *found) if found else np.nan for found in self._held_out_neighbours]
        )

    @cached_property
    def _held_out_neighbours(self) -> list[tuple[np.ndarray, np.ndarray] | None]:
        """At each ε, every point's neighbours and weights if its own group is left out; None if the graph is apart."""
        own = self.groups[:, None] == self.groups
        distances = np.where(own, np.inf, self.embedder.kernel.site_distances)
        return [
            self._neighbours(basis.extend(distances)[:, list(basis.used)], basis, own) if basis.connected else None
            for basis in map(self.embedder.at, self.epsilons.tolist())
        ]

    def _neighbours(
        self, coordinates: np.ndarray, basis: Eigenbasis, barred: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        count = self.settings.neighbours or usual_neighbours(len(basis.used))
        linear = self.settings.interpolation == "linear"
        return neighbour_weights(coordinates, basis.sites[:, list(basis.used)], count, linear, barred)
