"""Cepstral features: for each half octave of a spectrum, the strength of its ripple at each echo delay.

An echo that arrives τ late ripples the log spectrum with a period of 1/τ. So the cosine transform of a band, its
cepstrum, sorts the echoes by delay, which is called quefrency there.

The coefficients of one band, one range of quefrencies and one kind of channel component form a sub-band. Within a
sub-band they change with position at one pace, and a source disturbs them alike: a voice's formants lie below 3 ms,
and its pitch near 4 to 12 ms.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start

from solomic.features.spectra import BIN_HZ, FRAME_SECONDS, TOP_HZ, Spectra, usable_bins
from solomic.features.temperature import STRETCH_MARGIN
from solomic.limits import MIN_RATE

# 3500, 4950 and 7000 Hz lie just inside the usable range of 8, 11.25 and 16 kHz recordings.
BAND_EDGES_HZ = (80, 155, 220, 310, 440, 620, 880, 1240, 1750, 2480, 3500, 4950, 7000, 9900)
DELAY_EDGES_S = (0.0, 0.001, 0.003, 0.008, 0.02, 0.045, 0.085)
ECHO_DELAY_S = 0.003
_SMALLEST_SUBBAND = 6


class Component(IntEnum):
    """What the channels are combined into. The source is in the first alone; it cancels in the others."""

    MEAN = 0  # of the channels' log spectra
    DIFFERENCE = 1  # between them
    COHERENCE = 2  # of neighbouring channels: its real and imaginary part


@dataclass(frozen=True, eq=False)
class Subbands:
    """Some or all of a layout's sub-bands, with the sums and repeats between them and their coefficients.

    A sub-band's coefficients lie together, and those of the channels' mean come first.
    """

    columns: np.ndarray  # for each coefficient, its index in the whole layout
    sizes: np.ndarray  # this and the rest: for each sub-band
    hertz: np.ndarray  # the band's centre; 0 for the envelope, which spans all bands
    quefrency: np.ndarray  # the shortest echo delay in it, in seconds
    component: np.ndarray

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def echoes(self) -> np.ndarray:
        """Flags the sub-bands that hold the room's echoes. A head, a loudspeaker or a voice shapes only the others."""
        return self.quefrency >= ECHO_DELAY_S

    @cached_property
    def has_source(self) -> np.ndarray:
        """Flags the sub-bands of the channels' mean, in which the source's own spectrum does not cancel."""
        return self.component == Component.MEAN

    @cached_property
    def starts(self) -> np.ndarray:
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def spans(self) -> list[slice]:
        """For each sub-band, where its coefficients lie."""
        return [slice(start, start + size) for start, size in zip(self.starts, self.sizes, strict=True)]

    def select(self, chosen: np.ndarray) -> "Subbands":
        """The sub-bands whose flag is set."""
        by_subband = (values[chosen] for values in (self.sizes, self.hertz, self.quefrency, self.component))
        return Subbands(self.columns[self.per_coefficient(chosen)], *by_subband)

    def per_subband(self, values: np.ndarray) -> np.ndarray:
        """Sum (..., coefficients) over each sub-band, to (..., sub-bands)."""
        return np.add.reduceat(values, self.starts, axis=-1)

    def per_coefficient(self, values: np.ndarray) -> np.ndarray:
        """Repeat (..., sub-bands) for each coefficient, to (..., coefficients)."""
        return np.repeat(values, self.sizes, axis=-1)

    def mean_square(self, features: np.ndarray) -> np.ndarray:
        """The mean square of (..., coefficients) in each sub-band."""
        return self.per_subband(np.square(features)) / self.sizes

    @cached_property
    def band_members(self) -> np.ndarray:
        """A (sub-bands, sub-bands) matrix that sums the echoes' sub-bands of each band and component."""
        same = (self.hertz[:, None] == self.hertz) & (self.component[:, None] == self.component)
        return 1.0 * same * self.echoes[:, None]


@dataclass(frozen=True, eq=False)
class Layout:
    """The cepstral transform for some number of channels at some sample rate. `layout_for` builds it."""

    subbands: Subbands
    edges: tuple[int, ...]  # of the bands, in bins
    bases: tuple[np.ndarray, ...]  # for each band, (bins, coefficients)
    contrasts: np.ndarray  # (bands, bands - 1): from band levels to their differences
    order: np.ndarray  # from transform order to sub-band order
    top_bin: np.ndarray  # for each coefficient, the bins that a recording needs to have it

    @cached_property
    def bins(self) -> int:
        """How many bins of a spectrum it uses."""
        return int(self.top_bin.max())

    def features(self, spectra: Spectra) -> np.ndarray:
        """The (coefficients,) cepstrum of one recording's spectra."""
        return self.transform(components(spectra.cut(self.bins)))

    def transform(self, curves: np.ndarray) -> np.ndarray:
        """Transform (..., components, bins) curves to (..., coefficients), free of each component's level.

        The first component alone gives the first coefficients.
        """
        flat = curves.reshape(-1, curves.shape[-1])
        bands = [flat[:, low:high] @ basis for (low, high), basis in zip(pairwise(self.edges), self.bases, strict=True)]
        levels = np.stack([band[:, 0] for band in bands], -1) @ self.contrasts
        joined = np.concatenate([levels, *(band[:, 1:] for band in bands)], -1).reshape(*curves.shape[:-2], -1)
        return joined.take(self.order[: joined.shape[-1]], axis=-1)


