"""Cuts takes into segments of a few seconds, which are what the recogniser of places compares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np

from solomic.features.cepstrum import segment_layout
from solomic.features.spectra import BIN_HZ, Spectra
from solomic.features.training_set import TrainingSet
from solomic.limits import MIN_RATE
from solomic.numerics import evenly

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
    """The segments of every site, and the takes' pauses.

    They are ordered by site, and then as they were recorded. In each segment, a head is somewhere else.
    """

    spectra: tuple[Spectra, ...]
    sites: np.ndarray  # (segments,)
    rows: np.ndarray  # (segments,): of the training set
    pauses: tuple[Spectra, ...]  # of the takes that have any
    pause_sites: np.ndarray
    learned: np.ndarray  # (segments,)

    def __len__(self) -> int:
        return len(self.sites)


class SegmentCollector:
    """Builds `Segments`. A site with more sound than it needs gives segments from all over it."""

    def __init__(self, data: TrainingSet, site_of_take: np.ndarray) -> None:
        """Takes of site -1 play no part."""
        by_site = [np.flatnonzero(site_of_take == site) for site in range(site_of_take.max() + 1)]
        self.rows = np.sort(np.concatenate([rows[evenly(len(rows), _MOST_SEGMENTS)] for rows in by_site]))
        self.bins = segment_layout(data.channels).bins
        self._data, self._site_of, self._last_rows = data, site_of_take, [rows[-1] for rows in by_site]
        self._segments: list[list[tuple[Spectra, int]]] = [[] for _ in by_site]  # each with its take's row
        self._pauses: list[list[Spectra]] = [[] for _ in by_site]

    def add(self, index: int, spectra: Spectra) -> None:
        row = self.rows[index]
        site = self._site_of[row]
        seconds = np.inf if self._data.learned[row] else _SEGMENT_SECONDS  # A learned take is one utterance.
        own = self._segments[site]
        own += [(segment, row) for segment in cut_into_segments(spectra, seconds)]
        if spectra.pauses and (spectra.seconds >= _ONE_TURN_SECONDS or not self._data.space.is_places):
            self._pauses[site].append(spectra.pauses)
        if row == self._last_rows[site]:
            own[:] = [own[kept] for kept in evenly(len(own), _MOST_SEGMENTS)]

    def result(self) -> Segments:
        sites = np.arange(len(self._segments))
        spectra, rows = zip(*chain(*self._segments), strict=True)
        return Segments(
            spectra=spectra,
            sites=np.repeat(sites, list(map(len, self._segments))),
            rows=np.array(rows),
            pauses=tuple(chain(*self._pauses)),
            pause_sites=np.repeat(sites, list(map(len, self._pauses))),
            learned=self._data.learned[list(rows)],
        )


def disturbed_sites(pauses: Sequence[Spectra], sites: np.ndarray) -> tuple[int, ...]:
    """The sites at which something else was sounding: their pauses are loud, for the room and for their take."""
    if len(set(sites)) < 2:
        return ()
    levels = np.array([(pause.band_level_db, -pause.under_db) for pause in pauses])
    excess = (levels - np.quantile(levels, 0.5, axis=0, method="lower")).min(1)
    return tuple(np.unique(sites[excess > _LOUD_PAUSES_DB]).tolist())


def as_segments_only(take: Spectra) -> Spectra:
    """Keep no more of a take's spectra than a model of places uses: a mean for each segment, up to 4 kHz.

    Words cannot be heard in such means.
    """
    low = take.cut(round(MIN_RATE / 2 / BIN_HZ) + 1)
    parts = [low.excerpt(*ends) for ends in _slice_ranges(take, _SEGMENT_SECONDS)]
    slices, slice_cross = np.array([part.power for part in parts]), np.array([part.cross for part in parts])
    return replace(low, slices=slices, slice_cross=slice_cross, pauses=None)


def _slice_ranges(take: Spectra, seconds: float) -> Iterator[tuple[int, int]]:
    count = int(np.clip(take.seconds / seconds, 1, len(take.slices)))
    return pairwise(np.linspace(0, len(take.slices), count + 1).round().astype(int).tolist())


def cut_into_segments(take: Spectra, seconds: float = _SEGMENT_SECONDS) -> Iterator[Spectra]:
    """Cut a take into segments of at least that length, and leave out those that are mostly pause."""
    shares = take.slice_shares()
    for start, stop in _slice_ranges(take, seconds):
        if shares[start:stop].mean() >= _LEAST_SHARE * shares.mean():
            segment = take.excerpt(start, stop)
            yield Spectra(segment.power, segment.cross, segment.power[None], segment.seconds, steady=take.steady)
