"""The kernel's eigenvectors as coordinates: which of them are used, which way they point, and the spectral gap."""

from dataclasses import dataclass

import numpy as np

from solomic.models.diffusion.algorithm import SMALLEST_EIGENVALUE, affinity, decompose, extend
from solomic.models.diffusion.kernel import DiffusionKernel
from solomic.models.settings import Settings
from solomic.numerics import evenly, squared_distances
from solomic.showing import short_repr

_SLOWEST_RATE = 1e-9
# A graph has fallen apart if a walk all but never leaves one component of it (λ₁), or hardly any of many (the last λ).
_APART_FIRST, _APART_LAST = 1e-9, 1e-5
# Ratios of −log λ. On a line they run 1, 4, 9; on a circle 1, 1, 4; on a square 1, 1, 2.
_GAP_RATIO = 1.7
# A rectangle's ratios run lower than a square's. Under this one, no drop stands out from the scatter.
_LEAST_GAP_RATIO = 1.4
# An eigenvector below this eigenvalue is all but gone after one step of the walk, so it is no degree of freedom.
_LEAST_SLOW_EIGENVALUE = 0.1
# An eigenvector is a harmonic if the earlier ones leave less than this share of its variance unexplained.
_NEW_DIRECTION = 0.3


@dataclass(frozen=True, eq=False)
class Embedding:
    """The takes' coordinates at one ε, with the eigenvalues behind them."""

    epsilon: float
    eigenvalues: np.ndarray  # of W, from the trivial λ₀ = 1
    gap: int  # how many eigenvalues after λ₀ come before the spectral gap; 0 if there is none
    coordinates: np.ndarray  # (embedded takes, coordinates): ψ₁, ψ₂, …
    used: tuple[int, ...]  # the columns that the estimate uses
    rmse: float | None = None  # of the diffusion map's estimate at this ε, held out; None without labels

    def __repr__(self) -> str:
        return short_repr(self)

    @property
    def connected(self) -> bool:
        """Whether the graph holds together. If not, the eigenvectors only tell its components apart."""
        return is_connected(self.eigenvalues)

    @property
    def is_blurred(self) -> bool:
        """Whether the kernel joins all points about equally, as it does for unrelated sounds or at a very large ε."""
        return bool(self.eigenvalues[1] < _LEAST_SLOW_EIGENVALUE)


@dataclass(frozen=True, eq=False)
class Eigenbasis:
    """The eigenvectors at one ε, ready to be extended to any recording."""

    epsilon: float
    eigenvalues: np.ndarray
    vectors: np.ndarray  # (references, coordinates): φⱼ / (φ₀ √λⱼ)
    sites: np.ndarray  # (sites, coordinates)
    used: tuple[int, ...]

    @property
    def connected(self) -> bool:
        return is_connected(self.eigenvalues)

    def extend(self, distances: np.ndarray) -> np.ndarray:
        """Return the coordinates of any recordings, from their (rows, references) distances."""
        return extend(affinity(distances, self.epsilon), self.vectors)

    def embedding(self, distances: np.ndarray, rmse: float | None = None) -> Embedding:
        coordinates = self.extend(distances).astype(np.float32)
        return Embedding(self.epsilon, self.eigenvalues, spectral_gap(self.eigenvalues), coordinates, self.used, rmse)


@dataclass(frozen=True, eq=False)
class Embedder:
    """Computes the eigenbasis at any ε, with eigenvectors that are chosen and oriented alike each time."""

    kernel: DiffusionKernel
    guide: np.ndarray  # (sites, needed), each column within ±1: what the leading coordinates should increase with
    fixed: tuple[int, ...] | None  # the columns to use; None for the fewest that span the axes

    @classmethod
    def of(cls, kernel: DiffusionKernel, guide: np.ndarray, settings: Settings) -> "Embedder":
        """Make one that uses the eigenvectors that the settings name, if they name any."""
        named = settings.eigenvectors
        return cls(kernel, guide, tuple(number - 1 for number in named) if named else None)

    def at(self, epsilon: float) -> Eigenbasis:
        """Solve the eigenproblem at one ε (Algorithm 1, steps 4 to 6)."""
        affinities = affinity(self.kernel.site_distances, epsilon)
        eigenvalues, vectors = decompose(self.kernel.matrix(epsilon, affinities))
        sites = extend(affinities, vectors)
        leading = independent(sites, self.guide.shape[1])
        used = tuple(column for column in self.fixed or leading if column < sites.shape[1]) or (0,)
        turn = _orientation(sites, eigenvalues, [column for column in leading if column in used], self.guide)
        return Eigenbasis(epsilon, eigenvalues, vectors @ turn, sites @ turn, used)


def cosines(values: np.ndarray) -> np.ndarray:
    """Return the first eigenvector that each column would have by itself: half a cosine (2011 eq. 14)."""
    low, span = np.nanmin(values, 0), np.nanmax(values, 0) - np.nanmin(values, 0)
    return -np.cos(np.pi * (values - low) / np.where(span > 0, span, 1))


