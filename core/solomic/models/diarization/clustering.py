"""Clusters windows by seat: the diffusion map is cut into too many clusters, and those that sound alike merge."""

import numpy as np
import scipy  # loads its modules on first use, which keeps them off the start

from solomic.data.timeline import SeatCount, TalkEmbedding
from solomic.features.cepstrum import Layout, Subbands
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
from solomic.progress import Progress, between

UNASSIGNED = -1
# Cost: the eigenproblem takes about a second, and the embedded features 30 MB.
_MOST_EMBEDDED, _MOST_VALUES = 1_800, 2**23
_NEIGHBOURS = 20
# The first cut makes this many clusters, or more or fewer to keep their mean size within these windows.
_FIRST_CLUSTERS, _FIRST_SIZES = 14, (14, 50)
_SMALLEST_CLUSTER = 6
# Clusters are compared in the bands that outlast a change of posture, and by windows from different moments.
_POSTURE_HZ, _OTHER_MOMENT_SECONDS = 400.0, 5.0
# Short delays also hold a voice's own colour, which it takes from seat to seat.
_EARLY_WEIGHT = 0.7
# In pairs of windows: what the usual similarity within a cluster is worth, beside a small cluster's own.
_PRIOR_PAIRS = 200
# Of the similarity within a cluster: the most that a voice or a microphone adds to all of them.
_MOST_COMMON = 0.4
_ONE_SEAT = 0.44
# And a cluster with less than this is a heap of strays, and no seat.
_COHERENT = 0.45
# In the units of `_fits`, where a window of the cluster has 1: what no cluster at all gets, and the cost of a change.
_ELSEWHERE, _CHANGE = 0.45, 0.8


