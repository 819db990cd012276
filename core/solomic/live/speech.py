"""The latest speech, held in memory for those who learn from it."""

from collections import deque
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from solomic.data.take import Recording
from solomic.live.encoder import TICK_SECONDS

_SEGMENT_SECONDS, _KEPT_SECONDS, _SAME_TALK_SECONDS = 2.0, 60.0, 3.0


@dataclass(frozen=True)
class SpeechSegment:
    """Up to two seconds of talk without a pause."""

    sound: Recording
    began: datetime
    place: str | None  # the name at its end, also an ignored one


class RecentSpeech:
    """Gathers steps of speech into segments, and forgets them after a minute. Nothing here is ever written."""

    def __init__(self) -> None:
        self._kept: deque[tuple[datetime, Recording]] = deque()  # each step with its end
        self._open: list[Recording] = []
        self._began = datetime.min
        self._place: str | None = None

    def add(self, when: datetime, step: Recording | None, place: str | None) -> SpeechSegment | None:
        """Take the step that ends now, or None for a pause. Gives a segment when one is complete."""
        while self._kept and (when - self._kept[0][0]).total_seconds() > _KEPT_SECONDS:
            self._kept.popleft()
        if step:
            self._began = self._began if self._open else when - timedelta(seconds=step.seconds)
            self._place = place
            self._open.append(step := Recording.accepted(step.samples.copy(), step.rate))
            self._kept.append((when, step))
        if not self._open or (step and len(self._open) < _SEGMENT_SECONDS / TICK_SECONDS):
            return None
        steps, self._open = self._open, []
        return SpeechSegment(joined(steps), self._began, self._place)

    def last(self, seconds: float) -> Recording | None:
        """Up to so much of the latest talk, without its pauses."""
        kept = list(self._kept)[-max(round(seconds / TICK_SECONDS), 1) :]
        breaks = [n for n in range(1, len(kept)) if (kept[n][0] - kept[n - 1][0]).total_seconds() > _SAME_TALK_SECONDS]
        return joined([step for _, step in kept[max(breaks, default=0) :]]) if kept else None


def joined(parts: list[Recording]) -> Recording:
    """Put recordings end to end."""
    return Recording.accepted(np.concatenate([part.samples for part in parts]), parts[0].rate)
