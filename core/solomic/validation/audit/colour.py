"""Whether two sets of takes are coloured differently, as by another microphone or loudspeaker."""

import numpy as np

from solomic.data.region import Region
from solomic.features.cepstrum import BAND_EDGES_HZ, log_power
from solomic.features.spectra import BIN_HZ, Spectra, usable_bins
from solomic.features.training_set import TrainingSet

_FEWEST_PAIRS, _MOST_PAIRS, _CANDIDATES = 3, 12, 400
_FARTHEST_STEPS = 3.5
# Many loudspeakers give little but the microphone's own noise outside these bands.
_EDGES = np.array([round(hertz / BIN_HZ) for hertz in BAND_EDGES_HZ[1:-1]])
# Two microphones of one type differ by about this much.
_LEAST_DB = 1.0
# Takes of steady noise, and the halves of one, differ by less. A voice has no colour of its own to compare.
_STEADY_DB = 1.5


def colour_difference_db(data: TrainingSet, own: np.ndarray, others: np.ndarray, region: Region) -> float | None:
    """How differently two sets of takes are coloured, as the RMS in dB over half octaves, level aside.

    The rows `own` are compared with the nearest of the `others`, which lie in `region`.

    None unless it is more than their distance explains.
    """
    edges = _EDGES[_EDGES <= usable_bins(data.rate)]  # noqa: SIM300
    points = region.points(data.positions)
    own = np.random.default_rng(0).permutation(own)[:_CANDIDATES]
    partners = np.array([_nearest(points, row, others) for row in own])
    steps = np.linalg.norm(points[own] - points[partners], axis=1) / region.step
    closest = np.argsort(steps.round(1), kind="stable")[:_MOST_PAIRS]
    closest = closest[steps[closest] <= min(max(np.sort(steps)[:_FEWEST_PAIRS].max(), 1.01), _FARTHEST_STEPS)]
    if len(closest) < _FEWEST_PAIRS:
        return None
    partners = partners[closest]
    elsewhere = (others[(points[others] != points[row]).any(1)] for row in partners)
    neighbours = np.array([_nearest(points, row, rows) for row, rows in zip(partners, elsewhere, strict=True)])
    ours, theirs, beside = (list(data.load(rows, edges[-1])) for rows in (own[closest], partners, neighbours))
    if not (_is_steady(ours, edges) and _is_steady(theirs, edges)):
        return None
    differences = _colours(ours, edges) - _colours(theirs, edges)
    common = np.median(differences, axis=0)
    by_distance = _rms(_colours(theirs, edges) - _colours(beside, edges)) * (0.5 + np.median(steps[closest]))
    is_alike_in_all = _rms(differences - common) < max(_STEADY_DB, min(by_distance, _rms(common) / 3))
    return _rms(common) if is_alike_in_all and _rms(common) > _LEAST_DB + by_distance else None


def _nearest(points: np.ndarray, row: int, among: np.ndarray) -> int:
    return int(among[np.square(points[among] - points[row]).sum(1).argmin()])


def _colours(takes: list[Spectra], edges: np.ndarray) -> np.ndarray:
    """(takes, channels, bands) in dB, without each take's level."""
    logs = np.array([log_power(spectra.power[:, : edges[-1]]) for spectra in takes])
    levels = 10 / np.log(10) * np.add.reduceat(logs, edges[:-1], axis=-1) / np.diff(edges)
    return levels - levels.mean((1, 2), keepdims=True)


def _is_steady(takes: list[Spectra], edges: np.ndarray) -> bool:
    changes = [_rms(np.diff(_colours(list(halves), edges), axis=0)) for take in takes if (halves := take.halves())]
    return not changes or bool(np.median(changes) < _STEADY_DB)


def _rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
