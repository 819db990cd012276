"""Finds the channels that add nothing: recorders pad with silent ones, or save one microphone twice."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from solomic.features.cepstrum import coherence
from solomic.features.spectra import Spectra
from solomic.features.training_set import TrainingSet

# From 100 to 3,500 Hz, which every sample rate has.
_BAND = slice(20, 700)
_COPY_COHERENCE = 0.995
# Under the loudest channel: an open input's own noise, and anything at all.
_OPEN_INPUT_DB, _SILENT_DB = -30.0, -80.0
_UNRELATED_COHERENCE = 0.5
_JUDGED_TAKES = 12


@dataclass(frozen=True)
class Channels:
    """Which of a recording's channels are silent or copies, and so which are used. They are numbered from 0."""

    count: int
    silent: tuple[int, ...] = ()
    copies: tuple[int, ...] = ()  # of the channel before, at any gain

    @classmethod
    def of(cls, spectra: Spectra) -> "Channels":
        """Judge the channels of one recording."""
        count = len(spectra.power)
        if count == 1:
            return cls(1)
        levels = 10 * np.log10(spectra.power[:, _BAND].sum(1, dtype=float) + 1e-40)
        levels -= levels.max()
        between = coherence(spectra.cut(_BAND.stop))[:, _BAND]
        related = np.r_[False, np.median(np.abs(between), axis=1) > _UNRELATED_COHERENCE, False]
        silent = (levels < _SILENT_DB) | ((levels < _OPEN_INPUT_DB) & ~related[1:] & ~related[:-1])
        copies = np.r_[False, (np.median(np.abs(between.real), axis=1) > _COPY_COHERENCE) & ~silent[:-1]] & ~silent
        return cls(count, tuple(np.flatnonzero(silent).tolist()), tuple(np.flatnonzero(copies).tolist()))

    @classmethod
    def of_all(cls, data: TrainingSet) -> "Channels":
        """Judge the channels of a training set: what holds for each of a few takes from all over it."""
        rows = np.unique(np.random.default_rng(0).permutation(len(data))[:_JUDGED_TAKES])
        each = [cls.of(spectra) for spectra in data.load(rows, _BAND.stop)]
        silent, copies = (
            set.intersection(*map(set, found)) for found in zip(*((c.silent, c.copies) for c in each), strict=True)
        )
        return cls(data.channels, tuple(sorted(silent)), tuple(sorted(copies)))

    @property
    def used(self) -> list[int]:
        return [channel for channel in range(self.count) if channel not in (*self.silent, *self.copies)]

    def select(self, spectra: Spectra) -> Spectra:
        """The spectra of the used channels alone.

        Only neighbours' coherences are known. They multiply across a copy, and vanish across silence.
        """
        used = self.used
        if len(used) == self.count:
            return spectra
        power, between = spectra.power[used], coherence(spectra)
        joined = np.array([between[low:high].prod(0) for low, high in pairwise(used)]).reshape(power[1:].shape)
        cross = (joined * np.sqrt(power[1:]) * np.sqrt(power[:-1])).astype(np.complex64)
        pauses = spectra.pauses and self.select(spectra.pauses)
        return replace(
            spectra, power=power, cross=cross, slices=spectra.slices[:, used], slice_cross=None, pauses=pauses
        )
