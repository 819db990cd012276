"""The room's ripple under speech, as the network estimates it.

A mean of a voice's spectra keeps much of the voice: its harmonics stand where they happened to stand. The network
takes them out, and leaves a band flat where the sound says nothing about the room.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from solomic.data.take import Recording
from solomic.network import frames
from solomic.network.inference import Encoding, ripples_of_sums

# Cost: a long take is encoded in blocks of 20 s. Each has a noise floor of its own.
_BLOCK_STEPS = 400
# The estimate fades out over so many bins at each end, since a step would pass for echoes.
_FADE_BINS = 4


@dataclass(frozen=True, eq=False)
class RoomRipples:
    """The ripple that one channel of a sound has over `frames.BINS`."""

    channel: int
    whole: np.ndarray  # (bins,)
    slices: np.ndarray  # (slices, bins): of equal parts of the sound in turn
    speech_seconds: float

    @classmethod
    def of(cls, recording: Recording, slices: int = 1) -> "RoomRipples":
        """Estimate them in the loudest channel."""
        channel, count = loudest_channel(recording), frames.step_count(recording.seconds)
        members = np.arange(count) * slices // count == np.arange(slices)[:, None]
        sums, speech = np.zeros((1, 1, 1), np.float32), 0.0
        for steps in np.array_split(np.arange(count), -(-count // _BLOCK_STEPS)):
            encoding = Encoding.of(recording.samples[:, channel], recording.rate, range(steps[0], steps[-1] + 1))
            sums = sums + encoding.summed(members[:, steps])
            speech += encoding.speech_seconds
        sizes = members.sum(1)
        if slices > 1:
            sums, sizes = np.r_[sums.sum(0, keepdims=True), sums], np.r_[count, sizes]
        means = ripples_of_sums(sums, sizes).mean
        return cls(channel, means[0], means[-slices:], speech)

    def gains(self, power: np.ndarray, ripples: np.ndarray) -> np.ndarray:
        """The gains (..., 1, bins) that give this channel of (..., channels, bins) spectra these ripples.

        A voice is common to all channels, so one gain serves them all, and their differences stay as measured.
        """
        own = power[..., self.channel, frames.BINS]
        measured = np.log(own + 1e-9 * own.max(-1, keepdims=True) + 1e-35) @ frames.lifter()
        gains = np.ones((*power.shape[:-2], 1, power.shape[-1]), np.float32)
        gains[..., 0, frames.BINS] = np.exp((ripples - measured) * _fade())
        return gains


def loudest_channel(recording: Recording) -> int:
    """The channel that the network listens to."""
    return int(recording.channel_levels_db.argmax()) if recording.channels > 1 else 0


@cache
def _fade() -> np.ndarray:
    rising = np.minimum(np.arange(1, frames.WIDTH + 1) / _FADE_BINS, 1)
    return (rising * rising[::-1]).astype(np.float32)
