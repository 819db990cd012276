"""The papers' algorithm on arrays: one function for each formula, in the order of the 2012 paper's Algorithm 1.

Equation numbers are those of Talmon, Kushnir, Coifman, Cohen and Gannot 2012, unless they say 2011. In the shapes, m
counts the references (the training points), n the queries (any points), D the features, and r a cloud's directions.
`reparametrization.py` runs these steps in turn on plain arrays, and `diffusion_map.py` on a project's takes.
"""

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start

from solomic.models.settings import COORDINATES
from solomic.numerics import squared_distances

# Directions of a cloud below this share of its largest variance are rounding errors.
NEGLIGIBLE_VARIANCE = 1e-9
SMALLEST_EIGENVALUE = 1e-12
# Smaller affinities change nothing, and their products would be slow subnormal numbers.
_LARGEST_EXPONENT = 100.0
_VALUES_PER_BATCH = 4_000_000
_TINY = 1e-30


# Training, steps 1 and 2: a feature vector for each recording.


def covariance_lags(density: np.ndarray, bin_hz: float, lags: int) -> np.ndarray:
    """Return a signal's covariance c(τ) = E[y(t) y(t + τ)] for τ = 0 … lags (eq. 2), from its spectrum (eq. 24).

    Takes a two-sided power density (..., bins) that starts at 0 Hz, and returns (..., 1 + lags). The lags are those of
    a signal sampled at twice the last bin's frequency, so cutting the spectrum short lowers the sample rate.
    """
    covariance = scipy.fft.irfft(density, norm="forward")
    return bin_hz * covariance.take(np.arange(1 + lags), axis=-1, mode="wrap")


# Step 3: each reference's local covariance, from its cloud of slightly perturbed repeats.


