"""Over what distance each sub-band of features changes, and how noisy it is, by marginal likelihood."""

from dataclasses import dataclass

import numpy as np

from solomic.data.region import Region
from solomic.features.cepstrum import ECHO_DELAY_S, Component, Subbands
from solomic.models.gp import LENGTH_M_HZ, NUGGETS, Correlation, marginal_likelihood, matern, ripple_correlation
from solomic.numerics import distances

_FITTED_POSITIONS = 160
_MOST_ANCHORS = 100
_LATE_S = 0.015
# In log length: how far one sub-band may stray from the rule that length goes with wavelength, and the rule itself
# from `LENGTH_M_HZ`, on an arm that is usually about 1.5 m long.
_LENGTH_SPREAD, _RULE_SPREAD, _USUAL_ARM_M = 0.2, 0.4, 1.5
# In nats, so that one wide band that breaks the rule cannot set it.
_LARGEST_PENALTY = 30


@dataclass(frozen=True, eq=False)
class Lengths:
    """The kernel's parameters for each sub-band.

    A coefficient's covariance is variance · (kernel(distance / length) + nugget).

    The arrays are (anchors, sub-bands): each position uses the values of the nearest anchor.
    """

    anchors: np.ndarray
    length: np.ndarray
    nugget: np.ndarray
    variance: np.ndarray
    local: bool  # with the Matérn kernel and a free mean; else one anchor, the ripple's kernel and a mean of zero

    @classmethod
    def of_ripple(cls, region: Region, subbands: Subbands, features: np.ndarray, noise: np.ndarray) -> "Lengths":
        """Fit one set for the whole region, to (positions, coefficients) features and each sub-band's `noise`."""
        chosen = _patches(region)
        lengths = np.exp(np.arange(np.log(region.step / 150), np.log(3 * region.extent), 0.2))
        table = _table(region.own_points[chosen], subbands, features[chosen], noise, lengths, ripple_correlation)
        if region.space.is_room:
            usual = LENGTH_M_HZ / (np.radians(_USUAL_ARM_M) if region.space.unit == "°" else 1)
            table[0] += _wavelength_prior(subbands, lengths, table[0].max(1), usual)[:, None]
        length, nugget, variance = _best(lengths, *table)[:, None]
        return cls(region.own_points[:1], length, nugget, variance, local=False)

    @classmethod
    def of_envelope(
        cls, region: Region, subbands: Subbands, features: np.ndarray, noise: np.ndarray, neighbours: int
    ) -> "Lengths":
        """Fit one set for each neighbourhood. Behind a head the spectrum changes ten times faster than before it."""
        points = region.own_points
        anchors, apart = [0], distances(points[:1], points)[0]
        while len(anchors) < _MOST_ANCHORS and apart.max() > 1.5 * region.step:
            anchors.append(int(apart.argmax()))
            apart = np.minimum(apart, distances(points[anchors[-1:]], points)[0])
        lengths = region.step * np.geomspace(1.5, 40, 9)
        groups = (region.nearest(region.positions[anchor], neighbours) for anchor in anchors)
        tables = (_table(points[near], subbands, features[near], noise, lengths, matern) for near in groups)
        length, nugget, variance = np.stack([_best(lengths, *table) for table in tables], axis=1)
        return cls(points[anchors], length, nugget, variance, local=True)


def _table(
    points: np.ndarray,
    subbands: Subbands,
    features: np.ndarray,
    noise: np.ndarray,
    lengths: np.ndarray,
    kernel: Correlation,
) -> np.ndarray:
    """The restricted log likelihood and the best variance, each as (lengths, nuggets, sub-bands)."""
    count, centred, apart = len(points), features - features.mean(0), distances(points, points)
    # With these, a length costs the same however many coefficients there are.
    scatter = np.concatenate([part @ part.T for part in (centred[:, span].astype(float) for span in subbands.spans)])
    centring, rows = np.eye(count) - 1 / count, []
    for length in lengths:
        values, vectors = np.linalg.eigh(centring @ kernel(apart / length) @ centring - 1 / count)
        values, vectors = values[1:], vectors[:, 1:]  # The constant was given the eigenvalue -1.
        energy = np.maximum(((scatter @ vectors).reshape(-1, *vectors.shape) * vectors).sum(1).T, 1e-12)
        rows.append(marginal_likelihood(values, energy, subbands.sizes, 0.95 * noise))
    table = np.stack(rows, 1)
    # Where neighbours share nothing, noise and detail look alike. Beyond the takes' own noise, it is detail.
    table[0] -= 0.5 * np.log(NUGGETS)[:, None]
    return table


def _best(lengths: np.ndarray, likelihood: np.ndarray, variance: np.ndarray) -> np.ndarray:
    subbands = np.arange(likelihood.shape[2])
    length, nugget = np.unravel_index(likelihood.reshape(-1, len(subbands)).argmax(0), likelihood.shape[:2])
    return np.array([lengths[length], NUGGETS[nugget], variance[length, nugget, subbands]])


def _patches(region: Region) -> np.ndarray:
    """The positions to fit on: of a large calibration, a few patches. Neighbours tell a length, far pairs little."""
    if len(region.positions) <= _FITTED_POSITIONS:
        return np.arange(len(region.positions))
    centres = np.random.default_rng(0).choice(region.positions, 4, replace=False)
    return np.unique([region.nearest(centre, _FITTED_POSITIONS // 4) for centre in centres])


def _wavelength_prior(subbands: Subbands, lengths: np.ndarray, likelihood: np.ndarray, usual: float) -> np.ndarray:
    """A log prior (lengths, sub-bands) that ties lengths to the wavelength, by a factor fitted to all bands.

    It gives a length to the high bands, in which the calibration is too coarse to show one. Early echoes
    change more slowly than late ones, and the direct sound more slowly still, so each has a factor of its own.
    """
    prior, scores = np.zeros_like(likelihood), likelihood - likelihood.max(0)
    direct = (subbands.component == Component.COHERENCE) & (subbands.quefrency < 0.001)
    families = np.searchsorted([ECHO_DELAY_S, _LATE_S], subbands.quefrency, "right") + 3 * direct
    for family in np.unique(families[subbands.hertz > 0]):
        members = (subbands.hertz > 0) & (families == family)
        factors = np.log(lengths[:, None] * subbands.hertz[members])
        candidates = np.arange(factors.min(), factors.max(), 0.1)
        misfit = -0.5 * np.square((factors - candidates[:, None, None]) / _LENGTH_SPREAD)
        fit = np.maximum((scores[:, members] + misfit).max(1), -_LARGEST_PENALTY).sum(1)
        prior[:, members] = misfit[(fit - 0.5 * np.square((candidates - np.log(usual)) / _RULE_SPREAD)).argmax()]
    return prior
