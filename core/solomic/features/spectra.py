"""Short-time power spectra on one frequency grid for every sample rate. All features derive from them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start
from numpy.lib.stride_tricks import sliding_window_view

from solomic.data.take import Recording
from solomic.features import loudness
from solomic.features.room_ripple import RoomRipples

# A whole number of samples, with small prime factors, at every common rate.
FRAME_SECONDS = 0.2
BIN_HZ = 1 / FRAME_SECONDS
TOP_HZ = 24_000.0
# Anti-aliasing filters shape what lies above this share of the sample rate.
USABLE_SHARE = 0.45
SLICES = 10
# Squared Hann windows at a third of their length sum to a constant, so a sweep leaves no ripple.
_HOPS_PER_FRAME = 3
_FRAMES_PER_SLICE = 3
_FRAMES_PER_BATCH = 32
# From 300 to 3,500 Hz, which every sample rate has.
_LEVEL_BINS = slice(60, 700)
PAUSE_SHARE = 0.3
_LEAST_PAUSE_SECONDS = 1.5


@dataclass(frozen=True, eq=False)
class Spectra:
    """A recording's power and cross spectral densities, by Welch's method: all that the models know of it.

    Bin k lies at k · BIN_HZ, up to half the sample rate or TOP_HZ. The recording is also cut into up to ten equal
    slices with spectra of their own, from which excerpts are made without its audio.
    """

    power: np.ndarray  # (channels, bins)
    cross: np.ndarray  # (channels - 1, bins), complex: each channel against the one before it
    slices: np.ndarray  # (slices, channels, bins): the power in turn; one slice for a sweep, a clap or a response
    seconds: float = 1.0  # of sound behind the estimate; infinite for an impulse response, which has no scatter
    slice_cross: np.ndarray | None = None  # (slices, channels - 1, bins), where it was kept
    steady: bool = True  # as noise is, and speech and claps are not
    pauses: "Spectra | None" = None  # of the quietest frames of a long, unsteady sound: what else was sounding
    under_db: float = 0.0  # of such pauses: how much quieter they are than the whole sound
    speech_seconds: float | None = None  # None unless the network has listened to it

    @property
    def noise_variance(self) -> float:
        """The variance that a steady noise source of this length leaves in each cepstral coefficient."""
        return FRAME_SECONDS / float(np.clip(self.seconds - FRAME_SECONDS / 2, 0.1, 60))

    @property
    def band_level_db(self) -> float:
        """The mean of the bins' levels in dB, in which a faint band counts as much as a loud one."""
        return float(10 * np.log10(self.power[:, _LEVEL_BINS] + 1e-20).mean())

    def cut(self, bins: int) -> Self:
        """The lowest `bins` alone, as views."""
        return replace(
            self,
            power=self.power[:, :bins],
            cross=self.cross[:, :bins],
            slices=self.slices[..., :bins],
            slice_cross=None if self.slice_cross is None else self.slice_cross[..., :bins],
            pauses=self.pauses and self.pauses.cut(bins),
        )

    def excerpt(self, start: int, stop: int) -> "Spectra":
        """The spectra of some of the slices alone."""
        slices, seconds = self.slices[start:stop], self.seconds * (stop - start) / len(self.slices)
        power, crosses = slices.mean(0), None if self.slice_cross is None else self.slice_cross[start:stop]
        cross = self.cross_at(power) if crosses is None else crosses.mean(0)
        return Spectra(power, cross, slices, seconds, crosses, self.steady)

    def with_ripples(self, ripples: RoomRipples) -> "Spectra":
        """Return these spectra with the network's ripples, of as many slices, in place of the measured ones."""
        whole, each = ripples.gains(self.power, ripples.whole), ripples.gains(self.slices, ripples.slices)
        return replace(
            self,
            power=whole * self.power,
            cross=whole * self.cross,
            slices=each * self.slices,
            slice_cross=None if self.slice_cross is None else each * self.slice_cross,
            steady=False,
            speech_seconds=ripples.speech_seconds,
        )

    def halves(self) -> "tuple[Spectra, ...]":
        """Split the sound into an earlier and a later half, however long its pauses. A single event gives none."""
        count = len(self.slices)
        if count < 2:
            return ()
        shares = self.slice_shares().cumsum()
        middle = int(np.abs(shares[:-1] - shares[-1] / 2).argmin()) + 1
        return self.excerpt(0, middle), self.excerpt(middle, count)

    def slice_shares(self) -> np.ndarray:
        """How much each slice contributes, up to 3.5 kHz, which every sample rate has."""
        return (self.slices[:, 0, :700:4] / (self.power[0, :700:4] + 1e-35)).sum(1)

    def cross_at(self, power: np.ndarray) -> np.ndarray:
        """The cross-spectra that other powers would have with this coherence."""
        change = np.sqrt(power / (self.power + 1e-35))
        return self.cross * change[1:] * change[:-1]


