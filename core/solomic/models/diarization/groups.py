"""Sorts windows by where they come from: the diffusion map cuts too many groups, and those that sound alike merge."""

from dataclasses import dataclass

import numpy as np
import scipy  # loads its modules on first use, which keeps them off the start

from solomic.features.cepstrum import Subbands
from solomic.models.diarization.windows import (
    LATE_S,
    OVERLAP_SECONDS,
    SEPARATE_STEPS,
    STEP_SECONDS,
    Windows,
    plain_similarity,
)
from solomic.models.diffusion.algorithm import decompose
from solomic.models.similarity import Similarity
from solomic.numerics import evenly
from solomic.progress import Progress

UNNAMED = -1
# Cost: the eigenproblem takes about a second, and the embedded features 30 MB.
_MOST_EMBEDDED, _MOST_VALUES = 1_800, 2**23
_NEIGHBOURS = 20
# The first cut makes this many groups, or more or fewer to keep their mean size within these windows.
_FIRST_GROUPS, _FIRST_SIZES = 14, (14, 50)
_SMALLEST_GROUP = 6
# Groups are compared in the bands that outlast a change of posture, and by windows from different moments.
_POSTURE_HZ, _OTHER_MOMENT_SECONDS = 400.0, 5.0
# Short delays also hold a voice's own colour, which it takes from seat to seat.
_EARLY_WEIGHT = 0.7
# In pairs of windows: what the usual similarity within a group is worth, beside a small group's own.
_PRIOR_PAIRS = 200
# Of the similarity within a group: the most that a voice or a microphone adds to all of them.
_MOST_COMMON = 0.4
_ONE_SEAT = 0.44
# And a group with less than this is a heap of strays, and no seat.
_COHERENT = 0.45
# In the units of `_fits`, where a window of the group has 1: what no group at all gets, and the cost of a change.
_ELSEWHERE, _CHANGE = 0.45, 0.8


@dataclass(frozen=True, eq=False)
class Grouping:
    groups: np.ndarray  # (windows,): from 0, or UNNAMED
    embedded: np.ndarray  # the rows of the windows in the diffusion map
    nearest: np.ndarray  # (windows,): the embedded one of its group that each is most like
    eigenvalues: np.ndarray
    coordinates: np.ndarray  # (embedded, coordinates)


