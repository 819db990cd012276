"""The calibrated patterns and their processes."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.method.field.pattern import Layout, Stretchable, layout_for, scatter, streams
from solomic.method.field.process import (
    LocalProcesses,
    Process,
    correlation,
    distances,
    fit_local_processes,
    fit_process,
)
from solomic.method.spectra import Spectra, usable_bins
from solomic.region import Region

# The speed of sound goes with the root of the absolute temperature.
_ROOM_KELVIN = 293.15
# Half the scatter of one second of noise. Ordinary rooms have ten times this or more.
_DRY_VARIANCE = 0.1
_NEIGHBOURS = {1: 10, 2: 24, 3: 40}
# A cell tells if this share of its variance is no scatter or, once cleaned, if it holds this many times the scatter.
_TELLING_SHARE, _TELLING_ENERGY = 0.3, 3.0


@dataclass(frozen=True, eq=False)
class Field:
    region: Region
    channels: int
    rate: int
    mean: np.ndarray  # (coefficients,): what all positions share, the loudspeaker and the microphone included
    patterns: np.ndarray  # (positions, coefficients), without that mean
    process: Process
    local: LocalProcesses | None  # only where the field is dry
    telling: np.ndarray  # the cells that depend on the position at all
    neighbours: int  # how many calibrated positions predict a place; farther ones add nothing but cost

    @classmethod
    def fit(cls, region: Region, channels: int, rate: int, patterns: np.ndarray, noise: float) -> "Field":
        """`noise` is the `scatter` that is left in a position's pattern."""
        layout, mean = layout_for(channels, rate, region.space.is_room), patterns.mean(0)
        centred = patterns - mean
        varied = layout.per_cell(patterns.var(0, ddof=1)) / layout.sizes + 1e-12
        dry = np.median(varied[layout.echoes & (layout.stream == 0)]) < _DRY_VARIANCE + 1.25 * noise
        signal = varied - noise * (layout.stream == 0)
        telling = np.flatnonzero(signal / varied >= min(_TELLING_SHARE, (signal / varied).max()))
        if dry and not region.space.is_room:
            envelope = layout.per_coefficient(layout.hertz == 0)
            cleaned, rank = _low_rank(centred, noise, len(region.space))
            centred = np.where(envelope, centred, cleaned)
            # Each component that is kept still carries one position's worth of scatter.
            energy = layout.per_cell(centred.var(0) - 1.5 * noise * rank / len(centred))
            telling = np.flatnonzero((energy >= _TELLING_ENERGY * noise) | (layout.hertz == 0))
            patterns, noise = mean + centred, 0.0
        process = fit_process(region, layout, centred, noise)
        mean = mean * layout.per_coefficient(_mean_share(region, layout, process, mean)).astype(np.float32)
        centred = patterns - mean
        # Where one step changes the envelope by less than its noise, it takes more neighbours to show a slope.
        crowded = dry and 1 - correlation(region.step / process.length[0]) < process.nugget[0]
        neighbours = _NEIGHBOURS[int(region.varying.sum())] * (3 if crowded else 1)
        local = fit_local_processes(region, layout, centred, noise, neighbours) if dry else None
        return cls(region, channels, rate, mean, centred, process, local, telling, neighbours)

    @property
    def layout(self) -> Layout:
        return layout_for(self.channels, self.rate, self.region.space.is_room)

    @property
    def dry(self) -> bool:
        """Whether echoes say little about the position: in an anechoic room, or for a system that is no room."""
        return self.local is not None

    @cached_property
    def late_variance(self) -> float:
        """How strongly the late echoes vary with position: near 0.5 at a reverberation time of 0.3 s."""
        return float(np.median(self.process.variance[(self.layout.delay >= 0.02) & (self.layout.stream == 0)]))

    @cached_property
    def echo_length(self) -> float:
        """How far a source moves before the echoes around 2 kHz change, in the region's `points`."""
        return float(np.median((self.process.length * self.layout.hertz)[self.layout.echoes]) / 2000)

    @cached_property
    def energies(self) -> np.ndarray:
        """(positions, cells): the squared norm of each pattern's cells."""
        return self.layout.per_cell(np.square(self.patterns))


def _low_rank(patterns: np.ndarray, noise: float, parameters: int) -> tuple[np.ndarray, int]:
    """The patterns without the components that noise alone would give, and how many are left.

    A plain parameter, such as a wall's reflection, may change a few coefficients of a cell and drown among the rest.
    """
    left, values, right = np.linalg.svd(patterns, full_matrices=False)
    rank = max(parameters, int((values > 1.15 * np.sqrt(noise) * np.sqrt(patterns.shape).sum()).sum()))
    return (left[:, :rank] * values[:rank]) @ right[:rank], rank


def _mean_share(region: Region, layout: Layout, process: Process, mean: np.ndarray) -> np.ndarray:
    """How much of each cell's mean all positions really share. The rest is what a few positions leave by chance."""
    points = region.points(region.positions[:: max(1, len(region.positions) // 150)])
    together = correlation(distances(points, points) / process.length[:, None, None]).mean((1, 2))
    by_chance = process.variance * (together + process.nugget / len(region.positions))
    share = np.maximum(1 - by_chance * layout.sizes / (layout.per_cell(np.square(mean)) + 1e-12), 0)
    return np.where(layout.echoes, share, 1)


class Question:
    """A recording as the field sees it."""

    def __init__(self, field: Field, spectra: Spectra, rate: int) -> None:
        layout = field.layout
        self._layout, self._mean = layout, field.mean
        self._order: np.ndarray | slice = slice(None)
        self._curves = Stretchable(layout, streams(spectra.power[:, : layout.bins], spectra.cross[:, : layout.bins]))
        # The coefficients that it can carry. At another rate, a filter has shaped the top of the band.
        self.heard = (layout.top_bin <= usable_bins(min(rate, field.rate))) | (rate == field.rate)
        self.sizes = layout.per_cell(self.heard.astype(np.float32))
        self.scatter = scatter(spectra)

    def patterns(self, warmer_c: np.ndarray) -> np.ndarray:
        """(temperatures, coefficients): its patterns, had the room been that much warmer than when calibrated."""
        return (self._curves.patterns(np.sqrt(1 + warmer_c / _ROOM_KELVIN))[:, self._order] - self._mean) * self.heard

    def without_source(self) -> "Question":
        """Only the streams in which the source cancels."""
        kept = copy(self)
        kept.heard = self.heard & self._layout.per_coefficient(self._layout.stream > 0)
        kept.sizes = self.sizes * (self._layout.stream > 0)
        return kept

    def decoy(self, rng: np.random.Generator) -> "Question":
        """The same sound as if in another room: its envelope stays, and its echoes move to other delays."""
        decoy = copy(self)
        cells = self._layout.per_coefficient(np.arange(len(self.sizes)))
        echoes = self._layout.echoes[cells]
        decoy._order = np.argsort(cells + echoes * rng.random(len(cells)), kind="stable")
        return decoy
