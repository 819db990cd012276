"""A spectrum as a pattern: for each half octave, the strength of its ripple at each echo delay.

An echo that arrives τ late ripples the log spectrum with a period of 1/τ, so a cosine transform of a band sorts it
by delay. Coefficients of one band and a range of delays form a cell. Within a cell they change with position at
one pace, and a source disturbs them alike: a voice's formants lie below 3 ms, its pitch near 4 to 12 ms.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
import scipy  # loads scipy.fft on first use, which keeps it off the start

from solomic.method.spectra import BIN_HZ, FRAME_SECONDS, TOP_HZ, Spectra, usable_bins

# 3500, 4950 and 7000 Hz lie just inside the usable range of 8, 11.25 and 16 kHz recordings.
BAND_EDGES_HZ = (80, 155, 220, 310, 440, 620, 880, 1240, 1750, 2480, 3500, 4950, 7000, 9900)
DELAY_EDGES_S = (0.0, 0.001, 0.003, 0.008, 0.02, 0.045, 0.085)
ECHO_DELAY_S = 0.003
# The frequency axis may be stretched by this share either way.
_STRETCH_MARGIN = 0.021
_SMALLEST_CELL = 6
_UPSAMPLING = 8


@dataclass(frozen=True, eq=False)
class Layout:
    """Where each coefficient of a pattern comes from. A cell's coefficients lie together."""

    channels: int
    edges: tuple[int, ...]  # of the bands, in bins
    bases: tuple[np.ndarray, ...]  # for each band, (bins, coefficients)
    contrasts: np.ndarray  # (bands, bands - 1): from band levels to their differences
    order: np.ndarray  # from transform order to cell order
    top_bin: np.ndarray  # for each coefficient, the bins that a recording needs to have it
    starts: np.ndarray  # for each cell, its first coefficient
    hertz: np.ndarray  # for each cell, the band's centre; 0 for the envelope, which spans all bands
    delay: np.ndarray  # for each cell, the shortest delay in it
    stream: np.ndarray  # for each cell, which of `streams` it is of; a cross-spectrum's two parts count as one

    @property
    def bins(self) -> int:
        return int(self.top_bin.max())

    @property
    def echoes(self) -> np.ndarray:
        """The cells that hold the room's echoes. A head, a loudspeaker or a voice shapes only shorter delays."""
        return self.delay >= ECHO_DELAY_S

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts, append=len(self.order))

    def per_cell(self, values: np.ndarray) -> np.ndarray:
        """Sums over each cell along the last axis."""
        return np.add.reduceat(values, self.starts, axis=-1)

    def per_coefficient(self, values: np.ndarray) -> np.ndarray:
        return np.repeat(values, self.sizes, axis=-1)

    def transform(self, curves: np.ndarray) -> np.ndarray:
        """From (..., streams, bins) to patterns (..., coefficients), free of each stream's level."""
        flat = curves.reshape(-1, curves.shape[-1])
        bands = [flat[:, low:high] @ basis for (low, high), basis in zip(pairwise(self.edges), self.bases, strict=True)]
        levels = np.stack([band[:, 0] for band in bands], -1) @ self.contrasts
        joined = np.concatenate([levels, *(band[:, 1:] for band in bands)], -1)
        return joined.reshape(*curves.shape[:-2], -1)[..., self.order]


def _band_edges(rate: int, is_room: bool) -> tuple[list[int], list[int]]:
    """The edges in bins, and the bins that a recording needs to have the band below each."""
    edges = [round(hertz / BIN_HZ) for hertz in BAND_EDGES_HZ]
    if is_room:
        needed = [int(edge * (1 + _STRETCH_MARGIN)) + 1 for edge in edges]
        count = sum(bins <= usable_bins(rate) for bins in needed)
        return edges[:count], needed[:count]
    # Any other system is not stretched, and may differ most at the very ends of its spectrum.
    top = int(min(rate / 2, TOP_HZ) / BIN_HZ)
    usable = min(usable_bins(rate), int(0.9 * top))
    edges = [2, *(edge for edge in (*edges[1:], 2 * edges[-2]) if edge < 0.85 * usable), usable, top]
    return edges, edges


def streams(power: np.ndarray, cross: np.ndarray) -> np.ndarray:
    """(streams, bins): the channels' mean log spectrum, their differences, and their normalised cross-spectra.

    The source is in the first stream alone; it cancels in all the others.
    """
    floored = power + 1e-12 * power.max(1, keepdims=True) + 1e-35
    logs = np.log(floored)
    if len(power) == 1:
        return logs.astype(np.float32)
    mixing = np.vstack([np.full(len(power), len(power) ** -0.5), _helmert(np.ones(len(power))).T])
    coherence = 2 * cross / (np.sqrt(floored[1:]) * np.sqrt(floored[:-1]))
    return np.concatenate([mixing @ logs, coherence.real, coherence.imag], dtype=np.float32)


