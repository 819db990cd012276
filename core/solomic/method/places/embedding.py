"""A diffusion map of the pieces, to look at. It is computed without their names, and the answers do not use it."""

from dataclasses import dataclass

import numpy as np

from solomic.method.diffusion.embedding import decompose
from solomic.method.places.constants import EMPIRICAL
from solomic.method.places.signatures import Signatures

# Cost: the eigenproblem takes a tenth of a second.
_MOST_PIECES = 600


@dataclass(frozen=True, eq=False)
class PlaceEmbedding:
    pieces: np.ndarray  # the embedded ones, as indexes into the signatures' pieces
    epsilon: float
    eigenvalues: np.ndarray  # from the trivial λ₀ = 1
    coordinates: np.ndarray  # (embedded pieces, coordinates): ψ₁, ψ₂, …

    @classmethod
    def fit(cls, signatures: Signatures, epsilon: float | None) -> "PlaceEmbedding":
        """The distance is one less the correlation in the bands that survive a moving head."""
        count = len(signatures.pieces)
        chosen = np.linspace(0, count - 1, min(count, _MOST_PIECES)).round().astype(int)
        points = features(signatures)[chosen].astype(float)
        correlations = points @ points.T
        # A piece is no nearer to itself than to its best match, or each would be a cluster of its own.
        np.fill_diagonal(correlations, -1)
        np.fill_diagonal(correlations, correlations.max(1))
        if epsilon is None:  # Between unrelated pieces, the affinity is then a fiftieth of that between neighbours.
            epsilon = max(float(np.median(np.diag(correlations)) - np.median(correlations)), 0.01) / 4
        eigenvalues, vectors = decompose(np.exp(np.maximum((correlations - correlations.max()) / epsilon, -100)))
        return cls(chosen, epsilon, eigenvalues, vectors * np.sqrt(eigenvalues[1:]) * np.where(vectors[0] < 0, 1, -1))


def features(signatures: Signatures) -> np.ndarray:
    """(pieces, coefficients), of unit length, with each band weighted by what a head's usual offset leaves of it."""
    weights = np.sqrt(signatures.kept(EMPIRICAL.offsets_m[-1:])[0]).astype(np.float32)
    points = signatures.pieces * signatures.blocks.per_coefficient(weights)
    return points / (np.linalg.norm(points, axis=1, keepdims=True) + np.float32(1e-12))