def log_power(power: np.ndarray) -> np.ndarray:
    """The natural logarithm of a power spectrum, with a floor 120 dB under its peak."""
    return np.log(power + 1e-12 * power.max(-1, keepdims=True) + 1e-35)


def coherence(spectra: Spectra) -> np.ndarray:
    """The complex coherence of each channel with the one before it, as (channels - 1, bins)."""
    amplitudes = np.exp(log_power(spectra.power) / 2)
    return spectra.cross / (amplitudes[1:] * amplitudes[:-1])


def components(spectra: Spectra) -> np.ndarray:
    """Combine the channels into (3 · channels - 2, bins) curves, in the order of `Component`."""
    logs = log_power(spectra.power)
    if len(logs) == 1:
        return logs.astype(np.float32)
    mixing = np.vstack([np.full(len(logs), len(logs) ** -0.5), _helmert(np.ones(len(logs))).T])
    scaled = 2 * coherence(spectra)  # which then ripples about as much as a log spectrum
    return np.concatenate([mixing @ logs, scaled.real, scaled.imag], dtype=np.float32)


def window_taper(delays: np.ndarray) -> np.ndarray:
    """How much the Hann window weakens the ripple of each delay: its autocorrelation."""
    lag = delays / FRAME_SECONDS
    return (1 - lag) * (2 + np.cos(2 * np.pi * lag)) / 3 + np.sin(2 * np.pi * lag) / (2 * np.pi)


@cache
def layout_for(channels: int, rate: int, is_room: bool) -> Layout:
    """The layout with every band that this sample rate holds. A room's leaves a margin for temperature."""
    edges, needed = _band_edges(rate, is_room)
    bases, subbands, tops = [], [(0.0, 0.0)] * (len(edges) - 2), needed[2:]
    for (low, high), bins in zip(pairwise(edges), needed[1:], strict=True):
        delays = np.arange(high - low) / (2 * (high - low) * BIN_HZ)
        delays = delays[delays < DELAY_EDGES_S[-1]]
        cosines = scipy.fft.dct(np.eye(high - low), norm="ortho")[:, : len(delays)]
        # Undoing the taper makes a noise source's variance the same in every coefficient.
        bases.append((cosines / window_taper(delays)).astype(np.float32))
        centre = np.sqrt(low * high) * BIN_HZ
        subbands += [(0.0, 0.0)] + [
            (centre, delay) for delay in _delay_groups(delays[2:])
        ]  # A band's slope is envelope.
        tops += [bins] * (len(delays) - 1)
    kinds = np.repeat(list(Component), [1, channels - 1, 2 * (channels - 1)])
    keys, subband = np.unique([(kind, *key) for kind in kinds for key in subbands], axis=0, return_inverse=True)
    order = np.argsort(subband.ravel(), kind="stable")
    return Layout(
        Subbands(np.arange(len(order)), np.bincount(subband.ravel()), keys[:, 1], keys[:, 2], keys[:, 0].astype(int)),
        edges=tuple(edges),
        bases=tuple(bases),
        contrasts=_helmert(np.sqrt(np.diff(edges))).astype(np.float32),
        order=order,
        top_bin=np.tile(tops, len(kinds))[order],
    )


def segment_layout(channels: int) -> Layout:
    """The layout in which segments are compared: up to 3.5 kHz, which the lowest sample rate holds.

    A head moves by about 10 cm, which leaves little of the ripple above 1 kHz anyway.
    """
    return layout_for(channels, MIN_RATE, True)


def segment_cepstra(segments: Sequence[Spectra]) -> np.ndarray:
    """The cepstra of some segments in the `segment_layout`, as (segments, coefficients)."""
    return np.array([segment_layout(len(segment.power)).features(segment) for segment in segments])


def _band_edges(rate: int, is_room: bool) -> tuple[list[int], list[int]]:
    """The edges in bins, and the bins that a recording needs to have the band below each."""
    edges = [round(hertz / BIN_HZ) for hertz in BAND_EDGES_HZ]
    if is_room:
        needed = [int(edge * (1 + STRETCH_MARGIN)) + 1 for edge in edges]
        count = sum(bins <= usable_bins(rate) for bins in needed)
        return edges[:count], needed[:count]
    # Any other system is not stretched, and may differ most at the very ends of its spectrum.
    top = int(min(rate / 2, TOP_HZ) / BIN_HZ)
    usable = min(usable_bins(rate), int(0.9 * top))
    edges = [2, *(edge for edge in (*edges[1:], 2 * edges[-2]) if edge < 0.85 * usable), usable, top]
    return edges, edges


def _helmert(weights: np.ndarray) -> np.ndarray:
    """Orthonormal contrasts against `weights`, of which the k-th involves only the first k + 1 values."""
    columns = [
        np.r_[-weights[:k] * weights[k], weights[:k] @ weights[:k], np.zeros(len(weights) - k - 1)]
        for k in range(1, len(weights))
    ]
    return np.array([column / np.linalg.norm(column) for column in columns]).T


def _delay_groups(delays: np.ndarray) -> np.ndarray:
    """For each of the rising delays, the shortest one of its sub-band. Too small a range joins the next."""
    first = [0]
    for index in np.searchsorted(delays, DELAY_EDGES_S):
        if min(index - first[-1], len(delays) - index) >= _SMALLEST_SUBBAND:
            first.append(int(index))
    return np.repeat(delays[first], np.diff(first, append=len(delays)))
