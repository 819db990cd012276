"""Compares cells of talk by their ripples, and groups those that are from one pose of a head.

A label is the number of a cell's group, from 0, or `NO_SEAT`.
"""

from collections.abc import Iterator

import numpy as np
import scipy  # loads its modules on first use, which keeps them off the start

from solomic.network import frames

NO_SEAT = -1
# A seat talks alone in so many cells at least. The second number holds a few poses, and so says what it is like.
LEAST_CELLS, TELLING_CELLS = 4, 12
# A seat shows in this band. Lower down, all seats share the room's modes, and higher up a head's movements count.
_SEAT_HZ = (110.0, 400.0)
# In this band, 20 cm change the ripple.
POSE_HZ = (220.0, 1000.0)
# Earlier echoes count less: they also come from beside the microphone, and from the talker's own mouth and body.
_LATE_SECONDS = 0.015
# Similarity is the cosine of two ripples' points. The windows of one pose have this much in `POSE_HZ`.
_ONE_POSE = 0.5
# In a seat's band: two halves of one seat's talk have more than the first, a seat and itself on another day more than
# the second, and two seats seldom the third.
ONE_SEAT, SHIFTED, RELATED = 0.55, 0.41, 0.3
# The centres of the half octaves in which ripples are also compared one by one.
_BANDS_HZ = (80, 120, 170, 240, 340, 480, 700, 1_100)
_HERTZ = np.arange(frames.BINS.start, frames.BINS.stop) / frames.FRAME_SECONDS


def as_points(ripples: np.ndarray, band_hz: tuple[float, float] = _SEAT_HZ) -> np.ndarray:
    """Turn (..., bins) ripples into unit vectors whose products are their similarity in a band."""
    low, high = band_hz
    weights = ((1 + (low / _HERTZ) ** 4) * (1 + (_HERTZ / high) ** 4)) ** -0.5
    return unit(frames.unit_ripples(_late_echoes(ripples)) * weights.astype(np.float32))


def as_band_points(ripples: np.ndarray) -> np.ndarray:
    """Turn (groups, bins) ripples into unit vectors, (bands, groups, bins): each half octave, then a seat's band."""
    shares = [np.interp(np.log(_HERTZ), np.log(_BANDS_HZ), band) for band in np.eye(len(_BANDS_HZ))]
    each = unit(_late_echoes(frames.unit_ripples(ripples)) * np.sqrt(shares, dtype=np.float32)[:, None])
    return np.concatenate([each, as_points(ripples)[None]])


def _late_echoes(ripples: np.ndarray) -> np.ndarray:
    """The part of (..., bins) ripples that the later echoes make."""
    delays = np.arange(frames.WIDTH, dtype=np.float32) * frames.FRAME_SECONDS / (2 * frames.WIDTH)
    return scipy.fft.idct(scipy.fft.dct(ripples.astype(np.float32)) * delays / np.hypot(delays, _LATE_SECONDS))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale vectors to a length of one, but for those of none."""
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-12))


def similarity(ripples: np.ndarray, others: np.ndarray) -> np.ndarray:
    """How alike each ripple is to each other, from −1 to 1: (ripples, others)."""
    return as_points(ripples) @ as_points(others).T


def sizes(labels: np.ndarray, groups: int = 0) -> np.ndarray:
    """How many cells each group has, for at least so many groups."""
    return np.bincount(labels[labels != NO_SEAT], minlength=groups)


def totals(ripples: np.ndarray, labels: np.ndarray, groups: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The sum of each group's ripples, and their number, for at least so many groups."""
    counts = sizes(labels, groups)
    sums = [ripples[labels == group].sum(0, np.float32) for group in range(len(counts))]
    return np.array(sums, np.float32).reshape(-1, frames.WIDTH), counts


def relabelled(labels: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Replace each label by its entry in `new`."""
    return np.append(new, NO_SEAT).astype(int)[labels]


def only(labels: np.ndarray, is_kept: np.ndarray) -> np.ndarray:
    """Number the groups that are kept anew, and leave the others' cells to no seat."""
    return relabelled(labels, np.where(is_kept, is_kept.cumsum() - 1, NO_SEAT))


def poses(ripples: np.ndarray) -> np.ndarray:
    """Label cells so that those of a group are from one pose of a head, by average linkage."""
    if len(ripples) < 2:
        return np.zeros(len(ripples), int)
    points = as_points(ripples, POSE_HZ)
    distances = scipy.spatial.distance.squareform(np.maximum(1 - points @ points.T, 0), checks=False)
    return scipy.cluster.hierarchy.fcluster(scipy.cluster.hierarchy.average(distances), 1 - _ONE_POSE, "distance") - 1


def split(ripples: np.ndarray, labels: np.ndarray, least: int) -> np.ndarray:
    """Halve the group whose halves are least alike, until there are so many groups or none is large enough."""
    labels = labels.copy()
    while (groups := labels.max() + 1) < least:
        halves = [half for group in range(groups) for half in _halves(ripples, np.flatnonzero(labels == group))]
        if not halves:
            break
        labels[min(halves, key=lambda half: half[0])[1]] = groups
    return labels


def _halves(ripples: np.ndarray, cells: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
    """Cut some cells in two by Ward's method. Yields the parts' similarity and the second, if both could be seats."""
    tree = scipy.cluster.hierarchy.ward(as_points(ripples[cells], POSE_HZ))
    sums, counts = totals(ripples[cells], parts := scipy.cluster.hierarchy.cut_tree(tree, 2)[:, 0])
    if counts.min() >= LEAST_CELLS:
        yield float(similarity(sums, sums)[0, 1]), cells[parts == 1]
