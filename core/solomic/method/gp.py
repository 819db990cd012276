"""One Gaussian process over position for each block, with its length and noise by marginal likelihood."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solomic.method.features.cepstrum import ECHO_DELAY_S, Blocks, Component
from solomic.method.numerics import distances
from solomic.region import Region

# In a diffuse field the ripple correlates as sinc(kd) to sinc²(kd), whose lengths are 0.28 and 0.2 wavelengths.
LENGTH_M_HZ = 0.22 * 343
_FITTED_POSITIONS = 160
_MOST_ANCHORS = 100
_LATE_S = 0.015
_NUGGETS = np.geomspace(1e-5, 30, 19)
# In log length: how far one block may stray from the rule that length goes with wavelength, and the rule itself
# from `LENGTH_M_HZ`, on an arm that is usually about 1.5 m long.
_LENGTH_SPREAD, _RULE_SPREAD, _USUAL_ARM_M = 0.2, 0.4, 1.5
# In nats, so that one wide band that breaks the rule cannot set it.
_LARGEST_OBJECTION = 30


@dataclass(frozen=True, eq=False)
class Process:
    """The covariance of a block's coefficient is variance · (kernel(distance / length) + nugget).

    The arrays are (anchors, blocks): each place uses the values of the nearest anchor.
    """

    anchors: np.ndarray
    length: np.ndarray
    nugget: np.ndarray
    variance: np.ndarray
    local: bool  # with the Matérn kernel and a free mean; else one anchor, the ripple's kernel and a mean of zero

    def row(self, point: np.ndarray) -> int:
        return int(distances(point[None], self.anchors).argmin())


def ripple_correlation(distance: np.ndarray) -> np.ndarray:
    """Of a distance in lengths: a Gaussian, like a diffuse field's main lobe, with a tail for slow echoes."""
    half_square = np.square(distance) / 2
    # The cap keeps the exponential out of the denormal numbers, which are very slow.
    return 0.7 * np.exp(-np.minimum(half_square, 30)) + 0.3 / (1 + half_square)


def matern(distance: np.ndarray) -> np.ndarray:
    """Matérn 5/2. It is rougher than the ripple's kernel, as is a spectrum whose notches slide along."""
    scaled = np.minimum(5**0.5 * distance, 30)
    return (1 + scaled * (1 + scaled / 3)) * np.exp(-scaled)


def fit_process(region: Region, blocks: Blocks, features: np.ndarray, noise: np.ndarray) -> Process:
    """One process for the whole region. `features` has a row for each position, and `noise` an entry for each block."""
    chosen = _clusters(region)
    extent = np.linalg.norm(np.ptp(region.own_points, axis=0))
    lengths = np.exp(np.arange(np.log(region.step / 150), np.log(3 * extent), 0.2))
    likelihood, variance = _table(
        region.own_points[chosen], blocks, features[chosen], noise, lengths, ripple_correlation
    )
    if region.space.is_room:
        usual = LENGTH_M_HZ / (np.radians(_USUAL_ARM_M) if region.space.unit == "°" else 1)
        likelihood += _wavelength_prior(blocks, lengths, likelihood.max(1), usual)[:, None]
    length, nugget, variance = _best(lengths, likelihood, variance)[:, None]
    return Process(region.own_points[:1], length, nugget, variance, local=False)


def fit_local_processes(
    region: Region, blocks: Blocks, features: np.ndarray, noise: np.ndarray, neighbours: int
) -> Process:
    """A process for each neighbourhood. Behind a head the spectrum changes ten times faster than before it."""
    points = region.own_points
    anchors, apart = [0], distances(points[:1], points)[0]
    while len(anchors) < _MOST_ANCHORS and apart.max() > 1.5 * region.step:
        anchors.append(int(apart.argmax()))
        apart = np.minimum(apart, distances(points[anchors[-1:]], points)[0])
    lengths = region.step * np.geomspace(1.5, 40, 9)
    groups = (region.nearest(region.positions[anchor], neighbours) for anchor in anchors)
    fitted = [_best(lengths, *_table(points[near], blocks, features[near], noise, lengths, matern)) for near in groups]
    length, nugget, variance = np.stack(fitted, axis=1)
    return Process(points[anchors], length, nugget, variance, local=True)


