"""The virtual room's source on its way along an arc or a line."""

from collections.abc import Callable

import numpy as np

from solomic.capture.rig import Movement

_TICK_SECONDS = 0.1
_START_UP_SECONDS = (0.2, 1.5)
# A hand's pace wavers with these periods, by about a third in all.
_WAVERING_SECONDS = np.array([4.3, 7.1, 13.0, 23.0])
_WAVERING = 0.22


class SimulatedMovement(Movement):
    """A move of the virtual source.

    It sets off after a moment. A motor keeps one speed and may print its angle; a hand's pace is uneven.
    """

    def __init__(
        self, now: Callable[[], float], seconds: float, by_hand: bool, prints: bool, rng: np.random.Generator
    ) -> None:
        super().__init__(now)
        self.by_hand = by_hand
        self._prints = prints and not by_hand
        self._times = rng.uniform(*_START_UP_SECONDS) + np.linspace(0, seconds, round(seconds / _TICK_SECONDS) + 2)
        waves = np.sin(2 * np.pi * (self._times[1:, None] / _WAVERING_SECONDS + rng.random(len(_WAVERING_SECONDS))))
        covered = np.append(0, np.cumsum(np.exp(by_hand * _WAVERING * waves.sum(1))))
        self._shares = covered / covered[-1]

    def time_at(self, share: float) -> float:
        """When the source passes that share of its way, by the rig's clock."""
        assert self.began is not None
        return self.began + float(np.interp(share, self._shares, self._times))

    def advance(self) -> None:
        """Bring `share` and the readings up to the present."""
        if self.began is None:
            return
        elapsed = self._now() - self.began
        if self._prints:
            due = slice(len(self.readings), int(np.searchsorted(self._times, elapsed)))
            self.readings += zip(self.began + self._times[due], self._shares[due], strict=True)
        self.share = float(np.interp(elapsed, self._times, self._shares))

    def arrived(self) -> float | None:
        return self.time_at(1) if self.began is not None and self._now() >= self.time_at(1) else None
