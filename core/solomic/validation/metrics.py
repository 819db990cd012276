"""How well a model does on sound that it was not given, in figures."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from solomic.data.space import Space
from solomic.showing import short_repr
from solomic.validation.confusion import Confusion
from solomic.validation.findings import Mislabel, Mistake

# A model does well if it answers this share of the held-out queries. Below the second, it or a place is of no use.
ENOUGH_ANSWERED, USABLE_SHARE = 0.75, 0.5
# A good error is a tenth of that of always answering with the centre, which is 3% of a line, or a quarter of a step.
_GOOD_SHARE, _GOOD_STEPS = 0.1, 0.25
# Two places that are mixed up this often need attention. So does a model that answers this seldom.
_SELDOM = 0.1


class CalibrationDefect(Enum):
    """Why a calibration knows nothing of position."""

    NO_SOUND = "no_sound"  # the takes hold only hum or hiss
    NO_MOVEMENT = "no_movement"  # they hold a room, and always the same spot in it
    SHUFFLED = "shuffled"  # they differ, but not as their labels do


class PlaceProblem(Enum):
    """What most needs attention in a model of places."""

    STRAYS = "strays"  # some takes sound like another place than their own
    CONFUSED = "confused"  # `PlaceValidation.confused_pair` sound alike
    NO_ECHOES = "no_echoes"  # hardly any segment is recognised
    UNTESTED = "untested"  # `PlaceValidation.weakest` has too little sound to hold any out
    WEAK = "weak"  # or it is seldom recognised


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """The held-out figures of a model of positions.

    Each tested position was removed with all its takes, and then located from about a second of one of them.
    """

    space: Space
    positions: np.ndarray  # (tested, axes)
    errors: np.ndarray  # (tested,), in the space's unit
    on_boundary: np.ndarray  # (tested,): finding these again is extrapolation
    answered: float  # the share inside the boundary that did not come out as unknown
    rmse: float  # of those answers
    counts_guesses: bool  # there were too few, so `rmse` includes the guesses behind unknown
    boundary_rmse: float | None
    neighbours_rmse: float  # of plain nearest neighbours on the same queries
    chance_rmse: float  # of always answering with the region's centre
    label_error: float  # the part of `rmse` that is due to labels known to be inexact
    spacing: float
    interpolates: bool  # False if the calibration can only recognise its own positions
    in_motion: bool  # then whole stretches were held out
    defect: CalibrationDefect | None = None
    recognised: tuple[int, int] | None = None  # unless it is good: of its own positions, how many of how many

    def __repr__(self) -> str:
        return f"<Validation: {self.space.format_distance(self.rmse)}, {self.answered:.0%} answered>"

    @property
    def is_good(self) -> bool:
        """Whether it answers most queries between its positions, with a small error."""
        is_exact = self.rmse <= max(_GOOD_SHARE * self.chance_rmse, _GOOD_STEPS * self.spacing)
        return self.interpolates and self.answered >= ENOUGH_ANSWERED and is_exact

    @property
    def is_few_labels(self) -> bool:
        """Whether inexact labels are the larger part of the error."""
        return self.label_error > self.rmse / 2


@dataclass(frozen=True)
class StrayTake:
    """A take that its own place does not know, and another does. Places are indexes here."""

    take_id: int
    place: int
    like: tuple[int, ...]  # the places that it sounds like instead
    belongs: bool  # nearly all of it sounds like the one


@dataclass(frozen=True, eq=False, repr=False)
class PlaceValidation:
    """The held-out figures of a model of places: each fifth of a place's segments was named without that fifth."""

    names: tuple[str, ...]
    counts: np.ndarray  # as in `Confusion`
    ties: np.ndarray  # likewise: the segments that were unknown because another place did as well
    single_takes: int  # how many places have only one take
    strays: tuple[StrayTake, ...]

    def __repr__(self) -> str:
        return f"<PlaceValidation: {np.trace(self.counts):,} of {self.confusion.asked:,} right>"

    @property
    def confusion(self) -> Confusion:
        return Confusion(self.names, self.counts)

    @property
    def confused_pair(self) -> tuple[str, str] | None:
        """The two places that are too often mixed up or tied, if any are and no stray take is the cause."""
        mixed = self.counts + self.ties
        mixed[:, -1] -= self.ties.sum(1)
        pair = Confusion(self.names, mixed).worst_pair()
        return pair[:2] if pair and pair[2] >= _SELDOM and not self.strays else None

    @property
    def weakest(self) -> str | None:
        """The place that is known least often, if that is too seldom. One that could not be tested comes first."""
        known = np.nan_to_num(np.diag(self.confusion.shares)[:-1], nan=-1)
        return self.names[known.argmin()] if known.min() < USABLE_SHARE else None

    @property
    def is_good(self) -> bool:
        return not (self.confused_pair or self.weakest or self.strays)

    @property
    def mislabels(self) -> tuple[Mislabel, ...]:
        """The stray takes, under the places' present names."""
        return tuple(
            Mislabel(
                Mistake.WRONG_PLACE if stray.belongs else Mistake.SEVERAL_PLACES,
                (stray.take_id,),
                named=self.names[stray.place],
                sounds_like=tuple(self.names[site] for site in stray.like),
            )
            for stray in self.strays
        )

    @property
    def problem(self) -> PlaceProblem | None:
        """The first of the problems that applies, or None."""
        if self.strays:
            return PlaceProblem.STRAYS
        if self.confused_pair:
            return PlaceProblem.CONFUSED
        if self.confusion.answered is not None and self.confusion.answered < _SELDOM:
            return PlaceProblem.NO_ECHOES
        if name := self.weakest:
            return PlaceProblem.WEAK if self.counts[self.names.index(name)].any() else PlaceProblem.UNTESTED
        return None


@dataclass(frozen=True)
class Scores:
    """The share of a test set that was answered, and those answers' errors in the project's unit, if there are any."""

    answered: float
    rmse: float | None = None
    median: float | None = None

    def __repr__(self) -> str:
        return short_repr(self)

    @classmethod
    def of(cls, errors: np.ndarray) -> "Scores":
        """Sum up an error for each recording, which is NaN where there was no answer."""
        known = errors[~np.isnan(errors)]
        if not len(known):
            return cls(0.0)
        return cls(len(known) / len(errors), float(np.sqrt(np.mean(np.square(known)))), float(np.median(known)))
