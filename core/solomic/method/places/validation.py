"""How well a localizer names stretches of the takes that it was not given, and what would make it better."""

from dataclasses import dataclass

import numpy as np

from solomic.method.confusion import Confusion
from solomic.method.localizer import Rejection
from solomic.method.places.constants import EMPIRICAL
from solomic.method.places.localizer import PlaceLocalizer
from solomic.method.places.pieces import Pieces
from solomic.progress import Progress

FOLDS = 5
# Cost: about this many pieces are asked for, and at least one in each fold of each place.
_MOST_ASKED = 300
# A pair that is mixed up this often, or a place that is known less often than this, needs attention.
_CONFUSED, _RECOGNISED = 0.1, 0.75
_HOPELESS = 0.15


@dataclass(frozen=True, eq=False)
class PlaceValidation:
    confusion: Confusion
    rivalry: Confusion  # the same, but where two places tied, the piece counts for the one that is not its own
    single_takes: int  # how many places have only one take
    seconds: float  # a piece's median length; infinite for impulse responses

    @classmethod
    def measure(cls, pieces: Pieces, progress: Progress) -> "PlaceValidation":
        """Each fifth of a place's sound is held out whole, since neighbouring pieces are alike."""
        counts = np.bincount(pieces.places)
        within = np.arange(len(pieces.places)) - (counts.cumsum() - counts)[pieces.places]
        folds = np.where(counts[pieces.places] > 1, FOLDS * within // counts[pieces.places], -1)
        every = np.maximum(counts // max(_MOST_ASKED // len(counts), FOLDS), 1)[pieces.places]
        asked = (folds >= 0) & (within % every == 0)
        truths, answers, rivals = list[str](), list[str | None](), list[str | None]()
        for fold in np.unique(folds[folds >= 0]):
            localizer = PlaceLocalizer.fit(pieces, folds != fold)
            for index in np.flatnonzero(asked & (folds == fold)):
                progress("Testing on held-out stretches", len(truths) / asked.sum())
                match = localizer.match(pieces.spectra[index], EMPIRICAL.rate)
                truths.append(pieces.names[pieces.places[index]])
                answers.append(match.estimate().place)
                other = match.rival if match.place == truths[-1] else match.place
                rivals.append(other if match.rejection is Rejection.AMBIGUOUS else answers[-1])
        single = sum(len(set(pieces.rows[pieces.places == place])) == 1 for place in range(len(counts)))
        seconds = float(np.median([piece.seconds for piece in pieces.spectra]))
        confusion, rivalry = (Confusion.of(truths, given, pieces.names) for given in (answers, rivals))
        return cls(confusion, rivalry, single, seconds)

    @property
    def confused_pair(self) -> tuple[str, str] | None:
        pair = self.rivalry.worst_pair()
        return pair[:2] if pair and pair[2] >= _CONFUSED else None

    @property
    def weakest(self) -> str | None:
        """The place that is known least often, if that is too seldom. One that could not be tested comes first."""
        known = np.nan_to_num(np.diag(self.confusion.shares)[:-1], nan=-1)
        return self.confusion.names[known.argmin()] if known.min() < _RECOGNISED else None

    @property
    def is_sound(self) -> bool:
        return not (self.confused_pair or self.weakest)

    @property
    def advice(self) -> str:
        if self.confusion.answered is not None and self.confusion.answered < _HOPELESS and not self.confused_pair:
            return (
                "Hardly any piece is recognised: the takes do not hold a room's echoes. Listen to one. Check that the "
                "microphone is the right one and stays where it is, and turn its noise suppression off."
            )
        if pair := self.confused_pair:
            return (
                f"“{pair[0]}” and “{pair[1]}” sound alike. Merge them if they are under half a metre apart. Otherwise "
                "check the names of their takes and top both up, or move the microphone off the room's middle lines "
                "and record every place again."
            )
        if name := self.weakest:
            if not self.confusion.counts[self.confusion.names.index(name)].any():
                return f"“{name}” has too little sound to be tested. Top it up to about a minute."
            return (
                f"“{name}” is often not recognised. Top it up, and stay within about 20 cm of one spot while you "
                "talk. A larger area needs a place for each seat."
            )
        return "The places are told apart well."

    @property
    def caution(self) -> str:
        length = f"Pieces of about {self.seconds:.0f} s" if 1 <= self.seconds < np.inf else "The takes"
        method = f"{length} were named with the stretch around them held out."
        if not self.single_takes:
            return f"{method} Short phrases, and voices that the takes do not have, do somewhat worse."
        count = len(self.confusion.names)
        which = "Each place has" if self.single_takes == count else "Some places have"
        return (
            f"{method} {which} a single take, so this tests one voice in one sitting. Another voice, another day and "
            "short phrases do worse; a second take by someone else helps."
        )

    def summary(self) -> list[str]:
        tested = self.confusion
        if tested.right is None:
            return ["No place has enough sound to hold some of it out.", self.advice]
        shares = f"{tested.right:.0%} right, {tested.wrong:.0%} wrong, {tested.unknown:.0%} unknown"
        return [f"Held out: {shares}, of {tested.asked:,} pieces.", self.caution, self.advice]
