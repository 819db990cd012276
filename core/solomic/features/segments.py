"""A site is where sound was recorded. Its label is a position or a name, and its takes are cut into segments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from solomic.features.cepstrum import segment_layout
from solomic.features.spectra import Spectra
from solomic.features.training_set import TrainingSet
from solomic.numerics import evenly
from solomic.progress import Progress

# A segment needs a few dozen syllables to show the room and not the vowel. Cost: more segments than these add little.
_SEGMENT_SECONDS, _MOST_SEGMENTS = 4.0, 60
# Of the sound in a take's usual segment. One with less is a pause.
_LEAST_SHARE = 0.3
# Pauses this much louder than those at the other sites held another source.
_LOUD_PAUSES_DB = 3.0
# A shorter take of a place is one turn of talk. Its quietest moments are its own echoes, and no background.
_ONE_TURN_SECONDS = 15.0


@dataclass(frozen=True, eq=False)
class Segments:
    """A few seconds each, in the order of their recording within a site. In each, a head is somewhere else."""

    spectra: tuple[Spectra, ...]
    sites: np.ndarray  # (segments,)
    rows: np.ndarray  # (segments,): of the training set
    pauses: tuple[Spectra, ...]  # of the takes that have any
    pause_sites: np.ndarray
    learned: np.ndarray  # (segments,)

    @classmethod
    def of(cls, data: TrainingSet, site_of_take: np.ndarray, progress: Progress) -> "Segments":
        """A site with more sound than it needs gives segments from all over it. Takes of site -1 play no part.

        A learned take is one utterance, and stays whole.
        """
        bins, count = segment_layout(data.channels).bins, site_of_take.max() + 1
        found: list[tuple[Spectra, int, int]] = []
        pauses, pause_sites = [], []
        for site in range(count):
            progress("Reading the takes", site / count)
            rows, own = np.flatnonzero(site_of_take == site), []
            rows = rows[evenly(len(rows), _MOST_SEGMENTS)]
            for row, take in zip(rows, data.load(rows, bins), strict=True):
                own += [
                    (segment, site, row) for segment in _cut(take, np.inf if data.learned[row] else _SEGMENT_SECONDS)
                ]
                if take.pauses and (take.seconds >= _ONE_TURN_SECONDS or not data.space.is_places):
                    pauses.append(take.pauses)
                    pause_sites.append(site)
            found += [own[index] for index in evenly(len(own), _MOST_SEGMENTS)]
        spectra, sites, taken = zip(*found, strict=True)
        rows = np.array(taken)
        return cls(spectra, np.array(sites), rows, tuple(pauses), np.array(pause_sites, int), data.learned[rows])

    def __len__(self) -> int:
        return len(self.sites)


def disturbed_sites(pauses: Sequence[Spectra], sites: np.ndarray) -> tuple[int, ...]:
    """Those whose pauses are loud, both for the room and for their take: something else was sounding there."""
    if len(set(sites)) < 2:
        return ()
    levels = np.array([(pause.band_level_db, -pause.under_db) for pause in pauses])
    excess = (levels - np.quantile(levels, 0.5, axis=0, method="lower")).min(1)
    return tuple(np.unique(sites[excess > _LOUD_PAUSES_DB]).tolist())


def _cut(take: Spectra, seconds: float) -> Iterator[Spectra]:
    count, shares = int(np.clip(take.seconds / seconds, 1, len(take.slices))), take.slice_shares()
    for start, stop in pairwise(np.linspace(0, len(take.slices), count + 1).round().astype(int)):
        if shares[start:stop].mean() >= _LEAST_SHARE * shares.mean():
            segment = take.excerpt(start, stop)
            yield Spectra(segment.power, segment.cross, segment.power[None], segment.seconds, steady=take.steady)
