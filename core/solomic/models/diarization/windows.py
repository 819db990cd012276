"""Cuts a recording of any length into short windows of sound, and computes their features."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import scipy  # loads its modules on first use, which keeps them off the start

from solomic.data.take import SILENCE_DB, Recording
from solomic.errors import using_temporary_folder
from solomic.features import loudness
from solomic.features.cepstrum import Layout, components, segment_layout
from solomic.features.spectra import FRAME_SECONDS, Spectra, frame_spectra, squared
from solomic.models.similarity import Similarity

# A window spans three steps, and speaks for the middle one. From four steps apart, two share no sound.
STEP_SECONDS, SEPARATE_STEPS = 0.4, 4
OVERLAP_SECONDS = (SEPARATE_STEPS - 0.5) * STEP_SECONDS
BLOCK_SECONDS = 50 * STEP_SECONDS
_FRAMES_PER_STEP = 6
# A meeting has fewer pauses than one talker.
_PAUSE_SHARE = 0.15
# From 125 Hz to 2 kHz, a step with sound is this far over whatever lasts for five seconds, as a fan does.
_VOICE_BANDS, _OVER_THE_FLOOR_DB, _STEADY_FRAMES = slice(1, 16), 5.0, 75
# Neither a voice nor a headset ripples the spectrum with such delays, and below this a head may move.
LATE_S, _STEADY_RIPPLE_HZ = 0.02, 1_300
_BATCH_VALUES = 2**20


@dataclass(frozen=True, eq=False)
class Block:
    """What is known of some seconds of a recording without looking at the rest."""

    starts: np.ndarray  # (windows,): of each one's middle step, in seconds
    persistence: np.ndarray  # the correlation of the late echoes in windows that just do not overlap
    floor_db: np.ndarray  # (bands,): the level of the pauses


class Windows:
    """The features of a recording's windows. They wait in a temporary file, so that memory stays flat."""

    def __init__(self, channels: list[int]) -> None:
        self._channels, self.layout = channels, segment_layout(len(channels))
        with using_temporary_folder():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self.blocks: list[Block] = []

    def close(self) -> None:
        with suppress(OSError):  # It tries again to write what a full disk refused.
            self._file.close()

    @property
    def starts(self) -> np.ndarray:
        """The start of each window's middle step, in seconds."""
        return np.concatenate([np.empty(0), *(block.starts for block in self.blocks)])

    def add(self, sound: Recording, start: float) -> None:
        """Add the next block, of up to `BLOCK_SECONDS`. Its pauses and its steady sound make no windows."""
        steps = int(sound.seconds / STEP_SECONDS + 1e-3)
        if steps < 3 or sound.level_db < SILENCE_DB:
            return
        hop = STEP_SECONDS / _FRAMES_PER_STEP
        first = ((np.arange(steps * _FRAMES_PER_STEP) + 0.5) * hop - FRAME_SECONDS / 2) * sound.rate
        sound = Recording.accepted(sound.samples[:, self._channels], sound.rate)
        bins = self.layout.bins + loudness.BAND_BINS
        batches = frame_spectra(sound, first.round().astype(int), np.arange(len(first)))
        frames = np.concatenate([frames[..., :bins].copy() for _, frames in batches])
        power, cross = squared(frames), frames[:, 1:] * frames[:, :-1].conj()
        levels = loudness.band_levels(power.sum(1))
        heard = np.flatnonzero(_stands_out(levels).reshape(steps, -1).any(1))
        weights = loudness.per_bin(loudness.frame_weights(levels), bins)[:, None]
        # A fan has a ripple of its own, which would make all seats alike. Smooth noise of its level takes its place.
        pauses, total = loudness.quietest(levels, _PAUSE_SHARE), _by_window(weights)[heard]
        noise = power[pauses].mean(0)
        smooth = loudness.per_bin(loudness.band_levels(noise) / loudness.BAND_BINS, bins)
        features = self._features(
            np.maximum(_by_window(power * weights)[heard] - total * noise, 0) + total * smooth,
            _by_window(cross * weights)[heard] - total * cross[pauses].mean(0),
        )
        with using_temporary_folder():
            self._file.write(features.astype(np.float16).tobytes())
            self._file.flush()
        floor_db = 10 * np.log10(np.quantile(levels, 0.05, axis=0))
        self.blocks.append(Block(start + STEP_SECONDS * heard, self._persistence(features, heard), floor_db))

    def batches(self) -> Iterator[tuple[slice, np.ndarray]]:
        """Read the features of all windows, some rows at a time."""
        width, done = len(self.layout.order), 0
        self._file.seek(0)
        while stored := self._file.read(2 * width * (_BATCH_VALUES // width)):
            features = np.frombuffer(stored, np.float16).reshape(-1, width).astype(np.float32)
            yield slice(done, done := done + len(features)), features

    def features(self, rows: np.ndarray) -> np.ndarray:
        """Read the features of some windows, whose rows are given in rising order."""
        return np.concatenate(
            [batch[rows[(rows >= span.start) & (rows < span.stop)] - span.start] for span, batch in self.batches()]
        )

    def _features(self, power: np.ndarray, cross: np.ndarray) -> np.ndarray:
        if not len(power):
            return np.empty((0, len(self.layout.order)), np.float32)
        curves = [components(Spectra(own, between, own[None])) for own, between in zip(power, cross, strict=True)]
        return self.layout.transform(np.array(curves))

    def _persistence(self, features: np.ndarray, steps: np.ndarray) -> np.ndarray:
        _, earlier, later = np.intersect1d(steps + SEPARATE_STEPS, steps, return_indices=True)
        if not len(earlier):
            return np.empty(0)
        similarity = plain_similarity(self.layout, features)
        subbands = similarity.subbands
        late = subbands.per_coefficient(
            subbands.has_source & (subbands.quefrency >= LATE_S) & (subbands.hertz < _STEADY_RIPPLE_HZ)
        )
        ripples = similarity.ripples(features)[:, late]
        return (ripples[earlier] * ripples[later]).mean(1)


def plain_similarity(layout: Layout, features: np.ndarray) -> Similarity:
    """Fit a similarity that takes nothing for shared, since all of the sound may be from one seat."""
    return Similarity.fit(layout, features, np.zeros(len(features), int))


def _stands_out(levels: np.ndarray) -> np.ndarray:
    level_db = 10 * np.log10(levels[:, _VOICE_BANDS].sum(1))
    return level_db > scipy.ndimage.grey_opening(level_db, _STEADY_FRAMES) + _OVER_THE_FLOOR_DB


def _by_window(frames: np.ndarray) -> np.ndarray:
    steps = frames.reshape(len(frames) // _FRAMES_PER_STEP, _FRAMES_PER_STEP, *frames.shape[1:]).sum(1)
    padded = np.pad(steps, ((1, 1), (0, 0), (0, 0)))
    return padded[:-2] + steps + padded[2:]