def cluster_windows(windows: Windows, count: SeatCount, progress: Progress) -> tuple[np.ndarray, TalkEmbedding]:
    """Give each window's cluster, from 0 or `UNASSIGNED`, and the diffusion map that the clusters were cut from."""
    progress("Finding the places", 0)
    embedded = evenly(len(windows.starts), min(_MOST_EMBEDDED, _MOST_VALUES // len(windows.layout.order)))
    features, times = windows.features(embedded), windows.starts[embedded]
    features *= (scale := _steadiness(windows.layout.subbands, features))
    points = _points(Similarity.fit(windows.layout, features), features)
    similarity, apart = points @ points.T, np.abs(times[:, None] - times)
    separate = apart > OVERLAP_SECONDS

    eigenvalues, coordinates = _diffusion_map(similarity, separate)
    clusters = _cut(coordinates, count)
    lasting = _lasting_similarity(windows.layout, features)
    for done in range(2):
        progress("Finding the places", 0.3 + 0.15 * done)
        fits = _fits(similarity, separate, clusters, _within(similarity, separate, clusters))
        clusters = _merged(lasting, apart > _OTHER_MOMENT_SECONDS, _numbered(_viterbi(fits, times)), count)
    clusters, nearest = _assign_all(windows, scale, features, embedded, clusters, between(progress, 0.6, 1))

    middles = windows.starts + STEP_SECONDS / 2
    return clusters, TalkEmbedding(
        eigenvalues, coordinates.astype(np.float32), middles, STEP_SECONDS, embedded, nearest
    )


def _lasting_similarity(layout: Layout, features: np.ndarray) -> np.ndarray:
    """The similarity of each pair of windows, in what outlasts a change of posture or of voice."""
    plain = plain_similarity(layout, features)
    weights = np.where(plain.subbands.quefrency < LATE_S, _EARLY_WEIGHT, 1).astype(np.float32)
    points = plain.points(plain.ripples(features) * plain.subbands.per_coefficient(weights), _POSTURE_HZ)
    return points @ points.T


def _steadiness(subbands: Subbands, features: np.ndarray) -> np.ndarray:
    """A weight for each coefficient: less for those that change from window to window, as a voice's pitch does."""
    change = np.square(features[SEPARATE_STEPS:] - features[:-SEPARATE_STEPS]).mean(0) + 1e-12
    usual = subbands.per_coefficient(subbands.per_subband(change) / subbands.sizes)
    return (change / usual + 0.2).astype(np.float32) ** -0.5


def _points(similarity: Similarity, features: np.ndarray) -> np.ndarray:
    return similarity.points(similarity.ripples(features)).astype(np.float32)


def _diffusion_map(similarity: np.ndarray, separate: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Embed the graph that joins each window to its nearest neighbours, among those that share no sound with it."""
    count = min(_NEIGHBOURS, max(len(similarity) // 6, 1))
    graph = np.zeros(similarity.shape)
    np.put_along_axis(graph, np.argpartition(np.where(separate, -similarity, 1), count)[:, :count], 1, 1)
    # A faint tie between all windows keeps the graph connected.
    eigenvalues, vectors = decompose(graph + graph.T + 0.02 * count / len(graph))
    return eigenvalues, vectors * eigenvalues[1:] ** 1.5 * np.where(vectors[0] < 0, 1, -1)


def _cut(coordinates: np.ndarray, count: SeatCount) -> np.ndarray:
    """Cut the embedding into more clusters than there can be seats, by Ward's method."""
    most, fewest = (len(coordinates) // size for size in _FIRST_SIZES)
    wanted = max(min(_FIRST_CLUSTERS, most), fewest, 2 * max(count.least, 1))
    directions = coordinates / np.linalg.norm(coordinates, axis=1, keepdims=True)
    tree = scipy.cluster.hierarchy.ward(directions)
    return _numbered(scipy.cluster.hierarchy.fcluster(tree, wanted, "maxclust"))


def _numbered(clusters: np.ndarray) -> np.ndarray:
    return np.unique(clusters, return_inverse=True)[1]


def _members(clusters: np.ndarray) -> np.ndarray:
    return np.eye(clusters.max() + 1, dtype=np.float32)[clusters]


def _totals(similarity: np.ndarray, counted: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """The sum of the similarity over the pairs of windows that count, and their number: (2, clusters, clusters)."""
    members = _members(clusters)
    return np.array([members.T @ (values @ members) for values in (similarity * counted, counted.astype(np.float32))])


def _shrunk(sums: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, float]:
    """The mean similarity within each cluster, and within all."""
    usual = max(float(np.trace(sums) / max(np.trace(pairs), 1)), 0.02)
    return (np.diag(sums) + _PRIOR_PAIRS * usual) / (np.diag(pairs) + _PRIOR_PAIRS), usual


def _within(similarity: np.ndarray, counted: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    within, usual = _shrunk(*_totals(similarity, counted, clusters))
    return np.sqrt(np.maximum(within, usual / 2) * usual)


def _fits(similarity: np.ndarray, counted: np.ndarray, clusters: np.ndarray, within: np.ndarray) -> np.ndarray:
    """Each window's mean similarity to a cluster's members, over what one of them has: (windows, clusters)."""
    members = _members(clusters)
    return (
        (similarity * counted) @ members / np.maximum(counted.astype(np.float32) @ members, _SMALLEST_CLUSTER) / within
    )


def _viterbi(fits: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The best cluster for each window, by Viterbi. A change costs less after a pause, and tiny clusters drop out."""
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
        if not (tiny := (sizes > 0) & (sizes < min(_SMALLEST_CLUSTER, sizes.max()))).any():
            return path
        fits = np.where(tiny | (sizes == 0), -np.inf, fits)


def _merged(similarity: np.ndarray, counted: np.ndarray, clusters: np.ndarray, count: SeatCount) -> np.ndarray:
    """Merge the two clusters that share most, while they sound like one seat. With too many, half as much will do.

    Sharing is the similarity across two clusters over the geometric mean of that within each, all less what even the
    least alike have in common.
    """
    totals = _totals(similarity, counted, clusters)
    while totals.shape[1] > max(count.least, 1):
        across, (within, usual) = totals[0] / np.maximum(totals[1], 1), _shrunk(*totals)
        sizes, others = np.bincount(clusters), ~np.eye(len(across), dtype=bool)
        large = sizes >= min(4 * _SMALLEST_CLUSTER, np.sort(sizes)[-2])
        common = np.clip(across[others & large & large[:, None]].min(), 0, _MOST_COMMON * usual)
        own = np.maximum(within, usual / 2) - common
        sharing = np.where(others, (across - common) / np.sqrt(np.outer(own, own)), -np.inf)
        first, second = np.unravel_index(sharing.argmax(), sharing.shape)
        if sharing[first, second] < _ONE_SEAT / (2 if len(across) > count.most else 1):
            break
        joined = _numbered(np.where(np.arange(len(across)) == second, first, np.arange(len(across))))
        totals, clusters = _members(joined).T @ totals @ _members(joined), joined[clusters]
    return clusters


def _assign_all(
    windows: Windows,
    scale: np.ndarray,
    features: np.ndarray,
    embedded: np.ndarray,
    clusters: np.ndarray,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """Give every window a cluster by its similarity to the embedded ones, and its nearest neighbour in that cluster."""
    starts, similarity = windows.starts, Similarity.fit(windows.layout, features, clusters)
    points, times = _points(similarity, features), starts[embedded]
    alike, apart = points @ points.T, np.abs(times[:, None] - times)
    within = _within(alike, apart > OVERLAP_SECONDS, clusters)
    lasting, usual = _shrunk(*_totals(alike, apart > _OTHER_MOMENT_SECONDS, clusters))
    within[lasting < _COHERENT * usual] = np.inf
    fits = np.full((len(starts), len(within) + 1), _ELSEWHERE, np.float32)
    most_like = np.zeros(fits.shape, np.int16)
    for rows, batch in windows.batches():
        progress("Sorting the sound", rows.start / len(starts))
        alike = _points(similarity, batch * scale) @ points.T
        fits[rows, :-1] = _fits(alike, np.abs(starts[rows, None] - times) > OVERLAP_SECONDS, clusters, within)
        most_like[rows, -1] = alike.argmax(1)
        for cluster in range(len(within)):
            most_like[rows, cluster] = (own := np.flatnonzero(clusters == cluster))[alike[:, own].argmax(1)]
    path = _viterbi(fits, starts)
    nearest = most_like[np.arange(len(path)), path]
    nearest[embedded] = np.arange(len(embedded))
    return np.where(path == len(within), UNASSIGNED, path), nearest