def scatter(spectra: Spectra) -> float:
    """The variance that a steady noise source of this length leaves in each coefficient."""
    return FRAME_SECONDS / float(np.clip(spectra.seconds - FRAME_SECONDS / 2, 0.1, 60))


class Stretchable:
    """A recording's streams, to be read with the frequency axis stretched, as warmer air stretches it."""

    def __init__(self, layout: Layout, curves: np.ndarray) -> None:
        self._layout = layout
        curves = np.pad(curves, ((0, 0), (0, max(0, layout.bins - curves.shape[1]))), "edge")[:, : layout.bins]
        length = scipy.fft.next_fast_len(layout.bins + 1, real=True) + 1
        padded = np.pad(curves, ((0, 0), (0, length - layout.bins)), "edge")
        # Band-limited interpolation: a linear one would smooth the late echoes away, except at no stretch.
        cepstrum = scipy.fft.dct(padded, 1, norm="forward")
        cepstrum[:, -1] /= 2
        self._fine = scipy.fft.idct(cepstrum, 1, n=(length - 1) * _UPSAMPLING + 1, norm="forward")

    def patterns(self, stretches: np.ndarray) -> np.ndarray:
        """(stretches, coefficients), as the recording would have been without each stretch."""
        places = np.outer(_UPSAMPLING * stretches, np.arange(self._layout.edges[-1])).astype(np.float32)
        below = places.astype(np.intp)
        low = self._fine[:, below]
        curves = low + (self._fine[:, below + 1] - low) * (places - below.astype(np.float32))
        return self._layout.transform(curves.swapaxes(0, 1))


def _helmert(weights: np.ndarray) -> np.ndarray:
    """Orthonormal contrasts against `weights`, of which the k-th involves only the first k + 1 values."""
    columns = [
        np.r_[-weights[:k] * weights[k], weights[:k] @ weights[:k], np.zeros(len(weights) - k - 1)]
        for k in range(1, len(weights))
    ]
    return np.array([column / np.linalg.norm(column) for column in columns]).T


def _window_taper(delays: np.ndarray) -> np.ndarray:
    """How much the Hann window weakens the ripple of each delay: its autocorrelation."""
    lag = delays / FRAME_SECONDS
    return (1 - lag) * (2 + np.cos(2 * np.pi * lag)) / 3 + np.sin(2 * np.pi * lag) / (2 * np.pi)


def _delay_groups(delays: np.ndarray) -> np.ndarray:
    """For each of the rising delays, the shortest delay of its cell. Ranges too small to be a cell join the next."""
    first = [0]
    for index in np.searchsorted(delays, DELAY_EDGES_S):
        if min(index - first[-1], len(delays) - index) >= _SMALLEST_CELL:
            first.append(int(index))
    return np.repeat(delays[first], np.diff(first, append=len(delays)))


@cache
def layout_for(channels: int, rate: int, is_room: bool) -> Layout:
    edges, needed = _band_edges(rate, is_room)
    bases, cells, tops = [], [(0.0, 0.0)] * (len(edges) - 2), needed[2:]
    for (low, high), bins in zip(pairwise(edges), needed[1:], strict=True):
        delays = np.arange(high - low) / (2 * (high - low) * BIN_HZ)
        delays = delays[delays < DELAY_EDGES_S[-1]]
        cosines = scipy.fft.dct(np.eye(high - low), norm="ortho")[:, : len(delays)]
        # Undoing the taper makes a noise source's scatter the same in every coefficient.
        bases.append((cosines / _window_taper(delays)).astype(np.float32))
        centre = np.sqrt(low * high) * BIN_HZ
        cells += [(0.0, 0.0)] + [(centre, delay) for delay in _delay_groups(delays[2:])]  # A band's slope is envelope.
        tops += [bins] * (len(delays) - 1)
    groups = [*range(channels), *2 * list(range(channels, 2 * channels - 1))]
    keys, cell = np.unique([(group, *key) for group in groups for key in cells], axis=0, return_inverse=True)
    order = np.argsort(cell.ravel(), kind="stable")
    return Layout(
        channels=channels,
        edges=tuple(edges),
        bases=tuple(bases),
        contrasts=_helmert(np.sqrt(np.diff(edges))).astype(np.float32),
        order=order,
        top_bin=np.tile(tops, len(groups))[order],
        starts=np.searchsorted(cell.ravel()[order], np.arange(len(keys))),
        hertz=keys[:, 1],
        delay=keys[:, 2],
        stream=keys[:, 0].astype(int),
    )
