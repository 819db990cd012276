"""Keeps decoded sound in step with the clock that a player shows.

A container gives each packet a time. A camera's sound can start late or drop out, so a count of its samples drifts
from those times, by which people write their labels.
"""

from collections.abc import Iterator

import numpy as np

# Timestamps that come from a computer's clock jitter by less. Following that would only tear the sound.
TOLERANCE_SECONDS = 0.1
# Sound that is earlier than this does not overlap what went before: the clock has started again.
_RESTART_SECONDS = 1.0
_SILENT_FRAMES = 2**14


class PlayerClock:
    """Places blocks of sound at their timestamps: it fills a gap with silence, and drops what overlaps.

    `origin` is the timestamp at which a player shows 0:00, and `position` the frame that comes next. Where the
    timestamps go back, or leap by over `longest_gap` seconds, as in clips that were joined, the sound just goes on.
    """

    def __init__(self, rate: int, channels: int, origin: float, longest_gap: float, position: int = 0) -> None:
        self._rate, self._channels, self._origin, self._longest_gap = rate, channels, origin, longest_gap
        self.position = position
        self.gaps: list[tuple[int, int]] = []  # the frames that were filled, from and to
        self.has_restarted = False

    def place(self, samples: np.ndarray, timestamp: float | None) -> Iterator[np.ndarray]:
        """Yield this block (frames, channels) as it is to be heard, after any silence that comes before it."""
        late = 0.0 if timestamp is None else timestamp - self._origin - self.position / self._rate
        if not -_RESTART_SECONDS <= late <= self._longest_gap:
            self._origin += late
            self.has_restarted = True
        elif late > TOLERANCE_SECONDS:
            yield from self.silence(late)
        elif late < -TOLERANCE_SECONDS:
            samples = samples[round(-late * self._rate) :]
        self.position += len(samples)
        yield samples

    def silence(self, seconds: float) -> Iterator[np.ndarray]:
        """Yield a gap of this length in blocks, so that a long one takes no memory."""
        end = self.position + round(seconds * self._rate)
        self.gaps.append((self.position, end))
        while frames := min(end - self.position, _SILENT_FRAMES):
            self.position += frames
            yield np.zeros((frames, self._channels), np.float32)
