"""Steadies the position of a source that may rest, move or jump."""

from dataclasses import dataclass, replace

import numpy as np

from solomic.data.region import Region
from solomic.results.estimate import Estimate

# (seconds of history, degree): from the fit that follows fastest to the steadiest.
_FITS = ((0.5, 1), (1.2, 1), (3.0, 1), (3.0, 0))
# A steadier fit is used while it is within this many standard deviations of all the faster ones.
_AGREEMENT = 1.7
_INTERVAL_SIGMAS = 1.645
_JUMP_READINGS = 3
# A source counts as moving for so many answers after it did, unless they take longer than this.
_MOVING_READINGS, _MOVING_SECONDS = 15, 5.0
# Its speed is measured between windows that share no sound.
_APART_SECONDS = 0.5
# A walker's speed, by the axis's unit. It is assumed until one is measured, and over twice as much is a jump.
_PACE = {"m": 1.0, "°": 40.0}
# An estimate is off by this share of the way that was covered in its window.
_BLUR = 0.4
# The spans over which a speed must be kept up for a position to be carried forward at it.
_SUSTAINED_SECONDS = (0.5, 1.2)
# Speech is located syllable by syllable, which makes a walk uneven and its sustained speed too low.
_SPEED_MARGIN = 2.0
_FORGET_SECONDS = 1.0
_SCATTERED = "The latest answers contradict each other."


@dataclass(frozen=True, eq=False)
class _Fix:
    """One window's estimate, as arrays."""

    end: float
    seconds: float  # of its window
    position: np.ndarray
    sigma: np.ndarray
    mirror: np.ndarray | None
    blur: np.ndarray | float = 0.0  # what motion adds to that

    @property
    def middle(self) -> float:
        return self.end - self.seconds / 2