def _table(
    points: np.ndarray,
    blocks: Blocks,
    features: np.ndarray,
    noise: np.ndarray,
    lengths: np.ndarray,
    kernel: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """The log likelihood and the best variance, each (lengths, nuggets, blocks)."""
    centred, apart = features - features.mean(0), distances(points, points)
    # With these, a length costs the same however many coefficients there are.
    scatter = np.array([(part @ part.T).ravel() for part in (centred[:, span].astype(float) for span in blocks.spans)])
    table = np.stack([_marginal(blocks, scatter, noise, kernel(apart / length)) for length in lengths], 1)
    # Where neighbours share nothing, noise and detail look alike. Beyond the takes' own noise, it is detail.
    table[0] -= 0.5 * np.log(_NUGGETS)[:, None]
    return table


def _best(lengths: np.ndarray, likelihood: np.ndarray, variance: np.ndarray) -> np.ndarray:
    blocks = np.arange(likelihood.shape[2])
    length, nugget = np.unravel_index(likelihood.reshape(-1, len(blocks)).argmax(0), likelihood.shape[:2])
    return np.array([lengths[length], _NUGGETS[nugget], variance[length, nugget, blocks]])


def _clusters(region: Region) -> np.ndarray:
    """Of a large calibration, a few patches: neighbours tell a length, far pairs little."""
    if len(region.positions) <= _FITTED_POSITIONS:
        return np.arange(len(region.positions))
    centres = np.random.default_rng(0).choice(region.positions, 4, replace=False)
    return np.unique([region.nearest(centre, _FITTED_POSITIONS // 4) for centre in centres])


def _marginal(blocks: Blocks, scatter: np.ndarray, noise: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """The restricted log likelihood and the best variance, each (nuggets, blocks); the mean is unknown."""
    count = len(kernel)
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(centring @ kernel @ centring - 1 / count)
    values, vectors = values[1:], vectors[:, 1:]  # The constant was given the eigenvalue -1.
    energy = np.maximum(((scatter.reshape(-1, count) @ vectors).reshape(-1, *vectors.shape) * vectors).sum(1).T, 0)
    spectrum = np.maximum(values, 0) + _NUGGETS[:, None]
    best = (1 / spectrum) @ energy / (len(values) * blocks.sizes) + 1e-12
    variance = np.maximum(best, 0.95 * noise / _NUGGETS[:, None])  # The nugget holds the takes' noise at the least.
    misfit = len(values) * (np.log(variance) + best / variance) + np.log(spectrum).sum(1)[:, None]
    return np.array([-0.5 * blocks.sizes * misfit, variance])


def _wavelength_prior(blocks: Blocks, lengths: np.ndarray, likelihood: np.ndarray, usual: float) -> np.ndarray:
    """A log prior (lengths, blocks) that ties lengths to the wavelength, by a factor fitted to all bands.

    It gives a length to the high bands, in which the calibration is too coarse to show one. Early echoes
    change more slowly than late ones, and the direct sound more slowly still, so each has a factor of its own.
    """
    prior, scores = np.zeros_like(likelihood), likelihood - likelihood.max(0)
    direct = (blocks.component == Component.COHERENCE) & (blocks.delay < 0.001)
    families = np.searchsorted([ECHO_DELAY_S, _LATE_S], blocks.delay, "right") + 3 * direct
    for family in np.unique(families[blocks.hertz > 0]):
        members = (blocks.hertz > 0) & (families == family)
        factors = np.log(lengths[:, None] * blocks.hertz[members])
        candidates = np.arange(factors.min(), factors.max(), 0.1)
        misfit = -0.5 * np.square((factors - candidates[:, None, None]) / _LENGTH_SPREAD)
        fit = np.maximum((scores[:, members] + misfit).max(1), -_LARGEST_OBJECTION).sum(1)
        prior[:, members] = misfit[(fit - 0.5 * np.square((candidates - np.log(usual)) / _RULE_SPREAD)).argmax()]
    return prior