def local_covariances(points: np.ndarray, owners: np.ndarray, references: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each cloud's covariance Σⱼ = 1/L Σᵢ (cᵢ − μⱼ)(cᵢ − μⱼ)ᵀ (eq. 6) as its principal axes and variances.

    Takes all clouds' points (points, D) and the reference of each. Returns orthonormal axes (m, r, D) and variances
    (m, r), largest first. A direction that a cloud does not reach has a variance of 0, and an axis of zeros.
    """
    counts = np.bincount(owners, minlength=references)
    present = np.arange(counts.max()) < counts[:, None]
    padded = np.zeros((*present.shape, points.shape[1]))
    padded[present] = points[np.argsort(owners, kind="stable")]
    sizes = counts[:, None, None]
    deviations = (padded - padded.sum(1, keepdims=True) / sizes) * present[..., None] / np.sqrt(sizes)
    if deviations.shape[1] > deviations.shape[2]:  # The same covariance from fewer rows.
        deviations = np.asarray(np.linalg.qr(deviations, mode="r"))
    variances, mixtures = (ascending[..., ::-1] for ascending in np.linalg.eigh(deviations @ deviations.mT))
    variances = np.where(variances > NEGLIGIBLE_VARIANCE * variances[:, :1], variances, 0)
    return mixtures.mT @ deviations * np.sqrt(_reciprocal(variances))[..., None], variances


def precision_factors(axes: np.ndarray, variances: np.ndarray, floor: float | None) -> np.ndarray:
    """Return the factors F (m, r, D) that invert each covariance.

    Without a floor, FᵀF is the pseudo-inverse Σ⁺ of the papers (below eq. 7). With one, I / floor − FᵀF is the
    regularised inverse (Σ + floor · I)⁻¹, by the Woodbury identity.
    """
    gains = _reciprocal(variances) if floor is None else 1 / floor - 1 / (variances + floor)
    return axes * np.sqrt(gains)[..., None]


def mahalanobis(queries: np.ndarray, references: np.ndarray, factors: np.ndarray, floor: float | None) -> np.ndarray:
    """Return the squared distances (cₖ − c̄ⱼ)ᵀ Σⱼ⁻¹ (cₖ − c̄ⱼ), each under its reference's covariance (eqs. 5 and 8).

    Takes (n, D), (m, D) and the `precision_factors`, and returns (n, m).
    """
    stacked, origins = factors.reshape(-1, factors.shape[-1]), np.einsum("jrd,jd->jr", factors, references)
    batches = []
    for batch in np.array_split(queries.astype(float), 1 + len(queries) * len(stacked) // _VALUES_PER_BATCH):
        along = (batch @ stacked.T).reshape(len(batch), *origins.shape)
        along -= origins
        inside = np.einsum("kjr,kjr->kj", along, along)
        batches.append(inside if floor is None else squared_distances(batch, references) / floor - inside)
    return np.maximum(np.concatenate(batches), 0)


# Step 4: the kernel W between the references.


def affinity(distances: np.ndarray, epsilon: float) -> np.ndarray:
    """Return the Gaussian affinities A[k, j] = exp(−(cₖ − c̄ⱼ)ᵀ Σⱼ⁻¹ (cₖ − c̄ⱼ) / ε): eq. 8, in 2011 too.

    Takes the `mahalanobis` distances (n, m), and returns (n, m). Each row is scaled to a largest value of 1, so that a
    query far from all references does not vanish.
    """
    exponents = (distances.min(1, keepdims=True) - distances) / epsilon
    return np.exp(np.maximum(exponents, -_LARGEST_EXPONENT, out=exponents), out=exponents)


def product_kernel(affinities: np.ndarray) -> np.ndarray:
    """Return AᵀA (m, m), in which two references are alike if the same queries are near both (eq. 9)."""
    return affinities.T @ affinities


def direct_kernel(distances: np.ndarray, log_determinants: np.ndarray, epsilon: float | np.ndarray) -> np.ndarray:
    """Return exp(−(c̄ₖ − c̄ⱼ)ᵀ (Σₖ + Σⱼ)⁻¹ (c̄ₖ − c̄ⱼ) / ε) / √det(Σₖ + Σⱼ), up to a factor (eq. 10, 2011 eq. 5).

    It is what the `product_kernel` tends to with ever more queries. Takes the exponent's numerator and the log of the
    determinant, both (m, m).
    """
    exponents = distances / epsilon + (log_determinants - log_determinants.min()) / 2
    return np.exp(-np.minimum(exponents, _LARGEST_EXPONENT))


def normalised(kernel: np.ndarray) -> np.ndarray:
    """Return W = S^(−1/2) K S^(−1/2), where S holds the kernel's row sums (eq. 9). Its largest eigenvalue is 1."""
    roots = np.sqrt(kernel.sum(1))
    return kernel / roots / roots[:, None]


# Steps 5 and 6: W's eigenvectors are the references' new coordinates.


def decompose(kernel: np.ndarray, count: int = COORDINATES) -> tuple[np.ndarray, np.ndarray]:
    """Return the leading eigenvalues of the normalised kernel, and its eigenvectors ready to `extend` (eq. 12).

    The eigenvalues (1 + count,) start at the trivial λ₀ = 1. They are W's, as in 2011; 2012 calls their roots λ.
    The vectors (m, count) are φⱼ / (φ₀ √λⱼ) from j = 1.
    """
    trivial = np.sqrt(kernel.sum(1) / kernel.sum())
    # With φ₀ moved out of the way, it cannot mix with the φ₁ of a graph that is nearly disconnected.
    values, vectors = np.linalg.eigh(normalised(kernel) - 2 * np.outer(trivial, trivial))
    values = np.clip(values[:0:-1][:count], SMALLEST_EIGENVALUE, 1)
    return np.append(1.0, values), vectors[:, :0:-1][:, :count] / trivial[:, None] / np.sqrt(values)


# Steps 7 and 8: ε is the one with the least error. With labels, that is the RMS error of `interpolate` (2011 eq. 15).


def validation_error(features: np.ndarray, references: np.ndarray, near: np.ndarray, weights: np.ndarray) -> float:
    """Return how badly the queries' neighbours in the embedding restore their features (eqs. 17 and 19).

    Takes (n, D), (m, D), and each query's neighbours with their weights, both (n, k). The RMS error is divided by the
    references' spread, so that different features can be compared.
    """
    misses = features - interpolate(references, near, weights)
    return float(np.sqrt(np.square(misses).mean(0).sum() / max(references.var(0).sum(), _TINY)))


# Testing, steps 1 to 3: a query's `affinity` to the references places it in the embedding.


def extend(affinities: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Return the extended eigenvectors ψⱼ = Ã φⱼ / √λⱼ, divided by ψ₀ (eqs. 13 and 14, 2011 eq. 9).

    Takes (n, m) and the vectors of `decompose`, and returns (n, count). Without the division, queries far from all
    references would fall to the origin.
    """
    return affinities @ vectors / affinities.sum(1, keepdims=True)


# Testing, step 4: its labelled neighbours in the embedding give its position.


def nearest_neighbours(
    queries: np.ndarray, anchors: np.ndarray, count: int, barred: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the indexes of each query's nearest anchors in the embedding, and their squared distances, both (n, k).

    `barred` (n, anchors) marks those that a query may not use, which is how its own position is held out.
    """
    distances = squared_distances(queries, anchors)
    if barred is not None:
        distances[barred] = np.inf
    count = max(1, min(count, len(anchors) - (0 if barred is None else int(barred.sum(1).max()))))
    near = np.argpartition(distances, count - 1, axis=1)[:, :count]
    return near, np.take_along_axis(distances, near, axis=1)


def gaussian_weights(distances: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Return the weights γⱼ ∝ exp(−‖Ψ(c) − Ψ(c̄ⱼ)‖² / σ), which sum to 1 (above eq. 15, 2011 eq. 11).

    Takes squared distances (n, k) and σ (n, 1). The papers' σ is the least distance. Its square is used here, which
    frees the weights from the embedding's scale.
    """
    weights = np.exp(-distances / (scale + _TINY))
    return weights / weights.sum(1, keepdims=True)


def interpolate(values: np.ndarray, near: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return Σⱼ γⱼ θ̄ⱼ over each query's neighbours (eqs. 15 and 17, 2011 eq. 12). Takes (m, d), and returns (n, d)."""
    return np.einsum("qk,qkd->qd", weights, values[near])


def straightened(coordinates: np.ndarray, trained: np.ndarray | None = None) -> np.ndarray:
    """Undo the eigenvectors' cosine distortion, so that each column runs evenly from 0 to 1 (2011 eq. 14).

    The ends are those of the `trained` coordinates, or else of these.
    """
    ends = coordinates if trained is None else trained
    low, span = ends.min(0), np.ptp(ends, axis=0)
    return np.arccos(np.clip(1 - 2 * (coordinates - low) / np.where(span > 0, span, 1), -1, 1)) / np.pi


def _reciprocal(values: np.ndarray) -> np.ndarray:
    return np.divide(1, values, out=np.zeros_like(values), where=values > 0)
