"""One Gaussian process over position for each cell, with its length and noise by marginal likelihood."""

from dataclasses import dataclass

import numpy as np

from solomic.method.field.pattern import Layout
from solomic.region import Region

_FITTED_POSITIONS = 160
_NUGGETS = np.geomspace(1e-4, 30, 16)
# Cells of a room may stray this far, in log length, from the rule that length goes with wavelength.
_LENGTH_SPREAD = 0.3
KERNEL = "m32"


@dataclass(frozen=True, eq=False)
class Process:
    """For each cell, the covariance of a coefficient is variance · (correlation(distance / length) + nugget)."""

    length: np.ndarray
    nugget: np.ndarray
    variance: np.ndarray

    @property
    def total_variance(self) -> np.ndarray:
        return self.variance * (1 + self.nugget)


def correlation(distance: np.ndarray) -> np.ndarray:
    """Matérn 3/2, of a distance in lengths."""
    if KERNEL == "m32":
        scaled = 3**0.5 * distance
        return (1 + scaled) * np.exp(-scaled)
    if KERNEL == "m52":
        scaled = 5**0.5 * distance
        return (1 + scaled + scaled * scaled / 3) * np.exp(-scaled)
    if KERNEL == "rbf":
        return np.exp(-0.5 * distance * distance)
    if KERNEL == "rq":
        return 1 / (1 + distance * distance)
    if KERNEL == "rq2":
        return 1 / np.square(1 + 0.5 * distance * distance)


def distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(a[:, None] - b).sum(-1))


def fit_process(region: Region, layout: Layout, patterns: np.ndarray) -> Process:
    """`patterns` has a row for each of the region's positions, with the mean over all of them removed."""
    chosen = _clusters(region)
    points = region.points(region.positions[chosen])
    apart = distances(points, points)
    step = np.median(np.sort(apart)[:, 1])
    extent = np.linalg.norm(np.ptp(region.points(region.positions), axis=0))
    lengths = np.exp(np.arange(np.log(step / 40), np.log(3 * extent), 0.2))
    likelihood, variance = np.moveaxis(
        [_marginal(layout, patterns[chosen], apart / length) for length in lengths], 1, 0
    )
    # Where neighbours share nothing, noise and detail look alike. Takes are long, so it is detail.
    likelihood -= 0.5 * np.log(_NUGGETS)[:, None]
    best = likelihood.max(1)
    if region.space.is_room:
        best = best + _wavelength_prior(layout, lengths, best)
    length, cells = best.argmax(0), np.arange(len(layout.starts))
    nugget = likelihood[length, :, cells].argmax(1)
    return Process(lengths[length], _NUGGETS[nugget], variance[length, nugget, cells])


def _clusters(region: Region) -> np.ndarray:
    """Of a large calibration, a few patches: neighbours tell a length, far pairs little."""
    if len(region.positions) <= _FITTED_POSITIONS:
        return np.arange(len(region.positions))
    centres = np.random.default_rng(0).choice(region.positions, 4, replace=False)
    return np.unique([region.nearest(centre, _FITTED_POSITIONS // 4) for centre in centres])


def _marginal(layout: Layout, patterns: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """The restricted log likelihood and the best variance, each (nuggets, cells); the mean is unknown."""
    centring = np.eye(len(apart)) - 1 / len(apart)
    values, vectors = np.linalg.eigh(centring @ correlation(apart) @ centring - 1 / len(apart))
    values, vectors = values[1:], vectors[:, 1:]  # The constant was given the eigenvalue -1.
    energy = layout.per_cell(np.square(vectors.T.astype(np.float32) @ patterns))
    spectrum = np.maximum(values, 0) + _NUGGETS[:, None]
    variance = (1 / spectrum) @ energy / (len(values) * layout.sizes) + 1e-12
    likelihood = -0.5 * layout.sizes * (len(values) * np.log(variance) + np.log(spectrum).sum(1)[:, None])
    return np.array([likelihood, variance])


def _wavelength_prior(layout: Layout, lengths: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    """A log prior (lengths, cells) that ties lengths to the wavelength, by a factor fitted to all bands.

    It gives a length to the high bands, in which the calibration is too coarse to show one.
    """
    banded = layout.hertz > 0
    factors = np.log(lengths[:, None] * layout.hertz[banded])
    candidates = np.arange(factors.min(), factors.max(), 0.1)
    prior = np.zeros_like(likelihood)
    for late in (False, True):
        group = (layout.delay[banded] >= LATE) == late
        misfit = -0.5 * np.square((factors[:, group] - candidates[:, None, None]) / _LENGTH_SPREAD)
        # Tempered by the cell's size, so that one wide band that breaks the rule cannot set it.
        scores = (likelihood - likelihood.max(0))[:, banded][:, group]
        fit = np.maximum((scores + misfit).max(1), -CAP).sum(1)
        chosen = np.flatnonzero(fit >= fit.max() - 0.5)[-1]
        prior[:, np.flatnonzero(banded)[group]] = misfit[chosen]
    return prior


LATE = 0.003
CAP = 30
