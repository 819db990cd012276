"""The calibrated patterns and their processes."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solomic.method.field.pattern import Layout, Stretchable, layout_for, streams
from solomic.method.field.process import Process, fit_process
from solomic.method.spectra import FRAME_SECONDS, Spectra
from solomic.region import Region

# The speed of sound goes with the root of the absolute temperature.
_ROOM_KELVIN = 293.15
# Half the scatter of one second of noise. Ordinary rooms have ten times this or more.
_DRY_VARIANCE = 0.1


@dataclass(frozen=True, eq=False)
class Field:
    region: Region
    channels: int
    usable_bins: int
    mean: np.ndarray  # (coefficients,): what all positions share, the loudspeaker and the microphone included
    patterns: np.ndarray  # (positions, coefficients), without that mean
    process: Process

    @classmethod
    def fit(cls, region: Region, channels: int, usable_bins: int, patterns: np.ndarray) -> "Field":
        mean = patterns.mean(0)
        centred = patterns - mean
        process = fit_process(region, layout_for(channels, usable_bins), centred)
        return cls(region, channels, usable_bins, mean, centred, process)

    @property
    def layout(self) -> Layout:
        return layout_for(self.channels, self.usable_bins)

    @cached_property
    def dry(self) -> bool:
        """Whether echoes say little about the position: in an anechoic room, or for a system that is no room."""
        echoes = self.layout.echoes
        return bool(np.median(self.process.variance[echoes]) < _DRY_VARIANCE)

    @cached_property
    def points(self) -> np.ndarray:
        return self.region.points(self.region.positions)

    @cached_property
    def energies(self) -> np.ndarray:
        """(positions, cells): the squared norm of each pattern's cells."""
        return self.layout.per_cell(np.square(self.patterns))


class Question:
    """A recording as the field sees it."""

    def __init__(self, field: Field, spectra: Spectra, usable_bins: int) -> None:
        layout = field.layout
        self._layout, self._mean = layout, field.mean
        self._signs: np.ndarray | int = 1
        self._curves = Stretchable(layout, streams(spectra.power[:, : layout.bins], spectra.cross[:, : layout.bins]))
        self.heard = layout.top_bin <= usable_bins  # the coefficients that its sample rate can carry
        self.sizes = layout.per_cell(self.heard.astype(np.float32))
        # The variance of each coefficient, were the source steady noise.
        self.scatter = FRAME_SECONDS / np.clip(spectra.seconds - FRAME_SECONDS / 2, 0.1, 30)

    def patterns(self, warmer_c: np.ndarray) -> np.ndarray:
        """(temperatures, coefficients): its patterns, had the room been that much warmer than when calibrated."""
        return (self._curves.patterns(np.sqrt(1 + warmer_c / _ROOM_KELVIN)) * self._signs - self._mean) * self.heard

    def decoy(self, rng: np.random.Generator) -> "Question":
        """The same sound as if in another room: its envelope stays, and its echoes are scrambled."""
        decoy = copy(self)
        echoes = self._layout.per_coefficient(self._layout.echoes)
        decoy._signs = np.where(echoes, rng.choice([-1, 1], len(echoes)), 1).astype(np.float32)
        return decoy
