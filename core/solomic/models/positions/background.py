"""Finds a source that ran during some of the stops, such as a fridge, and takes its ripple out of them.

It adds one pattern to takes that follow each other, which the field's Gaussian process does not expect.
"""

from dataclasses import replace

import numpy as np

from solomic.features.position_features import PositionFeatures
from solomic.models.gp import ripple_correlation
from solomic.models.positions.terms.field import Field
from solomic.numerics import distances

# Two positions may be mirror twins. Cost: a longer calibration is searched in parts.
_SHORTEST_RUN, _MOST_SEARCHED = 3, 120
# In nats, and how much louder a band must be from one stop to the next: a source that starts adds power at once.
_EVIDENT, _LOUDER_DB = 25.0, 2.0


def without_it(training: PositionFeatures, field: Field) -> tuple[PositionFeatures, tuple[int, ...]] | None:
    """The training features with the most evident such pattern removed, and the positions that had it; or None."""
    order = training.site_of_take[np.sort(np.unique(training.site_of_take, return_index=True)[1])]
    if len(order) < 3 * _SHORTEST_RUN or not training.region.space.is_room:
        return None
    parts = np.array_split(order, -(-len(order) // _MOST_SEARCHED))
    llr, run, pattern = max((_best_run(training, field, part) for part in parts), key=lambda one: one[0])
    if llr < _EVIDENT:
        return None
    features = training.features.copy()
    features[np.ix_(run, field.subbands.columns)] -= pattern
    return replace(training, features=features), tuple(run.tolist())


def _best_run(training: PositionFeatures, field: Field, sites: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The run of consecutive sites that most likely had a background: its LLR, its sites, and its pattern.

    The pattern is found by generalised least squares under the field's covariance.
    """
    subbands, lengths, count = field.subbands, field.lengths, len(sites)
    apart = distances(*[training.region.own_points[sites]] * 2)
    kernel = ripple_correlation(apart / lengths.length[0, :, None, None]) + 100  # The constant leaves the mean free.
    k_inv = np.linalg.inv(kernel + np.maximum(lengths.nugget[0], 1e-3)[:, None, None] * np.eye(count))
    features = training.features[np.ix_(sites, subbands.columns)] - field.mean
    alpha = np.hstack([one @ features[:, span] for one, span in zip(k_inv, subbands.spans, strict=True)])
    starts, stops = np.triu_indices(count + 1, _SHORTEST_RUN)
    starts, stops = (ends[stops - starts <= count / 2] for ends in (starts, stops))

    def within(matrices: np.ndarray) -> np.ndarray:
        """(sub-bands, runs): the sum over each run's square."""
        sums = np.pad(matrices.cumsum(1).cumsum(2), ((0, 0), (1, 0), (1, 0)))
        return sums[:, stops, stops] + sums[:, starts, starts] - 2 * sums[:, starts, stops]

    precision = within(k_inv)
    excess = within(np.array([alpha[:, span] @ alpha[:, span].T for span in subbands.spans])) / precision
    excess = np.maximum(excess / np.median(excess, axis=1, keepdims=True).clip(1e-12), 1)
    steps = np.diff(training.band_levels_db(subbands.hertz)[sites], axis=0, prepend=-np.inf, append=-np.inf).T
    louder = np.minimum(steps[:, starts], -steps[:, stops])
    llr = (subbands.sizes * subbands.echoes / 2) @ ((excess - 1 - np.log(excess)) * (louder > _LOUDER_DB))
    best = llr.argmax()
    run, affected = slice(starts[best], stops[best]), louder[:, best] > _LOUDER_DB / 4
    return float(llr[best]), sites[run], alpha[run].sum(0) * subbands.per_coefficient(affected / precision[:, best])
