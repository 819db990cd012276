"""Tests whether some talk holds a room and a talker who keeps still, and whether several files hold one room."""

from collections.abc import Sequence

import numpy as np
import scipy  # loads its modules on first use, which keeps them off the start

from solomic.models.diarization.clustering import NO_SEAT, unit
from solomic.models.diarization.listening import CELL_SECONDS, WINDOW_CELLS
from solomic.network import frames
from solomic.numerics import evenly, rms

# Neither a voice nor a headset ripples the spectrum with delays of over 20 ms. Up to 1,310 Hz a head may sway.
_LATE_SECONDS, _BINS = 0.02, 250
# That ripple is about 0.35 deep in a room, and 0.13 at a headset.
_ROOM_DEPTH = 0.22
# From one window to the next it correlates by 0.35 or more, and by under 0.15 at a headset or for someone who walks.
_STILL = 0.18
# Two recordings are from one room if so much of their talk is from the same seats, or their pauses are so alike.
_SHARED_TALK, _SAME_FLOOR_DB = 0.15, 1.0
# Cost: so many cells tell enough.
_MOST_CELLS = 2_000


def is_fleeting(times: np.ndarray, ripples: np.ndarray) -> bool:
    """Whether the late echoes change between windows that just share no sound. Not so if there are no such windows."""
    cells = np.floor(times / CELL_SECONDS + 1e-3).astype(int)
    _, earlier, later = np.intersect1d(cells + WINDOW_CELLS + 1, cells, return_indices=True)
    if not len(pairs := evenly(len(earlier), _MOST_CELLS)):
        return False
    before, after = (unit(_late_echoes(ripples[rows[pairs]])) for rows in (earlier, later))
    return bool((before * after).sum(1).mean() < _STILL)


def has_echoes(ripples: np.ndarray) -> bool:
    """Whether late echoes ripple these cells' spectra, be they the same ones or not."""
    return rms(_late_echoes(ripples[evenly(len(ripples), _MOST_CELLS)])) > _ROOM_DEPTH


def room_numbers(floors_db: np.ndarray, labels: Sequence[np.ndarray]) -> np.ndarray:
    """Give each file a number that is equal within one room, from its pauses' levels and its cells' seats."""
    count = max(own.max() for own in labels) + 1
    shares = np.array([np.bincount(own[own != NO_SEAT], minlength=count) / len(own) for own in labels])
    alike = [
        (np.minimum(share, shares).sum(1) > _SHARED_TALK) | (np.abs(floor - floors_db).mean(1) < _SAME_FLOOR_DB)
        for share, floor in zip(shares, floors_db, strict=True)
    ]
    return scipy.sparse.csgraph.connected_components(np.array(alike), directed=False)[1]


def _late_echoes(ripples: np.ndarray) -> np.ndarray:
    is_late = np.arange(_BINS) * frames.FRAME_SECONDS / (2 * _BINS) >= _LATE_SECONDS
    return scipy.fft.dct(ripples[:, :_BINS].astype(np.float32), norm="ortho") * is_late