def guide_from(columns: np.ndarray, count: int) -> np.ndarray:
    """Make an `Embedder.guide` of the first `count` columns, scaled to ±1, and zeros if they are too few."""
    leading = columns[:, :count]
    return np.pad(leading / np.maximum(np.abs(leading).max(0), 1e-30), ((0, 0), (0, count - leading.shape[1])))


def embed_unit_vectors(points: np.ndarray, epsilon: float | None) -> Embedding:
    """Embed the features of any segments of sound, whose distance is one less their correlation."""
    if len(points) < 2:
        return Embedding(epsilon or 1.0, np.array([1.0, 0.0]), 0, np.zeros((len(points), 1)), (0,))
    correlations = (points @ points.T).astype(float)
    # A segment is no nearer to itself than to its best match, or each would be a cluster of its own.
    np.fill_diagonal(correlations, -1)
    np.fill_diagonal(correlations, correlations.max(1))
    if epsilon is None:  # Between unrelated segments, the affinity is then a fiftieth of that between neighbours.
        epsilon = max(float(np.median(np.diag(correlations)) - np.median(correlations)), 0.01) / 4
    kernel = np.exp(np.maximum((correlations - correlations.max()) / epsilon, -100))
    eigenvalues, vectors = decompose(kernel)
    coordinates = vectors * np.sqrt(eigenvalues[1:]) * np.where(vectors[0] < 0, 1, -1)
    return Embedding(epsilon, eigenvalues, spectral_gap(eigenvalues), coordinates, (0, 1)[: coordinates.shape[1]])


def _rates(eigenvalues: np.ndarray) -> np.ndarray:
    """Return −log λ from λ₁ on: the Laplacian's eigenvalues, whose ratios do not depend on ε."""
    return np.maximum(-np.log(eigenvalues[1:]), _SLOWEST_RATE)


def is_connected(eigenvalues: np.ndarray) -> bool:
    """Say whether a kernel with these eigenvalues holds together as one graph."""
    return bool(eigenvalues[1] < 1 - _APART_FIRST and eigenvalues[-1] < 1 - _APART_LAST)


def spectral_gap(eigenvalues: np.ndarray) -> int:
    """Count the eigenvalues after λ₀ that precede the first significant drop (2011 §3.5), or else the largest drop.

    That is the number of degrees of freedom. It is 0 where there is no gap: if the graph has fallen apart, if the
    eigenvalues fall evenly, or if they are small before they drop.
    """
    rates = _rates(eigenvalues)
    ratios = np.minimum(rates[1:] / rates[:-1], _GAP_RATIO) * (eigenvalues[1:-1] >= _LEAST_SLOW_EIGENVALUE)
    if not is_connected(eigenvalues) or ratios.max(initial=0) < _LEAST_GAP_RATIO:
        return 0
    return int(ratios.argmax()) + 1


def independent(coordinates: np.ndarray, count: int) -> tuple[int, ...]:
    """Return the first `count` columns that are no function of earlier ones, as a long rectangle's ψ₂ is of ψ₁."""
    sample = coordinates[evenly(len(coordinates), 300)]
    used = [0]
    while len(used) < min(count, sample.shape[1]):
        distances = squared_distances(sample[:, used], sample[:, used]) + np.diag(np.full(len(sample), np.inf))
        near = np.argpartition(distances, min(3, len(sample) - 2), axis=1)[:, : min(4, len(sample) - 1)]
        unexplained = (sample - sample[near].mean(1)).var(0) / np.maximum(sample.var(0), SMALLEST_EIGENVALUE)
        unexplained[used] = -1
        used.append(int(np.minimum(unexplained, _NEW_DIRECTION).argmax()))
    return tuple(sorted(used))


def _orientation(sites: np.ndarray, eigenvalues: np.ndarray, used: list[int], guide: np.ndarray) -> np.ndarray:
    """Return the matrix that settles the signs, and the turn among equal eigenvalues, which a solver leaves to chance.

    They follow the guide, not an earlier embedding, so that each ε has one picture however it was reached.
    """
    centred = sites - sites.mean(0)
    # Lopsided, so that even harmonics correlate with it too.
    lopsided = np.exp(guide @ (4 / np.arange(1, guide.shape[1] + 1) ** 0.5))
    turn = np.diag(np.where(lopsided @ centred < 0, -1.0, 1.0))
    rates = _rates(eigenvalues)[used]
    for group in np.split(used, np.flatnonzero(rates[1:] > _GAP_RATIO * rates[:-1]) + 1):
        if 1 < len(group) <= guide.shape[1]:
            overlap = centred[:, group].T @ guide
            left, _, right = np.linalg.svd(overlap[:, np.sort(np.argsort(np.square(overlap).sum(0))[-len(group) :])])
            turn[np.ix_(group, group)] = left @ right
    return turn
