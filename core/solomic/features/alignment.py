"""Prepares takes for training: drops the channels that add nothing, and brings all sessions to one temperature."""

from dataclasses import replace
from itertools import islice

import numpy as np

from solomic.data.space import Kind
from solomic.features.cepstrum import Layout, coherence, layout_for, log_power
from solomic.features.channels import Channels
from solomic.features.query import Query
from solomic.features.spectra import Spectra
from solomic.features.temperature import STRETCH_MARGIN, WARMER_C, WARMER_STEP_C, Stretchable
from solomic.features.training_set import TrainingSet
from solomic.numerics import vertex

_COMPARED_TAKES, _CANDIDATES = 6, 400
# Cost: higher bands add little.
_RATE = 16_000
# A session is left as it is unless a stretch is this large, and fits better by this many nats.
_LEAST_C, _EVIDENT = 0.25, 10.0


def prepared(data: TrainingSet) -> tuple[Channels, TrainingSet]:
    """The channels that are used, and the takes with only those, at the temperature of the largest session.

    Both are decided on a few sampled takes. The others are changed as they are read.
    """
    channels = Channels.of_all(data)
    data = data.mapped(lambda _, spectra: channels.select(spectra))
    warmer = session_temperatures(data)
    if warmer.any():
        data = data.mapped(lambda row, spectra: _cooled(spectra, warmer[row]), STRETCH_MARGIN)
    return channels, data


def session_temperatures(data: TrainingSet) -> np.ndarray:
    """For each take, how many °C warmer its session was than the largest one.

    Each session is compared with the nearest takes of those that were settled before it.
    """
    warmer, known = np.zeros(len(data)), data.has_site
    sessions, sizes = np.unique(data.sessions[known], return_counts=True)
    if Kind.PARAMETER in data.space.kinds or len(sessions) < 2:
        return warmer
    layout = layout_for(data.channels, min(data.rate, _RATE), True)
    first, *others = sessions[np.argsort(-sizes, kind="stable")]
    settled, rng = np.flatnonzero(known & (data.sessions == first)), np.random.default_rng(0)
    for session in others:
        rows = rng.permutation(np.flatnonzero(known & (data.sessions == session)))
        apart = data.apart(rows[:_CANDIDATES], settled[: 5 * _CANDIDATES])
        closest = np.argsort(apart.min(1), kind="stable")[:_COMPARED_TAKES]
        # Partners on both sides, where there are two: a step to one side alone can pass for a stretch.
        nearest = np.argsort(apart[closest], axis=1, kind="stable")[:, :2]
        pairs = [
            (rows[row], settled[near[apart[row, near] <= 1.2 * apart[row].min()][: 1 + (apart[row].min() > 0)]])
            for row, near in zip(closest, nearest, strict=True)
            if apart[row].min() < np.inf
        ]
        warmer[data.sessions == session] = _best_warming(data, layout, pairs, warmer)
        settled = np.r_[settled, rows]
    return warmer


def _best_warming(data: TrainingSet, layout: Layout, pairs: list[tuple[int, np.ndarray]], warmer: np.ndarray) -> float:
    """The change in °C at which the takes' echoes correlate best with their partners', or 0 if none is evident."""
    subbands = layout.subbands.select(layout.subbands.has_source & layout.subbands.echoes)
    correlations = np.zeros((len(WARMER_C), len(subbands)))
    takes = data.load(np.array([one for row, partners in pairs for one in (row, *partners)], int), layout.bins)
    for _, partners in pairs:
        own, *others = (Query(layout, spectra) for spectra in islice(takes, 1 + len(partners)))
        tried = own.mean_features(WARMER_C)[:, subbands.columns]
        known = sum(one.features(warmer[row])[subbands.columns] for row, one in zip(partners, others, strict=True))
        scale = np.sqrt(subbands.mean_square(tried) * subbands.mean_square(np.asarray(known))) + 1e-20
        correlations += subbands.per_subband(tried * known) / scale / np.sqrt(subbands.sizes * len(pairs))
    scores = np.square(np.maximum(correlations, 0)).sum(1) / 2
    top = int(np.clip(scores.argmax(), 1, len(scores) - 2))
    best = float(WARMER_C[top] + vertex(*scores[top - 1 : top + 2])[0] * WARMER_STEP_C)
    return best if abs(best) >= _LEAST_C and scores[top] - scores[len(scores) // 2] >= _EVIDENT else 0.0


def _cooled(spectra: Spectra, warmer_c: float) -> Spectra:
    """The spectra as they would have been without that warming."""
    if not warmer_c:
        return spectra
    channels, bins = spectra.power.shape
    between = coherence(spectra)
    curves = [log_power(spectra.power), between.real, between.imag, log_power(spectra.slices).reshape(-1, bins)]
    cooled = Stretchable(np.concatenate(curves, dtype=np.float32)).cooled(np.array([warmer_c]))[0]
    logs, real, imaginary, slices = np.split(cooled, [channels, 2 * channels - 1, 3 * channels - 2])
    cross = (real + 1j * imaginary) * np.exp((logs[1:] + logs[:-1]) / 2)
    slices = np.exp(slices).reshape(-1, channels, bins)
    return replace(spectra, power=np.exp(logs), cross=cross, slices=slices, slice_cross=None)
