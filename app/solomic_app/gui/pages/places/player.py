"""Plays spans of a recording beside the event loop, and tells the moment that is being heard."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QObject, Signal

from solomic import DeviceError, Recording, SolomicError
from solomic.capture import play_parts
from solomic_app.gui.equipment import Equipment
from solomic_app.gui.jobs import Job

Span = tuple[float, float]
Reader = Callable[[float, float], Recording]
"""Reads from a start to an end in seconds. It may stop early, at the end of one of several files."""

_PART_SECONDS = 20.0


class Player(QObject):
    """Plays a recording's talk, one span at a time. Esc stops it, as does anything that needs the sound devices."""

    moved = Signal(float)  # the moment that is heard, on the recording's time axis
    ended = Signal(bool)  # whether it got to the end

    def __init__(self, equipment: Equipment, parent: QObject) -> None:
        super().__init__(parent)
        self._equipment = equipment
        self._job: Job | None = None

    @property
    def is_playing(self) -> bool:
        return self._job is not None and not self._job.cancelling.is_set()

    def play(self, read: Reader, spans: Sequence[Span], by_the_way: bool = False) -> None:
        """Play the spans without a gap.

        With `by_the_way`, for a click that also selects, a missing or busy loudspeaker draws no complaint.
        """
        starts = np.array([start for start, _ in spans])
        due = np.cumsum([0, *(end - start for start, end in spans)])
        reached_the_end = list[None]()

        def work(job: Job) -> None:
            def played(seconds: float) -> None:
                job.check()
                index = min(int(np.searchsorted(due, seconds, "right")), len(spans)) - 1
                job.post_latest(moved, float(starts[index] + seconds - due[index]))

            def moved(time: float) -> None:
                if not job.cancelling.is_set():
                    self.moved.emit(time)

            read(spans[0][0], spans[0][0])  # A file that has moved is named even where there is no loudspeaker.
            play_parts(_parts(read, spans), played)

        def failed(error: SolomicError) -> None:
            if not (by_the_way and isinstance(error, DeviceError)):
                self._equipment.refused.emit(str(error))

        def finished() -> None:
            if self._job is job:
                self._job = None
                self.ended.emit(bool(reached_the_end))

        if spans and not (by_the_way and self._equipment.is_held):
            self._job = job = self._equipment.with_sound("Playing", work, reached_the_end.append, failed, finished)

    def stop(self) -> None:
        if self._job:
            self._job.cancel()


def _parts(read: Reader, spans: Sequence[Span]) -> Iterator[Recording]:
    """Read the spans some seconds at a time, so that hours can be played."""
    for start, end in spans:
        for first, last in pairwise(np.linspace(start, end, math.ceil((end - start) / _PART_SECONDS) + 1).tolist()):
            yield (part := read(first, last))
            while part.frames and last - (first := first + part.seconds) > 0.01:  # It goes on in the next file.
                yield (part := read(first + 1 / part.rate, last))
