"""Self-training: places grow by unlabelled utterances, and what was taught keeps them from creeping away."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from solomic import limits
from solomic.features.cepstrum import segment_cepstra
from solomic.features.spectra import BIN_HZ, Spectra
from solomic.models.places.recogniser import Recogniser
from solomic.models.similarity import Similarity

SHORTEST_UTTERANCE_SECONDS = 3.0
# In nats. To join, an utterance has this much more than an answer needs, and this lead over the next place.
_MARGIN, _LEAD = 0.5, 2.0
# And this from the taught segments alone. One recording has few utterances, and listening can wait for good ones.
ANCHOR_ONCE, ANCHOR_DAILY = -1.0, 2.0
# With one place, nothing tells the teacher's voice from the spot, and the margin is this. It falls fast with more.
_LONE_MARGIN = 4.0
_ROUNDS = 3
# In nats: two utterances, or the halves of one, are from one spot.
_ONE_SPOT = 6.0


@dataclass(frozen=True, eq=False)
class Growth:
    """What became of each unlabelled segment that was offered to the places."""

    joined: np.ndarray  # (segments,): the site that each has become part of, or -1
    recognised: np.ndarray  # (segments,): the same, with those that are too short to join
    llr: np.ndarray  # (segments, sites), in nats, of the grown places


def grow(recogniser: Recogniser, segments: Sequence[Spectra], anchor: float) -> Growth:
    """Let the segments that clearly belong to a place join it, in a few rounds.

    One joins only if the taught segments alone give it an LLR over `anchor`, so a chain of utterances leads nowhere.
    """
    learned, rows, joined = recogniser.learned, np.arange(len(segments)), np.full(len(segments), -1)
    llr = np.array([_llr(recogniser, segment) for segment in segments])
    taught = np.array([_llr(recogniser, segment, learned) for segment in segments]) if learned.any() else llr.copy()
    is_long = np.array([segment.seconds >= SHORTEST_UTTERANCE_SECONDS for segment in segments])
    needed = recogniser.threshold + max(_MARGIN, _LONE_MARGIN / llr.shape[1] ** 2)
    for rounds_left in range(_ROUNDS, -1, -1):
        best, top = llr.argmax(1), llr.max(1)
        is_clear = (top > needed) & ((llr > top[:, None] - _LEAD).sum(1) == 1)
        recognised = np.where(is_clear & (taught[rows, best] > anchor), best, -1)
        joining = np.flatnonzero((joined < 0) & (recognised >= 0) & is_long)
        if not (rounds_left and len(joining)):
            break
        joined[joining] = best[joining]
        recogniser = recogniser.with_segments([segments[row] for row in joining.tolist()], joined[joining])
        for row in np.flatnonzero(joined < 0).tolist():
            llr[row] = _llr(recogniser, segments[row])
    return Growth(joined, recognised, llr)


def as_segment(spectra: Spectra) -> Spectra:
    """Reduce spectra to what is kept of an utterance: the mean over its whole length, up to 4 kHz."""
    whole = spectra.cut(round(limits.MIN_RATE / 2 / BIN_HZ) + 1)
    power = whole.power.copy()
    return Spectra(power, whole.cross.copy(), power[None], whole.seconds, steady=whole.steady)


def from_one_spot(similarity: Similarity, segments: Sequence[Spectra], nats: float = _ONE_SPOT) -> np.ndarray:
    """Flag the pairs of segments whose LLR for one spot is over `nats`, as (segments, segments)."""
    ripples = similarity.ripples(segment_cepstra(segments))
    return similarity.llr(similarity.correlations(ripples, ripples)) > nats


def keeps_still(similarity: Similarity, spectra: Spectra) -> bool:
    """Whether both halves of a sound are from one spot. Not so for a talker who walks, or two who take turns."""
    return bool((halves := spectra.halves()) and from_one_spot(similarity, halves)[0, 1])


def _llr(recogniser: Recogniser, segment: Spectra, held_out: np.ndarray | None = None) -> np.ndarray:
    """Each site's LLR, or −∞ where the sound is that site's background."""
    scores = recogniser.scores(segment, held_out)
    return np.where(scores.is_background, -np.inf, scores.llr)