def find_groups(windows: Windows, count: int | None, progress: Progress) -> Grouping:
    """No fewer than `count` are left after merging."""
    starts = windows.starts
    embedded = evenly(len(starts), min(_MOST_EMBEDDED, _MOST_VALUES // len(windows.layout.order)))
    features, times = windows.features(embedded), starts[embedded]
    features *= (scale := _steadiness(windows.layout.subbands, features))
    apart = np.abs(times[:, None] - times)
    progress("Finding the places", 0)
    points = _points(Similarity.fit(windows.layout, features), features)
    similarity = points @ points.T
    eigenvalues, coordinates = _diffusion_map(similarity, apart > OVERLAP_SECONDS)
    most, fewest = (len(times) // size for size in _FIRST_SIZES)
    groups = _cut(coordinates, max(min(_FIRST_GROUPS, most), fewest, 2 * (count or 1)))
    plain = plain_similarity(windows.layout, features)
    weights = np.where(plain.subbands.quefrency < LATE_S, _EARLY_WEIGHT, 1).astype(np.float32)
    lasting = plain.points(plain.ripples(features) * plain.subbands.per_coefficient(weights), _POSTURE_HZ)
    lasting = lasting @ lasting.T
    for done in range(2):
        progress("Finding the places", 0.3 + 0.15 * done)
        fits = _fits(similarity, apart > OVERLAP_SECONDS, groups, _within(similarity, apart > OVERLAP_SECONDS, groups))
        groups = _merged(lasting, apart > _OTHER_MOMENT_SECONDS, _numbered(_path(fits, times)), count)
    groups_of_all, nearest = _sort_all(windows, scale, features, embedded, groups, progress)
    return Grouping(groups_of_all, embedded, nearest, eigenvalues, coordinates.astype(np.float32))


def _steadiness(subbands: Subbands, features: np.ndarray) -> np.ndarray:
    """A weight for each coefficient: less for those that change from window to window, as a voice's pitch does."""
    change = np.square(features[SEPARATE_STEPS:] - features[:-SEPARATE_STEPS]).mean(0) + 1e-12
    return (change / subbands.per_coefficient(subbands.per_subband(change) / subbands.sizes) + 0.2).astype(
        np.float32
    ) ** -0.5


def _points(similarity: Similarity, features: np.ndarray) -> np.ndarray:
    return similarity.points(similarity.ripples(features)).astype(np.float32)


def _diffusion_map(similarity: np.ndarray, separate: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the graph that joins each window to its likest. Windows that overlap say nothing about each other."""
    count = min(_NEIGHBOURS, max(len(similarity) // 6, 1))
    graph = np.zeros(similarity.shape)
    np.put_along_axis(graph, np.argpartition(np.where(separate, -similarity, 1), count)[:, :count], 1, 1)
    # A faint tie between all windows keeps the graph in one segment.
    eigenvalues, vectors = decompose(graph + graph.T + 0.02 * count / len(graph))
    return eigenvalues, vectors * eigenvalues[1:] ** 1.5 * np.where(vectors[0] < 0, 1, -1)


def _cut(coordinates: np.ndarray, count: int) -> np.ndarray:
    directions = coordinates / np.linalg.norm(coordinates, axis=1, keepdims=True)
    tree = scipy.cluster.hierarchy.ward(directions)
    return _numbered(scipy.cluster.hierarchy.fcluster(tree, count, "maxclust"))


def _numbered(groups: np.ndarray) -> np.ndarray:
    return np.unique(groups, return_inverse=True)[1]


def _members(groups: np.ndarray) -> np.ndarray:
    return np.eye(groups.max() + 1, dtype=np.float32)[groups]


def _totals(similarity: np.ndarray, counted: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """(2, groups, groups): the sum of the similarity over the pairs of windows that count, and their number."""
    members = _members(groups)
    return np.array([members.T @ (values @ members) for values in (similarity * counted, counted.astype(np.float32))])


def _shrunk(sums: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, float]:
    """The mean similarity within each group, and within all."""
    usual = max(float(np.trace(sums) / max(np.trace(pairs), 1)), 0.02)
    return (np.diag(sums) + _PRIOR_PAIRS * usual) / (np.diag(pairs) + _PRIOR_PAIRS), usual


def _within(similarity: np.ndarray, counted: np.ndarray, groups: np.ndarray) -> np.ndarray:
    within, usual = _shrunk(*_totals(similarity, counted, groups))
    return np.sqrt(np.maximum(within, usual / 2) * usual)


def _fits(similarity: np.ndarray, counted: np.ndarray, groups: np.ndarray, within: np.ndarray) -> np.ndarray:
    """(windows, groups): the mean similarity to a group's members, over what one of them has."""
    members = _members(groups)
    return (similarity * counted) @ members / np.maximum(counted.astype(np.float32) @ members, _SMALLEST_GROUP) / within


def _path(fits: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The best group for each window, by Viterbi. A change costs less after a pause, and tiny groups drop out."""
    costs = _CHANGE * np.square(STEP_SECONDS / np.diff(times, prepend=-np.inf))
    came_from, stay = np.zeros(fits.shape, np.int16), np.arange(fits.shape[1])
    while True:
        totals = np.zeros(len(stay))
        for step, cost in enumerate(costs.tolist()):
            changing = totals[best := totals.argmax()] - cost
            came_from[step] = np.where(totals < changing, best, stay)
            totals = np.maximum(totals, changing) + fits[step]
        path = np.full(len(fits), totals.argmax())
        for step in range(len(fits) - 1, 0, -1):
            path[step - 1] = came_from[step, path[step]]
        sizes = np.bincount(path, minlength=len(stay))
        if not (tiny := (sizes > 0) & (sizes < min(_SMALLEST_GROUP, sizes.max()))).any():
            return path
        fits = np.where(tiny | (sizes == 0), -np.inf, fits)


def _merged(similarity: np.ndarray, counted: np.ndarray, groups: np.ndarray, count: int | None) -> np.ndarray:
    """Joins the two that share most, while they sound like one seat.

    Sharing is the similarity across two groups over the geometric mean of that within each, all less what even the
    least alike have in common.
    """
    totals = _totals(similarity, counted, groups)
    while totals.shape[1] > (count or 1):
        across, (within, usual) = totals[0] / np.maximum(totals[1], 1), _shrunk(*totals)
        sizes, others = np.bincount(groups), ~np.eye(len(across), dtype=bool)
        large = sizes >= min(4 * _SMALLEST_GROUP, np.sort(sizes)[-2])
        common = np.clip(across[others & large & large[:, None]].min(), 0, _MOST_COMMON * usual)
        own = np.maximum(within, usual / 2) - common
        sharing = np.where(others, (across - common) / np.sqrt(np.outer(own, own)), -np.inf)
        first, second = np.unravel_index(sharing.argmax(), sharing.shape)
        if sharing[first, second] < _ONE_SEAT / (2 if count else 1):
            break
        joined = _numbered(np.where(np.arange(len(across)) == second, first, np.arange(len(across))))
        totals, groups = _members(joined).T @ totals @ _members(joined), joined[groups]
    return groups


def _sort_all(
    windows: Windows,
    scale: np.ndarray,
    features: np.ndarray,
    embedded: np.ndarray,
    groups: np.ndarray,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """Every window's group by its similarity to the embedded ones, and the one of that group that it is most like."""
    starts, similarity = windows.starts, Similarity.fit(windows.layout, features, groups)
    points, times = _points(similarity, features), starts[embedded]
    alike, apart = points @ points.T, np.abs(times[:, None] - times)
    within = _within(alike, apart > OVERLAP_SECONDS, groups)
    lasting, usual = _shrunk(*_totals(alike, apart > _OTHER_MOMENT_SECONDS, groups))
    within[lasting < _COHERENT * usual] = np.inf
    fits = np.full((len(starts), len(within) + 1), _ELSEWHERE, np.float32)
    likest = np.zeros(fits.shape, np.int16)
    for rows, batch in windows.batches():
        progress("Sorting the sound", 0.6 + 0.4 * rows.start / len(starts))
        alike = _points(similarity, batch * scale) @ points.T
        fits[rows, :-1] = _fits(alike, np.abs(starts[rows, None] - times) > OVERLAP_SECONDS, groups, within)
        likest[rows, -1] = alike.argmax(1)
        for group in range(len(within)):
            likest[rows, group] = (own := np.flatnonzero(groups == group))[alike[:, own].argmax(1)]
    path = _path(fits, starts)
    nearest = likest[np.arange(len(path)), path]
    nearest[embedded] = np.arange(len(embedded))
    return np.where(path == len(within), UNNAMED, path), nearest
