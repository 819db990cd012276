"""A site is where sound was recorded. Its label is a position or a name, and its takes are cut into pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from solomic.data.space import Space
from solomic.features.spectra import Spectra
from solomic.features.training_set import TrainingSet
from solomic.models.similarity import piece_layout
from solomic.numerics import evenly
from solomic.progress import Progress

# Shares of the typical gap between stops: the widest gap within one stop, and its widest extent.
_WITHIN, _EXTENT = 0.3, 0.7
_REPEATED_SHARE = 0.6
# Labels farther than this from their mean are different places to the sound, however wide the gaps around them.
_LARGEST_SLIP = {"°": 1.0, "m": 0.03}
# A piece needs a few dozen syllables to show the room and not the vowel. Cost: more pieces than these add little.
_PIECE_SECONDS, _MOST_PIECES = 4.0, 60
# Of the sound in a take's usual piece. One with less is a pause.
_LEAST_SHARE = 0.3
# Pauses this much louder than those at the other sites held another source.
_LOUD_PAUSES_DB = 3.0
# A shorter take of a place is one turn of talk. Its quietest moments are its own echoes, and no background.
_ONE_TURN_SECONDS = 15.0


@dataclass(frozen=True, eq=False)
class Pieces:
    """A few seconds each, in the order of their recording within a site. In each, a head is somewhere else."""

    spectra: tuple[Spectra, ...]
    sites: np.ndarray  # (pieces,)
    rows: np.ndarray  # (pieces,): of the training set
    pauses: tuple[Spectra, ...]  # of the takes that have any
    pause_sites: np.ndarray
    learned: np.ndarray  # (pieces,)

    @classmethod
    def of(cls, data: TrainingSet, site_of_take: np.ndarray, progress: Progress) -> "Pieces":
        """A site with more sound than it needs gives pieces from all over it. Takes of site -1 play no part.

        A learned take is one sitting, and stays whole.
        """
        bins, count = piece_layout(data.channels).bins, site_of_take.max() + 1
        found: list[tuple[Spectra, int, int]] = []
        pauses, pause_sites = [], []
        for site in range(count):
            progress("Reading the takes", site / count)
            rows, own = np.flatnonzero(site_of_take == site), []
            rows = rows[evenly(len(rows), _MOST_PIECES)]
            for row, take in zip(rows, data.load(rows, bins), strict=True):
                own += [(piece, site, row) for piece in _cut(take, np.inf if data.learned[row] else _PIECE_SECONDS)]
                if take.pauses and (take.seconds >= _ONE_TURN_SECONDS or not data.space.is_places):
                    pauses.append(take.pauses)
                    pause_sites.append(site)
            found += [own[index] for index in evenly(len(own), _MOST_PIECES)]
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
    count, shares = int(np.clip(take.seconds / seconds, 1, len(take.segments))), take.segment_shares()
    for start, stop in pairwise(np.linspace(0, len(take.segments), count + 1).round().astype(int)):
        if shares[start:stop].mean() >= _LEAST_SHARE * shares.mean():
            piece = take.excerpt(start, stop)
            yield Spectra(piece.power, piece.cross, piece.power[None], piece.seconds, steady=take.steady)


def gather(space: Space, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions, each the mean of its labels, and each label's index among them.

    Labels off an encoder, such as 9.98°, 10.03° and 10.01° in three passes, are one stop. Taken as three, they would
    suggest a step of 0.02°, and each would vouch for the others when held out.
    """
    places, index = space.group(labels)
    marks = np.column_stack([_marks(values, axis.wraps) for axis, values in zip(space.axes, places.T, strict=True)])
    _, stop, sizes = np.unique(marks, axis=0, return_inverse=True, return_counts=True)
    if len(sizes) < 3 or np.mean(sizes > 1) < _REPEATED_SHARE:
        return places, index
    stop = stop.ravel()[index]
    means = np.array([space.mean(labels[stop == number]) for number in range(len(sizes))])
    return (
        (means, stop)
        if space.distance(means[stop], labels).max() <= _LARGEST_SLIP.get(space.unit, np.inf)
        else (places, index)
    )


def _marks(values: np.ndarray, wraps: bool) -> np.ndarray:
    """Along one axis, a number for each value that is equal within a tight cluster."""
    if wraps:
        ring = np.sort(values % 360)
        values = (values - ring[(np.diff(ring, append=ring[0] + 360).argmax() + 1) % len(ring)] + 1e-7) % 360
    distinct, index = np.unique(values.round(9), return_inverse=True)
    gaps = np.diff(distinct)
    if len(gaps) < 2:
        return index
    ordered = np.sort(gaps)[:-1]  # The widest may be a hole in the region.
    typical = ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)]
    cluster = np.r_[0, np.cumsum(gaps > _WITHIN * typical)]
    extents = np.bincount(cluster[1:], gaps * (gaps <= _WITHIN * typical))
    return cluster[index] if extents.max() <= _EXTENT * typical else index