class Tracker:
    """Smooths the positions of a source that may rest, move or jump.

    An estimate tells where the source was in the middle of its window; a fitted line carries that to the present.

    One that lies far from the track is held back. Three such in a row are a jump, and start a new track.
    The faster the source has lately moved, the wider the interval.
    """

    def __init__(self, region: Region) -> None:
        self._region, self._space = region, region.space
        axes = self._space.axes
        self._wraps = np.array([axis.wraps for axis in axes])
        spans = np.ptp(region.bounds, axis=0)
        self._pace = np.minimum([_PACE.get(axis.unit, np.inf) for axis in axes], spans + 1e-6)
        self._alike = np.array([[one.unit == other.unit != "" or one is other for one in axes] for other in axes])
        self._track: list[_Fix] = []
        self._strays: list[_Fix] = []
        self._heard: list[_Fix] = []  # of every track, and the strays

    def update(self, time: float, seconds: float, estimate: Estimate) -> Estimate:
        """Take the estimate of the `seconds` before `time`, and give it with the position and interval at `time`."""
        fix = self._fix(time, seconds, estimate)
        if self._heard and time - self._heard[-1].end > _FORGET_SECONDS:
            self._track, self._strays = [], []
        self._heard = [one for one in self._heard[1 - _MOVING_READINGS :] if time - one.end <= _MOVING_SECONDS] + [fix]
        speed = self._speed()
        # Which moment of its window an estimate tells of is not known: the loudest syllable's, or a standstill's.
        fix = replace(fix, blur=_BLUR * speed * seconds)
        if not self._track or self._continues(self._track, fix):
            self._track = [one for one in self._track if time - one.end <= _FITS[-1][0]] + [fix]
            self._strays = []
        else:
            self._strays = [*self._strays[1 - _JUMP_READINGS :], fix]
            if len(self._strays) == _JUMP_READINGS:
                self._track, self._strays = self._strays, []
        steps = np.abs(np.diff(self._offsets(self._heard), axis=0))
        if len(steps) >= _JUMP_READINGS and (np.median(steps, axis=0) > self._pace * _APART_SECONDS).any():
            return replace(estimate, position=None, interval=None, mirror=None, reason=_SCATTERED)
        position, sigma = self._fit(self._track, time)
        position = self._without_overshoot(position, time)
        # Much of an estimate's error belongs to its place, and does not average out.
        sigma = np.maximum(sigma, np.median([one.sigma for one in self._track[-5:]], axis=0))
        # Since the last window's middle, the source may as well have stopped or turned.
        unseen = speed * (time - max(one.middle for one in self._track))
        return self._named(estimate, position, _INTERVAL_SIGMAS * np.hypot(sigma, unseen))

    def _without_overshoot(self, position: np.ndarray, time: float) -> np.ndarray:
        """Keep a fitted position as near to the latest estimates as their sustained speed allows.

        A jump that is small enough to pass for a walk makes a steep line, which would run on past where the source
        has landed. A walk is many like steps, so the speed is measured without the largest one.
        """
        latest = self._track[-1]
        fixes = [fix for fix in self._track if latest.end - fix.end <= _SUSTAINED_SECONDS[-1] + 1e-6]
        # In the order of their middles, since a long window may still tell of the time before a jump.
        order = np.argsort([fix.middle for fix in fixes])
        offsets = self._offsets(fixes)[order]
        ends, middles = np.array([(fix.end, fix.middle) for fix in fixes])[order].T
        speed = np.zeros_like(position)
        for span in _SUSTAINED_SECONDS:
            within = latest.end - ends <= span + 1e-6
            steps, seconds = np.diff(offsets[within], axis=0), np.diff(middles[within])
            if len(steps) > 1:
                kept = np.arange(len(steps))[:, None] != np.abs(steps).argmax(0)
                speed = np.maximum(speed, np.abs((steps * kept).sum(0)) / np.maximum(seconds @ kept, 0.1))
        reach = _SPEED_MARGIN * speed * (time - latest.middle) + latest.sigma
        return np.clip(position, latest.position + offsets.min(0) - reach, latest.position + offsets.max(0) + reach)

    def _speed(self) -> np.ndarray:
        """On each axis, the fastest that the source has lately moved, beyond what its errors explain."""
        heard = self._heard
        offsets = self._offsets(heard)
        if len(heard) > 2:  # One wild estimate is no motion.
            offsets[1:-1] = np.median([offsets[:-2], offsets[1:-1], offsets[2:]], axis=0)
        ends, sigmas = np.array([fix.end for fix in heard]), np.array([fix.sigma for fix in heard])
        moved = np.abs(offsets[:, None] - offsets) - _INTERVAL_SIGMAS * np.hypot(sigmas[:, None], sigmas)
        seconds = np.maximum(np.abs(ends[:, None] - ends), _APART_SECONDS)
        speed = (moved / seconds[..., None]).max((0, 1)).clip(0)
        speed = (speed * self._alike).max(1)  # A walker may turn into any axis of the same unit.
        # A long window is answered only if the source stayed for much of it.
        unmeasured = max(1 - np.ptp(ends) / _APART_SECONDS, 0) * (_APART_SECONDS / heard[-1].seconds) ** 2
        return np.clip(speed, self._pace * min(unmeasured, 1), 2 * self._pace)

    def _offsets(self, fixes: list[_Fix]) -> np.ndarray:
        """Each position minus the last, without jumps at 360°."""
        positions = np.array([fix.position for fix in fixes])
        steps = self._space.difference(positions, np.vstack([positions[1:], positions[-1:]]))
        return np.cumsum(steps[::-1], axis=0)[::-1]

    def _fix(self, time: float, seconds: float, estimate: Estimate) -> _Fix:
        assert estimate.position
        position = np.array(self._space.position(estimate.position))
        half_width = np.full(len(position), self._region.spacing / 2)
        if estimate.interval:
            low, high = np.transpose([estimate.interval[name] for name in self._space.names])
            half_width = np.where(self._wraps, (high - low) % 360, high - low) / 2
        mirror = np.array(self._space.position(estimate.mirror)) if estimate.mirror else None
        return _Fix(time, seconds, position, np.maximum(half_width / _INTERVAL_SIGMAS, 1e-9), mirror)

    def _continues(self, track: list[_Fix], fix: _Fix) -> bool:
        scatter = self._space.distance(fix.position + 4 * np.hypot(fix.sigma, fix.blur), fix.position)
        off = self._space.distance(self._fit(track, fix.middle)[0], fix.position)
        return bool(off <= scatter + self._region.spacing)

    def _fit(self, track: list[_Fix], time: float) -> tuple[np.ndarray, np.ndarray]:
        """The steadiest fit that the faster ones do not contradict, on each axis, and its standard deviation."""
        latest = track[-1]
        ends, lengths = np.array([(fix.end, fix.seconds) for fix in track]).T
        offsets, sigmas = self._offsets(track), np.array([fix.sigma for fix in track])
        jitter = sigmas * _jitter_share(offsets / latest.sigma)
        sigmas = np.hypot(sigmas, np.array([fix.blur for fix in track]))
        # Windows that share sound share their errors.
        shared = np.minimum.outer(ends, ends) - np.maximum.outer(ends - lengths, ends - lengths)
        correlation = np.maximum(shared, 0) / np.sqrt(np.outer(lengths, lengths))
        middles, trust = ends - lengths / 2, 1 / (sigmas / latest.sigma).mean(1)
        low, high, agreed = -np.inf, np.inf, np.True_
        value, sigma = np.zeros_like(latest.sigma), latest.sigma
        for span, degree in _FITS:
            used = trust * (latest.end - ends <= span + 1e-6)
            degree = min(degree, int(np.ptp(middles[used > 0]) > 0.15))
            weights = np.linalg.pinv(np.vander(middles - time, degree + 1) * used[:, None])[-1] * used
            errors = weights[:, None] * jitter
            fitted, spread = weights @ offsets, np.sqrt(np.einsum("ia,ij,ja->a", errors, correlation, errors))
            low, high = np.maximum(low, fitted - _AGREEMENT * spread), np.minimum(high, fitted + _AGREEMENT * spread)
            agreed = agreed & (low <= high)
            value, sigma = np.where(agreed, fitted, value), np.where(agreed, spread, sigma)
        return latest.position + value, sigma

    def _named(self, estimate: Estimate, position: np.ndarray, half_width: np.ndarray) -> Estimate:
        region = self._region
        # A line can run out of the calibrated region, where no answer was ever given.
        last = region.unwrap(self._track[-1].position)
        inside = np.clip(
            region.unwrap(position), np.minimum(region.bounds[0], last), np.maximum(region.bounds[1], last)
        )
        position = region.as_labelled(inside)
        ends = region.as_labelled(np.array([inside - half_width, inside + half_width])).T.tolist()
        interval = {name: (low, high) for name, (low, high) in zip(self._space.names, ends, strict=True)}
        return replace(estimate, position=self._space.named(position), interval=interval, mirror=self._mirror(position))

    def _mirror(self, position: np.ndarray) -> dict[str, float] | None:
        """Give the mirror image, which turns the other way. One window without it does not outvote the earlier."""
        for fix in reversed(self._track):
            if fix.mirror is not None and self._track[-1].end - fix.end <= _FORGET_SECONDS:
                mirror = fix.mirror + np.where(self._wraps, -1, 1) * self._space.difference(position, fix.position)
                return self._space.named(self._region.as_labelled(mirror))
        return None


def _jitter_share(offsets: np.ndarray) -> np.ndarray:
    """How much of the estimates' stated uncertainty shows as jitter, given them in units of it.

    Second differences are blind to steady motion. Between windows that overlap by four fifths, their median size
    is 0.6 of the jitter.
    """
    if len(offsets) < 10:
        return np.ones(offsets.shape[1])
    return np.clip(np.median(np.abs(np.diff(offsets, 2, axis=0)), axis=0) / 0.6, 0.05, 1)
