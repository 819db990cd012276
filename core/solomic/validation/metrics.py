"""How well a model does on sound that it was not given, in figures and in sentences."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from solomic.data.space import Space
from solomic.validation.confusion import Confusion

# A model does well if it answers this share of the held-out queries. Below the second, it or a place is of no use.
ENOUGH_ANSWERED, USABLE_SHARE = 0.75, 0.5
# A good error is a tenth of that of always answering with the centre, which is 3% of a line, or a quarter of a step.
_GOOD_SHARE, _GOOD_STEPS = 0.1, 0.25
# Two places that are mixed up this often need attention. So does a model that answers this seldom.
_SELDOM = 0.1


class CalibrationDefect(Enum):
    """Why a calibration knows nothing, and the sentence that says so."""

    NO_SOUND = (
        "The positions all sound alike, and the takes hold no echoes of a room: the microphone seems to have heard "
        "only hum or hiss. Check the loudspeaker, the cable and the input, and record again."
    )
    NO_MOVEMENT = (
        "The positions all sound alike: the source seems not to have moved. Check that the turntable turns, "
        "and record again."
    )
    SHUFFLED = (
        "Takes that sound alike have labels far apart: the labels seem to be shuffled. Check how the files were "
        "matched to their positions, and correct the labels."
    )


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """Each tested position was removed with all its takes, and then located from about a second of one of them."""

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
        is_exact = self.rmse <= max(_GOOD_SHARE * self.chance_rmse, _GOOD_STEPS * self.spacing)
        return self.interpolates and self.answered >= ENOUGH_ANSWERED and is_exact

    @property
    def is_few_labels(self) -> bool:
        return self.label_error > self.rmse / 2

    @property
    def advice(self) -> str:
        """What the model does at its positions and between them, and what would help unless it is good."""
        if self.defect:
            return self.defect.value
        if self.is_good:
            return "It finds a source at its positions and between them."
        return f"{self._at_positions} {self._between} {self._remedy}"

    @property
    def _at_positions(self) -> str:
        if not self.recognised:
            return "A second take at each position would show how reliably it recognises them."
        known, asked = self.recognised
        longer = " Longer takes, or more of them, would help." * (known < ENOUGH_ANSWERED * asked)
        return f"Of its own positions it recognised {known} of {asked}, from sound that was kept back.{longer}"

    @property
    def _between(self) -> str:
        if not self.interpolates:
            return "A source between them mostly comes out as unknown."
        if self.answered < ENOUGH_ANSWERED:
            return "It finds a source between them too, but short or faint sounds there may come out as unknown."
        return f"It finds a source between them to about {self.space.format_distance(self.rmse)}."

    @property
    def _remedy(self) -> str:
        if self.is_few_labels:
            return "More labels, or more exact ones, would help most."
        finer = f"A finer step than {self.space.format_distance(self.spacing)}"
        return f"{'Moving more slowly' if self.in_motion else finer} would help there."

    def summary(self, diffusion_rmse: float | None) -> list[str]:
        if self.defect or not self.interpolates:
            return [self.advice]
        show = self.space.format_distance
        others = "" if diffusion_rmse is None else f"diffusion map alone {show(diffusion_rmse)}, "
        share = f"{self.answered:.0%} answered" + ", and the guesses behind unknown count" * self.counts_guesses
        gap = "a whole stretch leaves a wide gap" if self.in_motion else "a whole position doubles the gap around it"
        return [
            f"Held-out error: {show(self.rmse)} ({share}; {others}nearest neighbours {show(self.neighbours_rmse)}).",
            f"Holding out {gap}, so fresh recordings usually do better.",
            self.advice,
        ]


@dataclass(frozen=True)
class StrayTake:
    take_id: int
    place: int
    like: tuple[int, ...]  # the places that it sounds like instead
    belongs: bool  # nearly all of it sounds like the one


@dataclass(frozen=True, eq=False, repr=False)
class PlaceValidation:
    names: tuple[str, ...]
    counts: np.ndarray  # as in `Confusion`
    ties: np.ndarray  # likewise: the segments that were unknown because another place did as well
    single_takes: int  # how many places have only one take
    strays: tuple[StrayTake, ...]

    def __repr__(self) -> str:
        return f"<PlaceValidation: {self.summary()[0]}>"

    @property
    def confusion(self) -> Confusion:
        return Confusion(self.names, self.counts)

    @property
    def confused_pair(self) -> tuple[str, str] | None:
        """None too where a stray take is the cause."""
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
    def advice(self) -> str:
        if self.strays:
            return "Some takes sound like another place than their own. Move or exclude them."
        if pair := self.confused_pair:
            return (
                f"“{pair[0]}” and “{pair[1]}” sound alike. Merge them if they are under half a metre apart. Otherwise "
                "top both up, or move the microphone off the room's middle lines and teach every place again."
            )
        if self.confusion.answered is not None and self.confusion.answered < _SELDOM:
            return (
                "Hardly any piece is recognised: the takes do not hold a room's echoes. Listen to one. Check that the "
                "microphone is the right one and stays where it is, and turn its noise suppression off."
            )
        if name := self.weakest:
            if not self.counts[self.names.index(name)].any():
                return f"“{name}” has too little sound to be tested. Top it up to about a minute."
            return (
                f"“{name}” is often not recognised. Top it up, and stay within about 20 cm of one spot while you "
                "talk. A larger area needs a place for each seat."
            )
        return "The places are told apart well." if len(self.names) > 1 else "The place is recognised well."

    @property
    def caution(self) -> str:
        more = " A second take of each place, by someone else, helps." * bool(self.single_takes)
        return f"Other voices, other postures and short phrases are named less often than that.{more}"

    def summary(self) -> list[str]:
        tested = self.confusion
        if tested.right is None:
            return ["No place has enough sound to hold some of it out.", self.advice]
        shares = f"{tested.right:.0%} right, {tested.wrong:.0%} wrong, {tested.unknown:.0%} unknown"
        return [f"Held out: {shares}, of {tested.asked:,} pieces.", self.caution, self.advice]
