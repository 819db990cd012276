"""Places grow by unlabelled sittings, each close to one that is known. What was taught keeps them from creeping."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from solomic import limits
from solomic.method.features.spectra import BIN_HZ, Spectra
from solomic.method.likeness import Likeness, piece_layout
from solomic.method.locate.recogniser import Recogniser

SHORTEST_SITTING_SECONDS = 3.0
# In nats: over what an answer needs, and over the next place.
_MARGIN, _LEAD, _ANCHOR = 0.0, 2.0, -1.0
_ROUNDS = 3
# In nats: what the two halves of a sitting must say for being from one spot.
_STILL = 2.0


@dataclass(frozen=True, eq=False)
class Growth:
    joined: np.ndarray  # (pieces,): the site that each has become part of, or -1
    evidence: np.ndarray  # (pieces, sites), in nats, of the grown places
    needed: float

    @property
    def recognised(self) -> np.ndarray:
        """The site that each would be answered with, or -1."""
        return _clear_best(self.evidence, self.needed, _LEAD / 2)


def grow(recogniser: Recogniser, pieces: Sequence[Spectra]) -> Growth:
    """A piece joins only a place whose taught pieces alone speak for it, so a chain of sittings leads nowhere."""
    learned = recogniser.learned
    taught = np.array([_evidence(recogniser, piece, learned) for piece in pieces])
    evidence = np.array([_evidence(recogniser, piece) for piece in pieces]) if learned.any() else taught.copy()
    joined, rows = np.full(len(pieces), -1), np.arange(len(pieces))
    is_long = np.array([piece.seconds >= SHORTEST_SITTING_SECONDS for piece in pieces])
    for _ in range(_ROUNDS):
        best = _clear_best(evidence, recogniser.needed + _MARGIN, _LEAD)
        joining = np.flatnonzero((joined < 0) & (best >= 0) & is_long & (taught[rows, best] > _ANCHOR))
        if not len(joining):
            break
        joined[joining] = best[joining]
        recogniser = recogniser.with_pieces([pieces[row] for row in joining.tolist()], joined[joining])
        for row in np.flatnonzero(joined < 0).tolist():
            evidence[row] = _evidence(recogniser, pieces[row])
    return Growth(joined, evidence, recogniser.needed)


def as_piece(spectra: Spectra) -> Spectra:
    """Only the mean over its whole length, up to 4 kHz."""
    whole = spectra.cut(round(limits.MIN_RATE / 2 / BIN_HZ) + 1)
    power = whole.power.copy()
    return Spectra(power, whole.cross.copy(), power[None], whole.seconds, steady=whole.steady)


def keeps_still(likeness: Likeness, spectra: Spectra) -> bool:
    """Not so for a talker who walks, or for two who take turns."""
    features = [piece_layout(len(spectra.power)).features(half) for half in spectra.halves()]
    return bool(features) and bool(likeness.log_ratio(*likeness.ripples(np.array(features))[:, None]) > _STILL)


def _evidence(recogniser: Recogniser, piece: Spectra, held_out: np.ndarray | None = None) -> np.ndarray:
    """A place's background is not that place."""
    own, background = recogniser.evidence(piece, held_out)
    return np.where(recogniser.is_background(own, background), -np.inf, own)


def _clear_best(evidence: np.ndarray, needed: float, lead: float) -> np.ndarray:
    top = evidence.max(1)
    return np.where((top > needed) & ((evidence > top[:, None] - lead).sum(1) == 1), evidence.argmax(1), -1)