def usable_bins(rate: float) -> int:
    """How many bins lie below the anti-aliasing filter of this sample rate."""
    return int(USABLE_SHARE * rate / BIN_HZ)


def squared(spectra: np.ndarray) -> np.ndarray:
    """The squared magnitude of complex values."""
    return np.square(spectra.real) + np.square(spectra.imag)


def analyse(
    recording: Recording,
    is_response: bool = False,
    with_pauses: bool = True,
    ripples: Callable[[Recording, int], RoomRipples] | None = RoomRipples.of,
    is_speech: bool = False,
) -> Spectra:
    """Estimate the spectra of a take or a query.

    Steady sound gets a plain mean over its frames. A single sweep or clap is cut out of its noise. Speech and other
    unsteady sound get a weighted mean, and speech also the network's `ripples`, unless that is None. If it is long
    and `with_pauses` is set, it gets the spectra of its pauses too. An impulse response gives the spectra that white
    noise through it would.

    A stream has encoded its sound already. It gives its own `ripples`, and says if it `is_speech`, which under a loud
    fan would pass for steady.
    """
    if is_response:
        return _single_event(recording, np.inf)
    starts = _frame_starts(recording, padded=False)
    spectra, levels = _welch(recording, starts)
    if not is_speech and loudness.is_steady(levels):
        return spectra
    if not is_speech and loudness.is_single_event(loudness.band_levels(spectra.slices.sum(1))):
        first, last = starts[loudness.sounding(levels)[[0, -1]]]
        event = recording.part(first, last + round(recording.rate * FRAME_SECONDS))
        return replace(_single_event(event, recording.seconds), steady=False)
    weights = loudness.frame_weights(levels)
    has_pauses = with_pauses and PAUSE_SHARE * recording.seconds >= _LEAST_PAUSE_SECONDS
    pauses = _pauses(recording, spectra, starts, levels, weights) if has_pauses else None
    # The network needs about a second, and a take needs two halves.
    slices = min(int(np.clip(recording.seconds, 2, SLICES)), len(spectra.slices)) if with_pauses else 1
    weighted = replace(_welch(recording, starts, weights, slices)[0], steady=False, pauses=pauses)
    if not ripples:
        return weighted
    estimated = ripples(recording, slices)
    # Only a voice hides the room. The network would blur a clap, and take disturbed noise for the background.
    least_seconds = recording.seconds / 2 if loudness.is_mostly_steady(levels) else 0
    if is_speech or estimated.speech_seconds > least_seconds:
        return weighted.with_ripples(estimated)
    return replace(weighted, speech_seconds=0.0)


def _pauses(
    recording: Recording, whole: Spectra, starts: np.ndarray, levels: np.ndarray, weights: np.ndarray
) -> Spectra:
    """The spectra of the quietest frames, at their plain level.

    They are weighted like the take itself, so that a voice in the background shows as it does there.
    """
    quiet = loudness.quietest(levels, PAUSE_SHARE)
    level_db = _welch(recording, starts[quiet])[0].band_level_db
    weighted = _welch(recording, starts[quiet], weights[quiet] / weights[quiet].mean(0))[0]
    gain = np.float32(10 ** ((level_db - weighted.band_level_db) / 10))
    power, under_db = gain * weighted.power, float(10 * np.log10(whole.power[:, _LEVEL_BINS].mean())) - level_db
    return Spectra(power, gain * weighted.cross, power[None], PAUSE_SHARE * recording.seconds, under_db=under_db)


