"""One Gaussian process over position for each cell, with its length and noise by marginal likelihood."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solomic.method.field.pattern import ECHO_DELAY_S, Layout
from solomic.region import Region

_FITTED_POSITIONS = 160
_MOST_ANCHORS = 100
_NUGGETS = np.geomspace(1e-5, 30, 19)
# Cells of a room may stray this far, in log length, from the rule that length goes with wavelength.
_LENGTH_SPREAD = 0.2
# In nats, so that one wide band that breaks the rule cannot set it.
_LARGEST_OBJECTION = 30


@dataclass(frozen=True, eq=False)
class Process:
    """For each cell, the covariance of a coefficient is variance · (correlation(distance / length) + nugget)."""

    length: np.ndarray
    nugget: np.ndarray
    variance: np.ndarray

    @property
    def total_variance(self) -> np.ndarray:
        return self.variance * (1 + self.nugget)


@dataclass(frozen=True, eq=False)
class LocalProcesses:
    """The members of a `Process` for each of some anchor points."""

    anchors: np.ndarray
    length: np.ndarray
    nugget: np.ndarray
    variance: np.ndarray

    def at(self, point: np.ndarray) -> Process:
        row = distances(point[None], self.anchors).argmin()
        return Process(self.length[row], self.nugget[row], self.variance[row])


def correlation(distance: np.ndarray) -> np.ndarray:
    """Of a distance in lengths: a Gaussian, like a diffuse field's main lobe, with a tail for slow echoes."""
    half_square = np.square(distance) / 2
    # The cap keeps the exponential out of the denormal numbers, which are very slow.
    return 0.7 * np.exp(-np.minimum(half_square, 30)) + 0.3 / (1 + half_square)


def local_correlation(distance: np.ndarray) -> np.ndarray:
    """Matérn 5/2. It is rougher than `correlation`, as is a spectrum whose notches slide along."""
    scaled = np.minimum(5**0.5 * distance, 30)
    return (1 + scaled * (1 + scaled / 3)) * np.exp(-scaled)


def distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(a[:, None] - b).sum(-1))


def fit_process(region: Region, layout: Layout, patterns: np.ndarray, noise: float) -> Process:
    """One process for the whole region. `patterns` has a row for each of its positions."""
    chosen = _clusters(region)
    extent = np.linalg.norm(np.ptp(region.own_points, axis=0))
    lengths = np.exp(np.arange(np.log(region.step / 40), np.log(3 * extent), 0.2))
    likelihood, variance = _table(region, layout, patterns, noise, chosen, lengths, correlation)
    if region.space.is_room:
        likelihood += _wavelength_prior(layout, lengths, likelihood.max(1))[:, None]
    return Process(*_best(lengths, likelihood, variance))


def fit_local_processes(
    region: Region, layout: Layout, patterns: np.ndarray, noise: float, neighbours: int
) -> LocalProcesses:
    """A process for each neighbourhood. Behind a head the spectrum changes ten times faster than before it."""
    points = region.own_points
    anchors, apart = [0], distances(points[:1], points)[0]
    while len(anchors) < _MOST_ANCHORS and apart.max() > 1.5 * region.step:
        anchors.append(int(apart.argmax()))
        apart = np.minimum(apart, distances(points[anchors[-1:]], points)[0])
    lengths = region.step * np.geomspace(1.5, 40, 9)
    groups = (region.nearest(region.positions[anchor], neighbours) for anchor in anchors)
    fitted = [
        _best(lengths, *_table(region, layout, patterns, noise, group, lengths, local_correlation)) for group in groups
    ]
    return LocalProcesses(points[anchors], *np.stack(fitted, axis=1))


def _table(
    region: Region,
    layout: Layout,
    patterns: np.ndarray,
    noise: float,
    chosen: np.ndarray,
    lengths: np.ndarray,
    kernel: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """The log likelihood and the best variance, each (lengths, nuggets, cells)."""
    points, rows = region.points(region.positions[chosen]), patterns[chosen] - patterns[chosen].mean(0)
    apart = distances(points, points)
    table = np.stack([_marginal(layout, rows, noise, kernel(apart / length)) for length in lengths], 1)
    # Where neighbours share nothing, noise and detail look alike. Beyond the takes' scatter, it is detail.
    table[0] -= 0.5 * np.log(_NUGGETS)[:, None]
    return table


def _best(lengths: np.ndarray, likelihood: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, ...]:
    cells = np.arange(likelihood.shape[2])
    length, nugget = np.unravel_index(likelihood.reshape(-1, len(cells)).argmax(0), likelihood.shape[:2])
    return lengths[length], _NUGGETS[nugget], variance[length, nugget, cells]


def _clusters(region: Region) -> np.ndarray:
    """Of a large calibration, a few patches: neighbours tell a length, far pairs little."""
    if len(region.positions) <= _FITTED_POSITIONS:
        return np.arange(len(region.positions))
    centres = np.random.default_rng(0).choice(region.positions, 4, replace=False)
    return np.unique([region.nearest(centre, _FITTED_POSITIONS // 4) for centre in centres])


def _marginal(layout: Layout, patterns: np.ndarray, noise: float, kernel: np.ndarray) -> np.ndarray:
    """The restricted log likelihood and the best variance, each (nuggets, cells); the mean is unknown."""
    centring = np.eye(len(kernel)) - 1 / len(kernel)
    values, vectors = np.linalg.eigh(centring @ kernel @ centring - 1 / len(kernel))
    values, vectors = values[1:], vectors[:, 1:]  # The constant was given the eigenvalue -1.
    energy = layout.per_cell(np.square(vectors.T.astype(np.float32) @ patterns))
    spectrum = np.maximum(values, 0) + _NUGGETS[:, None]
    best = (1 / spectrum) @ energy / (len(values) * layout.sizes) + 1e-12
    # The nugget holds the takes' own scatter at the least. That is known for the stream that has the source in it.
    variance = np.maximum(best, 0.95 * noise * (layout.stream == 0) / _NUGGETS[:, None])
    likelihood = (
        -0.5 * layout.sizes * (len(values) * (np.log(variance) + best / variance) + np.log(spectrum).sum(1)[:, None])
    )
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
        group = (layout.delay[banded] >= ECHO_DELAY_S) == late
        misfit = -0.5 * np.square((factors[:, group] - candidates[:, None, None]) / _LENGTH_SPREAD)
        scores = (likelihood - likelihood.max(0))[:, banded][:, group]
        fit = np.maximum((scores + misfit).max(1), -_LARGEST_OBJECTION).sum(1)
        chosen = np.flatnonzero(fit >= fit.max() - 0.5)[-1]
        prior[:, np.flatnonzero(banded)[group]] = misfit[chosen]
    return prior
