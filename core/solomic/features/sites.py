"""Gathers the takes' labels into sites: the distinct positions at which sound was recorded."""

import numpy as np

from solomic.data.space import Space

# Shares of the typical gap between stops: the widest gap within one stop, and its widest extent.
_WITHIN, _EXTENT = 0.3, 0.7
_REPEATED_SHARE = 0.6
# Labels farther than this from their mean are different places to the sound, however wide the gaps around them.
_LARGEST_SLIP = {"°": 1.0, "m": 0.03}


def gather(space: Space, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Group (takes, axes) labels into positions, each the mean of its labels, and give each label's index among them.

    Labels off an encoder, such as 9.98°, 10.03° and 10.01° in three passes, are one stop. Taken as three, they would
    suggest a step of 0.02°, and each would vouch for the others when held out.
    """
    places, index = space.group(labels)
    marks = np.column_stack([_marks(values, axis.wraps) for axis, values in zip(space.axes, places.T, strict=True)])
    _, stop, sizes = np.unique(marks, axis=0, return_inverse=True, return_counts=True)
    if len(sizes) < 3 or np.mean(sizes > 1) < _REPEATED_SHARE:
        return places, index
    stop = stop.ravel()[index]
    means = np.array([space.mean(labels[stop == number]) for number in range(len(sizes))])
    return (
        (means, stop)
        if space.distance(means[stop], labels).max() <= _LARGEST_SLIP.get(space.unit, np.inf)
        else (places, index)
    )


def _marks(values: np.ndarray, wraps: bool) -> np.ndarray:
    """Along one axis, a number for each value that is equal within a tight cluster."""
    if wraps:
        ring = np.sort(values % 360)
        values = (values - ring[(np.diff(ring, append=ring[0] + 360).argmax() + 1) % len(ring)] + 1e-7) % 360
    distinct, index = np.unique(values.round(9), return_inverse=True)
    gaps = np.diff(distinct)
    if len(gaps) < 2:
        return index
    ordered = np.sort(gaps)[:-1]  # The widest may be a hole in the region.
    typical = ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)]
    cluster = np.r_[0, np.cumsum(gaps > _WITHIN * typical)]
    extents = np.bincount(cluster[1:], gaps * (gaps <= _WITHIN * typical))
    return cluster[index] if extents.max() <= _EXTENT * typical else index
