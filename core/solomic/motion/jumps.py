"""Finds the readings of a log that no source can have caused, as when a tracker loses its marker."""

from dataclasses import dataclass

import numpy as np

from solomic.data.space import Space

# A step is a jump if it is this many of the log's usual ones. Less will do beside a suspect reading: exactly
# zero, or one that was held for long.
_USUAL_STEPS, _SUSPECT_STEPS = 8.0, 2.5
# By unit: a step that is no jump however still the log is otherwise, and what each second adds to it.
_FREE_STEP = {"m": (0.03, 0.15), "°": (1.5, 8.0), "": (0.0, 0.0)}
_GLITCH_SECONDS = 2.0
_MOST_SKIPPED_RUNS = 20


@dataclass(frozen=True, eq=False)
class Jumps:
    """The faults of a position log."""

    lost: np.ndarray  # (readings,): those that are frozen, or leave the path and come back to it
    lasting: np.ndarray  # the first reading after each jump from which the log goes on


def find_jumps(space: Space, times: np.ndarray, positions: np.ndarray) -> Jumps:
    """Find the readings that are lost, and the jumps that last, in `positions` (readings, axes) at rising `times`.

    Equal readings in a row count as one, so that a source may also stop and go.
    """
    first = np.flatnonzero(np.r_[True, np.diff(positions, axis=0).any(1)])
    last = np.r_[first[1:], len(times)] - 1
    lost, is_zero = np.zeros(len(times), bool), np.count_nonzero(positions[first], axis=1) == 0
    steps, at_zero = space.distance(positions[first[1:]], positions[first[:-1]]), is_zero[1:] | is_zero[:-1]
    usual, interval = (np.median(steps[~at_zero]) if not at_zero.all() else 0.0), np.median(np.diff(times))
    free, free_speed = _FREE_STEP[space.unit]

    def reach(seconds: np.ndarray) -> np.ndarray:
        return np.maximum(_USUAL_STEPS * usual * np.maximum(seconds / interval, 1), free + free_speed * seconds)

    if len(first) < 3 and not (len(first) == 2 and at_zero.any()):
        return Jumps(lost, first[:0])
    pauses = times[first[1:]] - times[last[:-1]]
    is_large = steps > _SUSPECT_STEPS * usual * pauses / interval
    is_jump = np.where(at_zero, is_large, steps > reach(pauses))
    is_alone = np.r_[True, is_jump] & np.r_[is_jump, True] & (is_zero | (usual > 0))
    held = last - first + 1
    is_frozen = (held > 3 * np.median(held)) & np.r_[is_large, False]
    lost = np.repeat(is_alone, held) | np.repeat(is_frozen & (usual > 0), held)

    kept = np.flatnonzero(~lost)
    steps = space.distance(positions[kept[1:]], positions[kept[:-1]])
    breaks = np.flatnonzero(steps > reach(np.diff(times[kept])))
    if not len(breaks):
        return Jumps(lost, first[:0])
    # Between the jumps lie runs. The true path is the longest chain of runs that follow on from each other.
    starts, ends = kept[np.r_[0, breaks + 1]], kept[np.r_[breaks, len(kept) - 1]]
    lengths, previous = (ends - starts + 1).astype(float), np.full(len(starts), -1)
    for run in range(2, len(starts)):
        earlier = np.arange(max(run - _MOST_SKIPPED_RUNS, 0), run - 1)
        bridge = space.distance(positions[ends[earlier]], positions[starts[run]])
        detour = np.maximum(steps[breaks[earlier]], steps[breaks[run - 1]])
        if len(fitting := earlier[bridge < np.minimum(reach(times[starts[run]] - times[ends[earlier]]), detour)]):
            previous[run] = fitting[lengths[fitting].argmax()]
            lengths[run] += lengths[previous[run]]
    chain = [int(lengths.argmax())]
    while previous[chain[-1]] >= 0:
        chain.append(previous[chain[-1]])
    runs = np.arange(len(starts))
    is_within = (chain[-1] < runs) & (runs < chain[0])
    is_false = ~np.isin(runs, chain) & (is_within | (times[ends] - times[starts] <= _GLITCH_SECONDS))
    for start, end in zip(starts[is_false], ends[is_false], strict=True):
        lost[start : end + 1] = True
    return Jumps(lost, starts[~is_false & ~np.isin(runs, chain[:-1])][1:])
