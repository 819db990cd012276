"""Small numerical tools that several parts of the method share."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


@contextmanager
def single_threaded() -> Iterator[None]:
    """Keep BLAS to one thread.

    The matrices are small, and on a busy machine its spinning threads cost tenfold.
    """
    with _controller().limit(limits=1, user_api="blas"):
        yield


def log_sum(values: np.ndarray, axis: int | None = None) -> np.ndarray:
    """Compute log Σ exp without overflow. SciPy's `logsumexp` takes ten times as long on arrays this small."""
    top = values.max(axis, keepdims=True)
    return np.log(np.exp(values - top).sum(axis)) + top.squeeze(axis)


def rms(values: np.ndarray) -> float:
    """The root mean square of all the values."""
    return float(np.sqrt(np.mean(np.square(values))))


def evenly(count: int, most: int) -> np.ndarray:
    """Choose at most `most` evenly spaced indexes below `count`, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The squared Euclidean distances between the rows of (n, d) and (m, d) arrays, as (n, m)."""
    origin = np.asarray(b[0], float)  # Far from it, the squares would lose the small differences.
    a, b = a - origin, b - origin
    squares = a @ (-2 * b.T)
    squares += np.square(a).sum(1)[:, None]
    squares += np.square(b).sum(1)
    return np.maximum(squares, 0, out=squares)


def distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The Euclidean distances between the rows of (n, d) and (m, d) arrays, as (n, m)."""
    return np.sqrt(squared_distances(a, b))


def vertex(before: np.ndarray, at: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit a parabola through three evenly spaced values, to place a peak between samples.

    Returns its top, in steps from the middle value and within ±1, and its curvature.
    """
    curvature = np.maximum(2 * at - before - after, 1e-9)
    return np.clip(0.5 * (after - before) / curvature, -1, 1), curvature
