"""Estimates where the segments of a moving recording lie along its path, when only the sound can tell.

Times count in segments from the recording's start, so segment i has its middle at i + 0.5.
"""

from dataclasses import dataclass

import numpy as np

from solomic.motion.odometer import Odometer

# The odometer's scale depends on where the echoes come from, and so changes along the path.
_SCALE_ERROR = 0.05
_SCALE_LENGTH_M = 0.2
# A mark that is missed doubles the path between two presses, and one that is pressed in between halves it.
_MISCOUNT_RATIO = 1.55
_UNKNOWN = 10.0  # a standard deviation that says nothing, against the quantity's own size


@dataclass(frozen=True, eq=False)
class PathEstimate:
    """How far along its path a source was at some times."""

    along: np.ndarray  # (times,), in the marks' unit
    spread: np.ndarray  # (times,): standard deviations


def between_marks(
    odometer: Odometer, times: np.ndarray, marks: np.ndarray, timing_error: float, at: np.ndarray
) -> PathEstimate:
    """Estimate where the source was `at` each time, if it passed two or more marks at about `times` and never turned.

    Each step along the path is the odometer's times a slowly varying scale. The marks condition that Gaussian process.
    """
    steps, step_covariance = odometer.steps()
    metres = np.append(0, np.cumsum(steps))
    reaching = _steps_before(times, len(steps))
    scale = (marks[-1] - marks[0]) / max((reaching[-1] - reaching[0]) @ steps, 1e-3)
    apart = np.abs(metres[1:, None] - metres[1:])
    scale_covariance = _UNKNOWN**2 + _SCALE_ERROR**2 * np.exp(-apart / _SCALE_LENGTH_M)
    covariance = scale**2 * (step_covariance + np.outer(steps, steps) * scale_covariance)
    start_variance = (_UNKNOWN * (marks[-1] - marks[0])) ** 2

    speeds = scale * np.interp(times, np.arange(len(steps)) + 1, steps)
    mark_variance = timing_error**2 * (speeds**2 + (0.2 * scale * steps.mean()) ** 2) + 1e-12 * start_variance
    summing = _steps_before(at, len(steps))
    shared = summing @ covariance @ reaching.T + start_variance
    gain = np.linalg.solve(reaching @ covariance @ reaching.T + start_variance + np.diag(mark_variance), shared.T).T
    variance = ((summing @ covariance) * summing).sum(1) + start_variance - (gain * shared).sum(1)
    return PathEstimate(
        scale * summing @ steps + gain @ (marks - scale * reaching @ steps), np.sqrt(np.maximum(variance, 0))
    )


def last_is_miscounted(odometer: Odometer, times: np.ndarray, marks: np.ndarray) -> bool:
    """Whether the path to the last of three or more marks is clearly longer or shorter than the others predict."""
    steps, covariance = odometer.steps()
    legs = np.diff(_steps_before(times, len(steps)), axis=0) / np.diff(marks)[:, None]
    last, earlier = legs[-1], legs[:-1].mean(0)
    shorter, longer = sorted([last @ steps, earlier @ steps])
    doubt = np.sqrt((last - earlier) @ covariance @ (last - earlier))
    return bool(longer > _MISCOUNT_RATIO * shorter and longer - shorter > 3 * doubt)


def steady_run(odometer: Odometer, earliest: float, latest: float) -> tuple[float, float]:
    """Estimate when a source that moved at a constant speed set off and arrived, between those times."""
    steps, _ = odometer.steps()
    starts = np.arange(len(steps)) + 0.5
    moving = steps[(starts >= earliest) & (starts + 1 <= latest)]
    if not moving.size:
        return earliest, latest
    # Most of the path is covered at full speed, even if most of the time is spent waiting.
    speed = np.sort(moving)[np.searchsorted(np.cumsum(np.sort(moving)), moving.sum() / 2)]
    middle = np.interp(steps.sum() / 2, np.cumsum(steps), starts + 1).clip(earliest, latest)

    def best(times: np.ndarray, shares: np.ndarray, side: np.ndarray) -> float:
        return float(times[((speed * shares - steps)[:, side] ** 2).sum(1).argmin()])

    early, late = np.linspace(earliest, middle, 2_000), np.linspace(latest, middle, 2_000)
    return (
        best(early, 1 - np.clip(early[:, None] - starts, 0, 1), starts < middle),
        best(late, np.clip(late[:, None] - starts, 0, 1), starts + 1 > middle),
    )


def _steps_before(times: np.ndarray, count: int) -> np.ndarray:
    """Return how much of each step is taken by each time, as (times, steps). The last step goes on."""
    return np.clip(times[:, None] - 0.5 - np.arange(count), 0, np.append(np.ones(count - 1), np.inf))