def _single_event(recording: Recording, seconds: float) -> Spectra:
    """The spectra of a sweep, a clap or a response, padded so that its first and last samples count in full."""
    whole = _welch(recording, _frame_starts(recording, padded=True))[0]
    return Spectra(whole.power, whole.cross, whole.power[None], seconds)


def _welch(
    recording: Recording, starts: np.ndarray, weights: np.ndarray | None = None, slices: int = SLICES
) -> tuple[Spectra, np.ndarray]:
    """The spectra, and the (frames, bands) levels. `weights` has that shape too, and a mean of 1 in each band."""
    count = int(np.clip(len(starts) // _FRAMES_PER_SLICE, 1, slices))
    parts = np.array_split(np.arange(len(starts)), count)
    powers, crosses, levels = [], [], []
    for part in parts:
        power_sum, cross_sum = np.float32(0), np.complex64(0)
        for rows, frames in frame_spectra(recording, starts, part):
            power, cross = squared(frames), frames[:, 1:] * frames[:, :-1].conj()
            levels.append(loudness.band_levels(power.sum(1)))
            if weights is not None:
                by_bin = loudness.per_bin(weights[rows], power.shape[-1])[:, None]
                power, cross = power * by_bin, cross * by_bin
            power_sum, cross_sum = power_sum + power.sum(0), cross_sum + cross.sum(0)
        powers.append(power_sum / len(part))
        crosses.append(cross_sum / len(part))
    shares = np.array([len(part) / len(starts) for part in parts], np.float32)[:, None, None]
    in_turn, slice_cross = np.array(powers, np.float32), np.array(crosses, np.complex64)
    spectra = Spectra((shares * in_turn).sum(0), (shares * slice_cross).sum(0), in_turn, recording.seconds, slice_cross)
    return spectra, np.concatenate(levels)


def _frame_starts(recording: Recording, padded: bool) -> np.ndarray:
    """Where each frame starts, in samples; negative where it begins in the padding."""
    length = round(recording.rate * FRAME_SECONDS)
    if padded:
        return np.arange(-length, recording.frames + 1, length / _HOPS_PER_FRAME).round().astype(int)
    spare = recording.frames - length  # Spread out, so that the last samples of a short clip count too.
    return np.linspace(0, spare, int(np.ceil(spare * _HOPS_PER_FRAME / length)) + 1).round().astype(int)


@cache
def _window(rate: int) -> np.ndarray:
    hann = np.hanning(round(rate * FRAME_SECONDS) + 1)[:-1]
    return np.asarray(hann / np.sqrt(rate * np.square(hann).sum()), np.float32)


def frame_spectra(
    recording: Recording, starts: np.ndarray, rows: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The short-time Fourier transform of the frames at `starts[rows]`, in batches that bound the memory.

    Yields each batch's rows with their complex (frames, channels, bins), scaled so that the squares are densities.
    """
    length = round(recording.rate * FRAME_SECONDS)
    for batch in np.array_split(rows, -(-len(rows) // _FRAMES_PER_BATCH)):
        first, last = starts[batch[0]], starts[batch[-1]] + length
        signal: np.ndarray = recording.samples[max(first, 0) : last].T
        if starts[0] < 0:
            signal = np.pad(signal, ((0, 0), (max(-first, 0), max(last - recording.frames, 0))))
        else:
            signal = signal - signal.mean(1, keepdims=True)
        frames: np.ndarray = sliding_window_view(signal, length, axis=1).swapaxes(0, 1)[starts[batch] - first]
        yield (
            batch,
            scipy.fft.rfft(frames * _window(recording.rate), overwrite_x=True)[..., : round(TOP_HZ / BIN_HZ) + 1],
        )
