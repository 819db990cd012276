"""The likelihood over the whole calibrated region, for display."""

from collections.abc import Callable
from itertools import product

import numpy as np

from solomic.method.estimate import LikelihoodMap
from solomic.region import Region

# By the number of axes that vary: the least and the most points along each, and the steps that one tile spans.
_RESOLUTION = {1: (400, 2000, 4), 2: (48, 96, 3), 3: (12, 24, 2)}


def likelihood_map(region: Region, score: Callable[[np.ndarray], np.ndarray]) -> LikelihoodMap:
    """`score` takes positions that lie close together."""
    fewest, most, steps_per_tile = _RESOLUTION[int(region.varying.sum())]
    steps = (region.bounds[1] - region.bounds[0]) / np.where(region.varying, region.steps, 1)
    counts = np.where(region.varying, np.clip(5 * steps.round() + 1, fewest, most), 1).astype(int)
    grid = tuple(np.linspace(low, high, count) for low, high, count in zip(*region.bounds, counts, strict=True))
    tiles = [
        np.array_split(np.arange(count), int(np.clip(np.ceil(span / steps_per_tile), 1, count)))
        for count, span in zip(counts, steps, strict=True)
    ]
    scores = np.full(tuple(counts), np.nan)
    for tile in product(*tiles):
        places = np.stack(
            np.meshgrid(*(ticks[part] for ticks, part in zip(grid, tile, strict=True)), indexing="ij"), -1
        )
        flat = places.reshape(-1, len(grid))
        near = region.positions[region.nearest(flat.mean(0), 40)]
        covered = np.abs(region.in_steps(flat[:, None], near)).max(-1).min(-1) <= 2
        if covered.any():
            scores[np.ix_(*tile)] = np.where(covered, score(flat), np.nan).reshape(places.shape[:-1])
    return LikelihoodMap(grid, scores - np.nanmax(scores))
