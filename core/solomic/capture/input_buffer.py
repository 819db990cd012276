"""Collects what the microphones hear, and finds the played sound in it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from solomic.capture.measures import LONGEST_DELAY_SECONDS, onset, round_trip
from solomic.capture.rig import Block
from solomic.data.take import Recording

# An input clicks or delivers zeros as it starts.
START_UP_SECONDS = 0.15
# Bluetooth and HDMI outputs stay mute for a second or two after their stream opens, or after its first sound.
WAKE_SECONDS = 3.0
_PROMPT_ONSET_SECONDS = 0.1

Meter = Callable[[float, float], None]
"""Called with the share that is recorded and the present level in dBFS."""


@dataclass(frozen=True, eq=False)
class Arrival:
    """When a played sound reached the microphone."""

    delay: int  # of the round trip, in frames
    mute: int  # the frames at the sound's start that the output swallowed
    background: Recording  # from before the sound began


class InputBuffer:
    """The blocks that a rig has delivered so far. It waits for more when later frames are asked for."""

    def __init__(self, blocks: Iterator[Block], rate: int, meter: Meter) -> None:
        self._blocks, self.rate, self._meter = blocks, rate, meter
        self._kept: list[tuple[int, Block]] = []  # each with its first frame
        self._share = 0.0
        self.frames = 0
        self.expected = 1  # frames in all, for the meter

    def until(self, stop: int, start: int = 0) -> Recording:
        """Give the frames from `start` to `stop`, as soon as they are heard."""
        while self.frames < stop:
            block = next(self._blocks)
            first, self.frames = self.frames, self.frames + len(block.samples)
            self._kept.append((first, block))
            self._share = max(self._share, min(self.frames / self.expected, 1))
            self._meter(self._share, Recording(block.samples, self.rate).level_db)
        parts = [block.samples[max(start - first, 0) : max(stop - first, 0)] for first, block in self._kept]
        return Recording(np.concatenate(parts), self.rate)

    def is_broken(self, start: int, stop: int) -> bool:
        """Whether the device says that it lost samples among those frames."""
        return any(block.broken and start - len(block.samples) < first < stop for first, block in self._kept)

    def time_of(self, frame: int) -> float:
        """When a frame was heard, by the rig's clock. Blocks can only be late, so the earliest tells best."""
        return min(block.time - (first + len(block.samples) - frame) / self.rate for first, block in self._kept)

    def forget(self, before: int) -> None:
        """Drop the blocks that end before a frame."""
        self._kept = [(first, block) for first, block in self._kept if first + len(block.samples) > before]

    def find(self, sound: np.ndarray, lead: int, timed: int, soon: int) -> Arrival | None:
        """The arrival of a sound that starts with `lead` frames of silence, or None if it is not heard.

        It is timed by its first `timed` frames: after `soon` frames are heard, and again later if that is too early.
        """
        wake, margin = round(WAKE_SECONDS * self.rate), self.rate // 2
        for frames in (soon, max(soon, lead + wake + 2 * margin) + round(LONGEST_DELAY_SECONDS * self.rate)):
            recording = self.until(frames)
            channel = recording.channel_levels_db.argmax()
            delay = round_trip(sound[: min(timed + wake, frames)], recording.samples[:, channel], self.rate)
            if delay is None:
                continue
            background = recording.part(round(START_UP_SECONDS * self.rate), delay + lead - self.rate // 20)
            waking = recording.samples[delay + lead :, channel][: wake + margin]
            if (begins := onset(waking, background.samples[:, channel], self.rate)) is not None:
                return Arrival(delay, min(max(begins - round(_PROMPT_ONSET_SECONDS * self.rate), 0), wake), background)
            if len(waking) == wake + margin:  # The sound is faint, or a sweep that starts below hearing.
                return Arrival(delay, wake, background)
        return None
