"""Places grow by unlabelled sittings, each close to one that is known. What was taught keeps them from creeping."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from solomic import limits
from solomic.features.spectra import BIN_HZ, Spectra
from solomic.models.places.recogniser import Recogniser
from solomic.models.similarity import Likeness, piece_features

SHORTEST_SITTING_SECONDS = 3.0
# In nats. To join, a sitting has this much more than an answer needs, and this lead over the next place.
_MARGIN, _LEAD = 0.3, 2.0
# And this from the taught pieces alone. One recording has few sittings, and listening can wait for good ones.
ANCHOR_ONCE, ANCHOR_DAILY = -1.0, 2.0
# With one place, nothing tells the teacher's voice from the spot, and the margin is this. It falls fast with more.
_LONE_MARGIN = 4.0
_ROUNDS = 3
# In nats: two sittings are from one spot, and so are the halves of one.
_ONE_SPOT, _STILL = 6.0, 4.0


@dataclass(frozen=True, eq=False)
class Growth:
    joined: np.ndarray  # (pieces,): the site that each has become part of, or -1
    recognised: np.ndarray  # (pieces,): the same, with those that are too short to join
    evidence: np.ndarray  # (pieces, sites), in nats, of the grown places


def grow(recogniser: Recogniser, pieces: Sequence[Spectra], anchor: float) -> Growth:
    """A piece joins only a place whose taught pieces give it the `anchor`, so a chain of sittings leads nowhere."""
    learned, rows, joined = recogniser.learned, np.arange(len(pieces)), np.full(len(pieces), -1)
    evidence = np.array([_evidence(recogniser, piece) for piece in pieces])
    taught = np.array([_evidence(recogniser, piece, learned) for piece in pieces]) if learned.any() else evidence.copy()
    is_long = np.array([piece.seconds >= SHORTEST_SITTING_SECONDS for piece in pieces])
    needed = recogniser.needed + max(_MARGIN, _LONE_MARGIN / evidence.shape[1] ** 2)
    for rounds_left in range(_ROUNDS, -1, -1):
        best, top = evidence.argmax(1), evidence.max(1)
        is_clear = (top > needed) & ((evidence > top[:, None] - _LEAD).sum(1) == 1)
        recognised = np.where(is_clear & (taught[rows, best] > anchor), best, -1)
        joining = np.flatnonzero((joined < 0) & (recognised >= 0) & is_long)
        if not (rounds_left and len(joining)):
            break
        joined[joining] = best[joining]
        recogniser = recogniser.with_pieces([pieces[row] for row in joining.tolist()], joined[joining])
        for row in np.flatnonzero(joined < 0).tolist():
            evidence[row] = _evidence(recogniser, pieces[row])
    return Growth(joined, recognised, evidence)


def as_piece(spectra: Spectra) -> Spectra:
    """Only the mean over its whole length, up to 4 kHz."""
    whole = spectra.cut(round(limits.MIN_RATE / 2 / BIN_HZ) + 1)
    power = whole.power.copy()
    return Spectra(power, whole.cross.copy(), power[None], whole.seconds, steady=whole.steady)


def from_one_spot(likeness: Likeness, pieces: Sequence[Spectra], nats: float = _ONE_SPOT) -> np.ndarray:
    """(pieces, pieces), of flags."""
    ripples = likeness.ripples(piece_features(pieces))
    return likeness.log_ratio(ripples, ripples) > nats


def keeps_still(likeness: Likeness, spectra: Spectra) -> bool:
    """Not so for a talker who walks, or for two who take turns."""
    return bool((halves := spectra.halves()) and from_one_spot(likeness, halves, _STILL)[0, 1])


def _evidence(recogniser: Recogniser, piece: Spectra, held_out: np.ndarray | None = None) -> np.ndarray:
    """A place's background is not that place."""
    own, background = recogniser.evidence(piece, held_out)
    return np.where(recogniser.is_background(own, background), -np.inf, own)
