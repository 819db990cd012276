"""The takes of each place, cut into pieces of a few seconds. In each, the head is somewhere else."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from solomic.method.features.cepstrum import Layout, layout_for
from solomic.method.features.spectra import Spectra
from solomic.method.places.constants import EMPIRICAL
from solomic.method.training_set import TrainingSet
from solomic.progress import Progress


def place_layout(channels: int) -> Layout:
    return layout_for(channels, EMPIRICAL.rate, True)


@dataclass(frozen=True, eq=False)
class Pieces:
    """Those of one place lie together, in the order of their recording."""

    names: tuple[str, ...]
    places: np.ndarray  # (pieces,): indexes into `names`
    rows: np.ndarray  # (pieces,): of the training set
    features: np.ndarray  # (pieces, the layout's coefficients)
    spectra: tuple[Spectra, ...]

    @classmethod
    def of(cls, data: TrainingSet, progress: Progress) -> "Pieces":
        """A place with more sound than it needs gives pieces from all over it. Takes without a name play no part."""
        names, layout = tuple(dict.fromkeys(filter(None, data.places))), place_layout(data.channels)
        found: list[tuple[int, int, Spectra]] = []
        for place, name in enumerate(names):
            progress("Reading the takes", place / len(names))
            rows = np.flatnonzero(data.places == name)
            rows = rows[_evenly(len(rows))]
            takes = zip(rows, data.load(rows, layout.bins), strict=True)
            own = [(place, row, piece) for row, take in takes for piece in _cut(take)]
            found += [own[index] for index in _evenly(len(own))]
        places, rows_found, spectra = zip(*found, strict=True)
        return cls(
            names, np.array(places), np.array(rows_found), np.array(list(map(layout.features, spectra))), spectra
        )


def _evenly(count: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, EMPIRICAL.most_pieces)).round().astype(int)


def _cut(take: Spectra) -> list[Spectra]:
    """Without the pauses."""
    count = int(np.clip(take.seconds / EMPIRICAL.piece_seconds, 1, len(take.segments)))
    spans, shares = (
        list(pairwise(np.linspace(0, len(take.segments), count + 1).round().astype(int))),
        take.segment_shares(),
    )
    sounding = [span for span in spans if shares[slice(*span)].mean() >= EMPIRICAL.least_share * shares.mean()]
    pieces = [take] if count == 1 else [take.excerpt(*span) for span in sounding]
    return [Spectra(piece.power, piece.cross, piece.power[None], piece.seconds) for piece in pieces]
