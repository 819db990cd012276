"""A loudspeaker, microphones and perhaps a turntable: real, or in the virtual room."""

import threading
from collections.abc import Callable, Generator, Mapping
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from solomic import limits
from solomic.capture.excitation import Excitation
from solomic.data.take import Recording
from solomic.errors import Cancelled
from solomic.progress import Progress, silent

# Long enough for the test noise to pass a sound card's buffers and fill the room.
_ARRIVAL_SECONDS = 1.0


@dataclass(frozen=True, eq=False)
class Block:
    """A short stretch of what the microphones hear."""

    samples: np.ndarray  # (frames, channels)
    broken: bool = False  # the device says that it lost samples
    time: float = 0.0  # at which its last frame was heard, by the rig's clock


class Movement:
    """One unbroken move of the source, timed by the rig's clock. This plain kind is somebody's hand."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self.began: float | None = None
        self.share: float | None = None  # of the way, for a user who cannot see the source because it is simulated
        self.readings: list[tuple[float, float]] = []  # times, and the shares of the way that were covered by then

    def go(self) -> None:
        self.began = self._now()

    def arrived(self) -> float | None:
        """Return when the source got to the end, if that is known yet. Raises if the move failed."""
        return None


class Rig(Protocol):
    """The equipment that records takes: a sound card, or the virtual room.

    It does one thing at a time and holds no device in between. A new call stops the one before it.
    """

    name: str  # the microphone's
    simulation: str  # `VIRTUAL_ROOM`, or "" for real equipment
    channels: int
    excitation: Excitation
    moves: tuple[str, ...]  # the axes along which it moves the source by itself
    rng: np.random.Generator  # for its noise

    @property
    def rate(self) -> int: ...

    def describe(self) -> dict[str, str]:
        """The equipment, for the report."""

    def now(self) -> float:
        """Read the rig's clock, in seconds."""

    def play(self, sound: np.ndarray | None, loop_from: int | None = None) -> Generator[Block, None, None]:
        """Give what the microphones hear of a sound until closed. With None, no output is opened.

        At its end the sound goes on from the frame `loop_from`, if there is one.
        """

    def stream(self, play: bool = False) -> Generator[Recording, None, None]:
        """Short blocks of what the microphones hear, with the test noise if `play`, until closed."""

    def check_reach(self, position: Mapping[str, float]) -> None:
        """Raise if `move` would refuse the position."""

    def move(self, position: Mapping[str, float], progress: Progress = silent) -> None:
        """Return once the source is at rest there, as far as the axes in `moves` go."""

    def travel(
        self, start: Mapping[str, float], end: Mapping[str, float], seconds: float, by_hand: bool
    ) -> AbstractContextManager[Movement]:
        """Put the source at the start of a move. Once told to go it moves beside `play`, until the context is left."""

    def placed(self, position: Mapping[str, float]) -> None:
        """Note that the source was put at a position by hand."""

    def stop(self) -> None:
        """End sound and motion at once, from any thread. The call in progress raises `Cancelled`."""


class StopSwitch:
    """Lets any thread stop the one thing that a rig is doing."""

    def __init__(self) -> None:
        self._current = threading.Event()

    def begin(self) -> threading.Event:
        """Stop what went before, and give the event that stops what follows."""
        previous, self._current = self._current, (stopped := threading.Event())
        previous.set()
        return stopped

    def stop(self) -> None:
        self._current.set()


def sleep(stopped: threading.Event, seconds: float) -> None:
    """Wait so long, and raise `Cancelled` as soon as `stopped` is set."""
    if stopped.wait(max(seconds, 0)):
        raise Cancelled


def record_query(rig: Rig, seconds: float, play: bool = False, progress: Progress = silent) -> Recording:
    """Record so many seconds to locate, with the test noise if `play`."""
    wanted = round(seconds * rig.rate)
    limits.check_audio(wanted, rig.rate, rig.channels)
    total, blocks, frames = wanted + round(play * _ARRIVAL_SECONDS * rig.rate), [], 0
    with closing(rig.stream(play)) as stream:
        for block in stream:
            blocks.append(block.samples)
            frames += block.frames
            progress("Listening", min(frames / total, 1))
            if frames >= total:
                break
    return Recording(np.concatenate(blocks)[total - wanted : total], rig.rate)
